//! What the left button does to the world, with each tool. Spawning, aiming and the brush are gestures instead.

use glam::Vec2;

use super::document::{Item, Sort, WorldDocument};
use super::handles::{self, AimHandle};
use super::stroke::{Stroke, rounded};
use crate::draw::camera::Pointer;
use crate::effect::matter::Matter;
use crate::effect::parts::FAR;
use crate::sandbox::files::library::Library;
use crate::sim::EffectId;
use crate::sim::collide::segment::Segment;
use crate::sim::command::{ItemId, Placement};
use crate::world::{FieldKind, ForceField, MAX_FIELDS, Surface, Wall, WallBudget};

/// In logical pixels: how near the pointer must be to a wall and to a marker, and how far a click may slip.
const WALL_REACH: f32 = 6.0;
const MARKER_REACH: f32 = 14.0;
const SLIP: f32 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Spawn,
    Aim,
    Brush,
    Wall,
    Field,
    Move,
    Erase,
}

impl Tool {
    /// Each with its key, its name and its hint.
    pub const ALL: [(Self, char, &str, &str); 7] = [
        (Self::Spawn, 'A', "Spawn", "Click or drag to start the chosen effect"),
        (Self::Aim, 'T', "Aim", "Press where the effect starts, and release on its target"),
        (Self::Brush, 'D', "Brush", "Paint matter. Pause first, to set a scene up and then let it go"),
        (Self::Wall, 'W', "Wall", "Drag to draw; then hold Shift to make it straight"),
        (Self::Field, 'F', "Field", "Drag out its radius and its direction"),
        (Self::Move, 'M', "Move", "Drag a wall, a mark, or an effect's angle or target"),
        (Self::Erase, 'X', "Erase", "Click or sweep over walls and marks"),
    ];

    pub fn starts_effects(self) -> bool {
        matches!(self, Self::Spawn | Self::Aim)
    }

    pub fn has_handles(self) -> bool {
        matches!(self, Self::Aim | Self::Move)
    }
}

/// A name, a bounce and whether it absorbs.
pub(crate) const WALLS: [(&str, f32, bool); 3] =
    [("Bouncy", 0.8, false), ("Dead", 0.0, false), ("Absorbing", 0.0, true)];
/// A name, a kind and a strength.
pub(crate) const FIELDS: [(&str, FieldKind, f32); 4] = [
    ("Wind", FieldKind::Wind, 1200.0),
    ("Attract", FieldKind::Attract, 2000.0),
    ("Repel", FieldKind::Attract, -2000.0),
    ("Vortex", FieldKind::Vortex, 1200.0),
];

/// The tool in hand, and the choice among [`WALLS`] and [`FIELDS`].
#[derive(Clone, Copy)]
pub(crate) struct Tools {
    pub chosen: Tool,
    pub wall: usize,
    pub field: usize,
    pub paint: Paint,
    /// Among [`BRUSH_RADII`].
    brush_size: usize,
}

/// In logical pixels.
const BRUSH_RADII: [f32; 8] = [6.0, 10.0, 16.0, 24.0, 36.0, 54.0, 80.0, 120.0];

/// What the brush lays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Paint {
    Material(Matter),
    /// That of an effect which was chosen with the brush in hand.
    Effect(EffectId),
    Eraser,
}

impl Paint {
    /// Those with a button.
    pub fn listed() -> impl Iterator<Item = (Self, &'static str)> + Clone {
        Matter::ALL
            .iter()
            .map(|&material| (Self::Material(material), material.name()))
            .chain([(Self::Eraser, "remove")])
    }
}

impl Tools {
    pub fn new() -> Self {
        Self { chosen: Tool::Spawn, wall: 0, field: 0, paint: Paint::Material(Matter::Water), brush_size: 3 }
    }

    pub fn brush_radius(self) -> f32 {
        BRUSH_RADII[self.brush_size]
    }

    pub fn resize_brush(&mut self, change: isize) {
        self.chosen = Tool::Brush;
        self.brush_size = self.brush_size.saturating_add_signed(change).min(BRUSH_RADII.len() - 1);
    }

