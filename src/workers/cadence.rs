//! How rounds keep up with a reader that shows them live.
//!
//! Steps come sixty times a second, and frames at the reader's own rate. A picture is painted for each frame that the
//! reader takes, whether that is more often than the steps or less. A draw list is made for each step, and the GPU
//! extrapolates its positions. Between steps a list is made again only to refresh sizes, rotations and colours.

use std::time::{Duration, Instant};

use super::drawing::DrawRequest;
use super::pacing::MAX_CATCH_UP;
use super::report::Report;

/// The workers wait for the reader until the next step is this many intervals late. That delay can still be made up.
const MAX_LATE_INTERVALS: u32 = MAX_CATCH_UP - 1;
/// A list is refreshed no more often than this, and only if that takes a small part of the time between steps.
const REFRESH_INTERVAL: Duration = Duration::from_millis(4);
const REFRESH_SHARE: f32 = 0.125;

/// Decides when to draw, in a run that follows the clock and is shown live.
pub(super) struct Cadence<'a> {
    pub draw: &'a DrawRequest,
    pub report: &'a Report,
    pub next_step: Instant,
    pub interval: Duration,
    /// Whether the reader has begun the last round.
    pub is_shown: bool,
}

impl Cadence<'_> {
    /// How much longer to wait for the reader, rather than paint a picture over one that it has not seen.
    pub fn wait_for_reader(&self, now: Instant) -> Option<Duration> {
        let is_unseen_picture = !self.is_shown && matches!(self.draw, DrawRequest::Picture(_));
        let last_moment = self.next_step + self.interval * MAX_LATE_INTERVALS;
        if is_unseen_picture && now < last_moment { Some(last_moment - now) } else { None }
    }

    /// While no step is due: how soon to draw the present again, if at all.
    pub fn redraw_in(&self, now: Instant) -> Option<Duration> {
        let round_time = self.report.last_step.simulating + self.report.last_draw_time;
        let is_cheap = round_time < self.interval.mul_f32(REFRESH_SHARE);
        match self.draw {
            DrawRequest::Picture(_) if self.is_shown => Some(Duration::ZERO),
            DrawRequest::List { .. } if self.is_shown && is_cheap => {
                Some((self.report.finished + REFRESH_INTERVAL).saturating_duration_since(now))
            }
            _ => None,
        }
    }

    /// Whether to leave a step undrawn, since the next is due already and drawing is what makes it late.
    pub fn skips_drawing(&self, now: Instant, skipped: u32) -> bool {
        let is_behind = self.next_step <= now;
        let is_drawing_the_cause = self.report.last_draw_time > self.report.last_step.simulating;
        is_behind && skipped < MAX_CATCH_UP && is_drawing_the_cause
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::Picture;
    use crate::draw::camera::Viewport;
    use crate::raster::PaintRequest;

    const MILLISECOND: Duration = Duration::from_millis(1);

    fn requests() -> [DrawRequest; 2] {
        let picture = Picture::new(Viewport { size: glam::UVec2::ONE, scale: 1.0 }, Default::default());
        let paint = PaintRequest { picture, backdrop: None, is_bgra: false, most_fill: 0 };
        [DrawRequest::picture_for(paint), DrawRequest::list_for(&picture)]
    }

    fn report(simulating: u32, drawing: u32) -> Report {
        let mut report = Report::new();
        report.last_step.simulating = simulating * MILLISECOND;
        report.last_draw_time = drawing * MILLISECOND;
        report
    }

    fn cadence<'a>(draw: &'a DrawRequest, report: &'a Report, is_shown: bool) -> Cadence<'a> {
        Cadence { draw, report, next_step: report.finished + 10 * MILLISECOND, interval: 16 * MILLISECOND, is_shown }
    }

    #[test]
    fn a_picture_waits_for_the_reader_but_not_for_one_that_has_gone() {
        let ([picture, list], report) = (requests(), report(1, 5));
        let wait = |draw, is_shown, millis| {
            cadence(draw, &report, is_shown).wait_for_reader(report.finished + millis * MILLISECOND)
        };
        assert_eq!([wait(&picture, false, 0), wait(&picture, false, 42)], [Some(42 * MILLISECOND), None]);
        assert_eq!([wait(&picture, true, 0), wait(&list, false, 0)], [None, None]);
    }

    #[test]
    fn between_steps_a_picture_is_painted_for_each_frame_and_only_a_cheap_list_is_refreshed() {
        let ([picture, list], cheap, costly) = (requests(), report(0, 1), report(1, 5));
        let redraw =
            |draw, report: &Report, is_shown| cadence(draw, report, is_shown).redraw_in(report.finished + MILLISECOND);
        assert_eq!([redraw(&picture, &costly, true), redraw(&picture, &cheap, false)], [Some(Duration::ZERO), None]);
        assert_eq!([redraw(&list, &cheap, true), redraw(&list, &costly, true)], [Some(3 * MILLISECOND), None]);
    }

    #[test]
    fn a_few_late_steps_go_undrawn_if_drawing_is_the_cause() {
        let ([picture, _], slow_drawing, slow_steps) = (requests(), report(1, 40), report(40, 1));
        let skips = |report: &Report, millis, skipped| {
            cadence(&picture, report, true).skips_drawing(report.finished + millis * MILLISECOND, skipped)
        };
        assert!(skips(&slow_drawing, 10, 0) && skips(&slow_drawing, 10, 2));
        assert!(!skips(&slow_drawing, 9, 0) && !skips(&slow_drawing, 10, 3) && !skips(&slow_steps, 10, 0));
    }
}
