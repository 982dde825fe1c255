//! While the editor is open, a simulation of its own takes the sandbox's place. It has the same walls and fields, and
//! hears of all changes. The sandbox's waits, and hears of them when it comes back.

use super::state::{Sandbox, Waiting};
use crate::sandbox::playback::Playback;
use crate::sandbox::world::document::Item;
use crate::sim::DEFAULT_CAPACITY;
use crate::sim::command::Command;
use crate::workers::{Config, Pace, Report, Script, SimError, Simulation};

impl Sandbox {
    pub fn is_previewing(&self) -> bool {
        self.waiting.is_some()
    }

    #[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor has a preview"))]
    pub fn begin_preview(&mut self) -> Result<(), SimError> {
        self.release();
        self.stop_pour();
        let (capacity, threads) = (self.config.capacity.min(DEFAULT_CAPACITY), self.simulation.threads());
        let mut preview =
            Simulation::new(Config { script: Script::default(), capacity, threads, ..self.config.clone() })?;
        self.library.install(&mut preview)?;
        preview.send(Command::Walls(self.simulation.frame()?.walls().cloned()))?;
        for (id, item) in self.world.document.items() {
            if let Item::Field(field) = item {
                preview.send(Command::Field(id, Some(*field)))?;
            }
        }
        let playback = Playback::start(None, &mut preview)?;
        self.simulation.set_pace(Pace::PAUSED)?;

        self.waiting = Some(Waiting {
            effects: self.library.entries().iter().map(|entry| entry.effect.clone()).collect(),
            world: self.world.document.checkpoint(self.is_settled()),
            simulation: std::mem::replace(&mut self.simulation, preview),
            playback: std::mem::replace(&mut self.playback, playback),
            shown: std::mem::replace(&mut self.shown, Report::new()),
        });
        self.shown_round = None;
        Ok(())
    }

    pub fn end_preview(&mut self) -> Result<(), SimError> {
        self.release();
        self.stop_pour();
        let Some(Waiting { simulation, playback, shown, effects, world }) = self.waiting.take() else { return Ok(()) };
        let threads = std::mem::replace(&mut self.simulation, simulation).threads();
        (self.playback, self.shown, self.shown_round) = (playback, shown, None);
        self.world.document.resend_since(world);
        self.playback.resume(&mut self.simulation)?;
        self.library.install_changes(&effects, &mut self.simulation)?;
        self.simulation.set_threads(threads)
    }
}
