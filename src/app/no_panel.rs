//! What stands in the editor's place in a build without it.

use glam::Vec2;
use winit::event::WindowEvent;
use winit::keyboard::ModifiersState;

use super::display::Display;
use super::reload::Loaded;
use super::sandbox::Sandbox;
use crate::render::camera::Viewport;
use crate::render::canvas::Canvas;

pub(super) struct Panel {
    may_quit: bool,
}

impl Panel {
    pub fn new(_: &Sandbox) -> Self {
        Self { may_quit: false }
    }

    pub fn toggle(&mut self, sandbox: &mut Sandbox) {
        sandbox.notice.tell("This sparkbox was built without the `editor` feature");
    }

    pub fn accept(&mut self, loaded: Loaded, sandbox: &mut Sandbox) {
        sandbox.accept(loaded);
    }

    pub fn ask_to_quit(&mut self, _: &mut Sandbox) {
        self.may_quit = true;
    }

    pub fn update(&mut self, _: &mut Sandbox) -> bool {
        self.may_quit
    }

    pub fn takes(&mut self, _: &WindowEvent, _: &Display, _: &mut Sandbox) -> bool {
        false
    }

    pub fn area(&self, viewport: Viewport) -> Vec2 {
        viewport.logical_size()
    }

    pub fn paint_button(&mut self, _: &mut Canvas, _: &Sandbox) {}

    pub fn draw(&mut self, _: &Display, _: &wgpu::TextureView, _: &Sandbox, _: ModifiersState) {}

    pub fn close(&mut self) {}
}
