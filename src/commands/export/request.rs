//! An export whose flags agree, with what they name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::{Background, Form, Options};
use super::palette::FixedPalette;
use super::sustain::{sustained, sustained_moment};
use crate::commands::error::Error;
use crate::commands::scene::Workload;
use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::format::files::{folder_of, has_extension};
use crate::format::guard::{Guard, WriteError};
use crate::format::recording::Recording;
use crate::math::{STEP_SECONDS, steps_in};
use crate::world::playable::Playable;

/// The usual length of an export of an endless effect, in the effect's own time.
pub(super) const ENDLESS_SECONDS: f64 = 3.0;

#[derive(Clone)]
pub(crate) struct ExportRequest {
    /// For a recording, this is an empty effect that has only the look.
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
    pub fn new(mut playable: Playable, mut options: Options, mut inputs: Vec<PathBuf>) -> Result<Self, Error> {
        let form = options.checked_form()?;
        options.aiming.check(&playable)?;
        if options.directions.is_some() && playable.world().is_some() {
            return Err(Error::Usage("--directions turns one effect, and not a world".into()));
        }
        if options.looped && form != Form::Still {
            playable = made_endless(playable, &mut options);
        }
        let look = &mut playable.about_mut().look;
        *look = look.with_glow(!options.no_glow);
        if options.pixel_art {
            look.bloom = 0.0;
        }
        let usual = if form == Form::Gif { Background::Color(look.background) } else { Background::Transparent };
        let background = options.background.unwrap_or(usual);

        let palette = options.palette.as_deref().map(FixedPalette::read).transpose()?;
        let is_transparent_gif = form == Form::Gif && background == Background::Transparent;
        if is_transparent_gif && palette.as_ref().is_some_and(FixedPalette::is_full) {
            return Err(Error::Usage("a transparent GIF has room for only 255 colours of --palette".into()));
        }
        inputs.extend(options.palette.iter().map(PathBuf::from));
        Ok(Self { playable, recording: None, form, background, palette, guard: options.force.guard(inputs), options })
    }

    /// The files that the export writes. Of numbered frames, only the first is listed.
    pub fn first_outputs(&self) -> Vec<PathBuf> {
        let path = &self.options.output;
        match self.form {
            Form::Frames if has_extension(path, &["png"]) => {
                vec![format!("{}_0000.png", path.with_extension("").display()).into()]
            }
            Form::Frames => vec![path.join("frame_0000.png")],
            Form::Sheet => {
                let is_named = path.extension().is_some_and(|extension| extension != "json");
                let image = if is_named { path.clone() } else { path.with_extension("png") };
                vec![image, path.with_extension("json")]
            }
            Form::Still | Form::Gif | Form::Apng => vec![path.clone()],
        }
    }

    pub fn make_folder(&self) -> Result<(), WriteError> {
        let folder = folder_of(&self.options.output);
        std::fs::create_dir_all(folder).map_err(|error| WriteError::Io(folder.into(), error))
    }

    pub fn of_recording(recording: Recording, mut options: Options, path: &Path) -> Result<Self, Error> {
        let fixed = [
            ("--seed", options.pool.seed.is_some()),
            ("--max-particles", options.pool.max_particles.is_some()),
            ("--angle, --scale and --target", options.aiming.aim() != Aim::default()),
            ("--loop", options.looped),
            ("--directions", options.directions.is_some()),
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

/// Makes an effect that ends endless, by sustaining it at the moment `--at`, and then clears that flag. A world, an
/// endless effect and one with nothing to sustain are returned as they are.
fn made_endless(playable: Playable, options: &mut Options) -> Playable {
    let Playable::Effect(effect) = &playable else { return playable };
    if effect.is_endless() {
        return playable;
    }
    let period = options.given_seconds().map_or(ENDLESS_SECONDS, |seconds| seconds * options.speed());
    let period = steps_in(period).max(1) as f32 * STEP_SECONDS;
    let moment = options.at.map(|at| at as f32).or(sustained_moment(effect));
    let Some(endless) = moment.and_then(|moment| sustained(effect, moment, period)) else { return playable };
    options.at = None;
    endless.into()
}
