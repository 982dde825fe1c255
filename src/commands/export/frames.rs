//! Draws an export's frames, one at a time.

use std::time::Duration;

use glam::{UVec2, Vec3};

use super::options::{Background, Region};
use super::request::ExportRequest;
use super::timing::{FrameTimes, LONGEST_WARM_UP_SECONDS, Playthrough};
use super::{framing, pixels};
use crate::commands::error::Error;
use crate::commands::headless::ImageRenderer;
use crate::draw::Picture;
use crate::draw::camera::{Camera, Viewport};
use crate::effect::sprite::Image;
use crate::platform::interrupt::Interrupt;
use crate::sim::Digest;
use crate::workers::{Batch, Frame, Particle};
use crate::world::body::BodyPose;
use crate::world::playable::Playable;

const LONGEST_FRAME: Duration = Duration::from_secs(120);
/// In pixels. Bounds wider than this span several screens, and get a warning.
const WIDEST_USUAL_VIEW: f32 = 3000.0;
/// In pixels a second. Slower matter and bodies count as at rest.
const RESTING_SPEED: f32 = 5.0;
/// The same for a body's turning, in degrees a second.
const RESTING_SPIN: f32 = 1.0;

/// What the frames will be, known before the first is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameSpec {
    pub count: u64,
    pub size: UVec2,
    pub fps: f64,
    pub region: Region,
}

/// Draws the next frame each time that it is called.
pub(super) type NextFrame<'a> = dyn FnMut() -> Result<Image, Error> + 'a;

pub(super) struct FrameRenderer<'a> {
    pub frame_spec: FrameSpec,
    pub drawn: u64,
    request: &'a ExportRequest,
    timing: FrameTimes,
    player: Playthrough<'a>,
    image_renderer: ImageRenderer,
    picture: Picture,
    /// The state hash at a loop's first frame. A seamless loop comes back to it.
    first_hash: Option<Digest>,
    has_seen_activity: bool,
    interrupt: &'a Interrupt,
}

impl<'a> FrameRenderer<'a> {
    pub fn new(
        request: &'a ExportRequest,
        timing: FrameTimes,
        interrupt: &'a Interrupt,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let options = &request.options;
        let (region, size) = framing::choose(request, &timing, interrupt, warnings)?;
        let across = region.extent.max_element();
        if options.view.is_none() && across > WIDEST_USUAL_VIEW {
            warnings
                .push(format!("the particles spread over {across:.0} px, so they come out tiny; --view shows a part"));
        }

        let viewport = Viewport { size, scale: 1.0 };
        let mut picture = Picture {
            camera: Camera::framing(region.centre, region.extent, viewport),
            is_transparent: request.background == Background::Transparent || options.pixel_art,
            is_pixel_art: options.pixel_art,
            fades_bloom: true,
            hue: options.hue.unwrap_or(0.0),
            ..Picture::new(viewport, request.playable.about().look)
        };
        if let Background::Color(color) = request.background {
            picture.look.background = color;
        }
        let region = Region { extent: size.as_vec2() / picture.camera.zoom, ..region };
        Ok(Self {
            frame_spec: FrameSpec {
                count: timing.frames * options.direction_angles().len() as u64,
                size,
                fps: timing.fps,
                region,
            },
            drawn: 0,
            request,
            image_renderer: photographer_for(request, size)?,
            player: Playthrough::new(request, timing.period, 0.0, interrupt)?,
            timing,
            picture,
            first_hash: None,
            has_seen_activity: false,
            interrupt,
        })
    }

