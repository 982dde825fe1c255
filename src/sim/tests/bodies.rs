//! Bodies against closed forms, walls and matter.

use std::f32::consts::PI;
use std::path::Path;

use glam::Vec2;

use super::matter_edits::{fill, filled};
use super::worlds::start;
use crate::commands::check::BodyOutcome;
use crate::format::worlds::read;
use crate::sim::command::{BrushStroke, Command, EffectId, Hold, ItemId, MatterEdit, MatterSource};
use crate::workers::{Config, Simulation};
use crate::world::body::BodyShape;
use crate::world::{Surface, Wall};

pub(super) const TANK: &str = "[[wall]]\npoints = [[-154, 400], [-154, -154], [154, -154], [154, 400]]\nbounce = 0\n";
const FLOOR: &str = "[[wall]]\npoints = [[-900, -4], [900, -4]]\n";

pub(super) fn pool(material: &str) -> String {
    TANK.to_owned() + &fill(material, "[[-150, -150], [150, -150], [150, -30], [-150, -30]]")
}

pub(super) fn ball(x: f32, y: f32, radius: f32, keys: &str) -> String {
    format!("[[wall]]\npoints = [[{x}, {y}]]\nthickness = {}\nmotion = 'free'\n{keys}\n", 2.0 * radius)
}

fn block(x: f32, y: f32, [across, up]: [f32; 2], keys: &str) -> String {
    let corners =
        [[-across, -up], [-across, up], [across, up], [across, -up], [-across, -up]].map(|[dx, dy]| [x + dx, y + dy]);
    format!("[[wall]]\npoints = {corners:?}\nthickness = 2\nmotion = 'free'\n{keys}\n")
}

impl Simulation {
    pub(crate) fn bodies(&mut self) -> Vec<BodyOutcome> {
        self.frame().unwrap().bodies().iter().map(BodyOutcome::of).collect()
    }

    /// The mean of the highest particles away from the middle of a tank, and half a row.
    fn surface(&mut self) -> f32 {
        let mut heights: Vec<_> = self.places().iter().filter(|at| at.x.abs() > 70.0).map(|at| at.y).collect();
        heights.sort_by(|a, b| b.total_cmp(a));
        heights[..37].iter().sum::<f32>() / 37.0 + 1.9
    }
}

#[test]
fn a_free_body_falls_at_a_thousand_and_keeps_its_spin() {
    let body = filled(&ball(0.0, 0.0, 10.0, "spin = 90"), Config::small()).after(60).bodies().remove(0);
    assert!((body.position[1] + 500.0).abs() < 2.0 && (body.velocity[1] + 1000.0).abs() < 0.1, "{body:?}");
    assert!((body.angle - 90.0).abs() < 0.01 && (body.spin - 90.0).abs() < 0.01, "{body:?}");
}

#[test]
fn what_floats_lies_as_deep_as_archimedes_says() {
    for (density, radius) in [(0.25, 24.0), (0.5, 24.0), (0.75, 24.0), (0.5, 14.0)] {
        let mut simulation =
            filled(&(ball(0.0, -90.0, radius, &format!("density = {density}")) + &pool("water")), Config::small());
        let mut under = 0.0;
        simulation.after(420);
        for _ in 0..20 {
            // The share of a disc below a line, which is so many radii above its centre.
            let rise = ((simulation.after(6).surface() - simulation.bodies()[0].position[1]) / radius).clamp(-1.0, 1.0);
            under += (rise.asin() + rise * (1.0 - rise * rise).sqrt() + PI / 2.0) / PI / 20.0;
        }
        assert!((under - density).abs() < 0.08, "{under} of a ball of {density} and radius {radius} is under");
    }
    let mut simulation = filled(&(block(0.0, 0.0, [40.0, 14.0], "density = 0.4") + &pool("water")), Config::small());
    let under = (simulation.after(500).surface() - simulation.bodies()[0].position[1] + 15.0) / 30.0;
    assert!((under - 0.4).abs() < 0.08, "{under}");
}

