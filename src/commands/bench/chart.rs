//! FPS and speed-up against threads, as SVG.

use quick_xml::escape::escape;

use super::report::ComparisonReport;
use super::summary::Row;
use crate::format::escape_controls;

const PANEL_WIDTH: f64 = 380.0;
const PLOT_HEIGHT: f64 = 220.0;
const TOP: f64 = 100.0;
const BLUE: &str = "#2f6fde";
const ORANGE: &str = "#d9730d";
const GREY: &str = "#555555";
/// The y axis reaches at least this far, and at least this many times the highest value.
const LOWEST_TOP: f64 = 1e-3;
const HEADROOM: f64 = 1.08;
const MOST_Y_TICKS: f64 = 5.0;
const MOST_X_LABELS: usize = 16;
const LEGEND_SPACING: f64 = 140.0;

/// One line of a chart.
struct Series {
    name: &'static str,
    color: &'static str,
    value_and_error: fn(&Row) -> (f64, Option<f64>),
}

const FPS: &[Series] = &[Series { name: "FPS", color: BLUE, value_and_error: |row| (row.fps, row.fps_spread) }];
const SPEEDUPS: &[Series] = &[
    Series { name: "Speed-up of frames", color: BLUE, value_and_error: |row| (row.speedup, row.speedup_error) },
    Series { name: "of the step alone", color: ORANGE, value_and_error: |row| (row.step_speedup, None) },
];

pub(crate) fn as_svg(report: &ComparisonReport) -> String {
    let mut rows: Vec<_> = report.rows.iter().collect();
    rows.sort_by_key(|row| row.threads);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='920' height='380' font-family='sans-serif' font-size='12'>\n\
         <rect width='920' height='380' fill='#ffffff'/>\n\
         <text x='20' y='28' font-size='16' font-weight='bold'>{}</text>\n\
         <text x='20' y='48' fill='{GREY}'>{}</text>\n{}{}</svg>\n",
        as_text(&report.title()),
        as_text(&report.machine.to_string()),
        panel(70.0, &rows, FPS),
        panel(520.0, &rows, SPEEDUPS),
    )
}

/// XML cannot hold control characters, U+FFFE or U+FFFF, even if they are escaped.
fn as_text(words: &str) -> String {
    escape(escape_controls(words).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

/// The least of 1, 2, 5 or 10 times a power of ten with which the ticks reach the `highest` value.
fn tick_spacing(highest: f64) -> f64 {
    let decade = 10f64.powf((highest / MOST_Y_TICKS).log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * decade * MOST_Y_TICKS >= highest);
    step.unwrap_or(10.0) * decade
}

fn panel(left: f64, rows: &[&Row], series: &[Series]) -> String {
    let points = series.iter().flat_map(|series| rows.iter().map(|row| (series.value_and_error)(row)));
    let tops = points.map(|(value, error)| value + error.unwrap_or(0.0));
    let highest = tops.fold(LOWEST_TOP, f64::max) * HEADROOM;
    let tick = tick_spacing(highest);
    let ticks = (highest / tick).ceil();
    let x = |index: usize| left + PANEL_WIDTH * (index as f64 + 0.5) / rows.len() as f64;
    let y = |value: f64| TOP + PLOT_HEIGHT * (1.0 - value.max(0.0) / (tick * ticks));

    let mut labels = String::new();
    let mut text = |x: f64, y: f64, anchor: &str, color: &str, words: String| {
        labels += &format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}' fill='{color}'>{words}</text>\n");
    };
    let mut shapes = String::new();
    for level in (0..=ticks as u32).map(|count| f64::from(count) * tick) {
        text(left - 8.0, y(level) + 4.0, "end", GREY, (level as f32).to_string());
        shapes += &format!("<path d='M{left} {:.1}h{PANEL_WIDTH}' stroke='#e2e2e2'/>\n", y(level));
    }
    for (index, row) in rows.iter().enumerate().step_by(rows.len().div_ceil(MOST_X_LABELS)) {
        text(x(index), y(0.0) + 18.0, "middle", GREY, row.threads.to_string());
    }
    text(left + PANEL_WIDTH / 2.0, y(0.0) + 40.0, "middle", GREY, "threads".into());
    for (place, Series { name, color, value_and_error }) in series.iter().enumerate() {
        text(left + LEGEND_SPACING * place as f64, TOP - 16.0, "start", color, (*name).into());
        let mut line = String::new();
        for (index, row) in rows.iter().enumerate() {
            let x = x(index);
            let (value, error) = value_and_error(row);
            let error = error.unwrap_or(0.0);
            line += &format!("{x:.1},{:.1} ", y(value));
            shapes += &format!("<circle cx='{x:.1}' cy='{:.1}' r='3.5' fill='{color}'/>", y(value));
            shapes +=
                &format!("<path d='M{x:.1} {:.1}V{:.1}' stroke='{color}'/>\n", y(value - error), y(value + error));
        }
        shapes += &format!("<polyline points='{}' fill='none' stroke='{color}' stroke-width='2'/>\n", line.trim_end());
    }
    shapes + &labels
}