    pub fn next_frame(&mut self) -> Result<Image, Error> {
        let index = self.drawn % self.timing.frames;
        let direction = (self.drawn / self.timing.frames) as usize;
        let starts_another_direction = index == 0 && direction > 0;
        if starts_another_direction && let Some(turn) = self.request.options.direction_angles().nth(direction) {
            self.player = Playthrough::new(self.request, self.timing.period, turn, self.interrupt)?;
            self.image_renderer = photographer_for(self.request, self.frame_spec.size)?;
            self.first_hash = None;
        }
        let (frame, lead) = self.player.at(self.timing.moment(index))?;
        if self.timing.period.is_some() && self.first_hash.is_none() {
            self.first_hash = Some(frame.state_hash());
        }
        self.has_seen_activity = self.has_seen_activity || has_activity(&frame, self.timing.frames == 1);
        drop(frame);
        let Some(mut image) =
            self.image_renderer.render(&mut self.player.simulation, &Picture { lead, ..self.picture })?
        else {
            let advice = "a frame would take minutes to draw; use fewer or smaller particles, or a smaller --size";
            return Err(Error::Impossible(advice.into()));
        };
        self.drawn += 1;
        if self.request.options.mirror {
            for row in image.pixels.chunks_mut(image.width as usize) {
                row.reverse();
            }
        }
        pixels::finish(&mut image.pixels, self.request);
        Ok(image)
    }

    /// Call it after the last frame.
    pub fn warnings(mut self) -> Result<Vec<String>, Error> {
        let ExportRequest { playable, options, .. } = self.request;
        // A loop is checked one frame past its end, where it should be back at its start.
        let last_index = if self.timing.period.is_some() { self.timing.frames } else { self.timing.frames - 1 };
        let (last, _) = self.player.at(self.timing.moment(last_index))?;
        let mut warnings = Vec::new();
        if self.first_hash.is_some_and(|first| first != last.state_hash()) {
            warnings.push(format!("the loop may show a seam: {}", cause_of_seam(playable, &last)));
        }
        if playable.world().is_some() && !self.has_seen_activity {
            warnings.push(
                "nothing happens in this world during these frames: it has no effect that plays, and no matter or body that moves".into()
            );
        }
        warnings.extend(last.report.counts.refusals(options.pool.config().capacity));
        Ok(warnings)
    }
}

/// The likeliest reason why a loop's `last` state differs from its first.
fn cause_of_seam(playable: &Playable, last: &Frame<'_>) -> String {
    if playable.repeats() {
        "a placed effect with `every` is different each time".into()
    } else if playable.has_matter() {
        "matter never repeats exactly".into()
    } else if last.bodies().iter().any(|body| is_moving(body.pose)) {
        "a moving body does not repeat exactly".into()
    } else if playable.has_cycle() {
        "emitters that trigger themselves do not repeat exactly".into()
    } else if playable.longest_chain_seconds() > LONGEST_WARM_UP_SECONDS {
        format!("its lives and delays are longer than the {LONGEST_WARM_UP_SECONDS} s that it is given to settle")
    } else if last.report.counts.refused > 0 {
        "which particles are refused does not repeat".into()
    } else {
        "what a cap on repeated bursts or on a triggered emitter holds back does not repeat exactly".into()
    }
}

fn photographer_for(ExportRequest { options, .. }: &ExportRequest, size: UVec2) -> Result<ImageRenderer, Error> {
    ImageRenderer::new(options.drawn_by, size, options.pool.config().capacity, LONGEST_FRAME)
}

/// Whether the frame shows anything other than matter and bodies at rest. For a still, those count too.
fn has_activity(frame: &Frame<'_>, is_still: bool) -> bool {
    let counts = frame.report.counts;
    if is_still {
        return counts.live > 0 || !frame.bodies().is_empty();
    }
    let is_fast = |particle: Particle<'_>| Vec3::from(particle.velocity()).length() > RESTING_SPEED;
    let has_other_than_matter = counts.live > counts.matter;
    let has_moving_body = frame.bodies().iter().any(|body| is_moving(body.pose));
    has_other_than_matter || has_moving_body || frame.batches().flat_map(Batch::particles).any(is_fast)
}

fn is_moving(pose: BodyPose) -> bool {
    pose.velocity.length() > RESTING_SPEED || pose.spin.abs() > RESTING_SPIN
}
