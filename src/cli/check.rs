//! `sparkbox check`.

use serde::Serialize;

use super::arguments;
use super::output::{self, Sink};
use crate::commands::check::{self, Outcome};
use crate::commands::error::Error;
use crate::commands::export::tables;
use crate::format::Source;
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
        let aim = arguments.aiming.aim();
        let read =
            source.load_any(arguments.import.y_axis).and_then(|read| source.check_target(&read, aim).map(|()| read));
        let read = read.and_then(|read| match &read {
            Playable::Effect(effect) => tables::of_effect(effect, &source).map(|_| read),
            Playable::World(_) => Ok(read),
        });
        let errors = match read {
            Ok(playable) => {
                arguments.aiming.check(&playable)?;
                let outcome = check::run(
                    source.to_string(),
                    &playable,
                    (arguments.seconds, aim),
                    arguments.pool.config(),
                    interrupt,
                    lines.as_mut(),
                )?;
                if !json.is_stdout() && !csv.is_stdout() {
                    output::print(&outcome)?;
                }
                outcome.warnings.iter().for_each(|warning| log::warn!("{source}: {warning}"));
                report.effects.push(outcome);
                source.damage(&playable)
            }
            Err(error) => vec![error],
        };
        for error in errors {
            report.errors.push(Failure { source: source.to_string(), line: error.line(), message: error.to_string() });
            // The last is the command's own error.
            last_error.replace(error).inspect(|earlier| output::complain(earlier));
        }
    }
    json.write(|| output::json(&report))?;
    last_error.map_or_else(|| csv.write(|| lines.unwrap_or_default()), |error| Err(error.into()))
}
