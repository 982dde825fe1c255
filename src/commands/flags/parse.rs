//! The values that flags take. An error says what is allowed.

use std::ops::RangeInclusive;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::{UVec2, Vec3};

use crate::commands::scene::{SCENES, Scene};
use crate::effect::aim::SCALES;
use crate::effect::parts::FAR;
use crate::effect::rules::suggest;
use crate::format::YAxis;
use crate::sim::MAX_CAPACITY;
use crate::workers::MAX_WORKERS;

pub(crate) const MOST_STEPS: u64 = 1_000_000;
const LARGEST_SIDE: u32 = 32_768;
const LONGEST_SECONDS: f64 = 1e6;
/// A decimal fraction times its unit, as in `4.1M`, may miss the whole number by a rounding error.
const WHOLE_NUMBER_TOLERANCE: f64 = 1e-6;

pub(crate) fn threads(text: &str) -> Result<usize, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=MAX_WORKERS).contains(count));
    count.ok_or_else(|| format!("give a whole number of threads from 1 to {MAX_WORKERS}"))
}

#[derive(Clone, Debug)]
pub(crate) struct ThreadList(pub Vec<usize>);

pub(crate) fn thread_list(text: &str) -> Result<ThreadList, String> {
    let mut counts = Vec::new();
    for part in text.split(',') {
        let (from, to) = part.split_once('-').unwrap_or((part, part));
        let range = threads(from).ok().zip(threads(to).ok()).filter(|(from, to)| from <= to);
        let (from, to) = range.ok_or_else(|| format!("give counts from 1 to {MAX_WORKERS}, as in 1,2,4 or 1-8"))?;
        for count in from..=to {
            if !counts.contains(&count) {
                counts.push(count);
            }
        }
    }
    Ok(ThreadList(counts))
}

/// A whole number in a `range`, which may be written as in `250k`, `1.5M` or `1_000`.
pub(crate) fn count_in(text: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let text = text.trim().replace('_', "");
    let (digits, unit) = if let Some(digits) = text.strip_suffix(['k', 'K']) {
        (digits, 1e3)
    } else if let Some(digits) = text.strip_suffix(['M', 'm']) {
        (digits, 1e6)
    } else if let Some(digits) = text.strip_suffix('G') {
        (digits, 1e9)
    } else {
        (text.as_str(), 1.0)
    };
    if let Ok(number) = digits.parse::<f64>() {
        let count = number * unit;
        let is_whole = (count - count.round()).abs() < WHOLE_NUMBER_TOLERANCE;
        let rounded = count.round() as u64;
        if is_whole && count >= 0.0 && range.contains(&rounded) {
            return Ok(rounded);
        }
    }
    Err(format!("give a whole number from {} to {}; k is 1,000 and M is 1,000,000", range.start(), range.end()))
}

pub(crate) fn particles(text: &str) -> Result<usize, String> {
    count_in(text, 1..=MAX_CAPACITY as u64).map(|count| count as usize)
}

pub(crate) fn steps(text: &str) -> Result<u64, String> {
    count_in(text, 1..=MOST_STEPS)
}

pub(crate) fn frames(text: &str) -> Result<u64, String> {
    count_in(text, 1..=1_000_000_000_000)
}

pub(crate) fn repeats(text: &str) -> Result<usize, String> {
    count_in(text, 1..=1000).map(|count| count as usize)
}

pub(crate) fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=LONGEST_SECONDS).contains(seconds));
    seconds.ok_or_else(|| format!("give a number of seconds from 0 to {LONGEST_SECONDS}"))
}

pub(crate) fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("give WIDTHxHEIGHT, as in 1280x720, each from 1 to {LARGEST_SIDE}"))
}

pub(crate) const FRAME_RATES: RangeInclusive<f64> = 0.01..=1000.0;

pub(crate) fn fps(text: &str) -> Result<f64, String> {
    let fps = text.trim().parse().ok().filter(|fps| FRAME_RATES.contains(fps));
    fps.ok_or_else(|| "give a number of frames a second from 0.01 to 1000".into())
}

/// Numbers between commas, each no further from zero than `most`.
pub(crate) fn numbers(text: &str, most: f32) -> Option<Vec<f32>> {
    text.split(',').map(|text| text.trim().parse().ok().filter(|number: &f32| number.abs() <= most)).collect()
}

pub(crate) fn angle(text: &str) -> Result<f32, String> {
    let degrees = text.trim().parse().ok().filter(|degrees: &f32| degrees.abs() <= FAR);
    degrees.ok_or_else(|| format!("give a number of degrees from -{FAR} to {FAR}"))
}

pub(crate) fn scale(text: &str) -> Result<f32, String> {
    let scale = text.trim().parse().ok().filter(|scale| SCALES.contains(scale));
    scale.ok_or_else(|| format!("give a number from {} to {}", SCALES.start(), SCALES.end()))
}

pub(crate) fn point(text: &str) -> Result<Vec3, String> {
    match numbers(text, FAR).as_deref() {
        Some(&[x, y]) => Ok(Vec3::new(x, y, 0.0)),
        _ => Err(format!("give X,Y, as in 300,-40, each from -{FAR} to {FAR}")),
    }
}

pub(crate) fn y_axis() -> impl TypedValueParser<Value = YAxis> {
    PossibleValuesParser::new(["up", "down"]).map(|way| if way == "up" { YAxis::Up } else { YAxis::Down })
}

pub(crate) fn scene(text: &str) -> Result<&'static Scene, String> {
    Scene::named(text).ok_or_else(|| format!("no such scene; {}", suggest(text, SCENES.iter().map(|scene| scene.name))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_take_suffixes_and_nothing_odd() {
        assert_eq!(["250k", "4M", "1.5M", "1_000"].map(particles), [250_000, 4_000_000, 1_500_000, 1000].map(Ok));
        assert!(["0", "-1", "1.5", "nan", "inf", "k", "2T", "1,5"].map(particles).iter().all(Result::is_err));
    }

    #[test]
    fn thread_lists_mix_counts_and_ranges() {
        assert_eq!(thread_list("8,1-3,2").unwrap().0, [8, 1, 2, 3]);
        assert!(["", "0", "4-2", "1,,2", "1-300"].map(thread_list).iter().all(Result::is_err));
    }
}
