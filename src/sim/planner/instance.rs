//! One start of an emitter, and the births that it owes each step.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::admission::Admission;
use super::catalog::KindEntry;
use super::tempo::Tempo;
use crate::effect::aim::Aim;
use crate::effect::emitter::ShapeOrigin;
use crate::effect::values::Span;
use crate::math::random::{RandomPurpose, Stream};
use crate::math::transform::transformed;
use crate::math::{STEP_SECONDS, steps_in};
use crate::sim::column::NO_OWNER;
use crate::sim::command::{ItemId, KindId};
use crate::sim::plan::{BirthRequest, Blast, Pose};
use crate::sim::record::Record;

/// The live particles of each capped instance. Relaxed: workers only subtract, so their order cannot matter,
/// and the end of their phase orders them against the planner.
pub(super) type LiveCounts = [AtomicU32];

/// In a step, at least this many waiting births of matter try again to find room.
const FEWEST_RETRIES: u32 = 64;
/// An emitter with a high rate retries this many steps' worth of its births instead.
const RETRIED_STEPS: u32 = 2;

// Branches of an instance's random stream. Its bursts take the branches from zero up.
const RATE_BRANCH: u32 = u32::MAX;
const RETRY_BRANCH: u32 = u32::MAX - 1;
const DISTANCE_BRANCH: u32 = u32::MAX - 2;

/// Where a step lies in an emitter's duration.
#[derive(Clone, Copy, PartialEq)]
enum DurationPhase {
    Within,
    Last,
    /// The first step of a duration of these seconds, which is so short that it rounds to no steps.
    Only(f32),
    Over,
}

