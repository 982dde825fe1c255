//! The ratios in `docs/performance.md`. The two sides of each take turns, and the figure is the
//! median over the turns, so that a noisy machine moves both alike. Name a ratio to run only that.

#[path = "support/drawing.rs"]
mod drawing;
#[path = "support/game.rs"]
mod game;
#[path = "support/keeping.rs"]
mod keeping;
#[path = "support/touching.rs"]
mod touching;
#[path = "support/turns.rs"]
mod turns;

use std::process::Command;
use std::time::{Duration, Instant};

use sparkbox::internal::{cleared_window, set_walls, simd_levels, state_copier, warm_scene};
use sparkbox::{Config, Effect, Simulation};

use self::drawing::Subject;
use self::turns::{
    PROGRAM, before, compare, figure_over_figure, process_figure, program, report, two_over_one, work_over_span,
};

const MILLION: usize = 1 << 20;
const STORM: usize = 1 << 18;
const DAM: usize = 20_000;

fn workers(threads: usize) -> Config {
    Config::default().threads(threads)
}

/// Nanoseconds for each particle and step, over `steps` steps after a few to fill the caches.
fn cost(simulation: &mut Simulation, steps: u64) -> f64 {
    simulation.advance(2).unwrap();
    let started = Instant::now();
    simulation.advance(steps).unwrap();
    started.elapsed().as_nanos() as f64 / steps as f64 / simulation.frame().unwrap().live() as f64
}

fn costs(steps: [u64; 2], mut first: Simulation, mut second: Simulation) -> String {
    compare(21, "ns", || cost(&mut first, steps[0]), || cost(&mut second, steps[1]))
}

fn playing(config: Config, effects: impl IntoIterator<Item = String>) -> Simulation {
    let mut simulation = Simulation::new(config).unwrap();
    for keys in effects {
        let effect = simulation.add(&Effect::from_toml(&format!("[[emitter]]\n{keys}")).unwrap()).unwrap();
        simulation.spawn(effect, [0.0; 3]).unwrap();
        simulation.advance(1).unwrap();
    }
    simulation.advance(200).unwrap();
    simulation
}

/// 200 different kinds, whose bursts of 64 overlap so that 2,048 are alive. The cap makes the
/// simulation keep track of every one.
fn many_kinds() -> Simulation {
    let kind = |kind| {
        format!(
            "rate = 5.12\nlife = 0.01\non_death = {{ emit = 'burst' }}\n[[emitter]]\nname = 'burst'\nburst = 64\nmax_instances = 99\n\
             life = [1, 3]\nspeed = [20, 200]\nspread = 360\ndrag = 0.5\ngravity = [0, -{kind}]"
        )
    };
    playing(workers(1).capacity(150_000), (1..=200).map(kind))
}

/// Two simulations that share nothing are the most that two cores can give, on a machine whose
/// second core is not always a whole one.
fn against_no_sharing() -> String {
    let [mut left, mut right] = [STORM / 2; 2].map(|size| warm_scene("storm", size, workers(1)));
    let mut shared = warm_scene("storm", STORM, workers(2));
    let together = || {
        std::thread::scope(|scope| {
            let left = scope.spawn(|| cost(&mut left, 50));
            cost(&mut right, 50).max(left.join().unwrap()) / 2.0
        })
    };
    compare(21, "ns", together, || cost(&mut shared, 50))
}

fn memory() -> String {
    let resident = |capacity| {
        let _simulation = warm_scene("classic", capacity, workers(2));
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let kibibytes: f64 = status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse().ok()?;
        Some(kibibytes * 1024.0)
    };
    // The scene takes a 32nd more capacity than its population.
    let capacity = |population: usize| population as f64 * 33.0 / 32.0;
    match (resident(MILLION), resident(5 * MILLION)) {
        (Some(one), Some(five)) => {
            format!("{:.1} bytes; {:.1} MB resident at a million", (five - one) / capacity(4 * MILLION), one / 1e6)
        }
        _ => "needs Linux".into(),
    }
}

