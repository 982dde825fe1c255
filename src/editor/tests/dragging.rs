//! Handles in the view, and grips on the timeline.

use glam::{Vec2, Vec3};

use crate::editor::handles::{self, Handle};
use crate::editor::schedule::{self, Grip};
use crate::editor::snap::{Snap, heading};
use crate::effect::values::Span;
use crate::effect::{Effect, rules};
use crate::format::presets;
use crate::testing::effect;

const EVERYTHING: &str = "burst = 1\nshape = 'ring'\nradius = 80\nthickness = 20\nspeed = [100, 400]\nspread = 60\n\
    gravity = [0, -400]\nattractors = [{ at = [200, 50], strength = 9, radius = 70 }]\norbit = { radius = 150 }\n\
    vortex = { at = [-200, 0], strength = 9, radius = 90 }\nfloor = { y = -300 }\n\
    bounds = { min = [-500, -400], max = [500, 400] }";

fn place(effect: &Effect, handle: Handle) -> Vec3 {
    handles::of(effect, &effect.emitters[0]).into_iter().find(|found| found.0 == handle).unwrap().1
}

#[test]
fn a_handle_stays_under_the_pointer() {
    use Handle::*;
    let mut before = effect(EVERYTHING);
    before.about.target = Some(Vec3::X * 300.0);
    before.emitters[0].speed = Span::new(100.0, 300.0);
    let anywhere = [Offset, Launch, Gravity, Attractor(0), Vortex, BoundsMin, BoundsMax, Target];
    let along = [
        (Radius, 0.0),
        (Thickness, -45.0),
        (AttractorRadius(0), 30.0),
        (VortexRadius, 0.0),
        (Orbit, 0.0),
        (Floor, 90.0),
    ];
    for (handle, degrees) in anywhere.map(|handle| (handle, -31.0f32)).into_iter().chain(along) {
        let (mut after, to) = (before.clone(), place(&before, handle) + 25.0 * heading(degrees));
        handle.drag(&mut after, 0, to, Snap::new(false, 1.0)).unwrap();
        assert!(place(&after, handle).distance(to) < 2.0, "{handle:?} is at {}, not {to}", place(&after, handle));
    }
}

#[test]
fn the_launch_keeps_its_range_and_shift_snaps_it() {
    let mut effect = effect(EVERYTHING);
    let to = heading(28.0) * handles::SPEED.length(400.0) * 2.008;
    Handle::Launch.drag(&mut effect, 0, to, Snap::new(true, 1.0));
    Handle::Spread.drag(&mut effect, 0, heading(30.0 - 44.0) * 9.0, Snap::new(true, 1.0));
    let emitter = &effect.emitters[0];
    assert_eq!(
        [emitter.direction, emitter.speed, emitter.spread],
        [Span::fixed(30.0), Span::new(200.0, 800.0), Span::fixed(90.0)]
    );
}

#[test]
fn no_drag_of_a_handle_or_a_grip_makes_a_file_that_cannot_be_read() {
    let mut random = fastrand::Rng::with_seed(1);
    for before in presets::ALL.iter().map(presets::Preset::effect).chain([effect(EVERYTHING)]) {
        let (length, emitter) = (schedule::length(&before), &before.emitters[0]);
        let check = |after: Effect| {
            assert_eq!(rules::check(&after), Ok(()));
            let text = crate::format::save::to_text(&after, None, &[]);
            let read = crate::format::native::read_unfinished(&text, &mut |name| Ok(before.images[name].clone()));
            assert_eq!(read.unwrap().emitters, after.emitters);
        };
        for reach in [0.0, 300.0, 3e6] {
            for (handle, _) in [handles::of(&before, emitter), handles::of_sprite(&before, emitter)].concat() {
                let (mut after, to) = (before.clone(), Vec2::from_angle(random.f32() * 7.0) * reach);
                handle.drag(&mut after, 0, to.extend(0.0), Snap::new(random.bool(), 1.0));
                check(after);
            }
        }
        for (grip, by) in schedule::grips(emitter, length).flat_map(|grip| [(grip.0, -length), (grip.0, length)]) {
            let mut after = before.clone();
            grip.drag(&mut after.emitters[0], by, length, 0.01);
            check(after);
        }
    }
}

