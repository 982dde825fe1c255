//! Curl noise: the curl of a potential that is a sum of drifting waves in scattered directions.
//!
//! Each wave pushes at right angles to its own direction, so the field has no divergence: it
//! stirs particles and neither gathers nor thins them. It pushes in the xy plane only.

use glam::{Vec2, Vec3};

use super::STEPS_PER_SECOND;
use super::approx::cos_sin;
use super::lanes::{Lanes, Scalar};
use super::random::Stream;
use super::triple::Triple;

const WAVES: usize = 8;
/// Each wave is this much shorter than the one before; the ratio keeps the sum from repeating.
const LACUNARITY: f32 = 1.187;
/// The golden angle in turns. Steps of this angle spread the waves' directions evenly.
const GOLDEN_TURN: f32 = 0.381_966;
/// The first wave's direction in turns. It is not 0, so that the wave does not run along an axis.
const FIRST_DIRECTION: f32 = 0.07;

#[derive(Clone, Copy, Debug)]
struct Wave {
    /// In turns of phase per pixel.
    wave_vector: Vec3,
    push: Vec2,
    turns_per_step: f64,
    offset: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct CurlNoise {
    waves: [Wave; WAVES],
    period: Option<u32>,
}

/// Where each wave has drifted to at one step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Phases([f32; WAVES]);

impl CurlNoise {
    /// A field of root-mean-square `strength` whose largest swirls are `scale` wide and turn over
    /// about `speed` times a second. With a `period`, it repeats after that many steps.
    pub fn new(strength: f32, scale: f32, speed: f32, period: Option<u32>) -> Self {
        let mut frequency = 1.0;
        let mut power = 0.0;
        let mut waves: [Wave; WAVES] = std::array::from_fn(|index| {
            let stream = Stream(index as u32).branch(7);
            let (cos, sin) = cos_sin(Scalar, FIRST_DIRECTION + index as f32 * GOLDEN_TURN);
            let mut turns_per_step = f64::from(speed * (0.5 + stream.unit(0))) / f64::from(STEPS_PER_SECOND);
            if let Some(period) = period.map(f64::from) {
                turns_per_step = (turns_per_step * period).round() / period;
            }
            let wave = Wave {
                wave_vector: Vec3::new(cos, sin, stream.unit(1) - 0.5) * (frequency * 0.5 / scale),
                push: Vec2::new(-sin, cos) / frequency.sqrt(),
                turns_per_step,
                offset: f64::from(stream.unit(2)),
            };
            power += 0.5 / frequency;
            frequency *= LACUNARITY;
            wave
        });
        for wave in &mut waves {
            wave.push *= strength / f32::sqrt(power);
        }
        Self { waves, period }
    }

    pub fn phases(&self, step: u64) -> Phases {
        let step = self.period.map_or(step, |period| step % u64::from(period));
        Phases(self.waves.map(|wave| (wave.offset + wave.turns_per_step * step as f64).fract() as f32))
    }

    #[inline(always)]
    pub fn sample<L: Lanes>(&self, l: L, phases: &Phases, at: Triple<L>) -> Triple<L> {
        let mut sum = Triple::splat(l, Vec3::ZERO);
        for (wave, &phase) in self.waves.iter().zip(&phases.0) {
            let height = cubic_wave(l, at.dot(Triple::splat(l, wave.wave_vector)) + phase);
            sum.x = sum.x + height * wave.push.x;
            sum.y = sum.y + height * wave.push.y;
        }
        sum
    }
}

/// A smooth wave from -1 to 1 with period 1. Any wave keeps the field free of divergence, and this
/// cubic costs a third as much as a sine.
#[inline(always)]
fn cubic_wave<L: Lanes>(l: L, turns: L::Real) -> L::Real {
    /// 12√3, which scales the cubic's peaks to ±1.
    const HEIGHT: f32 = 20.784_61;
    let x = turns - l.floor(turns) - 0.5;
    (x * HEIGHT) * (x * x - 0.25)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_field_has_its_strength_and_no_divergence() {
        let noise = CurlNoise::new(100.0, 80.0, 1.0, None);
        let phases = noise.phases(17);
        let field = |x, y| noise.sample(Scalar, &phases, Triple::new(x, y, 3.0));
        let mut power = 0.0;
        for n in 0..4000 {
            let [x, y] = [0, 1].map(|axis| Stream(5).branch(n).unit(axis) * 1000.0);
            let divergence = field(x + 0.5, y).x - field(x - 0.5, y).x + field(x, y + 0.5).y - field(x, y - 0.5).y;
            assert!(divergence.abs() < 0.03, "{divergence} where the slopes are about 5");
            power += field(x, y).dot(field(x, y)) / 4000.0;
        }
        assert!((power.sqrt() - 100.0).abs() < 5.0, "{}", power.sqrt());
    }
}
