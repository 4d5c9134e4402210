//! Running out of memory means "could not check", so it exits with that status.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

use driftgate::Status;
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

#[expect(clippy::exit, reason = "there is no way back to `main`")]
fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        let message = "driftgate ran out of memory. Allow it more, set RAYON_NUM_THREADS=1, or \
            exclude the largest files.\n";
        let _ = std::io::stderr().write_all(message.as_bytes());
        std::process::exit(Status::CouldNotCheck as i32)
    }
    memory
}
