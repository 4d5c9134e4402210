//! The language server, through its standard input and output.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{CONFIG, EMITTED, FIELD, Repo, column, old};

struct Editor {
    repo: Repo,
    server: Child,
    output: BufReader<ChildStdout>,
    /// Of the file that was opened last.
    uri: String,
    /// All that the server has sent.
    log: String,
}

impl Editor {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_driftgate"));
        let mut server = command
            .args(["server", "--stdio", "--clientProcessId=1"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor =
            Self { repo: Repo::new(), server, output, uri: String::new(), log: String::new() };
        editor.ask("initialize", json!({"capabilities": {}}));
        editor.tell("initialized", json!({}));
        editor
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = json!(Message::read(&mut self.output).unwrap().unwrap());
            self.log += &message.to_string();
            if wanted(&message) {
                return message;
            }
        }
    }

    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri});
        self.send(Request::new(1.into(), method.into(), params).into());
        self.wait_for(|message| message["id"] == 1)
    }

    fn diagnostics(&mut self) -> Vec<Value> {
        let uri = self.uri.clone();
        let published = self.wait_for(|message| message["params"]["uri"] == uri);
        published["params"]["diagnostics"].as_array().unwrap().clone()
    }

    fn open(&mut self, name: &str, text: &str) -> Vec<Value> {
        let folder = self.repo.path.to_str().unwrap().replace('\\', "/");
        self.uri = format!("file:///{}/{name}", folder.trim_start_matches('/'));
        self.tell(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": self.uri, "version": 1, "text": text}}),
        );
        self.diagnostics()
    }

    fn change(&mut self, change: Value) -> Vec<Value> {
        self.tell(
            "textDocument/didChange",
            json!({"textDocument": {"uri": self.uri, "version": 2}, "contentChanges": [change]}),
        );
        self.diagnostics()
    }

    fn quit(mut self) {
        self.ask("shutdown", json!({}));
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn diagnostics_follow_each_edit_in_utf16() {
    let mut editor = Editor::start();
    let found = editor.open("new%20folder/a.json", &format!("\r\n{{\"😀\": 1, \"{FIELD}\": 1}}"));
    assert_eq!((&found[0]["code"], &found[0]["range"]), (&json!(EMITTED), &range(1, 10, 34)));
    assert_eq!(
        editor.change(json!({"range": range(1, 2, 4), "text": "é"}))[0]["range"],
        range(1, 9, 33)
    );
    assert!(editor.change(json!({"range": range(1, 10, 10), "text": "x"})).is_empty());
    assert!(editor.open("a.rs", &old(1)).is_empty());
    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({"position": "?"}))["result"], Value::Null);
    editor.quit();
}

