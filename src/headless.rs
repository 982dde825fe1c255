//! Drives a simulation for commands that, unlike the window, may wait for it.

use crate::error::Error;
use crate::interrupt::Interrupt;
use crate::sim::Simulation;

/// [`Simulation::advance`], but Ctrl-C ends the wait.
pub(crate) fn advance(simulation: &mut Simulation, steps: u64, interrupt: &Interrupt) -> Result<(), Error> {
    simulation.advance_unless(steps, || interrupt.is_raised())?;
    Ok(interrupt.check()?)
}
