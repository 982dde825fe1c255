//! Filling, painting, erasing, copying and clearing matter.

use glam::{Vec2, Vec3Swizzles};

use super::worlds::{start, world_of};
use crate::format::worlds::read;
use crate::sim::command::{BrushStroke, Command, MatterEdit, MatterSource};
use crate::sim::lattice::PITCH;
use crate::sim::{EffectId, SimdLevel};
use crate::workers::{Config, Simulation};

const CUP: &str = "[[wall]]\npoints = [[-104, 300], [-104, -104], [104, -104], [104, 300]]\n";

pub(super) fn filled(tables: &str, config: Config) -> Simulation {
    let mut simulation = start(read(tables, None, None).unwrap(), config);
    simulation.after(0);
    simulation
}

pub(super) fn fill(material: &str, points: &str) -> String {
    format!("[[fill]]\nmaterial = '{material}'\npoints = {points}\n")
}

fn dab(from: [f32; 2], to: [f32; 2], radius: f32) -> BrushStroke {
    BrushStroke { ends: [from.into(), to.into()], radius }
}

fn edit(simulation: &mut Simulation, edit: MatterEdit) {
    simulation.send(Command::Matter(edit)).unwrap();
}

#[test]
fn a_fill_has_one_particle_to_sixteen_square_pixels_and_lies_at_rest() {
    let pool = fill("water", "[[-100, -100], [100, -100], [100, 0], [-100, 0]]");
    let mut simulation = filled(&format!("{CUP}{pool}"), Config::small());
    let count = simulation.counts().live;
    assert!((1250 - 47 - 27..=1250).contains(&count), "{count}: the edges cost at most a row and a column");
    assert!(simulation.each(|particle| particle.velocity()).iter().all(|velocity| *velocity == [0.0; 3]));
    // It settles into the gaps along the walls, which are less than a row and a column, and rocks a little.
    let height = |simulation: &mut Simulation| simulation.places().iter().map(|at| at.y).sum::<f32>() / count as f32;
    let first = height(&mut simulation);
    let heights: Vec<_> = (0..210).map(|_| height(simulation.after(1)) - first).collect();
    assert!(heights.iter().all(|height| (-2.0 * PITCH..0.0).contains(height)), "{heights:?}");
    assert!(heights[150..].iter().all(|height| (height - heights[209]).abs() < 0.5), "{heights:?}");
    assert!(simulation.counts().live == count && simulation.places().iter().all(|at| at.y < 0.0));

    let ell = fill("sand", "[[0, 0], [200, 0], [200, 100], [100, 100], [100, 200], [0, 200]]");
    let places = filled(&ell, Config::small()).places();
    assert!((1830..1920).contains(&places.len()) && places.iter().all(|at| at.x < 100.2 || at.y < 100.2));
    // A later fill takes only the room that is left.
    assert_eq!(filled(&[&ell[..], &ell].concat(), Config::small()).counts().live, places.len() as u64);
    let counts = filled(&ell, Config::small().capacity(500)).counts();
    assert_eq!((counts.live, counts.refused), (500, places.len() as u64 - 500));
}

#[test]
fn the_brush_takes_no_step_and_touches_only_matter_within_it() {
    let keys = "matter = 'water'\nrate = 1e-3\n[[emitter]]\nburst = 500\nlife = 99\nshape = 'circle'\nradius = 90";
    let mut simulation = start(world_of(CUP, keys), Config::small());
    let sparks = simulation.after(1).places();
    edit(
        &mut simulation,
        MatterEdit::Paint(MatterSource::of(EffectId::numbered(0)), dab([-50.0, 0.0], [50.0, 0.0], 40.0)),
    );
    let painted = simulation.after(0).counts().matter;
    assert!((790..840).contains(&painted), "{painted}");
    edit(
        &mut simulation,
        MatterEdit::Paint(MatterSource::of(EffectId::numbered(0)), dab([0.0, 0.0], [0.0, 0.0], 30.0)),
    );
    assert_eq!(simulation.after(0).counts().matter, painted);

    edit(&mut simulation, MatterEdit::Erase(dab([0.0, -99.0], [0.0, 99.0], 20.0)));
    let counts = simulation.after(0).counts();
    let places = simulation.places();
    let (matter, others) = places.split_at(counts.matter as usize);
    assert!((185..215).contains(&(painted - counts.matter)) && matter.iter().all(|at| at.x.abs() > 20.0));
    assert_eq!((others, counts.born, simulation.frame().unwrap().step()), (&sparks[..], counts.live + counts.died, 1));
}

