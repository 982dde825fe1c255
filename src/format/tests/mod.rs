mod designer;
mod generate;
mod manual;
mod native;
mod recording;
mod saving;

pub(crate) use designer::one_sprite;
pub(crate) use generate::random_effect;
