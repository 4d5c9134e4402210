//! Turns a lack of memory into the exit status for "could not check".
//!
//! Rust and tree-sitter would both abort, which tells the user nothing that they can act on.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_void;
use std::io::Write;

use driftgate::Status;
use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc, mi_zalloc};
use mimalloc::MiMalloc;

#[global_allocator]
static ALLOCATOR: ExitWhenFull = ExitWhenFull;

struct ExitWhenFull;

#[expect(unsafe_code, reason = "an allocator is the only stable place to see an allocation fail")]
// SAFETY: each call goes to mimalloc unchanged, and nothing here unwinds.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { MiMalloc.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}

/// Makes tree-sitter, which is written in C, allocate in the same way.
///
/// # Safety
///
/// No other thread may be running, and tree-sitter must not have been used yet.
#[expect(unsafe_code, reason = "tree-sitter takes its allocator as C functions")]
pub unsafe fn share_with_tree_sitter() {
    unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
        or_exit(unsafe { mi_malloc(size) })
    }

    unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
        or_exit(unsafe { mi_zalloc(count.saturating_mul(size)) })
    }

    unsafe extern "C" fn realloc(memory: *mut c_void, size: usize) -> *mut c_void {
        or_exit(unsafe { mi_realloc(memory, size) })
    }

    let allocator = tree_sitter::Allocator { malloc, calloc, realloc, free: mi_free };
    // SAFETY: all four functions are mimalloc's, which gives memory even for a size of zero.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

#[expect(clippy::exit, reason = "there is no way back to `main`")]
fn or_exit<T>(memory: *mut T) -> *mut T {
    if memory.is_null() {
        let message = "driftgate ran out of memory. Allow it more, set RAYON_NUM_THREADS=1, or \
            exclude the largest files.\n";
        let _ = std::io::stderr().write_all(message.as_bytes());
        std::process::exit(Status::CouldNotCheck as i32)
    }
    memory
}
