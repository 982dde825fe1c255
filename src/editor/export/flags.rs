//! A control for each flag of `sparkbox export`.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{DragValue, Ui};
use glam::{UVec2, Vec2};

use crate::commands::export::options::{
    Alpha, Background, MAX_DIRECTIONS, MAX_EXTRUSION, MAX_SHEET_SIDE, Region, SPEEDS,
};
use crate::commands::export::preview::FrameSpec;
use crate::commands::export::sustain::sustained_moment;
use crate::commands::export::{Form, Options};
use crate::editor::controls;
use crate::effect::Effect;
use crate::effect::aim::{DEFAULT_TARGET, SCALES};
use crate::effect::color::Rgba;
use crate::effect::parts::FAR;
use crate::gpu::DrawnBy;
use crate::sim::{DEFAULT_CAPACITY, MAX_CAPACITY};
use crate::workers::MAX_WORKERS;

const FORMS: [(Form, &str); 5] = [
    (Form::Sheet, "Sprite sheet"),
    (Form::Frames, "Frames"),
    (Form::Gif, "GIF"),
    (Form::Apng, "APNG"),
    (Form::Still, "Still"),
];
const LABEL_WIDTH: f32 = 104.0;
const FIRST_PALETTE: &str = "#282038,#b83848,#f08038,#ffd070,#ffffff";

/// A value that is chosen to suit the effect unless its box is ticked.
fn optional<T>(ui: &mut Ui, label: &str, value: &mut Option<T>, first: T, controls: impl FnOnce(&mut Ui, &mut T)) {
    ui.horizontal(|ui| {
        let mut is_set = value.is_some();
        let used = ui.checkbox(&mut is_set, label).rect.width();
        ui.add_space((LABEL_WIDTH - used).max(0.0));
        if is_set {
            controls(ui, value.get_or_insert(first));
        } else {
            *value = None;
        }
    });
}

fn number<T: Numeric>(ui: &mut Ui, value: &mut T, range: RangeInclusive<T>, speed: f64) {
    ui.add(DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed).update_while_editing(false));
}

fn optional_number<T: Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<T>,
    first: T,
    range: RangeInclusive<T>,
    speed: f64,
) {
    optional(ui, label, value, first, |ui, value| number(ui, value, range, speed));
}

/// A value whose box has just been ticked starts from what the `frame_spec` have now. Returns whether the person asks to
/// choose a palette file.
pub(super) fn show(ui: &mut Ui, options: &mut Options, effect: &Effect, frame_spec: Option<FrameSpec>) -> bool {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.horizontal(|ui| {
        for (form, label) in FORMS {
            ui.selectable_value(&mut options.form, Some(form), label);
        }
    });
    let usual = FrameSpec {
        count: 16,
        size: UVec2::splat(256),
        fps: 30.0,
        region: Region { centre: Vec2::ZERO, extent: Vec2::splat(400.0) },
    };
    let frame_spec = frame_spec.unwrap_or(usual);
    timing(ui, options, effect, frame_spec);
    ui.separator();
    picture(ui, options, frame_spec);
    let wants_palette = colors(ui, options, effect);
    ui.checkbox(&mut options.force.force, "Replace existing files");
    ui.collapsing("Aim, seed and workers", |ui| start(ui, options, effect));
    wants_palette
}

fn timing(ui: &mut Ui, options: &mut Options, effect: &Effect, frame_spec: FrameSpec) {
    if options.form == Some(Form::Still) {
        return optional_number(ui, "Moment, s", &mut options.at, 0.5, 0.0..=600.0, 0.01);
    }
    let had_fps = options.fps.is_some();
    optional_number(ui, "Frames", &mut options.frames, 16, 1..=10_000, 0.1);
    optional_number(ui, "Frames a second", &mut options.fps, 30.0, 1.0..=240.0, 0.1);
    let seconds = (frame_spec.count as f64 / frame_spec.fps * 100.0).round() / 100.0;
    optional_number(ui, "Length, s", &mut options.seconds, seconds.max(0.02), 0.02..=600.0, 0.01);
    // Any two of these three fix the third, so one that was set earlier is cleared.
    if options.frames.is_some() && options.fps.is_some() && options.seconds.is_some() {
        if had_fps {
            options.fps = None;
        } else {
            options.seconds = None;
        }
    }
    optional_number(ui, "Start, s", &mut options.at, 0.0, 0.0..=600.0, 0.01);
    optional_number(ui, "Speed", &mut options.speed, 0.5, SPEEDS, 0.01);
    if can_loop(effect) {
        ui.checkbox(&mut options.looped, if effect.is_endless() { "Seamless loop" } else { "Loop its sustained part" });
    }
}

pub(super) fn can_loop(effect: &Effect) -> bool {
    effect.is_endless() || sustained_moment(effect).is_some()
}

