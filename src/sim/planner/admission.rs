//! Admits a step's births against the capacity, and groups them by kind.

use std::ops::Range;

use crate::sim::command::{EffectId, KindId};
use crate::sim::executor::{Cost, Executor};
use crate::sim::limits::{MAX_BIRTH_REQUESTS, MAX_BLASTS, MAX_EVENTS, MAX_KINDS, Sizing};
use crate::sim::plan::{BirthRequest, Blast};

/// Requests that one block copies.
const BLOCK: usize = 512;
const COPY_COST: Cost = Cost::of_nanoseconds(10);

/// One kind's births in a step.
#[derive(Clone, Default)]
pub(super) struct KindBirths {
    pub requests: Range<usize>,
    pub particles: u32,
}

/// The few bytes of a request that admitting it needs.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub kind: KindId,
    pub is_matter: bool,
    pub count: u32,
}

/// What a trigger's event comes to.
#[derive(Clone, Copy)]
pub(super) enum Triggered {
    Nothing,
    /// One request, which has been worked out and stored under the event's index.
    Burst(Demand),
    /// An emitter that goes on, or that a cap counts.
    Emitter(KindId),
    /// All that a click on this effect would start.
    Effect(EffectId),
}

/// The part of a stored request that fits.
#[derive(Clone, Copy)]
struct Admitted {
    request: u32,
    kind: KindId,
    count: u32,
    start: u32,
}

/// The particles that a step has turned away.
#[derive(Default)]
pub(super) struct Refused {
    pub for_capacity: u64,
    /// For want of room among the running emitters or their requests.
    pub starts: u64,
    /// For the limit on matter.
    pub matter: u64,
}

pub(in crate::sim) struct Admission {
    /// One for each trigger's event, and then those of running emitters.
    requests: Vec<BirthRequest>,
    pub(super) triggered: Vec<Triggered>,
    admitted: Vec<Admitted>,
    /// Indices into `admitted`, by kind.
    sorted: Vec<u32>,
    by_kind: Vec<KindBirths>,
    /// The kinds that have births.
    kinds: Vec<KindId>,
    room: u32,
    matter_room: u32,
    pub(super) particles: u32,
    pub(super) refused: Refused,
    /// The blasts of the emitters that start in this step.
    pub(super) blasts: Vec<Blast>,
}

impl Admission {
    pub fn new(sizing: Sizing) -> Self {
        Self {
            requests: Vec::with_capacity(sizing.part_of(MAX_EVENTS + MAX_BIRTH_REQUESTS)),
            triggered: Vec::with_capacity(sizing.part_of(MAX_EVENTS)),
            admitted: Vec::with_capacity(sizing.part_of(MAX_BIRTH_REQUESTS)),
            sorted: Vec::with_capacity(sizing.part_of(MAX_BIRTH_REQUESTS)),
            by_kind: vec![KindBirths::default(); MAX_KINDS],
            kinds: Vec::with_capacity(MAX_KINDS),
            room: 0,
            matter_room: 0,
            particles: 0,
            refused: Refused::default(),
            blasts: Vec::with_capacity(MAX_BLASTS),
        }
    }

    /// Starts a step that has `room` for this many more particles, and `matter_room` for this much more matter.
    pub(super) fn open(&mut self, room: u32, matter_room: u32) {
        for kind in self.kinds.drain(..) {
            self.by_kind[kind.index()] = KindBirths::default();
        }
        self.admitted.clear();
        self.blasts.clear();
        self.room = room;
        self.matter_room = matter_room;
        self.particles = 0;
        self.refused = Refused::default();
    }

    /// Forgets the last step's requests, and returns a place to say what each of the `events` comes to.
    pub(super) fn places_for(&mut self, events: usize) -> (&mut [Triggered], &mut [BirthRequest]) {
        self.triggered.resize(events, Triggered::Nothing);
        self.requests.resize(events, BirthRequest::empty());
        (&mut self.triggered, &mut self.requests)
    }

    pub(super) fn admit_blast(&mut self, blast: Blast) {
        if self.blasts.len() < MAX_BLASTS {
            self.blasts.push(blast);
        }
    }

    /// Takes as much of a request as fits, and returns how much that is.
    pub(super) fn admit(&mut self, request: BirthRequest, is_matter: bool) -> u32 {
        let count =
            self.admit_stored(self.requests.len(), Demand { kind: request.kind, is_matter, count: request.count });
        if count > 0 {
            self.requests.push(request);
        }
        count
    }

    /// [`Admission::admit`], for the request that is stored at `index`.
    pub(super) fn admit_stored(&mut self, index: usize, Demand { kind, is_matter, mut count }: Demand) -> u32 {
        // A refusal is counted against the tighter of the two limits.
        if is_matter && self.matter_room < self.room {
            self.refused.matter += u64::from(count.saturating_sub(self.matter_room));
            count = count.min(self.matter_room);
        }
        if self.admitted.len() == MAX_BIRTH_REQUESTS {
            self.refused.starts += u64::from(count);
            return 0;
        }
        self.refused.for_capacity += u64::from(count.saturating_sub(self.room));
        count = count.min(self.room);
        if count == 0 {
            return 0;
        }
        let of_kind = &mut self.by_kind[kind.index()];
        if of_kind.particles == 0 {
            self.kinds.push(kind);
        }
        self.admitted.push(Admitted { request: index as u32, kind, count, start: of_kind.particles });
        of_kind.requests.end += 1;
        of_kind.particles += count;
        self.particles += count;
        self.room -= count;
        if is_matter {
            self.matter_room -= count;
        }
        count
    }

    /// Puts the admitted requests into `sorted_requests`, each kind's together and in the order admitted.
    pub fn sort_by_kind(&mut self, sorted_requests: &mut Vec<BirthRequest>, executor: &mut impl Executor) {
        let mut start = 0;
        for kind in &self.kinds {
            let requests = &mut self.by_kind[kind.index()].requests;
            let count = requests.end;
            *requests = start..start;
            start += count;
        }
        self.sorted.resize(self.admitted.len(), 0);
        for (index, admitted) in (0..).zip(&self.admitted) {
            let requests = &mut self.by_kind[admitted.kind.index()].requests;
            self.sorted[requests.end] = index;
            requests.end += 1;
        }

        sorted_requests.resize(self.admitted.len(), BirthRequest::empty());
        executor.recruit(COPY_COST.times(self.admitted.len()));
        executor.run(self.sorted.chunks(BLOCK).zip(sorted_requests.chunks_mut(BLOCK)), |(indices, requests)| {
            for (&index, sorted_request) in indices.iter().zip(requests) {
                let Admitted { request, count, start, .. } = self.admitted[index as usize];
                *sorted_request = BirthRequest { count, start, ..self.requests[request as usize] };
            }
        });
    }

    pub(super) fn kinds(&self) -> &[KindId] {
        &self.kinds
    }

    /// After [`Admission::sort_by_kind`], where a kind's requests are.
    pub(super) fn of_kind(&self, kind: KindId) -> &KindBirths {
        &self.by_kind[kind.index()]
    }
}
