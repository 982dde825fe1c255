//! Dragging what is already there: walls, bodies, marks and their handles.

use glam::{Vec2, Vec3};

use super::carrier::Carrier;
use super::document::{Item, WorldDocument};
use super::group::Group;
use super::handles::{self, AimHandle};
use super::stroke::rounded;
use crate::draw::camera::Pointer;
use crate::effect::parts::FAR;
use crate::sandbox::files::library::Library;
use crate::sim::Body;
use crate::sim::command::{Hold, ItemId, Placement};
use crate::world::body::turn_of;
use crate::world::{FieldKind, ForceField, Motion, Mounting, Wall, WallBudget};

/// Shift snaps an angle to multiples of this many degrees.
const NOTCH: f32 = 15.0;
/// A turn that is within this many degrees of a right angle snaps to that angle.
const RIGHT_ANGLE_SNAP: f32 = 4.0;

/// What the tools work with, beside the document.
pub(crate) struct ToolContext<'a> {
    pub library: &'a Library,
    pub bodies: &'a [Body],
    pub is_running: bool,
    /// Whether there is anything for a wall to push.
    pub has_load: bool,
}

/// The hand's hold on the world.
#[derive(Default)]
pub(crate) struct Grip {
    pub carrier: Carrier,
    /// The walls that Move took last, which have the handle that turns them.
    pub selection: Option<Group>,
}

/// A drag, and the point where it began.
pub(super) struct Drag {
    held: Held,
    from: Vec2,
    has_moved: bool,
}

enum Held {
    /// A mark, or a body that is put at the pointer. The budget is what the other walls use of the limits.
    Item(ItemId, Item, WallBudget),
    FreeBody(Hold),
    Walls {
        group: Group,
        budget: WallBudget,
    },
    /// The `angle` counts whole turns too.
    Turning {
        group: Group,
        budget: WallBudget,
        angle: f32,
    },
    Aim {
        id: ItemId,
        placement: Placement,
        handle: AimHandle,
        launch: f32,
    },
    Strength(ItemId, ForceField),
}

impl Drag {
    fn new(held: Held, pointer: Pointer) -> Option<Self> {
        Some(Self { held, from: pointer.on_plane()?, has_moved: false })
    }

    /// Starts to drag the angle of a placed effect.
    pub fn pointing(id: ItemId, placement: Placement, pointer: Pointer, library: &Library) -> Option<Self> {
        let launch = library.launch_direction_of(&placement);
        Self::new(Held::Aim { id, placement, handle: AimHandle::Angle, launch }, pointer)
    }

    pub fn of_handle(pointer: Pointer, document: &WorldDocument, library: &Library) -> Option<Self> {
        let zoom = pointer.camera.zoom;
        let held = document.items().rev().find_map(|(id, item)| match *item {
            Item::Place(placement) => {
                let (handle, _) = handles::of(&placement, library, zoom).find(|handle| pointer.is_on(handle.1))?;
                Some(Held::Aim { id, placement, handle, launch: library.launch_direction_of(&placement) })
            }
            Item::Field(field) => {
                pointer.is_on(handles::of_strength(&field, zoom)).then_some(Held::Strength(id, field))
            }
            Item::Wall(_) => None,
        });
        Self::new(held?, pointer)
    }

    pub fn of_body(pointer: Pointer, document: &mut WorldDocument, context: &ToolContext<'_>) -> Option<Self> {
        let &Body { id, ref shape, pose } = pointer.body(document, context.bodies)?;
        if context.is_running && shape.motion() == Motion::Free {
            document.edit_matter();
            return Self::new(Held::FreeBody(Hold { body: id, position: pose.position, angle: pose.angle }), pointer);
        }
        let wall = Wall { mounting: shape.mounting().posed(pose), ..shape.walls[0].clone() };
        Self::new(Held::Item(id, Item::Wall(wall), document.budget_without(&[id])), pointer)
    }

    /// Starts to drag whatever is under the pointer. A wall takes the walls that touch it along, unless `alone` is set.
    pub fn of_anything(
        pointer: Pointer,
        alone: bool,
        document: &mut WorldDocument,
        context: &ToolContext<'_>,
        grip: &mut Grip,
    ) -> Option<Self> {
        let selection = grip.selection.take().filter(|group| group.is_in(document));
        if let Some(group) = selection
            && pointer.is_on(group.handle(pointer.camera.zoom).extend(0.0))
        {
            let budget = Self::lift(&group, document, context, grip);
            return Self::new(Held::Turning { group, budget, angle: 0.0 }, pointer);
        }
        if let Some(id) = pointer.marker(document) {
            return Self::new(Held::Item(id, document.get(id)?.clone(), WallBudget::default()), pointer);
        }
        if let Some(drag) = Self::of_body(pointer, document, context) {
            return Some(drag);
        }
        let (id, wall) = pointer.fixed_wall(document)?;
        let group = if alone { Group::of(vec![(id, wall.clone())]) } else { Group::around(id, wall, document) };
        let budget = Self::lift(&group, document, context, grip);
        Self::new(Held::Walls { group, budget }, pointer)
    }

