//! `driftgate server`: shows the findings of `check` in an editor, for text that need not be saved.
//!
//! It speaks the Language Server Protocol. `transport` reads the messages, and this file takes the
//! server through the protocol's three stages: waiting for `initialize`, running, and shut down.
//! While it runs, each message goes to the `session`, which holds the open files (`document`) and
//! their settings (`project`).
//!
//! `diagnostics` turns findings into what an editor draws. `hover`, `completion` and `code_action`
//! each answer one request. `position` and `uri` convert the protocol's way of naming a place.

mod code_action;
mod completion;
mod diagnostics;
mod document;
mod hover;
mod position;
mod project;
mod session;
mod transport;
mod uri;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use lsp_server::{ErrorCode, Message, Request, RequestId, Response};
use serde_json::{Value as Json, json};

use self::project::Projects;
use self::session::Session;
use crate::error::{Error, Result};
use crate::policy::Overrides;

/// The protocol's number for an editor that sends only the changed part of a text.
const INCREMENTAL: u8 = 2;

/// How a session ended. The protocol asks for exit status 0 after a shutdown, and otherwise 1.
pub enum Ending {
    AfterShutdown,
    WithoutShutdown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lifecycle {
    Uninitialized,
    Running,
    ShutDown,
}

struct Server<'a> {
    lifecycle: Lifecycle,
    /// Whether the editor can be asked to report changes to files that it does not have open.
    can_watch_files: bool,
    session: Session<'a>,
}

/// Serves one editor until it says `exit` or closes the input. `overrides` is called each time
/// that settings are loaded, and `config` is the file that it reads, if any.
pub fn run(overrides: &dyn Fn() -> Result<Overrides>, config: Option<&Path>) -> Result<Ending> {
    let session = Session::new(Projects::new(overrides, config));
    let mut server =
        Server { lifecycle: Lifecycle::Uninitialized, can_watch_files: false, session };
    server.serve().map_err(|error| {
        Error::usage(
            format!("cannot talk to the editor: {error}"),
            "Have an editor start `driftgate server` as a language server.",
        )
    })?;
    Ok(match server.lifecycle {
        Lifecycle::ShutDown => Ending::AfterShutdown,
        _ => Ending::WithoutShutdown,
    })
}

impl Server<'_> {
    fn serve(&mut self) -> io::Result<()> {
        let inbox = transport::listen()?;
        loop {
            // Diagnostics wait until no message does, as the next keystroke would make them stale.
            let next = match inbox.try_recv() {
                Ok(next) => next,
                Err(_) => {
                    self.publish()?;
                    let Ok(next) = inbox.recv() else { return Ok(()) };
                    next
                }
            };
            match next? {
                Ok(Message::Request(request)) => self.take_request(request)?,
                Ok(Message::Notification(notice)) if notice.method == "exit" => return Ok(()),
                Ok(Message::Notification(notice)) => {
                    self.take_notice(&notice.method, &notice.params)?
                }
                Ok(Message::Response(_)) => {}
                Err(error) => {
                    send(diagnostics::alert(&format!("a message was not understood: {error}")))?
                }
            }
        }
    }

    fn take_request(&mut self, request: Request) -> io::Result<()> {
        // An editor that gets an answer may rely on having the diagnostics of its earlier edits.
        self.publish()?;
        let Request { id, method, params } = request;
        send(match (self.lifecycle, method.as_str()) {
            (Lifecycle::Uninitialized, "initialize") => {
                Response::new_ok(id, self.initialize(&params))
            }
            (Lifecycle::Uninitialized, _) => {
                refusal(id, ErrorCode::ServerNotInitialized, "Send `initialize` first.")
            }
            (Lifecycle::Running, "initialize") | (Lifecycle::ShutDown, _) => {
                refusal(id, ErrorCode::InvalidRequest, "It is too late for this request.")
            }
            (Lifecycle::Running, "shutdown") => {
                self.lifecycle = Lifecycle::ShutDown;
                Response::new_ok(id, ())
            }
            (Lifecycle::Running, _) => respond(id, || self.session.answer(&method, &params)),
        })
    }

    fn initialize(&mut self, params: &Json) -> Json {
        let watching = &params["capabilities"]["workspace"]["didChangeWatchedFiles"];
        self.can_watch_files = watching["dynamicRegistration"] == true;
        self.lifecycle = Lifecycle::Running;
        json!({
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
                "hoverProvider": true,
                "completionProvider": {"triggerCharacters": ["_"]},
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            },
            "serverInfo": {"name": "driftgate", "version": env!("CARGO_PKG_VERSION")},
        })
    }

    fn take_notice(&mut self, method: &str, params: &Json) -> io::Result<()> {
        match (self.lifecycle, method) {
            (Lifecycle::Running, "initialized") if self.can_watch_files => send(watch_settings())?,
            (Lifecycle::Running, _) => drop(survive(|| self.session.take(method, params))),
            _ => {}
        }
        Ok(())
    }

    fn publish(&mut self) -> io::Result<()> {
        if self.lifecycle != Lifecycle::Running {
            return Ok(());
        }
        survive(|| self.session.publish()).into_iter().flatten().try_for_each(send)
    }
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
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

/// `answer` returns `None` for a method that the server does not have.
fn respond(id: RequestId, answer: impl FnOnce() -> Option<Json>) -> Response {
    match survive(answer) {
        Some(Some(result)) => Response::new_ok(id, result),
        Some(None) => refusal(id, ErrorCode::MethodNotFound, "driftgate has no such method."),
        None => {
            refusal(id, ErrorCode::InternalError, "This is a bug in driftgate. Please report it.")
        }
    }
}

fn refusal(id: RequestId, code: ErrorCode, message: &str) -> Response {
    Response::new_err(id, code as i32, message.to_owned())
}

/// Keeps a panic from ending the server. Its message goes to standard error, which editors log.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(test)]
mod tests {
    use super::{ErrorCode, respond};

    #[test]
    fn a_panic_becomes_the_error_of_its_request() {
        let response = respond(7.into(), || panic!("a bug"));
        assert_eq!(response.id, 7.into());
        assert_eq!(response.response_result.unwrap_err().code, ErrorCode::InternalError as i32);
    }
}
