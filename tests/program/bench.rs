use serde_json::Value;

use crate::{Folder, adapter};

const SMALL: &str = "--particles 5k --steps 6 --repeats 2 --size 160x90";

fn hashes(report: &Value) -> Vec<String> {
    report["rows"].as_array().unwrap().iter().map(|row| row["state_hash"].as_str().unwrap().into()).collect()
}

#[test]
fn every_mode_and_thread_count_does_the_same_work() {
    let folder = Folder::new();
    for scene in ["classic", "million", "storm"] {
        let run = |flags: &str| hashes(&folder.run(&format!("bench --scene {scene} {SMALL} --json - {flags}")).json());
        let reference = run("--mode sim --simd scalar -t 1").remove(0);
        assert_eq!(run("--mode sim -t 1-3,8"), [&reference[..]; 4]);
        assert_ne!(run("--mode sim -t 1 --seed 1")[0], reference);
        assert_eq!(run(if scene == "storm" { "-t 1,3" } else { "-t 1,3 --draw sprites" }), [&reference[..]; 2]);
    }
}

#[test]
fn a_row_says_how_many_threads_it_used_and_what_limits_more() {
    let run = |flags: &str| {
        Folder::new().run(&format!("bench --mode sim -t 1,8 --steps 5 --repeats 1 --json - {flags}")).json()
    };
    let light = run("--particles 500");
    assert!(
        light["rows"][1]["threads_used"] == 1 && light["verdict"]["text"].as_str().unwrap().contains("only 1 of 8")
    );
    for row in run("--scene dam --particles 8k")["rows"].as_array().unwrap() {
        let [work, span, waiting] = ["work_ms", "span_ms", "waiting_ms"].map(|key| row[key].as_f64().unwrap());
        assert!(row["threads_used"] == row["threads"] && row["barriers"] == 28.0, "{row}");
        assert!(0.0 < span && span < work && waiting >= 0.0, "{row}");
    }
}

#[test]
fn the_summary_can_be_recomputed_from_the_csv() {
    let folder = Folder::new();
    let ran = folder
        .run("bench --particles 3k --steps 60 --repeats 2 --size 64x36 -t 2,1 --json a.json --csv - --plot a.svg");
    let csv = ran.succeeds().stdout;
    let report: Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
    let headings: Vec<_> = csv.lines().next().unwrap().split(',').collect();
    let lines: Vec<Vec<f64>> =
        csv.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
    for row in report["rows"].as_array().unwrap() {
        let column = |name| -> Vec<f64> {
            let index = headings.iter().position(|heading| *heading == name).unwrap();
            lines.iter().filter(|line| row["threads"] == line[0] as u64).map(|line| line[index]).collect()
        };
        let mean = |name| column(name).iter().sum::<f64>() / 120.0;
        let mut frames = column("frame_ms");
        frames.sort_by(f64::total_cmp);
        assert_eq!(frames.len(), 120);
        for (key, value) in [
            ("fps", 1e3 / mean("frame_ms")),
            ("fps", 1e3 / (mean("wait_ms") + mean("upload_ms") + mean("gpu_ms") + mean("present_ms"))),
            ("speedup", 1e3 / mean("frame_ms") / report["rows"][0]["fps"].as_f64().unwrap()),
            ("p50_ms", frames[59]),
            ("p99_ms", frames[118]),
            ("low_fps", 2e3 / (frames[118] + frames[119])),
            ("particles", mean("alive")),
            ("visited", mean("visited")),
            ("ns_per_particle", 1e6 * mean("simulate_ms") / mean("alive")),
            ("balance", mean("mean_worker_ms") / mean("slowest_worker_ms")),
        ] {
            assert!((row[key].as_f64().unwrap() / value - 1.0).abs() < 1e-6, "{key}: {} is not {value}", row[key]);
        }
        assert!(row["bytes_per_particle"] == 36.0 && row["copy_ns_per_particle"].as_f64().unwrap() > 0.0);
    }
    assert_eq!(String::from_utf8(folder.read("a.svg")).unwrap().matches("<circle").count(), 6);
}

