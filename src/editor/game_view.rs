//! Covers the preview with what a game would show: the effect in a [`Runtime`] of its own, under egui's stock shader.

use std::sync::Arc;

use egui::{Align2, Color32, ColorImage, FontId, Mesh, TextureHandle, TextureOptions, Ui, epaint, pos2, vec2};
use glam::Vec2;

use super::controls::to_egui;
use super::request::PreviewScene;
use crate::effect::Effect;
use crate::effect::aim::{Aim, DEFAULT_TARGET};
use crate::effect::color::Rgba;
use crate::math::STEPS_PER_SECOND;
use crate::runtime::{DrawList, Play, Runtime, RuntimeError, State, View};
use crate::sim::EffectId;

/// Every preset fits. Many more quads than this would slow the window that has to draw them.
pub(super) const CAPACITY: usize = 250_000;
/// This limit keeps the window from freezing while the runtime catches up with the playhead.
const MOST_STEPS_A_FRAME: u64 = 120;

pub(super) struct GameView {
    runtime: Runtime,
    id: EffectId,
    effect: Arc<Effect>,
    /// The runtime's state before the effect is played.
    empty: State,
    /// The steps since the effect was played, or `None` if it must be played again.
    taken: Option<u64>,
    list: DrawList,
    /// The atlas's revision, and its texture.
    texture: Option<(u32, TextureHandle)>,
}

impl GameView {
    pub fn new(effect: Arc<Effect>) -> Result<Self, RuntimeError> {
        let mut runtime = Runtime::new(CAPACITY)?;
        let id = runtime.add(&effect)?;
        let mut empty = State::default();
        runtime.save(&mut empty);
        Ok(Self { runtime, id, effect, empty, taken: None, list: DrawList::default(), texture: None })
    }

    /// Brings the runtime to a `step` of the `effect`, or nearer to it. Returns whether it is there.
    fn follow(&mut self, effect: &Arc<Effect>, step: u64) -> Result<bool, RuntimeError> {
        if !Arc::ptr_eq(&self.effect, effect) {
            self.runtime.reload(self.id, effect)?;
            self.effect = effect.clone();
            // An endless effect may have run for minutes, so it goes on with the edit instead of being played again.
            self.taken.take_if(|taken| *taken <= MOST_STEPS_A_FRAME || !effect.is_endless());
        }
        let taken = match self.taken {
            Some(taken) if taken <= step => taken,
            _ => {
                let target = effect.lacks_target().then_some(DEFAULT_TARGET);
                self.runtime.restore(&self.empty)?;
                self.runtime.play(self.id, Play::at([0.0; 3]).seed(0).aim(Aim { target, ..Aim::default() }))?;
                0
            }
        };
        let due = (step - taken).min(MOST_STEPS_A_FRAME);
        self.runtime.update(due as f64 / f64::from(STEPS_PER_SECOND));
        self.taken = Some(taken + due);
        Ok(taken + due == step)
    }

    /// Paints over all that the panels have left of the window.
    pub fn show(&mut self, ui: &Ui, scene: &PreviewScene, step: u64, background: Rgba) -> Result<(), RuntimeError> {
        if !self.follow(&scene.effect, step)? {
            ui.ctx().request_repaint();
        }
        let PreviewScene { camera, viewport, .. } = *scene;
        let middle: Vec2 = camera.to_world(viewport.size.as_vec2() / 2.0, viewport).truncate();
        let view = View::default()
            .look_at(middle.into())
            .zoom(camera.zoom)
            .perspective(camera.distance_in_world())
            .screen(viewport.logical_size().into())
            .pixel_size(1.0 / viewport.scale);
        self.runtime.draw(&view, &mut self.list);

        let atlas = self.runtime.atlas();
        self.texture.take_if(|(revision, _)| *revision != atlas.revision());
        let (_, texture) = self.texture.get_or_insert_with(|| {
            let image =
                ColorImage::from_rgba_premultiplied([atlas.width() as usize, atlas.height() as usize], atlas.pixels());
            (atlas.revision(), ui.ctx().load_texture("atlas", image, TextureOptions::LINEAR))
        });
        let mut mesh = Mesh::with_texture(texture.id());
        for quad in self.list.vertices().chunks(4) {
            let first = mesh.vertices.len() as u32;
            mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
            mesh.vertices.extend(quad.iter().map(|vertex| {
                let [red, green, blue, alpha] = vertex.color;
                let color = Color32::from_rgba_premultiplied(red, green, blue, alpha);
                epaint::Vertex { pos: vertex.position.into(), uv: pos2(vertex.uv[0], vertex.uv[1]), color }
            }));
        }
        let area = ui.available_rect_before_wrap();
        let painter = ui.painter().with_clip_rect(area);
        painter.rect_filled(area, 0.0, to_egui(background).to_opaque());
        painter.add(mesh);
        let quads = self.list.vertices().len() / 4;
        let caption = format!("{quads} quads, an atlas of {}x{}", atlas.width(), atlas.height());
        painter.text(
            area.left_bottom() + vec2(8.0, -8.0),
            Align2::LEFT_BOTTOM,
            caption,
            FontId::default(),
            Color32::GRAY,
        );
        Ok(())
    }
}
