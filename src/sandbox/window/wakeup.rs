//! How other threads wake the event loop.

use std::sync::{Arc, OnceLock};
use std::task::Wake;

use winit::event_loop::{EventLoop, EventLoopProxy};

/// Made before the event loop is, so that a bad file is reported even where there is no display.
#[derive(Default)]
pub(crate) struct Wakeup(OnceLock<EventLoopProxy<()>>);

impl Wakeup {
    pub fn connect(&self, event_loop: &EventLoop<()>) {
        self.0.get_or_init(|| event_loop.create_proxy());
    }
}

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        if let Some(proxy) = self.0.get() {
            // Sending fails only once the loop has ended.
            let _ = proxy.send_event(());
        }
    }
}
