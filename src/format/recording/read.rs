//! Reads a recording a line at a time, of any format that has been released.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Vec3;

use super::budget::{Budget, MAX_LINE_BYTES};
use super::entry::{Entry, Event, FORMAT, Header};
use super::matter;
use crate::effect::baked::{BakeOptions, BakedEffect, RulesVersion};
use crate::effect::parts::{Attractor, FAR};
use crate::effect::sprite::Image;
use crate::format::content::Content;
use crate::format::error::{LoadError, Problem};
use crate::format::{files, images, native, worlds};
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::{Command, Hold, ItemId, Placement, TimedCommand};
use crate::sim::{Digest, EffectId, Hashes, MAX_CAPACITY};
use crate::world::body::BodyShape;
use crate::world::materials::Materials;
use crate::world::{Wall, WallBudget, World};

/// Within this, a force's arithmetic stays finite.
const FORCE_LIMITS: std::ops::RangeInclusive<f32> = 1e-3..=1e7;
/// How much to read of a file that is not a recording, in order to say what it is.
const SNIFF_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub seed: u64,
    pub capacity: usize,
    pub commands: Vec<TimedCommand>,
    pub steps: u64,
    /// `None` if the recording was cut short.
    pub ending: Option<Ending>,
}

/// The hashes that a recording's last step had.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ending {
    pub state: Digest,
    /// `None` in format 1.
    pub run: Option<Digest>,
}

impl Ending {
    /// Says how a replay that ended with the hashes `found` differs from the recorded run. `None` if they match.
    pub fn difference(self, found: Hashes) -> Option<String> {
        if found.state != self.state {
            return Some(format!("NOT the recorded {}", self.state));
        }
        let run = self.run.filter(|&run| run != found.run)?;
        Some(format!("but NOT the recorded run: its run hash is {}, not {run}", found.run))
    }
}

pub(crate) fn load(path: &Path) -> Result<Recording, LoadError> {
    File::open(path)
        .map_err(files::unreadable)
        .and_then(|file| read(BufReader::new(file)))
        .map_err(|problem| problem.in_file(path))
}

pub(crate) fn read(mut source: impl BufRead) -> Result<Recording, Problem> {
    let mut line = Vec::new();
    let mut number = 0;
    next_line(&mut source, &mut line, &mut number)?;
    let header = serde_json::from_slice::<Header>(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line));
    let Some(header) = header.ok().filter(|header| header.sparkbox == "recording") else {
        source.take(SNIFF_BYTES).read_to_end(&mut line).map_err(files::unreadable)?;
        return Err(Content::of(&line).not_a_recording());
    };
    let mut reader = EntryReader::new(&header).map_err(|problem| Problem { line: Some(number), ..problem })?;
    while next_line(&mut source, &mut line, &mut number)? {
        let taken = match serde_json::from_slice(&line) {
            Ok(entry) => reader.take(entry, line.len()),
            // A crash cut the last line short.
            Err(_) if !line.ends_with(b"\n") => break,
            Err(error) => Err(Problem::new(format!("is not a valid entry: {error:.200}"))),
        };
        taken.map_err(|problem| Problem { line: Some(number), ..problem })?;
    }
    Ok(reader.recording)
}

/// Reads the next line that is not blank, and counts lines in `number`. Returns false at the end.
fn next_line(source: &mut impl BufRead, line: &mut Vec<u8>, number: &mut usize) -> Result<bool, Problem> {
    loop {
        line.clear();
        *number += 1;
        let length = source.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', line).map_err(files::unreadable)?;
        if length > MAX_LINE_BYTES {
            return Err(Problem { line: Some(*number), ..files::too_large(MAX_LINE_BYTES) });
        } else if length == 0 || !line.trim_ascii().is_empty() {
            return Ok(length > 0);
        }
    }
}

struct EntryReader {
    recording: Recording,
    edition: RulesVersion,
    budget: Budget,
    images: Vec<Arc<Image>>,
    walls: Vec<Wall>,
    /// The decoded images, by a hash of their text. Format 1 wrote an image again at every reload.
    decoded: HashMap<u64, Arc<Image>>,
}

