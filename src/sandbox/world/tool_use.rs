//! What the left button does to the world, with each tool. Spawning, aiming and the brush are gestures instead.

use std::sync::Arc;

use glam::Vec2;

use super::cut::without_circle;
use super::document::{Item, ItemKind, WorldDocument};
use super::moving::{Drag, Grip, ToolContext};
use super::picking::is_wall_within;
use super::stroke::{Stroke, rounded};
use super::tools::{DENSITIES, FIELDS, Paint, Tool, Tools, Toy, WALLS};
use crate::draw::camera::Pointer;
use crate::effect::matter::Matter;
use crate::effect::parts::FAR;
use crate::sim::Body;
use crate::sim::command::{ItemId, Placement};
use crate::world::{FieldKind, ForceField, MAX_FIELDS, MAX_PLACES, Motion, Mounting, Surface, Wall, WallBudget};

/// In logical pixels: how far a click may slip, and how near to its start a stroke must end to be closed.
const SLIP: f32 = 10.0;
const CLOSING: f32 = 16.0;
/// In logical pixels: the radius of a body that is only clicked, the largest, and the thickness of a box's edge.
const TOY_RADIUS: f32 = 18.0;
const LARGEST_TOY: f32 = 300.0;
const BOX_EDGE: f32 = 4.0;
/// In world units.
const THICKEST_WALL: f32 = 2000.0;

/// A tool in use, from the press of the button to its release.
pub(crate) struct ToolUse(ToolState);

enum ToolState {
    /// A new wall or toy stays fixed until the button is released, and then gets its mounting.
    Wall {
        new: NewWall,
        stroke: Stroke,
    },
    Toy {
        new: NewWall,
        toy: Toy,
        centre: Vec2,
    },
    Field {
        id: ItemId,
        field: ForceField,
    },
    Drag(Drag),
    Erase {
        reached: Vec2,
        radius: f32,
        cuts: bool,
    },
}

struct NewWall {
    id: ItemId,
    surface: Surface,
    mounting: Mounting,
    /// What the other walls use of the limits.
    budget: WallBudget,
}

impl NewWall {
    fn new(surface: Surface, mounting: Mounting, document: &WorldDocument) -> Self {
        Self { id: document.next_id(), surface, mounting, budget: document.budget_without(&[]) }
    }

    fn put(&self, points: Arc<[Vec2]>, document: &mut WorldDocument) -> Result<(), String> {
        self.budget.clone().add(&Wall { points: points.clone(), surface: self.surface, mounting: self.mounting })?;
        document.set(self.id, Some(Item::Wall(Wall::fixed(points, self.surface))));
        Ok(())
    }
}

fn tenths(length: f32) -> f32 {
    (length * 10.0).round() / 10.0
}

impl ToolUse {
    /// Returns `None` if there is nothing to use the tool on. Otherwise, call [`ToolUse::follow`] at once.
    pub fn begin(
        tools: Tools,
        pointer: Pointer,
        document: &mut WorldDocument,
        context: &ToolContext<'_>,
        grip: &mut Grip,
    ) -> Result<Option<Self>, String> {
        document.end_gesture();
        let dragging = |drag: Option<Drag>| drag.map(|drag| Self(ToolState::Drag(drag)));
        if tools.chosen.has_handles()
            && let Some(drag) = Drag::of_handle(pointer, document, context.library)
        {
            return Ok(dragging(Some(drag)));
        }
        let unit = pointer.unit();
        let at = pointer.on_plane().ok_or("The pointer is off the plane of the walls; R resets the view");
        let state = match tools.chosen {
            Tool::Spawn | Tool::Aim | Tool::Brush => return Ok(None),
            Tool::Wall => {
                let (_, bounce, absorb) = WALLS[tools.variant()];
                let thickness = tenths(tools.thickness() * unit).min(THICKEST_WALL);
                let surface = Surface { thickness, bounce, absorb, ..Surface::default() };
                let new = NewWall::new(surface, Mounting { motion: tools.motion, ..Mounting::default() }, document);
                ToolState::Wall { new, stroke: Stroke::new(at?, unit) }
            }
            // A body that is dropped into another would get stuck there, so the click drags the existing body.
            Tool::Body if pointer.body(document, context.bodies).is_some() => {
                return Ok(dragging(Drag::of_body(pointer, document, context)));
            }
            Tool::Body => {
                let (_, density) = DENSITIES[tools.variant()];
                let mounting = Mounting { motion: Motion::Free, density, ..Mounting::default() };
                ToolState::Toy {
                    new: NewWall::new(Surface::default(), mounting, document),
                    toy: tools.toy,
                    centre: rounded(at?, unit),
                }
            }
            Tool::Tap => {
                let placement = tap(tools.paint, rounded(at?, unit), document, context)?;
                let id = document.add(Item::Place(placement));
                return Ok(dragging(Drag::pointing(id, placement, pointer, context.library)));
            }
            Tool::Field if !document.has_room_for(ItemKind::Field) => {
                return Err(format!("A world has at most {MAX_FIELDS} fields"));
            }
            Tool::Field => {
                let (_, kind, strength) = FIELDS[tools.variant()];
                let usual = ForceField::default();
                let radius = (usual.radius * unit).round();
                let field = ForceField { kind, at: rounded(at?, unit).extend(0.0), radius, strength, ..usual };
                ToolState::Field { id: document.next_id(), field }
            }
            Tool::Move => {
                let moves_one_wall = tools.variant() > 0;
                return Ok(dragging(Drag::of_anything(pointer, moves_one_wall, document, context, grip)));
            }
            Tool::Erase => {
                ToolState::Erase { reached: pointer.pixel, radius: tools.radius(), cuts: tools.variant() == 0 }
            }
        };
        Ok(Some(Self(state)))
    }

