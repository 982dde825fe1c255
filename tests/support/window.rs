//! The real program in a real window, driven as a person would drive it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::skip::or_skip;
use crate::xvfb::Xvfb;

/// Waits for something that the program will do. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

pub fn desktop() -> Option<Xvfb> {
    let has_tools = Command::new("xdotool").arg("help").output().is_ok();
    crate::adapter()?;
    or_skip(has_tools.then(|| Xvfb::start("2000x1300")).flatten(), "Xvfb and xdotool")
}

pub struct Window<'a> {
    desktop: &'a Xvfb,
    pub program: Child,
    id: String,
    log: PathBuf,
}

impl<'a> Window<'a> {
    /// Returns once the first frame is on the screen.
    pub fn open(desktop: &'a Xvfb, arguments: &str, scale: f32) -> Self {
        let log = desktop.folder().join("log");
        let file = File::create(&log).unwrap();
        let mut command = desktop.command(crate::PROGRAM);
        command.args(arguments.split_whitespace()).stdout(file.try_clone().unwrap()).stderr(file);
        let program =
            command.env("WINIT_X11_SCALE_FACTOR", scale.to_string()).env("RUST_LOG", "sparkbox=info").spawn().unwrap();
        let mut window = Self { desktop, program, id: String::new(), log };
        window.id = eventually("a window", || {
            assert!(window.program.try_wait().unwrap().is_none(), "{}", window.log());
            let found =
                desktop.command("xdotool").args(["search", "--onlyvisible", "--name", "^sparkbox"]).output().unwrap();
            String::from_utf8(found.stdout).unwrap().lines().next().map(str::to_owned)
        });
        window.xdotool("windowmove ID 0 0 windowfocus --sync ID");
        eventually("a frame", || (window.screen().pixel(0, 0) != [0; 3]).then_some(()));
        window
    }

    /// Runs xdotool commands, in which `ID` is the window.
    pub fn xdotool(&self, commands: &str) {
        let commands = commands.replace("ID", &self.id);
        assert!(self.desktop.command("xdotool").args(commands.split_whitespace()).status().unwrap().success());
    }

    pub fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    pub fn folder(&self) -> &Path {
        self.desktop.folder()
    }

    pub fn screen(&self) -> Screen {
        Screen(fs::read(self.folder().join("Xvfb_screen0")).unwrap())
    }

    /// All that the program has printed.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn wait_for_log(&self, text: &str, times: usize) {
        eventually(text, || (self.log().matches(text).count() >= times).then_some(()));
    }

    /// Waits for the program to end with status 0, and returns what it printed.
    pub fn ended(mut self) -> String {
        let status = eventually("an exit", || self.program.try_wait().unwrap());
        assert_eq!(status.code(), Some(0), "{}", self.log());
        self.log()
    }

    pub fn quit(self) -> String {
        self.quit_with("Escape")
    }

    pub fn quit_with(self, keys: &str) -> String {
        self.xdotool(&format!("key {keys}"));
        self.ended()
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}

/// The X server's screen, in XWD format.
pub struct Screen(Vec<u8>);

impl Screen {
    fn header(&self, field: usize) -> usize {
        u32::from_be_bytes(self.0[4 * field..][..4].try_into().unwrap()) as usize
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        let (header, colormap, row) = (self.header(0), 12 * self.header(19), self.header(12));
        let at = header + colormap + y as usize * row + 4 * x as usize;
        [self.0[at + 2], self.0[at + 1], self.0[at]]
    }

    /// The pixels of a rectangle from the top left that pass `test`.
    pub fn find(&self, width: u32, height: u32, test: impl Fn([u8; 3]) -> bool) -> Vec<(u32, u32)> {
        (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).filter(|&(x, y)| test(self.pixel(x, y))).collect()
    }
}
