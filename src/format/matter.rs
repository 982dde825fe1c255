//! Saved particles of matter as text: their words in little-endian order, gzipped, in base64.
//!
//! Gzip's checksum finds damage. The values are checked as well, since the solver trusts its particles.

use std::collections::HashMap;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::effect::aim::SCALES;
use crate::effect::matter::{EXTENT, MAX_MATTER, MAX_SPEED};
use crate::effect::rules::suggest;
use crate::world::matter::{MAX_HEAT, MAX_LIFT, MatterRows, Part, Parts};

/// A square of this side holds four particles at rest. The solver's time grows with the square of the count in a cell.
const CELL: f32 = 8.0;
const MAX_PER_CELL: u8 = 64;
/// The limit on each coordinate of a birthplace or a target.
const FARTHEST: f32 = 2e9;
/// The limit on each component of a saved velocity: the solver's limit, with a margin.
const FASTEST: f32 = 1.1 * MAX_SPEED;

pub(super) fn encode(rows: &MatterRows) -> String {
    let bytes: Vec<u8> = rows.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let gzipped = encoder.write_all(&bytes).and_then(|()| encoder.finish());
    STANDARD.encode(gzipped.expect("writing to memory cannot fail"))
}

pub(super) fn names_of(parts: Parts) -> Vec<String> {
    parts.iter().map(|part| part.name().into()).collect()
}

pub(super) fn parts_named<'a>(names: impl Iterator<Item = &'a str>) -> Result<Parts, String> {
    let part = |name: &str| {
        let hint =
            || format!("it has no part \"{name:.24}\"; {}", suggest(name, Part::ALL.map(Part::name).into_iter()));
        Part::ALL.into_iter().find(|part| part.name() == name).ok_or_else(hint)
    };
    names.map(part).collect()
}

/// Reads all the blocks of one moment, which share the limits.
#[derive(Default)]
pub(super) struct MatterDecoder {
    particles: usize,
    /// The number of particles in each cell.
    crowds: HashMap<[i16; 2], u8>,
}

impl MatterDecoder {
    /// White space in the `text` means nothing.
    pub fn decode(&mut self, text: &str, count: usize, parts: Parts) -> Result<MatterRows, String> {
        if count > MAX_MATTER - self.particles {
            return Err(format!("with its {count} particles there would be more than the limit of {MAX_MATTER}"));
        }
        let letters: String = text.split_whitespace().collect();
        let gzipped = STANDARD.decode(letters).map_err(|_| "its `data` is damaged or cut short")?;
        let length = count * parts.columns() * size_of::<u32>();
        let mut bytes = Vec::with_capacity(length + 1);
        let read = GzDecoder::new(&gzipped[..]).take(length as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|_| "its `data` is damaged or cut short")?;
        if bytes.len() != length {
            return Err(format!("its `data` is damaged, or is not of {count} particles with these parts"));
        }
        let rows = MatterRows { parts, words: bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect() };
        check_values(&rows)?;
        self.check_crowds(&rows)?;
        self.particles += count;
        Ok(rows)
    }

    fn check_crowds(&mut self, rows: &MatterRows) -> Result<(), String> {
        let cells = || rows.positions().map(|at| (at / CELL).floor().to_array().map(|axis| axis as i16));
        for (index, cell) in cells().enumerate() {
            let crowd = self.crowds.entry(cell).or_default();
            if *crowd == MAX_PER_CELL {
                // This block will be left out, so its particles must not count against later blocks.
                for taken in cells().take(index) {
                    self.crowds.entry(taken).and_modify(|crowd| *crowd -= 1);
                }
                return Err(format!("more than {MAX_PER_CELL} particles lie within {CELL} px of each other"));
            }
            *crowd += 1;
        }
        Ok(())
    }
}

fn check_values(rows: &MatterRows) -> Result<(), String> {
    let are_within = |columns: std::ops::Range<usize>, limit: f32| {
        columns.into_iter().all(|column| rows.reals(column).iter().all(|value| value.abs() <= limit))
    };
    // A clock has the age in its low half, and the life in its high half.
    let is_alive = |clock: &u32| clock & 0xffff < clock >> 16;
    let is_scale = |column| rows.reals(column).iter().all(|scale| SCALES.contains(scale));
    // The columns of heat are the heat, the condition and the lift. Those of an aim are the angle and the scale.
    let heat = rows.columns_of(Part::Heat);
    let aim = rows.columns_of(Part::Aim);
    let is_aim_valid = are_within(aim.clone(), *SCALES.end()) && aim.skip(1).all(is_scale);
    let checks = [
        (are_within(MatterRows::POSITION_COLUMNS, EXTENT), "position"),
        (are_within(MatterRows::VELOCITY_COLUMNS, FASTEST), "velocity"),
        (rows.column(MatterRows::CLOCK_COLUMN).iter().all(is_alive), "age"),
        (are_within(rows.columns_of(Part::Birthplace), FARTHEST), "birthplace"),
        (are_within(rows.columns_of(Part::Target), FARTHEST), "target"),
        (are_within(heat.start..heat.end.min(heat.start + 1), MAX_HEAT), "heat"),
        (are_within(heat.start + 2..heat.end, MAX_LIFT), "lift"),
        (is_aim_valid, "aim"),
    ];
    match checks.into_iter().find(|(holds, _)| !holds) {
        Some((_, what)) => Err(format!("a particle's {what} is past the limits of matter")),
        None => Ok(()),
    }
}
