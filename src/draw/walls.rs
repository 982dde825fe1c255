//! How walls and bodies look. They lie over the finished picture. All rims are drawn first and then all fillings, so
//! that joints merge.

use glam::{Vec2, Vec4};

use crate::effect::color::Rgba;
use crate::math::STEP_SECONDS;
use crate::sim::Body;
use crate::sim::collide::grid::WallGrid;
use crate::world::body::BodyShape;
use crate::world::{Motion, Wall};

/// The width of the rim, and the least radius that a wall is drawn with, in pixels.
pub(crate) const RIM_PIXELS: f32 = 1.6;
pub(crate) const THINNEST_PIXELS: f32 = 0.8;

/// The rim and the filling of each sort of wall.
const PLAIN: [Rgba; 2] = [Rgba([150, 158, 178, 255]), Rgba([52, 57, 72, 255])];
const BOUNCY: [Rgba; 2] = [Rgba([96, 244, 204, 255]), Rgba([14, 88, 82, 255])];
const ABSORBING: [Rgba; 2] = [Rgba([196, 92, 232, 255]), Rgba([10, 2, 16, 255])];
/// A body that floats is of wood, and one that sinks of steel.
const WOOD: [Rgba; 2] = [Rgba([240, 186, 118, 255]), Rgba([158, 98, 46, 255])];
const STEEL: [Rgba; 2] = [Rgba([226, 232, 244, 255]), Rgba([112, 122, 144, 255])];
const PIN: [Rgba; 2] = [Rgba([250, 250, 255, 255]), Rgba([30, 32, 44, 255])];
const MOTOR: [Rgba; 2] = [Rgba([255, 240, 200, 255]), Rgba([226, 64, 48, 255])];
/// From this bounce up, a wall is wholly of the bouncy colours.
const BOUNCIEST: f32 = 0.8;
/// A wall with its own colour has a rim that is mixed with this share of white.
const RIM_WHITENESS: f32 = 0.5;
/// In world units.
const PIN_RADIUS: f32 = 6.0;
const BRACE_RADIUS: f32 = 1.0;
/// A ball has a spot that shows its rotation. The spot's offset and radius are shares of the ball's radius.
const SPOT_OFFSET: f32 = 0.5;
const SPOT_RADIUS: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    /// From the first corner to the second, with a rim.
    Capsule,
    /// A capsule with no rim, which shows how a body has turned.
    Mark,
    /// Part of a body's filling. It is drawn in the pass of the rims, so that they hide its hard edges.
    Triangle,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    pub figure: Figure,
    pub corners: [Vec2; 3],
    pub radius: f32,
    /// The colours of the rim and of the filling.
    pub colors: [Rgba; 2],
}

impl Stroke {
    fn capsule([start, end]: [Vec2; 2], radius: f32, colors: [Rgba; 2]) -> Self {
        Self { figure: Figure::Capsule, corners: [start, end, end], radius, colors }
    }
}

fn colors(Wall { surface, mounting, .. }: &Wall) -> [Rgba; 2] {
    if let Some(color) = mounting.color.map(|color| color.to_unit().with_w(1.0)) {
        return [color.lerp(Vec4::ONE, RIM_WHITENESS), color].map(Rgba::from_unit);
    }
    if surface.absorb {
        ABSORBING
    } else if mounting.motion == Motion::Fixed {
        let share = (surface.bounce / BOUNCIEST).min(1.0);
        [0, 1].map(|part| Rgba::from_unit(PLAIN[part].to_unit() * (1.0 - share) + BOUNCY[part].to_unit() * share))
    } else if mounting.density < 1.0 {
        WOOD
    } else {
        STEEL
    }
}

pub(crate) fn of_walls(grid: &WallGrid) -> impl Iterator<Item = Stroke> {
    grid.walls.iter().flat_map(|wall| {
        let colors = colors(wall);
        wall.segments().map(move |ends| Stroke::capsule(ends, wall.surface.thickness / 2.0, colors))
    })
}

/// An upper limit for the number of strokes that [`of_bodies`] gives.
pub(crate) fn most_of_bodies(bodies: &[Body]) -> usize {
    const MOST_MARKS: usize = 3;
    bodies.iter().map(|body| body.shape.capsules.len() + body.shape.triangles.len() + MOST_MARKS).sum()
}

/// The strokes of some bodies, moved on from their poses by `lead` steps.
pub(crate) fn of_bodies(bodies: &[Body], lead: f32) -> impl Iterator<Item = Stroke> {
    bodies.iter().flat_map(move |Body { shape, pose, .. }| {
        let pose = pose.after(lead * STEP_SECONDS);
        let turn = pose.turn();
        let placed = move |corner| pose.position + turn.rotate(corner);
        of_shape(shape).map(move |stroke| Stroke { corners: stroke.corners.map(placed), ..stroke })
    })
}

fn of_shape(shape: &BodyShape) -> impl Iterator<Item = Stroke> {
    let [rim_color, filling_color] = colors(&shape.walls[0]);
    let outline = shape
        .capsules
        .iter()
        .map(|capsule| Stroke::capsule(capsule.ends, capsule.radius, colors(&shape.walls[capsule.wall])));
    let filling = shape.triangles.iter().map(move |&corners| Stroke {
        figure: Figure::Triangle,
        corners,
        radius: 0.0,
        colors: [filling_color; 2],
    });
    let mark = |ends, radius| Some(Stroke { figure: Figure::Mark, ..Stroke::capsule(ends, radius, [rim_color; 2]) });
    // Marks show a moving body's rotation: a ball gets a spot, and a box gets two diagonal braces.
    let marks = match &shape.capsules[..] {
        _ if shape.motion() == Motion::Fixed => [None; 2],
        [ball] if ball.ends[0] == ball.ends[1] => {
            let spot = ball.ends[0] + Vec2::X * (SPOT_OFFSET * ball.radius);
            [mark([spot; 2], SPOT_RADIUS * ball.radius), None]
        }
        [a, b, c, d] if shape.is_solid_polygon() => {
            [mark([a.ends[0], c.ends[0]], BRACE_RADIUS), mark([b.ends[0], d.ends[0]], BRACE_RADIUS)]
        }
        _ => [None; 2],
    };
    let pin = match shape.motion() {
        Motion::Pinned => Some(PIN),
        Motion::Motor => Some(MOTOR),
        Motion::Fixed | Motion::Free => None,
    };
    let pin = pin.map(|colors| Stroke::capsule([Vec2::ZERO; 2], PIN_RADIUS, colors));
    filling.chain(outline).chain(marks.into_iter().flatten()).chain(pin)
}
