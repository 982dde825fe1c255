//! Plane geometry that fills and bodies share.

use glam::Vec2;

/// By the shoelace formula. It is above zero for points that go round anticlockwise.
pub(crate) fn signed_area(points: &[Vec2]) -> f32 {
    let from_first = |point: &Vec2| *point - points[0];
    points.array_windows().map(|[point, next]| from_first(point).perp_dot(from_first(next))).sum::<f32>() / 2.0
}

/// The nearest point of a segment to `point`, and whether the nearest point lies strictly between the ends.
#[inline]
pub(crate) fn nearest_on([start, end]: [Vec2; 2], point: Vec2) -> (Vec2, bool) {
    let axis = end - start;
    let along = (point - start).dot(axis);
    if along <= 0.0 {
        (start, false)
    } else if along >= axis.length_squared() {
        (end, false)
    } else {
        (start + axis * (along / axis.length_squared()), true)
    }
}

/// The triangle's corners must go round anticlockwise.
pub(super) fn is_in_triangle([a, b, c]: [Vec2; 3], point: Vec2) -> bool {
    [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| (to - from).perp_dot(point - from) >= 0.0)
}

/// Cuts a polygon whose `corners` go round anticlockwise into triangles, by clipping ears. A polygon that crosses
/// itself may run out of ears, and is then left partly open.
pub(super) fn triangles(mut corners: Vec<Vec2>) -> Vec<[Vec2; 3]> {
    let mut triangles = Vec::new();
    let mut tip = 0;
    let mut misses = 0;
    while corners.len() > 2 && misses < corners.len() {
        tip %= corners.len();
        let ear = [corners.len() - 1, 0, 1].map(|offset| corners[(tip + offset) % corners.len()]);
        let bend = (ear[1] - ear[0]).perp_dot(ear[2] - ear[1]);
        let is_blocked = || corners.iter().any(|corner| !ear.contains(corner) && is_in_triangle(ear, *corner));
        if bend < 0.0 || (bend > 0.0 && is_blocked()) {
            tip += 1;
            misses += 1;
            continue;
        }
        if bend > 0.0 {
            triangles.push(ear);
        }
        corners.remove(tip);
        misses = 0;
    }
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_triangles_of_a_cup_cover_it_and_not_its_hollow() {
        let cup = [[0, 0], [15, 0], [30, 0], [30, 30], [20, 30], [20, 10], [10, 10], [10, 30], [0, 30]];
        let cup: Vec<_> = cup.into_iter().map(|corner| glam::IVec2::from(corner).as_vec2()).collect();
        let triangles = triangles(cup.clone());
        assert_eq!(signed_area(&cup), 700.0);
        assert_eq!(triangles.iter().map(|triangle| signed_area(triangle)).sum::<f32>(), 700.0);
        assert!(!triangles.iter().any(|&triangle| is_in_triangle(triangle, Vec2::new(15.0, 20.0))));
    }
}
