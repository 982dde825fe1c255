//! `sparkbox export` and `sparkbox convert`.

use super::{arguments, output};
use crate::error::Error;
use crate::export::{self, Request};
use crate::format::{Source, save};
use crate::interrupt::Interrupt;

pub(super) fn run(arguments: &arguments::Export, interrupt: &Interrupt) -> Result<(), Error> {
    let mut effect = output::load(&Source::named(&arguments.effect), &arguments.import)?;
    effect.about.look = effect.about.look.with_glow(!arguments.no_glow);
    let request = Request {
        size: arguments.size,
        view: arguments.view,
        fps: arguments.fps,
        seconds: arguments.seconds,
        at: arguments.at,
        looped: arguments.looped,
        background: arguments.background,
        alpha: arguments.alpha,
        config: arguments.pool.config(),
        existing: arguments.force.existing(),
        ..Request::new(effect, arguments.output.clone(), arguments.form)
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

pub(super) fn convert(arguments: &arguments::Convert) -> Result<(), Error> {
    let source = Source::named(&arguments.effect);
    let effect = output::load(&source, &arguments.import)?;
    let saved = save::save(&effect, source.path(), &arguments.output, arguments.force.existing())?;
    let textures: String = saved.images.keys().map(|name| format!(", with {name}")).collect();
    output::print(format_args!("wrote {}{textures}", arguments.output.display()))
}