fn bench_row(flags: &str) -> serde_json::Value {
    report(&format!("--scene million -t 1 --repeats 1 {flags}"))["rows"][0].take()
}

fn against_copy() -> String {
    let rows: Vec<_> = (0..9).map(|_| bench_row("--mode sim --steps 100")).collect();
    let [mut steps, mut copies] =
        ["ns_per_particle", "copy_ns_per_particle"].map(|key| rows.iter().map(move |row| row[key].as_f64().unwrap()));
    compare(rows.len(), "ns", || steps.next().unwrap(), || copies.next().unwrap())
}

const STORM_DRAWN: &str = "--scene storm --particles 1M --steps 40";
const DAM_UNDRAWN: &str = "--scene dam --mode sim --steps 40";

fn work_at_64_over_one(flags: &str) -> String {
    figure_over_figure(&format!("{flags} -t 1,64"), [(1, "work_ms"), (0, "work_ms")])
}

/// A way to time one copy of so many bytes, in milliseconds.
fn plain_copier(bytes: usize) -> impl FnMut() -> f64 {
    let (mut from, mut to) = (vec![1u8; bytes], vec![2u8; bytes]);
    move || {
        let started = Instant::now();
        for _ in 0..16 {
            to.copy_from_slice(std::hint::black_box(&from));
            std::mem::swap(&mut from, &mut to);
        }
        started.elapsed().as_secs_f64() * 1e3 / 16.0
    }
}

fn copying_a_state() -> String {
    let (mut copy_state, bytes) = state_copier(warm_scene("million", MILLION, workers(1)));
    let sixteen_copies = || (0..16).map(|_| copy_state()).sum::<Duration>().as_secs_f64() * 1e3 / 16.0;
    compare(21, "ms", sixteen_copies, plain_copier(bytes))
}

fn drawn_over_undrawn() -> String {
    let fps = |mode| {
        report(&format!("--scene storm --particles 1M -t 2 --steps 100 --repeats 1 --mode {mode}"))["rows"][0]["fps"]
            .as_f64()
            .unwrap()
    };
    compare(7, "FPS", || fps("offscreen"), || fps("sim"))
}

fn taking_a_frame() -> String {
    let take = || bench_row("--draw sprites --drawn-by gpu --steps 8")["split_ms"]["upload"].as_f64().unwrap();
    compare(5, "ms", take, plain_copier(32 * MILLION))
}

fn points() -> String {
    let fps = |flags| bench_row(flags)["fps"].as_f64().unwrap();
    compare(3, "FPS", || fps("--draw points --steps 10"), || fps("--draw sprites --steps 2"))
}

/// The real window, HUD and all, while one firework after another plays.
fn firework() -> String {
    let Some(mut cleared) = cleared_window() else { return "needs a display".into() };
    let recording = std::env::temp_dir().join("sparkbox-firework.jsonl");
    let load = serde_json::json!({ "step": 0, "load": { "effect": 0, "toml": include_str!("../assets/effects/firework.toml"), "images": {} } });
    let spawns: String =
        (0..99).map(|n| format!("{{\"step\":{},\"spawn\":{{\"effect\":0,\"at\":[0,-150,0]}}}}\n", 170 * n)).collect();
    std::fs::write(
        &recording,
        format!("{{\"sparkbox\":\"recording\",\"format\":1,\"seed\":0,\"capacity\":{MILLION}}}\n{load}\n{spawns}"),
    )
    .unwrap();
    let sandbox = || {
        let line = program(&format!("--replay {} --no-vsync --frames 450", recording.display()));
        line.split("mean FPS ").nth(1).unwrap().split(',').next().unwrap().parse().unwrap()
    };
    compare(5, "FPS", sandbox, || cleared(Duration::from_secs(2)))
}

