//! Drives a simulation for commands that, unlike the window, may wait for it.

use crate::commands::error::Error;
use crate::gpu::{Picture, Renderer};
use crate::platform::interrupt::Interrupt;
use crate::workers::Simulation;

/// [`Simulation::advance`], but Ctrl-C ends the wait.
pub(crate) fn advance(simulation: &mut Simulation, steps: u64, interrupt: &Interrupt) -> Result<(), Error> {
    simulation.advance_unless(steps, || interrupt.is_raised())?;
    Ok(interrupt.check()?)
}

/// Gives `renderer` the present of a paused simulation, waiting while the workers draw it.
pub(crate) fn take_present(
    renderer: &mut Renderer,
    simulation: &mut Simulation,
    picture: &Picture,
) -> Result<(), Error> {
    loop {
        renderer.prepare(simulation, picture)?;
        let sent = simulation.commands_sent();
        let mut frame = simulation.frame()?;
        if frame.report.commands < sent {
            drop(frame);
            simulation.wait();
        } else if renderer.take(&mut frame) {
            return Ok(());
        }
    }
}
