//! Bytes to text, as editors on any system save it.

use std::borrow::Cow;

#[cfg(not(sparkbox_runtime))]
use encoding_rs::{Encoding, UTF_8};

use super::error::Problem;

/// Takes the encoding from a byte-order mark, or else from what the file `declares`, or else uses UTF-8. If invalid
/// bytes had to be replaced, the name of the encoding is returned with the text.
#[cfg(not(sparkbox_runtime))]
pub(super) fn decode<'a>(bytes: &'a [u8], declares: Option<&str>) -> (Cow<'a, str>, Option<&'static str>) {
    // A declaration that could be read without a mark is not in UTF-16, whatever it says.
    let declared = declares.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let (text, encoding, has_replaced) = declared.map_or(UTF_8, Encoding::output_encoding).decode(bytes);
    (text, has_replaced.then(|| encoding.name()))
}

/// A game's runtime reads only UTF-8.
#[cfg(sparkbox_runtime)]
pub(super) fn decode<'a>(bytes: &'a [u8], _: Option<&str>) -> (Cow<'a, str>, Option<&'static str>) {
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    let replaced = matches!(text, Cow::Owned(_)).then_some("UTF-8");
    (text, replaced)
}

/// Decodes a file that may be saved again, and so must lose nothing. A UTF-8 byte-order mark is kept.
pub(super) fn decode_exactly(bytes: &[u8]) -> Result<String, Problem> {
    const MARK: &str = "\u{feff}";
    match decode(bytes, None) {
        (text, None) => {
            let mark = if bytes.starts_with(MARK.as_bytes()) { MARK } else { "" };
            Ok([mark, &text].concat())
        }
        (text, Some(encoding)) => {
            let problem = Problem::new(format!("is not {encoding} text; save it as UTF-8"));
            Err(problem.at(&*text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)))
        }
    }
}

/// Reads JSON, and refuses it unless its `format` key has the given value.
pub(crate) fn versioned_json<T: serde::de::DeserializeOwned>(bytes: &[u8], format: u64) -> Result<T, Problem> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u64,
    }
    let (text, _) = decode(bytes, None);
    let damaged = |error| Problem::new(format!("is damaged: {error}"));
    match serde_json::from_str::<Version>(&text).map_err(damaged)?.format {
        found if found == format => serde_json::from_str(&text).map_err(damaged),
        other => Err(Problem::new(format!("has format {other}, and this sparkbox reads {format}"))),
    }
}
