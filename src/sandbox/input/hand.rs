//! The pointer: where it is, which tool it holds, and what its button is doing.

use std::time::Instant;

use glam::Vec2;

use super::brush::BrushDrag;
use super::gesture::{DragKind, Gesture, GestureContext};
use super::pour::{self, Pour};
use crate::draw::camera::Pointer;
use crate::sandbox::hud::notice::Notice;
use crate::sandbox::view::ViewSettings;
use crate::sandbox::world::document::WorldDocument;
use crate::sandbox::world::moving::{Grip, ToolContext};
use crate::sandbox::world::tool_use::ToolUse;
use crate::sandbox::world::tools::{Paint, Tool, Tools};
use crate::sim::Body;
use crate::workers::SimError;

pub(crate) struct Hand {
    /// In physical pixels.
    pub pixel: Vec2,
    pub is_shift_held: bool,
    pub tools: Tools,
    pub pour: Pour,
    pub grip: Grip,
    tool_use: Option<ToolUse>,
    gesture: Option<Gesture>,
    stroke: Option<BrushDrag>,
    /// When the last frame began.
    last_frame: Instant,
}

impl Hand {
    pub fn new(pixel: Vec2) -> Self {
        Self {
            pixel,
            is_shift_held: false,
            tools: Tools::new(),
            stroke: None,
            pour: Pour::default(),
            grip: Grip::default(),
            tool_use: None,
            gesture: None,
            last_frame: Instant::now(),
        }
    }

    pub fn pointing(&self, view: &ViewSettings) -> Pointer {
        Pointer { pixel: self.pixel, camera: view.camera, viewport: view.viewport }
    }

    pub fn logical_pixel(&self, view: &ViewSettings) -> Vec2 {
        self.pixel / view.viewport.scale
    }

    pub fn is_dragging(&self) -> bool {
        self.tool_use.is_some() || self.gesture.is_some() || self.stroke.is_some()
    }

    /// The pixels at the two ends of an aim that is being dragged.
    pub fn aim(&self) -> Option<[Vec2; 2]> {
        Some([self.gesture.as_ref()?.aiming_from()?, self.pixel])
    }

    /// Starts to use the chosen tool on the world. The Aim tool begins a new aim if it finds no handle.
    pub fn begin_tool(
        &mut self,
        view: &ViewSettings,
        context: &ToolContext<'_>,
        document: &mut WorldDocument,
    ) -> Result<(), String> {
        self.tool_use = ToolUse::begin(self.tools, self.pointing(view), document, context, &mut self.grip)?;
        if self.tools.chosen == Tool::Aim && self.tool_use.is_none() {
            self.gesture = Some(Gesture::aiming(self.pixel));
        }
        self.follow_tool(view, context.bodies, document)
    }

    pub fn follow_tool(
        &mut self,
        view: &ViewSettings,
        bodies: &[Body],
        document: &mut WorldDocument,
    ) -> Result<(), String> {
        let pointer = self.pointing(view);
        let Some(tool_use) = &mut self.tool_use else { return Ok(()) };
        tool_use.follow(pointer, self.is_shift_held, document, bodies, &mut self.grip)
    }

    /// `step` is the one on show.
    pub fn begin_gesture(
        &mut self,
        kind: DragKind,
        step: u64,
        context: &mut GestureContext<'_>,
        notice: &mut Notice,
    ) -> Result<(), SimError> {
        let gesture = if kind == DragKind::Paint && pour::is_poured(&context.library.current().effect) {
            self.pour.start(self.pixel, step, context, notice)?;
            Gesture::carrying(self.pixel)
        } else {
            Gesture::begin(kind, self.pixel, context)?
        };
        self.gesture = Some(gesture);
        Ok(())
    }

    /// Someone who paints while the run is paused is setting a scene up, and gets no basin.
    pub fn begin_stroke(&mut self, is_paused: bool, step: u64, context: &mut GestureContext<'_>, notice: &mut Notice) {
        if let Some((document, _)) = &mut context.world {
            document.end_gesture();
        }
        if !is_paused && self.tools.paint != Paint::Eraser {
            self.pour.bring_basin(self.pixel, context, notice);
        }
        let stroke = self.stroke.insert(BrushDrag::begin(context));
        notice.report(stroke.follow(self.pixel, self.tools, step, context));
    }

    /// Call it once a frame, at the frame's time, with the `step` on show.
    pub fn follow_gesture(
        &mut self,
        now: Instant,
        step: u64,
        context: &mut GestureContext<'_>,
    ) -> Result<(), SimError> {
        if let Some(stroke) = &mut self.stroke {
            stroke.follow(self.pixel, self.tools, step, context)?;
        }
        let elapsed = now.saturating_duration_since(self.last_frame);
        self.last_frame = now;
        let Some(gesture) = &mut self.gesture else { return Ok(()) };
        gesture.follow(self.pixel, elapsed, context)
    }

    pub fn release_tool(&mut self, document: &mut WorldDocument) {
        self.grip.carrier.let_go();
        if let Some(tool_use) = self.tool_use.take() {
            tool_use.end(document);
        }
    }

    /// A gesture is ended even if it fails to catch up with the pointer.
    pub fn release(&mut self, step: u64, context: &mut GestureContext<'_>) -> Result<(), SimError> {
        self.pour.let_go();
        if let Some(mut stroke) = self.stroke.take() {
            return stroke.follow(self.pixel, self.tools, step, context);
        }
        let Some(mut gesture) = self.gesture.take() else { return Ok(()) };
        let followed = gesture.follow(self.pixel, self.last_frame.elapsed(), context);
        gesture.end(self.pixel, context)?;
        followed
    }
}
