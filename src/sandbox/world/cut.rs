//! Cuts a round hole out of a chain of points.

use glam::Vec2;

/// A shorter piece is not kept, in pixels.
const SHORTEST: f32 = 1.0;

/// The shares of a segment between which it is inside a circle, if it passes through that.
fn chord([from, to]: [Vec2; 2], centre: Vec2, radius: f32) -> Option<[f32; 2]> {
    let (along, length) = (to - from).normalize_and_length();
    let middle = (centre - from).dot(along);
    // By Pythagoras, this is the square of half the chord.
    let square = radius * radius - (from + along * middle).distance_squared(centre);
    let shares = [middle - square.sqrt(), middle + square.sqrt()].map(|distance| distance / length);
    (square > 0.0 && shares[0] < 1.0 && shares[1] > 0.0).then_some(shares)
}

/// What is left of a chain outside a circle, or `None` if that is all of it.
pub(super) fn without_circle(points: &[Vec2], centre: Vec2, radius: f32) -> Option<Vec<Vec<Vec2>>> {
    // The rounded ends of the last cut are not cut again.
    let is_cut = points.array_windows().any(|&segment| chord(segment, centre, radius - SHORTEST / 2.0).is_some());
    if !is_cut {
        return None;
    }
    let mut pieces = Vec::new();
    let mut piece = vec![points[0]];
    for &[from, to] in points.array_windows() {
        let Some([entry, exit]) = chord([from, to], centre, radius) else {
            piece.push(to);
            continue;
        };
        if entry > 0.0 {
            piece.push(from.lerp(to, entry));
        }
        let next = if exit < 1.0 { vec![from.lerp(to, exit), to] } else { vec![to] };
        pieces.push(std::mem::replace(&mut piece, next));
    }
    pieces.push(piece);
    pieces.retain(|piece| piece.array_windows().map(|&[from, to]| from.distance(to)).sum::<f32>() >= SHORTEST);
    Some(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_leaves_what_is_outside_it() {
        let corner = [Vec2::new(-50.0, 0.0), Vec2::ZERO, Vec2::new(0.0, 50.0)];
        assert_eq!(without_circle(&corner, Vec2::splat(20.0), 10.0), None);
        assert_eq!(without_circle(&corner, Vec2::ZERO, 60.0), Some(vec![]));
        let pieces = vec![vec![corner[0], Vec2::new(-25.0, 0.0)], vec![Vec2::new(0.0, 25.0), corner[2]]];
        assert_eq!(without_circle(&corner, Vec2::ZERO, 25.0), Some(pieces));
        assert_eq!(
            without_circle(&corner, corner[2], 25.0),
            Some(vec![vec![corner[0], corner[1], Vec2::new(0.0, 25.0)]])
        );
    }
}
