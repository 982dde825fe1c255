//! The two XML containers. A DOCTYPE is skipped: nothing that it declares or points to is ever read.

use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use super::settings::{Dialect, MAX_DEPTH, Settings};
use crate::format::Problem;
use crate::format::error::excerpt;

const MAX_ATTRIBUTES: usize = 64;

/// The encoding that a file's XML declaration names.
pub(super) fn declared_encoding(bytes: &[u8]) -> Option<String> {
    const HEADER_BYTES: usize = 256;
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(HEADER_BYTES)]);
    match quick_xml::Reader::from_str(start.trim_start()).read_event() {
        Ok(Event::Decl(declaration)) => Some(declaration.encoding()?.ok()?.into()),
        _ => None,
    }
}

pub(super) fn read(text: &str) -> Result<Settings, Problem> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut parser = Parser {
        settings: Settings::new(Dialect::Pex),
        setting_depth: 1,
        depth: 0,
        key: None,
        content: String::new(),
        line: 1,
    };
    let mut counted = 0;
    loop {
        let invalid = |what: &dyn std::fmt::Display, at: u64| {
            Problem::new(format!("not valid XML: {what}")).at(text, at as usize)
        };
        let event = reader.read_event().map_err(|error| invalid(&error, reader.error_position()))?;
        let position = text.len().min(reader.buffer_position() as usize);
        parser.line += text.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n').count();
        counted = position;
        match event {
            Event::Start(element) => parser.open(&element).map_err(|problem| problem.at(text, position))?,
            Event::End(element) => {
                parser.close(element.local_name().as_ref())?;
                // Whatever follows the root, such as an editor's padding, is ignored.
                if parser.depth == 0 {
                    return Ok(parser.settings);
                }
            }
            Event::Text(content) => parser.content += &content,
            Event::CData(content) => parser.content += &content,
            Event::GeneralRef(name) => match (name.resolve_char_ref(), resolve_predefined_entity(&name)) {
                (Ok(Some(character)), _) => parser.content.push(character),
                (_, Some(known)) => parser.content += known,
                _ => parser.content += &format!("&{};", &*name),
            },
            Event::Eof => return Err(invalid(&"the file ends too soon", position as u64)),
            _ => {}
        }
    }
}

struct Parser {
    settings: Settings,
    /// How many elements enclose a setting.
    setting_depth: usize,
    /// How many elements are open.
    depth: usize,
    /// The setting that the text being read belongs to.
    key: Option<String>,
    content: String,
    line: usize,
}

impl Parser {
    fn open(&mut self, element: &BytesStart<'_>) -> Result<(), Problem> {
        let name = element.local_name();
        let name: &str = name.as_ref();
        if self.depth == 0 {
            (self.settings.dialect, self.setting_depth) = match &name.to_lowercase()[..] {
                "plist" => (Dialect::Cocos, 2),
                "dict" => (Dialect::Cocos, 1),
                "particleemitterconfig" | "lanicaanimoparticles" => (Dialect::Pex, 1),
                _ => {
                    return Err(Problem::new(format!(
                        "is not a particle file: its root element is <{}>",
                        excerpt(name)
                    )));
                }
            };
        } else if self.depth == self.setting_depth && self.settings.dialect == Dialect::Pex {
            self.pex_setting(name, element)?;
        } else if self.depth == MAX_DEPTH {
            return Err(Problem::new(format!("is nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        self.content.clear();
        Ok(())
    }

    /// `<gravity x="1"/>` is the plist's `gravityx`, and `<speed value="1"/>` its `speed`.
    fn pex_setting(&mut self, name: &str, element: &BytesStart<'_>) -> Result<(), Problem> {
        self.key = Some(name.into());
        for attribute in element.attributes().take(MAX_ATTRIBUTES) {
            let attribute = attribute.map_err(|error| Problem::new(format!("not valid XML: {error}")).about(name))?;
            let part: &str = attribute.key.as_ref();
            let key = match (&name.to_lowercase()[..], &part.to_lowercase()[..]) {
                ("texture", "name") => "textureFileName".into(),
                ("texture", "data") => "textureImageData".into(),
                (_, "value") => name.into(),
                _ => format!("{name} {part}"),
            };
            let value = unescape(&attribute.value).map_or_else(|_| attribute.value.to_string(), String::from);
            self.settings.set(&key, value, Some(self.line))?;
            self.key = None;
        }
        Ok(())
    }

    fn close(&mut self, name: &str) -> Result<(), Problem> {
        self.depth -= 1;
        let content = std::mem::take(&mut self.content);
        if self.depth != self.setting_depth {
            return Ok(());
        }
        let value = match name {
            "key" if self.settings.dialect == Dialect::Cocos => {
                self.key = Some(content);
                return Ok(());
            }
            "true" | "false" => name.into(),
            _ => content,
        };
        if let Some(key) = self.key.take() {
            self.settings.set(&key, value, Some(self.line))?;
        }
        Ok(())
    }
}
