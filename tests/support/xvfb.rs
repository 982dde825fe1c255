//! A private X server, so that tests never touch the real desktop or each other's pointer.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

pub struct Xvfb {
    server: Child,
    display: String,
    folder: TempDir,
}

impl Xvfb {
    pub fn start(size: &str) -> Option<Self> {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-screen", "0"]);
        command.arg(format!("{size}x24")).arg("-fbdir").arg(folder.path());
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let mut number = String::new();
        BufReader::new(server.stdout.take()?).read_line(&mut number).ok()?;
        Some(Self { server, display: format!(":{}", number.trim()), folder })
    }

    /// A scratch folder, in which the server keeps its screen as `Xvfb_screen0`.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).env("XDG_RUNTIME_DIR", self.folder()).current_dir(self.folder());
        command.env("WINIT_X11_SCALE_FACTOR", "1").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("XDG_STATE_HOME", self.folder().join("state"));
        // No dialog may open on the real desktop, and a test may put a program of its own in the folder.
        command.env("PATH", format!("{}:{}", self.folder().display(), std::env::var("PATH").unwrap()));
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", self.folder().display()));
        command
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        // SIGTERM, unlike `Child::kill`, lets it remove its socket.
        Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status().unwrap();
        self.server.wait().unwrap();
    }
}
