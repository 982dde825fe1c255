//! `sparkbox export` and `sparkbox convert`.

use std::path::Path;

use super::{arguments, output};
use crate::commands::error::Error;
use crate::commands::export::{self, ExportRequest, Form};
use crate::format::files::has_extension;
use crate::format::worlds::Edited;
use crate::format::{Source, save};
use crate::platform::interrupt::Interrupt;
use crate::world::playable::Playable;

pub(super) fn run(arguments: &arguments::ExportFlags, interrupt: &Interrupt) -> Result<(), Error> {
    let options = &arguments.options;
    match options.checked_form()? {
        Form::Frames => {}
        Form::Gif => warn_of_name(&options.output, &["gif"]),
        Form::Apng => warn_of_name(&options.output, &["png", "apng"]),
        Form::Still | Form::Sheet => warn_of_name(&options.output, &["png", "json"]),
    }
    let source = Source::named(&arguments.effect);
    let request = if let Some(path) = source.path().filter(|_| source.is_recording()) {
        ExportRequest::of_recording(output::load_recording(path)?.0, options.clone(), path)?
    } else {
        let playable = output::load(&source, &arguments.import)?;
        source.check_target(&playable, options.aiming.aim())?;
        let inputs = source.all_files(&playable);
        ExportRequest::new(playable, options.clone(), inputs)?
    };

    let bar = output::progress("frames", 1);
    let exported = export::run(&request, interrupt, |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    })?;
    drop(bar);
    exported.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    output::print(exported.summary)
}

pub(super) fn convert(arguments: &arguments::ConvertFlags) -> Result<(), Error> {
    let source = Source::named(&arguments.effect);
    let playable = output::load(&source, &arguments.import)?;
    warn_of_name(&arguments.output, &["toml"]);
    let guard = arguments.force.guard(source.all_files(&playable));
    let mut textures = String::new();
    match playable {
        Playable::Effect(effect) => {
            let saved = save::save(&effect, source.path(), &arguments.output, &guard)?;
            textures.extend(saved.images.keys().map(|name| format!(", with {name}")));
        }
        Playable::World(world) => _ = Edited::unchanged(world, source.path()).save(&arguments.output, &guard)?,
    }
    output::print(format_args!("wrote {}{textures}", arguments.output.display()))
}

fn warn_of_name(path: &Path, fitting: &[&str]) {
    if path.extension().is_some() && !has_extension(path, fitting) {
        log::warn!("{} will be a {} file, whatever its name", path.display(), fitting[0].to_uppercase());
    }
}
