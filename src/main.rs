use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(driftgate::cli::run() as u8)
}
