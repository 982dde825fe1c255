//! `sparkbox check`.

use serde::Serialize;

use super::arguments;
use super::output::{self, Sink};
use crate::commands::check::{self, Outcome};
use crate::commands::error::Error;
use crate::commands::export::tables;
use crate::format::{LoadError, Source, playable};
use crate::platform::interrupt::Interrupt;
use crate::world::playable::Playable;

#[derive(Serialize)]
struct CheckReport {
    format: u32,
    effects: Vec<Outcome>,
    /// The effects, and the blocks of saved matter, that could not be read.
    errors: Vec<Failure>,
}

#[derive(Serialize)]
struct Failure {
    source: String,
    line: Option<usize>,
    message: String,
}

pub(super) fn run(arguments: arguments::CheckFlags, interrupt: &Interrupt) -> Result<(), Error> {
    let [json, csv] = Sink::open([&arguments.json, &arguments.csv], arguments.effects.clone())?;
    if json.is_stdout() && csv.is_stdout() {
        return Err(Error::Usage("only one of --json and --csv can be -".into()));
    } else if arguments.csv.is_some() && arguments.effects.len() > 1 {
        return Err(Error::Usage("--csv lists the particles of one effect or world, so name only one".into()));
    }
    let mut lines = arguments.csv.as_ref().map(|_| check::CSV_HEADER.to_owned());
    let mut report = CheckReport { format: 1, effects: Vec::new(), errors: Vec::new() };
    let mut last_error = None;
    for argument in &arguments.effects {
        let source = Source::named(argument);
        let errors = match load(&source, &arguments) {
            Ok(playable) => {
                arguments.aiming.check(&playable)?;
                let outcome = check::run(
                    source.to_string(),
                    &playable,
                    arguments.seconds,
                    arguments.aiming.aim(),
                    arguments.pool.config(),
                    interrupt,
                    lines.as_mut(),
                )?;
                if !json.is_stdout() && !csv.is_stdout() {
                    output::print(&outcome)?;
                }
                for warning in &outcome.warnings {
                    log::warn!("{source}: {warning}");
                }
                report.effects.push(outcome);
                playable::damage(&source, &playable)
            }
            Err(error) => vec![error],
        };
        for error in errors {
            report.errors.push(Failure { source: source.to_string(), line: error.line(), message: error.to_string() });
            // The last error is returned, and `main` prints it. The earlier ones are printed here.
            if let Some(earlier) = last_error.replace(error) {
                output::print_error(&earlier);
            }
        }
    }
    json.write(|| output::json(&report))?;
    match last_error {
        Some(error) => Err(error.into()),
        None => csv.write(|| lines.unwrap_or_default()),
    }
}

/// Reads an effect or a world, and checks its target and its `[[export]]` tables.
fn load(source: &Source, arguments: &arguments::CheckFlags) -> Result<Playable, LoadError> {
    let playable = playable::load(source, arguments.import.y_axis)?;
    playable::check_target(source, &playable, arguments.aiming.aim())?;
    if let Playable::Effect(effect) = &playable {
        tables::of_effect(effect, source)?;
    }
    Ok(playable)
}
