//! The command line: arguments in; messages, reports and an exit status out.
//!
//! To add a command, describe it in `arguments`, give it a file with a `run`, and call that from [`main`]. Only
//! `output` prints.

// Each module uses only those in the groups above its own.
mod arguments;
mod process;

mod output;

mod bench;
mod check;
mod export;
mod sandbox;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Arguments, CliCommand};
use crate::commands::error::Error;
use crate::commands::scene::SCENES;
use crate::format::presets;

/// Exit statuses. The one for wrong arguments is the same as clap's.
const FAILURE: u8 = 1;
const USAGE_ERROR: u8 = 2;

/// Runs the `sparkbox` program.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off,sparkbox=warn"))
        .format(|out, record| match record.level() {
            log::Level::Warn => writeln!(out, "warning: {}", output::escape_for_terminal(record.args())),
            level => writeln!(out, "{}: {}", level.as_str().to_lowercase(), output::escape_for_terminal(record.args())),
        })
        .init();

    process::ask_for_fine_timers();
    process::ignore_file_size_signal();
    let interrupt = process::on_signal();
    let outcome = match arguments.command {
        None => sandbox::run(arguments.sandbox, &interrupt),
        Some(CliCommand::Bench(arguments)) => bench::run(arguments, &interrupt),
        Some(CliCommand::List) => list(),
        Some(CliCommand::Check(arguments)) => check::run(arguments, &interrupt),
        Some(CliCommand::Convert(arguments)) => export::convert(&arguments),
        Some(CliCommand::Export(arguments)) => export::run(&arguments, &interrupt),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::print_error(&error);
            ExitCode::from(if error.is_usage() { USAGE_ERROR } else { FAILURE })
        }
    }
}

fn list() -> Result<(), Error> {
    let presets = presets::ALL.iter().map(|preset| (preset.name, "preset", preset.effect().about));
    let worlds = presets::WORLDS.iter().map(|preset| (preset.name, "world", preset.world().about));
    let scenes = SCENES.iter().map(|scene| (scene.name, "scene", scene.effect().about));
    for (name, sort, about) in presets.chain(worlds).chain(scenes) {
        output::print(format_args!("{name:<11}{sort:<8}{}", about.description))?;
    }
    Ok(())
}
