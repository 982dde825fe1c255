//! The functions of `sparkbox.h`, which `sparkbox.js` calls too. Each checks its `arguments` and calls the [`Runtime`].
//!
//! # Safety
//! Every function here asks the same of its caller. A pointer is null, or leads to what the header says. A runtime or a
//! state came from this library and has not been freed, and no other thread is using it.

#![expect(unsafe_code, reason = "C passes raw pointers")]

// Each module uses only those in the groups above its own.
mod arguments;
#[cfg(target_family = "wasm")]
mod wasm_memory;

#[cfg(test)]
mod tests;

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::arguments::{
    CallError, File, Image, Output, PlayOptions, ViewOptions, finite, id_for_c, id_from_c, input, read_effect, slice,
    text,
};
use super::{DrawList, Event, Handle, Runtime, RuntimeError, State};
use crate::draw::mesh::Vertex;
use crate::format::presets;

/// Null, or text that ends in a zero.
type Message = *const c_char;

const NO_RUNTIME: &CStr = c"`runtime` is null or not aligned";
const BAD_CAPACITY: &CStr = c"the capacity must be from 1 to 16777216 particles";
const NO_MEMORY: &CStr = c"the capacity needs more memory than is free; ask for fewer particles";
const HAS_PANICKED: &CStr = c"the runtime has failed, and can only be freed; this is a bug in sparkbox";

/// What C knows as `sbx_runtime`.
struct Instance {
    runtime: Runtime,
    list: DrawList,
    /// The error of the last call that failed.
    message: CString,
    has_panicked: bool,
}

/// Does some `work`, and turns its error or its panic into a message.
unsafe fn call(instance: *mut Instance, work: impl FnOnce(&mut Instance) -> Result<(), CallError>) -> Message {
    if instance.is_null() || !instance.is_aligned() {
        return NO_RUNTIME.as_ptr();
    }
    // SAFETY: the instance has not been freed, and no other thread is using it.
    let instance = unsafe { &mut *instance };
    if instance.has_panicked {
        return HAS_PANICKED.as_ptr();
    }
    match catch_unwind(AssertUnwindSafe(|| work(instance))) {
        Ok(Ok(())) => std::ptr::null(),
        Ok(Err(error)) => {
            instance.message = CString::new(error.to_string().replace('\0', "")).unwrap_or_default();
            instance.message.as_ptr()
        }
        Err(_) => {
            instance.has_panicked = true;
            HAS_PANICKED.as_ptr()
        }
    }
}

