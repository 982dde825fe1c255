//! Bytes to text, as editors on any system save it.

use std::borrow::Cow;

#[cfg(not(sparkbox_runtime))]
use encoding_rs::{Encoding, UTF_8};

use super::error::Problem;

/// Goes by a byte-order mark, or else by the encoding that the file `declares`, or else takes UTF-8. With the
/// text comes the name of its encoding, if bytes that were not valid in it had to be replaced.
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

/// For a file that may be saved again, and so must lose nothing. It keeps a UTF-8 byte-order mark.
pub(super) fn decode_exactly(bytes: &[u8]) -> Result<String, Problem> {
    const MARK: &str = "\u{feff}";
    match decode(bytes, None) {
        (text, None) => Ok([if bytes.starts_with(MARK.as_bytes()) { MARK } else { "" }, &text].concat()),
        (text, Some(encoding)) => {
            let problem = Problem::new(format!("is not {encoding} text; save it as UTF-8"));
            Err(problem.at(&*text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)))
        }
    }
}

/// Reads JSON whose `format` is this one.
pub(crate) fn versioned_json<T: serde::de::DeserializeOwned>(bytes: &[u8], format: u64) -> Result<T, Problem> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u64,
    }
    let (text, damaged) = (decode(bytes, None).0, |error| Problem::new(format!("is damaged: {error}")));
    match serde_json::from_str::<Version>(&text).map_err(damaged)?.format {
        found if found == format => serde_json::from_str(&text).map_err(damaged),
        other => Err(Problem::new(format!("has format {other}, and this sparkbox reads {format}"))),
    }
}
