//! How many are born, when and where.

use glam::Vec3;

use super::playing;
use crate::sim::EffectId;
use crate::sim::command::Command;
use crate::testing::effect;
use crate::workers::{Config, SimError, Simulation};

#[test]
fn a_particle_dies_in_the_step_that_its_life_rounds_to() {
    for (life, last_step) in [(1.0, 60), (0.504, 30), (0.51, 31), (0.001, 1)] {
        let mut simulation = playing(&format!("burst = 5\nlife = {life}"));
        assert_eq!(simulation.after(last_step - 1).counts().died, 0, "{life}");
        assert_eq!(simulation.after(1).counts().died, 5, "{life}");
    }
}

#[test]
fn a_rate_makes_the_floor_of_its_due_after_every_step() {
    for (rate, tenths) in [("0.5", 5), ("0.7", 7), ("7", 70), ("100.1", 1001), ("10000", 100_000)] {
        let mut simulation = playing(&format!("rate = {rate}\nlife = 0.1"));
        for step in 1..=600 {
            assert_eq!(simulation.after(1).counts().born, tenths * step / 600, "{rate} at step {step}");
        }
    }
}

#[test]
fn delay_interval_and_duration_place_the_bursts() {
    let mut simulation = playing("burst = 3\ndelay = 0.5\ninterval = 0.25\nduration = 1\nlife = 0.1");
    let born: Vec<u64> = (0..=200).map(|step| simulation.after(step.min(1)).counts().born).collect();
    let steps: Vec<usize> = (1..=200).filter(|&step| born[step] > born[step - 1]).collect();
    assert_eq!((steps, born[200]), (vec![31, 46, 61, 76], 12));
    assert!(simulation.frame().unwrap().report.idle);
    assert_eq!(playing("rate = 200\nduration = 2").after(400).counts().born, 400);
}

#[test]
fn only_an_interval_under_a_step_makes_the_bursts_within_the_last_step() {
    let born = |keys| playing(&format!("burst = 1\n{keys}")).after(30).counts().born;
    assert_eq!([born("interval = 0.005\nduration = 0.1"), born("interval = 0.26\nduration = 0.27")], [20, 1]);
}

#[test]
fn lives_drawn_below_zero_are_not_births() {
    let counts = playing("burst = 10000\nlife = [-3, 1]").after(1).counts();
    assert!((2350..2650).contains(&counts.born) && counts.refused == 0, "{counts:?}");
}

#[test]
fn caps_hold_each_instance_and_refuse_nothing() {
    let mut simulation = playing("rate = 6000\nlife = [0.2, 0.6]\nmax_particles = 100\nmax_instances = 3");
    (0..9).for_each(|_| simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap());
    let counts = simulation.after(200).counts();
    assert!(counts.peak == 300 && counts.live > 270 && counts.born > 2000 && counts.refused == 0, "{counts:?}");
}

#[test]
fn a_full_pool_accounts_for_everything_asked_and_still_drains() {
    let mut simulation = Simulation::playing(&effect("burst = 64"), Config::small().capacity(1000));
    let sent = (1..20_000).map(|_| simulation.spawn(EffectId::numbered(0), [0.0; 3]));
    assert!(sent.filter(|sent| matches!(sent, Err(SimError::Busy))).count() > 0);
    let counts = simulation.after(1).counts();
    assert_eq!((counts.born, counts.born + counts.refused), (1000, 64 * 20_000));
    assert_eq!(simulation.after(59).counts().live, 0);
    simulation.spawn(EffectId::numbered(0), [0.0; 3]).unwrap();
    assert_eq!(simulation.after(1).counts().live, 64);
}

#[test]
fn a_hundred_clicks_in_a_frame_leave_older_particles_alone() {
    let keys = "burst = 64\nspeed = [10, 90]\nspread = 360";
    let mut simulation = playing(keys);
    simulation.after(10);
    (0..100).for_each(|x| simulation.spawn(EffectId::numbered(0), [x as f32, 0.0, 0.0]).unwrap());
    let places = simulation.after(5).places();
    assert_eq!((places.len(), &places[..64]), (101 * 64, &playing(keys).after(15).places()[..]));
}

#[test]
fn a_drag_spaces_births_evenly_and_two_clicks_leave_nothing_between() {
    for steps_a_frame in [1, 2, 4] {
        let mut simulation = playing("rate = 1000\nlife = 5");
        for frame in 1..=60 / steps_a_frame {
            let to = Vec3::X * (50 * steps_a_frame * frame) as f32;
            simulation.send(Command::Drag { to, steps: steps_a_frame }).unwrap();
            simulation.after(steps_a_frame.into());
        }
        let places = simulation.places();
        assert_eq!(places.len(), 1000);
        assert!(places.windows(2).all(|pair| (pair[1].x - pair[0].x - 3.0).abs() < 0.01));
    }
    let mut simulation = playing("rate = 1000");
    simulation.after(5).spawn(EffectId::numbered(0), [500.0, 0.0, 0.0]).unwrap();
    assert!(simulation.after(5).places().iter().all(|place| place.x == 0.0 || place.x == 500.0));
}

#[test]
fn a_stream_is_evenly_spaced_within_each_step() {
    let places = playing("rate = 600\nspeed = 1200").after(10).places();
    assert!(places.windows(2).all(|pair| (pair[0].y - pair[1].y - 2.0).abs() < 0.01), "{places:?}");
}

