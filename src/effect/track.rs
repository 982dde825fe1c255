//! A path parameterised by arc length, so that a share of its length gives a point.

use glam::Vec3;

use super::parts::Path;

/// A smooth path is cut into this many chords from one point to the next.
const CHORDS: usize = 24;

#[derive(Debug)]
pub(crate) struct Track {
    pub points: Vec<Vec3>,
    /// The length up to each point.
    lengths: Vec<f32>,
}

impl Track {
    pub fn of(path: &Path) -> Self {
        let points = if path.smooth { smoothed(&path.points.0) } else { path.points.0.clone() };
        let mut lengths = vec![0.0];
        for (index, [from, to]) in points.array_windows().enumerate() {
            lengths.push(lengths[index] + from.distance(*to));
        }
        Self { points, lengths }
    }

    pub fn is_closed(&self) -> bool {
        is_closed(&self.points)
    }

    /// The point at this `share` of the length. A share outside `0..=1` gives the nearer end.
    pub fn at(&self, share: f32) -> Vec3 {
        let last = self.points.len() - 1;
        let length = share * self.lengths[last];
        let next = self.lengths.partition_point(|&so_far| so_far <= length).clamp(1, last);
        let chord = self.lengths[next] - self.lengths[next - 1];
        let part = if chord > 0.0 { ((length - self.lengths[next - 1]) / chord).clamp(0.0, 1.0) } else { 0.0 };
        self.points[next - 1] * (1.0 - part) + self.points[next] * part
    }
}

fn is_closed(points: &[Vec3]) -> bool {
    points.len() > 2 && points.first() == points.last()
}

/// A Catmull-Rom spline: at each point it runs parallel to the line between that point's neighbours.
fn smoothed(points: &[Vec3]) -> Vec<Vec3> {
    let last = points.len() - 1;
    let tangent = |index: usize| {
        if (1..last).contains(&index) {
            (points[index + 1] - points[index - 1]) / 2.0
        } else if is_closed(points) {
            (points[1] - points[last - 1]) / 2.0
        } else if index == 0 {
            points[1] - points[0]
        } else {
            points[last] - points[last - 1]
        }
    };
    let point = |number: usize| {
        let index = number / CHORDS;
        let part = (number % CHORDS) as f32 / CHORDS as f32;
        let chord = points[index + 1] - points[index];
        let bulge = (tangent(index) - chord) * (1.0 - part) - (tangent(index + 1) - chord) * part;
        points[index] + chord * part + bulge * (part * (1.0 - part))
    };
    (0..last * CHORDS).map(point).chain([points[last]]).collect()
}
