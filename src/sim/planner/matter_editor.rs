//! Adds and removes matter between steps.
//!
//! The last step's rows may still be on show, so the first edit copies them, with one piece for each kind and no gaps.
//! Every edit keeps that layout, and the next step reads the rows from here.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec2;

use super::matter_words::saved_columns;
use super::{Planner, StoredRunSlice};
use crate::effect::matter::MAX_MATTER;
use crate::math::STEPS_PER_SECOND;
use crate::math::lanes::Scalar;
use crate::math::random::RandomPurpose;
use crate::sim::column::{Column, FOR_EVER, LIFE_SHIFT, NO_OWNER, NO_TINT};
use crate::sim::command::{KindId, MatterCopy, MatterEdit, MatterRun, MatterSource};
use crate::sim::lattice::{FreeSites, Region, jittered};
use crate::sim::limits::Sizing;
use crate::sim::table::{Allocator, Arena, Columns};
use crate::world::condition::Condition;
use crate::world::matter::Part;

pub(in crate::sim) struct MatterEditor {
    arena: Arena,
    sites: FreeSites,
    /// The planner describes these rows, and not the last step's.
    pub holds_present: bool,
}

impl MatterEditor {
    pub fn new(sizing: Sizing, allocate: Allocator) -> Option<Self> {
        let arena = Arena::new(sizing.rows(), allocate)?;
        Some(Self { arena, sites: FreeSites::new(allocate)?, holds_present: false })
    }

