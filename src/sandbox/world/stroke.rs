//! Turns the pointer's path into a chain of few segments.

use glam::Vec2;

use crate::sim::collide::segment::Segment;
use crate::world::Surface;

/// The distance between samples of the path, in logical pixels.
const SPACING: f32 = 3.0;
/// How far the chain may stray from the path, in logical pixels.
const TOLERANCE: f32 = 0.7;
const SMOOTHING_PASSES: usize = 6;
const MOST_SAMPLES: usize = 20_000;

pub(super) struct Stroke {
    /// Evenly spaced, so that smoothing is the same at any speed of the hand.
    samples: Vec<Vec2>,
    end: Vec2,
    /// World units to a logical pixel.
    pixel: f32,
}

impl Stroke {
    pub fn new(start: Vec2, pixel: f32) -> Self {
        Self { samples: vec![start], end: start, pixel }
    }

    pub fn extend(&mut self, to: Vec2) {
        let spacing = SPACING * self.pixel;
        while let Some(&last) = self.samples.last()
            && last.distance(to) >= spacing
            && self.samples.len() < MOST_SAMPLES
        {
            self.samples.push(last.move_towards(to, spacing));
        }
        self.end = to;
    }

    pub fn points(&self, is_straight: bool) -> Vec<Vec2> {
        let mut path = if is_straight { vec![self.samples[0]] } else { self.samples.clone() };
        path.push(self.end);
        // The binomial filter (1, 2, 1) / 4, which leaves both ends in place.
        for _ in 0..SMOOTHING_PASSES {
            let smoothed: Vec<_> = path.array_windows().map(|&[a, b, c]| (a + 2.0 * b + c) / 4.0).collect();
            path[1..=smoothed.len()].copy_from_slice(&smoothed);
        }
        let mut points: Vec<_> =
            thinned(&path, TOLERANCE * self.pixel).map(|point| rounded(point, self.pixel)).collect();
        points.dedup();
        points
    }
}

/// Rounds to as few decimals as the eye can tell apart, so that a saved file is easy to read.
pub(super) fn rounded(point: Vec2, pixel: f32) -> Vec2 {
    let scale = if pixel > 0.2 { 10.0 } else { 1000.0 };
    (point * scale).round() / scale
}

/// Simplifies a path with the Douglas-Peucker algorithm.
fn thinned(path: &[Vec2], tolerance: f32) -> impl Iterator<Item = Vec2> {
    let mut kept = vec![0];
    let mut stretches = vec![(0, path.len() - 1)];
    while let Some((first, last)) = stretches.pop() {
        let chord = Segment::new([path[first], path[last]], Surface { thickness: 0.0, ..Surface::default() });
        let strays = (first + 1..last).map(|index| (chord.distance_to(path[index]), index));
        match strays.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|farthest| farthest.0 > tolerance) {
            Some((_, middle)) => stretches.extend([(middle, last), (first, middle)]),
            None => kept.push(last),
        }
    }
    kept.into_iter().map(|index| path[index])
}
