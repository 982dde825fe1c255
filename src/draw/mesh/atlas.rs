//! The one texture of a game's particles. Each mip level of a sprite has its own cells, so a game's sampler needs no
//! mipmaps.

use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2, Vec4};

use super::bake::{Baker, Frames, Texels};
use super::recipe::Recipe;
use super::skyline::Skyline;
use crate::effect::baked::{Kind, Role};

const FIRST_SIDE: u32 = 256;
/// Every phone and every browser can load a texture of this side.
const MAX_SIDE: u32 = 4096;
/// A full atlas is made again with its large sprites at half the size, at most so many times.
const MOST_HALVINGS: u32 = 4;
/// Hues are rounded to this many steps. A coloured texture has a copy for each step in which it is played.
const HUES: usize = 24;
/// A cell of at most this many texels across gets a fringe: it fades out past its edge, so that it cannot fall between
/// pixels. The second limit is for the height of a strip.
const FRINGED_SIDE: u32 = 2;
const FRINGED_STRIP: u32 = 4;
/// The width of a fringe, in texels.
const FRINGE: f32 = 0.5;
/// The texels around each cell, which keep the linear filter from reading a neighbour.
const BORDER: u32 = 1;

/// Not even small copies of all the sprites fit.
#[derive(Debug)]
pub(crate) struct AtlasFull;

/// The texture that a [`Runtime`](crate::Runtime)'s vertices refer to. Draw it with a linear filter and no mipmaps.
pub struct Atlas {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
    revision: u32,
    skyline: Skyline,
    halvings: u32,
    cell_sets: Vec<CellSet>,
    /// Sorted by the address of the kind.
    entries: Vec<KindEntry>,
    /// The index of the cell set for a liquid's drops. `None` until there is matter.
    disc: Option<usize>,
}

#[derive(Clone)]
struct KindEntry {
    kind: Arc<Kind>,
    has_color: bool,
    /// For each hue, an index into the atlas's cell sets. A hue that has not been played shares the set of hue 0.
    cell_sets: [usize; HUES],
}

/// The cells of one recipe.
pub(super) struct CellSet {
    pub recipe: Recipe,
    /// Level `n` is 2ⁿ texels high.
    levels: Vec<Level>,
    pub vertex_matte: Option<Frames>,
}

struct Level {
    /// The edges of each cell, ordered by frame and then by stage.
    cells: Vec<Vec4>,
    growth: Vec2,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// Its left, top, right and bottom in the atlas.
    pub edges: Vec4,
    /// The factors on a quad's sides that make room for the fringe, if there is one.
    pub growth: Vec2,
}

impl CellSet {
    /// A cell of the smallest level that has a texel for each of the `pixels`. There must be at least one pixel.
    #[inline(always)]
    pub fn cell(&self, pixels: f32, index: u32) -> Cell {
        const MANTISSA_BITS: u32 = 23;
        const MANTISSA: u32 = (1 << MANTISSA_BITS) - 1;
        const EXPONENT_BIAS: u32 = 127;
        // ceil(log2(pixels)): adding a full mantissa carries into the exponent, unless the float is a power of two.
        let rounded_up_log = ((pixels.to_bits() + MANTISSA) >> MANTISSA_BITS).saturating_sub(EXPONENT_BIAS);
        let level = &self.levels[(rounded_up_log as usize).min(self.levels.len() - 1)];
        Cell { edges: level.cells[index as usize], growth: level.growth }
    }
}

/// The cell sets of one kind, one for each hue.
#[derive(Clone, Copy)]
pub(super) struct CellsByHue<'a> {
    entry: &'a KindEntry,
    cell_sets: &'a [CellSet],
}

impl<'a> CellsByHue<'a> {
    #[inline(always)]
    pub fn in_hue(self, degrees: f32) -> &'a CellSet {
        &self.cell_sets[self.entry.cell_sets[nearest_hue(degrees)]]
    }
}

/// The nearest of the [`HUES`] steps, for `degrees` from 0 to 360.
#[inline(always)]
fn nearest_hue(degrees: f32) -> usize {
    if degrees == 0.0 { 0 } else { (degrees * (HUES as f32 / 360.0) + 0.5) as usize % HUES }
}

impl Atlas {
    /// In pixels: a power of two, up to 4,096.
    pub fn width(&self) -> u32 {
        self.size.x
    }

    /// In pixels: a power of two, up to 4,096.
    pub fn height(&self) -> u32 {
        self.size.y
    }

