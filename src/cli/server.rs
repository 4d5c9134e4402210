//! `server`: starts the language server.

use super::{Global, Status};
use crate::error::Result;
use crate::server::{self, Ending};

/// Editors pass these options to every language server. Neither changes anything here.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Use standard input and output, which is the only way
    #[arg(long)]
    stdio: bool,
    /// The editor's process. It is not watched, as the server ends when its input does
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process_id: Option<u64>,
}

pub(super) fn run(global: &Global) -> Result<Status> {
    Ok(match server::run(&|| global.overrides(), global.config.as_deref())? {
        Ending::AfterShutdown => Status::Pass,
        Ending::WithoutShutdown => Status::Findings,
    })
}