#[test]
fn a_ball_that_is_nearly_as_dense_as_water_still_rises_or_sinks() {
    for radius in [8.0, 24.0] {
        let height = |density: f32| {
            let tables = ball(0.0, -90.0, radius, &format!("density = {density}")) + &pool("water");
            filled(&tables, Config::small()).after(420).bodies()[0].position[1]
        };
        let [light, heavy] = [0.85, 1.15].map(height);
        assert!(light + radius > -42.0 && heavy - radius < -142.0, "{radius}: {light} {heavy}");
    }
}

#[test]
fn a_ball_rolls_down_a_slope_of_many_pieces_at_two_thirds_of_a_slide() {
    let (sine, cosine) = 20f32.to_radians().sin_cos();
    let points: Vec<_> = (-1..40).map(|piece| [piece as f32 * 20.0 * cosine, piece as f32 * -20.0 * sine]).collect();
    let tables = format!("[[wall]]\npoints = {points:?}\n{}", ball(14.0 * sine, 14.0 * cosine, 10.0, ""));
    let body = filled(&tables, Config::small()).after(90).bodies().remove(0);
    let speed = Vec2::from(body.velocity).length();
    assert!((speed / (1.5 * 1000.0 * sine * 2.0 / 3.0) - 1.0).abs() < 0.03, "{body:?}");
    assert!((-body.spin.to_radians() * 10.0 / speed - 1.0).abs() < 0.01, "{body:?}");
}

#[test]
fn a_stack_of_boxes_stands_and_a_pendulum_keeps_its_period() {
    let boxes: String = (0..6).map(|level| block(0.0, 16.0 + 32.5 * level as f32, [15.0, 15.0], "")).collect();
    let top = filled(&(boxes + FLOOR), Config::small()).after(600).bodies().remove(5);
    assert!(top.position[0].abs() < 2.0 && (top.position[1] - 176.0).abs() < 2.0 && top.angle.abs() < 2.0, "{top:?}");

    // With a bob of radius r on an arm l, the period is 2π √((l² + r²/2) / g l).
    let bob = "[[wall]]\npoints = [[0, -100]]\nthickness = 20\nmotion = 'pinned'\npivot = [0, 0]\nangle = 5";
    let period = 2.0 * PI * (10_050.0f32 / 100_000.0).sqrt();
    let angle = filled(bob, Config::small()).after(150).bodies()[0].angle;
    assert!((angle - 5.0 * (2.0 * PI * 2.5 / period).cos()).abs() < 0.1, "{angle}");
}

#[test]
fn a_stream_turns_a_wheel_and_a_motor_holds_its_speed_in_water() {
    let wheel = |keys: &str| {
        format!("[[wall]]\npoints = [[-60, -60], [60, -60], [0, -60], [0, 0], [0, -120]]\npivot = [0, -60]\n{keys}\n")
    };
    let tap = "[[place]]\neffect = 'water'\nat = [45, 100]\n";
    let turned = filled(&(wheel("motion = 'pinned'") + tap), Config::small()).after(120).bodies().remove(0);
    assert!(turned.angle < -180.0 && Vec2::from(turned.position).distance(Vec2::new(0.0, -60.0)) < 15.0, "{turned:?}");
    let driven = filled(&(wheel("motion = 'motor'\nspeed = 90") + &pool("water")), Config::small())
        .after(120)
        .bodies()
        .remove(0);
    assert!((driven.angle - 180.0).abs() < 2.0, "{driven:?}");
}

#[test]
fn nothing_passes_a_thin_wall_at_the_greatest_speed_or_under_a_press() {
    let cell =
        "[[wall]]\npoints = [[-80, -80], [80, -80], [80, 80], [-80, 80], [-80, -80]]\nthickness = 1\nbounce = 1\n";
    let marble = |n: i32| {
        ball(
            (n % 5 * 25 - 50) as f32,
            (n / 5 * 25 - 50) as f32,
            4.0,
            &format!("bounce = 1\nvelocity = [{}, 1700]", n * 131 - 1500),
        )
    };
    let mut shaken = filled(&((0..25).map(marble).collect::<String>() + cell), Config::small());
    assert!(shaken.after(300).bodies().iter().all(|body| Vec2::from(body.position).abs().max_element() < 77.0));

    let load = ball(-30.0, -70.0, 5.0, "density = 0.05")
        + &block(0.0, 40.0, [76.0, 20.0], "density = 50\nvelocity = [0, -1700]");
    let mut pressed =
        filled(&(load + cell + &fill("sand", "[[0, -80], [80, -80], [80, -40], [0, -40]]")), Config::small());
    let count = pressed.counts().live;
    assert!(pressed.after(240).bodies().iter().all(|body| Vec2::from(body.position).abs().max_element() < 77.0));
    assert!(pressed.counts().live == count && pressed.places().iter().all(|at| at.abs().max_element() < 80.0));
}

