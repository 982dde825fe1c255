//! Motion that earlier releases had wrong, each against its right result.

use std::collections::HashSet;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::worlds::{only, start, world_of};
use crate::effect::mask::Mask;
use crate::testing::effect;
use crate::workers::{Config, Simulation};

fn playing(tables: &str, keys: &str) -> Simulation {
    start(world_of(tables, keys), Config::small())
}

fn places_of(simulation: &mut Simulation, emitter: &str) -> Vec<Vec3> {
    let places = simulation.each(|particle| (particle.emitter() == emitter).then(|| particle.place()));
    places.into_iter().flatten().collect()
}

#[test]
fn a_pour_leans_to_neither_side() {
    for direction in [270.0f32, 0.0, 90.0, 200.0] {
        for shape in ["shape = 'box'\nextent = [20, 20]", "shape = 'circle'\nradius = 12"] {
            let keys = format!(
                "matter = 'water'\nrate = 300\nlife = 0.1\nspeed = 250\ngravity = [0, 0]\ndirection = {direction}\n{shape}"
            );
            let left = Vec2::from_angle(direction.to_radians()).perp();
            let mut simulation = playing("", &keys);
            let places: Vec<_> = (0..200).flat_map(|_| simulation.after(5).places()).collect();
            let mean = places.iter().map(|at| at.xy().dot(left)).sum::<f32>() / places.len() as f32;
            assert!(places.len() > 4000 && mean.abs() < 0.35, "{mean} px aside at {direction}°, {shape}");
        }
    }
}

#[test]
fn a_divider_under_a_pour_halves_it() {
    let walls = "[[wall]]\npoints = [[-300, 100], [-300, -150], [300, -150], [300, 100]]\n\
                 [[wall]]\npoints = [[0, -150], [0, -90]]\nthickness = 4";
    let keys =
        "matter = 'water'\nrate = 300\nduration = 4\nshape = 'line'\nextent = [24, 0]\nspeed = 250\ndirection = 270";
    let places = playing(walls, keys).after(360).places();
    let left = places.iter().filter(|at| at.x < 0.0).count();
    assert!(places.len() == 1200 && (550..=650).contains(&left), "{left} of {}", places.len());
}

#[test]
fn deep_or_heavy_water_comes_to_rest() {
    for (depth, gravity) in [(1500, 1000), (640, 2500), (1200, 2500)] {
        let walls = format!("[[wall]]\npoints = [[-34, 5000], [-34, -{0}], [34, -{0}], [34, 5000]]", depth / 2 + 30);
        let keys = format!(
            "matter = 'water'\nburst = {}\nshape = 'box'\nextent = [58, {depth}]\ngravity = [0, -{gravity}]",
            60 * depth / 16
        );
        let mut simulation = playing(&walls, &keys);
        let mut speeds = simulation.after(720).each(|particle| Vec3::from(particle.velocity()).length());
        speeds.sort_by(f32::total_cmp);
        let median = speeds[speeds.len() / 2];
        assert!(speeds.len() > 3 * depth && median < 5.0, "{median} px/s, {depth} px deep at {gravity} px/s²");
    }
}

#[test]
fn particles_that_a_corner_has_brought_to_one_point_part() {
    let walls = "[[wall]]\npoints = [[-110, 200], [-110, -120], [50, -120], [50, 200]]\n[[wall]]\npoints = [[0, 200], [0, -90]]";
    for keys in ["offset = [-55, 20]", "offset = [-55, 20]\nspeed = 1500\ndirection = 225\nfloor = { y = -110 }"] {
        let keys = format!("matter = 'water'\nburst = 1100\nshape = 'box'\nextent = [90, 200]\n{keys}");
        let places = playing(walls, &keys).after(600).places();
        let distinct: HashSet<_> = places.iter().map(|at| (*at * 10.0).round().as_ivec3()).collect();
        assert_eq!(distinct.len(), places.len());
    }
}

#[test]
fn a_wall_of_no_thickness_holds_matter_anywhere() {
    for centre in [Vec2::ZERO, Vec2::splat(10_000.0), Vec2::new(-15_700.0, 15_700.0)] {
        let corners = [[-150.0, 150.0], [7.0, -170.0], [160.0, 150.0], [-150.0, 150.0]].map(Vec2::from);
        let points = corners.map(|corner| (corner + centre).to_array());
        let keys = format!(
            "matter = 'water'\nburst = 1500\nshape = 'circle'\nradius = 60\noffset = {}",
            centre + 40.0 * Vec2::Y
        );
        let mut simulation = playing(&format!("[[wall]]\npoints = {points:?}\nthickness = 0"), &keys);
        let places = simulation.after(400).places();
        let is_inside =
            |at: &&Vec3| corners.windows(2).all(|ends| (ends[1] - ends[0]).perp_dot(at.xy() - centre - ends[0]) > 0.0);
        assert_eq!((places.iter().filter(is_inside).count(), simulation.counts().died), (1500, 0), "at {centre}");
    }
}

