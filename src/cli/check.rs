//! `sparkbox check`.

use serde::Serialize;

use super::arguments;
use super::output::{self, Sink};
use crate::check::{self, Outcome};
use crate::error::Error;
use crate::format::Source;
use crate::interrupt::Interrupt;

#[derive(Serialize)]
struct Report {
    format: u32,
    effects: Vec<Outcome>,
    /// The effects that could not be read.
    errors: Vec<Failure>,
}

#[derive(Serialize)]
struct Failure {
    source: String,
    line: Option<usize>,
    message: String,
}

pub(super) fn run(arguments: arguments::Check, interrupt: &Interrupt) -> Result<(), Error> {
    let [json] = Sink::open([&arguments.json], arguments.effects.clone())?;
    let mut report = Report { format: 1, effects: Vec::new(), errors: Vec::new() };
    let mut last_error = None;
    for argument in &arguments.effects {
        let source = Source::named(argument);
        match source.load(arguments.import.y_axis) {
            Ok(effect) => {
                let outcome =
                    check::run(source.to_string(), effect, arguments.seconds, arguments.pool.config(), interrupt)?;
                if !json.is_stdout() {
                    output::print(&outcome)?;
                }
                outcome.warnings.iter().for_each(|warning| log::warn!("{source}: {warning}"));
                report.effects.push(outcome);
            }
            Err(error) => {
                report.errors.push(Failure {
                    source: source.to_string(),
                    line: error.line(),
                    message: error.to_string(),
                });
                // The last is the command's own error.
                last_error.replace(error).inspect(|earlier| output::complain(earlier));
            }
        }
    }
    json.write(|| output::json(&report))?;
    last_error.map_or(Ok(()), |error| Err(error.into()))
}
