//! Puts the editor in the window: egui's input and drawing, and the button that opens it.
//!
//! The window offers each event to [`Panel::takes`] first, and calls [`Panel::update`] and [`Panel::draw`] once a
//! frame. What the editor does to the sandbox is in `session`, which needs no window.

// Each module uses only those in the groups above its own.
mod preview;

pub(super) mod session;

pub(crate) mod latency;

use std::time::Duration;

use glam::Vec2;
use winit::event::{MouseButton, WindowEvent};
use winit::keyboard::{ModifiersState, NamedKey};
use winit::window::Window;

use self::session::Session;
use crate::draw::camera::Viewport;
use crate::editor::{Departure, margins, set_parent, set_style};
use crate::gpu::begin_pass;
use crate::gpu::canvas::{Canvas, Rect};
use crate::gpu::device::Gpu;
use crate::sandbox::files::reload::Loaded;
use crate::sandbox::hud::chip::Chip;
use crate::sandbox::input::keys::is_key;
use crate::sandbox::model::{Choice, Sandbox};

const BUTTON: Chip<'static> = Chip { key: Some('E'), name: "Edit" };

/// egui's state. It is made when the panel is first opened, and is idle while the panel is closed.
struct Gui {
    state: egui_winit::State,
    renderer: egui_wgpu::Renderer,
}

pub(crate) struct Panel {
    pub session: Session,
    gui: Option<Gui>,
    /// Whether egui received the window's events in the last frame.
    was_open: bool,
    button: Rect,
}

impl Panel {
    pub fn new(sandbox: &Sandbox) -> Self {
        Self { session: Session::new(sandbox), gui: None, was_open: false, button: Rect::default() }
    }

    pub fn toggle(&mut self, sandbox: &mut Sandbox) {
        self.session.set_open(!self.session.is_open, sandbox);
    }

    pub fn is_open(&self) -> bool {
        self.session.is_open
    }

    /// Opens the unsaved work on offer.
    pub fn restore(&mut self, sandbox: &mut Sandbox) {
        self.session.depart(Departure::Restore, sandbox);
    }

    pub fn accept(&mut self, loaded: Loaded, sandbox: &mut Sandbox) {
        self.session.accept(loaded, sandbox);
    }

    pub fn choose(&mut self, choice: Choice, sandbox: &mut Sandbox) {
        self.session.choose(choice, sandbox);
    }

    pub fn ask_to_quit(&mut self, sandbox: &mut Sandbox) {
        self.session.depart(Departure::Quit, sandbox);
    }

    /// Acts on what the editor asks for, and returns whether the window may close.
    pub fn update(&mut self, sandbox: &mut Sandbox) -> bool {
        self.session.update(sandbox);
        self.session.may_quit
    }

    /// Gives an event to the editor, and returns whether it is the editor's alone.
    pub fn takes(&mut self, event: &WindowEvent, window: &Window, sandbox: &mut Sandbox) -> bool {
        let is_press = matches!(event, WindowEvent::MouseInput { state, .. } if state.is_pressed());
        if !self.session.is_open {
            let opens = is_press && self.button.contains(sandbox.pointer());
            self.session.set_open(opens, sandbox);
            return opens;
        }
        // The pointer's position decides. egui's own answer is a frame old when a move and a click come together.
        let pointer = sandbox.pointer();
        let mut is_over_editor =
            pointer.cmpge(self.area(sandbox.view.viewport)).any() || self.session.editor.is_asking();
        let mut is_typing = self.session.editor.is_asking();
        if let Some(Gui { state, .. }) = &mut self.gui {
            let context = state.egui_ctx();
            let has_popup = egui::Popup::is_any_open(context);
            let layer = context.layer_id_at(egui::pos2(pointer.x, pointer.y));
            is_over_editor |= has_popup || layer.is_some_and(|layer| layer.order == egui::Order::Middle);
            is_typing |= has_popup || context.text_edit_focused();
            // Esc closes a large curve's window before it closes the editor.
            is_typing |= is_key(event, NamedKey::Escape) && shows_window(context);
            // Outside a text box, Tab chooses the next effect in the strip, so egui must not get it.
            if is_typing || !is_key(event, NamedKey::Tab) {
                let _ = state.on_window_event(window, event);
            }
        }
        match event {
            WindowEvent::MouseInput { button: MouseButton::Left, .. } if is_press && !is_over_editor => {
                !sandbox.hud.is_under(pointer)
                    && sandbox.hand.tools.chosen.starts_effects()
                    && self.session.editor.grab(sandbox.hand.pointing(&sandbox.view))
            }
            WindowEvent::MouseInput { .. } | WindowEvent::Focused(false) if !is_press => {
                self.session.editor.let_go();
                false
            }
            WindowEvent::MouseWheel { .. } | WindowEvent::PinchGesture { .. } => is_over_editor,
            WindowEvent::KeyboardInput { .. } => is_typing,
            _ => is_press && is_over_editor,
        }
    }

