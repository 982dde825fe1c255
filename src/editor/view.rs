//! The editor's part of the view: the chosen emitter's handles or, while an export is set up, the frame's.

use glam::{Vec2, Vec3};

use super::document::Document;
use super::export::ExportForm;
use super::handles::{self, Handle};
use super::outlines::{FRAME, Outliner};
use super::panel::margins;
use super::snap::Snap;
use crate::commands::export::options::Region;
use crate::draw::camera::Pointer;
use crate::effect::Effect;
use crate::gpu::canvas::Canvas;
use crate::pen::Pen;

/// How near the pointer must be to a handle, in logical pixels.
const PICK_DISTANCE: f32 = 10.0;
/// How far inside the view a corner of the frame is kept.
const INSET: f32 = 12.0;

impl Pointer {
    /// The nearest handle within `PICK_DISTANCE`. Distances count in whole pixels, and the first handle wins a tie.
    fn nearest<T>(self, handles: impl IntoIterator<Item = (T, Vec3)>) -> Option<(T, Vec3)> {
        let distance = |at| Some(self.camera.to_pixel(at, self.viewport)?.distance(self.pixel) / self.viewport.scale);
        let near = handles.into_iter().filter_map(|(handle, at)| {
            let pixels = distance(at)?;
            (pixels <= PICK_DISTANCE).then_some((pixels as u32, (handle, at)))
        });
        near.min_by_key(|(pixels, _)| *pixels).map(|(_, handle)| handle)
    }

    /// Where a handle that was at `from` goes when the pointer has moved from `held_at` to here. Its z stays the same.
    fn carry(self, from: Vec3, held_at: Vec2) -> Option<Vec3> {
        let pixel = self.camera.to_pixel(from, self.viewport)? + self.pixel - held_at;
        let mut camera = self.camera;
        camera.target.z -= from.z;
        Some(camera.to_plane(pixel, self.viewport)?.extend(from.z))
    }
}

