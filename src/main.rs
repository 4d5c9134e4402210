mod last_resort;

use std::process::ExitCode;

fn main() -> ExitCode {
    last_resort::exit_on_panic();
    ExitCode::from(driftgate::run() as u8)
}
