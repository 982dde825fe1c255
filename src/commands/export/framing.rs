//! Which part of the world the frames show.

use glam::{Mat2, UVec2, Vec2, Vec3, Vec4Swizzles};

use super::bounds::{Bounds, WeightedBox};
use super::options::{Form, Region};
use super::request::ExportRequest;
use super::timing::{FrameTimes, Playthrough};
use crate::commands::error::Error;
use crate::commands::scene::STAGE;
use crate::draw::camera::{Camera, Viewport};
use crate::effect::emitter::Light;
use crate::format::recording::Recording;
use crate::math::STEP_SECONDS;
use crate::math::approx::cos_sin;
use crate::math::lanes::Scalar;
use crate::platform::interrupt::Interrupt;
use crate::sim::Body;
use crate::sim::command::{Command, Placement};
use crate::workers::{Batch, Frame, Particle, RibbonSegment};
use crate::world::Motion;

/// The margin around the particles, as a share of the longer side of their bounds. Bloom needs a wider one.
const MARGIN: f32 = 0.01;
const BLOOM_MARGIN: f32 = 0.07;
/// Particles with less alpha than this may be cut off.
const FAINTEST: f32 = 0.01;
/// Particles nearer to the eye than this share of the distance to the effect's plane may be cut off.
const NEAREST: f32 = 0.25;
/// Spilt matter falls to the end of the world. The view follows it only this far from the walls or, if there are no
/// walls, this far down.
const SPILL_DISTANCE: f32 = 300.0;
/// The side of the view when nothing is visible.
const EMPTY_VIEW_SIDE: f32 = 64.0;
/// A curved segment bulges past its chord by up to this share of the chord's length.
const SEGMENT_BULGE: f32 = 0.1;

/// The view and a frame's size. Without `--size`, a frame has one pixel for each unit of the world, up to a longest
/// side that suits the form.
pub(super) fn choose(
    request: &ExportRequest,
    timing: &FrameTimes,
    interrupt: &Interrupt,
    warnings: &mut Vec<String>,
) -> Result<(Region, UVec2), Error> {
    let options = &request.options;
    let region = match options.view {
        Some(view) => view,
        None => visible_region(request, timing, interrupt, warnings)?,
    };
    let longest = match request.form {
        Form::Still => 1024.0,
        Form::Frames | Form::Gif | Form::Apng => 512.0,
        Form::Sheet => 256.0,
    };
    let shrunk = (longest / region.extent.max_element()).min(1.0);
    let is_automatic = options.size.is_none() && options.view.is_none();
    if is_automatic && (options.pixel_art || request.playable.has_sharp_sprites()) {
        // Sharp sprites come out even only at a whole number of units to a pixel.
        let unit = (1.0 / shrunk).ceil();
        let size = (region.extent / unit / 2.0).ceil() * 2.0;
        return Ok((Region { centre: (region.centre / unit).round() * unit, extent: size * unit }, size.as_uvec2()));
    }
    let usual_size = (region.extent * shrunk).round().as_uvec2().max(UVec2::ONE);
    Ok((region, options.size.unwrap_or(usual_size)))
}

/// The region that holds all that is visible in any frame. For an effect, a few stray particles are left out.
fn visible_region(
    request: &ExportRequest,
    timing: &FrameTimes,
    interrupt: &Interrupt,
    warnings: &mut Vec<String>,
) -> Result<Region, Error> {
    let mut bounds = Bounds::new();
    let mut walls = None;
    for turn in request.options.direction_angles() {
        let mut player = Playthrough::new(request, timing.period, turn, interrupt)?;
        bounds.begin_direction();
        for index in 0..timing.frames {
            let (frame, lead) = player.at(timing.moment(index))?;
            walls = frame.walls().map(|walls| walls.bounds());
            bounds.add_frame(boxes_in(&frame, lead));
        }
    }
    let is_effect = request.playable.world().is_none() && request.recording.is_none();
    let (mut least, mut greatest) = if is_effect { bounds.without_strays() } else { bounds.of_all() };
    if let Some(recording) = &request.recording {
        let (low, high) = played_area(recording);
        least = least.max(low);
        greatest = greatest.min(high);
    }
    if let Some((low, high)) = walls {
        least = least.min(low);
        greatest = greatest.max(high);
    }
    if least.x > greatest.x {
        warnings.push("nothing is visible in these frames".into());
        return Ok(Region { centre: Vec2::ZERO, extent: Vec2::splat(EMPTY_VIEW_SIDE) });
    }
    let margin = if request.playable.about().look.bloom > 0.0 { BLOOM_MARGIN } else { MARGIN };
    let extent = greatest - least;
    Ok(Region { centre: (least + greatest) / 2.0, extent: extent + 2.0 * (extent.max_element() * margin + 1.0) })
}

