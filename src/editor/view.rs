//! The editor's part of the view: the chosen emitter's handles or, while an export is set up, the frame's.

use glam::{Vec2, Vec3};

use super::Editor;
use super::drag::{Drag, Held};
use super::handles::{self, Handle, Snap};
use super::outlines::{FRAME, Outliner};
use crate::commands::export::options::Region;
use crate::gpu::camera::Pointer;
use crate::gpu::canvas::Canvas;
use crate::pen::Pen;

/// How near the pointer must be to a handle, in logical pixels.
const REACH: f32 = 10.0;

impl Pointer {
    /// The nearest, to within a pixel, of those in reach.
    fn nearest<T>(self, handles: impl IntoIterator<Item = (T, Vec3)>) -> Option<(T, Vec3)> {
        let distance = |at| Some(self.camera.to_pixel(at, self.viewport)?.distance(self.pixel) / self.viewport.scale);
        let near = handles
            .into_iter()
            .filter_map(|handle| Some((distance(handle.1).filter(|&pixels| pixels <= REACH)? as u32, handle)));
        near.min_by_key(|near| near.0).map(|near| near.1)
    }

    /// Where a handle that was at `from` goes, at its own depth, when it is held from `held_at` to here.
    fn carry(self, from: Vec3, held_at: Vec2) -> Option<Vec3> {
        let pixel = self.camera.to_pixel(from, self.viewport)? + self.pixel - held_at;
        let mut camera = self.camera;
        camera.target.z -= from.z;
        Some(camera.to_plane(pixel, self.viewport)?.extend(from.z))
    }
}

/// Each with the opposite one.
fn corners(Region { centre, extent }: Region) -> [(Vec2, Vec3); 4] {
    [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
        .map(|side| extent * Vec2::from(side))
        .map(|arm| (centre - arm, (centre + arm).extend(0.0)))
}

impl Editor {
    fn handles(&self) -> Vec<(Handle, Vec3)> {
        let effect = self.document.effect();
        let emitter = effect.emitters.get(self.emitter).filter(|_| self.shows_handles && self.export_form.is_none());
        emitter.map(|emitter| handles::of(effect, emitter)).unwrap_or_default()
    }

    fn frame(&self) -> Option<Region> {
        self.export_form.as_ref()?.region()
    }

    /// Returns whether there is a handle under the pointer, which is then held.
    pub fn grab(&mut self, pointer: Pointer) -> bool {
        self.document.settle();
        let of_emitter = pointer
            .nearest(self.handles())
            .map(|(handle, at)| (Held::OfEmitter(handle, Box::new(self.document.effect().clone())), at));
        let of_frame = pointer
            .nearest(self.frame().into_iter().flat_map(corners))
            .map(|(opposite, at)| (Held::OfFrame(opposite), at));
        self.drag =
            of_emitter.or(of_frame).map(|(held, from)| Drag { held, from, held_at: pointer.pixel, has_moved: false });
        self.drag.is_some()
    }

    pub fn follow(&mut self, pointer: Pointer, is_snapping: bool) {
        let Some(drag) = &mut self.drag else { return };
        drag.has_moved |= pointer.pixel != drag.held_at;
        let Some(to) = pointer.carry(drag.from, drag.held_at).filter(|_| drag.has_moved) else { return };
        let snap = Snap::new(is_snapping, pointer.camera.zoom);
        match (&drag.held, &mut self.export_form) {
            (Held::OfEmitter(handle, before), _) => self.document.edit(|effect| {
                (effect.about, effect.emitters) = (before.about.clone(), before.emitters.clone());
                handle.drag(effect, self.emitter, to, snap);
            }),
            (&Held::OfFrame(opposite), Some(form)) => {
                let [a, b] = [opposite, to.truncate()].map(|corner| corner.map(|length| snap.length(length)));
                form.options.view = Some(Region { centre: (a + b) / 2.0, extent: (a - b).abs().max(Vec2::ONE) });
            }
            (Held::OfFrame(_), None) => {}
        }
    }

    pub fn let_go(&mut self) {
        self.drag.take().inspect(|_| self.document.settle());
    }

    /// Before the HUD, so that it lies under that.
    pub fn paint_view(&self, canvas: &mut Canvas, pointer: Pointer) {
        let mut pen = Outliner { pen: Pen { canvas, camera: pointer.camera, viewport: pointer.viewport } };
        let effect = self.document.effect();
        if let Some(corners) = self.frame().map(corners) {
            pen.cuboid(FRAME, corners[0].1, corners[2].1);
            let hot = pointer.nearest(corners);
            corners.into_iter().for_each(|corner| pen.handle(FRAME, corner.1, "frame", hot == Some(corner)));
        } else if !self.handles().is_empty() {
            let hot = match &self.drag {
                Some(Drag { held: Held::OfEmitter(handle, _), .. }) => Some(*handle),
                _ => pointer.nearest(self.handles()).map(|near| near.0),
            };
            pen.outline(effect, &effect.emitters[self.emitter], hot);
        }
    }
}