    /// Choosing a tool again goes on to its next variant.
    pub fn choose(&mut self, tool: Tool) {
        match (std::mem::replace(&mut self.chosen, tool), tool) {
            (Tool::Wall, Tool::Wall) => self.wall = (self.wall + 1) % WALLS.len(),
            (Tool::Field, Tool::Field) => self.field = (self.field + 1) % FIELDS.len(),
            (Tool::Brush, Tool::Brush) => {
                let own = Paint::listed().position(|(paint, _)| paint == self.paint);
                self.choose_variant(own.map_or(0, |index| index + 1));
            }
            _ => {}
        }
    }

    pub fn choose_variant(&mut self, index: usize) {
        match self.chosen {
            Tool::Wall => self.wall = index % WALLS.len(),
            Tool::Brush => self.paint = Paint::listed().cycle().nth(index).map_or(self.paint, |(paint, _)| paint),
            _ => self.field = index,
        }
    }

    /// Someone who chooses an effect wants to start it or, with the brush in hand, to paint its matter.
    pub fn take_one_for(&mut self, effect: EffectId, has_matter: bool) {
        if self.chosen == Tool::Brush && has_matter {
            self.paint = Paint::Effect(effect);
        } else if !self.chosen.starts_effects() {
            self.chosen = Tool::Spawn;
        }
    }
}

impl Pointer {
    pub(in crate::sandbox) fn on_plane(self) -> Option<Vec2> {
        self.camera.to_plane(self.pixel, self.viewport).map(|at| at.clamp(Vec2::splat(-FAR), Vec2::splat(FAR)))
    }

    /// World units to a logical pixel.
    fn unit(self) -> f32 {
        1.0 / self.camera.zoom
    }

    fn is_on(self, at: glam::Vec3) -> bool {
        let marker = self.camera.to_pixel(at, self.viewport);
        marker.is_some_and(|marker| marker.distance(self.pixel) <= MARKER_REACH * self.viewport.scale)
    }

    fn handle(self, document: &WorldDocument, library: &Library) -> Option<Use> {
        document.items().rev().find_map(|(id, item)| {
            let Item::Place(placement) = *item else { return None };
            let (handle, _) = handles::of(&placement, library, self.camera.zoom).find(|handle| self.is_on(handle.1))?;
            let launch = library.launch_direction_of(&placement);
            Some(Use::Handle { id, placement, handle, launch, held_at: self.pixel })
        })
    }

    /// A marker before a wall, and of those the newest.
    fn pick(self, document: &WorldDocument) -> Option<ItemId> {
        let marked = document.items().rfind(|(_, item)| match item {
            Item::Field(ForceField { at, .. }) | Item::Place(Placement { at, .. }) => self.is_on(*at),
            Item::Wall(_) => false,
        });
        marked.map(|(id, _)| id).or_else(|| {
            let at = self.on_plane()?;
            let touches = |wall: &Wall| {
                wall.segments().any(|ends| Segment::new(ends, wall.surface).distance_to(at) <= WALL_REACH * self.unit())
            };
            document.walls().filter(|(_, wall)| touches(wall)).last().map(|(id, _)| id)
        })
    }
}

/// A tool in use, from the press of the button to its release.
pub(crate) struct ToolUse(Use);

enum Use {
    Wall { id: ItemId, stroke: Stroke, surface: Surface, budget: WallBudget },
    Field { id: ItemId, field: ForceField },
    Move { id: ItemId, item: Item, held_at: Vec2, budget: WallBudget },
    Handle { id: ItemId, placement: Placement, handle: AimHandle, launch: f32, held_at: Vec2 },
    Erase { reached: Vec2 },
}

