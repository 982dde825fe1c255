//! Plays an effect or a world once, without a GPU, and says what happened.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use glam::{DVec3, Vec3};
use serde::Serialize;

use crate::commands::error::Error;
use crate::commands::headless::advance;
use crate::commands::scene::Workload;
use crate::effect::aim::Aim;
use crate::effect::baked::BakeOptions;
use crate::effect::matter::{AREA, MAX_ACCELERATION, MAX_LOAD};
use crate::format::escape_controls;
use crate::math::{STEP_SECONDS, steps_in};
use crate::platform::interrupt::Interrupt;
use crate::sim::{Body, Digest};
use crate::workers::{Batch, Config, Frame, Simulation};
use crate::world::World;
use crate::world::playable::Playable;

/// How long an effect may play when no time is given.
const DEFAULT_SECONDS: f64 = 10.0;

#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    pub source: String,
    /// The effect's own description, or a note on how an import was read.
    pub description: String,
    /// How long it played before it ended or the time ran out.
    pub seconds: f32,
    pub ended: bool,
    pub born: u64,
    pub died: u64,
    pub refused: u64,
    pub live: u64,
    pub peak: u64,
    /// The segments of trails and beams that are alive at the end.
    pub segments: u64,
    pub state_hash: Digest,
    pub warnings: Vec<String>,
    pub mean_position: Option<[f64; 3]>,
    pub min: Option<[f32; 3]>,
    pub max: Option<[f32; 3]>,
    pub materials: BTreeMap<String, MaterialOutcome>,
    /// In the file's order.
    pub bodies: Vec<BodyOutcome>,
}

/// The count and the means of the particles of one material.
#[derive(Debug, Default, Serialize)]
pub(crate) struct MaterialOutcome {
    pub count: u64,
    pub temperature: f64,
    pub mean_position: [f64; 3],
}

/// The position and the velocity are those of its centre.
#[derive(Debug, Serialize)]
pub(crate) struct BodyOutcome {
    pub position: [f32; 2],
    pub angle: f32,
    pub velocity: [f32; 2],
    pub spin: f32,
}

impl BodyOutcome {
    pub fn of(Body { shape, pose, .. }: &Body) -> Self {
        let position = pose.local_to_world(shape.centre);
        // A point of a rigid body moves at v + ω × r.
        let velocity = pose.velocity + (position - pose.position).perp() * pose.spin.to_radians();
        Self { position: position.into(), angle: pose.angle, velocity: velocity.into(), spin: pose.spin }
    }
}

pub(crate) fn materials_in(frame: &Frame<'_>) -> BTreeMap<String, MaterialOutcome> {
    let mut sums: BTreeMap<&str, (u64, f64, DVec3)> = BTreeMap::new();
    for particle in frame.batches().flat_map(Batch::particles) {
        let Some(speck) = particle.speck() else { continue };
        let (count, temperature, position) = sums.entry(&speck.material.keys.name).or_default();
        *count += 1;
        *temperature += f64::from(speck.temperature);
        *position += particle.place().as_dvec3();
    }
    let mean = |(name, (count, temperature, position)): (&str, (u64, f64, DVec3))| {
        let temperature = temperature / count as f64;
        (name.into(), MaterialOutcome { count, temperature, mean_position: (position / count as f64).into() })
    };
    sums.into_iter().map(mean).collect()
}

pub(crate) const CSV_HEADER: &str = "emitter,x,y,z,vx,vy,vz,age\n";

