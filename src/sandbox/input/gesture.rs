//! What dragging does: paints, pushes particles about, or moves the camera.

use std::time::Duration;

use glam::{Vec2, Vec3};

use crate::draw::camera::{Camera, Viewport};
use crate::effect::Effect;
use crate::effect::aim::{Aim, DEFAULT_TARGET};
use crate::effect::parts::{Attractor, FAR};
use crate::math::steps_in;
use crate::sandbox::files::library::Library;
use crate::sandbox::world::document::{Item, ItemKind, WorldDocument};
use crate::sandbox::world::sender::WorldSender;
use crate::sim::command::{Command, ItemId, Placement};
use crate::workers::{SimError, Simulation};

/// Logical pixels between the copies of an effect that a drag leaves.
const STAMP_SPACING: f32 = 48.0;
/// A drag carries an effect that emits for at least this long, and leaves no copies of it.
const CARRIED_FROM_SECONDS: f32 = 0.5;
/// The cursor's force, in logical pixels.
const FORCE_STRENGTH: f32 = 2400.0;
const FORCE_RADIUS: f32 = 220.0;
/// A shorter drag, in logical pixels, aims at nothing.
const SHORTEST_AIM: f32 = 10.0;
/// The most steps over which a carried effect moves to the pointer.
const LONGEST_GLIDE: u64 = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DragKind {
    Paint,
    /// From where an effect is to start, to its target.
    Aim,
    Attract,
    Repel,
    Pan,
    Orbit,
}

/// What a gesture acts on.
pub(crate) struct GestureContext<'a> {
    pub simulation: &'a mut Simulation,
    pub library: &'a Library,
    pub camera: &'a mut Camera,
    pub viewport: Viewport,
    /// The world in which an endless effect is placed. Without one, the effect is only spawned.
    pub world: Option<(&'a mut WorldDocument, &'a mut WorldSender)>,
}

impl GestureContext<'_> {
    fn world_at(&self, pixel: Vec2) -> Vec3 {
        self.camera.to_world(pixel, self.viewport).clamp_length_max(FAR)
    }

    /// The chosen effect at one pixel, aimed at another or else as a plain click starts it.
    fn placement(&self, pixel: Vec2, towards: Option<Vec2>) -> Placement {
        let at = self.world_at(pixel);
        let effect = &self.library.current().effect;
        let target = towards.map(|pixel| self.world_at(pixel));
        let turn_towards = |target: Vec3| (target - at).truncate().to_angle().to_degrees() - effect.launch_direction();
        // The angle is rounded to a tenth of a degree.
        let angle = target.map_or(0.0, |target| (turn_towards(target) * 10.0).round() / 10.0);
        let usual = effect.lacks_target().then(|| (at + DEFAULT_TARGET).clamp_length_max(FAR));
        let target = if effect.first_needing_target().is_some() { target.or(usual) } else { None };
        Placement { aim: Aim { angle, target, ..Aim::default() }, ..Placement::new(self.library.current_id(), at) }
    }

    /// Places an endless effect, and returns its id, or else spawns it.
    fn start(&mut self, placement: Placement) -> Result<Option<ItemId>, SimError> {
        if let Some(id) = self.place(placement) {
            return Ok(Some(id));
        }
        if self.library.has_matter(placement.effect)
            && let Some((document, _)) = &mut self.world
        {
            document.end_gesture();
            document.edit_matter();
        }
        self.spawn(placement)?;
        Ok(None)
    }

    fn place(&mut self, placement: Placement) -> Option<ItemId> {
        let (document, sender) = self.world.as_mut()?;
        if !self.library.current().effect.is_endless() || !document.has_room_for(ItemKind::Place) {
            return None;
        }
        let id = document.add(Item::Place(placement));
        sender.send(document, self.simulation, true);
        Some(id)
    }

    fn spawn(&mut self, Placement { effect, at, aim, .. }: Placement) -> Result<(), SimError> {
        self.simulation.spawn_aimed(effect, at.into(), aim)
    }
}

/// A button that is down.
pub(crate) struct Gesture {
    kind: DragKind,
    /// The pixel that the gesture has got to.
    reached: Vec2,
    /// The effect that the gesture has placed and is carrying.
    placed: Option<ItemId>,
}