    /// Red, green, blue and alpha, premultiplied. The first row is at a `v` of 0.
    pub fn pixels(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// It changes whenever the pixels do, and is never zero.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub(crate) fn new() -> Self {
        Self {
            size: UVec2::splat(FIRST_SIDE),
            pixels: vec![[0; 4]; (FIRST_SIDE * FIRST_SIDE) as usize],
            revision: 1,
            skyline: Skyline::default(),
            halvings: 0,
            cell_sets: Vec::new(),
            entries: Vec::new(),
            disc: None,
        }
    }

    pub(super) fn cells_of(&self, kind: &Arc<Kind>) -> CellsByHue<'_> {
        let index = self.find(kind).expect("every kind that can be alive has been added");
        CellsByHue { entry: &self.entries[index], cell_sets: &self.cell_sets }
    }

    pub(super) fn disc(&self) -> &CellSet {
        &self.cell_sets[self.disc.expect("it is added with the first matter")]
    }

    fn find(&self, kind: &Arc<Kind>) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&Arc::as_ptr(kind), |entry| Arc::as_ptr(&entry.kind))
    }

    /// Makes some `kinds` ready to be drawn with their hue turned by so many `degrees`, from 0 to 360. It allocates
    /// nothing if they are ready already.
    pub(crate) fn add(&mut self, kinds: &[Arc<Kind>], degrees: f32) -> Result<(), AtlasFull> {
        let drawn = || kinds.iter().filter(|kind| kind.is_drawn_as_sprites() || kind.role != Role::Particles);
        let hue = nearest_hue(degrees);
        // If reloads have left unused cells behind, the atlas is rebuilt without them before it may grow.
        let may_grow = self.entries.iter().all(KindEntry::is_in_use);
        if drawn().try_for_each(|kind| self.add_kind(kind, hue, may_grow)).is_ok() {
            return Ok(());
        }
        let first_try = if may_grow { self.halvings + 1 } else { self.halvings };
        for halvings in first_try..=MOST_HALVINGS {
            let mut remade = Self { halvings, revision: self.revision + 1, ..Self::new() };
            let kept = self.entries.iter().filter(|entry| entry.is_in_use());
            let mut wanted = kept.flat_map(KindEntry::hues).chain(drawn().map(|kind| (kind, hue)));
            if wanted.try_for_each(|(kind, hue)| remade.add_kind(kind, hue, true)).is_ok() {
                drop(wanted);
                *self = remade;
                return Ok(());
            }
        }
        Err(AtlasFull)
    }

    fn add_kind(&mut self, kind: &Arc<Kind>, hue: usize, may_grow: bool) -> Result<(), AtlasFull> {
        if kind.emitter.matter.is_some() && self.disc.is_none() {
            self.disc = Some(self.cell_set_for(Recipe::disc(), may_grow)?);
        }
        let index = match self.find(kind) {
            Ok(index) => index,
            Err(index) => {
                let recipe = Recipe::of(kind, 0.0);
                let has_color = recipe.has_color();
                let cell_sets = [self.cell_set_for(recipe, may_grow)?; HUES];
                self.entries.insert(index, KindEntry { kind: kind.clone(), has_color, cell_sets });
                index
            }
        };
        let KindEntry { has_color, cell_sets, .. } = self.entries[index];
        let lacks_hue = hue != 0 && cell_sets[hue] == cell_sets[0];
        if has_color && lacks_hue {
            let recipe = Recipe::of(kind, hue as f32 * (360.0 / HUES as f32));
            self.entries[index].cell_sets[hue] = self.cell_set_for(recipe, may_grow)?;
        }
        Ok(())
    }

    /// The index of a recipe's cell set. A new recipe is baked first.
    fn cell_set_for(&mut self, recipe: Recipe, may_grow: bool) -> Result<usize, AtlasFull> {
        if let Some(known) = self.cell_sets.iter().position(|cell_set| cell_set.recipe == recipe) {
            return Ok(known);
        }
        self.revision += 1;
        let mut baker = Baker::new(&recipe, self.halvings);
        let count = recipe.sheet.frame_count() * recipe.stages.len() as u32;
        let mut grids = Vec::new();
        for level in (0..=baker.side.ilog2()).rev() {
            let cell = UVec2::new(if recipe.is_strip { baker.side } else { 1 << level }, 1 << level);
            grids.push(self.allocate_grid(cell, count, recipe.is_strip, may_grow)?);
        }
        let contents =
            (0..recipe.sheet.frame_count()).flat_map(|frame| recipe.stages.iter().map(move |stage| (frame, stage)));
        for (index, (frame, stage)) in (0..).zip(contents) {
            let mut texels = baker.bake(frame, stage);
            for grid in &grids {
                if texels.size != grid.cell {
                    texels = texels.halved(recipe.is_strip);
                }
                self.paste(grid, index, &texels);
            }
        }
        let levels = grids.iter().rev().map(|grid| grid.level(count, self.size)).collect();
        let vertex_matte = if recipe.has_vertex_matte { baker.matte } else { None };
        self.cell_sets.push(CellSet { recipe, levels, vertex_matte });
        Ok(self.cell_sets.len() - 1)
    }

    /// Finds room for `count` cells, in a grid that is about square.
    fn allocate_grid(
        &mut self,
        cell: UVec2,
        count: u32,
        is_strip: bool,
        may_grow: bool,
    ) -> Result<CellGrid, AtlasFull> {
        let pitch = cell + 2 * BORDER;
        let across = ((count * pitch.y).div_ceil(pitch.x).isqrt()).clamp(1, count);
        let size = pitch * UVec2::new(across, count.div_ceil(across));
        let is_fringed = cell.cmple(UVec2::new(FRINGED_SIDE, if is_strip { FRINGED_STRIP } else { FRINGED_SIDE }));
        loop {
            if let Some(corner) = self.skyline.take(size, self.size) {
                return Ok(CellGrid { corner, cell, across, fringe: Vec2::from(is_fringed) * FRINGE });
            } else if !may_grow || self.size.min_element() == MAX_SIDE {
                return Err(AtlasFull);
            }
            self.double();
        }
    }

    /// Doubles the width or the height. Every cell keeps its texels, so its texture coordinates are scaled.
    fn double(&mut self) {
        let factor = if self.size.x > self.size.y { UVec2::new(1, 2) } else { UVec2::new(2, 1) };
        let size = self.size * factor;
        let mut pixels = vec![[0; 4]; size.element_product() as usize];
        for (row, old) in pixels.chunks_mut(size.x as usize).zip(self.pixels.chunks(self.size.x as usize)) {
            row[..old.len()].copy_from_slice(old);
        }
        for edges in
            self.cell_sets.iter_mut().flat_map(|cell_set| &mut cell_set.levels).flat_map(|level| &mut level.cells)
        {
            *edges /= Vec4::from((factor.as_vec2(), factor.as_vec2()));
        }
        self.size = size;
        self.pixels = pixels;
    }

    /// Writes one cell. Its border repeats the cell's edge, or stays transparent where the cell has a fringe.
    fn paste(&mut self, grid: &CellGrid, index: u32, texels: &Texels) {
        let corner = grid.corner_of(index).as_ivec2();
        let size = grid.cell.as_ivec2();
        let border = IVec2::from(grid.fringe.cmpeq(Vec2::ZERO));
        for y in -border.y..size.y + border.y {
            for x in -border.x..size.x + border.x {
                let value = texels.values[(y.clamp(0, size.y - 1) * size.x + x.clamp(0, size.x - 1)) as usize];
                let bytes = (value * 255.0 + 0.5).to_array().map(|channel| channel as u8);
                self.pixels[((corner.y + y) * self.size.x as i32 + corner.x + x) as usize] = bytes;
            }
        }
    }
}