impl ToolUse {
    /// `None` if there is nothing to use the tool on. Follow it at once.
    pub fn begin(
        tools: Tools,
        pointer: Pointer,
        document: &mut WorldDocument,
        library: &Library,
    ) -> Result<Option<Self>, String> {
        document.settle();
        if let Some(handle) = pointer.handle(document, library).filter(|_| tools.chosen.has_handles()) {
            return Ok(Some(Self(handle)));
        }
        let at = pointer.on_plane().ok_or("The pointer is off the plane of the walls; R resets the view");
        Ok(Some(Self(match tools.chosen {
            Tool::Spawn | Tool::Aim | Tool::Brush => return Ok(None),
            Tool::Wall => {
                let ((_, bounce, absorb), usual, id) = (WALLS[tools.wall], Surface::default(), document.next_id());
                let thickness = (usual.thickness * pointer.unit() * 10.0).round() / 10.0;
                let surface = Surface { thickness, bounce, absorb, ..usual };
                Use::Wall { id, stroke: Stroke::new(at?, pointer.unit()), surface, budget: document.budget_without(id) }
            }
            Tool::Field if !document.has_room_for(Sort::Field) => {
                return Err(format!("A world has at most {MAX_FIELDS} fields"));
            }
            Tool::Field => {
                let ((_, kind, strength), usual) = (FIELDS[tools.field], ForceField::default());
                let (at, radius) = (rounded(at?, pointer.unit()).extend(0.0), (usual.radius * pointer.unit()).round());
                Use::Field { id: document.next_id(), field: ForceField { kind, at, radius, strength, ..usual } }
            }
            Tool::Move => {
                let Some((id, item)) = pointer.pick(document).and_then(|id| Some((id, document.get(id)?.clone())))
                else {
                    return Ok(None);
                };
                Use::Move { id, item, held_at: at?, budget: document.budget_without(id) }
            }
            Tool::Erase => Use::Erase { reached: pointer.pixel },
        })))
    }

    pub fn follow(&mut self, pointer: Pointer, is_straight: bool, document: &mut WorldDocument) -> Result<(), String> {
        let (id, item) = match (&mut self.0, pointer.on_plane()) {
            (Use::Erase { reached }, _) => loop {
                *reached = reached.move_towards(pointer.pixel, WALL_REACH * pointer.viewport.scale);
                Pointer { pixel: *reached, ..pointer }.pick(document).into_iter().for_each(|id| document.set(id, None));
                if *reached == pointer.pixel {
                    return Ok(());
                }
            },
            (_, None) => return Ok(()),
            (Use::Wall { id, stroke, surface, budget }, Some(to)) => {
                stroke.extend(to);
                let wall = Wall { points: stroke.points(is_straight).into(), surface: *surface };
                budget.clone().add(&wall)?;
                (*id, Item::Wall(wall))
            }
            (Use::Field { id, field }, Some(to)) => {
                let reach = to - field.at.truncate();
                if reach.length() > SLIP * pointer.unit() {
                    field.radius = rounded(Vec2::splat(reach.length().min(FAR)), pointer.unit()).x;
                    field.direction =
                        if field.kind == FieldKind::Wind { reach.to_angle().to_degrees().round() } else { 0.0 };
                }
                (*id, Item::Field(*field))
            }
            (Use::Handle { held_at, .. }, _) if pointer.pixel == *held_at => return Ok(()),
            (Use::Handle { id, placement, handle, launch, .. }, Some(to)) => {
                let (degrees, notch) =
                    ((to - placement.at.truncate()).to_angle().to_degrees(), if is_straight { 15.0 } else { 1.0 });
                match handle {
                    AimHandle::Angle => placement.aim.angle = (degrees / notch).round() * notch - *launch,
                    AimHandle::Target => placement.aim.target = Some(rounded(to, pointer.unit()).extend(0.0)),
                }
                (*id, Item::Place(*placement))
            }
            (Use::Move { held_at, .. }, Some(to)) if to == *held_at => return Ok(()),
            (Use::Move { id, item, held_at, budget }, Some(to)) => {
                let shifted =
                    |at: Vec2| rounded(at + to - *held_at, pointer.unit()).clamp(Vec2::splat(-FAR), Vec2::splat(FAR));
                let mut item = item.clone();
                match &mut item {
                    Item::Field(ForceField { at, .. }) | Item::Place(Placement { at, .. }) => {
                        *at = shifted(at.truncate()).extend(at.z)
                    }
                    Item::Wall(wall) => {
                        wall.points = wall.points.iter().copied().map(shifted).collect();
                        budget.clone().add(wall)?;
                    }
                }
                (*id, item)
            }
        };
        document.set(id, Some(item));
        Ok(())
    }
}