/// Where a `frame`'s bodies, particles and ribbons lie in the xy plane, as the default camera sees them.
fn boxes_in<'a>(frame: &'a Frame<'_>, lead: f32) -> impl Iterator<Item = WeightedBox> + 'a {
    // With this viewport, clip space is the xy plane.
    let projection = Camera::default().projection(Viewport { size: UVec2::splat(2), scale: 1.0 });
    let (low, high) =
        frame.walls().map_or((Vec2::splat(-SPILL_DISTANCE), Vec2::splat(SPILL_DISTANCE)), |walls| walls.bounds());
    let is_lost = move |at: Vec2| at.y < low.y || at.distance(at.clamp(low, high)) > SPILL_DISTANCE;
    let is_spilt =
        move |particle: &Particle<'_>| particle.run.materials.is_some() && is_lost(particle.place().truncate());
    let has_fallen_out = move |body: &Body| body.shape.motion() == Motion::Free && is_lost(body.pose.position);

    let bodies = frame.bodies().iter().filter(move |body| !has_fallen_out(body));
    let bodies = bodies.map(|Body { shape, pose, .. }| Footprint {
        ends: [pose.position.extend(0.0); 2],
        corners: [Vec2::splat(-shape.extent), Vec2::splat(shape.extent)],
        alpha: 1.0,
    });
    let particles = frame.batches().flat_map(Batch::particles).filter(move |particle| !is_spilt(particle));
    let particles = particles.filter_map(move |particle| footprint(&particle, lead));
    let segments = frame.batches().flat_map(Batch::segments).filter_map(|segment| segment_footprint(&segment));
    bodies.chain(particles).chain(segments).flat_map(move |Footprint { ends, corners: [least, greatest], alpha }| {
        let clips = ends.map(|end| projection * end.extend(1.0)).into_iter().filter(|clip| clip.w > NEAREST);
        let weight = (greatest - least).element_product() * alpha;
        clips.map(move |clip| WeightedBox {
            least: (clip.xy() + least) / clip.w,
            greatest: (clip.xy() + greatest) / clip.w,
            weight,
        })
    })
}

/// The area that something covers: a box with these `corners`, placed at each of the `ends`, its head and its tail.
struct Footprint {
    ends: [Vec3; 2],
    corners: [Vec2; 2],
    alpha: f32,
}

/// A recording has no camera. This is what a window would show, grown to hold all that was started or built.
fn played_area(recording: &Recording) -> (Vec2, Vec2) {
    let mut least = -STAGE / 2.0;
    let mut greatest = STAGE / 2.0;
    for timed in &recording.commands {
        let (low, high) = match &timed.command {
            Command::Spawn(_, at, _) | Command::Place(_, Some(Placement { at, .. })) => {
                (at.truncate() - SPILL_DISTANCE / 2.0, at.truncate() + SPILL_DISTANCE / 2.0)
            }
            Command::Walls(Some(grid)) => grid.bounds(),
            _ => continue,
        };
        least = least.min(low);
        greatest = greatest.max(high);
    }
    (least, greatest)
}

fn footprint(particle: &Particle<'_>, lead: f32) -> Option<Footprint> {
    let kind = &particle.run.kind;
    let emitter = &kind.emitter;
    let size = particle.size();
    let velocity = Vec3::from(particle.velocity());
    let is_too_faint = || particle.color()[3] < FAINTEST && emitter.light != Light::Unfaded;
    if size <= 0.0 || !kind.is_drawn_as_sprites() || is_too_faint() {
        return None;
    }
    let progress = (particle.age() + lead * STEP_SECONDS) / particle.life();
    let size = Vec2::new(1.0, kind.appearance.aspect * emitter.aspect_curve.at(progress)) * size;
    let half = size / 2.0 + emitter.pixel.unwrap_or(0.0);
    let centre = -emitter.pivot.truncate() * size;
    let corners = if emitter.stretch > 0.0 {
        // A stretched sprite may point in any direction, so take its bounding circle.
        let radius = (half + centre.abs()).length();
        [Vec2::splat(-radius), Vec2::splat(radius)]
    } else {
        let rotation = |turns: f32| {
            let (cos, sin) = cos_sin(Scalar, turns);
            Mat2::from_cols(Vec2::new(cos, sin), Vec2::new(-sin, cos))
        };
        let squash = if emitter.tilts_sprites() { libm::cosf(emitter.tilt.to_radians()) } else { 1.0 };
        let to_world =
            rotation(particle.aim()) * Mat2::from_diagonal(Vec2::new(1.0, squash)) * rotation(particle.turn(lead));
        let right = to_world.x_axis * half.x;
        let up = to_world.y_axis * half.y;
        // The axis-aligned box of a rotated quad or, for a ring, of the ellipse within that quad.
        let half_extent =
            if emitter.ring.is_some() { (right * right + up * up).map(f32::sqrt) } else { right.abs() + up.abs() };
        [to_world * centre - half_extent, to_world * centre + half_extent]
    };
    let head = particle.place() + velocity * lead * STEP_SECONDS;
    let tail = head - velocity * emitter.stretch.min(particle.age());
    Some(Footprint { ends: [head, tail], corners, alpha: particle.color()[3].max(FAINTEST) })
}

fn segment_footprint(segment: &RibbonSegment<'_>) -> Option<Footprint> {
    let ends = segment.ends().map(Vec3::from);
    let [head_width, tail_width] = segment.widths();
    let [head_color, tail_color] = segment.colors();
    let width = head_width.max(tail_width);
    let alpha = head_color[3].max(tail_color[3]);
    let half_extent = Vec2::splat(width / 2.0 + SEGMENT_BULGE * ends[0].distance(ends[1]));
    let is_visible = width > 0.0 && alpha >= FAINTEST;
    is_visible.then_some(Footprint { ends, corners: [-half_extent, half_extent], alpha })
}
