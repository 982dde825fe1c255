//! For the benchmarks: how many frames an edit takes to be seen, with the window's own steps but no window.

use std::path::Path;
use std::time::{Duration, Instant};

use super::session::Session;
use crate::commands::error::Error;
use crate::effect::values::Span;
use crate::format::Source;
use crate::gpu::Renderer;
use crate::gpu::device::Gpu;
use crate::gpu::offscreen::{FORMAT, Offscreen};
use crate::math::STEP_SECONDS;
use crate::sandbox::input::keys::Action;
use crate::sandbox::model::Sandbox;
use crate::sandbox::options::WindowOptions;
use crate::workers::Config;

const WARM_UP_FRAMES: u32 = 120;

/// Edits the size of an effect's first emitter so many times, at 60 frames a second, and counts the frames for each.
pub(crate) fn frames_to_show(effect: &Path, edits: u32, is_paused: bool) -> Result<Vec<u32>, Error> {
    let options = WindowOptions::new(vec![Source::File(effect.into())], Config::default());
    let gpu = Gpu::headless()?;
    let mut sandbox = Sandbox::new(&options)?;
    let target = Offscreen::new(&gpu, options.size, FORMAT)?;
    let mut session = Session::new(&sandbox);
    let mut renderer = Renderer::new(&gpu, options.config.capacity, FORMAT, options.painters)?;
    session.set_open(true, &mut sandbox);

    let mut due = Instant::now();
    let mut frame = |sandbox: &mut Sandbox, session: &mut Session| -> Result<Option<Span>, Error> {
        session.update(sandbox);
        let picture = sandbox.picture(Instant::now());
        renderer.prepare(&mut sandbox.player.simulation, &picture)?;
        // This sleep stands in for vsync.
        due = (due + Duration::from_secs_f32(STEP_SECONDS)).max(Instant::now());
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let mut size = None;
        sandbox.update(Instant::now(), |frame| {
            let is_drawn = renderer.take(frame);
            if is_drawn {
                size = frame.runs().next().map(|run| run.kind.emitter.size);
            }
            is_drawn
        })?;
        renderer.draw(&target.view, &picture, None);
        Ok(size)
    };
    for _ in 0..WARM_UP_FRAMES {
        frame(&mut sandbox, &mut session)?;
    }
    if is_paused {
        session.act(Action::Pause, &mut sandbox);
    }
    let mut frame_counts = Vec::new();
    for edit in 0..edits {
        let size = Span::fixed(8.0 + edit as f32 / 16.0);
        session.editor.document.edit(|effect| effect.emitters[0].size = size);
        let mut frames = 1;
        while frame(&mut sandbox, &mut session)? != Some(size) {
            frames += 1;
        }
        frame_counts.push(frames);
    }
    Ok(frame_counts)
}
