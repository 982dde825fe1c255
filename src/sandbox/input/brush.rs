//! Paints and erases matter. It takes no step, so it works while the run is paused.

use glam::Vec2;

use super::gesture::GestureContext;
use crate::draw::camera::Pointer;
use crate::sandbox::world::tools::{Paint, Tools};
use crate::sim::command::{BrushStroke, Command, MatterEdit, MatterSource};
use crate::workers::SimError;

/// The brush, from the press of the button to its release.
pub(super) struct BrushDrag {
    /// Where the last dab ended, and the step that was on show then.
    last: Option<(Vec2, u64)>,
}

impl BrushDrag {
    pub fn begin(context: &mut GestureContext<'_>) -> Self {
        if let Some((document, _)) = &mut context.world {
            document.edit_matter();
        }
        Self { last: None }
    }

    /// Catches up with the pointer, once a frame. Held still, it keeps filling or emptying its place as matter moves.
    pub fn follow(
        &mut self,
        pixel: Vec2,
        tools: Tools,
        step: u64,
        context: &mut GestureContext<'_>,
    ) -> Result<(), SimError> {
        let pointer = Pointer { pixel, camera: *context.camera, viewport: context.viewport };
        let Some(to) = pointer.on_plane() else { return Ok(()) };
        if self.last == Some((to, step)) {
            return Ok(());
        }
        let from = self.last.map_or(to, |(from, _)| from);
        let dab = BrushStroke {
            ends: [from, to],
            radius: (tools.radius() / pointer.camera.zoom).min(BrushStroke::LARGEST_RADIUS),
        };
        context.simulation.send(Command::Matter(match tools.paint {
            Paint::Material(material) => {
                let carrier = MatterSource::of(context.library.preset_of(material.carrier()));
                MatterEdit::Paint(MatterSource { material: Some(material), ..carrier }, dab)
            }
            Paint::Effect(effect) => MatterEdit::Paint(MatterSource::of(effect), dab),
            Paint::Eraser => MatterEdit::Erase(dab),
        }))?;
        self.last = Some((to, step));
        Ok(())
    }
}
