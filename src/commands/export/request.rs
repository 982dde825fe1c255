//! An export whose flags agree, with what they name.

use std::path::PathBuf;

use super::options::{Background, Form, Options};
use super::palette::FixedPalette;
use crate::commands::error::Error;
use crate::format::guard::Guard;
use crate::world::playable::Playable;

#[derive(Clone)]
pub(crate) struct ExportRequest {
    pub playable: Playable,
    pub options: Options,
    pub form: Form,
    pub background: Background,
    pub palette: Option<FixedPalette>,
    pub guard: Guard,
}

impl ExportRequest {
    /// `inputs` are the files that `playable` was read from.
    pub fn new(mut playable: Playable, options: Options, mut inputs: Vec<PathBuf>) -> Result<Self, Error> {
        let form = options.checked_form()?;
        options.aiming.check(&playable)?;
        let look = &mut playable.about_mut().look;
        *look = look.with_glow(!options.no_glow);
        if options.pixel_art {
            look.bloom = 0.0;
        }
        let usual = if form == Form::Gif { Background::Color(look.background) } else { Background::Transparent };
        let background = options.background.unwrap_or(usual);

        let palette = options.palette.as_deref().map(FixedPalette::read).transpose()?;
        if (form, background) == (Form::Gif, Background::Transparent)
            && palette.as_ref().is_some_and(FixedPalette::is_full)
        {
            return Err(Error::Usage("a transparent GIF has room for only 255 colours of --palette".into()));
        }
        inputs.extend(options.palette.iter().map(PathBuf::from));
        Ok(Self { playable, form, background, palette, guard: options.force.guard(inputs), options })
    }
}
