mod designer;
mod frames;
pub(crate) mod generate;
mod guard;
mod images;
mod manual;
mod materials;
mod matter;
mod native;
mod recording;
mod saving;
mod unsaved;
mod worlds;

pub(crate) use designer::one_sprite;
pub(crate) use generate::{mangle, random_effect};
