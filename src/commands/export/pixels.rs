//! From the renderer's pixels, which are premultiplied, to those that a file is to have.

use super::options::{Alpha, Background};
use super::request::ExportRequest;
use crate::effect::color::unpremultiply;

/// In pixel art, a pixel is clear if all of its channels are below this.
const SOLID_FROM: u8 = 128;

pub(super) fn finish(pixels: &mut [[u8; 4]], ExportRequest { options, background, palette, .. }: &ExportRequest) {
    let is_straight = options.alpha == Alpha::Straight;
    if options.pixel_art {
        let ground = if let Background::Color(color) = background { color.0 } else { [0; 4] };
        for pixel in pixels.iter_mut() {
            *pixel = solid(*pixel).unwrap_or(ground);
        }
    } else if *background == Background::Transparent && (is_straight || palette.is_some()) {
        for pixel in pixels.iter_mut() {
            *pixel = unpremultiply(*pixel);
        }
    }
    if let Some(palette) = palette {
        palette.apply(pixels);
        if !is_straight {
            premultiply(pixels);
        }
    }
}

/// Multiplies each colour by its alpha, and rounds to the nearest.
fn premultiply(pixels: &mut [[u8; 4]]) {
    for [color @ .., alpha] in pixels {
        *color = color.map(|channel| ((u32::from(channel) * u32::from(*alpha) + 127) / 255) as u8);
    }
}

/// A pixel made opaque, or `None` if it is too faint. A pixel that covers the background keeps its own colour.
/// Additive light keeps the colour that it has over black.
fn solid(pixel: [u8; 4]) -> Option<[u8; 4]> {
    let [red, green, blue, _] = if pixel[3] >= SOLID_FROM { unpremultiply(pixel) } else { pixel };
    pixel.into_iter().any(|channel| channel >= SOLID_FROM).then_some([red, green, blue, u8::MAX])
}