#[test]
fn any_effect_can_be_timed_at_a_population() {
    let folder = Folder::new();
    folder.write("once.toml", "[[emitter]]\nburst = 10").write("ever.toml", "[[emitter]]\nrate = 100");
    for effect in ["once.toml", "ever.toml"] {
        let report = folder.run(&format!("bench --mode sim --effect {effect} {SMALL} -t 1 --json -")).json();
        assert!((4800.0..5200.0).contains(&report["rows"][0]["particles"].as_f64().unwrap()), "{report}");
    }
    folder.run("bench --json missing/a.json").fails(1, "cannot write missing/a.json");
}

#[test]
fn the_report_says_who_drew_and_keeps_the_drawing_apart() {
    let Some(()) = adapter() else { return };
    let folder = Folder::new();
    let run = |flags: &str| folder.run(&format!("bench {SMALL} -t 2 --json - {flags}")).json();
    for who in ["workers", "gpu"] {
        let report = run(&format!("--points-on {who}"));
        assert!(report["points_on"] == who && report["rows"][0]["split_ms"]["draw"].as_f64().unwrap() > 0.0);
    }
    assert_eq!(run("")["points_on"], "workers");
    assert_eq!(run("--drawn-by gpu")["points_on"], "gpu");
    let sprites = run("--draw sprites --drawn-by gpu --points-on workers");
    assert!(sprites["points_on"].is_null() && sprites["drawn_by"] == "gpu");
    let auto = run("--draw sprites");
    assert_eq!(auto["drawn_by"], if auto["machine"]["software_adapter"] == true { "workers" } else { "gpu" });
    let undrawn = run("--mode sim");
    assert!(undrawn["points_on"].is_null() && undrawn["rows"][0]["split_ms"]["draw"] == 0.0);
}

#[test]
fn a_file_is_timed_as_it_is_in_one_table_beside_its_baseline() {
    let folder = Folder::new();
    folder.write("once.toml", "[[emitter]]\nburst = 10\nlife = 0.25").write("ever.toml", "[[emitter]]\nrate = 100");
    folder
        .write("w.toml", include_str!("../data/world-2.toml"))
        .write("r.jsonl", include_str!("../data/recording-3.jsonl"));
    let flags = "--repeats 1 --size 64x36 -t 1,2";
    let once = folder.run(&format!("bench once.toml {flags} --json -")).json();
    assert!(once["draw"] == "sprites" && once["steps"] == 15 && once["rows"][0]["particles"].as_f64().unwrap() > 9.0);
    let ever = &folder.run(&format!("bench ever.toml {flags} --steps 9 --json -")).json()["rows"][0];
    let [particles, fps, rate] = ["particles", "fps", "particles_per_second"].map(|key| ever[key].as_f64().unwrap());
    assert!((98.0..=100.0).contains(&particles) && (rate / particles / fps - 1.0).abs() < 1e-9, "{ever}");
    let checked = folder.run("check w.toml --seconds 0.1 --json -").json();
    let timed = folder.run(&format!("bench w.toml {flags} --steps 6 --json -")).json();
    assert_eq!(timed["rows"][1]["state_hash"], checked["effects"][0]["state_hash"]);
    folder.run("bench r.jsonl --mode sim --repeats 1 -t 3").succeeds();

    let few = folder.run(&format!("bench ever.toml {flags} --steps 9 --json a.json")).succeeds().stdout;
    assert!(few.matches("step ms").count() == 1 && !few.contains("p50") && !few.contains("work ms"), "{few}");
    let many = folder.run(&format!("bench ever.toml {flags} --steps 100 --baseline a.json --verbose")).succeeds();
    assert!(
        ["p99", "work ms", "baseline FPS"].iter().all(|word| many.stdout.contains(word))
            && !many.stderr.contains("baseline")
    );
    assert!(folder.run(&format!("bench once.toml {flags} --baseline a.json")).stderr.contains("another scene"));
    folder.run("bench once.toml --baseline ever.toml").fails(1, "what `sparkbox bench --json` writes");
    folder.run("bench once.toml --baseline a.json --json a.json").fails(2, "a.json");
}