/// `storm` among 500 segments of 10 px over the stage, and so many more `far` to one side.
fn walled_storm(far: usize) -> Simulation {
    let (mut simulation, mut rng) = (warm_scene("storm", STORM, workers(1)), fastrand::Rng::with_seed(1));
    let segment = |index| {
        let (x, y) = ((rng.f32() - 0.5) * 1280.0 + if index < 500 { 0.0 } else { 9000.0 }, (rng.f32() - 0.5) * 720.0);
        let (sin, cos) = (rng.f32() * std::f32::consts::TAU).sin_cos();
        [[x, y], [x + 10.0 * cos, y + 10.0 * sin]]
    };
    set_walls(&mut simulation, &(0..500 + far).map(segment).collect::<Vec<_>>());
    simulation.advance(300).unwrap();
    simulation
}

/// A million particles play in real time while the walls are replaced 30 times a second, or left alone.
fn drawing_a_wall() -> String {
    let (mut simulation, mut longest) = (warm_scene("million", MILLION, workers(1)), Duration::ZERO);
    let stroke: Vec<_> = (0..60).map(|n| [0, 1].map(|end| [9.0 * (n + end) as f32, -300.0])).collect();
    let mut steps = |is_drawn: bool| {
        set_walls(&mut simulation, &stroke);
        simulation.play().unwrap();
        let (first, started) = (simulation.frame().unwrap().step(), Instant::now());
        for length in 1..=stroke.len() {
            if is_drawn {
                set_walls(&mut simulation, &stroke[..length]);
            }
            std::thread::sleep(Duration::from_millis(33));
            let opened = Instant::now();
            drop(simulation.frame().unwrap());
            longest = longest.max(opened.elapsed());
        }
        (simulation.frame().unwrap().step() - first) as f64 / started.elapsed().as_secs_f64()
    };
    let steps = std::cell::RefCell::new(&mut steps);
    let ratio = compare(3, "steps a second", || steps.borrow_mut()(true), || steps.borrow_mut()(false));
    format!("{ratio}; the longest wait for a frame was {longest:.1?}")
}

/// So many missiles, which circle a target that they cannot turn in to. Each has a trail of 0.5 s, or 30 segments.
fn missiles(count: u32) -> String {
    format!(
        "target = [0, 0]\n[[emitter]]\nrate = {}\nlife = 2\nshape = 'ring'\nradius = 900\nspeed = 300\nspread = 360\n\
         seek = {{ speed = 300, turn = 90 }}\ntrail = {{ life = 0.5 }}",
        count / 2
    )
}

fn started(effect: &Effect, config: Config) -> Simulation {
    let mut simulation = Simulation::new(config).unwrap();
    let effect = simulation.add(effect).unwrap();
    simulation.spawn(effect, [0.0; 3]).unwrap();
    simulation.advance(200).unwrap();
    simulation
}

/// All of the step is charged to the segments, the missiles' own part too.
fn against_million() -> String {
    let mut trails = started(&Effect::from_toml(&missiles(35_000)).unwrap(), workers(1).capacity(2 * MILLION));
    let mut million = warm_scene("million", MILLION, workers(1));
    let each_segment = || {
        let (each_missile, frame) = (cost(&mut trails, 20), trails.frame().unwrap());
        each_missile * frame.live() as f64 / frame.segments() as f64
    };
    compare(21, "ns", each_segment, || cost(&mut million, 20))
}

fn missiles_on_two() -> String {
    let file = std::env::temp_dir().join("sparkbox-missiles.toml");
    std::fs::write(&file, missiles(10_000)).unwrap();
    two_over_one(7, &format!("--effect {} --particles 310k --mode sim -t 1,2 --steps 200 --repeats 3", file.display()))
}

/// Every step has 100,000 births from a soft disc, and their deaths in the next.
fn masked(side: u32) -> Simulation {
    let file = std::env::temp_dir().join("sparkbox-mask.toml");
    let alpha =
        |x: u32, y: u32| (1.0 - (x as f32 / side as f32 - 0.5).hypot(y as f32 / side as f32 - 0.5) * 2.0) * 900.0;
    let disc = image::RgbaImage::from_fn(side, side, |x, y| [x as u8, y as u8, 0, alpha(x, y) as u8].into());
    disc.save(file.with_extension("png")).unwrap();
    let keys = "[[emitter]]\nrate = 6e6\nlife = 0.03\nshape = 'image'\nmask = 'sparkbox-mask.png'\nmask_color = true";
    std::fs::write(&file, keys).unwrap();
    started(&Effect::load(file).unwrap(), workers(1))
}

