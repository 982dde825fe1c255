use std::sync::Arc;

use glam::Vec3;

use super::generate::mangle;
use crate::commands::scene::Workload;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::effect::baked::BakedEffect;
use crate::effect::parts::Attractor;
use crate::format::recording::{Recording, Writer, read};
use crate::sim::command::Command;
use crate::sim::tests::everything;
use crate::sim::{EffectId, SimdLevel};
use crate::testing::soak;
use crate::workers::{Config, Simulation};

/// Format 1, with every kind of entry. It must go on playing to the hash in its last line.
const SAMPLE: &[u8] = include_bytes!("../../../tests/data/recording-1.jsonl");

/// Format 1, of an effect whose births have since been corrected.
const BRIEF: &[u8] = include_bytes!("../../../tests/data/recording-1-brief.jsonl");
const SAMPLE_2: &[u8] = include_bytes!("../../../tests/data/recording-2.jsonl");

/// Format 2, with walls, a field, a placed effect, an aim and a pour.
const WORLD: &[u8] = include_bytes!("../../../tests/data/recording-2-world.jsonl");

/// Format 2, with all of the motion that has since been corrected.
const FAULTS: &[u8] = include_bytes!("../../../tests/data/recording-2-faults.jsonl");

/// Format 3, with a material, bodies, fills, the brush, clearing and a rewind.
const SAMPLE_3: &[u8] = include_bytes!("../../../tests/data/recording-3.jsonl");

#[test]
fn the_sample_of_format_3_replays_to_its_hash() {
    let recording = read(SAMPLE_3).unwrap();
    assert_eq!(replay(&recording, 3), recording.ending.unwrap().state.0);
    let entries = ["materials", "body", "matter", "brush", "clear_below", "rewind"];
    assert!(entries.iter().all(|entry| str::from_utf8(SAMPLE_3).unwrap().contains(&format!(",\"{entry}\":"))));
}

#[test]
fn a_mangled_entry_of_matter_is_refused_or_plays() {
    let text = str::from_utf8(SAMPLE_3).unwrap();
    let (loads, entries): (Vec<_>, Vec<_>) =
        text.lines().skip(1).partition(|line| line.contains("\"load\":") || line.contains("\"png\":"));
    let loads: Vec<_> = loads.into_iter().filter(|line| line.contains("matter = ")).collect();
    let start = [&[text.lines().next().unwrap()], &loads[..], &[""]].concat().join("\n");
    let rng = &mut fastrand::Rng::with_seed(3);
    let mut played = 0;
    for _ in 0..soak(150) {
        if let Ok(mut recording) = read(&[start.as_bytes(), &mangle(entries.join("\n").as_bytes(), rng)].concat()[..]) {
            recording.steps = 2;
            played += u32::from(replay(&recording, 1) != 0);
        }
    }
    assert!(played > 0);
}

fn replay(recording: &Recording, threads: usize) -> u64 {
    let config = Workload::of_recording("", recording).config(Config::small().threads(threads).seed(recording.seed));
    Simulation::new(config).unwrap().after(recording.steps).hash()
}