#[test]
fn a_grip_moves_by_the_drag_and_the_end_of_the_timeline_is_for_ever() {
    let before = effect("burst = 5\ninterval = 0.5\ndelay = 0.2\nduration = 2\nlife = [0.5, 1]").emitters.remove(0);
    let time = |emitter: &_, grip| schedule::grips(emitter, 6.0).find(|found| found.0 == grip).unwrap().1;
    for (grip, at) in [(Grip::Delay, 0.2), (Grip::Interval, 0.7), (Grip::Duration, 2.2), (Grip::Life, 3.2)] {
        let mut after = before.clone();
        grip.drag(&mut after, 0.42, 6.0, 0.1);
        assert!((time(&before, grip) - at).abs() < 1e-5 && (time(&after, grip) - at - 0.4).abs() < 1e-5, "{grip:?}");
    }
    let mut emitter = before;
    Grip::Duration.drag(&mut emitter, 9.0, 6.0, 0.01);
    assert_eq!(emitter.duration, None);
    Grip::Duration.drag(&mut emitter, -1.0, 6.0, 0.01);
    assert_eq!(emitter.duration, Some(Span::fixed(4.8)));
}

#[test]
fn twice_the_arrow_is_twice_the_speed_and_the_handle_says_so() {
    for speed in [7.0, 140.0, 9000.0] {
        let mut effect = effect(&format!("burst = 1\nspeed = {speed}"));
        let to = place(&effect, Handle::Launch) * 2.0;
        Handle::Launch.drag(&mut effect, 0, to, Snap::new(false, 1.0));
        assert_eq!(Handle::Launch.value(&effect, &effect.emitters[0]).unwrap(), format!("{} px/s at 90°", 2.0 * speed));
    }
}

#[test]
fn a_sprites_size_angle_and_pivot_follow_the_pointer() {
    let mut effect = effect("burst = 1\nsize = 40\naspect = 2\noffset = [5, 0]");
    let drags = [(Handle::Size, [45.0, 70.0]), (Handle::Angle, [5.0, 66.0]), (Handle::Pivot, [-55.0, 0.0])];
    for (handle, to) in drags.map(|(handle, to)| (handle, Vec2::from(to).extend(0.0))) {
        handle.drag(&mut effect, 0, to, Snap::new(false, 1.0));
        let handles = handles::of_sprite(&effect, &effect.emitters[0]);
        assert!(handles.iter().any(|found| found.0 == handle && found.1.distance(to) < 0.01), "{handles:?}");
    }
    let emitter = &effect.emitters[0];
    assert_eq!((emitter.size, emitter.angle, emitter.pivot), (Span::fixed(60.0), Span::fixed(90.0), Vec3::Y * -0.5));
}

#[test]
fn a_paths_points_are_dragged_and_added_and_a_closed_one_stays_closed() {
    let mut effect = effect("burst = 1\nshape = 'path'\npath = { points = [[0, 0], [9, 0], [0, 9], [0, 0]] }");
    Handle::PathPoint(0).drag(&mut effect, 0, Vec3::X * -5.0, Snap::new(false, 1.0));
    Handle::PathMiddle(2).drag(&mut effect, 0, Vec3::new(8.0, 8.0, 0.0), Snap::new(false, 1.0));
    let points = effect.emitters[0].path.as_ref().unwrap().points.0.iter().map(|point| [point.x, point.y]);
    assert!(points.eq([[-5.0, 0.0], [9.0, 0.0], [8.0, 8.0], [0.0, 9.0], [-5.0, 0.0]]));
}