/// A scene's frame in this build, over that in the program that `SPARKBOX_BEFORE` names.
fn against_before(scene: &str, flags: &str) -> String {
    let Some(before) = before() else { return "needs SPARKBOX_BEFORE".into() };
    let hashes = std::cell::RefCell::new(std::collections::BTreeSet::new());
    let step = |program: &str| {
        let flags = format!("bench --json - --scene {scene} {flags} -t 1 --repeats 1");
        let output = Command::new(program).args(flags.split(' ')).output().unwrap();
        let row = serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["rows"][0].take();
        hashes.borrow_mut().insert(row["state_hash"].to_string());
        1e3 / row["fps"].as_f64().unwrap()
    };
    let ratio = compare(15, "ms", || step(PROGRAM), || step(&before));
    format!("{ratio}, with {} different hashes", hashes.borrow().len() - 1)
}

/// 64 emitters that share a sprite of 2048 a side.
#[cfg(feature = "editor")]
fn edit_to_frame() -> String {
    let file = std::env::temp_dir().join("sparkbox-edited.toml");
    image::RgbaImage::from_fn(2048, 2048, |x, y| [x as u8, y as u8, 200, 255].into())
        .save(file.with_extension("png"))
        .unwrap();
    let emitter =
        "[[emitter]]\nrate = 20\nspeed = 200\nspread = 360\nsprite = 'sparkbox-edited.png'\ncolor = ['#f80', '#08f']\n";
    std::fs::write(&file, emitter.repeat(64)).unwrap();
    let [playing, paused] = [false, true].map(|is_paused| {
        let mut frames = sparkbox::internal::frames_to_show_edits(&file, 101, is_paused);
        frames.sort_unstable();
        format!("median {}, longest {}", frames[50], frames[100])
    });
    format!("playing, {playing}; paused, {paused}")
}

/// The per cent of a core that the window takes after some keys, over three seconds.
fn share_of_a_core(keys: &str) -> Option<f64> {
    let mut window = Command::new(PROGRAM).arg("fire").stderr(std::process::Stdio::null()).spawn().ok()?;
    // The wait is for the first notice to fade.
    let find = format!("search --sync --onlyvisible --all --pid {} --name ^sparkbox", window.id());
    let script = format!("{find} sleep 2 windowfocus --sync {keys} sleep 7");
    let ticks =
        |text: &str| text.rsplit(')').next()?.split(' ').skip(12).take(2).map(|ticks| ticks.parse::<f64>().ok()).sum();
    let typed = Command::new("xdotool").args(script.split_whitespace()).status();
    let share = typed.ok().filter(|status| status.success()).and_then(|_| {
        let before = process_figure(&window, "stat", ticks)?;
        std::thread::sleep(Duration::from_secs(3));
        Some((process_figure(&window, "stat", ticks)? - before) / 3.0)
    });
    window.kill().and_then(|()| window.wait()).ok().and(share)
}

/// The playing editor's figure shows that the keys arrive.
fn idle_editor() -> String {
    let shares = || {
        std::env::var_os("DISPLAY")?;
        let (paused, empty) = (share_of_a_core("key e sleep 1 key space")?, share_of_a_core("")?);
        Some(format!("{paused:.1}% of a core, against {empty:.1}%; playing, {:.0}%", share_of_a_core("key e")?))
    };
    shares().unwrap_or("needs Linux, X11 and xdotool".into())
}

fn apng_memory() -> String {
    let peak = |frames: u32| {
        let file = std::env::temp_dir().join("sparkbox-fire.apng");
        let flags = format!("export fire --frames {frames} --fps 30 --size 256x256 --force -o");
        let mut export =
            Command::new(PROGRAM).args(flags.split(' ')).arg(file).stdout(std::process::Stdio::null()).spawn().unwrap();
        let kibibytes = |text: &str| text.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok();
        let mut peak = f64::NAN;
        while export.try_wait().unwrap().is_none() {
            peak = process_figure(&export, "status", kibibytes).map_or(peak, |kibibytes| kibibytes / 1024.0);
            std::thread::sleep(Duration::from_millis(2));
        }
        peak
    };
    compare(3, "MiB", || peak(600), || peak(60))
}