#[test]
fn a_recording_replays_to_its_hash_at_any_thread_count() {
    let import = Effect::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/spark.plist")).unwrap();
    let mut edited = import.clone();
    edited.emitters[0].gravity.get_or_insert_default().x = 123.456;
    let load = |id, effect| Command::Load(EffectId::numbered(id), BakedEffect::bake(Arc::new(effect)));
    let commands = [
        load(0, everything()),
        load(3, import),
        Command::Spawn(EffectId::numbered(3), Vec3::ZERO, Aim::default()),
        Command::Restart,
        Command::Spawn(EffectId::numbered(0), Vec3::X, Aim::default()),
        Command::Clear,
        Command::Spawn(EffectId::numbered(0), Vec3::new(0.1, 1e-3, -7.0), Aim::default()),
        Command::Spawn(EffectId::numbered(3), Vec3::Y, Aim::default().angle(-33.3).scale(0.7).target([5.0, 6.0, 0.0])),
        Command::Drag { to: Vec3::splat(55.5), steps: 9 },
        Command::Force(Some(Attractor::default())),
        load(3, edited),
        Command::Force(None),
        Command::Silence(EffectId::numbered(0)),
    ];
    let (sender, heard) = std::sync::mpsc::channel();
    let mut simulation = Simulation::new(Config::small().seed(9).capacity(3000)).unwrap();
    simulation.set_listener(Some(Box::new(move |timed| sender.send(timed).unwrap())));
    for (steps, command) in [0, 7, 12].into_iter().cycle().zip(commands) {
        simulation.after(steps).send(command).unwrap();
    }
    let frame = simulation.after(5).frame().unwrap();
    let mut bytes = Vec::new();
    let mut writer = Writer::start(&mut bytes, 9, 3000).unwrap();
    heard.try_iter().for_each(|timed| writer.command(&timed).unwrap());
    writer.reached(frame.step() - 1, None).and_then(|()| writer.reached(frame.step(), Some(frame.hashes()))).unwrap();

    assert_eq!(String::from_utf8_lossy(&bytes).matches("\"png\"").count(), 1, "an image is written once");
    for recording in [read(&bytes[..]).unwrap(), read(SAMPLE).unwrap(), read(BRIEF).unwrap(), read(SAMPLE_2).unwrap()] {
        assert_eq!([1, 2, 8].map(|threads| replay(&recording, threads)), [recording.ending.unwrap().state.0; 3]);
    }
    assert!(frame.live() > 100);
}

#[test]
fn an_old_recording_replays_by_the_old_rules_and_only_a_new_one_by_the_new() {
    let recording = read(FAULTS).unwrap();
    let recorded = recording.ending.unwrap().state.0;
    for (name, simd) in SimdLevel::available() {
        let config = Workload::of_recording("", &recording).config(Config { simd, ..Config::small().seed(3) });
        assert_eq!(Simulation::new(config).unwrap().after(recording.steps).hash(), recorded, "{name}");
    }
    let as_new = read(str::from_utf8(FAULTS).unwrap().replacen("\"format\":2", "\"format\":3", 1).as_bytes()).unwrap();
    assert_ne!(replay(&as_new, 1), recorded);
    assert_eq!(replay(&as_new, 1), replay(&as_new, 5));
}

#[test]
fn a_recording_cut_anywhere_plays_its_whole_entries() {
    let header = SAMPLE.iter().position(|&byte| byte == b'\n').unwrap();
    let mut commands = 0;
    for end in (header..SAMPLE.len() - 1).step_by(7) {
        let recording = read(&SAMPLE[..end]).unwrap();
        assert!(recording.ending.is_none() && recording.commands.len() >= commands);
        commands = recording.commands.len();
    }
    assert_eq!(commands, 13);
}

#[test]
fn faults_in_a_recording_are_named() {
    let text = str::from_utf8(SAMPLE).unwrap();
    let fault = |from, to| read(text.replacen(from, to, 1).as_bytes()).unwrap_err().in_file("r").to_string();
    assert!(fault("\"format\":1", "\"format\":4").contains("format 4, from a newer sparkbox"));
    assert!(fault("\"format\":1", "\"format\":0").contains("`format`: must be from 1 to 3"));
    assert!(fault("recording", "report").contains("is not a sparkbox recording"));
    assert!(fault("\"restart\"", "\"explode\"").contains("line 6: is not a valid entry"));
    assert!(fault("\"at\":[1.0", "\"at\":[1e39").contains("line 7"));
    assert!(fault("\"radius\":200.0", "\"radius\":0").contains("strength and radius"));
}

#[test]
fn mangled_recordings_are_refused_or_play() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let accepted = (0..soak(2000)).filter_map(|turn| read(&mangle([SAMPLE, WORLD][turn as usize % 2], rng)[..]).ok());
    let played = accepted
        .step_by(8)
        .map(|recording| replay(&Recording { capacity: 500, steps: recording.steps.min(90), ..recording }, 2));
    assert!(played.count() > 5);
}

