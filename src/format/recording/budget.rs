//! The limits on what a recording may hold, all of which a replay keeps in memory.

use crate::effect::sprite::Image;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::{MatterCopy, MatterEdit};
use crate::sim::{MAX_EFFECTS, MAX_LOADED_KINDS};
use crate::world::materials::Materials;

/// Room for the largest image, as base64.
pub(super) const MAX_LINE_BYTES: usize = 512 << 20;
/// Over all the lines that are not images.
const MAX_BYTES: usize = 1 << 30;
/// Over the whole file. Each edit bakes its effect's emitters again, at about 4 kB each.
const MAX_BAKED: usize = 250_000;
/// Over all images, counting equal ones once.
const MAX_PIXELS: usize = 1 << 29;

/// A replay bakes every version of the walls before it starts.
const MAX_GRID_BYTES: usize = 3 << 30;

/// Over all the times that the matter is replaced.
const MAX_MATTER_BYTES: usize = 1 << 30;

pub(super) struct Budget {
    /// The emitters that each effect has now.
    kinds: [usize; MAX_EFFECTS],
    baked: usize,
    pixels: usize,
    bytes: usize,
    grid_bytes: usize,
    matter_bytes: usize,
}

fn check_limit(used: usize, most: usize, what: &str) -> Result<(), String> {
    if used <= most { Ok(()) } else { Err(format!("a recording holds at most {most} {what}")) }
}

impl Budget {
    pub fn new() -> Self {
        Self { kinds: [0; MAX_EFFECTS], baked: 0, pixels: 0, bytes: 0, grid_bytes: 0, matter_bytes: 0 }
    }

    pub fn add_line(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes += bytes;
        check_limit(self.bytes, MAX_BYTES, "bytes, apart from its images")
    }

    pub fn add_image(&mut self, image: &Image) -> Result<(), String> {
        self.pixels += image.pixels.len();
        check_limit(self.pixels, MAX_PIXELS, "pixels of images")
    }

    pub fn add_walls(&mut self, grid: Option<&WallGrid>) -> Result<(), String> {
        self.grid_bytes += grid.map_or(0, WallGrid::bytes);
        check_limit(self.grid_bytes, MAX_GRID_BYTES, "bytes of baked walls over all its edits")
    }

    pub fn add_matter(&mut self, edit: &MatterEdit) -> Result<(), String> {
        if let MatterEdit::Replace(promised) = edit {
            self.matter_bytes += promised.get().map_or(0, MatterCopy::bytes);
        }
        check_limit(self.matter_bytes, MAX_MATTER_BYTES, "bytes of matter over all its edits")
    }

    pub fn add_materials(&mut self, table: &Materials) -> Result<(), String> {
        self.baked += table.list.len() + table.effects.iter().map(|(_, baked)| baked.kinds.len()).sum::<usize>();
        check_limit(self.baked, MAX_BAKED, "emitters and materials over all its edits")
    }

    pub fn add_effect(&mut self, effect: u8, emitters: usize) -> Result<(), String> {
        self.kinds[usize::from(effect)] = emitters;
        self.baked += emitters;
        check_limit(self.kinds.iter().sum(), MAX_LOADED_KINDS, "emitters at once")?;
        check_limit(self.baked, MAX_BAKED, "emitters over all its edits")
    }
}