impl EntryReader {
    fn new(&Header { format, seed, capacity, .. }: &Header) -> Result<Self, Problem> {
        if format > FORMAT {
            return Err(Problem::new(format!(
                "is format {format}, from a newer sparkbox; this one reads up to format {FORMAT}"
            )));
        } else if format == 0 {
            return Err(Problem::new(format!("must be from 1 to {FORMAT}")).about("format"));
        } else if !(1..=MAX_CAPACITY).contains(&capacity) {
            return Err(Problem::new(format!("must be from 1 to {MAX_CAPACITY}")).about("capacity"));
        }
        Ok(Self {
            recording: Recording { seed, capacity, commands: Vec::new(), steps: 0, ending: None },
            edition: match format {
                1 => RulesVersion::First,
                2 => RulesVersion::Second,
                _ => RulesVersion::Current,
            },
            budget: Budget::new(),
            images: Vec::new(),
            walls: Vec::new(),
            decoded: HashMap::new(),
        })
    }

    fn take(&mut self, Entry { step, event }: Entry, bytes: usize) -> Result<(), Problem> {
        if !matches!(event, Event::Image { .. }) {
            self.budget.add_line(bytes).map_err(Problem::new)?;
        }
        if step < self.recording.steps && !matches!(event, Event::Rewind {}) {
            return Err(Problem::new("goes back in time").about("step"));
        }
        self.recording.steps = step;
        self.recording.ending = None;
        let command = match event {
            Event::Image { png } => return self.image(&png),
            Event::Load { effect, toml, images } => {
                Command::Load(EffectId::of_byte(effect), self.baked(effect, &toml, &images)?)
            }
            Event::Spawn { effect, at, aim } => {
                Command::Spawn(EffectId::of_byte(effect), finite_point(at)?, aim.try_into()?)
            }
            Event::Drag { to, steps } => Command::Drag { to: finite_point(to)?, steps },
            Event::Force { at, strength, radius } => Command::Force(Some(force_of(at, strength, radius)?)),
            Event::Release {} => Command::Force(None),
            Event::Silence { effect } => Command::Silence(EffectId::of_byte(effect)),
            Event::Wall { toml } => {
                self.walls.push(world_of(&toml)?.walls.pop().ok_or_else(|| Problem::new("has no wall"))?);
                return Ok(());
            }
            Event::Walls { numbers } => Command::Walls(self.grid(&numbers).map_err(Problem::new)?.map(Arc::new)),
            Event::Field { id, toml } => Command::Field(ItemId(id), world_of(&toml)?.fields.pop()),
            Event::Place { id, effect, at, every, aim } => Command::Place(
                ItemId(id),
                Some(Placement {
                    effect: EffectId::of_byte(effect),
                    at: finite_point(at)?,
                    aim: aim.try_into()?,
                    every,
                }),
            ),
            Event::Unplace { id } => Command::Place(ItemId(id), None),
            Event::Matter { runs, fills, played, bodies } => {
                let refuse = |message| Problem::new(message).about("matter");
                let edit = matter::replacement(runs, fills, played, bodies).map_err(refuse)?;
                self.budget.add_matter(&edit).map_err(refuse)?;
                Command::Matter(edit)
            }
            Event::Brush { effect, material, ends, radius } => {
                Command::Matter(matter::brush(effect, material, ends, radius).map_err(Problem::new)?)
            }
            Event::Materials { toml, own, effects } => Command::Materials(self.materials(&toml, &own, &effects)?),
            Event::Body { id, toml, origin } => Command::Body(ItemId(id), body_of(&toml, origin)?),
            Event::Hold { id, position, angle } => Command::Hold(Some(hold_of(id, position, angle)?)),
            Event::Unhold {} => Command::Hold(None),
            Event::ClearBelow { height } => Command::ClearBelow(height),
            Event::Rewind {} => {
                let commands = &mut self.recording.commands;
                commands.truncate(commands.partition_point(|timed| timed.step <= step));
                return Ok(());
            }
            Event::Clear {} => Command::Clear,
            Event::Restart {} => Command::Restart,
            Event::Mark {} => return Ok(()),
            Event::End { state_hash, run_hash } => {
                self.recording.ending = Some(ending_of(&state_hash, run_hash.as_deref())?);
                return Ok(());
            }
        };
        self.recording.commands.push(TimedCommand { step, command });
        Ok(())
    }

