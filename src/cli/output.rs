//! Standard output, standard error and report files. A closed pipe is never a fault.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::arguments::ImportFlags;
use crate::commands::error::Error;
use crate::commands::scene::{Scene, Workload};
use crate::effect::Origin;
use crate::format::draft::Draft;
use crate::format::guard::{Existing, Guard};
use crate::format::recording::{self, Recording};
use crate::format::{Source, escape_controls, playable};
use crate::world::playable::Playable;

/// Escapes control characters. Names and descriptions come from files, and must not be able to control the terminal.
pub(super) fn escape_for_terminal(text: impl Display) -> String {
    text.to_string().split('\n').map(escape_controls).collect::<Vec<_>>().join("\n")
}

pub(super) fn print(text: impl Display) -> Result<(), Error> {
    print_exactly(&escape_for_terminal(text))
}

fn print_exactly(text: &str) -> Result<(), Error> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(()),
    }
}

/// Says something on standard error.
fn print_note(text: impl Display) {
    // If standard error fails, there is nowhere left to report that.
    let _ = writeln!(io::stderr(), "{}", escape_for_terminal(text));
}

/// Says that a scene's population was chosen to suit the number of cores.
pub(super) fn note_population(scene: &Scene, population: usize) {
    print_note(format_args!(
        "{} at {population} particles, to give every core enough to do; --particles chooses another",
        scene.name
    ));
}

pub(super) fn print_error(error: &dyn Display) {
    print_note(format_args!("error: {error}"));
}

/// A bar on standard error, if that is a terminal.
pub(super) fn progress(what: &'static str, total: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(total).with_style(style).with_message(what).with_finish(ProgressFinish::AndClear);
    bar.tick();
    bar
}

pub(super) fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports are plain data") + "\n"
}

/// Where a report goes. It is opened before the work, so that a bad path wastes no time.
pub(super) enum Sink {
    Nowhere,
    Stdout,
    File(Draft),
}

impl Sink {
    /// Opens all of a command's reports together, so that two reports cannot name the same file.
    pub fn open<const N: usize>(paths: [&Option<PathBuf>; N], inputs: Vec<PathBuf>) -> Result<[Self; N], Error> {
        let guard = Guard { inputs, existing: Existing::ReplaceUnlessReadable };
        let mut sinks = paths.map(|path| match path.as_deref().and_then(Path::to_str) {
            Some("-" | "/dev/stdout") => Self::Stdout,
            _ => Self::Nowhere,
        });
        let mut files = Vec::new();
        for (sink, path) in sinks.iter_mut().zip(paths) {
            if let Some(path) = path.as_deref()
                && !sink.is_stdout()
                && path != Path::new("/dev/null")
            {
                files.push((sink, path));
            }
        }
        guard.check(files.iter().map(|(_, path)| *path))?;
        for (sink, path) in files {
            *sink = Self::File(Draft::create(path, &guard)?);
        }
        Ok(sinks)
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self, Self::Stdout)
    }

    pub fn write(self, text: impl FnOnce() -> String) -> Result<(), Error> {
        match self {
            Self::Nowhere => Ok(()),
            Self::Stdout => print_exactly(text().trim_end()),
            Self::File(draft) => Ok(draft.finish_with(text().as_bytes())?.publish()?),
        }
    }
}

/// Reads an effect or a world, and says on standard error how an import was read.
pub(super) fn load(source: &Source, import: &ImportFlags) -> Result<Playable, Error> {
    let playable = playable::load(source, import.y_axis)?;
    if let Some(damage) = playable::damage(source, &playable).into_iter().next() {
        return Err(damage.into());
    }
    if matches!(&playable, Playable::Effect(effect) if effect.origin == Origin::Import) {
        print_note(format_args!("{source}: {}", playable.about().description));
    }
    for warning in playable.warnings() {
        log::warn!("{source}: {warning}");
    }
    Ok(playable)
}

pub(super) fn load_recording(path: &Path) -> Result<(Recording, Workload), Error> {
    let recording = recording::load(path)?;
    if recording.ending.is_none() {
        log::warn!("{} was cut short, so it plays to step {}", path.display(), recording.steps);
    }
    let workload = Workload::of_recording(&path.display().to_string(), &recording);
    Ok((recording, workload))
}
