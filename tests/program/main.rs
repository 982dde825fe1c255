//! The `sparkbox` program, tested from outside.

mod aiming;
mod bench;
mod command_line;
#[cfg(all(target_os = "linux", feature = "editor"))]
mod desktop;
#[cfg(all(target_os = "linux", feature = "editor"))]
mod editor;
mod export;
mod guard;
mod messages;
mod pixels;
#[cfg(target_os = "linux")]
mod sandbox;
mod sheets;
#[path = "../support/skip.rs"]
mod skip;
mod variants;
#[cfg(target_os = "linux")]
#[path = "../support/window.rs"]
mod window;
mod worlds;
#[cfg(target_os = "linux")]
#[path = "../support/xvfb.rs"]
mod xvfb;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_sparkbox");

/// Skips, or fails, where there is nothing to draw with.
fn adapter() -> Option<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    skip::or_skip(
        pollster::block_on(instance.request_adapter(&Default::default())).ok().map(drop),
        "a graphics adapter",
    )
}

/// An empty folder to run the program in, with no display.
struct Folder(TempDir);

struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.0.path().read_dir().unwrap().map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env("XDG_RUNTIME_DIR", self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").env_remove("RUST_LOG");
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let ran = Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) };
        assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
        ran
    }

    #[track_caller]
    fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    fn fails(self, status: i32, message: &str) {
        assert!(self.status == Some(status) && self.stderr.contains(message), "{:?}: {}", self.status, self.stderr);
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.succeeds().stdout).unwrap()
    }
}

/// Presses Ctrl-C for a running program.
#[cfg(unix)]
fn interrupt(program: &std::process::Child) {
    // Tests run as a background job ignore INT, and so does the program.
    let hears_int = !Command::new("sh").args(["-c", "kill -INT $$"]).status().unwrap().success();
    signal(program, if hears_int { "INT" } else { "TERM" });
}

#[cfg(unix)]
fn signal(program: &std::process::Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", program.id())]).status().unwrap().success());
}