fn picture(ui: &mut Ui, options: &mut Options, frame_spec: FrameSpec) {
    optional(ui, "Frame size", &mut options.size, frame_spec.size, |ui, size| {
        for side in size.as_mut() {
            number(ui, side, 1..=8192, 0.5);
        }
        for side in [64, 128, 256] {
            if ui.small_button(side.to_string()).clicked() {
                *size = UVec2::splat(side);
            }
        }
    });
    let first = Region { centre: frame_spec.region.centre.round(), extent: frame_spec.region.extent.ceil() };
    optional(ui, "View", &mut options.view, first, |ui, view| {
        for place in view.centre.as_mut() {
            number(ui, place, -FAR..=FAR, 0.5);
        }
        for side in view.extent.as_mut() {
            number(ui, side, 1.0..=FAR, 0.5);
        }
    });
    if options.form == Some(Form::Sheet) {
        optional_number(ui, "Columns", &mut options.columns, 4, 1..=MAX_SHEET_SIDE, 0.05);
        optional_number(ui, "Padding", &mut options.padding, 0, 0..=256, 0.05);
        optional_number(ui, "Extrude", &mut options.extrude, 1, 0..=MAX_EXTRUSION, 0.05);
        optional_number(ui, "Directions", &mut options.directions, 8, 1..=MAX_DIRECTIONS, 0.05);
    }
    ui.horizontal_wrapped(|ui| {
        if options.form == Some(Form::Sheet) {
            ui.checkbox(&mut options.trim, "Trim").on_hover_text("Crop each frame; the atlas says where it belongs");
            ui.checkbox(&mut options.pot, "Powers of two");
        }
        ui.checkbox(&mut options.pixel_art, "Pixel art");
        ui.checkbox(&mut options.mirror, "Mirror");
        ui.checkbox(&mut options.no_glow, "No glow");
    });
}

fn colors(ui: &mut Ui, options: &mut Options, effect: &Effect) -> bool {
    let own = Background::Color(effect.about.look.background);
    let usual = if options.form == Some(Form::Gif) { own } else { Background::Transparent };
    let mut background = options.background.unwrap_or(usual);
    ui.horizontal(|ui| {
        let mut is_solid = background != Background::Transparent;
        if ui.checkbox(&mut is_solid, "Background").changed() {
            background = if is_solid { own } else { Background::Transparent };
        }
        if let Background::Color(color) = &mut background {
            controls::color_and_hex(ui, color);
            color.0[3] = u8::MAX;
        } else {
            ui.selectable_value(&mut options.alpha, Alpha::Straight, "Straight alpha");
            ui.selectable_value(&mut options.alpha, Alpha::Premultiplied, "Premultiplied");
        }
    });
    options.background = if background == usual { None } else { Some(background) };

    optional_number(ui, "Hue, °", &mut options.hue, 120.0, -360.0..=360.0, 0.5);
    let mut wants_file = false;
    optional(ui, "Palette", &mut options.palette, FIRST_PALETTE.into(), |ui, text| {
        ui.horizontal_wrapped(|ui| {
            wants_file = ui.button("File…").clicked();
            match text.split(',').map(Rgba::parse).collect::<Option<Vec<_>>>() {
                Some(mut colors) => {
                    controls::swatches(ui, &mut colors, 1..=256);
                    *text = colors
                        .iter()
                        .map(|&Rgba([red, green, blue, _])| Rgba([red, green, blue, u8::MAX]).to_string())
                        .collect::<Vec<_>>()
                        .join(",");
                }
                None => {
                    ui.add(egui::Label::new(&*text).truncate());
                }
            }
        });
    });
    wants_file
}

fn start(ui: &mut Ui, Options { aiming, pool, drawn_by, .. }: &mut Options, effect: &Effect) {
    optional_number(ui, "Angle", &mut aiming.angle, 0.0, -360.0..=360.0, 0.5);
    optional_number(ui, "Scale", &mut aiming.scale, 1.0, SCALES, 0.01);
    let own_target = effect.about.target.unwrap_or(DEFAULT_TARGET).with_z(0.0);
    optional(ui, "Target", &mut aiming.target, own_target, |ui, target| {
        for place in &mut target.as_mut()[..2] {
            number(ui, place, -FAR..=FAR, 0.5);
        }
    });
    optional_number(ui, "Seed", &mut pool.seed, 1, 0..=u32::MAX.into(), 0.1);
    optional_number(ui, "Threads", &mut pool.threads, 1, 1..=MAX_WORKERS, 0.05);
    optional_number(ui, "Most particles", &mut pool.max_particles, DEFAULT_CAPACITY, 1..=MAX_CAPACITY, 5000.0);
    let mut is_on_gpu = *drawn_by == DrawnBy::Gpu;
    if ui.checkbox(&mut is_on_gpu, "Draw on the GPU").changed() {
        *drawn_by = if is_on_gpu { DrawnBy::Gpu } else { DrawnBy::Auto };
    }
}