    /// The part of the window that the panel leaves, in logical pixels from the top left.
    pub fn area(&self, viewport: Viewport) -> Vec2 {
        let size = viewport.logical_size();
        (size - if self.session.is_open { margins(size) } else { Vec2::ZERO }).max(Vec2::ONE)
    }

    /// Call this after the pointer has moved, or Shift has been pressed or released.
    pub fn follow_pointer(&mut self, sandbox: &Sandbox) {
        self.session.editor.follow(sandbox.hand.pointing(&sandbox.view), sandbox.hand.is_shift_held);
    }

    /// Closes the form of an export, or else the editor.
    pub fn go_back(&mut self, sandbox: &mut Sandbox) {
        if !self.session.editor.close_export_form() {
            self.toggle(sandbox);
        }
    }

    pub fn paint_handles(&self, canvas: &mut Canvas, sandbox: &Sandbox) {
        if self.session.is_open {
            self.session.editor.paint_view(canvas, sandbox.hand.pointing(&sandbox.view));
        }
    }

    pub fn paint_button(&mut self, canvas: &mut Canvas, sandbox: &Sandbox) {
        self.button = Rect::default();
        if !self.session.is_open && sandbox.hud.is_shown && !sandbox.player.is_occupied() {
            self.button = BUTTON.in_corner(canvas, sandbox.view.viewport.logical_size());
            BUTTON.draw(canvas, self.button, false, self.button.contains(sandbox.pointer()));
        }
    }

    /// Returns how soon the panel needs another frame, even without input.
    pub fn draw(
        &mut self,
        window: &Window,
        gpu: &Gpu,
        target: &wgpu::TextureView,
        sandbox: &mut Sandbox,
        modifiers: ModifiersState,
    ) -> Option<Duration> {
        let just_opened = !std::mem::replace(&mut self.was_open, self.session.is_open);
        if !self.session.is_open {
            return None;
        }
        let Gpu { device, queue, .. } = gpu;
        let Gui { state, renderer } = self.gui.get_or_insert_with(|| {
            let context = egui::Context::default();
            set_style(&context);
            set_parent(&context, sandbox.files.parent.clone());
            let scale = window.scale_factor() as f32;
            let side = gpu.largest_side() as usize;
            let state = egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(side));
            Gui { state, renderer: egui_wgpu::Renderer::new(device, target.texture().format(), Default::default()) }
        });
        if just_opened {
            for missed in [WindowEvent::Focused(true), WindowEvent::ModifiersChanged(modifiers.into())] {
                let _ = state.on_window_event(window, &missed);
            }
        }

        let context = state.egui_ctx().clone();
        let playhead = self.session.playhead(sandbox);
        let scene = self.session.scene(sandbox);
        let mut output = self.session.editor.run(&context, state.take_egui_input(window), playhead, &scene);
        state.handle_platform_output(window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas.iter() {
                renderer.update_texture(device, queue, id, delta);
            }
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: scene.viewport.size.into(),
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = renderer.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        renderer.render(&mut begin_pass(&mut encoder, target, wgpu::LoadOp::Load).forget_lifetime(), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        for id in output.textures_delta.free.drain() {
            renderer.free_texture(&id);
        }
        output.viewport_output.get(&egui::ViewportId::ROOT).map(|root| root.repaint_delay)
    }

    /// Frees egui's GPU resources, and keeps any edits that there was no chance to ask about.
    pub fn close(&mut self, sandbox: &mut Sandbox) {
        self.gui = None;
        self.session.close(sandbox);
    }
}

fn shows_window(context: &egui::Context) -> bool {
    let layers = context.memory(|memory| memory.areas().visible_layer_ids());
    layers.iter().any(|layer| layer.order == egui::Order::Middle)
}