/// Adds a line to `csv`, if there is one, for each particle alive at the end.
pub(crate) fn run(
    source: String,
    playable: &Playable,
    seconds: Option<f64>,
    aim: Aim,
    config: Config,
    interrupt: &Interrupt,
    csv: Option<&mut String>,
) -> Result<Outcome, Error> {
    let description = playable.about().description.clone();
    let mut warnings = playable.warnings();
    warnings.extend(playable.advice(aim));
    let capacity = config.capacity;
    let workload = Workload::of_playable(&source, playable, BakeOptions::default(), capacity, [0]).aimed(aim);
    let mut simulation = Simulation::new(workload.config(config))?;
    // Steps after the effect's end change nothing. So it is enough to check for the end between long runs of steps.
    let asked = steps_in(seconds.unwrap_or(DEFAULT_SECONDS));
    let mut left = asked;
    loop {
        let steps = left.min(steps_in(DEFAULT_SECONDS));
        advance(&mut simulation, steps, interrupt)?;
        left -= steps;
        if left == 0 || simulation.frame()?.report.idle {
            break;
        }
    }

    let frame = simulation.frame()?;
    let report = frame.report;
    let counts = report.counts;
    warnings.extend(counts.refusals(capacity));
    warnings.extend(depth_warning(&frame));
    if let Some(csv) = csv {
        for particle in frame.batches().flat_map(Batch::particles) {
            let [x, y, z] = particle.position();
            let [vx, vy, vz] = particle.velocity();
            *csv += &format!("{},{x},{y},{z},{vx},{vy},{vz},{}\n", csv_text(particle.emitter()), particle.age());
        }
    }
    let places = || frame.batches().flat_map(Batch::particles).map(|particle| particle.place());
    let sum = places().map(Vec3::as_dvec3).reduce(|sum, place| sum + place);
    let played = if playable.world().is_some_and(World::starts_in_motion) { asked } else { report.busy_steps };
    Ok(Outcome {
        source,
        description,
        seconds: (played as f32 * STEP_SECONDS * 1000.0).round() / 1000.0,
        ended: report.idle,
        born: counts.born,
        died: counts.died,
        refused: counts.refused,
        live: counts.live,
        peak: counts.peak,
        segments: counts.segments,
        state_hash: frame.state_hash(),
        warnings,
        mean_position: sum.map(|sum: DVec3| (sum / counts.live as f64).into()),
        min: places().reduce(Vec3::min).map(Vec3::into),
        max: places().reduce(Vec3::max).map(Vec3::into),
        materials: materials_in(&frame),
        bodies: frame.bodies().iter().map(BodyOutcome::of).collect(),
    })
}

/// A warning if some matter is too deep for the solver to bring to rest. It estimates the hydrostatic pressure, depth
/// times gravity, from the particles in each narrow column along gravity.
fn depth_warning(frame: &Frame<'_>) -> Option<String> {
    const COLUMN_WIDTH: f32 = 16.0;
    let mut loads = HashMap::new();
    for particle in frame.batches().flat_map(Batch::particles) {
        let emitter = &particle.run.kind.emitter;
        if emitter.matter.is_some() {
            let gravity = emitter.gravity().truncate().clamp_length_max(MAX_ACCELERATION);
            let across = particle.place().truncate().perp_dot(gravity.normalize_or_zero());
            let column = (across / COLUMN_WIDTH).floor() as i32;
            *loads.entry(column).or_insert(0.0) += gravity.length() * AREA / COLUMN_WIDTH;
        }
    }
    let heaviest = loads.into_values().fold(0.0, f32::max);
    (heaviest > MAX_LOAD).then(|| {
        format!("the depth of its matter times its gravity comes to {heaviest:.0}; past {MAX_LOAD}, a pool may not come to rest")
    })
}

/// Text as a cell of a CSV file.
fn csv_text(text: &str) -> String {
    // A spreadsheet would run such a cell as a formula, unless an apostrophe comes first.
    let looks_like_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n']);
    let text = if looks_like_formula { format!("'{text}") } else { text.into() };
    let needs_quotes = text.contains([',', ';', '"', '\t', '\r', '\n']);
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { source, seconds, born, died, refused, live, peak, state_hash, .. } = self;
        writeln!(f, "{source}: {} after {seconds:.2} s", if self.ended { "ended" } else { "still going" })?;
        if !self.description.is_empty() {
            writeln!(f, "  {}", self.description)?;
        }
        write!(f, "  born {born}, died {died}, refused {refused}, live {live}, peak {peak}, state hash {state_hash}")?;
        if self.segments > 0 {
            write!(f, ", segments {}", self.segments)?;
        }
        if let (Some(mean), Some(min), Some(max)) = (self.mean_position, self.min, self.max) {
            write!(f, "\n  alive around {mean:.1?}, from {min:.1?} to {max:.1?}")?;
        }
        for (name, MaterialOutcome { count, temperature, .. }) in &self.materials {
            write!(f, "\n  {}: {count} at {temperature:.0} °C", escape_controls(name))?;
        }
        if !self.bodies.is_empty() {
            write!(f, "\n  bodies: {}", self.bodies.len())?;
        }
        Ok(())
    }
}
