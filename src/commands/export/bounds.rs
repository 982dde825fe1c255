//! The bounds of an export's frames, with and without a few stray particles.

use glam::Vec2;

/// On each side of a frame, strays have at most this share of the weight of the heaviest frame so far. Later frames are
/// not counted yet, so the start of an effect stays in view however small it is.
const STRAY_SHARE: f32 = 0.01;
/// Strays are left out only if they would widen the view by more than this share, half of it on each side.
const WIDENING: f32 = 0.24;

/// The bounds of something that is drawn, and its area times its alpha.
pub(super) struct WeightedBox {
    pub least: Vec2,
    pub greatest: Vec2,
    pub weight: f32,
}

/// Each side is a distance from the origin: to the left, down, to the right and up.
pub(super) struct Bounds {
    of_all: [f32; 4],
    /// Without the strays.
    of_most: [f32; 4],
    /// The weight of the heaviest frame so far.
    heaviest: f32,
    /// For each side of one frame: what lies beyond `of_most`, with its weight.
    beyond: [Vec<(f32, f32)>; 4],
}

impl Bounds {
    pub fn new() -> Self {
        Self { of_all: [f32::MIN; 4], of_most: [f32::MIN; 4], heaviest: 0.0, beyond: Default::default() }
    }

    pub fn begin_direction(&mut self) {
        self.heaviest = 0.0;
    }

    pub fn add_frame(&mut self, boxes: impl Iterator<Item = WeightedBox>) {
        let mut total = 0.0;
        for WeightedBox { least, greatest, weight } in boxes {
            total += weight;
            for (side, distance) in [-least.x, -least.y, greatest.x, greatest.y].into_iter().enumerate() {
                self.of_all[side] = self.of_all[side].max(distance);
                if distance > self.of_most[side] {
                    self.beyond[side].push((distance, weight));
                }
            }
        }
        self.heaviest = self.heaviest.max(total);
        for (beyond, bound) in self.beyond.iter_mut().zip(&mut self.of_most) {
            // A weighted quantile: go inwards from the furthest box, until the strays' share has been left out.
            beyond.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));
            let mut left_out = 0.0;
            for (distance, weight) in beyond.drain(..) {
                left_out += weight;
                if left_out >= self.heaviest * STRAY_SHARE {
                    *bound = distance;
                    break;
                }
            }
        }
    }

    /// The least and the greatest corner, which are the wrong way round if nothing was seen.
    pub fn of_all(&self) -> (Vec2, Vec2) {
        corners(self.of_all)
    }

    pub fn without_strays(&self) -> (Vec2, Vec2) {
        let (least, greatest) = corners(self.of_most);
        let slack = (greatest - least).max_element() * WIDENING / 2.0;
        let side = |side: usize| {
            let is_stray = slack > 0.0 && self.of_all[side] > self.of_most[side] + slack;
            // Where strays are cut off, a third of the slack is kept as a margin.
            if is_stray { self.of_most[side] + slack / 3.0 } else { self.of_all[side] }
        };
        corners(std::array::from_fn(side))
    }
}

fn corners([left, down, right, up]: [f32; 4]) -> (Vec2, Vec2) {
    (Vec2::new(-left, -down), Vec2::new(right, up))
}