impl Gesture {
    pub fn begin(kind: DragKind, at: Vec2, context: &mut GestureContext<'_>) -> Result<Self, SimError> {
        let mut placed = None;
        match kind {
            DragKind::Paint => placed = context.start(context.placement(at, None))?,
            DragKind::Attract | DragKind::Repel => push(kind, at, context)?,
            DragKind::Aim | DragKind::Pan | DragKind::Orbit => {}
        }
        Ok(Self { kind, reached: at, placed })
    }

    pub fn aiming(from: Vec2) -> Self {
        Self { kind: DragKind::Aim, reached: from, placed: None }
    }

    /// Carries what has just been started.
    pub fn carrying(at: Vec2) -> Self {
        Self { kind: DragKind::Paint, reached: at, placed: None }
    }

    /// Catches up with the pointer, once a frame. `elapsed` is how long the frame was.
    pub fn follow(&mut self, to: Vec2, elapsed: Duration, context: &mut GestureContext<'_>) -> Result<(), SimError> {
        let from = self.reached;
        match self.kind {
            _ if to == from => {}
            DragKind::Aim => return Ok(()),
            DragKind::Paint if is_carried(&context.library.current().effect) => {
                // Gliding for a frame's worth of steps leaves no clumps at a low frame rate.
                let steps = steps_in(elapsed.as_secs_f64()).clamp(1, LONGEST_GLIDE) as u32;
                let to = context.camera.to_world(to, context.viewport);
                context.simulation.send(Command::Drag { to, steps })?;
                if let Some(id) = self.placed
                    && let Some((document, sender)) = &mut context.world
                    && let Some(&Item::Place(placement)) = document.get(id)
                {
                    let carried = Placement { at: to.clamp_length_max(FAR), ..placement };
                    document.set(id, Some(Item::Place(carried)));
                    sender.note_carried(id, carried, context.simulation.last_ticket());
                }
            }
            DragKind::Paint => {
                let spacing = STAMP_SPACING * context.viewport.scale;
                while self.reached.distance(to) >= spacing {
                    self.reached = self.reached.move_towards(to, spacing);
                    context.spawn(context.placement(self.reached, None))?;
                }
                return Ok(());
            }
            DragKind::Attract | DragKind::Repel => push(self.kind, to, context)?,
            DragKind::Pan => context.camera.pan(from, to, context.viewport),
            DragKind::Orbit => context.camera.orbit((to - from) / context.viewport.scale),
        }
        self.reached = to;
        Ok(())
    }

    /// The pixel from which it is aiming, if it is.
    pub fn aiming_from(&self) -> Option<Vec2> {
        (self.kind == DragKind::Aim).then_some(self.reached)
    }

    pub fn end(self, at: Vec2, context: &mut GestureContext<'_>) -> Result<(), SimError> {
        match self.kind {
            DragKind::Attract | DragKind::Repel => context.simulation.send(Command::Force(None)),
            DragKind::Aim => {
                let is_aimed = at.distance(self.reached) >= SHORTEST_AIM * context.viewport.scale;
                context.start(context.placement(self.reached, is_aimed.then_some(at)))?;
                Ok(())
            }
            DragKind::Paint | DragKind::Pan | DragKind::Orbit => Ok(()),
        }
    }
}

fn push(kind: DragKind, at: Vec2, context: &mut GestureContext<'_>) -> Result<(), SimError> {
    let zoom = context.camera.zoom;
    let sign = if kind == DragKind::Repel { -1.0 } else { 1.0 };
    let at = context.camera.to_world(at, context.viewport);
    context.simulation.send(Command::Force(Some(Attractor {
        at,
        strength: sign * FORCE_STRENGTH / zoom,
        radius: FORCE_RADIUS / zoom,
    })))
}

fn is_carried(effect: &Effect) -> bool {
    effect.roots().any(|emitter| {
        let lasts_long = || emitter.duration.is_none_or(|time| time.min >= CARRIED_FROM_SECONDS);
        emitter.keeps_emitting() && lasts_long()
    })
}
