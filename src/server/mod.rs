//! `driftgate server`: the findings of `check` in an editor, for text that need not be saved.

mod code_action;
mod completion;
mod diagnostics;
mod document;
mod hover;
mod position;
mod project;
mod session;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use lsp_server::{Connection, ErrorCode, Message, Request, Response};
use serde_json::{Value as Json, json};

use self::project::Projects;
use self::session::Session;
use crate::error::{Error, Result};
use crate::policy::Overrides;

/// The protocol's number for sending only what changed.
const INCREMENTAL: u8 = 2;

/// `overrides` is asked again at each reload. `config` is the file that it reads, if any.
pub fn run(overrides: &dyn Fn() -> Result<Overrides>, config: Option<&Path>) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start().map_err(disconnected)?;
    let server = json!({"name": "driftgate", "version": env!("CARGO_PKG_VERSION")});
    connection
        .initialize_finish(id, json!({"capabilities": capabilities(), "serverInfo": server}))
        .map_err(disconnected)?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        connection.sender.send(watch_settings().into()).map_err(disconnected)?;
    }
    serve(&connection, &mut Session::new(Projects::new(overrides, config)))?;
    drop(connection);
    threads.join().map_err(disconnected)
}

fn capabilities() -> Json {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
        "hoverProvider": true,
        "completionProvider": {"triggerCharacters": ["_"]},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    })
}

fn watch_settings() -> Request {
    let watchers = json!({"watchers": [{"globPattern": "**/*.{toml,baseline}"}]});
    let method = "workspace/didChangeWatchedFiles";
    let registration = json!({"id": "settings", "method": method, "registerOptions": watchers});
    Request::new(
        0.into(),
        "client/registerCapability".to_owned(),
        json!({"registrations": [registration]}),
    )
}

fn serve(connection: &Connection, session: &mut Session) -> Result<()> {
    let send = |message: Message| connection.sender.send(message).map_err(disconnected);
    for message in &connection.receiver {
        match message {
            Message::Request(request) => {
                if connection.handle_shutdown(&request).map_err(disconnected)? {
                    return Ok(());
                }
                send(respond(request, |method, params| session.answer(method, params)).into())?;
            }
            Message::Notification(notice) => {
                survive(|| session.take(&notice.method, &notice.params));
            }
            Message::Response(_) => {}
        }
        // Keystrokes that are already waiting would make these diagnostics stale at once.
        if connection.receiver.is_empty() {
            survive(|| session.publish())
                .into_iter()
                .flatten()
                .try_for_each(|notice| send(notice.into()))?;
        }
    }
    Err(disconnected("it did not shut the server down"))
}

/// `answer` gives nothing for a method that it does not know.
fn respond(request: Request, answer: impl FnOnce(&str, &Json) -> Option<Json>) -> Response {
    let Request { id, method, params } = request;
    match survive(|| answer(&method, &params)) {
        Some(Some(result)) => Response::new_ok(id, result),
        Some(None) => Response::new_err(
            id,
            ErrorCode::MethodNotFound as i32,
            format!("driftgate has no `{method}`"),
        ),
        None => Response::new_err(
            id,
            ErrorCode::InternalError as i32,
            "This is a bug in driftgate. Please report it.".to_owned(),
        ),
    }
}

/// A panic is printed to standard error, which editors log, and the server goes on.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn disconnected(error: impl std::fmt::Display) -> Error {
    Error::usage(
        format!("the editor broke off: {error}"),
        "Have an editor start `driftgate server` as a language server.",
    )
}

#[cfg(test)]
mod tests {
    use super::{ErrorCode, Request, respond};

    #[test]
    fn a_panic_becomes_the_error_of_its_request() {
        let response =
            respond(Request::new(7.into(), "any".to_owned(), ()), |_, _| panic!("a bug"));
        assert_eq!(response.id, 7.into());
        assert_eq!(response.response_result.unwrap_err().code, ErrorCode::InternalError as i32);
    }
}
