//! Which part of the world the frames show.

use glam::{Mat2, UVec2, Vec2, Vec3, Vec4Swizzles};

use super::options::{Form, Region};
use super::reach::{Patch, Reach};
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

/// Room around the particles, as a share of their longer side: for edges, and for bloom.
const MARGIN: f32 = 0.01;
const BLOOM_MARGIN: f32 = 0.07;
/// Particles fainter than this, or this much nearer the eye than the effect's plane, may be cut off.
const FAINTEST: f32 = 0.01;
const NEAREST: f32 = 0.25;
/// Matter falls to the end of the world. It is followed this far from the walls, or without any, this far down.
const UNWALLED: f32 = 300.0;

/// The view and a frame's size. Left open, that is a pixel for each unit, unless it is larger than suits the form.
pub(super) fn choose(
    request: &ExportRequest,
    timing: &FrameTimes,
    interrupt: &Interrupt,
    warnings: &mut Vec<String>,
) -> Result<(Region, UVec2), Error> {
    let options = &request.options;
    let region = options.view.map_or_else(|| bounds(request, timing, interrupt, warnings), Ok)?;
    let longest = match request.form {
        Form::Still => 1024.0,
        Form::Frames | Form::Gif | Form::Apng => 512.0,
        Form::Sheet => 256.0,
    };
    let shrunk = (longest / region.extent.max_element()).min(1.0);
    if options.size.is_none() && options.view.is_none() && (options.pixel_art || request.playable.has_sharp_sprites()) {
        // Sharp sprites come out even only at a whole number of units to a pixel.
        let unit = (1.0 / shrunk).ceil();
        let size = (region.extent / unit / 2.0).ceil() * 2.0;
        return Ok((Region { centre: (region.centre / unit).round() * unit, extent: size * unit }, size.as_uvec2()));
    }
    Ok((region, options.size.unwrap_or((region.extent * shrunk).round().as_uvec2().max(UVec2::ONE))))
}

/// Of all that is visible in any frame, but for a few strays of an effect.
fn bounds(
    request: &ExportRequest,
    timing: &FrameTimes,
    interrupt: &Interrupt,
    warnings: &mut Vec<String>,
) -> Result<Region, Error> {
    let mut reach = Reach::new();
    let mut walls = None;
    for turn in request.options.turns() {
        let mut player = Playthrough::new(request, timing.period, turn, interrupt)?;
        reach.begin_film();
        for index in 0..timing.frames {
            let (frame, lead) = player.at(timing.moment(index))?;
            walls = frame.walls().map(|walls| walls.bounds());
            reach.add_frame(patches(&frame, lead));
        }
    }
    let is_effect = request.playable.world().is_none() && request.recording.is_none();
    let (mut least, mut greatest) = if is_effect { reach.without_strays() } else { reach.of_all() };
    if let Some(recording) = &request.recording {
        let (low, high) = played_area(recording);
        (least, greatest) = (least.max(low), greatest.min(high));
    }
    if let Some((low, high)) = walls {
        (least, greatest) = (least.min(low), greatest.max(high));
    }
    if least.x > greatest.x {
        warnings.push("nothing is visible in these frames".into());
        return Ok(Region { centre: Vec2::ZERO, extent: Vec2::splat(64.0) });
    }
    let margin = if request.playable.about().look.bloom > 0.0 { BLOOM_MARGIN } else { MARGIN };
    let extent = greatest - least;
    Ok(Region { centre: (least + greatest) / 2.0, extent: extent + 2.0 * (extent.max_element() * margin + 1.0) })
}

/// Where a `frame`'s bodies, particles and ribbons lie in the xy plane, as the default camera sees them.
fn patches<'a>(frame: &'a Frame<'_>, lead: f32) -> impl Iterator<Item = Patch> + 'a {
    // With this viewport, clip space is the xy plane.
    let projection = Camera::default().projection(Viewport { size: UVec2::splat(2), scale: 1.0 });
    let (low, high) = frame.walls().map_or((Vec2::splat(-UNWALLED), Vec2::splat(UNWALLED)), |walls| walls.bounds());
    let is_lost = move |at: Vec2| at.y < low.y || at.distance(at.clamp(low, high)) > UNWALLED;
    let is_spilt =
        move |particle: &Particle<'_>| particle.run.materials.is_some() && is_lost(particle.place().truncate());
    let bodies =
        frame.bodies().iter().filter(move |body| body.shape.motion() != Motion::Free || !is_lost(body.pose.position));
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
        clips.map(move |clip| Patch {
            least: (clip.xy() + least) / clip.w,
            greatest: (clip.xy() + greatest) / clip.w,
            weight,
        })
    })
}

/// Something that is drawn from a head to a tail, and reaches to these corners from each.
struct Footprint {
    ends: [Vec3; 2],
    corners: [Vec2; 2],
    alpha: f32,
}

/// A recording has no camera. This is what a window would show, grown to hold all that was started or built.
fn played_area(recording: &Recording) -> (Vec2, Vec2) {
    let bounds_of = |command: &Command| match command {
        Command::Spawn(_, at, _) | Command::Place(_, Some(Placement { at, .. })) => {
            Some((at.truncate() - UNWALLED / 2.0, at.truncate() + UNWALLED / 2.0))
        }
        Command::Walls(grid) => grid.as_ref().map(|grid| grid.bounds()),
        _ => None,
    };
    let boxes = recording.cues.iter().filter_map(|cue| bounds_of(&cue.command));
    boxes.fold((-STAGE / 2.0, STAGE / 2.0), |all, one| (all.0.min(one.0), all.1.max(one.1)))
}

fn footprint(particle: &Particle<'_>, lead: f32) -> Option<Footprint> {
    let (kind, size, velocity) = (&particle.run.kind, particle.size(), Vec3::from(particle.velocity()));
    let emitter = &kind.emitter;
    if size <= 0.0 || !kind.is_drawn_as_sprites() || (particle.color()[3] < FAINTEST && emitter.light != Light::Unfaded)
    {
        return None;
    }
    let progress = (particle.age() + lead * STEP_SECONDS) / particle.life();
    let size = Vec2::new(1.0, kind.appearance.aspect * emitter.aspect_curve.at(progress)) * size;
    let half = size / 2.0 + emitter.pixel.unwrap_or(0.0);
    let centre = -emitter.pivot.truncate() * size;
    let corners = if emitter.stretch > 0.0 {
        let reach = (half + centre.abs()).length();
        [Vec2::splat(-reach), Vec2::splat(reach)]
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
        // A ring fills only the ellipse within its quad.
        let reach =
            if emitter.ring.is_some() { (right * right + up * up).map(f32::sqrt) } else { right.abs() + up.abs() };
        [to_world * centre - reach, to_world * centre + reach]
    };
    let head = particle.place() + velocity * lead * STEP_SECONDS;
    let tail = head - velocity * emitter.stretch.min(particle.age());
    Some(Footprint { ends: [head, tail], corners, alpha: particle.color()[3].max(FAINTEST) })
}

fn segment_footprint(segment: &RibbonSegment<'_>) -> Option<Footprint> {
    let (ends, [head, tail]) = (segment.ends().map(Vec3::from), segment.widths());
    let [head_color, tail_color] = segment.colors();
    let alpha = head_color[3].max(tail_color[3]);
    // A curved segment bulges past its chord.
    let reach = Vec2::splat(head.max(tail) / 2.0 + 0.1 * ends[0].distance(ends[1]));
    (head.max(tail) > 0.0 && alpha >= FAINTEST).then_some(Footprint { ends, corners: [-reach, reach], alpha })
}