#[test]
fn every_parent_has_all_its_children() {
    for trigger in ["on_death", "on_impact"] {
        let parents =
            "burst = 1000\nlife = [0.5, 1]\nspeed = [0, 99]\ngravity = [0, -3000]\nfloor = { y = -20, bounce = 0 }";
        let mut simulation =
            playing(&format!("{parents}\n{trigger} = {{ emit = 'b' }}\n[[emitter]]\nname = 'b'\nburst = 10\nlife = 9"));
        assert_eq!(simulation.after(90).counts().live, 10_000, "{trigger}");
    }
}

#[test]
fn chance_is_a_probability_and_leaving_the_bounds_triggers_nothing() {
    let children = "on_death = { emit = 'b', chance = 0.25 }\n[[emitter]]\nname = 'b'\nburst = 1\nlife = 9";
    assert!((2350..2650).contains(&playing(&format!("burst = 10000\n{children}")).after(61).counts().live));
    let leaving = format!("burst = 100\nspeed = 60\nbounds = {{ min = [-9, -9], max = [9, 9.5] }}\n{children}");
    let mut simulation = playing(&leaving);
    assert_eq!(simulation.after(9).counts().live, 100);
    assert_eq!((simulation.after(1).counts().live, simulation.after(90).counts().born), (0, 100));
}

#[test]
fn a_trail_is_strung_along_the_path_and_inherits() {
    let parent = "burst = 1\nspeed = 600\ncolor = '#ff8000'\non_path = { emit = 'b', inherit_color = true }";
    let mut simulation = playing(&format!("{parent}\n[[emitter]]\nname = 'b'\nburst = 5"));
    let trail = simulation.after(11).each(|particle| (particle.position()[1], particle.color())).split_off(1);
    assert_eq!(trail.len(), 50);
    for (index, (height, color)) in trail.into_iter().enumerate() {
        assert!((height - 2.0 * (index + 1) as f32).abs() < 1e-3 && color == [1.0, 128.0 / 255.0, 0.0, 1.0]);
    }
    let mut simulation = playing(&format!(
        "{parent}\npath_interval = 0.25\n[[emitter]]\nname = 'b'\nburst = 1\nlife = 9\ninherit_velocity = 0.5"
    ));
    let rises = simulation.after(61).each(|particle| particle.velocity()[1].round());
    assert_eq!(rises, [300.0; 4]);
}

#[test]
fn an_emitter_that_triggers_itself_is_bounded_by_the_capacity() {
    let counts = playing("name = 'a'\nburst = 3\nlife = [0.02, 0.1]\non_death = { emit = 'a' }").after(120).counts();
    assert!(counts.peak <= 20_000 && counts.peak > 15_000 && counts.refused > 0, "{counts:?}");
}

#[test]
fn shapes_are_filled_evenly() {
    type Share = fn(Vec3) -> f32;
    // Each measure is uniform from 0 to 1 over an evenly filled shape.
    let shapes: [(&str, Share); 7] = [
        ("'line'\nextent = [30, 40]", |p| p.length() / 25.0),
        ("'box'\nextent = [20, 40, 60]", |p| (p.abs() / Vec3::new(10.0, 20.0, 30.0)).max_element().powi(3)),
        ("'circle'\nradius = 50", |p| p.length_squared() / 2500.0),
        ("'ring'\nradius = 50\nthickness = 20", |p| (p.length_squared() - 1600.0) / 2000.0),
        ("'sphere'\nradius = 50", |p| (p.length() / 50.0).powi(3)),
        ("'cone'\nradius = 50", |p| (p.x * p.x + p.z * p.z) / 2500.0 + p.y.abs()),
        ("'cone'\nspeed = 60\nspread = 120", |p| (1.0 - p.y) * 2.0 + (p.length() - 1.0).abs()),
    ];
    for (shape, measure) in shapes {
        let places = playing(&format!("burst = 10000\nshape = {shape}")).after(1).places();
        let mut shares: Vec<f32> = places.iter().copied().map(measure).collect();
        shares.sort_by(f32::total_cmp);
        assert!(shares[0] > -1e-3 && shares[9999] < 1.001, "{shape}");
        assert!((0..10).all(|tenth| (shares[tenth * 1000] - tenth as f32 / 10.0).abs() < 0.02), "{shape}");
        assert!((places.iter().sum::<Vec3>().with_y(0.0) / 10_000.0).length() < 1.0, "{shape}");
    }
}

#[test]
fn launches_fill_the_fan_or_point_outward() {
    let angles = playing("burst = 2000\nspeed = 60\ndirection = 30\nspread = 40")
        .after(1)
        .each(|p| p.place().truncate().to_angle());
    let (least, most) =
        angles.iter().fold((9.0f32, 0.0f32), |(least, most), &angle| (least.min(angle), most.max(angle)));
    assert!((least.to_degrees() - 10.0).abs() < 0.2 && (most.to_degrees() - 50.0).abs() < 0.2);
    let places = playing("burst = 99\nshape = 'ring'\nradius = 10\noutward = true\nspeed = 60\noffset = [7, 0]")
        .after(5)
        .places();
    assert!(places.iter().all(|place| (place.distance(Vec3::X * 7.0) - 15.0).abs() < 1e-3));
}