/// Defines functions that take a runtime first and return a message. Each body is an unsafe block, which relies on
/// the promises at the top of the file.
macro_rules! functions {
    ($($(#[$attribute:meta])* fn $name:ident($instance:ident $(, $argument:ident: $type:ty)*) $body:block)*) => {
        $(
            $(#[$attribute])*
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name(instance: *mut Instance $(, $argument: $type)*) -> Message {
                // SAFETY: see the top of the file.
                unsafe {
                    call(instance, |$instance| {
                        $body;
                        Ok(())
                    })
                }
            }
        )*

        /// Each function's name and argument types, for the test of the header.
        #[cfg(test)]
        const SIGNATURES: &[(&str, &[&str])] = &[$((stringify!($name), &[$(stringify!($type)),*])),*];
    };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sbx_new(capacity: u32, runtime: *mut *mut Instance) -> Message {
    // SAFETY: see the top of the file.
    let Ok(output) = (unsafe { Output::new(runtime, "runtime") }) else { return NO_RUNTIME.as_ptr() };
    let make = || {
        let runtime = Runtime::new(capacity as usize)?;
        Ok(Box::new(Instance { runtime, list: DrawList::default(), message: CString::default(), has_panicked: false }))
    };
    let (instance, message) = match catch_unwind(make) {
        Ok(Ok(instance)) => (Box::into_raw(instance), std::ptr::null()),
        Ok(Err(RuntimeError::Capacity)) => (std::ptr::null_mut(), BAD_CAPACITY.as_ptr()),
        Ok(Err(_)) | Err(_) => (std::ptr::null_mut(), NO_MEMORY.as_ptr()),
    };
    output.set(instance);
    message
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sbx_free(runtime: *mut Instance) {
    if !runtime.is_null() {
        // SAFETY: `sbx_new` made the pointer with `Box::into_raw`.
        drop(unsafe { Box::from_raw(runtime) });
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sbx_free_state(state: *mut State) {
    if !state.is_null() {
        // SAFETY: `sbx_save` made the pointer with `Box::into_raw`.
        drop(unsafe { Box::from_raw(state) });
    }
}

functions! {
    fn sbx_add(instance, files: *const File, count: usize, effect: *mut u32) {
        let output = Output::new(effect, "effect")?;
        output.set(id_for_c(instance.runtime.add(&read_effect(files, count)?)?));
    }

    #[cfg(not(target_family = "wasm"))]
    fn sbx_add_preset(instance, name: *const c_char, effect: *mut u32) {
        let output = Output::new(effect, "effect")?;
        let preset = presets::effect_named(&text(name, "name")?).map_err(CallError::Preset)?;
        output.set(id_for_c(instance.runtime.add(&preset)?));
    }

    fn sbx_reload(instance, effect: u32, files: *const File, count: usize) {
        instance.runtime.reload(id_from_c(effect), &read_effect(files, count)?)?;
    }

    fn sbx_set_walls(instance, segments: *const f32, count: usize, thickness: f32) {
        instance.runtime.set_walls(slice(segments.cast(), count, "segments")?, thickness)?;
    }

    fn sbx_play(instance, effect: u32, options: *const PlayOptions, handle: *mut Handle) {
        let output = if handle.is_null() { None } else { Some(Output::new(handle, "handle")?) };
        let started = instance.runtime.play(id_from_c(effect), input(options, "options")?.to_play()?)?;
        if let Some(output) = output {
            output.set(started);
        }
    }

    fn sbx_move_to(instance, handle: Handle, x: f32, y: f32, z: f32) {
        instance.runtime.move_to(handle, finite([x, y, z], "position")?);
    }

    fn sbx_turn_to(instance, handle: Handle, degrees: f32) {
        finite([degrees], "degrees")?;
        instance.runtime.turn_to(handle, degrees);
    }

    fn sbx_set_target(instance, handle: Handle, x: f32, y: f32, z: f32) {
        instance.runtime.set_target(handle, finite([x, y, z], "target")?);
    }

    fn sbx_stop(instance, handle: Handle) {
        instance.runtime.stop(handle);
    }

    fn sbx_kill(instance, handle: Handle) {
        instance.runtime.kill(handle);
    }

    fn sbx_is_alive(instance, handle: Handle, is_alive: *mut bool) {
        Output::new(is_alive, "is_alive")?.set(instance.runtime.is_alive(handle));
    }

    fn sbx_live(instance, particles: *mut usize) {
        Output::new(particles, "particles")?.set(instance.runtime.live());
    }

    fn sbx_update(instance, seconds: f64) {
        if !seconds.is_finite() || seconds < 0.0 {
            return Err(CallError::Seconds);
        }
        instance.runtime.update(seconds);
    }

    fn sbx_events(instance, events: *mut *const Event, count: *mut usize) {
        let count = Output::new(count, "count")?;
        Output::new(events, "events")?.set(instance.runtime.events().as_ptr());
        count.set(instance.runtime.events().len());
    }

    fn sbx_draw(instance, view: *const ViewOptions, vertices: *mut *const Vertex, count: *mut usize) {
        let vertices = Output::new(vertices, "vertices")?;
        let count = Output::new(count, "count")?;
        instance.runtime.draw(&input(view, "view")?.to_view()?, &mut instance.list);
        vertices.set(instance.list.vertices().as_ptr());
        count.set(instance.list.vertices().len());
    }

    fn sbx_atlas(instance, image: *mut Image) {
        let atlas = instance.runtime.atlas();
        let pixels = atlas.pixels().as_ptr();
        let output = Output::new(image, "atlas")?;
        output.set(Image { pixels, width: atlas.width(), height: atlas.height(), revision: atlas.revision() });
    }

    fn sbx_save(instance, state: *mut *mut State) {
        if input(state.cast_const(), "state")?.is_null() {
            state.write(Box::into_raw(Box::default()));
        }
        // This only checks the inner pointer.
        input(state.read().cast_const(), "*state")?;
        instance.runtime.save(&mut *state.read());
    }

    fn sbx_restore(instance, state: *const State) {
        instance.runtime.restore(input(state, "state")?)?;
    }

    fn sbx_hash(instance, hash: *mut u64) {
        Output::new(hash, "hash")?.set(instance.runtime.hash());
    }
}
