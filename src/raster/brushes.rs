//! The materials of one picture, with their textures.

use super::blend::Brush;
use super::layered::LayerTextures;
use super::texture::Textures;
use crate::draw::{ListSource, Material, Picture, View};
use crate::sim::MAX_KINDS;

pub(super) struct Brushes {
    textures: Textures,
    /// Each run's material, with the indices in `textures` of its texture, its matte and its ramp.
    materials: Vec<(Material, [usize; 3])>,
    blends_light: bool,
    counts_layers: bool,
}

impl Brushes {
    pub fn new() -> Self {
        Self {
            textures: Textures::new(),
            materials: Vec::with_capacity(MAX_KINDS),
            blends_light: true,
            counts_layers: false,
        }
    }

    /// It allocates only for an image that it has not seen.
    pub fn prepare(&mut self, source: &ListSource<'_>, picture: &Picture) {
        let Self { textures, materials, .. } = self;
        materials.clear();
        materials.extend(source.buffer.layout.runs.iter().map(|run| (Material::of(run, &source.style), [0; _])));
        let is_new = |sheet| textures.find(sheet).is_none();
        let has_new_image = materials.iter().flat_map(|(material, _)| material.sheets()).flatten().any(is_new);
        if has_new_image {
            textures.forget_abandoned();
        }
        for (material, places) in materials {
            let mut place = |sheet| textures.find(sheet).unwrap_or_else(|| textures.insert(sheet));
            *places = material.sheets().map(|sheet| sheet.map_or(0, &mut place));
        }
        self.blends_light = picture.blends_light();
        self.counts_layers = picture.view == View::Overdraw;
    }

    #[inline(always)]
    pub fn get(&self, material: usize) -> Brush<'_> {
        let (material, [texture, ..]) = &self.materials[material];
        let Self { blends_light, counts_layers, .. } = *self;
        Brush { material, texture: self.textures.get(*texture), blends_light, counts_layers }
    }

    pub fn layer_textures(&self, material: usize) -> LayerTextures<'_> {
        let (material, [_, matte, ramp]) = &self.materials[material];
        LayerTextures {
            matte: material.matte.is_some().then(|| self.textures.get(*matte)),
            ramp: material.ramp.is_some().then(|| self.textures.get(*ramp)),
        }
    }
}
