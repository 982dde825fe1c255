//! One row of a frame, as the reader sees it.

use glam::{Vec3, Vec4};

use crate::draw::MatterParticle;
use crate::draw::ribbons::FORK_WIDTH;
use crate::draw::sprites;
use crate::effect::baked::Role;
use crate::effect::color::Rgba;
use crate::math::STEP_SECONDS;
use crate::math::lanes::Scalar;
use crate::math::random::{self, RandomPurpose};
use crate::sim::{self, Column, Columns, EffectId, IS_FORK, Run};

/// One live particle.
#[derive(Clone, Copy)]
pub struct Particle<'a> {
    pub(super) columns: Columns<'a>,
    pub(crate) run: &'a Run,
    pub(super) row: usize,
}

impl<'a> Particle<'a> {
    /// The effect that it belongs to.
    pub fn effect(&self) -> EffectId {
        self.run.effect
    }

    /// The name of its emitter.
    pub fn emitter(&self) -> &'a str {
        &self.run.kind.emitter.name
    }

    /// Its place, in pixels with y up.
    pub fn position(&self) -> [f32; 3] {
        Column::POSITION.map(|column| f32::from_bits(self.word(column)))
    }

    /// Its velocity, in pixels a second.
    pub fn velocity(&self) -> [f32; 3] {
        Column::VELOCITY.map(|column| f32::from_bits(self.word(column)))
    }

    /// The seconds since its birth.
    pub fn age(&self) -> f32 {
        f32::from(self.word(Column::Clock) as u16) * STEP_SECONDS
    }

    /// Its full width, in pixels.
    pub fn size(&self) -> f32 {
        self.size_at(self.progress())
    }

    /// Its sRGB colour and straight alpha, each from 0 to 1, before brightness and flicker.
    pub fn color(&self) -> [f32; 4] {
        let color = self.color_at(self.progress());
        match self.speck() {
            Some(speck) if self.run.extras.heat => {
                speck.color(color, self.word(Column::Identity), self.place().truncate()).min(Vec4::ONE).into()
            }
            _ => color.into(),
        }
    }

    /// Its whole lifetime in seconds. The clock holds the life in its upper 16 bits, and the age in its lower 16.
    pub(crate) fn life(&self) -> f32 {
        (self.word(Column::Clock) >> 16) as f32 * STEP_SECONDS
    }

    /// The angle that its effect was started with, in turns.
    pub(crate) fn aim(&self) -> f32 {
        if self.run.is_drawn_aimed() { f32::from_bits(self.word(Column::Angle)) } else { 0.0 }
    }

    /// Its sprite's angle without the aim, `lead` steps from now.
    pub(crate) fn turn(&self, lead: f32) -> f32 {
        let identity = self.word(Column::Identity);
        let fan = if self.run.extras.birth {
            f32::from_bits(self.word(Column::Fan))
        } else {
            random::unit(Scalar, identity, RandomPurpose::Fan)
        };
        let age = self.age() / STEP_SECONDS + lead;
        let progress = (age * STEP_SECONDS / self.life()).min(1.0);
        sprites::turn(Scalar, &self.run.kind.emitter, identity, fan, age, progress)
    }

    /// `None` unless the particle is matter.
    pub(crate) fn speck(&self) -> Option<MatterParticle<'a>> {
        MatterParticle::of(self.run, self.word(Column::Heat), self.word(Column::Condition))
    }

    fn size_at(&self, progress: f32) -> f32 {
        let kind = &self.run.kind;
        let scale = if self.run.is_drawn_aimed() { f32::from_bits(self.word(Column::Scale)) } else { 1.0 };
        kind.appearance.size(Scalar, &kind.emitter, self.word(Column::Identity), progress) * scale
    }

    fn color_at(&self, progress: f32) -> Vec4 {
        let kind = &self.run.kind;
        let tint = if self.run.extras.tint { Rgba(self.word(Column::Tint).to_le_bytes()) } else { Rgba::WHITE };
        kind.appearance.one_color(&kind.emitter, self.word(Column::Identity), progress) * tint.to_unit()
    }

    pub(crate) fn place(&self) -> Vec3 {
        self.position().into()
    }

    pub(super) fn progress(&self) -> f32 {
        sim::progress(self.word(Column::Clock))
    }

    fn word(&self, column: Column) -> u32 {
        self.columns.get(column, self.row, 1)[0]
    }
}

/// One segment of a trail or a beam. In each pair, the end nearer a trail's particle or a beam's birthplace is first.
#[derive(Clone, Copy)]
pub struct RibbonSegment<'a>(pub(crate) Particle<'a>);

impl<'a> RibbonSegment<'a> {
    /// The effect that it belongs to.
    pub fn effect(&self) -> EffectId {
        self.0.effect()
    }

    /// The name of its emitter.
    pub fn emitter(&self) -> &'a str {
        self.0.emitter()
    }

    /// Its ends, in pixels with y up. Its neighbours have exactly the same ones.
    pub fn ends(&self) -> [[f32; 3]; 2] {
        let [x, y, z] = Column::TAIL;
        let part = |column| f32::from_bits(self.0.word(column));
        let tail_z = if self.0.run.extras.depth { part(z) } else { 0.0 };
        [self.0.position(), [part(x), part(y), tail_z]]
    }

    /// Its full width at each end, in pixels.
    pub fn widths(&self) -> [f32; 2] {
        [0, 1].map(|end| self.color_and_width_at(end).1)
    }

    /// Its colour at each end, as [`Particle::color`] gives one.
    pub fn colors(&self) -> [[f32; 4]; 2] {
        [0, 1].map(|end| self.color_and_width_at(end).0.to_array())
    }

    fn color_and_width_at(&self, end: u32) -> (Vec4, f32) {
        let row = &self.0;
        let kind = &row.run.kind;
        let along = sim::progress(row.word(Column::Clock) + end);
        // The far end of a trail's segment was laid one step earlier in its particle's life.
        let steps_earlier = if kind.role == Role::Trail { end } else { 0 };
        let parent_progress = sim::progress(row.word(Column::ParentClock) - steps_earlier);
        let (color, width) = kind.emitter.along_ribbon(along);
        let is_fork = kind.emitter.beam.is_some() && row.word(Column::Heading) & IS_FORK != 0;
        let taper = if is_fork { FORK_WIDTH * (1.0 - along) } else { 1.0 };
        (row.color_at(parent_progress) * color, row.size_at(parent_progress) * width * taper)
    }
}
