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

/// A name, a colour, and each row's value with its error.
type Series = (&'static str, &'static str, fn(&Row) -> (f64, Option<f64>));

impl ComparisonReport {
    pub fn svg(&self) -> String {
        let mut rows: Vec<_> = self.rows.iter().collect();
        rows.sort_by_key(|row| row.threads);
        let fps: [Series; 1] = [("FPS", BLUE, |row| (row.fps, row.fps_spread))];
        let speedups: [Series; 2] = [
            ("Speed-up of frames", BLUE, |row| (row.speedup, row.speedup_error)),
            ("of the step alone", ORANGE, |row| (row.step_speedup, None)),
        ];
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='920' height='380' font-family='sans-serif' font-size='12'>\n\
             <rect width='920' height='380' fill='#ffffff'/>\n\
             <text x='20' y='28' font-size='16' font-weight='bold'>{}</text>\n\
             <text x='20' y='48' fill='#555555'>{}</text>\n{}{}</svg>\n",
            as_text(&self.title()),
            as_text(&self.machine.to_string()),
            panel(70.0, &rows, &fps),
            panel(520.0, &rows, &speedups),
        )
    }
}

/// XML cannot hold control characters at all, nor the last two of the first plane.
fn as_text(words: &str) -> String {
    escape(escape_controls(words).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

fn panel(left: f64, rows: &[&Row], series: &[Series]) -> String {
    let tops = series.iter().flat_map(|series| rows.iter().map(|row| series.2(row)));
    let highest = tops.map(|(value, error)| value + error.unwrap_or(0.0)).fold(1e-3, f64::max) * 1.08;
    let decade = 10f64.powf((highest / 5.0).log10().floor());
    let tick = [1.0, 2.0, 5.0].into_iter().find(|step| step * decade * 5.0 >= highest).unwrap_or(10.0) * decade;
    let ticks = (highest / tick).ceil();
    let x = |index: usize| left + PANEL_WIDTH * (index as f64 + 0.5) / rows.len() as f64;
    let y = |value: f64| TOP + PLOT_HEIGHT * (1.0 - value.max(0.0) / (tick * ticks));

    let mut svg = String::new();
    let mut text = |x: f64, y: f64, anchor: &str, color: &str, words: String| {
        svg += &format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}' fill='{color}'>{words}</text>\n");
    };
    let mut shapes = String::new();
    for level in (0..=ticks as u32).map(|count| f64::from(count) * tick) {
        text(left - 8.0, y(level) + 4.0, "end", "#555555", (level as f32).to_string());
        shapes += &format!("<path d='M{left} {:.1}h{PANEL_WIDTH}' stroke='#e2e2e2'/>\n", y(level));
    }
    for (index, row) in rows.iter().enumerate().step_by(rows.len().div_ceil(16)) {
        text(x(index), y(0.0) + 18.0, "middle", "#555555", row.threads.to_string());
    }
    text(left + PANEL_WIDTH / 2.0, y(0.0) + 40.0, "middle", "#555555", "threads".into());
    for (place, (name, color, value_of)) in series.iter().enumerate() {
        text(left + 140.0 * place as f64, TOP - 16.0, "start", color, (*name).into());
        let mut line = String::new();
        for (x, (value, error)) in rows.iter().enumerate().map(|(index, row)| (x(index), value_of(row))) {
            let error = error.unwrap_or(0.0);
            line += &format!("{x:.1},{:.1} ", y(value));
            shapes += &format!("<circle cx='{x:.1}' cy='{:.1}' r='3.5' fill='{color}'/>", y(value));
            shapes +=
                &format!("<path d='M{x:.1} {:.1}V{:.1}' stroke='{color}'/>\n", y(value - error), y(value + error));
        }
        shapes += &format!("<polyline points='{}' fill='none' stroke='{color}' stroke-width='2'/>\n", line.trim_end());
    }
    shapes + &svg
}