#[test]
fn runs_that_end_empty_are_told_apart() {
    let text = str::from_utf8(SAMPLE_2).unwrap();
    let difference = |text: &str| {
        let recording = read(text.as_bytes()).unwrap();
        let config = Workload::of_recording("", &recording).config(Config::small().threads(3).seed(recording.seed));
        let mut simulation = Simulation::new(config).unwrap();
        let frame = simulation.after(recording.steps).frame().unwrap();
        assert_eq!(frame.live(), 0);
        recording.ending.unwrap().difference(frame.hashes())
    };
    assert_eq!(difference(text), None);
    let unspawned: String = text.split_inclusive('\n').filter(|line| !line.contains("\"spawn\"")).collect();
    for changed in [text.replacen("\"seed\":5", "\"seed\":6", 1), unspawned] {
        assert!(difference(&changed).unwrap().contains("NOT the recorded run"));
    }
}

#[test]
fn an_image_that_is_read_again_and_again_is_stored_once() {
    let (mut bytes, path) = (Vec::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/spark.plist"));
    let mut writer = Writer::start(&mut bytes, 0, 100).unwrap();
    for step in 0..76 {
        let command = Command::Load(EffectId::numbered(0), BakedEffect::bake(Arc::new(Effect::load(path).unwrap())));
        writer.command(&crate::sim::command::TimedCommand { step, command }).unwrap();
    }
    assert_eq!(String::from_utf8_lossy(&bytes).matches("\"png\"").count(), 1);
    assert_eq!(read(&bytes[..]).unwrap().commands.len(), 76);
}

#[test]
fn the_sample_with_a_world_keeps_its_hash() {
    let recording = read(WORLD).unwrap();
    assert_eq!([1, 3].map(|threads| replay(&recording, threads)), [recording.ending.unwrap().state.0; 2]);
}

#[test]
fn a_line_that_never_ends_is_refused() {
    use std::io::{BufReader, Read, repeat};
    let header = SAMPLE.split_inclusive(|&byte| byte == b'\n').next().unwrap();
    let problem = read(BufReader::new(header.chain(repeat(b'x')))).err().unwrap();
    assert!(problem.line == Some(2) && problem.message.contains("512 MiB"), "{problem:?}");
}

#[test]
fn what_differs_only_in_its_grid_or_its_colour_is_recorded_apart() {
    use crate::effect::color::Rgba;
    use crate::effect::sprite::{FrameGrid, Image};
    use crate::sim::collide::grid::WallGrid;
    use crate::world::{Mounting, Surface, Wall};

    let image = Image::new(2, 2, vec![[9; 4]; 4]);
    let loads = [image.clone(), image.with_grid(FrameGrid::for_frames(4))].map(|image| {
        let effect =
            crate::format::native::read("[[emitter]]\nburst = 1\nsprite = 'a.png'", &mut |_| Ok(image.clone().into()));
        Command::Load(EffectId::numbered(0), BakedEffect::bake(effect.unwrap().into()))
    });
    let plain = Wall::fixed([glam::Vec2::ZERO].into(), Surface::default());
    let painted = Wall { mounting: Mounting { color: Some(Rgba::WHITE), ..plain.mounting }, ..plain.clone() };
    let walls = [plain, painted].map(|wall| Command::Walls(WallGrid::bake(vec![wall]).map(Arc::new)));
    let mut bytes = Vec::new();
    let mut writer = Writer::start(&mut bytes, 0, 100).unwrap();
    for command in loads.into_iter().chain(walls) {
        writer.command(&crate::sim::command::TimedCommand { step: 0, command }).unwrap();
    }
    let text = String::from_utf8_lossy(&bytes);
    assert_eq!([text.matches("\"png\"").count(), text.matches("[[wall]]").count()], [2, 2]);
}
