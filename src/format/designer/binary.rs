//! Apple's binary property list, as Xcode packages one. Only the top dictionary's plain values are
//! read, so references that loop or multiply are never followed.

use base64::Engine;

use super::MAX_BYTES;
use super::settings::{Dialect, Settings};

pub(super) const MAGIC: &[u8] = b"bplist0";

fn integer(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

struct List<'a> {
    bytes: &'a [u8],
    offsets: &'a [u8],
    offset_size: usize,
}

pub(super) fn read(bytes: &[u8]) -> Option<Settings> {
    let trailer: &[u8; 32] = bytes.last_chunk()?;
    let reference_size = usize::from(trailer[7]).max(1);
    let offsets = bytes.get(usize::try_from(integer(&trailer[24..])).ok()?..)?;
    let list = List { bytes, offsets, offset_size: usize::from(trailer[6]).max(1) };

    let mut settings = Settings::new(Dialect::Cocos);
    let top = list.object(&trailer[16..24])?;
    if top.first()? >> 4 != 0xd {
        return Some(settings);
    }
    let references = body(top, 2 * reference_size)?;
    let (keys, values) = references.split_at(references.len() / 2);
    let mut total = 0;
    for (key, value) in keys.chunks(reference_size).zip(values.chunks(reference_size)) {
        let (key, value) = (as_text(list.object(key)?)?, as_text(list.object(value)?)?);
        total += key.len() + value.len();
        settings.set(&key, value, None).ok().filter(|()| total <= 2 * MAX_BYTES)?;
    }
    Some(settings)
}

impl List<'_> {
    /// The bytes from the start of an object on.
    fn object(&self, reference: &[u8]) -> Option<&[u8]> {
        let offset = self.offsets.chunks_exact(self.offset_size).nth(usize::try_from(integer(reference)).ok()?)?;
        self.bytes.get(usize::try_from(integer(offset)).ok()?..)
    }
}

/// The content of an object whose marker counts items of `item_size` bytes.
fn body(object: &[u8], item_size: usize) -> Option<&[u8]> {
    let (count, start) = match object.first()? & 0xf {
        0xf => {
            let width = 1 << (object.get(1)? & 3);
            (usize::try_from(integer(object.get(2..2 + width)?)).ok()?, 2 + width)
        }
        count => (usize::from(count), 1),
    };
    object[start..].get(..count.checked_mul(item_size)?)
}

/// A value as the XML form would write it. Anything nested is blank.
fn as_text(object: &[u8]) -> Option<String> {
    let (&marker, rest) = object.split_first()?;
    Some(match marker {
        0x08 | 0x09 => (marker == 0x09).to_string(),
        0x10..=0x13 => integer(rest.get(..1 << (marker & 3))?).cast_signed().to_string(),
        0x22 => f32::from_be_bytes(*rest.first_chunk()?).to_string(),
        0x23 => f64::from_be_bytes(*rest.first_chunk()?).to_string(),
        0x40..=0x4f => base64::engine::general_purpose::STANDARD.encode(body(object, 1)?),
        0x50..=0x5f => String::from_utf8_lossy(body(object, 1)?).into(),
        0x60..=0x6f => {
            String::from_utf16_lossy(&body(object, 2)?.chunks(2).map(|unit| integer(unit) as u16).collect::<Vec<_>>())
        }
        _ => String::new(),
    })
}
