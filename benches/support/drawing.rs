//! The ratios that have to do with drawing, at 1280x720.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::turns::{PROGRAM, before, compare, has_display, process_figure, report, two_over_one};

const FIRES: &str = "benches/data/three-fires.toml";
/// `/proc` counts CPU time in these.
const MILLISECONDS_PER_TICK: f64 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Fires,
    Classic,
    Dam,
    Storm,
}

impl Subject {
    fn window_flags(self) -> &'static str {
        match self {
            Self::Fires => FIRES,
            Self::Classic => "--scene classic --draw sprites",
            Self::Dam => "--scene dam --draw sprites",
            Self::Storm => "--scene storm --particles 1M",
        }
    }

    fn bench_flags(self) -> String {
        if self == Self::Fires {
            format!("--effect {FIRES} --particles 460 --draw sprites")
        } else {
            self.window_flags().into()
        }
    }

    /// Frames after which a slow window has reached the full population.
    fn warm_up(self) -> u32 {
        if self == Self::Fires { 70 } else { 5 }
    }
}

fn row_figure(flags: &str, pointer: &str) -> f64 {
    report(&format!("{flags} -t 1 --repeats 1"))["rows"][0].pointer(pointer).unwrap().as_f64().unwrap()
}

/// Two programs of one worker each, which share nothing, show what the machine's second core can give.
pub fn offscreen_gain(subject: Subject) -> String {
    let flags = format!("{} --steps 100", subject.bench_flags());
    let alone = || row_figure(&flags, "/fps");
    let side_by_side = || {
        std::thread::scope(|scope| {
            let other = scope.spawn(alone);
            alone() + other.join().unwrap()
        })
    };
    let gain = two_over_one(5, &format!("{flags} -t 1,2 --repeats 1"));
    format!("{gain}; two unconnected runs reach {}", compare(5, "FPS", side_by_side, alone))
}

/// The mean FPS of the real window, HUD and all.
fn window_fps(program: &str, subject: Subject, threads: usize, frames: u32) -> f64 {
    let flags = format!("{} --no-vsync -t {threads} --frames {frames}", subject.window_flags());
    let output = Command::new(program).args(flags.split(' ')).output().unwrap();
    let line = String::from_utf8(output.stdout).unwrap();
    line.split("mean FPS ").nth(1).unwrap().split(',').next().unwrap().parse().unwrap()
}

pub fn window_gain(subject: Subject) -> String {
    if !has_display() {
        return "needs a display".into();
    }
    compare(5, "FPS", || window_fps(PROGRAM, subject, 2, 250), || window_fps(PROGRAM, subject, 1, 250))
}

pub fn fps_gained(subject: Subject) -> String {
    let Some(before) = before().filter(|_| has_display()) else { return "needs a display and SPARKBOX_BEFORE".into() };
    // The fires grow by the clock, so both builds get about as many seconds.
    let [now, then] = match subject {
        Subject::Fires => [1500, 300],
        Subject::Classic => [250, 25],
        Subject::Dam | Subject::Storm => [250, 250],
    };
    compare(3, "FPS", || window_fps(PROGRAM, subject, 2, now), || window_fps(&before, subject, 2, then))
}

fn ticks(stat: &str) -> Option<f64> {
    stat.rsplit(')').next()?.split(' ').skip(12).take(2).map(|ticks| ticks.parse::<f64>().ok()).sum()
}

/// The CPU time that a window with no HUD takes outside its workers, in milliseconds.
fn time_outside_workers(program: &str, flags: &str, frames: u32) -> f64 {
    let flags = format!("{flags} --no-hud --no-vsync -t 1 --frames {frames}");
    let mut window = Command::new(program).args(flags.split(' ')).stdout(Stdio::null()).spawn().unwrap();
    let mut all: f64 = 0.0;
    let mut of_workers: f64 = 0.0;
    while window.try_wait().unwrap().is_none() {
        let threads = std::fs::read_dir(format!("/proc/{}/task", window.id())).into_iter().flatten().flatten();
        let stats = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("stat")).ok());
        of_workers =
            of_workers.max(stats.filter(|stat| stat.contains("(worker")).filter_map(|stat| ticks(&stat)).sum());
        all = process_figure(&window, "stat", ticks).unwrap_or(all);
        std::thread::sleep(Duration::from_millis(10));
    }
    (all - of_workers) * MILLISECONDS_PER_TICK
}

/// The earlier build's figure is what further frames add to its window's CPU time, less what they add to an empty one's.
pub fn time_saved(subject: Subject) -> String {
    let Some(before) = before().filter(|_| has_display() && cfg!(target_os = "linux")) else {
        return "needs Linux, a display and SPARKBOX_BEFORE".into();
    };
    let each_frame = |flags: &str, warm_up: u32, frames: u32| {
        let [short, long] = [warm_up, warm_up + frames].map(|frames| time_outside_workers(&before, flags, frames));
        (long - short) / f64::from(frames)
    };
    let flags = format!("{} --quality full", subject.window_flags());
    let then = || each_frame(&flags, subject.warm_up(), 30) - each_frame("--quality cheap", 5, 200);
    let now = || row_figure(&format!("{} --drawn-by workers --steps 60", subject.bench_flags()), "/split_ms/draw");
    compare(3, "ms", then, now)
}

/// The picture is tiny, so that a software adapter's painting takes little from the worker.
pub fn list_row_over_step() -> String {
    let listing = || row_figure("--scene million --draw sprites --drawn-by gpu --size 8x8 --steps 4", "/split_ms/draw");
    compare(5, "ms", listing, || row_figure("--scene million --mode sim --steps 60", "/step_ms"))
}

/// The time of a whole frame, for sprites of 12 px that are spread through a cube.
pub fn depth_over_list_order() -> String {
    let folder = tempfile::TempDir::new().unwrap();
    let frame_ms = |order: &str| {
        let file = folder.path().join(format!("{order}.toml"));
        let keys = "rate = 10000\nlife = 2\nshape = 'box'\nextent = [600, 600, 600]\nspeed = 20\nspread = 360\nsize = 12\nblend = 'alpha'";
        std::fs::write(&file, format!("order = '{order}'\n[[emitter]]\n{keys}")).unwrap();
        1e3 / row_figure(&format!("{} --steps 40", file.display()), "/fps")
    };
    compare(9, "ms", || frame_ms("depth"), || frame_ms("layers"))
}
