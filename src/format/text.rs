//! Bytes to text, as editors on any system save it.

use super::Problem;

/// Reads UTF-8, keeping any byte-order mark, or UTF-16 that has one.
pub(super) fn decode(bytes: &[u8]) -> Result<String, Problem> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| Problem::new("is not valid UTF-16; save it as UTF-8"))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        _ => match str::from_utf8(bytes) {
            Ok(text) => Ok(text.to_owned()),
            Err(error) => Err(Problem::new("is not UTF-8 text; save it as UTF-8").at(bytes, error.valid_up_to())),
        },
    }
}
