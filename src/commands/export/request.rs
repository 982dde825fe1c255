//! An export whose flags agree, with what they name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::{Background, Form, Options};
use super::palette::FixedPalette;
use crate::commands::error::Error;
use crate::commands::scene::Workload;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::format::guard::Guard;
use crate::format::recording::Recording;
use crate::world::playable::Playable;

#[derive(Clone)]
pub(crate) struct ExportRequest {
    /// Of a recording, it has only the look.
    pub playable: Playable,
    pub recording: Option<Arc<Recording>>,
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
        Ok(Self { playable, recording: None, form, background, palette, guard: options.force.guard(inputs), options })
    }

    pub fn of_recording(recording: Recording, mut options: Options, path: &Path) -> Result<Self, Error> {
        let fixed = [
            ("--seed", options.pool.seed.is_some()),
            ("--max-particles", options.pool.max_particles.is_some()),
            ("--angle, --scale and --target", options.aiming.aim() != Aim::default()),
            ("--loop", options.looped),
        ];
        if let Some((flag, _)) = fixed.into_iter().find(|(_, is_given)| *is_given) {
            return Err(Error::Usage(format!("a recording plays as it was recorded, so leave {flag} out")));
        }
        options.pool.seed = Some(recording.seed);
        options.pool.max_particles = Some(recording.capacity);
        let about = Workload::of_recording("", &recording).effect.about.clone();
        let request = Self::new(Effect { about, ..Effect::default() }.into(), options, vec![path.into()])?;
        Ok(Self { recording: Some(Arc::new(recording)), ..request })
    }
}
