//! Both painters' pictures, checked against arithmetic and against the references in `tests/references`.
//! `SPARKBOX_BLESS=1 cargo test` writes the references; look at them before you commit them.

mod corrections;
mod frames;
mod layers;
mod lending;
mod looks;
mod matter;
mod painters;
mod points;
mod ribbons;
mod styles;
mod walls;

use std::path::Path;

use glam::UVec2;

use super::device::Gpu;
use super::offscreen::{FORMAT, Offscreen};
use super::{DrawnBy, Painters, Renderer};
use crate::commands::headless::FrameReceiver;
use crate::draw::camera::Viewport;
use crate::draw::{Drawing, Picture};
use crate::effect::color::Rgba;
use crate::effect::sprite::Image;
use crate::effect::{Effect, Look};
use crate::format::{images, native, png_writer};
use crate::testing::gpu;
use crate::workers::{Config, Simulation};

/// An odd width, so that rows need padding on the way back.
const SIZE: UVec2 = UVec2::new(127, 96);
const PAINTERS: [DrawnBy; 2] = [DrawnBy::Gpu, DrawnBy::Workers];

struct Studio {
    renderer: Renderer,
    target: Offscreen,
    /// Black, without bloom or tone mapping, until a test says otherwise.
    picture: Picture,
}

impl Studio {
    /// One for each painter. A failing test's output ends with the name of the one that failed.
    fn both() -> impl Iterator<Item = Self> {
        let painters = gpu().into_iter().flat_map(|gpu| PAINTERS.map(|painter| (gpu.clone(), painter)));
        painters.map(|(gpu, painter)| {
            println!("drawn by {painter:?}");
            Self::on(&gpu, painter)
        })
    }

    fn of_the_gpu() -> Option<Self> {
        gpu().map(|gpu| Self::on(&gpu, DrawnBy::Gpu))
    }

    fn on(gpu: &Gpu, painter: DrawnBy) -> Self {
        let look = Look { background: Rgba::BLACK, ..Look::default() }.with_glow(false);
        Self {
            renderer: Renderer::new(gpu, Config::small().capacity, FORMAT, Painters::new(painter, painter)).unwrap(),
            target: Offscreen::new(gpu, SIZE, FORMAT).unwrap(),
            picture: Picture::new(Viewport { size: SIZE, scale: 1.0 }, look),
        }
    }

    /// Draws points, into a target of its own size.
    fn of_points(gpu: &Gpu, painter: DrawnBy, size: UVec2) -> Self {
        let mut studio = Self::on(gpu, painter);
        studio.picture.drawing = Drawing::Points;
        studio.resize(size);
        studio
    }

    fn resize(&mut self, size: UVec2) {
        (self.target, self.picture.viewport.size) = (Offscreen::new(&self.renderer.gpu, size, FORMAT).unwrap(), size);
    }

    fn render(&mut self, simulation: &mut Simulation) -> Image {
        self.renderer.take_present(simulation, &self.picture).unwrap();
        self.renderer.draw(&self.target.view, &self.picture, None);
        self.target.read(&self.renderer.gpu).unwrap()
    }

    fn still(&mut self, effect: &Effect, steps: u64) -> Image {
        self.render(Simulation::playing(effect, Config::small()).after(steps))
    }
}

/// An effect whose sprite files are all `image`.
fn textured(keys: &str, image: &Image) -> Effect {
    native::read(&format!("[[emitter]]\n{keys}"), &mut |_| Ok(image.clone().into())).unwrap()
}

impl Image {
    /// The pixel at a place in the world, under the default camera.
    fn at(&self, x: i32, y: i32) -> [u8; 4] {
        self.pixels[((self.height as i32 / 2 - 1 - y) * self.width as i32 + self.width as i32 / 2 + x) as usize]
    }

    #[track_caller]
    fn expect(&self, x: i32, y: i32, color: [f32; 3]) {
        let found = self.at(x, y);
        assert!(
            (0..3).all(|c| (f32::from(found[c]) - color[c]).abs() <= 2.0),
            "({x}, {y}) is {found:?}, not {color:?}"
        );
    }

    fn total(&self) -> f32 {
        self.pixels.iter().map(|pixel| f32::from(pixel[1])).sum::<f32>() / 255.0
    }

    /// Adapters may differ a little everywhere, and more along a few edges.
    fn resembles(&self, other: &Self) -> bool {
        let pairs = self.pixels.as_flattened().iter().zip(other.pixels.as_flattened());
        let mut errors: Vec<u8> = pairs.map(|(a, b)| a.abs_diff(*b)).collect();
        errors.sort_unstable();
        let mean = errors.iter().copied().map(f32::from).sum::<f32>() / errors.len() as f32;
        (self.width, self.height) == (other.width, other.height) && mean < 0.5 && errors[errors.len() * 995 / 1000] <= 8
    }

    #[track_caller]
    fn matches_reference(&self, name: &str) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/references/{name}.png"));
        let png = png_writer::encode_png(self).unwrap();
        if std::env::var_os("SPARKBOX_BLESS").is_some() {
            std::fs::write(&path, &png).unwrap();
        }
        if !self.resembles(&images::load(&path).unwrap()) {
            let actual = std::env::temp_dir().join(format!("sparkbox-{name}.png"));
            std::fs::write(&actual, png).unwrap();
            panic!("{} differs from {}", actual.display(), path.display());
        }
    }
}
