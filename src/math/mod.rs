//! Arithmetic that gives the same bits at every vector width and on every machine.
//!
//! Write a function over `lanes`, and run it at a `level` with `with_lanes!`. Only `+ - * /`, `sqrt`, `floor`,
//! comparisons and integer operations are used: IEEE 754 fixes their results. Fused multiply-add and the standard
//! library's `sin` and `exp` are not fixed.

// Each module uses only those in the groups above its own.
pub(crate) mod lanes;

pub(crate) mod approx;
pub(crate) mod level;
pub(crate) mod pair;
pub(crate) mod random;

pub(crate) mod srgb;
pub(crate) mod triple;

pub(crate) mod hue;
pub(crate) mod noise;
pub(crate) mod transform;

/// Simulation steps in one second.
pub(crate) const STEPS_PER_SECOND: u32 = 60;
/// The length of one step, in seconds.
pub(crate) const STEP_SECONDS: f32 = 1.0 / STEPS_PER_SECOND as f32;

/// The whole number of steps nearest to a time.
pub(crate) fn steps_in(seconds: f64) -> u64 {
    (seconds * f64::from(STEPS_PER_SECOND)).round() as u64
}
