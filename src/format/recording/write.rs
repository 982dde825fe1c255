//! Writes a recording as it happens.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::sync::{Arc, Weak};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

use super::budget::Budget;
use super::entry::{Entry, Event, FORMAT, Header};
use super::matter;
use crate::effect::sprite::Image;
use crate::format::native::world::{self, Ancestors};
use crate::format::worlds;
use crate::format::{native, png_writer};
use crate::sim::Hashes;
use crate::sim::command::{Command, Hold, Placement, TimedCommand};
use crate::world::{Wall, World};

/// An entry that would pass a limit is an error and is not written, so the file still plays up to it.
pub(crate) struct Writer<W> {
    sink: W,
    budget: Budget,
    /// The number of each image written, by a hash of its pixels.
    image_numbers: HashMap<u64, usize>,
    /// The images still in use, with their numbers, so that they need not be hashed again at each edit.
    live_images: Vec<(Weak<Image>, usize)>,
    /// The current walls with their numbers, by the address of their points.
    walls: HashMap<usize, (Wall, usize)>,
    walls_written: usize,
}

impl<W: Write> Writer<W> {
    pub fn start(sink: W, seed: u64, capacity: usize) -> io::Result<Self> {
        let mut writer = Self {
            sink,
            budget: Budget::new(),
            image_numbers: HashMap::new(),
            live_images: Vec::new(),
            walls: HashMap::new(),
            walls_written: 0,
        };
        writer.line(&Header { sparkbox: "recording".into(), format: FORMAT, seed, capacity })?;
        Ok(writer)
    }

    pub fn command(&mut self, TimedCommand { step, command }: &TimedCommand) -> io::Result<()> {
        let event = match command {
            Command::Load(effect, baked) => {
                let source = &baked.source;
                let toml = native::write::to_text(source);
                if toml.len() > native::MAX_BYTES {
                    return Err(io::Error::other(format!("{} is too large to record", source.name())));
                }
                self.budget.add_effect(effect.byte(), source.kind_count()).map_err(io::Error::other)?;
                let numbered = source.images.iter().map(|(name, image)| Ok((name.clone(), self.image(*step, image)?)));
                Event::Load { effect: effect.byte(), toml, images: numbered.collect::<io::Result<_>>()? }
            }
            Command::Spawn(effect, at, aim) => {
                Event::Spawn { effect: effect.byte(), at: at.to_array(), aim: (*aim).into() }
            }
            Command::Drag { to, steps } => Event::Drag { to: to.to_array(), steps: *steps },
            Command::Force(Some(force)) => {
                Event::Force { at: force.at.into(), strength: force.strength, radius: force.radius }
            }
            Command::Force(None) => Event::Release {},
            Command::Silence(effect) => Event::Silence { effect: effect.byte() },
            Command::Walls(grid) => {
                self.budget.add_walls(grid.as_deref()).map_err(io::Error::other)?;
                Event::Walls { numbers: self.walls(*step, grid.as_ref().map_or(&[], |grid| &grid.walls))? }
            }
            Command::Field(id, field) => {
                Event::Field { id: id.0, toml: text_of(&World { fields: Vec::from_iter(*field), ..World::default() }) }
            }
            Command::Place(id, Some(Placement { effect, at, aim, every })) => {
                Event::Place { id: id.0, effect: effect.byte(), at: at.to_array(), every: *every, aim: (*aim).into() }
            }
            Command::Place(id, None) => Event::Unplace { id: id.0 },
            Command::Matter(edit) => {
                self.budget.add_matter(edit).map_err(io::Error::other)?;
                let Some(event) = matter::event_of(edit) else { return Ok(()) };
                event
            }
            Command::Materials(table) => {
                self.budget.add_materials(table).map_err(io::Error::other)?;
                let effects = table.effects.iter();
                let own = table.list.iter().filter(|material| material.is_own);
                Event::Materials {
                    toml: world::materials::to_text(table.list.iter().map(|material| &material.keys)),
                    own: own.map(|material| material.keys.name.clone()).collect(),
                    effects: effects
                        .map(|(name, baked)| (name.clone(), native::write::to_text(&baked.source)))
                        .collect(),
                }
            }
            Command::Body(id, shape) => {
                let walls = shape.iter().flat_map(|shape| shape.walls.clone()).collect();
                let carried = shape.as_ref().filter(|shape| !shape.walls[0].is_body());
                let origin = carried.map(|shape| shape.origin.into());
                Event::Body { id: id.0, toml: text_of(&World { walls, ..World::default() }), origin }
            }
            Command::Hold(Some(Hold { body, position, angle })) => {
                Event::Hold { id: body.0, position: position.to_array(), angle: *angle }
            }
            Command::Hold(None) => Event::Unhold {},
            Command::ClearBelow(height) => Event::ClearBelow { height: *height },
            Command::Clear => Event::Clear {},
            Command::Restart => Event::Restart {},
        };
        self.line(&Entry { step: *step, event })
    }

