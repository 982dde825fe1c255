//! Spreads pointer events over several frames. egui sees only the pointer's last position in each frame. So it would
//! miss a move that comes just before a release, and would place a press at the end of the move that follows it.

use egui::Event;

#[derive(Default)]
pub(crate) struct PointerQueue {
    held_back: Vec<Event>,
}

impl PointerQueue {
    /// Returns the events for this frame, and keeps the rest.
    pub fn pace(&mut self, new_events: Vec<Event>) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.held_back);
        events.extend(new_events);
        let mut has_pressed = false;
        let mut has_moved = false;
        let too_soon = events.iter().position(|event| match event {
            Event::PointerButton { pressed: true, .. } => {
                has_pressed = true;
                has_moved = false;
                false
            }
            Event::PointerButton { pressed: false, .. } => has_moved,
            Event::PointerMoved(_) => {
                has_moved = true;
                has_pressed
            }
            _ => false,
        });
        self.held_back = events.split_off(too_soon.unwrap_or(events.len()));
        events
    }

    pub fn needs_another_frame(&self) -> bool {
        !self.held_back.is_empty()
    }
}
