mod allocator;

use std::process::ExitCode;

#[expect(unsafe_code, reason = "an allocator can be replaced only before it is used")]
fn main() -> ExitCode {
    // SAFETY: nothing has run yet.
    unsafe { allocator::share_with_tree_sitter() };
    ExitCode::from(driftgate::run() as u8)
}