    fn lift(group: &Group, document: &WorldDocument, context: &ToolContext<'_>, grip: &mut Grip) -> WallBudget {
        if context.is_running && context.has_load {
            grip.carrier.take_walls(&group.walls, group.centre);
        }
        grip.selection = Some(group.clone());
        document.budget_without(&group.ids())
    }

    pub fn follow(
        &mut self,
        pointer: Pointer,
        snaps: bool,
        document: &mut WorldDocument,
        grip: &mut Grip,
    ) -> Result<(), String> {
        let Some(to) = pointer.on_plane() else { return Ok(()) };
        let shift = to - self.from;
        let unit = pointer.unit();
        self.has_moved |= shift != Vec2::ZERO;
        let notch = if snaps { NOTCH } else { 1.0 };
        match &mut self.held {
            Held::FreeBody(hold) => grip.carrier.want(Hold { position: hold.position + shift, ..*hold }),
            _ if !self.has_moved => {}
            Held::Item(id, item, budget) => document.set(*id, Some(shifted(item, shift, unit, budget)?)),
            Held::Walls { group, budget } => put_walls(group, rounded(shift, unit), 0.0, unit, budget, document, grip)?,
            Held::Turning { group, budget, angle } => {
                let pointed = (self.from - group.centre).angle_to(to - group.centre).to_degrees();
                if pointed.is_finite() {
                    // The angle goes the shorter way round to the pointer, so that whole turns add up.
                    *angle += (pointed - *angle + 180.0).rem_euclid(360.0) - 180.0;
                }
                let right_angle = (*angle / 90.0).round() * 90.0;
                let angle = if (*angle - right_angle).abs() < RIGHT_ANGLE_SNAP {
                    right_angle
                } else {
                    (*angle / notch).round() * notch
                };
                put_walls(group, Vec2::ZERO, angle, unit, budget, document, grip)?;
            }
            Held::Aim { id, placement, handle, launch } => {
                let degrees = (to - placement.at.truncate()).to_angle().to_degrees();
                match handle {
                    AimHandle::Angle => placement.aim.angle = (degrees / notch).round() * notch - *launch,
                    AimHandle::Target => placement.aim.target = Some(rounded(to, unit).extend(0.0)),
                }
                document.set(*id, Some(Item::Place(*placement)));
            }
            Held::Strength(id, field) => {
                let arm = to - field.at.truncate();
                field.strength = handles::strength_at(arm.length() / unit).copysign(field.strength);
                if field.kind == FieldKind::Wind {
                    field.direction = (arm.to_angle().to_degrees() / notch).round() * notch;
                }
                document.set(*id, Some(Item::Field(*field)));
            }
        }
        Ok(())
    }
}

fn shifted(item: &Item, shift: Vec2, unit: f32, budget: &WallBudget) -> Result<Item, String> {
    let moved = |at: Vec3| rounded(at.truncate() + shift, unit).clamp(Vec2::splat(-FAR), Vec2::splat(FAR)).extend(at.z);
    let mut item = item.clone();
    match &mut item {
        Item::Field(ForceField { at, .. }) | Item::Place(Placement { at, .. }) => *at = moved(*at),
        Item::Wall(wall) => {
            let Mounting { pivot, position, .. } = wall.mounting;
            wall.points = wall.points.iter().map(|point| moved(point.extend(0.0)).truncate()).collect();
            wall.mounting = Mounting {
                pivot: pivot.map(moved),
                position: position.map(moved),
                velocity: Vec3::ZERO,
                ..wall.mounting
            };
            budget.clone().add(wall)?;
        }
    }
    Ok(item)
}

/// Puts a `group`'s walls in the document, turned about their centre and then shifted.
fn put_walls(
    group: &Group,
    shift: Vec2,
    angle: f32,
    unit: f32,
    budget: &WallBudget,
    document: &mut WorldDocument,
    grip: &mut Grip,
) -> Result<(), String> {
    let position = group.centre + shift;
    let turn = turn_of(angle);
    let mut budget = budget.clone();
    let mut walls = group.walls.clone();
    for (_, wall) in &mut walls {
        wall.points =
            wall.points.iter().map(|&point| rounded(position + turn.rotate(point - group.centre), unit)).collect();
        budget.add(wall)?;
    }
    for (id, wall) in &walls {
        document.set(*id, Some(Item::Wall(wall.clone())));
    }
    grip.carrier.want(Hold { body: ItemId::CARRIED, position, angle });
    grip.selection = Some(group.moved(walls, position, turn));
    Ok(())
}
