//! Reads and saves a world's file together with its effects' files, which the world names from its own folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::Content;
use super::guard::{Guard, WriteError, place_of};
use super::native::world::{self, Ancestors, EffectSource};
use super::outputs::Outputs;
use super::{Problem, Source, YAxis, files, presets, save, text};
use crate::effect::Effect;
use crate::world::World;

/// What a place of the world at `path` means by `name`.
pub(crate) fn source_of(name: &str, path: Option<&Path>) -> Source {
    if let Some(preset) = presets::find(name) {
        Source::Preset(preset)
    } else if name == presets::BLANK.name {
        Source::Preset(&presets::BLANK)
    } else {
        Source::File(path.map_or(name.into(), |path| files::beside(path, name)))
    }
}

/// Decodes a world's text. Invalid bytes are allowed inside saved matter, whose reader reports them as damage.
pub(super) fn decode(bytes: &[u8]) -> Result<String, Problem> {
    text::decode_exactly(bytes).or_else(|problem| {
        let (text, _) = text::decode(bytes, None);
        if world::has_outside_blocks(&text, char::REPLACEMENT_CHARACTER) { Err(problem) } else { Ok(text.into()) }
    })
}

pub(crate) fn read(text: &str, path: Option<&Path>, y_axis: Option<YAxis>) -> Result<World, Problem> {
    read_with(text, &mut |name| read_effect(name, path, y_axis))
}

/// Reads a world whose `effects` do not come from files beside it.
pub(crate) fn read_with(text: &str, effects: &mut EffectSource<'_>) -> Result<World, Problem> {
    world::read(text, presets::effect_named, effects)
}

/// The text of a `world` that was edited from `base`, whose comments it keeps.
pub(super) fn to_text(world: &World, base: &World, ancestors: &Ancestors) -> String {
    world::to_text(world, base, ancestors, presets::effect_named)
}

/// The effect that a place of the world at `path` names.
pub(super) fn read_effect(name: &str, path: Option<&Path>, y_axis: Option<YAxis>) -> Result<Arc<Effect>, Problem> {
    let source = source_of(name, path);
    let fault = |message| Problem { cause: source.path().map(Into::into), ..Problem::new(message) };
    let Some(file) = source.path() else { return source.load(y_axis).map(Arc::new).map_err(|error| error.problem) };
    if path.is_some_and(|path| same_file::is_same_file(path, file).unwrap_or(false)) {
        return Err(Problem::new("a world cannot place itself"));
    } else if !file.exists() && !name.contains('.') {
        let hint = crate::effect::rules::suggest(name, presets::ALL.iter().map(|preset| preset.name));
        return Err(fault(format!("\"{name:.48}\" is neither a file nor a preset; {hint}")));
    } else if !file.is_file() {
        return Err(fault(format!("{} {}", file.display(), files::why_no_file(file))));
    }
    source.load(y_axis).map(Arc::new).map_err(|error| fault(error.to_string()))
}

/// A world, with what a save needs in order to keep its comments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Edited {
    /// Its places and its blocks name their effects as keys of `sources`.
    pub world: World,
    pub sources: BTreeMap<String, Source>,
    pub base: Arc<World>,
    pub ancestors: Ancestors,
}

impl Edited {
    pub fn unchanged(world: Arc<World>, path: Option<&Path>) -> Self {
        let sources = world.effects.keys().map(|name| (name.clone(), source_of(name, path))).collect();
        Self { world: World::clone(&world), sources, ancestors: Ancestors::own(&world), base: world }
    }

    /// The world's text, with each effect under the new name that `names` gives it.
    fn text_with(&self, names: &BTreeMap<&String, String>) -> String {
        let mut world = self.world.clone();
        for place in &mut world.places {
            place.effect = names[&place.effect].clone();
        }
        for block in &mut world.matter {
            block.effect = names[&block.effect].clone();
        }
        world.effects = names.iter().map(|(&name, new)| (new.clone(), self.world.effects[name].clone())).collect();
        to_text(&world, &self.base, &self.ancestors)
    }

    /// The world's text, with absolute paths for its effects.
    pub fn rooted_text(&self) -> String {
        let names = self.sources.iter().map(|(name, source)| (name, source.rooted_name().unwrap_or(name.clone())));
        self.text_with(&names.collect())
    }

    /// Writes the world, and returns its text. An effect that is not in its folder is copied there, under a new name.
    /// Every file is named and checked before any is written.
    pub fn save(&self, to: &Path, guard: &Guard) -> Result<String, WriteError> {
        let target = place_of(to);
        let mut outputs = Outputs::default();
        let mut names = BTreeMap::new();
        for (name, source) in &self.sources {
            let Some(path) = source.path() else {
                names.insert(name, name.clone());
                continue;
            };
            let inside = place_of(path).strip_prefix(files::folder_of(&target)).map(Path::to_owned).ok();
            let file = match inside {
                Some(inside) if path.is_file() && inside.to_str().is_some() => inside,
                _ => plan_copy(&self.world.effects[name], path, &target, &mut outputs)?,
            };
            let file = file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            let name_finds_file = place_of(&files::beside(to, name)) == place_of(path) && Path::new(name).is_relative();
            let new_name = if name_finds_file && presets::find(name).is_none() {
                name.clone()
            } else if presets::find(&file).is_some() {
                // Without the dot, the name would mean the preset.
                format!("./{file}")
            } else {
                file
            };
            names.insert(name, new_name);
        }
        let text = self.text_with(&names);
        outputs.add_text(to, text.clone());
        outputs.write(guard)?;
        Ok(text)
    }
}

/// Finds the first name beside a `world` under which an `effect` has been copied already, or can be without replacing
/// anything. A new copy is added to the `outputs`.
fn plan_copy(effect: &Effect, from: &Path, world: &Path, outputs: &mut Outputs) -> Result<PathBuf, WriteError> {
    let stem = from.file_stem().unwrap_or_default().to_string_lossy();
    for number in 1.. {
        let name = PathBuf::from(format!("{stem}-{number}.toml"));
        let (_, copy) = save::plan(effect, Some(from), &world.with_file_name(&name))?;
        let is_taken = |path: &Path| path == world || outputs.paths().any(|other| other == path);
        if copy.paths().any(is_taken) {
            continue;
        }
        if copy.is_on_disk() {
            return Ok(name);
        }
        if copy.paths().all(|path| path.symlink_metadata().is_err()) {
            outputs.append(copy);
            return Ok(name);
        }
    }
    unreachable!("the names never run out")
}

/// Whether a file holds something that a saved world must not replace, even when replacing is allowed.
pub(crate) fn holds_other_work(path: &Path) -> bool {
    let content = Content::of(&files::read_start(path, files::MAX_EFFECT_BYTES).unwrap_or_default());
    content.is_input() && content != Content::World
}
