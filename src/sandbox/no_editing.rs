//! What stands in the editor's place in a build without it.

use std::time::Duration;

use glam::Vec2;
use winit::event::WindowEvent;
use winit::keyboard::ModifiersState;
use winit::window::Window;

use crate::draw::camera::Viewport;
use crate::gpu::canvas::Canvas;
use crate::gpu::device::Gpu;
use crate::sandbox::files::reload::Loaded;
use crate::sandbox::model::{Choice, Sandbox, loading};

pub(crate) struct Panel {
    may_quit: bool,
}

impl Panel {
    pub fn new(_: &Sandbox) -> Self {
        Self { may_quit: false }
    }

    pub fn toggle(&mut self, sandbox: &mut Sandbox) {
        sandbox.hud.notice.tell("This sparkbox was built without the `editor` feature");
    }

    pub fn is_open(&self) -> bool {
        false
    }

    pub fn restore(&mut self, sandbox: &mut Sandbox) {
        self.toggle(sandbox);
    }

    pub fn accept(&mut self, loaded: Loaded, sandbox: &mut Sandbox) {
        if let Some(choice) = loading::accept(loaded, sandbox) {
            self.choose(choice, sandbox);
        }
    }

    pub fn choose(&mut self, Choice(index): Choice, sandbox: &mut Sandbox) {
        sandbox.library.select(index);
    }

    pub fn ask_to_quit(&mut self, sandbox: &mut Sandbox) {
        self.may_quit = sandbox.may_quit();
    }

    pub fn update(&mut self, _: &mut Sandbox) -> bool {
        self.may_quit
    }

    pub fn takes(&mut self, _: &WindowEvent, _: &Window, _: &mut Sandbox) -> bool {
        false
    }

    pub fn area(&self, viewport: Viewport) -> Vec2 {
        viewport.logical_size()
    }

    pub fn follow_pointer(&mut self, _: &Sandbox) {}

    pub fn go_back(&mut self, _: &mut Sandbox) {}

    pub fn paint_handles(&self, _: &mut Canvas, _: &Sandbox) {}

    pub fn paint_button(&mut self, _: &mut Canvas, _: &Sandbox) {}

    pub fn draw(
        &mut self,
        _: &Window,
        _: &Gpu,
        _: &wgpu::TextureView,
        _: &mut Sandbox,
        _: ModifiersState,
    ) -> Option<Duration> {
        None
    }

    pub fn close(&mut self, _: &mut Sandbox) {}
}
