//! The kinds of particle that a simulation knows, under ids that survive edits.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use crate::effect::baked::{Kind, Role};
use crate::effect::emitter::Cause;
use crate::effect::matter::Matter;
use crate::effect::rules::MAX_EMITTERS;
use crate::sim::column::Extras;
use crate::sim::command::{EffectId, KindId, MatterRun};
use crate::sim::limits::{MAX_EFFECTS, MAX_KINDS};
use crate::world::materials::MAX_CHANGE_EFFECTS;

/// Runs are listed by layer, effect and emitter. The layers are liquids, sand, other particles, and then segments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    fn new(id: KindId, effect: EffectId, kind: &Kind) -> Self {
        let layer: u64 = match kind.emitter.matter {
            Some(matter) if matter.is_liquid() => 0,
            Some(_) => 1,
            None if kind.role == Role::Particles => 2,
            None => 3,
        };
        Self(layer << 48 | u64::from(effect.number) << 32 | (kind.index as u64) << 16 | u64::from(id.0))
    }
}

#[derive(Clone)]
pub(super) struct KindEntry {
    pub kind: Arc<Kind>,
    pub effect: EffectId,
    /// Its place in the list, which is sorted at every step.
    rank: Rank,
    /// The effect's next emitter.
    next: Option<KindId>,
    /// What each trigger starts, indexed by cause.
    pub children: [Option<KindId>; Cause::COUNT],
    /// The segments that its particles make.
    pub ribbon: Option<KindId>,
    /// The matter that they become.
    pub deposit: Option<KindId>,
    /// Of a ribbon, while a step is listed: where in the list the particles that make it are.
    pub parent_tasks: Range<usize>,
    /// An edit removed the emitter. Its particles live out their lives.
    pub retired: bool,
    /// The columns that the run carries. Edits, and starts off the plane or with an aim, add to them; they shrink when
    /// the run is empty.
    pub extras: Extras,
    /// Whether the anchor columns hold velocities, for an orbit, rather than birthplaces.
    pub anchor_drifts: bool,
    /// An edit changed what the anchor columns mean, so they must be filled again.
    pub anchor_is_stale: bool,
    pub largest_scale: f32,
    /// Its live particles or, for a ribbon, its segments.
    pub particles: u32,
    /// During a warm-up, the particles that were alive before it.
    pub parked: u32,
    pub instances: u32,
}

impl KindEntry {
    fn needed_extras(kind: &Kind) -> Extras {
        let emitter = &kind.emitter;
        if kind.role != Role::Particles {
            return Extras::default();
        }
        Extras {
            depth: emitter.leaves_plane(),
            anchor: emitter.needs_birthplace() || emitter.orbit.is_some(),
            owner: emitter.max_particles.is_some() || emitter.max_instances.is_some(),
            tint: kind.is_tinted,
            aim: false,
            target: kind.target.is_some(),
            birth: kind.draws_by_birth_order(),
            drift: !emitter.speed_curve.is_one()
                || kind.follow.is_some()
                || (emitter.orbit.is_some() && emitter.needs_birthplace()),
            trail: emitter.trail.is_some(),
            facing: kind.shows_its_heading(),
            heat: emitter.matter.is_some_and(Matter::always_has_heat),
            record: false,
        }
    }

    fn anchor_drifts(kind: &Kind) -> bool {
        kind.emitter.orbit.is_some() && !kind.emitter.needs_birthplace()
    }

    fn new(id: KindId, effect: EffectId, kind: Arc<Kind>) -> Self {
        Self {
            effect,
            rank: Rank::new(id, effect, &kind),
            next: None,
            children: [None; _],
            ribbon: None,
            deposit: None,
            parent_tasks: 0..0,
            largest_scale: 0.0,
            retired: false,
            extras: Self::needed_extras(&kind),
            anchor_drifts: Self::anchor_drifts(&kind),
            anchor_is_stale: false,
            particles: 0,
            parked: 0,
            instances: 0,
            kind,
        }
    }

    fn edit(&mut self, kind: Arc<Kind>) {
        let needed = Self::needed_extras(&kind);
        if needed.anchor && self.anchor_drifts != Self::anchor_drifts(&kind) {
            self.anchor_drifts = !self.anchor_drifts;
            self.anchor_is_stale = true;
        }
        self.kind = kind;
        self.extras = self.extras | needed;
        self.set_particles(self.particles);
    }

    pub fn set_particles(&mut self, particles: u32) {
        self.particles = particles;
        if particles + self.parked == 0 {
            self.extras = Self::needed_extras(&self.kind);
            self.largest_scale = 0.0;
        }
    }
}

