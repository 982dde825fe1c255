//! How a picture is cut into tiles, and the planes that one tile is painted in.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use crate::math::lanes::{Lanes, MAX_WIDTH};

/// At this size a tile's planes stay in the L2 cache, and a small effect still covers enough tiles to share out.
pub(super) const TILE_WIDTH: usize = 64;
pub(super) const TILE_HEIGHT: usize = 32;
pub(super) const TILE_PIXELS: usize = TILE_WIDTH * TILE_HEIGHT;
/// A vector may start at any pixel of a row, so each row is followed by a vector of padding.
pub(super) const ROW_STRIDE: usize = TILE_WIDTH + MAX_WIDTH;

/// Pixels from one row of a finished picture to the next. It suits a GPU, which copies rows of multiples of 256 bytes.
pub(crate) fn stride_for(size: UVec2) -> usize {
    (size.x as usize).next_multiple_of(TILE_WIDTH)
}

/// A rectangle of pixels, counted from the top left. `right` and `bottom` are exclusive. The command line allows no
/// picture whose side needs more than 16 bits.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bounds {
    pub left: u16,
    pub top: u16,
    pub right: u16,
    pub bottom: u16,
}

impl Bounds {
    /// The pixels of a picture of this `size` whose centres lie between two corners.
    pub fn between(least: Vec2, greatest: Vec2, size: Vec2) -> Self {
        let [least, greatest] = [least, greatest].map(|corner| (corner + 0.5).max(Vec2::ZERO).min(size));
        Self { left: least.x as u16, top: least.y as u16, right: greatest.x as u16, bottom: greatest.y as u16 }
    }

    /// Unpacks two corners. Each word has x in its low half and y in its high half.
    #[inline(always)]
    pub fn from_corners(first: u32, end: u32) -> Self {
        Self { left: first as u16, top: (first >> 16) as u16, right: end as u16, bottom: (end >> 16) as u16 }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    #[inline(always)]
    pub fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    #[inline(always)]
    pub fn columns(self) -> Range<usize> {
        self.left.into()..self.right.into()
    }

    #[inline(always)]
    pub fn rows(self) -> Range<usize> {
        self.top.into()..self.bottom.into()
    }

    pub fn area(self) -> u64 {
        self.columns().len() as u64 * self.rows().len() as u64
    }
}

/// A picture's tiles, numbered in reading order.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tiles {
    pub size: UVec2,
    pub across: usize,
    pub down: usize,
}

impl Tiles {
    pub fn new(size: UVec2) -> Self {
        Self { size, across: (size.x as usize).div_ceil(TILE_WIDTH), down: (size.y as usize).div_ceil(TILE_HEIGHT) }
    }

    pub fn count(self) -> usize {
        self.across * self.down
    }

    /// The tile that a pixel is in.
    #[inline(always)]
    pub fn at(self, x: usize, y: usize) -> usize {
        y / TILE_HEIGHT * self.across + x / TILE_WIDTH
    }

    /// A tile's pixels that are in the picture.
    pub fn bounds(self, tile: usize) -> Bounds {
        let left = tile % self.across * TILE_WIDTH;
        let top = tile / self.across * TILE_HEIGHT;
        Bounds {
            left: left as u16,
            top: top as u16,
            right: (left + TILE_WIDTH).min(self.size.x as usize) as u16,
            bottom: (top + TILE_HEIGHT).min(self.size.y as usize) as u16,
        }
    }
}

/// A narrow [`Patch`] may start in the last row, so there are rows of padding below it.
pub(super) type TilePlane = [f32; ROW_STRIDE * (TILE_HEIGHT + MAX_WIDTH / NARROW)];

/// The columns of a narrow [`Patch`].
pub(super) const NARROW: usize = 4;

/// The pixels of a canvas that one vector holds. They are part of one row or, in a narrow patch, [`NARROW`] pixels from
/// each of several rows.
#[derive(Clone, Copy)]
pub(super) struct Patch<const IS_NARROW: bool> {
    first: usize,
}

pub(super) type RowPatch = Patch<false>;

impl<const IS_NARROW: bool> Patch<IS_NARROW> {
    /// The patch that starts at this pixel of the picture.
    #[inline(always)]
    pub fn at(x: usize, y: usize) -> Self {
        Self { first: Canvas::index_of(x, y) }
    }

    #[inline(always)]
    fn load<L: Lanes>(self, l: L, plane: &TilePlane) -> L::Real {
        if !IS_NARROW {
            return l.load_reals(plane, self.first);
        }
        let mut rows = [[0.0; NARROW]; MAX_WIDTH / NARROW];
        for (number, row) in rows[..L::WIDTH / NARROW].iter_mut().enumerate() {
            row.copy_from_slice(&plane[self.first + number * ROW_STRIDE..][..NARROW]);
        }
        l.load_reals(rows.as_flattened(), 0)
    }

    #[inline(always)]
    fn store<L: Lanes>(self, l: L, value: L::Real, plane: &mut TilePlane) {
        if !IS_NARROW {
            return l.store_reals(value, plane, self.first);
        }
        let mut rows = [[0.0; NARROW]; MAX_WIDTH / NARROW];
        l.store_reals(value, rows.as_flattened_mut(), 0);
        for (number, row) in rows[..L::WIDTH / NARROW].iter().enumerate() {
            plane[self.first + number * ROW_STRIDE..][..NARROW].copy_from_slice(row);
        }
    }
}

/// A worker's tile while it is being painted.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Canvas {
    /// Red, green, blue and cover, premultiplied.
    pub planes: [TilePlane; 4],
    /// While drops are added up: the weights of their colours.
    pub color_weights: TilePlane,
    pub bounds: Bounds,
}

impl Canvas {
    pub fn begin(&mut self, bounds: Bounds) {
        self.bounds = bounds;
        self.planes.as_flattened_mut().fill(0.0);
    }

    /// Where a pixel of the picture is in the planes.
    #[inline(always)]
    pub fn index_of(x: usize, y: usize) -> usize {
        y % TILE_HEIGHT * ROW_STRIDE + x % TILE_WIDTH
    }

    /// Blends premultiplied `light` over a vector of pixels, with `cover` as its alpha.
    #[inline(always)]
    pub fn cover<L: Lanes, const IS_NARROW: bool>(
        &mut self,
        l: L,
        patch: Patch<IS_NARROW>,
        light: [L::Real; 3],
        cover: L::Real,
    ) {
        let kept = l.real(1.0) - cover;
        for (plane, light) in self.planes.iter_mut().zip([light[0], light[1], light[2], cover]) {
            patch.store(l, patch.load(l, plane) * kept + light, plane);
        }
    }

    #[inline(always)]
    pub fn add<L: Lanes, const IS_NARROW: bool, const N: usize>(
        &mut self,
        l: L,
        patch: Patch<IS_NARROW>,
        light: [L::Real; N],
    ) {
        for (plane, light) in self.planes.iter_mut().zip(light) {
            patch.store(l, patch.load(l, plane) + light, plane);
        }
    }
}

/// The x of the centres of a vector of pixels from `x` on.
#[inline(always)]
pub(super) fn pixel_centres<L: Lanes>(l: L, x: usize) -> L::Real {
    const OFFSETS: [f32; MAX_WIDTH] =
        [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5, 10.5, 11.5, 12.5, 13.5, 14.5, 15.5];
    l.load_reals(&OFFSETS, 0) + x as i32 as f32
}