    pub fn follow(
        &mut self,
        pointer: Pointer,
        is_straight: bool,
        document: &mut WorldDocument,
        bodies: &[Body],
        grip: &mut Grip,
    ) -> Result<(), String> {
        let unit = pointer.unit();
        match (&mut self.0, pointer.on_plane()) {
            // The eraser moves in short hops, so that a fast drag skips nothing.
            (ToolState::Erase { reached, radius, cuts }, _) => loop {
                *reached = reached.move_towards(pointer.pixel, SLIP / 2.0 * pointer.viewport.scale);
                erase(Pointer { pixel: *reached, ..pointer }, *radius * unit, *cuts, document, bodies)?;
                if *reached == pointer.pixel {
                    return Ok(());
                }
            },
            (ToolState::Drag(drag), _) => drag.follow(pointer, is_straight, document, grip),
            (_, None) => Ok(()),
            (ToolState::Wall { new, stroke }, Some(to)) => {
                stroke.extend(to);
                let mut points = stroke.points(is_straight);
                let comes_round = points.len() > 3 && to.distance(points[0]) < CLOSING * unit;
                if comes_round && new.mounting.motion != Motion::Fixed {
                    points.push(points[0]);
                    points.dedup();
                }
                new.put(points.into(), document)
            }
            (ToolState::Toy { new, toy, centre }, Some(to)) => {
                let dragged = (to - *centre).abs();
                let half = if dragged.length() > SLIP * unit { dragged } else { Vec2::splat(TOY_RADIUS * unit) };
                let half = half.clamp(Vec2::splat(BOX_EDGE * unit), Vec2::splat(LARGEST_TOY * unit));
                let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]];
                let (thickness, points) = match toy {
                    Toy::Ball => (2.0 * half.max_element(), vec![*centre]),
                    Toy::Box => (
                        BOX_EDGE * unit,
                        corners.map(|corner| rounded(*centre + Vec2::from(corner) * half, unit)).into(),
                    ),
                };
                new.surface.thickness = tenths(thickness).min(THICKEST_WALL);
                new.put(points.into(), document)
            }
            (ToolState::Field { id, field }, Some(to)) => {
                let dragged = to - field.at.truncate();
                if dragged.length() > SLIP * unit {
                    field.radius = rounded(Vec2::splat(dragged.length().min(FAR)), unit).x;
                    field.direction =
                        if field.kind == FieldKind::Wind { dragged.to_angle().to_degrees().round() } else { 0.0 };
                }
                document.set(*id, Some(Item::Field(*field)));
                Ok(())
            }
        }
    }

    pub fn end(self, document: &mut WorldDocument) {
        if let ToolState::Wall { new, .. } | ToolState::Toy { new, .. } = self.0
            && let Some(Item::Wall(wall)) = document.get(new.id)
        {
            document.set(new.id, Some(Item::Wall(Wall { mounting: new.mounting, ..wall.clone() })));
        }
    }
}

fn tap(paint: Paint, at: Vec2, document: &WorldDocument, context: &ToolContext<'_>) -> Result<Placement, String> {
    if !document.has_room_for(ItemKind::Place) {
        return Err(format!("A world has at most {MAX_PLACES} placed effects"));
    }
    let effect = match paint {
        Paint::Material(material) => {
            let matter = Matter::ALL.get(material.index()).ok_or("A tap pours only the built-in materials")?;
            context.library.preset_of(*matter)
        }
        Paint::Effect(effect) => effect,
        Paint::Eraser => context.library.preset_of(Matter::Water),
    };
    Ok(Placement::new(effect, at.extend(0.0)))
}

/// Removes any mark or body under the pointer. Fixed walls within the `radius` get a hole if `cuts` is set, and are
/// otherwise removed whole.
fn erase(
    pointer: Pointer,
    radius: f32,
    cuts: bool,
    document: &mut WorldDocument,
    bodies: &[Body],
) -> Result<(), String> {
    if let Some(id) = pointer.marker(document).or_else(|| pointer.body(document, bodies).map(|body| body.id)) {
        document.set(id, None);
    }
    let Some(at) = pointer.on_plane() else { return Ok(()) };
    let touched = document.walls().filter(|(_, wall)| !wall.is_body() && is_wall_within(wall, radius, at));
    for (id, wall) in touched.map(|(id, wall)| (id, wall.clone())).collect::<Vec<_>>() {
        let is_post = wall.points.iter().all(|point| *point == wall.points[0]);
        let pieces = if cuts && !is_post {
            without_circle(&wall.points, at, radius + wall.surface.thickness / 2.0)
        } else {
            Some(Vec::new())
        };
        let Some(pieces) = pieces else { continue };
        let piece = |points: Vec<Vec2>| Wall {
            points: points.into_iter().map(|point| rounded(point, pointer.unit())).collect(),
            ..wall.clone()
        };
        let pieces: Vec<_> = pieces.into_iter().map(piece).collect();
        if pieces.len() > 1 {
            let mut budget = document.budget_without(&[id]);
            for piece in &pieces {
                budget.add(piece)?;
            }
        }
        let mut pieces = pieces.into_iter().map(Item::Wall);
        document.set(id, pieces.next());
        for piece in pieces {
            document.set(document.next_id(), Some(piece));
        }
    }
    Ok(())
}
