//! Keeps `docs/effects.md` true. `SPARKBOX_BLESS=1 cargo test manual` rewrites its tables of keys.

use std::fs;

use crate::effect::emitter::Emitter;
use crate::effect::schema::{Field, Group, Key, Record};
use crate::effect::sprite::Builtin;
use crate::effect::{About, Effect};
use crate::format::native::write::literal;
use crate::workers::{Config, Simulation};

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/effects.md");
const KEYS: &str = "\n## Keys\n";

fn rows(record: &mut dyn Record, prefix: &str, group: Option<Group>) -> String {
    let keys = record.keys().iter().zip(record.fields());
    keys.filter(|(key, _)| group.is_none_or(|group| key.group == group))
        .map(|(key, field)| row(key, field, prefix))
        .collect()
}

fn row(key: &Key, field: Field<'_>, prefix: &str) -> String {
    let (default, field) = match field {
        Field::Optional(optional) => (Some("none".to_owned()), optional.insert()),
        field => (None, field),
    };
    let name = format!("{prefix}{}", key.name);
    let short = |limit: &f32| if limit.abs() >= 1e6 { format!("{}M", limit / 1e6) } else { limit.to_string() };
    let limits = format!("{} to {}", short(key.limits.start()), short(key.limits.end()));
    let line = |sort: &str, default: String| {
        format!("| `{name}` | {sort} | {} | {default} | {} |\n", key.unit.symbol(), key.help)
    };
    // The triggers have the same keys, which are listed under the last.
    let inner = |record: &mut dyn Record| match key.name {
        "on_death" | "on_impact" | "on_arrive" => String::new(),
        "on_path" => rows(record, "on_*.", None),
        _ => rows(record, &format!("{name}."), None),
    };
    let sort = match field {
        Field::Record(record) => return line("table", default.unwrap_or_default()) + &inner(record),
        Field::List(list) => return line("list of tables", "none".into()) + &inner(list.append()),
        Field::Flag(_) => "flag".into(),
        Field::Count(_) => format!("whole, {limits}"),
        Field::Number(_) => format!("number, {limits}"),
        Field::Span(_) => format!("range, {limits}"),
        Field::Vector(_) => format!("vector, {limits}"),
        Field::Curve(_) => format!("curve, {limits}"),
        Field::Points(_) => format!("list of vectors, {limits}"),
        Field::Frames(_) => format!("whole, or a list, {limits}"),
        Field::Text(_) | Field::Emitter(_) => "text".into(),
        Field::Image(_) if key.name == "mask" => "a file".into(),
        Field::Image(_) if key.name != "sprite" => "as `sprite`".into(),
        Field::Image(_) => format!("{}, or a file", Builtin::NAMES.join(", ")),
        Field::Color(_) => "colour".into(),
        Field::Gradient(_) => "gradient".into(),
        Field::Palette(_) => "list of colours".into(),
        Field::Channels(_) => format!("channels, {limits}"),
        Field::Choice(ref choice) => choice.names().join(", "),
        Field::Optional(_) => unreachable!("no key is optional twice"),
    };
    line(&sort, default.or_else(|| literal(field).map(|value| format!("`{value}`"))).unwrap())
}

#[test]
fn the_manual_lists_every_key_as_it_is() {
    let table = |title: &str, rows: String| {
        format!("\n### {title}\n\n| Key | Value | Unit | Default | Meaning |\n|---|---|---|---|---|\n{rows}")
    };
    let mut expected = table("The effect", rows(&mut About::default(), "", None));
    for group in [Group::Emit, Group::Move, Group::Look, Group::Trigger] {
        expected += &table(&format!("Emitter keys: {group:?}"), rows(&mut Emitter::default(), "", Some(group)));
    }
    let manual = fs::read_to_string(MANUAL).unwrap().replace("\r\n", "\n");
    let (prose, listed) = manual.split_once(KEYS).unwrap();
    if std::env::var_os("SPARKBOX_BLESS").is_some() {
        fs::write(MANUAL, [prose, KEYS, &expected].concat()).unwrap();
    }
    assert!(listed == expected, "the keys in docs/effects.md are out of date; see the top of this file");
}

#[test]
fn the_manuals_examples_play() {
    let manual = [MANUAL.into(), MANUAL.replace("effects.md", "aiming.md")]
        .map(|page| fs::read_to_string(page).unwrap())
        .concat();
    let examples: Vec<_> = manual.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        let blank = crate::effect::sprite::Image::new(8, 8, vec![[255; 4]; 64]);
        let effect: Effect = crate::format::native::read(example, &mut |_| Ok(blank.clone().into())).unwrap();
        assert!(Simulation::playing(&effect, Config::small()).after(60).counts().born > 0, "{example}");
    }
}
