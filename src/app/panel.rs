//! Puts the editor in the window: egui's input and drawing, and the button that opens it.

use glam::Vec2;
use winit::event::WindowEvent;
use winit::keyboard::{ModifiersState, NamedKey};

use super::display::Display;
use super::reload::Loaded;
use super::sandbox::Sandbox;
use super::studio::Studio;
use crate::editor::{Departure, Editor, WIDTH};
use crate::effect::Effect;
use crate::hud::strip::Chip;
use crate::render::begin_pass;
use crate::render::camera::Viewport;
use crate::render::canvas::{Canvas, Rect};

const BUTTON: Chip<'static> = Chip { key: Some('E'), name: "Edit" };

/// Made when the panel is first opened, and idle while it is closed.
struct Gui {
    state: egui_winit::State,
    renderer: egui_wgpu::Renderer,
}

pub(super) struct Panel {
    pub studio: Studio,
    gui: Option<Gui>,
    /// Whether egui was hearing the window's events in the last frame.
    was_open: bool,
    button: Rect,
}

impl Panel {
    pub fn new(sandbox: &Sandbox) -> Self {
        Self { studio: Studio::new(sandbox), gui: None, was_open: false, button: Rect::default() }
    }

    pub fn toggle(&mut self, sandbox: &mut Sandbox) {
        self.studio.set_open(!self.studio.is_open, sandbox);
    }

    pub fn accept(&mut self, loaded: Loaded, sandbox: &mut Sandbox) {
        self.studio.accept(loaded, sandbox);
    }

    pub fn ask_to_quit(&mut self, sandbox: &mut Sandbox) {
        self.studio.depart(Departure::Quit, sandbox);
    }

    /// Acts on what the editor asks for, and returns whether the window may close.
    pub fn update(&mut self, sandbox: &mut Sandbox) -> bool {
        self.studio.update(sandbox);
        self.studio.may_quit
    }

    /// Gives an event to the editor, and returns whether it is the editor's alone.
    pub fn takes(&mut self, event: &WindowEvent, display: &Display, sandbox: &mut Sandbox) -> bool {
        let is_press = matches!(event, WindowEvent::MouseInput { state, .. } if state.is_pressed());
        if !self.studio.is_open {
            let opens = is_press && self.button.contains(sandbox.pointer());
            self.studio.set_open(opens, sandbox);
            return opens;
        }
        // By place, not by egui's own answer, which is a frame old when a move and a click come together.
        let pointer = sandbox.pointer();
        let mut over = pointer.x >= self.area(sandbox.scenery.viewport).x || self.studio.editor.is_asking();
        let mut typing = self.studio.editor.is_asking();
        if let Some(Gui { state, .. }) = &mut self.gui {
            let context = state.egui_ctx();
            let has_popup = egui::Popup::is_any_open(context);
            over |= has_popup;
            typing |= has_popup || context.text_edit_focused();
            // Outside a text box, Tab is the strip's.
            let is_tab =
                matches!(event, WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Tab);
            if typing || !is_tab {
                let _ = state.on_window_event(&display.window, event);
            }
        }
        match event {
            WindowEvent::MouseWheel { .. } => over,
            WindowEvent::KeyboardInput { .. } => typing,
            _ => is_press && over,
        }
    }

    /// The part of the window that the panel leaves, in logical pixels from the top left.
    pub fn area(&self, viewport: Viewport) -> Vec2 {
        (viewport.logical_size() - Vec2::X * if self.studio.is_open { WIDTH } else { 0.0 }).max(Vec2::ONE)
    }

    pub fn paint_button(&mut self, canvas: &mut Canvas, sandbox: &Sandbox) {
        self.button = Rect::default();
        if !self.studio.is_open && sandbox.shows_hud && !sandbox.is_occupied() {
            self.button = BUTTON.in_corner(canvas, sandbox.scenery.viewport.logical_size());
            BUTTON.draw(canvas, self.button, false, self.button.contains(sandbox.pointer()));
        }
    }

    pub fn draw(
        &mut self,
        display: &Display,
        target: &wgpu::TextureView,
        sandbox: &Sandbox,
        modifiers: ModifiersState,
    ) {
        let just_opened = !std::mem::replace(&mut self.was_open, self.studio.is_open);
        if !self.studio.is_open {
            return;
        }
        let (window, device, queue) = (&*display.window, &display.gpu.device, &display.gpu.queue);
        let Gui { state, renderer } = self.gui.get_or_insert_with(|| {
            let context = egui::Context::default();
            Editor::style(&context);
            let (scale, side) = (window.scale_factor() as f32, display.gpu.largest_side() as usize);
            let state = egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(side));
            Gui { state, renderer: egui_wgpu::Renderer::new(device, display.format(), Default::default()) }
        });
        if just_opened {
            for missed in [WindowEvent::Focused(true), WindowEvent::ModifiersChanged(modifiers.into())] {
                let _ = state.on_window_event(window, &missed);
            }
        }

        let (context, playhead, scenery) = (state.egui_ctx().clone(), self.studio.playhead(sandbox), &sandbox.scenery);
        let editor = &mut self.studio.editor;
        let mut output = context
            .run_ui(state.take_egui_input(window), |ui| editor.show(ui, playhead, scenery.camera, scenery.viewport));
        state.handle_platform_output(window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: scenery.viewport.size.into(),
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = renderer.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        renderer.render(&mut begin_pass(&mut encoder, target, wgpu::LoadOp::Load).forget_lifetime(), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.drain().for_each(|id| renderer.free_texture(&id));
    }

    /// Lets go of the device, and keeps any edits that there was no chance to ask about.
    pub fn close(&mut self) {
        self.gui = None;
        match self.studio.editor.document.rescue() {
            Some(Ok(path)) => match Effect::load(&path) {
                Ok(_) => log::warn!("your unsaved edits are in {}", path.display()),
                Err(error) => log::warn!("your unsaved edits are kept, and need one fix before they load: {error}"),
            },
            Some(Err(error)) => log::error!("your unsaved edits could not be kept: {error}"),
            None => {}
        }
    }
}
