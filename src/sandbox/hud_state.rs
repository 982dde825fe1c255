//! What the HUD remembers between frames.

use super::toolbar::Toolbar;
use crate::effect::{Effect, Origin};
use crate::format::Source;
use crate::gpu::canvas::Rect;
use crate::sandbox::hud::meter::Meter;
use crate::sandbox::hud::notice::Notice;
use crate::sandbox::hud::picker::Picker;
use crate::sandbox::hud::strip::Strip;

pub(crate) struct Hud {
    pub meter: Meter,
    pub notice: Notice,
    /// Where they were last drawn.
    pub figures: Rect,
    pub strip: Strip,
    pub picker: Picker,
    pub toolbar: Toolbar,
    pub is_shown: bool,
    pub shows_hint: bool,
    pub shows_help: bool,
}

impl Hud {
    pub fn new(is_shown: bool, shows_hint: bool) -> Self {
        Self {
            meter: Meter::new(),
            notice: Notice::new(),
            figures: Rect::default(),
            strip: Strip::new(),
            picker: Picker::default(),
            toolbar: Toolbar::new(),
            is_shown,
            shows_hint,
            shows_help: false,
        }
    }

    /// Says that an effect has been loaded and, of an import, how it was read.
    pub fn introduce(&mut self, source: &Source, effect: &Effect) {
        log::info!("loaded {source}");
        effect.warnings.iter().for_each(|warning| log::warn!("{source}: {warning}"));
        let how = if effect.origin == Origin::Import { &effect.about.description[..] } else { "" };
        self.notice.tell(format_args!("Loaded {source}\n{how}\n{}", effect.warnings.join("\n")));
    }
}