#[test]
fn edits_have_one_result_whether_or_not_rounds_show_them() {
    let tables =
        [CUP, &fill("goo", "[[0, 0], [40, 0], [0, 40]]"), &fill("sand", "[[0, 50], [40, 50], [0, 90]]")].concat();
    let outcome = |config, shows_each: bool| {
        let mut simulation = filled(&tables, config);
        for number in 0..40u8 {
            let stroke = dab([f32::from(number) * 4.0 - 80.0, -60.0], [0.0, f32::from(number)], 9.0);
            let paint = MatterEdit::Paint(MatterSource::of(EffectId::numbered((number % 2).into())), stroke);
            edit(&mut simulation, if number % 5 == 4 { MatterEdit::Erase(stroke) } else { paint });
            if shows_each || number % 8 == 7 {
                simulation.after(if number % 8 == 7 { 3 } else { 0 });
            }
        }
        simulation.frame().unwrap().hashes()
    };
    let reference = outcome(Config::small().threads(1), false);
    assert_eq!(outcome(Config::small().threads(5), true), reference);
    for (name, simd) in SimdLevel::available() {
        assert_eq!(outcome(Config { simd, ..Config::small() }, true), reference, "{name}");
    }
}

#[test]
fn a_copy_that_is_put_back_goes_on_as_the_original_did() {
    let keys = "matter = 'water'\nburst = 600\nshape = 'circle'\nradius = 60\nradial = 90\nlife = [2, 9]";
    let mut world = world_of(CUP, keys);
    world.places[0].angle = 30.0;
    let mut simulation = start(world, Config::small());
    let shelved = simulation.after(30).store_matter_copy().unwrap();
    let copy = simulation.copy_matter(None).unwrap();
    let future = simulation.after(150).hash();
    for promised in [copy, simulation.copy_matter(Some(shelved)).unwrap()] {
        edit(&mut simulation, MatterEdit::Replace(promised));
        assert_eq!(simulation.after(150).hash(), future, "the burst is not made again");
    }
}

#[test]
fn matter_that_is_put_back_counts_against_its_emitters_cap() {
    let keys = "matter = 'water'\nrate = 300\nmax_particles = 100\nshape = 'line'\nextent = [60, 0]";
    let mut simulation = start(world_of(CUP, keys), Config::small());
    let copy = simulation.after(60).copy_matter(None).unwrap();
    edit(&mut simulation, MatterEdit::Replace(copy));
    assert_eq!(simulation.after(60).counts().live, 100);
    edit(&mut simulation, MatterEdit::Erase(dab([0.0; 2], [0.0; 2], 500.0)));
    let born = simulation.after(0).counts().born;
    assert_eq!(simulation.after(60).counts().born, born + 100);
}

#[test]
fn only_matter_that_would_never_come_back_is_cleared() {
    let left_after = |keys: &str| {
        let keys = format!("matter = 'water'\nburst = 50\nshape = 'circle'\nradius = 20\n{keys}");
        let mut simulation = start(world_of("", &keys), Config::small());
        simulation.send(Command::ClearBelow(Some(-100.0))).unwrap();
        simulation.after(90).counts().live
    };
    assert_eq!(left_after(""), 0);
    for keys in ["floor = { y = -300 }", "gravity = [0, 500]\nspeed = 500\ndirection = 270", "radial = -900"] {
        assert_eq!(left_after(keys), 50, "{keys}");
    }
    assert_eq!(left_after("life = 9\ngravity = [0, -10]"), 50);
}

#[test]
fn a_multiplied_state_keeps_its_weight_and_each_copy_its_cup() {
    let keys = "matter = 'water'\nburst = 300\nshape = 'circle'\nradius = 50\n[[emitter]]\nrate = 600\nlife = 0.5";
    let mut simulation = start(world_of(CUP, keys), Config::small());
    let light = simulation.after(60).snapshot(None).unwrap();
    assert!(light.most_copies() >= 5);
    simulation.restore(&light.multiplied(5).unwrap().into()).unwrap();
    let counts = simulation.after(120).counts();
    assert!(counts.matter == 1500 && (1450..=1500).contains(&(counts.live - counts.matter)), "{counts:?}");
    assert!(simulation.places().iter().all(|at| at.xy().cmpgt(Vec2::new(-1000.0, -101.0)).all()));
}
