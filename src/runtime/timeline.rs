//! The part of a runtime that a saved state restores, apart from the particles' rows.

use std::sync::Arc;

use super::error::RuntimeError;
use super::event::{Event, EventKind, Handle};
use super::library::Library;
use crate::effect::baked::BakedEffect;
use crate::math::random::Stream;
use crate::sim::command::Command;
use crate::sim::{Columns, EffectId, MAX_EFFECTS, ParticleEvent, Planner, Record, Sizing};

/// The largest runtime begins with room for this many starts, and this many events, in one update.
const INITIAL_CAPACITY: usize = 1 << 15;

pub(super) struct Timeline {
    pub planner: Planner,
    /// The part of a step that has passed since the last one.
    pub lead: f64,
    /// The events of the last update.
    pub events: Vec<Event>,
    /// The effects that the planner has, by id.
    loaded: Vec<Arc<BakedEffect>>,
    /// Whether the planner has been given the library's materials.
    has_materials: bool,
    /// The sorted keys of the starts without a seed since the last step. See [`Timeline::unseeded_stream`].
    unseeded: Vec<u32>,
}

impl Timeline {
    pub fn new(sizing: Sizing) -> Self {
        Self {
            planner: Planner::new(sizing, 0),
            lead: 0.0,
            events: Vec::with_capacity(sizing.part_of(INITIAL_CAPACITY)),
            loaded: Vec::with_capacity(MAX_EFFECTS),
            has_materials: false,
            unseeded: Vec::with_capacity(sizing.part_of(INITIAL_CAPACITY)),
        }
    }

    pub fn copy_from(&mut self, Self { planner, lead, events, loaded, has_materials, unseeded }: &Self) {
        self.planner.copy_from(planner);
        self.lead = *lead;
        self.events.clone_from(events);
        self.loaded.clone_from(loaded);
        self.has_materials = *has_materials;
        self.unseeded.clone_from(unseeded);
    }

    /// Loads whatever is new or has changed in the `library`.
    pub fn catch_up_with(&mut self, library: &Library) {
        if let Some(materials) = &library.materials
            && !self.has_materials
        {
            self.planner.set_materials(materials);
            self.has_materials = true;
        }
        for (number, effect) in (0..).zip(&library.effects) {
            let id = EffectId::numbered(number);
            if !self.loaded.get(id.index()).is_some_and(|loaded| Arc::ptr_eq(loaded, effect)) {
                self.planner.apply(&Command::Load(id, effect.clone()));
            }
        }
        self.loaded.clone_from(&library.effects);
    }

    /// The hues in which an effect is playing.
    pub fn hues_of(&self, effect: EffectId) -> impl Iterator<Item = f32> {
        self.planner.records.in_use().filter(move |record| record.effect == effect).map(|record| record.hue)
    }

    /// `None` for a stale handle.
    pub fn record(&self, handle: Handle) -> Option<&Record> {
        let id = handle.record_id();
        let record = self.planner.records.table().get(usize::from(id.0))?;
        let is_current = record.is_alive() && Handle::of(id, record) == handle;
        is_current.then_some(record)
    }

    pub fn record_mut(&mut self, handle: Handle) -> Option<&mut Record> {
        self.record(handle)?;
        Some(&mut self.planner.records[handle.record_id()])
    }

    pub fn start(&mut self, record: Record, seed: Option<u64>) -> Result<Handle, RuntimeError> {
        let stream = match seed {
            // This is the stream of the first click in a sandbox with that seed.
            Some(seed) => Stream::from_seed(seed).branch(1),
            None => self.unseeded_stream(&record),
        };
        let id = self.planner.steering().start(record, stream).ok_or(RuntimeError::TooManyStarts)?;
        Ok(Handle::of(id, &self.planner.records[id]))
    }

    /// The random stream of a start without a seed. Its key is a hash of the step, the effect and the position, and only
    /// starts with equal keys are numbered. So a rollback that adds or drops another start does not change this one.
    fn unseeded_stream(&mut self, record: &Record) -> Stream {
        let mut key = Stream::from_seed(self.planner.age).branch(record.effect.number.into());
        for coordinate in record.origin.to_array() {
            key = key.branch(coordinate.to_bits());
        }
        let first_equal = self.unseeded.partition_point(|&other| other < key.0);
        let past_equals = self.unseeded.partition_point(|&other| other <= key.0);
        self.unseeded.insert(past_equals, key.0);
        key.branch((past_equals - first_equal) as u32)
    }

    /// Adds the events of the step that has just produced these `rows`, with one for each start that has ended.
    pub fn end_step(&mut self, particle_events: &[ParticleEvent], rows: Columns<'_>) {
        self.unseeded.clear();
        for particle_event in particle_events {
            self.events.push(Event {
                handle: Handle::of(particle_event.record, &self.planner.records[particle_event.record]),
                kind: if particle_event.has_arrived { EventKind::Arrived } else { EventKind::Impact },
                position: particle_event.at.into(),
            });
        }
        self.planner.steering().take_census(rows, |id, record| {
            self.events.push(Event {
                handle: Handle::of(id, record),
                kind: EventKind::Ended,
                position: record.origin.into(),
            });
        });
    }
}