impl KindEntry {
    /// Whether an effect, a living particle or a saved state still has its kind.
    fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.kind) > 1
    }

    /// The hues that have been baked, each with the kind.
    fn hues(&self) -> impl Iterator<Item = (&Arc<Kind>, usize)> {
        (0..HUES).filter(|&hue| hue == 0 || self.cell_sets[hue] != self.cell_sets[0]).map(|hue| (&self.kind, hue))
    }
}

/// Where the cells of one level lie, each within its border.
struct CellGrid {
    corner: UVec2,
    cell: UVec2,
    across: u32,
    /// The texels past a cell's edges that belong to its picture.
    fringe: Vec2,
}

impl CellGrid {
    fn corner_of(&self, index: u32) -> UVec2 {
        self.corner + UVec2::new(index % self.across, index / self.across) * (self.cell + 2 * BORDER) + BORDER
    }

    fn level(&self, count: u32, atlas: UVec2) -> Level {
        let size = self.cell.as_vec2() + 2.0 * self.fringe;
        let edges = |index: u32| {
            let least = self.corner_of(index).as_vec2() - self.fringe;
            Vec4::from((least / atlas.as_vec2(), (least + size) / atlas.as_vec2()))
        };
        Level { cells: (0..count).map(edges).collect(), growth: size / self.cell.as_vec2() }
    }
}