#[test]
fn a_fix_mends_what_people_write_and_never_output() {
    let row = "[reasons.RELAY_ROTATED]\nsummary = 's'\nfix = 'f'\ncategory = 'DRAIN'";
    let mut editor = Editor::start();
    for (name, text, fixed) in [
        ("a.py", "reason = r'RELAY_ARMD'", Some(range(0, 11, 21))),
        (
            "a.md",
            "| Token | Category |\n|-|-|\n| **`RELAY_ARMD`** | advisory |",
            Some(range(2, 5, 15)),
        ),
        ("dos.toml", row, Some(range(3, 12, 17))),
        ("b.py", "reason = 'RELAY_SLEPT'", None),
        ("b.md", r#"{"reason": "RELAY_ARMD"}"#, None),
        ("a.jsonl", r#"{"reason": "RELAY_ARMD"}"#, None),
        ("a.toml", &format!("{FIELD} = 1"), None),
    ] {
        let found = editor.open(name, text);
        let actions = editor.ask("textDocument/codeAction", json!({"range": found[0]["range"]}));
        let edit = &actions["result"][0]["edit"]["changes"][&editor.uri][0];
        assert_eq!(edit.get("range"), fixed.as_ref(), "{name}");
        if fixed.is_some() {
            assert!(
                editor.change(json!({"range": fixed, "text": edit["newText"]})).is_empty(),
                "{name}"
            );
        }
    }
    editor.quit();
}

#[test]
fn tokens_are_explained_and_completed() {
    let mut editor = Editor::start();
    editor
        .repo
        .write(CONFIG, "[[vocabulary]]\nid = 'status'\nkeys = ['status']\ntokens = ['open']");
    editor.open("a.yaml", "a: RELAY_ARMED\nstatus: \nb: c");
    let mut ask = |method: &str, line| {
        let position = json!({"position": {"line": line, "character": 8}});
        editor.ask(&format!("textDocument/{method}"), position)["result"].clone()
    };
    assert!(ask("hover", 0)["contents"]["value"].as_str().unwrap().contains("near its limit"));
    let labels = [0, 1, 2].map(|line| column(ask("completion", line).as_array().unwrap(), "label"));
    assert_eq!((labels[0].len(), &labels[1][..], labels[2].len()), (8, &[json!("open")][..], 0));
    editor.quit();
}

#[test]
fn the_settings_are_loaded_again_and_a_bad_one_is_outlived() {
    let mut editor = Editor::start();
    let text = format!("{}{{\"uid\": 1}}", old(1));
    assert_eq!(editor.open("a.jsonl", &text).len(), 1);
    editor.repo.write(CONFIG, "[[retired]]\nid = 'uid'\nfield = 'uid'\nhelp = 'Emit id.'");
    assert_eq!(editor.change(json!({"text": text})).len(), 2);
    editor.repo.write(CONFIG, "exlude = []");
    editor.tell("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(editor.diagnostics().len(), 2);
    assert!(editor.log.contains("window/showMessage") && editor.log.contains("exlude"));
    editor.repo.write(CONFIG, "").write("a.jsonl", &text).run("accept").succeeds();
    assert!(editor.change(json!({"text": text})).is_empty());
    assert_eq!(editor.open("copy.jsonl", &text).len(), 1);
    editor.quit();
}

fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

#[test]
fn the_exit_status_and_the_refusals_follow_the_protocol() {
    let request = |method: &str| framed(&json!({"id": 1, "method": method}).to_string());
    let notice = |method: &str| framed(&json!({"method": method}).to_string());
    let (start, shutdown, exit) = (request("initialize"), request("shutdown"), notice("exit"));
    for (messages, status, said) in [
        (&[&start, &shutdown, &notice("$/cancelRequest"), &exit][..], 0, "serverInfo"),
        (&[&start, &shutdown, &request("textDocument/hover")], 0, "-32600"),
        (&[&start, &framed("{"), &shutdown, &exit], 0, "not understood"),
        (&[&start, &exit], 1, "serverInfo"),
        (&[&start], 1, "serverInfo"),
        (&[&shutdown, &exit], 1, "-32002"),
        (&[&"hello\n".to_owned()], 2, "Content-Length"),
    ] {
        let input: String = messages.iter().map(|message| message.as_str()).collect();
        let run = Repo::new().feeding(&input).run("server");
        assert!(run.status == status && run.transcript().contains(said), "{input}: {run:?}");
    }
}

#[test]
fn half_a_surrogate_pair_keeps_positions_right() {
    let mut editor = Editor::start();
    editor.open("a.json", &format!("{{\"😀\": 1, \"{FIELD}\": 1}}"));
    let second_half_deleted = editor.change(json!({"range": range(0, 3, 4), "text": ""}));
    assert_eq!(second_half_deleted[0]["range"], range(0, 9, 33));

    let change = json!({"range": range(0, 2, 2), "text": "HALF"});
    let params = json!({"textDocument": {"uri": editor.uri}, "contentChanges": [change]});
    let body = json!({"method": "textDocument/didChange", "params": params}).to_string();
    let message = framed(&body.replace("HALF", r"\ude00"));
    editor.server.stdin.as_mut().unwrap().write_all(message.as_bytes()).unwrap();
    assert_eq!(editor.diagnostics()[0]["range"], range(0, 10, 34));
    editor.quit();
}

#[test]
fn a_file_is_known_under_any_spelling_of_its_uri() {
    let mut editor = Editor::start();
    editor.repo.write(CONFIG, "exlude = []");
    let found = editor.open("x/../driftgate%2Etoml", "exlude = []");
    assert!(found[0]["message"].as_str().unwrap().contains("exlude"));

    editor.repo.write(CONFIG, "");
    let other_spelling = json!({"uri": editor.uri.replace("x/../driftgate%2E", "driftgate.")});
    editor.tell("textDocument/didClose", json!({"textDocument": other_spelling}));
    assert_eq!(editor.diagnostics().len(), 1, "the editor's own spelling gets the answer");
    editor.quit();
}

#[cfg(unix)]
#[test]
fn an_error_in_the_settings_is_shown_through_a_link_to_the_project() {
    let mut editor = Editor::start();
    editor.repo.write(CONFIG, "exlude = []").sh("ln -s repo ../link").succeeds();
    assert_eq!(editor.open("../link/driftgate.toml", "exlude = []").len(), 1);
    editor.repo.write(CONFIG, "");
    assert!(editor.change(json!({"text": ""})).is_empty());
    editor.quit();
}