#[test]
fn a_carried_cup_keeps_its_water_and_ends_exactly_where_it_is_held() {
    let points = [[-40.0, 70.0], [-40.0, 0.0], [40.0, 0.0], [40.0, 70.0]].map(Vec2::from).into();
    let mut simulation = filled(&fill("water", "[[-34, 4], [34, 4], [34, 46], [-34, 46]]"), Config::small());
    let cup = BodyShape::carried(vec![Wall::fixed(points, Surface::default())], Vec2::ZERO);
    simulation.send(Command::Body(ItemId::CARRIED, Some(cup))).unwrap();
    for position in [[0.0, 0.0], [300.0, 200.0], [-200.0, 350.0], [-200.0, -100.0]].map(Vec2::from) {
        simulation.send(Command::Hold(Some(Hold { body: ItemId::CARRIED, position, angle: 0.0 }))).unwrap();
        assert_eq!(Vec2::from(simulation.after(90).bodies()[0].position), position);
        let outside = simulation
            .places()
            .iter()
            .filter(|at| (at.truncate() - position - Vec2::Y * 35.0).abs().max_element() > 36.0)
            .count();
        assert_eq!(outside, 0, "at {position}");
    }
}

#[test]
fn a_body_rests_on_stone_and_the_brush_lays_nothing_in_a_solid() {
    let stone = fill("stone", "[[-100, 0], [100, 0], [100, 30], [-100, 30]]");
    let body = filled(&(block(0.0, 120.0, [20.0, 20.0], "density = 5") + FLOOR + &stone), Config::small())
        .after(240)
        .bodies()
        .remove(0);
    assert!((46.0..56.0).contains(&body.position[1]) && body.velocity[1].abs() < 10.0, "{body:?}");

    let mut simulation = filled(&(block(0.0, 200.0, [30.0, 30.0], "") + &pool("water")), Config::small());
    let dab = BrushStroke { ends: [Vec2::Y * 200.0; 2], radius: 20.0 };
    let before = simulation.counts().live;
    simulation.send(Command::Matter(MatterEdit::Paint(MatterSource::of(EffectId::numbered(0)), dab))).unwrap();
    assert_eq!(simulation.after(0).counts().live, before, "the brush leaves a solid alone");
}

/// Saved worlds are promised their hashes, so this holds every detail of heat and of contacts that the tests of
/// physics leave some room for.
#[test]
fn the_sample_with_heat_and_bodies_at_work_keeps_its_hash() {
    let path = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/world-2-bodies.toml"));
    let world = read(&std::fs::read_to_string(path).unwrap(), Some(path), None).unwrap();
    assert_eq!(start(world, Config::small()).after(240).hash(), 0xf9c8_1461_cdd1_916f);
}

#[test]
fn a_motor_starts_at_its_speed_or_at_its_saved_spin() {
    for (keys, expected) in [("", 200.0), ("spin = 30", 30.0)] {
        let motor = format!("[[wall]]\npoints = [[0, 0], [80, 0]]\nmotion = 'motor'\nspeed = 200\n{keys}");
        assert_eq!(filled(&motor, Config::small()).bodies()[0].spin, expected);
    }
}

#[test]
fn the_hand_lifts_a_heavy_body_to_where_it_is_held() {
    let mut simulation = filled(&ball(0.0, 0.0, 30.0, "density = 3"), Config::small());
    let body = simulation.frame().unwrap().bodies()[0].id;
    let position = Vec2::new(100.0, 200.0);
    simulation.send(Command::Hold(Some(Hold { body, position, angle: 0.0 }))).unwrap();
    let reached = Vec2::from(simulation.after(120).bodies()[0].position);
    assert!(reached.distance(position) < 3.0, "{reached}");
}
