//! Drives a simulation for commands that, unlike the window, may wait for it.

use crate::error::Error;
use crate::interrupt::Interrupt;
use crate::sim::Simulation;
use crate::sim::command::{Command, Pace};

/// [`Simulation::advance`], but Ctrl-C ends the wait.
pub(crate) fn advance(simulation: &mut Simulation, steps: u64, interrupt: &Interrupt) -> Result<(), Error> {
    simulation.send(Command::Pace(Pace::Steps(steps)))?;
    let sent = simulation.commands_sent();
    simulation.wait_for(|report| (report.paused && report.commands == sent) || interrupt.is_raised())?;
    Ok(interrupt.check()?)
}