#[test]
fn joints_in_a_straight_wall_change_nothing() {
    for (degrees, speed, thickness, origin) in
        [(0, 5, 8, 0), (0, 700, 8, 0), (-20, 5, 8, 0), (10, 300, 0, 0), (0, 30, 8, 60_000)]
    {
        let along = Vec2::from_angle((degrees as f32).to_radians());
        let after_a_slide = |distances: Vec<f32>| {
            let point = |distance: &f32| (Vec2::splat(origin as f32) + along * *distance).to_array();
            let points: Vec<_> = distances.iter().map(point).collect();
            let wall = format!("[[wall]]\npoints = {points:?}\nfriction = 0\nbounce = 0\nthickness = {thickness}");
            let keys = format!(
                "burst = 1\nlife = 30\noffset = [{origin}, {}]\nspeed = {speed}\ndirection = {degrees}\ngravity = [0, -1000]",
                origin + 10
            );
            only(playing(&wall, &keys).after(120))
        };
        let whole = after_a_slide(vec![-30.0, 1500.0]);
        let jointed = after_a_slide((-10..=500).map(|joint| joint as f32 * 3.0).collect());
        assert!(whole.0.distance(jointed.0) < 0.2 && whole.1.distance(jointed.1) < 0.2, "{whole:?} {jointed:?}");
        assert!(degrees != 0 || (jointed.1.x - speed as f32).abs() < 1e-3, "{jointed:?}");
    }
}

#[test]
fn a_splash_on_a_floor_starts_where_its_parent_came_down() {
    for trigger in ["on_impact", "on_death"] {
        let keys = format!(
            "burst = 1\noffset = [-150, 100]\nspeed = 2400\ndirection = -45\nfloor = {{ y = -45, kill = true }}\n\
             {trigger} = {{ emit = 'mark' }}\n[[emitter]]\nname = 'mark'\nburst = 1\nlife = 5"
        );
        let places = playing("", &keys).after(20).places();
        assert!(places.len() == 1 && places[0].distance(Vec3::new(-5.0, -45.0, 0.0)) < 0.01, "{places:?}");
    }
}

#[test]
fn a_child_starts_on_its_parents_side() {
    let wall = "[[wall]]\npoints = [[-3000, -104], [3000, -104]]";
    for (tables, stop) in [(wall, "collide = 'die'"), ("", "floor = { y = -100, kill = true }")] {
        for child in ["life = 9", "life = 9\norbit = { radius = 20, speed = 0 }", "matter = 'water'\ngravity = [0, 0]"]
        {
            let keys = format!(
                "burst = 100\nshape = 'line'\nextent = [2000, 0]\nspeed = 900\ndirection = 270\n{stop}\n\
                 on_impact = {{ emit = 'splash' }}\n[[emitter]]\nname = 'splash'\nburst = 4\nshape = 'circle'\nradius = 12\n{child}"
            );
            let places = places_of(playing(tables, &keys).after(8), "splash");
            // Matter takes a site within two particles of where it is asked for.
            let lowest = if child.contains("matter") && tables.is_empty() { -109.0 } else { -100.0 };
            assert!(places.len() > 390 && places.iter().all(|at| at.y >= lowest), "{stop}, {child}");
            assert!(places.iter().filter(|at| at.y > -98.0).count() > 250, "they keep their spread");
        }
    }
}

#[test]
fn a_seeker_in_orbit_arrives() {
    let keys = "burst = 20\nlife = 30\nspeed = 100\norbit = { radius = 40 }\nseek = { speed = 300, turn = 360 }\n\
                on_arrive = { emit = 'hit' }\n[[emitter]]\nname = 'hit'\nburst = 1\nlife = 30";
    let mut effect = effect(keys);
    effect.about.target = Some(Vec3::X * 400.0);
    let radius = effect.emitters[0].seek.as_ref().unwrap().radius;
    let hits = places_of(Simulation::playing(&effect, Config::small()).after(180), "hit");
    assert!(hits.len() == 20 && hits.iter().all(|at| at.distance(Vec3::X * 400.0) < radius + 0.02), "{hits:?}");
}

#[test]
fn every_column_of_a_large_mask_gets_its_share() {
    const BANDS: usize = 64;
    let alphas: [fn(usize) -> u8; 3] = [|_| 255, |x| if x % 8 < 4 { 255 } else { 0 }, |x| (x / 40) as u8];
    for (width, height) in [(8192, 600), (3000, 1500)] {
        for alpha in alphas {
            let pixels: Vec<_> = (0..width * height).map(|index| [0, 0, 0, alpha(index % width)]).collect();
            let mask = Mask::of(width as u32, &pixels).unwrap();
            let mut shares = [0.0; BANDS];
            for span in &mask.spans {
                for x in usize::from(span.x)..usize::from(span.x + span.width) {
                    assert!(alpha(x) > 0);
                    shares[x * BANDS / width] += 1.0 / f64::from(span.width) / mask.spans.len() as f64;
                }
            }
            let total: f64 = (0..width).map(|x| f64::from(alpha(x))).sum();
            for x in 0..width {
                shares[x * BANDS / width] -= f64::from(alpha(x)) / total;
            }
            // A band has some 2,000 spans, so chance alone makes up to 2% of its share.
            assert!(shares.iter().all(|error| error.abs() < 0.07 / BANDS as f64), "{width}: {shares:?}");
        }
    }
}