impl DurationPhase {
    fn of(is_within: bool) -> Self {
        if is_within { Self::Within } else { Self::Over }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Instance {
    pub kind: KindId,
    pub stream: Stream,
    pub pose: Pose,
    /// Its place in the live counts.
    pub slot: u32,
    /// The number of the spawn that started it; 0 for a trigger.
    pub spawn: u32,
    /// The placed effect that it belongs to.
    pub place: Option<ItemId>,
    /// Its target is the effect's own, and so goes along with it.
    has_own_target: bool,
    pub age: u32,
    pub done: bool,
    bursts: u32,
    births_by_rate: u32,
    burst_credit: u64,
    rate_credit: u64,
    /// All the births that it has requested.
    born: u32,
    /// How far it has moved since its last birth by distance, as a share of its `spacing`.
    distance_credit: f32,
    /// It takes part in this many steps at the end of the next warm-up.
    pub warm_up_steps: u32,
    /// Births of matter that have found no room yet.
    pub waiting: u32,
}

impl Instance {
    pub fn new(kind: KindId, stream: Stream, pose: Pose, spawn: u32) -> Self {
        Self {
            kind,
            stream,
            pose,
            slot: NO_OWNER,
            spawn,
            place: None,
            has_own_target: false,
            age: 0,
            done: false,
            bursts: 0,
            births_by_rate: 0,
            burst_credit: 0,
            rate_credit: 0,
            born: 0,
            distance_credit: 0.0,
            warm_up_steps: 0,
            waiting: 0,
        }
    }

    /// Whether a particle's trigger started it, and not a spawn.
    pub fn is_triggered(&self) -> bool {
        self.spawn == 0
    }

    /// Sets the place and the aim of the births from now on.
    pub fn put(&mut self, at: Vec3, aim: Aim) {
        let target = aim.target.unwrap_or_default();
        self.pose = Pose { angle: aim.turns(), scale: aim.scale, target, record: self.pose.record, ..Pose::at(at) };
        self.has_own_target = aim.target.is_none();
    }

    /// Takes up what its `record` says of the coming step.
    pub fn follow(&mut self, record: &Record) {
        if self.is_triggered() {
            self.pose.from += record.carry();
            self.pose.target = record.aim.target.unwrap_or(self.pose.target + record.carry());
        } else if record.is_attached || self.warm_up_steps > 0 {
            self.put(record.origin, record.aim);
        } else {
            self.put(record.origin - record.travel, record.aim);
            self.pose.travel = record.travel;
            self.pose.velocity = record.travel / STEP_SECONDS;
        }
    }

    fn draw(&self, span: Span, draw: RandomPurpose) -> f32 {
        if span.is_fixed() { span.min } else { span.at(self.stream.unit(draw as u32)) }
    }

    /// Requests this step's births. `dragged` keeps an emitter going past its duration.
    pub fn emit(&mut self, entry: &KindEntry, dragged: bool, live_counts: &LiveCounts, births: &mut Admission) {
        let age = self.age;
        for request in self.step(entry, dragged).into_iter().flatten() {
            self.place(request, entry, live_counts, births);
        }
        let emitter = &entry.kind.emitter;
        // A blast goes off in the first step after the delay.
        let has_stepped = self.age > age;
        if let Some(blast) = emitter.blast
            && !emitter.muted
            && has_stepped
            && u64::from(age) == steps_in(self.draw(emitter.delay, RandomPurpose::Delay).into())
        {
            let Pose { from, angle, scale, .. } = self.pose_of_shape(entry);
            let at = (from + transformed(emitter.offset, angle, scale)).truncate();
            births.admit_blast(Blast { at, speed: blast.speed * scale, radius: blast.radius * scale });
        }
    }

    /// Takes a step, and returns the births that are due in it: those of a burst, of the rate, of the distance moved,
    /// and of matter that tries again to find room.
    pub fn step(&mut self, entry: &KindEntry, dragged: bool) -> [Option<BirthRequest>; 4] {
        let emitter = &entry.kind.emitter;
        let mut requests = [None; 4];
        self.done |= entry.retired;
        if self.done {
            return requests;
        }
        if self.has_own_target
            && let Some(target) = entry.kind.target
        {
            self.pose.target = self.pose.from + transformed(target, self.pose.angle, self.pose.scale);
        }
        self.age = self.age.saturating_add(1);
        let step = u64::from(self.age).saturating_sub(steps_in(self.draw(emitter.delay, RandomPurpose::Delay).into()));
        if step > 0 {
            let duration = emitter.duration.map(|time| self.draw(time, RandomPurpose::Duration));
            let last = duration.map_or(u64::MAX, |time| steps_in(time.into()));
            let period = if emitter.is_endless() { entry.kind.period } else { None };
            let phase = match duration {
                _ if entry.kind.edition.drops_last_step() => DurationPhase::of(step <= last),
                Some(seconds) if last == 0 && step == 1 => DurationPhase::Only(seconds),
                _ if step == last && !dragged => DurationPhase::Last,
                _ => DurationPhase::of(step <= last),
            };
            requests[0] = self.burst(entry, step == 1, phase, period);
            if phase != DurationPhase::Over
                && let Some(rate) = emitter.rate
            {
                let factor = emitter.rate_curve.at((step as f32 - 0.5) / last.max(1) as f32);
                requests[1] = Some(self.by_rate(self.draw(rate, RandomPurpose::Rate) * factor, phase, period));
            }
            if phase != DurationPhase::Over
                && let Some(spacing) = emitter.spacing
            {
                requests[2] = self.by_distance(spacing);
            }
            if self.waiting > 0 {
                requests[3] = Some(self.retry(entry));
            }
            for request in requests.iter_mut().flatten() {
                request.pose = self.pose_of_shape(entry);
                request.born_before = self.born;
                self.born = self.born.wrapping_add(request.count);
            }
            // What a trigger has started moves only in its first step.
            let may_move = !self.is_triggered() && emitter.spacing.is_some();
            let goes_on = emitter.rate.is_some() || emitter.interval.is_some() || may_move;
            self.done = !goes_on || (step >= last && !dragged);
            if dragged && step > 1 {
                self.age -= 1;
            }
        }
        self.pose.from += std::mem::take(&mut self.pose.travel);
        if emitter.muted { [None; _] } else { requests }
    }

    fn pose_of_shape(&self, entry: &KindEntry) -> Pose {
        match entry.kind.emitter.origin {
            ShapeOrigin::Start => self.pose,
            ShapeOrigin::Target => {
                Pose { from: self.pose.target, travel: Vec3::ZERO, floor: Pose::NO_FLOOR, ..self.pose }
            }
        }
    }

    /// The births that this step's move makes due. A trigger on a parent's path starts a new emitter in each step. Such
    /// an emitter has no remainder from the last step, so it draws a random one.
    fn by_distance(&mut self, spacing: f32) -> Option<BirthRequest> {
        let moved = self.pose.travel.length() / (spacing * self.pose.scale);
        if moved == 0.0 {
            return None;
        }
        let credit =
            if self.is_triggered() { self.stream.unit(RandomPurpose::PathPhase as u32) } else { self.distance_credit };
        self.distance_credit = (credit + moved).fract();
        let request = self.request((credit + moved) as u32, self.stream.branch(DISTANCE_BRANCH));
        Some(BirthRequest { first: self.born, time: (1.0 - credit) / moved, spacing: 1.0 / moved, ..request })
    }

    fn request(&self, count: u32, stream: Stream) -> BirthRequest {
        BirthRequest::new(self.kind, count, stream, self.pose)
    }

    fn burst(
        &mut self,
        entry: &KindEntry,
        is_first: bool,
        phase: DurationPhase,
        period: Option<u32>,
    ) -> Option<BirthRequest> {
        let emitter = &entry.kind.emitter;
        let size = emitter.burst?;
        let (mut due, wrap) = if is_first && self.bursts == 0 {
            (1, None)
        } else {
            if !matches!(phase, DurationPhase::Within | DurationPhase::Last) {
                return None;
            }
            let (tempo, wrap) = Tempo::every(emitter.interval?).fit(period);
            (tempo.advance(&mut self.burst_credit), wrap)
        };
        // A burst is born in the first step that starts at or after its time. No step follows the last one, so the last
        // step also takes the bursts that fall within it.
        if let Some(tempo) = emitter.interval.map(Tempo::every).filter(|tempo| tempo.is_faster_than_steps()) {
            due += match phase {
                DurationPhase::Last => tempo.due_before_end(self.burst_credit, None),
                DurationPhase::Only(seconds) => tempo.due_before_end(0, Some(seconds)),
                DurationPhase::Within | DurationPhase::Over => 0,
            };
        }
        let stream = self.stream.branch(wrap.map_or(self.bursts, |wrap| self.bursts % wrap));
        self.bursts = self.bursts.wrapping_add(due);
        let whole = Span::new(size.min.round(), size.max.round() + 1.0);
        let each = whole.at(stream.unit(RandomPurpose::Burst as u32)).min(size.max.round()) as u32;
        let request = self.request(each.saturating_mul(due), stream.branch(0));
        // A burst from a particle's path is strung along it, so that a fast trail has no gaps.
        let strung = self.is_triggered() && self.pose.travel != Vec3::ZERO;
        let spacing = if strung { 1.0 / request.count.max(1) as f32 } else { 0.0 };
        Some(BirthRequest { time: spacing, spacing, burst: Some(each), ..request })
    }

    fn by_rate(&mut self, rate: f32, phase: DurationPhase, period: Option<u32>) -> BirthRequest {
        let (tempo, wrap) = Tempo::per_second(rate).fit(period);
        let wait = tempo.steps.saturating_sub(self.rate_credit);
        let count = if let DurationPhase::Only(seconds) = phase {
            tempo.due_within(seconds)
        } else {
            tempo.advance(&mut self.rate_credit)
        };
        let first = wrap.map_or(self.births_by_rate, |wrap| self.births_by_rate % wrap);
        self.births_by_rate = first.wrapping_add(count);
        let in_steps = |credit: u64| (credit as f64 / tempo.count.max(1) as f64) as f32;
        let request = self.request(count, self.stream.branch(RATE_BRANCH));
        BirthRequest { first, wrap, time: in_steps(wait), spacing: in_steps(tempo.steps), ..request }
    }

    /// Only a few steps' worth try at once, so that a long wait costs no more than a short one.
    fn retry(&mut self, entry: &KindEntry) -> BirthRequest {
        let per_step = entry.kind.emitter.rate.map_or(0.0, |rate| rate.max * STEP_SECONDS) as u32;
        let count = self.waiting.min(FEWEST_RETRIES.max(RETRIED_STEPS * per_step));
        self.waiting -= count;
        BirthRequest {
            spacing: 1.0 / count as f32,
            ..self.request(count, self.stream.branch(RETRY_BRANCH).branch(self.waiting ^ self.age << 16))
        }
    }

    fn place(&self, mut request: BirthRequest, entry: &KindEntry, live_counts: &LiveCounts, births: &mut Admission) {
        let alive = entry.extras.owner.then(|| &live_counts[self.slot as usize]);
        if let Some((alive, cap)) = alive.zip(entry.kind.emitter.max_particles) {
            request.count = request.count.min(cap.saturating_sub(alive.load(Relaxed)));
        }
        request.owner = self.slot;
        let admitted = births.admit(request, entry.kind.emitter.matter.is_some());
        if let Some(alive) = alive {
            alive.fetch_add(admitted, Relaxed);
        }
    }
}
