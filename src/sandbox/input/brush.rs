//! Paints and erases matter. It takes no step, so it works while the run is paused.

use glam::Vec2;

use super::gesture::Reach;
use crate::draw::camera::Pointer;
use crate::sandbox::world::tools::{Paint, Tools};
use crate::sim::command::{Command, Dab, MatterEdit, Stuff};
use crate::workers::SimError;

/// The brush, from the press of the button to its release.
pub(super) struct BrushStroke {
    /// Where the last dab ended, and the step that was on show then.
    last: Option<(Vec2, u64)>,
}

impl BrushStroke {
    pub fn begin(reach: &mut Reach<'_>) -> Self {
        if let Some((document, _)) = &mut reach.world {
            document.edit_matter();
        }
        Self { last: None }
    }

    /// Catches up with the pointer, once a frame. Held still, it keeps filling or emptying its place as matter moves.
    pub fn follow(&mut self, pixel: Vec2, tools: Tools, step: u64, reach: &mut Reach<'_>) -> Result<(), SimError> {
        let pointer = Pointer { pixel, camera: *reach.camera, viewport: reach.viewport };
        let Some(to) = pointer.on_plane().filter(|&to| self.last != Some((to, step))) else { return Ok(()) };
        let from = self.last.map_or(to, |(from, _)| from);
        let dab = Dab { ends: [from, to], radius: (tools.radius() / pointer.camera.zoom).min(Dab::LARGEST_RADIUS) };
        reach.simulation.send(Command::Matter(match tools.paint {
            Paint::Material(material) => {
                let carrier = Stuff::of(reach.library.preset_of(material.carrier()));
                MatterEdit::Paint(Stuff { material: Some(material), ..carrier }, dab)
            }
            Paint::Effect(effect) => MatterEdit::Paint(Stuff::of(effect), dab),
            Paint::Eraser => MatterEdit::Erase(dab),
        }))?;
        self.last = Some((to, step));
        Ok(())
    }
}
