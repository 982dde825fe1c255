//! The only colours that an export may use.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use glam::Vec3;

use crate::commands::error::Error;
use crate::effect::color::{Rgba, to_oklab};
use crate::format::palette;

const MAX_COLORS: usize = 256;

/// Each colour with its place in Oklab, where distance matches the difference that the eye sees.
#[derive(Clone, Debug)]
pub(crate) struct FixedPalette(Vec<([u8; 3], Vec3)>);

impl FixedPalette {
    pub fn is_path(text: &str) -> bool {
        Path::new(text).is_file() || text.contains(['.', '/', '\\'])
    }

    /// A list of colours, or else the name of a file.
    pub fn read(text: &str) -> Result<Self, Error> {
        let is_path = Self::is_path(text);
        let colors = if is_path {
            palette::load(Path::new(text)).map_err(|error| Error::Impossible(format!("--palette: {error}")))?
        } else {
            parse_list(text)?
        };

        let mut distinct = BTreeSet::new();
        for color in colors {
            distinct.insert(color);
            if distinct.len() > MAX_COLORS {
                break;
            }
        }
        let fits = distinct.len() <= MAX_COLORS;
        if !fits || distinct.is_empty() {
            let message = format!(
                "--palette needs from 1 to {MAX_COLORS} colours, and `{text:.48}` has {}",
                if fits { "none" } else { "more" }
            );
            return Err(if is_path { Error::Impossible(message) } else { Error::Usage(message) });
        }
        Ok(Self(distinct.into_iter().map(|color| (color, to_oklab(color))).collect()))
    }

    /// Whether a GIF's own palette would have no place left for clear pixels.
    pub fn is_full(&self) -> bool {
        self.0.len() == MAX_COLORS
    }

    /// Gives each pixel that is not clear the nearest colour.
    pub fn apply(&self, straight: &mut [[u8; 4]]) {
        let mut known = HashMap::new();
        for [color @ .., _] in straight.iter_mut().filter(|pixel| pixel[3] > 0) {
            *color = *known.entry(*color).or_insert_with(|| self.nearest(*color));
        }
    }

    fn nearest(&self, color: [u8; 3]) -> [u8; 3] {
        let place = to_oklab(color);
        let distance = |other: &Vec3| other.distance_squared(place);
        let nearest = self.0.iter().min_by(|(_, a), (_, b)| distance(a).total_cmp(&distance(b)));
        nearest.map_or(color, |&(nearest, _)| nearest)
    }
}

/// Opaque colours between commas, semicolons or spaces.
fn parse_list(text: &str) -> Result<Vec<[u8; 3]>, Error> {
    let is_separator = |sign: char| sign == ',' || sign == ';' || sign.is_whitespace();
    let mut colors = Vec::new();
    for word in text.split(is_separator).filter(|word| !word.is_empty()) {
        let Some(Rgba([red, green, blue, u8::MAX])) = Rgba::parse(word) else {
            return Err(Error::Usage(format!(
                "--palette: `{word:.24}` is neither an opaque colour such as #102030 nor a palette's file"
            )));
        };
        colors.push([red, green, blue]);
    }
    Ok(colors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mangled_list_is_refused_by_name_or_gives_only_its_own_colours() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..crate::testing::soak(1000) {
            let bytes = crate::format::tests::mangle(b"#102030, a0b0c0;#fe1 #000000ff", rng);
            match FixedPalette::read(&String::from_utf8_lossy(&bytes)) {
                Err(error) => assert!(error.to_string().starts_with("--palette"), "{error}"),
                Ok(palette) => {
                    let mut pixel = [[rng.u8(..), rng.u8(..), rng.u8(..), 9]];
                    palette.apply(&mut pixel);
                    assert!(palette.0.iter().any(|color| color.0 == pixel[0][..3]) && pixel[0][3] == 9);
                }
            }
        }
    }
}
