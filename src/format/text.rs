//! Bytes to text, as editors on any system save it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::error::Problem;

/// Goes by a byte-order mark, or else by the encoding that the file `declares`, or else takes UTF-8. With the
/// text comes the name of its encoding, if bytes that were not valid in it had to be replaced.
pub(super) fn decode<'a>(bytes: &'a [u8], declares: Option<&str>) -> (Cow<'a, str>, Option<&'static str>) {
    // A declaration that could be read without a mark is not in UTF-16, whatever it says.
    let declared = declares.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let (text, encoding, has_replaced) = declared.map_or(UTF_8, Encoding::output_encoding).decode(bytes);
    (text, has_replaced.then(|| encoding.name()))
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