    fn materials(
        &mut self,
        toml: &str,
        own: &[String],
        effects: &BTreeMap<String, String>,
    ) -> Result<Arc<Materials>, Problem> {
        let mut effect = |name: &str| {
            let text = effects.get(name).ok_or("its effect was not recorded")?;
            native::read(text, &mut |_| Err(Problem::new("was not recorded"))).map_err(|problem| problem.message)
        };
        let table = native::world::materials::read_table(toml, own, &mut effect)?;
        self.budget.add_materials(&table).map_err(Problem::new)?;
        Ok(table)
    }

    fn grid(&mut self, numbers: &[usize]) -> Result<Option<WallGrid>, String> {
        let mut budget = WallBudget::default();
        let mut walls = Vec::new();
        for &number in numbers {
            let wall = self.walls.get(number).ok_or("a wall was not recorded")?;
            budget.add(wall)?;
            walls.push(wall.clone());
        }
        let grid = WallGrid::bake(walls);
        self.budget.add_walls(grid.as_ref())?;
        Ok(grid)
    }

    fn image(&mut self, png: &str) -> Result<(), Problem> {
        let hash = self.decoded.hasher().hash_one(png);
        if !self.decoded.contains_key(&hash) {
            let bytes = STANDARD.decode(png).map_err(|_| Problem::new("is not base64"));
            let image = bytes.and_then(|bytes| images::decode(&bytes)).map_err(|problem| problem.about("png"))?;
            self.budget.add_image(&image).map_err(Problem::new)?;
            self.decoded.insert(hash, Arc::new(image));
        }
        self.images.push(self.decoded[&hash].clone());
        Ok(())
    }

    fn baked(
        &mut self,
        effect: u8,
        toml: &str,
        numbers: &BTreeMap<String, usize>,
    ) -> Result<Arc<BakedEffect>, Problem> {
        let mut image = |name: &str| {
            numbers
                .get(name)
                .and_then(|&number| self.images.get(number))
                .cloned()
                .ok_or_else(|| Problem::new("the image was not recorded"))
        };
        let source = native::read(toml, &mut image)?;
        self.budget.add_effect(effect, source.kind_count()).map_err(Problem::new)?;
        Ok(BakedEffect::bake_with(Arc::new(source), BakeOptions { period: None, edition: self.edition }))
    }
}

fn finite_point(at: [f32; 3]) -> Result<Vec3, Problem> {
    let at = Vec3::from(at);
    if at.is_finite() { Ok(at) } else { Err(Problem::new("a place must be finite")) }
}

fn force_of(at: [f32; 3], strength: f32, radius: f32) -> Result<Attractor, Problem> {
    if !FORCE_LIMITS.contains(&strength.abs()) || !FORCE_LIMITS.contains(&radius) {
        return Err(Problem::new(format!("a force's strength and radius must be within {FORCE_LIMITS:?}")));
    }
    Ok(Attractor { at: finite_point(at)?, strength, radius })
}

fn hold_of(id: u32, position: [f32; 2], angle: f32) -> Result<Hold, Problem> {
    if !matter::are_in_range(&[position[0], position[1], angle]) {
        return Err(Problem::new(format!("a hold must be within {FAR} px and degrees")));
    }
    Ok(Hold { body: ItemId(id), position: position.into(), angle })
}

fn ending_of(state_hash: &str, run_hash: Option<&str>) -> Result<Ending, Problem> {
    let digest = |text: &str, key| {
        u64::from_str_radix(text, 16).map(Digest).map_err(|_| Problem::new("must be hexadecimal").about(key))
    };
    let run = run_hash.map(|text| digest(text, "run_hash")).transpose()?;
    Ok(Ending { state: digest(state_hash, "state_hash")?, run })
}

fn world_of(toml: &str) -> Result<World, Problem> {
    worlds::read_with(toml, &mut |_| Err(Problem::new("must be an entry of its own")))
}

fn body_of(toml: &str, origin: Option<[f32; 2]>) -> Result<Option<Arc<BodyShape>>, Problem> {
    let walls = world_of(toml)?.walls;
    match (&walls[..], origin) {
        ([], _) => Ok(None),
        ([wall], None) if wall.is_body() => Ok(Some(BodyShape::of_body(wall))),
        (_, Some(origin)) if matter::are_in_range(&origin) && !walls.iter().any(Wall::is_body) => {
            Ok(Some(BodyShape::carried(walls, origin.into())))
        }
        _ => Err(Problem::new("must be one body, or fixed walls with an origin").about("body")),
    }
}
