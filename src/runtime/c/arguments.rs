//! The structs of `sparkbox.h`, and checked ways to read what C passes.

use std::ffi::{CStr, c_char};

use crate::effect::Effect;
use crate::effect::aim::Aim;
use crate::format::{LoadError, effect_from_bytes};
use crate::runtime::{Play, RuntimeError, View};
use crate::sim::EffectId;
use crate::sim::command::Owner;

pub(super) const HAS_TARGET: u32 = 1;
pub(super) const HAS_FLOOR: u32 = 2;
pub(super) const HAS_SEED: u32 = 4;
pub(super) const ATTACHED: u32 = 8;
pub(super) const Y_DOWN: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub(super) enum CallError {
    #[error("`{0}` is null or not aligned")]
    Pointer(&'static str),
    #[error("`{0}` is more than memory can hold")]
    Count(&'static str),
    #[error("`{0}` must be finite")]
    NotFinite(&'static str),
    #[error("`seconds` must be finite and not negative")]
    Seconds,
    #[error("`flags` has a bit that means nothing")]
    Flags,
    #[error("a view's numbers must be finite, and its zoom, screen, perspective and pixel size not negative")]
    View,
    #[error("`files` must start with the effect's own")]
    NoFiles,
    #[error("{0}")]
    Preset(String),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}

#[repr(C)]
pub(super) struct File {
    pub name: *const c_char,
    pub bytes: *const u8,
    pub size: usize,
}

#[derive(Default)]
#[repr(C)]
pub(super) struct PlayOptions {
    pub at: [f32; 3],
    pub angle: f32,
    pub scale: f32,
    pub target: [f32; 3],
    pub hue: f32,
    pub floor: f32,
    pub layer: u32,
    pub flags: u32,
    pub seed: u64,
}

#[derive(Default)]
#[repr(C)]
pub(super) struct ViewOptions {
    pub look_at: [f32; 2],
    pub zoom: f32,
    pub screen: [f32; 2],
    pub perspective: f32,
    pub pixel_size: f32,
    pub hidden_layers: u32,
    pub flags: u32,
}

#[repr(C)]
pub(super) struct Image {
    pub pixels: *const u8,
    pub width: u32,
    pub height: u32,
    pub revision: u32,
}

/// A C initialiser sets the fields that it does not name to zero, so zero stands for the default.
fn or_if_zero(value: f32, default: f32) -> f32 {
    if value == 0.0 { default } else { value }
}

impl PlayOptions {
    pub fn to_play(&self) -> Result<Play, CallError> {
        if self.flags & !(HAS_TARGET | HAS_FLOOR | HAS_SEED | ATTACHED) != 0 {
            return Err(CallError::Flags);
        }
        let has = |flag: u32| self.flags & flag != 0;
        let mut aim = Aim::default().angle(self.angle).scale(or_if_zero(self.scale, 1.0));
        if has(HAS_TARGET) {
            aim = aim.target(self.target);
        }
        let mut play = Play::at(self.at).aim(aim).hue(self.hue).layer(self.layer);
        if has(HAS_FLOOR) {
            play = play.floor(self.floor);
        }
        if has(HAS_SEED) {
            play = play.seed(self.seed);
        }
        if has(ATTACHED) {
            play = play.attached();
        }
        Ok(play)
    }
}

impl ViewOptions {
    pub fn to_view(&self) -> Result<View, CallError> {
        if self.flags & !Y_DOWN != 0 {
            return Err(CallError::Flags);
        }
        let mut view = View::default()
            .look_at(self.look_at)
            .zoom(or_if_zero(self.zoom, 1.0))
            .perspective(or_if_zero(self.perspective, f32::INFINITY))
            .pixel_size(or_if_zero(self.pixel_size, 1.0))
            .layers(!self.hidden_layers);
        if self.screen != [0.0; 2] {
            view = view.screen(self.screen);
        }
        if self.flags & Y_DOWN != 0 {
            view = view.y_down();
        }
        if view.projection().is_some() { Ok(view) } else { Err(CallError::View) }
    }
}

/// Packs an id into one word: the owner in the upper 24 bits, and the effect's number in the lowest 8.
pub(super) fn id_for_c(id: EffectId) -> u32 {
    id.owner.0 << u8::BITS | u32::from(id.byte())
}

pub(super) fn id_from_c(word: u32) -> EffectId {
    EffectId { owner: Owner(word >> u8::BITS), ..EffectId::of_byte(word as u8) }
}

pub(super) fn finite<const N: usize>(values: [f32; N], name: &'static str) -> Result<[f32; N], CallError> {
    if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(CallError::NotFinite(name)) }
}

/// # Safety
/// A `pointer` that is aligned and not null must lead to `count` values, which stay as they are for `'a`.
pub(super) unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &'static str) -> Result<&'a [T], CallError> {
    if count == 0 {
        return Ok(&[]);
    } else if pointer.is_null() || !pointer.is_aligned() {
        return Err(CallError::Pointer(name));
    } else if std::alloc::Layout::array::<T>(count).is_err() {
        return Err(CallError::Count(name));
    }
    // SAFETY: the caller promises what has not just been checked.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// # Safety
/// As for [`slice`], of one value.
pub(super) unsafe fn input<'a, T>(pointer: *const T, name: &'static str) -> Result<&'a T, CallError> {
    // SAFETY: the caller's promise is the same.
    Ok(&unsafe { slice(pointer, 1, name) }?[0])
}

/// # Safety
/// A `pointer` that is not null must lead to text that ends in a zero.
pub(super) unsafe fn text(pointer: *const c_char, name: &'static str) -> Result<String, CallError> {
    if pointer.is_null() {
        return Err(CallError::Pointer(name));
    }
    // SAFETY: the caller promises the rest.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into())
}

/// An output pointer. A call checks it before doing any work, so that a call which fails has changed nothing.
pub(super) struct Output<T>(*mut T);

impl<T> Output<T> {
    /// # Safety
    /// A `pointer` that is aligned and not null must lead to room for a value, for as long as the result is kept.
    pub unsafe fn new(pointer: *mut T, name: &'static str) -> Result<Self, CallError> {
        if pointer.is_null() || !pointer.is_aligned() { Err(CallError::Pointer(name)) } else { Ok(Self(pointer)) }
    }

    pub fn set(self, value: T) {
        // SAFETY: `new` has checked the pointer, and its caller has promised the room.
        unsafe { self.0.write(value) }
    }
}

/// # Safety
/// As for [`slice`] and [`text`], of the `files` and of what each points to.
pub(super) unsafe fn read_effect(files: *const File, count: usize) -> Result<Effect, CallError> {
    let mut named = Vec::new();
    // SAFETY: the caller's promises are these.
    unsafe {
        for file in slice(files, count, "files")? {
            named.push((text(file.name, "name")?.replace('\\', "/"), slice(file.bytes, file.size, "bytes")?));
        }
    }
    let ((name, bytes), images) = named.split_first().ok_or(CallError::NoFiles)?;
    let mut find = |wanted: &str| images.iter().find(|(name, _)| name == wanted).map(|(_, bytes)| bytes.to_vec());
    Ok(effect_from_bytes(name, bytes, &mut find)?)
}