    /// Notes that the run has reached `step` and, given hashes, that it ends there.
    pub fn reached(&mut self, step: u64, end: Option<Hashes>) -> io::Result<()> {
        let event = match end {
            Some(Hashes { state, run }) => {
                Event::End { state_hash: state.to_string(), run_hash: Some(run.to_string()) }
            }
            None => Event::Mark {},
        };
        self.line(&Entry { step, event })
    }

    pub fn rewound(&mut self, step: u64) -> io::Result<()> {
        self.line(&Entry { step, event: Event::Rewind {} })
    }

    /// Writes the walls that are new, and returns the numbers of all the `walls`.
    fn walls(&mut self, step: u64, walls: &[Wall]) -> io::Result<Vec<usize>> {
        let before = std::mem::take(&mut self.walls);
        let mut numbers = Vec::new();
        for wall in walls {
            let address = wall.points.as_ptr().addr();
            let number = match before.get(&address) {
                Some((known, number)) if known.surface == wall.surface && known.mounting == wall.mounting => *number,
                _ => self.new_wall(step, wall)?,
            };
            self.walls.insert(address, (wall.clone(), number));
            numbers.push(number);
        }
        Ok(numbers)
    }

    /// Writes a wall, and returns its number.
    fn new_wall(&mut self, step: u64, wall: &Wall) -> io::Result<usize> {
        let toml = text_of(&World { walls: vec![wall.clone()], ..World::default() });
        self.line(&Entry { step, event: Event::Wall { toml } })?;
        self.walls_written += 1;
        Ok(self.walls_written - 1)
    }

    /// Writes an image unless an equal one has been written, and returns its number.
    fn image(&mut self, step: u64, image: &Arc<Image>) -> io::Result<usize> {
        self.live_images.retain(|(known, _)| known.strong_count() > 0);
        if let Some((_, number)) = self.live_images.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(image)) {
            return Ok(*number);
        }
        let hash = self.image_numbers.hasher().hash_one((image.width, image.grid, image.pixels.as_flattened()));
        if !self.image_numbers.contains_key(&hash) {
            self.budget.add_image(image).map_err(io::Error::other)?;
            let png = STANDARD.encode(png_writer::encode_png(image)?);
            self.sink.write_all(&line_of(&Entry { step, event: Event::Image { png } })?)?;
            self.image_numbers.insert(hash, self.image_numbers.len());
        }
        self.live_images.push((Arc::downgrade(image), self.image_numbers[&hash]));
        Ok(self.image_numbers[&hash])
    }

    fn line(&mut self, value: &impl Serialize) -> io::Result<()> {
        let line = line_of(value)?;
        self.budget.add_line(line.len()).map_err(io::Error::other)?;
        self.sink.write_all(&line)
    }
}

fn line_of(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

fn text_of(world: &World) -> String {
    worlds::to_text(world, &World::default(), &Ancestors::own(world))
}
