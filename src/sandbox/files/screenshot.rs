//! Saves what the window shows, without the HUD.

use std::path::PathBuf;

use crate::commands::error::Error;
use crate::draw::Picture;
use crate::format::draft::Draft;
use crate::format::files;
use crate::format::guard::Guard;
use crate::format::png_writer::write_png;
use crate::gpu::Renderer;
use crate::gpu::offscreen::Offscreen;

/// Writes the first `sparkbox-N.png` that the current folder lacks.
pub(crate) fn save(renderer: &mut Renderer, format: wgpu::TextureFormat, picture: &Picture) -> Result<PathBuf, Error> {
    let path = files::first_unused(|number| format!("sparkbox-{number}.png").into());
    let draft = Draft::create(&path, &Guard::ONLY_NEW)?;
    let target = Offscreen::new(&renderer.gpu, picture.viewport.size, format)?;
    renderer.draw(&target.view, &Picture { dither: false, ..*picture }, None);
    write_png(draft, &target.read(&renderer.gpu)?)?.publish()?;
    Ok(path)
}