    pub fn rows(&self) -> Columns<'_> {
        self.arena.read()
    }

    pub fn edit(&mut self, edit: &MatterEdit, planner: &mut Planner, last_step: Columns<'_>) {
        if !self.holds_present {
            self.take_rows(planner, last_step);
        }
        match *edit {
            MatterEdit::Replace(ref promised) => {
                if let Some(copy) = promised.get() {
                    self.replace(copy, planner);
                }
            }
            MatterEdit::Paint(matter_source, dab) => self.fill(matter_source, Region::BrushStroke(dab), planner),
            MatterEdit::Erase(dab) => {
                let capsule = dab.capsule();
                self.remove(planner, |at| capsule.distance_to(at) <= 0.0);
            }
        }
        planner.run_hash = planner.run_hash.with([planner.counts.matter as u32]);
    }

    fn take_rows(&mut self, planner: &mut Planner, from: Columns<'_>) {
        let mut to = self.arena.write();
        let mut end = 0;
        for piece in &mut planner.stored {
            for column in piece.extras.columns(piece.is_ribbon) {
                to.get_mut(column, end, piece.len).copy_from_slice(from.get(column, piece.row, piece.len));
            }
            piece.row = end;
            end += piece.len;
        }
        planner.stored.dedup_by(|piece, earlier| {
            let is_of_one_kind = piece.kind == earlier.kind;
            if is_of_one_kind {
                earlier.len += piece.len;
            }
            is_of_one_kind
        });
        self.holds_present = true;
    }

    /// Moves some of a `piece`'s rows so that they start at another.
    fn shift(&mut self, piece: &StoredRunSlice, rows: Range<usize>, to: usize) {
        if rows.start != to {
            let end = rows.end.max(to + rows.len());
            for column in piece.extras.columns(piece.is_ribbon) {
                self.arena.write().get_mut(column, 0, end).copy_within(rows.clone(), to);
            }
        }
    }

    fn remove(&mut self, planner: &mut Planner, is_removed: impl Fn(Vec2) -> bool) {
        let Planner { catalog, emitters, stored, active, counts, .. } = planner;
        let mut end = 0;
        for piece in stored.iter_mut() {
            let first = end;
            let mut kept_from = piece.row;
            if catalog.material(piece.kind).is_some() {
                for row in piece.rows() {
                    if !is_removed(position(self.rows(), row)) {
                        continue;
                    }
                    let owner = if piece.extras.owner { self.rows().get(Column::Owner, row, 1)[0] } else { NO_OWNER };
                    if let Some(alive) = emitters.live_counts().get(owner as usize) {
                        alive.fetch_sub(1, Relaxed);
                    }
                    if kept_from < row {
                        self.shift(piece, kept_from..row, end);
                        end += row - kept_from;
                    }
                    kept_from = row + 1;
                }
            }
            self.shift(piece, kept_from..piece.rows().end, end);
            end += piece.rows().end - kept_from;

            let removed = (piece.len - (end - first)) as u64;
            counts.died += removed;
            counts.live -= removed;
            counts.matter -= removed;
            piece.row = first;
            piece.len = end - first;
            catalog[piece.kind].set_particles(piece.len as u32);
        }
        stored.retain(|piece| piece.len > 0);
        active.retain(|&kind| catalog[kind].particles > 0);
    }

    /// Makes room for as many of the `wanted` particles of a kind as fit, and returns their rows.
    fn insert(&mut self, kind: KindId, wanted: usize, planner: &mut Planner) -> StoredRunSlice {
        let Planner { capacity, catalog, stored, active, counts, .. } = planner;
        let room = u64::from(*capacity) - counts.live - counts.segments;
        let room_for_matter = MAX_MATTER as u64 - counts.matter;
        let count = (wanted as u64).min(room).min(room_for_matter);
        counts.refused += wanted as u64 - count;
        if room_for_matter < room {
            counts.refused_matter += wanted as u64 - count;
        }
        let end = stored.last().map_or(0, |last| last.rows().end);
        let new_piece =
            StoredRunSlice { kind, is_ribbon: false, extras: catalog[kind].extras, row: end, len: 0, is_warmed: false };
        if count == 0 {
            return new_piece;
        }
        counts.born += count;
        counts.live += count;
        counts.matter += count;
        counts.peak = counts.peak.max(counts.live);
        catalog[kind].particles += count as u32;

        let index = stored.iter().position(|piece| piece.kind == kind).unwrap_or_else(|| {
            active.push(kind);
            stored.push(new_piece);
            stored.len() - 1
        });
        let count = count as usize;
        for later in stored[index + 1..].iter_mut().rev() {
            self.shift(later, later.rows(), later.row + count);
            later.row += count;
        }
        let added = StoredRunSlice { row: stored[index].rows().end, len: count, ..stored[index] };
        stored[index].len += count;
        added
    }

    /// Fills the optional columns of new rows with their defaults. The rows must already have their positions.
    fn fill_optional_columns(&mut self, added: &StoredRunSlice) {
        let mut rows = self.arena.write();
        for column in added.extras.columns(false).filter(|&column| column >= Column::AnchorX) {
            let word = match column {
                Column::Owner => NO_OWNER,
                Column::Tint => NO_TINT,
                Column::Scale => 1f32.to_bits(),
                _ => 0,
            };
            rows.get_mut(column, added.row, added.len).fill(word);
        }
        if added.extras.anchor {
            for row in added.rows() {
                let birthplace = position(rows.as_rows(), row);
                rows.get_mut(Column::AnchorX, row, 1)[0] = birthplace.x.to_bits();
                rows.get_mut(Column::AnchorY, row, 1)[0] = birthplace.y.to_bits();
            }
        }
    }

    /// Gives some `rows` this heat and this condition, and no lift.
    fn fill_heat(&mut self, rows: Range<usize>, heat: f32, condition: Condition) {
        for (column, word) in Column::HEAT.into_iter().zip([heat.to_bits(), condition.bits(), 0]) {
            self.arena.write().get_mut(column, rows.start, rows.len()).fill(word);
        }
    }

    /// Turns on the heat columns of a kind, and fills them for the rows that it already has.
    fn give_heat(&mut self, kind: KindId, planner: &mut Planner) {
        planner.catalog[kind].extras.heat = true;
        let material = planner.catalog.material(kind).unwrap_or_default().into();
        for piece in planner.stored.iter_mut().filter(|piece| piece.kind == kind && !piece.extras.heat) {
            piece.extras.heat = true;
            self.fill_heat(
                piece.rows(),
                planner.world.materials().get(material).keys.temperature,
                Condition::of(material),
            );
        }
    }

    fn fill(&mut self, matter_source: MatterSource, region: Region<'_>, planner: &mut Planner) {
        let Some(kind) = planner.catalog.first_matter_of(matter_source.effect) else { return };
        let own_material = planner.catalog.material(kind).unwrap_or_default().into();
        let material = matter_source.material.unwrap_or(own_material);
        let baked = planner.world.materials().get(material);
        let temperature = matter_source.temperature.unwrap_or(baked.keys.temperature);
        let condition = Condition { is_set: baked.is_solid(), ..Condition::of(material) };
        if material != own_material || baked.is_own || temperature != baked.keys.temperature {
            self.give_heat(kind, planner);
        }
        self.sites.find(region, planner.world.walls.as_deref());
        for body in &planner.bodies.list {
            self.sites.keep_clear_of_body(body);
        }
        for piece in planner.stored.iter().filter(|piece| planner.catalog.material(piece.kind).is_some()) {
            for row in piece.rows() {
                self.sites.keep_clear_of(position(self.arena.read(), row));
            }
        }
        // Spawns are numbered from 1, so branch 0 is free.
        let stream = planner.seed.branch(0).branch(planner.counts.born as u32);
        let added = self.insert(kind, self.sites.places().count(), planner);
        let lives = planner.catalog[kind].kind.emitter.life();
        let mut rows = self.arena.write();
        for ((row, site), number) in added.rows().zip(self.sites.places()).zip(0..) {
            let identity = stream.branch(number).0;
            let seconds = lives.draw(Scalar, identity, RandomPurpose::Life);
            let life = (seconds * STEPS_PER_SECOND as f32).round().clamp(1.0, FOR_EVER as f32) as u32;
            let at = jittered(site, identity);
            let words = [at.x.to_bits(), at.y.to_bits(), 0, 0, life << LIFE_SHIFT, identity];
            for (column, word) in saved_columns(Default::default()).zip(words) {
                rows.get_mut(column, row, 1)[0] = word;
            }
        }
        self.fill_optional_columns(&added);
        self.fill_heat(added.rows(), temperature, condition);
    }

    fn replace(&mut self, copy: &MatterCopy, planner: &mut Planner) {
        self.remove(planner, |_| true);
        restart_sources(copy, planner);
        planner.bodies.pose(&copy.bodies);
        for run in &copy.runs {
            if let Some(kind) = planner.catalog.kind_for(run) {
                planner.catalog[kind].extras.aim |= run.rows.parts.has(Part::Aim);
                planner.catalog[kind].extras.heat |= run.rows.parts.has(Part::Heat);
            }
        }
        for run in &copy.runs {
            self.lay(run, planner);
        }
        for (matter_source, points) in &copy.fills {
            self.fill(*matter_source, Region::Polygon(points), planner);
        }
    }

    fn lay(&mut self, run: &MatterRun, planner: &mut Planner) {
        let Some(kind) = planner.catalog.kind_for(run) else { return };
        let added = self.insert(kind, run.rows.count(), planner);
        let is_held = |column| added.extras.columns(false).any(|held| held == column);
        let copy_columns = |arena: &mut Arena, are_optional: bool| {
            for (index, column) in saved_columns(run.rows.parts).enumerate() {
                if is_held(column) && (column >= Column::AnchorX) == are_optional {
                    let words = &run.rows.column(index)[..added.len];
                    arena.write().get_mut(column, added.row, added.len).copy_from_slice(words);
                }
            }
        };
        copy_columns(&mut self.arena, false);
        self.fill_optional_columns(&added);
        let material = run.material.into();
        self.fill_heat(added.rows(), planner.world.materials().get(material).keys.temperature, Condition::of(material));
        copy_columns(&mut self.arena, true);

        // The new rows count against the caps of the emitters that have just started again. Otherwise those emitters
        // would pour the same amount a second time.
        let Some(cap) = planner.catalog[kind].kind.emitter.max_particles else { return };
        let mut unowned = added.rows();
        for slot in planner.emitters.fresh_slots(kind) {
            let alive = &planner.emitters.live_counts()[slot as usize];
            let count = unowned.len().min(cap.saturating_sub(alive.load(Relaxed)) as usize);
            alive.fetch_add(count as u32, Relaxed);
            self.arena.write().get_mut(Column::Owner, unowned.start, count).fill(slot);
            unowned.start += count;
        }
    }
}

fn position(rows: Columns<'_>, row: usize) -> Vec2 {
    Vec2::from([Column::X, Column::Y].map(|column| f32::from_bits(rows.get(column, row, 1)[0])))
}

/// Stops every emitter of matter. Then it starts each placed effect that makes matter again, at the age that the `copy`
/// gives.
fn restart_sources(copy: &MatterCopy, planner: &mut Planner) {
    let Planner { seed, catalog, emitters, world, counts, .. } = planner;
    emitters.silence_matter(catalog);
    for (id, (placement, _)) in &world.places {
        if catalog.first_matter_of(placement.effect).is_some() {
            emitters.move_placed(*id, None);
        }
    }
    counts.refuse_for_room(emitters.forget_finished(catalog));
    for (id, (placement, steps)) in &mut world.places {
        if catalog.first_matter_of(placement.effect).is_some() {
            let played =
                copy.played.binary_search_by_key(id, |played| played.0).map_or(0, |index| copy.played[index].1);
            counts.refuse_starts(emitters.spawn(*placement, Some(*id), *seed, catalog));
            emitters.age_last_spawn(played);
            *steps = played.into();
        }
    }
}