pub(super) struct Catalog {
    entries: Vec<Option<KindEntry>>,
    /// Each effect's first emitter.
    first: [Option<KindId>; MAX_EFFECTS + MAX_CHANGE_EFFECTS],
}

impl Catalog {
    pub fn new() -> Self {
        Self { entries: (0..MAX_KINDS).map(|_| None).collect(), first: [None; _] }
    }

    pub fn copy_from(&mut self, Self { entries, first }: &Self) {
        self.entries.clone_from(entries);
        self.first = *first;
    }

    pub fn first_of(&self, effect: EffectId) -> Option<KindId> {
        self.first[effect.index()]
    }

    pub fn after(&self, id: KindId) -> Option<KindId> {
        self[id].next
    }

    /// An effect's kinds, in order.
    pub fn kinds_of(&self, effect: EffectId) -> impl Iterator<Item = KindId> {
        std::iter::successors(self.first_of(effect), |&id| self.after(id))
    }

    pub fn material(&self, id: KindId) -> Option<Matter> {
        self[id].kind.emitter.matter
    }

    pub fn first_matter_of(&self, effect: EffectId) -> Option<KindId> {
        self.kinds_of(effect).find(|&id| self.material(id).is_some())
    }

    /// The kind that a copied run's particles belong to: its own or, after an edit, the nearest of its material.
    pub fn kind_for(&self, run: &MatterRun) -> Option<KindId> {
        let is_alike = |&id: &KindId| self.material(id) == Some(run.material);
        let own = self.kinds_of(run.effect).filter(is_alike).find(|&id| self[id].kind.index == run.emitter);
        let of_any_effect = (0..=EffectId::LAST.number).flat_map(|effect| self.kinds_of(EffectId::numbered(effect)));
        own.or_else(|| self.kinds_of(run.effect).chain(of_any_effect).find(is_alike))
    }

    pub fn rank(&self, id: KindId) -> Rank {
        self[id].rank
    }

    /// The first half of a load: retires the emitters that are not among the `kinds`.
    pub fn retire_missing(&mut self, effect: EffectId, kinds: &[Arc<Kind>]) {
        for entry in self.entries.iter_mut().flatten().filter(|entry| entry.effect == effect && !entry.retired) {
            if !kinds.iter().any(|kind| entry.kind.is_same_emitter(kind)) {
                entry.retired = true;
                entry.children = [None; _];
                entry.ribbon = None;
                entry.deposit = None;
            }
        }
    }

    /// The second half of a load. Returns false, and changes nothing, if retired kinds still hold too many places.
    pub fn install(&mut self, effect: EffectId, kinds: &[Arc<Kind>]) -> bool {
        // An emitter has up to three kinds: its particles, their ribbon and their deposit.
        let mut ids = [None; 3 * MAX_EMITTERS];
        let is_unused = |entry: &KindEntry| entry.retired && entry.particles == 0 && entry.instances == 0;
        let mut free = self.ids_where(|entry| entry.is_none_or(is_unused));
        for (id, kind) in ids.iter_mut().zip(kinds) {
            let is_same =
                |entry: &KindEntry| entry.effect == effect && !entry.retired && entry.kind.is_same_emitter(kind);
            *id = self.ids_where(|entry| entry.is_some_and(is_same)).next().or_else(|| free.next());
            if id.is_none() {
                return false;
            }
        }
        drop(free);
        for (index, (id, kind)) in ids.iter().flatten().zip(kinds).enumerate() {
            match &mut self.entries[id.index()] {
                Some(entry) if !entry.retired => entry.edit(kind.clone()),
                place => *place = Some(KindEntry::new(*id, effect, kind.clone())),
            }
            self[*id].rank = Rank::new(*id, effect, kind);
            self[*id].next = ids.get(index + 1).copied().flatten();
            self[*id].children = kind.children.map(|child| ids[child?.index]);
            self[*id].ribbon = kind.ribbon.and_then(|ribbon| ids[ribbon]);
            self[*id].deposit = kind.deposit.and_then(|deposit| ids[deposit]);
        }
        self.first[effect.index()] = ids[0];
        true
    }

    fn ids_where(&self, test: impl Fn(Option<&KindEntry>) -> bool) -> impl Iterator<Item = KindId> {
        (0..MAX_KINDS as u16).map(KindId).filter(move |id| test(self.entries[id.index()].as_ref()))
    }
}

impl Index<KindId> for Catalog {
    type Output = KindEntry;

    fn index(&self, id: KindId) -> &KindEntry {
        self.entries[id.index()].as_ref().expect("ids are handed out only for filled places")
    }
}

impl IndexMut<KindId> for Catalog {
    fn index_mut(&mut self, id: KindId) -> &mut KindEntry {
        self.entries[id.index()].as_mut().expect("ids are handed out only for filled places")
    }
}