fn main() {
    let million = |particles| warm_scene("million", particles, workers(1));
    let storm = |particles, config| warm_scene("storm", particles, config);
    let dam = |particles, threads| warm_scene("dam", particles, workers(threads));
    let thousand = |capacity| playing(workers(1).capacity(capacity), ["rate = 1000\nspeed = 50\nspread = 360".into()]);
    let targets: [(&str, &str, &dyn Fn() -> String); _] = [
        ("default", "sparkbox bench, two workers over one", &|| two_over_one(3, "")),
        ("two-classic", "classic as sprites, offscreen, two workers over one", &|| {
            drawing::offscreen_gain(Subject::Classic)
        }),
        ("two-dam", "dam, offscreen, two workers over one", &|| drawing::offscreen_gain(Subject::Dam)),
        ("two-storm", "storm, offscreen, two workers over one", &|| drawing::offscreen_gain(Subject::Storm)),
        ("window-classic", "classic as sprites in the window, two workers over one", &|| {
            drawing::window_gain(Subject::Classic)
        }),
        ("window-dam", "dam in the window, two workers over one", &|| drawing::window_gain(Subject::Dam)),
        ("window-storm", "storm in the window, two workers over one", &|| drawing::window_gain(Subject::Storm)),
        ("paint-fires", "three fires, CPU time to draw: an earlier build over the workers", &|| {
            drawing::time_saved(Subject::Fires)
        }),
        ("paint-classic", "the same for classic as sprites", &|| drawing::time_saved(Subject::Classic)),
        ("paint-dam", "the same for dam", &|| drawing::time_saved(Subject::Dam)),
        ("fps-fires", "three fires in the window on two workers, over an earlier build", &|| {
            drawing::fps_gained(Subject::Fires)
        }),
        ("fps-classic", "the same for classic as sprites", &|| drawing::fps_gained(Subject::Classic)),
        ("fps-dam", "the same for dam", &|| drawing::fps_gained(Subject::Dam)),
        ("span-classic", "classic as sprites: work over span", &|| {
            work_over_span("--scene classic --draw sprites --steps 20")
        }),
        (
            "list",
            "a sprite's row of the GPU's list, over a step of a particle of million",
            &drawing::list_row_over_step,
        ),
        ("drawn", "storm at a million on two workers, offscreen over --mode sim", &drawn_over_undrawn),
        ("take", "million as sprites, taking a frame over a copy of 32 bytes a particle", &taking_a_frame),
        ("walls", "storm among 500 segments over storm alone", &|| {
            costs([30; 2], walled_storm(0), storm(STORM, workers(1)))
        }),
        ("far", "storm with 4,500 more segments far away, over 500", &|| {
            costs([30; 2], walled_storm(4500), walled_storm(0))
        }),
        ("stroke", "million in real time, while a wall is drawn over while none is", &drawing_a_wall),
        ("heat", "dam with heat at work, over plain dam", &touching::heat),
        ("balls", "dam with 50 balls in it, over plain dam", &touching::balls),
        ("marbles", "a marble among 1,000 over one among 100", &touching::marbles),
        ("in-matter", "storm that floats on a pool, over the two apart", &touching::storm_over_a_pool),
        ("two-volcano", "volcano, two workers over one", &|| {
            two_over_one(3, "--scene volcano --draw sprites -t 1,2 --steps 40")
        }),
        ("span-volcano", "volcano: work over span", &|| work_over_span("--scene volcano --draw sprites --steps 40")),
        ("memory", "for each particle of capacity", &memory),
        ("copy", "a step of million over a copy of its state", &against_copy),
        ("size", "a particle among 10 million over one among 1 million", &|| {
            costs([4, 40], million(10_000_000), million(1_000_000))
        }),
        ("capacity", "1,000 particles in room for 8 million over 131,072", &|| {
            costs([9000; 2], thousand(8_000_000), thousand(1 << 17))
        }),
        ("kinds", "200 kinds over million, at 131,072", &|| costs([200; 2], many_kinds(), million(1 << 17))),
        ("simd", "storm, scalar over SIMD", &|| {
            costs([5, 50], storm(STORM, simd_levels().remove(0).1), storm(STORM, workers(1)))
        }),
        ("two", "storm, one worker over two", &|| costs([50; 2], storm(STORM, workers(1)), storm(STORM, workers(2)))),
        ("cores", "storm, two separate halves over two workers", &against_no_sharing),
        ("crowd", "storm at a million, two workers over 64", &|| {
            costs([15; 2], storm(MILLION, workers(2)), storm(MILLION, workers(64)))
        }),
        ("matter", "a particle of dam over one of storm", &|| costs([10, 30], dam(DAM, 1), storm(STORM, workers(1)))),
        ("matter-two", "dam, one worker over two", &|| costs([20; 2], dam(DAM, 1), dam(DAM, 2))),
        ("matter-size", "dam, a particle among 200,000 over one among 20,000", &|| {
            costs([4, 30], dam(10 * DAM, 1), dam(DAM, 1))
        }),
        ("matter-crowd", "dam, two workers over 16", &|| costs([20; 2], dam(DAM, 2), dam(DAM, 16))),
        ("span-storm", "storm at a million, drawn: work over span", &|| work_over_span(STORM_DRAWN)),
        ("span-dam", "dam, undrawn: work over span", &|| work_over_span(DAM_UNDRAWN)),
        ("work-storm", "storm at a million, drawn: work at 64 workers over one", &|| work_at_64_over_one(STORM_DRAWN)),
        ("work-dam", "dam, undrawn: work at 64 workers over one", &|| work_at_64_over_one(DAM_UNDRAWN)),
        ("light", "storm at 1,000 particles, 64 workers over one", &|| {
            costs([2000; 2], storm(1000, workers(64)), storm(1000, workers(1)))
        }),
        ("state", "a copy of million's state over a plain copy of its living bytes", &copying_a_state),
        ("rewind-dam", "dam, FPS with its past being kept over without", &|| keeping::with_history("dam", DAM)),
        ("rewind-storm", "the same for storm at a million", &|| keeping::with_history("storm", MILLION)),
        ("save", "a world of 200,000 particles of matter, over a step of it", &|| {
            keeping::saving_and_opening(10 * DAM)
        }),
        ("depth", "20,000 sprites drawn by depth, over the same in list order", &drawing::depth_over_list_order),
        ("game", "a game's update and vertices, over a step of million, at 10,000 particles", &|| {
            let mut few = million(10_000);
            compare(21, "ns", game::frame_timer(), || cost(&mut few, 2000))
        }),
        ("trails", "a segment of a trail over a particle of million", &against_million),
        ("missiles", "10,000 missiles with trails, two workers over one", &missiles_on_two),
        ("masks", "a birth from a mask of 2048 a side, over one of 64", &|| costs([10; 2], masked(2048), masked(64))),
        ("before-million", "million, over an earlier build", &|| against_before("million", "--mode sim --steps 60")),
        ("before-storm", "storm, over an earlier build", &|| against_before("storm", "--mode sim --steps 60")),
        ("before-dam", "dam, over an earlier build", &|| against_before("dam", "--mode sim --steps 60")),
        ("before-classic", "classic as sprites, over an earlier build", &|| {
            against_before("classic", "--draw sprites --steps 12")
        }),
        #[cfg(feature = "editor")]
        ("edit", "frames from an edit to its picture", &edit_to_frame),
        ("idle", "the editor open and paused, against an empty window", &idle_editor),
        ("apng", "peak memory of an APNG of 600 frames, over one of 60", &apng_memory),
        ("points", "million offscreen, points over sprites", &points),
        ("firework", "the window over one that is only cleared", &firework),
    ];
    let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, meaning, measure) in targets {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            println!("{name:<15}{meaning}: {}", measure());
        }
    }
}