/// The frame's corners, each as the opposite corner and the place of its own handle. A handle that would be out of
/// view, or under a panel, is moved to the nearest visible place.
fn corners(Region { centre, extent }: Region, Pointer { camera, viewport, .. }: Pointer) -> [(Vec2, Vec3); 4] {
    let window = viewport.logical_size();
    let [least, greatest] =
        [Vec2::splat(INSET), window - margins(window) - INSET].map(|corner| corner * viewport.scale);
    let moved_into_view = |corner: Vec2| {
        let pixel = camera.to_pixel(corner.extend(0.0), viewport)?;
        let held = pixel.min(greatest).max(least);
        if held == pixel { None } else { camera.to_plane(held, viewport) }
    };
    [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
        .map(|side| extent * Vec2::from(side))
        .map(|arm| (centre - arm, moved_into_view(centre + arm).unwrap_or(centre + arm).extend(0.0)))
}

/// A handle that is being dragged.
struct Drag {
    held: Held,
    from: Vec3,
    to: Vec3,
    held_at: Vec2,
    has_moved: bool,
}

enum Held {
    /// The effect is kept as it was before the drag, so that rounding errors do not add up.
    OfEmitter(Handle, Box<Effect>),
    /// A corner of the export's frame. The point is the opposite corner, which stays in place.
    OfFrame(Vec2),
}

pub(super) struct ViewHandles {
    /// Whether an emitter's handles are shown. The export frame's handles always are.
    pub is_shown: bool,
    /// Whether the sprite's handles take the place of the emitter's other handles.
    pub are_of_sprite: bool,
    drag: Option<Drag>,
}

impl ViewHandles {
    pub fn new() -> Self {
        Self { is_shown: true, are_of_sprite: false, drag: None }
    }

    pub fn is_held(&self) -> bool {
        self.drag.is_some()
    }

    fn of_emitter(&self, effect: &Effect, emitter: usize) -> Vec<(Handle, Vec3)> {
        match effect.emitters.get(emitter) {
            Some(emitter) if self.is_shown && self.are_of_sprite => handles::of_sprite(effect, emitter),
            Some(emitter) if self.is_shown => handles::of(effect, emitter),
            _ => Vec::new(),
        }
    }

    /// Returns whether there is a handle under the pointer, which is then held.
    pub fn grab(&mut self, pointer: Pointer, effect: &Effect, emitter: usize, form: Option<&ExportForm>) -> bool {
        let nearest = if let Some(form) = form {
            let corner = form.region().and_then(|frame| pointer.nearest(corners(frame, pointer)));
            corner.map(|(opposite, at)| (Held::OfFrame(opposite), at))
        } else {
            let handle = pointer.nearest(self.of_emitter(effect, emitter));
            handle.map(|(handle, at)| (Held::OfEmitter(handle, Box::new(effect.clone())), at))
        };
        self.drag = nearest.map(|(held, from)| Drag { held, from, to: from, held_at: pointer.pixel, has_moved: false });
        self.is_held()
    }

    pub fn follow(
        &mut self,
        pointer: Pointer,
        is_snapping: bool,
        document: &mut Document,
        emitter: usize,
        form: Option<&mut ExportForm>,
    ) {
        let Some(drag) = &mut self.drag else { return };
        drag.has_moved |= pointer.pixel != drag.held_at;
        if !drag.has_moved {
            return;
        }
        let Some(to) = pointer.carry(drag.from, drag.held_at) else { return };
        drag.to = to;
        let snap = Snap::new(is_snapping, pointer.camera.zoom);
        match (&drag.held, form) {
            (Held::OfEmitter(handle, before), _) => document.edit(|effect| {
                effect.about = before.about.clone();
                effect.emitters = before.emitters.clone();
                handle.drag(effect, emitter, to, snap);
            }),
            (&Held::OfFrame(opposite), Some(form)) => {
                // Rounding to half units lets the centre and the size represent the opposite corner exactly.
                let opposite = (opposite * 2.0).round() / 2.0;
                let corner = to.truncate().map(|length| snap.length(length));
                let extent = (corner - opposite).abs().max(Vec2::ONE);
                form.options.view =
                    Some(Region { centre: opposite + (corner - opposite).signum() * extent / 2.0, extent });
            }
            (Held::OfFrame(_), None) => {}
        }
    }

    /// Returns whether a handle was held.
    pub fn let_go(&mut self) -> bool {
        self.drag.take().is_some()
    }

    pub fn paint(
        &self,
        canvas: &mut Canvas,
        pointer: Pointer,
        effect: &Effect,
        emitter: usize,
        form: Option<&ExportForm>,
    ) {
        let mut outliner = Outliner { pen: Pen { canvas, camera: pointer.camera, viewport: pointer.viewport } };
        if let Some(form) = form {
            return paint_frame(&mut outliner, form, pointer);
        }
        let mut handles = self.of_emitter(effect, emitter);
        if handles.is_empty() {
            return;
        }
        let hot = match self.drag {
            Some(Drag { held: Held::OfEmitter(Handle::PathMiddle(point), _), has_moved: true, .. }) => {
                Some(Handle::PathPoint(point))
            }
            Some(Drag { held: Held::OfEmitter(held, _), to, .. }) => {
                // An arrow stays under the pointer, even where that is longer or shorter than it will be drawn.
                let is_arrow = matches!(held, Handle::Launch | Handle::Gravity);
                for (handle, at) in &mut handles {
                    if is_arrow && *handle == held {
                        *at = to;
                    }
                }
                Some(held)
            }
            _ => pointer.nearest(handles.clone()).map(|(handle, _)| handle),
        };
        let emitter = &effect.emitters[emitter];
        if self.are_of_sprite {
            outliner.sprite(effect, emitter);
        } else {
            outliner.outline(effect, emitter);
        }
        outliner.handles(effect, emitter, &handles, hot);
    }
}

/// Draws the part of the world that an export will show, with a handle at each corner.
fn paint_frame(outliner: &mut Outliner<'_>, form: &ExportForm, pointer: Pointer) {
    let Some(region) = form.region() else { return };
    for Region { centre, extent } in [region].into_iter().chain(form.shown_region()) {
        outliner.cuboid(FRAME, (centre - extent / 2.0).extend(0.0), (centre + extent / 2.0).extend(0.0));
    }
    let corners = corners(region, pointer);
    let hot = pointer.nearest(corners);
    let label = format!("frame {:.0} by {:.0}", region.extent.x, region.extent.y);
    for corner in corners {
        outliner.handle(FRAME, corner.1, &label, hot == Some(corner));
    }
}
