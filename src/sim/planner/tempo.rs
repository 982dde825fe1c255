//! Rates and intervals in whole numbers, so that no count drifts.

use crate::math::STEPS_PER_SECOND;

const MILLION: u64 = 1_000_000;
/// An `f32` keeps about seven decimal digits: the first, and this many more.
const DIGITS_AFTER_FIRST: u32 = 6;

/// Exactly `count` things in every `steps` steps.
#[derive(Clone, Copy)]
pub(super) struct Tempo {
    pub count: u64,
    pub steps: u64,
}

impl Tempo {
    /// Millionths of the decimal number that the file gave, without the error of its `f32`.
    fn millionths(value: f32) -> u64 {
        let exact = (f64::from(value) * MILLION as f64).round() as u64;
        let last_digit = 10u64.pow(exact.max(1).ilog10().saturating_sub(DIGITS_AFTER_FIRST));
        (exact + last_digit / 2) / last_digit * last_digit
    }

    pub fn per_second(rate: f32) -> Self {
        Self { count: Self::millionths(rate), steps: u64::from(STEPS_PER_SECOND) * MILLION }
    }

    pub fn every(seconds: f32) -> Self {
        Self { count: MILLION, steps: u64::from(STEPS_PER_SECOND) * Self::millionths(seconds) }
    }

    /// The nearest tempo that makes a whole number in a period, and that number.
    pub fn fit(self, period: Option<u32>) -> (Self, Option<u32>) {
        let steps = match period {
            Some(steps) if self.count > 0 => u64::from(steps),
            _ => return (self, None),
        };
        let count = ((self.count as f64 / self.steps as f64 * steps as f64).round() as u32).max(1);
        (Self { count: u64::from(count), steps }, Some(count))
    }

    /// How many fall due in one more step. `credit` carries the remainder.
    pub fn advance(self, credit: &mut u64) -> u32 {
        // An edit can shorten the wait to less than has already been waited.
        let total = (*credit).min(self.steps - 1) + self.count;
        *credit = total % self.steps;
        (total / self.steps) as u32
    }

    pub fn is_faster_than_steps(self) -> bool {
        self.count > self.steps
    }

    /// How many are due by the end of a time shorter than a step.
    pub fn due_within(self, seconds: f32) -> u32 {
        (u128::from(self.count) * Self::step_millionths(seconds) / u128::from(self.steps) / u128::from(MILLION)) as u32
    }

    /// How many more are due before the end of a step or, if `seconds` are given, before that time within the step.
    pub fn due_before_end(self, credit: u64, seconds: Option<f32>) -> u32 {
        let million = u128::from(MILLION);
        let count = u128::from(self.count);
        let end = u128::from(credit) * million + count * seconds.map_or(million, Self::step_millionths);
        (end.saturating_sub(1) / (u128::from(self.steps) * million)) as u32
    }

    fn step_millionths(seconds: f32) -> u128 {
        u128::from(STEPS_PER_SECOND) * u128::from(Self::millionths(seconds))
    }
}
