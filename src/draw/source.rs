//! Reads the state's rows a vector at a time. Sprites, ribbons, drops and points all start from this.

use std::ops::Range;

use bytemuck::Zeroable;

use super::picture::ListStyle;
use super::speck::MatterParticle;
use super::thin_walls::{drawn_radius, hold_within_walls};
use crate::effect::appearance::twinkle;
use crate::effect::emitter::{Collide, Light};
use crate::math::STEP_SECONDS;
use crate::math::lanes::{Lanes, MAX_WIDTH};
use crate::math::level::with_lanes;
use crate::math::random::{self, RandomPurpose};
use crate::math::triple::Triple;
use crate::sim::{Column, ParticleBuffer, Run, SimdLevel, drawn_velocities, point_at};

/// Rows of the list that are made at a time: few enough to stay in the first-level cache.
pub(crate) const CHUNK_ROWS: usize = 256;

/// The clock for light effects wraps after this many steps, so that it keeps its precision. The period of every slow
/// wave of light divides it.
const WAVE_PERIOD: u64 = 1200;

/// The height of the floor for a particle that has none.
pub(crate) const NO_FLOOR: f32 = f32::MIN / 2.0;

/// One number for each row of a chunk, with padding for a vector that starts at the last row.
pub(crate) type Plane<T = f32> = [T; CHUNK_ROWS + MAX_WIDTH];

/// What a particle's colour and size are worked out from.
#[derive(Clone, Copy)]
pub(super) struct Attributes<L: Lanes> {
    pub identity: L::Word,
    pub tint: L::Word,
    /// The scale that its effect was started with.
    pub scale: L::Real,
    /// These two are in steps.
    pub age: L::Real,
    pub life: L::Real,
}

impl<L: Lanes> Attributes<L> {
    /// From 0 at birth to 1 at death.
    #[inline(always)]
    pub fn progress(&self, l: L) -> L::Real {
        l.min(self.age / self.life, l.real(1.0))
    }

    /// Display values, with straight alpha.
    #[inline(always)]
    pub fn color(&self, l: L, run: &Run) -> [L::Real; 4] {
        let emitter = &run.kind.emitter;
        let mut color = run.kind.appearance.color(l, emitter, self.identity, self.progress(l));
        if run.extras.tint {
            for (channel, shift) in color.iter_mut().zip([0, 8, 16, 24]) {
                *channel = *channel * l.to_real((self.tint >> shift) & 0xff) * (1.0 / 255.0);
            }
        }
        if emitter.flicker > 0.0 {
            color[3] = color[3] * twinkle(l, emitter.flicker, self.identity, self.age);
        }
        color
    }

    /// Its full width.
    #[inline(always)]
    pub fn size(&self, l: L, run: &Run) -> L::Real {
        run.kind.appearance.size(l, &run.kind.emitter, self.identity, self.progress(l)) * self.scale
    }
}

/// Unpacks the age and the life from a clock word. Lanes past the last row hold garbage, so the life is kept at 1 or
/// more to make dividing by it safe.
#[inline(always)]
pub(super) fn age_and_life<L: Lanes>(l: L, clock: L::Word) -> (L::Real, L::Real) {
    (l.to_real(clock & 0xffff), l.greater(l.to_real(clock >> 16), l.real(1.0)))
}

/// How far a texture has scrolled at an `age` in steps, from 0 to 1. The speed is in textures a second.
#[inline(always)]
pub(super) fn scrolled<L: Lanes>(l: L, per_second: f32, age: L::Real) -> L::Real {
    let textures = age * (per_second * STEP_SECONDS);
    textures - l.floor(textures)
}

/// Stores a colour as painters take it: premultiplied, unless its light does not fade with its alpha.
#[inline(always)]
pub(super) fn store_color<L: Lanes>(l: L, run: &Run, color: [L::Real; 4], planes: &mut [Plane; 4], at: usize) {
    let fade = if run.kind.emitter.light == Light::Unfaded { l.real(1.0) } else { color[3] };
    for channel in 0..3 {
        l.store_reals(color[channel] * fade, &mut planes[channel], at);
    }
    l.store_reals(color[3], &mut planes[3], at);
}

