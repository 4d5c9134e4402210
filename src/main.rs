mod allocator;

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(driftgate::run() as u8)
}
