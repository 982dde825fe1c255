//! What dragging does: paints, pushes particles about, or moves the camera.

use std::time::Duration;

use glam::Vec2;

use crate::app::files::library::Library;
use crate::effect::Effect;
use crate::effect::parts::Attractor;
use crate::math::steps_in;
use crate::render::camera::{Camera, Viewport};
use crate::sim::command::Command;
use crate::sim::{SimError, Simulation};

/// Logical pixels between the copies of an effect that a drag leaves.
const STAMP_SPACING: f32 = 48.0;
/// An effect that emits for at least this long is carried by a drag instead.
const CARRIED_FROM_SECONDS: f32 = 0.5;
/// The cursor's force, in logical pixels.
const FORCE_STRENGTH: f32 = 2400.0;
const FORCE_RADIUS: f32 = 220.0;
const LONGEST_GLIDE: u64 = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tool {
    Paint,
    Attract,
    Repel,
    Pan,
    Orbit,
}

/// What a gesture acts on.
pub(crate) struct Reach<'a> {
    pub simulation: &'a mut Simulation,
    pub library: &'a Library,
    pub camera: &'a mut Camera,
    pub viewport: Viewport,
}

impl Reach<'_> {
    fn spawn(&mut self, pixel: Vec2) -> Result<(), SimError> {
        self.simulation.spawn(self.library.current_id(), self.camera.to_world(pixel, self.viewport).into())
    }
}

/// A button that is down.
pub(crate) struct Gesture {
    tool: Tool,
    /// The pixel that the gesture has got to.
    reached: Vec2,
}

impl Gesture {
    pub fn begin(tool: Tool, at: Vec2, reach: &mut Reach<'_>) -> Result<Self, SimError> {
        match tool {
            Tool::Paint => reach.spawn(at)?,
            Tool::Attract | Tool::Repel => push(tool, at, reach)?,
            Tool::Pan | Tool::Orbit => {}
        }
        Ok(Self { tool, reached: at })
    }

    /// Catches up with the pointer, once a frame. `elapsed` is how long the frame was.
    pub fn follow(&mut self, to: Vec2, elapsed: Duration, reach: &mut Reach<'_>) -> Result<(), SimError> {
        let from = self.reached;
        match self.tool {
            _ if to == from => {}
            Tool::Paint if is_carried(&reach.library.current().effect) => {
                // Gliding for a frame's worth of steps leaves no clumps at a low frame rate.
                let steps = steps_in(elapsed.as_secs_f64()).clamp(1, LONGEST_GLIDE) as u32;
                reach.simulation.send(Command::Drag { to: reach.camera.to_world(to, reach.viewport), steps })?;
            }
            Tool::Paint => {
                let spacing = STAMP_SPACING * reach.viewport.scale;
                while self.reached.distance(to) >= spacing {
                    self.reached = self.reached.move_towards(to, spacing);
                    reach.spawn(self.reached)?;
                }
                return Ok(());
            }
            Tool::Attract | Tool::Repel => push(self.tool, to, reach)?,
            Tool::Pan => reach.camera.pan(from, to, reach.viewport),
            Tool::Orbit => reach.camera.orbit((to - from) / reach.viewport.scale),
        }
        self.reached = to;
        Ok(())
    }

    pub fn end(self, simulation: &mut Simulation) -> Result<(), SimError> {
        if matches!(self.tool, Tool::Attract | Tool::Repel) { simulation.send(Command::Force(None)) } else { Ok(()) }
    }
}

fn push(tool: Tool, at: Vec2, reach: &mut Reach<'_>) -> Result<(), SimError> {
    let (zoom, sign) = (reach.camera.zoom, if tool == Tool::Repel { -1.0 } else { 1.0 });
    let at = reach.camera.to_world(at, reach.viewport);
    reach.simulation.send(Command::Force(Some(Attractor {
        at,
        strength: sign * FORCE_STRENGTH / zoom,
        radius: FORCE_RADIUS / zoom,
    })))
}

fn is_carried(effect: &Effect) -> bool {
    effect
        .roots()
        .any(|emitter| emitter.keeps_emitting() && emitter.duration.is_none_or(|time| time.min >= CARRIED_FROM_SECONDS))
}
