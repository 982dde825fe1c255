//! What the program, unlike the library, may set for its whole process.

#![expect(unsafe_code, reason = "a few calls of the system's that std does not make")]

use std::time::{Duration, Instant};

use crate::platform::interrupt::Interrupt;

/// Signals this close together are one request: a session that ends sends both TERM and HUP.
const SAME_REQUEST: Duration = Duration::from_millis(500);

/// The first Ctrl-C, or the like, asks the command to stop and tidy up. A later one ends the program at once.
pub(super) fn on_signal() -> Interrupt {
    let interrupt = Interrupt::default();
    let raised = interrupt.clone();
    let mut first_signal = None;
    let handler = move || {
        raised.raise();
        if first_signal.get_or_insert_with(Instant::now).elapsed() > SAME_REQUEST {
            std::process::exit(1);
        }
    };
    if let Err(error) = keeping_ignored_signals(|| ctrlc::set_handler(handler)) {
        log::warn!("Ctrl-C will end the program without tidying up: {error}");
    }
    interrupt
}

/// Calls `install`, and then ignores again the signals that were ignored before, as under `nohup` or in a background
/// job.
#[cfg(unix)]
fn keeping_ignored_signals<T>(install: impl FnOnce() -> T) -> T {
    // SAFETY: ignoring a signal runs no code. This is before any handler of ours is installed, or takes one away.
    let ignore = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) };
    let before = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].map(|signal| (signal, ignore(signal)));
    let installed = install();
    for (signal, action) in before {
        if action == libc::SIG_IGN {
            ignore(signal);
        }
    }
    installed
}

#[cfg(not(unix))]
fn keeping_ignored_signals<T>(install: impl FnOnce() -> T) -> T {
    install()
}

/// A write past `ulimit -f` would end the process with no message. With the signal ignored, the write fails as it
/// would on a full disk.
pub(super) fn ignore_file_size_signal() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Windows ends timed waits on a tick of 15.6 ms, which would make steps and frames uneven.
pub(super) fn ask_for_fine_timers() {
    #[cfg(windows)]
    {
        // SAFETY: this is the function's signature, and it takes any number.
        #[link(name = "winmm")]
        unsafe extern "system" {
            safe fn timeBeginPeriod(milliseconds: u32) -> u32;
        }
        timeBeginPeriod(1);
    }
}
