//! JavaScript has no way of its own to get memory within the module for a call's arguments.

use std::alloc::Layout;

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), align_of::<u64>()).ok()
}

/// Null if there is no room.
#[unsafe(no_mangle)]
extern "C" fn sbx_allocate(size: usize) -> *mut u8 {
    // SAFETY: the layout's size is not zero.
    layout(size).map_or(std::ptr::null_mut(), |layout| unsafe { std::alloc::alloc(layout) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sbx_deallocate(pointer: *mut u8, size: usize) {
    if let Some(layout) = layout(size) {
        // SAFETY: `sparkbox.js` passes what `sbx_allocate` gave it, with the same size, once.
        unsafe { std::alloc::dealloc(pointer, layout) }
    }
}