#[inline(always)]
pub(super) fn store_triple<L: Lanes>(l: L, value: Triple<L>, [x, y, z]: &mut [Plane; 3], at: usize) {
    l.store_reals(value.x, x, at);
    l.store_reals(value.y, y, at);
    l.store_reals(value.z, z, at);
}

/// Where a vector of particles is at the moment shown.
pub(super) struct Motion<L: Lanes> {
    pub position: Triple<L>,
    /// In pixels a step.
    pub velocity: Triple<L>,
    /// The floor's height for particles above it, and [`NO_FLOOR`] for the others.
    pub ground: L::Real,
}

/// Scratch memory for a chunk's positions and velocities, when walls change how they are drawn.
#[derive(Zeroable)]
pub(super) struct WallAdjusted {
    places: [Plane<u32>; 2],
    velocities: [Plane<u32>; 2],
}

/// A chunk of one run's particles. Every column has a vector of padding after its last row.
pub(super) struct Particles<'a> {
    pub run: &'a Run,
    pub count: usize,
    lead: f32,
    position: [&'a [u32]; 3],
    velocity: [&'a [u32]; 3],
    clock: &'a [u32],
    identity: &'a [u32],
    tint: &'a [u32],
    scale: &'a [u32],
    angle: &'a [u32],
    facing: &'a [u32],
    heat: &'a [u32],
    condition: &'a [u32],
    birth_number: &'a [u32],
    fan: &'a [u32],
    /// Each row's own floor height, if the run has records and a floor.
    pub floors: &'a [f32],
    pub shows_heat: bool,
    /// The time shown, wrapped at [`WAVE_PERIOD`].
    pub seconds: f32,
}

impl<'a> Particles<'a> {
    /// If `wall_adjusted` is `None`, the particles' motion ignores walls.
    pub fn new(
        simd: SimdLevel,
        buffer: &'a ParticleBuffer,
        run: &'a Run,
        rows: Range<usize>,
        &ListStyle { lead, shows_heat, .. }: &ListStyle,
        wall_adjusted: Option<&'a mut WallAdjusted>,
    ) -> Self {
        let columns = buffer.arena.read();
        let words = |column| columns.get(column, rows.start, rows.len() + MAX_WIDTH);
        let mut position = Column::POSITION.map(words);
        let mut velocity = Column::VELOCITY.map(words);
        let emitter = &run.kind.emitter;
        if emitter.collide != Collide::None
            && let (Some(grid), Some(wall_adjusted)) = (&buffer.layout.walls, wall_adjusted)
        {
            let WallAdjusted { places, velocities } = wall_adjusted;
            drawn_velocities(
                simd,
                grid,
                emitter.stretch,
                columns,
                rows.clone(),
                velocities.each_mut().map(|plane| &mut plane[..]),
            );
            if let Some(matter) = emitter.matter
                && grid.least_thickness < drawn_radius(matter)
            {
                for (copy, column) in places.iter_mut().zip(position) {
                    copy[..column.len()].copy_from_slice(column);
                }
                with_lanes!(simd, l => hold_within_walls(l, grid, matter, rows.len(), places, velocities));
                position = [&places[0], &places[1], position[2]];
            }
            velocity = [&velocities[0], &velocities[1], velocity[2]];
        }
        Self {
            run,
            count: rows.len(),
            lead,
            position,
            velocity,
            clock: words(Column::Clock),
            identity: words(Column::Identity),
            tint: words(Column::Tint),
            scale: words(Column::Scale),
            angle: words(Column::Angle),
            facing: words(Column::Facing),
            heat: words(Column::Heat),
            condition: words(Column::Condition),
            birth_number: words(Column::BirthNumber),
            fan: words(Column::Fan),
            floors: &[],
            shows_heat,
            seconds: ((buffer.layout.age % WAVE_PERIOD) as f32 + lead) * STEP_SECONDS,
        }
    }

    /// Whether each particle's look comes from its own material, and not only from its emitter.
    pub fn uses_material_look(&self) -> bool {
        self.run.extras.heat || (self.shows_heat && self.run.materials.is_some())
    }

    /// A row of matter, with its identity and its place.
    #[inline]
    pub fn speck(&self, row: usize) -> Option<(MatterParticle<'a>, u32, glam::Vec2)> {
        let speck = MatterParticle::of(self.run, self.heat[row], self.condition[row])?;
        Some((speck, self.identity[row], point_at(&[self.position[0], self.position[1]], row)))
    }

    #[inline(always)]
    pub fn attributes<L: Lanes>(&self, l: L, at: usize) -> Attributes<L> {
        let (age, life) = age_and_life(l, l.load_words(self.clock, at));
        Attributes {
            identity: l.load_words(self.identity, at),
            tint: if self.run.extras.tint { l.load_words(self.tint, at) } else { l.word(u32::MAX) },
            scale: if self.run.is_drawn_aimed() { l.load_reals(self.scale, at) } else { l.real(1.0) },
            age: age + self.lead,
            life,
        }
    }

    /// The angle that their effects were started with, in turns.
    #[inline(always)]
    pub fn aim<L: Lanes>(&self, l: L, at: usize) -> L::Real {
        if self.run.is_drawn_aimed() { l.load_reals(self.angle, at) } else { l.real(0.0) }
    }

    /// Each particle's number among its emitter's births. Only a run whose drawing needs these numbers keeps them.
    pub fn birth_numbers(&self) -> &[u32] {
        &self.birth_number[..self.count]
    }

    /// Their places in the fan, from 0 to 1.
    #[inline(always)]
    pub fn fan<L: Lanes>(&self, l: L, at: usize, identity: L::Word) -> L::Real {
        if self.run.extras.birth { l.load_reals(self.fan, at) } else { random::unit(l, identity, RandomPurpose::Fan) }
    }

    /// The direction in which the particles last moved, and a mask of those that have ever moved. Only a run that shows
    /// its heading keeps this column.
    #[inline(always)]
    pub fn facing<L: Lanes>(&self, l: L, at: usize) -> (Triple<L>, L::Mask) {
        let bits = l.load_words(self.facing, at);
        (unpack_heading(l, bits), l.has_bits(bits, u32::MAX))
    }

    /// Between steps a particle moves on along its velocity, as far as its floor.
    #[inline(always)]
    pub fn motion<L: Lanes>(&self, l: L, at: usize) -> Motion<L> {
        let from = self.triple(l, self.position, at);
        let velocity = self.triple(l, self.velocity, at).times(l.real(STEP_SECONDS));
        let ground = ground_under(l, self.run, self.floors, at, from.y);
        let mut position = from + velocity.times(l.real(self.lead));
        position.y = l.greater(position.y, ground);
        Motion { position, velocity, ground }
    }

    /// The position of [`Particles::motion`], without reading velocities where it need not.
    #[inline(always)]
    pub fn position<L: Lanes>(&self, l: L, at: usize) -> Triple<L> {
        if self.lead == 0.0 { self.triple(l, self.position, at) } else { self.motion(l, at).position }
    }

    #[inline(always)]
    fn triple<L: Lanes>(&self, l: L, [x, y, z]: [&[u32]; 3], at: usize) -> Triple<L> {
        let z = if self.run.extras.depth { l.load_reals(z, at) } else { l.real(0.0) };
        Triple::new(l.load_reals(x, at), l.load_reals(y, at), z)
    }
}

/// The floor's height where `height` is above it, and otherwise [`NO_FLOOR`]. In a run with records, each row's floor
/// is in `floors`.
#[inline(always)]
pub(super) fn ground_under<L: Lanes>(l: L, run: &Run, floors: &[f32], at: usize, height: L::Real) -> L::Real {
    let far_below = l.real(NO_FLOOR);
    let Some(floor) = &run.kind.emitter.floor else { return far_below };
    let level = if run.extras.record { l.load_reals(floors, at) } else { l.real(floor.y) };
    l.select(l.less(height, level), far_below, level)
}

/// Unpacks a unit vector from three 10-bit parts, in each of which 512 stands for zero.
#[inline(always)]
pub(super) fn unpack_heading<L: Lanes>(l: L, bits: L::Word) -> Triple<L> {
    let centred = Triple::new(l.to_real(bits & 1023), l.to_real((bits >> 10) & 1023), l.to_real((bits >> 20) & 1023));
    (centred - Triple::splat(l, glam::Vec3::splat(512.0))).times(l.real(1.0 / 511.0))
}
