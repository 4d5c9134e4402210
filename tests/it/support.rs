//! Temporary repositories with a scrubbed environment, and the records that tests put in them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const FIELD: &str = "protocol_action_packet";
pub const EMITTED: &str = "protocol-action-packet/emitted";
pub const STRIPPED: &str = "protocol-action-packet/stripped";
pub const WRITTEN: &str = "protocol-action-packet/written";
pub const UNKNOWN: &str = "relay/unknown-token";
pub const UNREADABLE: &str = "input/unreadable";
pub const CHANGED: &str = "frozen/changed";
pub const LOOSENED: &str = "policy/loosened";
pub const CONFIG: &str = "driftgate.toml";

const NEEDED_BY_WINDOWS: [&str; 3] = ["SystemRoot", "TEMP", "TMP"];
const GIT_CONFIG: &str = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
                          [protocol \"file\"]\nallow = always\n[uploadpack]\nallowFilter = true\n\
                          [core]\nfsync = none\n[maintenance]\nauto = false\n";

/// One line of a producer that still writes the retired field.
pub fn old(number: u32) -> String {
    json!({"goal": number, FIELD: {"summary": "actor=agent"}}).to_string() + "\n"
}

/// The same record without it.
pub fn fresh(number: u32) -> String {
    json!({"goal": number}).to_string() + "\n"
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Writes past the harness, which hides what a passing test prints.
pub fn say_skipped(what: &str) {
    std::io::stderr().write_all(format!("\nSKIPPED: {what}\n").as_bytes()).unwrap();
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn transcript(&self) -> String {
        format!("status: {}\n--- stdout\n{}--- stderr\n{}", self.status, self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, 0, "{self:?}");
        self
    }

    /// A Git command was stopped by our finding, and not by some other failure.
    #[track_caller]
    pub fn is_blocked(&self) {
        assert!(self.status != 0 && self.transcript().contains("unsupported format"), "{self:?}");
    }
}

#[derive(Clone)]
pub struct Repo {
    home: Rc<TempDir>,
    pub path: PathBuf,
    variables: Vec<(String, String)>,
    input: String,
}

impl Repo {
    pub fn new() -> Self {
        Self::with_options("")
    }

    pub fn with_options(options: &str) -> Self {
        let home = Rc::new(TempDir::new().unwrap());
        let path = dunce::canonicalize(home.path()).unwrap();
        let outside = Self { home, path, variables: Vec::new(), input: String::new() };
        outside.write(".gitconfig", GIT_CONFIG);
        outside.git(&format!("init -q --template= {options} repo"));
        outside.at("repo")
    }

    pub fn at(&self, folder: &str) -> Self {
        Self { path: dunce::canonicalize(self.path.join(folder)).unwrap(), ..self.clone() }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut repo = self.clone();
        repo.variables.push((name.into(), value.into()));
        repo
    }

    pub fn feeding(&self, input: &str) -> Self {
        Self { input: input.into(), ..self.clone() }
    }

    pub fn sh(&self, script: &str) -> Run {
        let binaries = Path::new(env!("CARGO_BIN_EXE_driftgate")).parent().unwrap();
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = std::env::split_paths(&inherited);
        let mut child = Command::new("sh")
            .args(["-c", script])
            .current_dir(&self.path)
            .env_clear()
            .env("HOME", self.home.path())
            .env(
                "PATH",
                std::env::join_paths([binaries.to_owned()].into_iter().chain(folders)).unwrap(),
            )
            .envs(std::env::vars_os().filter(|(name, _)| {
                NEEDED_BY_WINDOWS.iter().any(|own| name.eq_ignore_ascii_case(own))
            }))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_AUTHOR_DATE", "2026-03-04T05:06:07+02:00")
            .env("GIT_COMMITTER_DATE", "2026-03-04T05:06:07+02:00")
            .envs(self.variables.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(self.input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run {
            status: output.status.code().unwrap(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.sh(&format!("git {arguments}")).succeeds().stdout.trim().to_owned()
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.sh(&format!("driftgate {arguments}"))
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let location = self.path.join(path);
        fs::create_dir_all(location.parent().unwrap()).unwrap();
        fs::write(location, content).unwrap();
        self
    }

    /// Copies a file, or all that a folder holds, into the work tree.
    pub fn copy_in(&self, from: &Path) -> &Self {
        self.copy_to(
            from,
            Path::new(if from.is_dir() { "".as_ref() } else { from.file_name().unwrap() }),
        );
        self
    }

    fn copy_to(&self, from: &Path, path: &Path) {
        if from.is_file() {
            self.write(path, fs::read(from).unwrap());
        }
        for entry in from.read_dir().into_iter().flatten().flatten() {
            self.copy_to(&entry.path(), &path.join(entry.file_name()));
        }
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap()
    }

    pub fn stage(&self) -> &Self {
        self.git("add -A");
        self
    }

    pub fn commit(&self) -> String {
        self.git(
            "add -A && git commit -q --no-verify --allow-empty -m change && git rev-parse HEAD",
        )
    }

    /// Every code that `driftgate rules` lists as on.
    pub fn codes(&self) -> Vec<String> {
        let listed = self.run("rules").succeeds().stdout;
        let codes = listed
            .lines()
            .filter(|line| !line.ends_with("  off"))
            .filter_map(|line| line.split_once("  "))
            .map(|(code, _)| code);
        codes.filter(|code| !code.is_empty()).map(String::from).collect()
    }

    /// Clones into a sibling folder.
    pub fn clone_to(&self, name: &str, options: &str) -> Self {
        self.git(&format!("clone -q {options} \"file://$PWD\" ../{name}"));
        self.at(&format!("../{name}"))
    }

    /// The command reports exactly these codes, in this order, and exits as their severities say.
    #[track_caller]
    pub fn expect(&self, arguments: &str, codes: &[&str]) -> Vec<Value> {
        let run = self.run(&format!("{arguments} --format json"));
        let findings = run.json()["findings"].as_array().unwrap().clone();
        assert_eq!(
            column(&findings, "code"),
            codes,
            "`{arguments}` with {:?}: {run:?}",
            self.variables
        );
        let fails = findings
            .iter()
            .any(|finding| finding["severity"] == "error" && finding["live"] != false);
        assert_eq!(run.status, i32::from(fails), "{run:?}");
        findings
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &str) {
        let run = self.run(arguments);
        let said = run.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(run.status == 2 && run.stdout.is_empty() && said.contains(words), "{run:?}");
    }
}

pub fn column(findings: &[Value], key: &str) -> Vec<Value> {
    findings.iter().map(|finding| finding[key].clone()).collect()
}
