//! Files as people and tools really save them.

use std::fs::File;
use std::io::Write;

use crate::support::{EMITTED, FIELD, Repo, UNKNOWN, UNREADABLE, column, fresh, old};

#[test]
fn encodings_give_the_same_place() {
    let text = format!("{{\r\n\"größe°\": 1, \"{FIELD}\": 1}}");
    let marked = format!("\u{feff}{text}");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let latin1 = text.chars().map(|character| character as u8).collect();
    let repo = Repo::new();
    for bytes in [
        text.clone().into(),
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin1,
    ] {
        repo.write("a.Json", bytes).stage();
        for command in ["check", "check --staged"] {
            let finding = &repo.expect(command, &[EMITTED])[0];
            assert_eq!([&finding["line"], &finding["column"]], [2, 14]);
        }
    }
}

#[test]
fn loose_json_is_read() {
    let repo = Repo::new();
    for start in [
        "{\"a\": NaN, \"b\": -Infinity,",
        "# note\n// note\n{/* note */ \"a\": [1,],",
        "{\"a\": \"\\ud83d\", \"b\": 1e99999999999999999999,",
        "{}\n\u{feff}[] 3\u{a0}{",
    ] {
        repo.write("a.json", format!("{start} \"{FIELD}\": 1,}}")).expect("check", &[EMITTED]);
        repo.write("a.json", format!("{start} \"note\": \"{FIELD}\",}}")).expect("check", &[]);
    }
}

#[test]
fn each_line_of_a_log_stands_alone() {
    let repo = Repo::new();
    repo.write("a.ndjson", format!("{}\n{{\"cut\n{{\"{FIELD}\n\0\n{}", old(1), old(2).trim()));
    let findings = repo.expect("check", &[EMITTED, UNREADABLE, EMITTED]);
    assert_eq!(column(&findings, "line"), [1, 4, 6]);
}

#[test]
fn a_finding_in_captured_output_marks_its_key() {
    let repo = Repo::new();
    repo.write("a.json", format!(r#"{{"a/b": ["\u00e9\n{{\"{FIELD}\": 1}}"]}}"#));
    let finding = &repo.expect("check", &[EMITTED])[0];
    assert_eq!((&finding["column"], &finding["pointer"]), (&20.into(), &"/a~1b/0".into()));
}

#[test]
fn nesting_is_read_up_to_the_limit() {
    let nested = |depth: usize| {
        format!("{}{{\"{FIELD}\": 1}}{}", "[".repeat(depth - 1), "]".repeat(depth - 1))
    };
    let repo = Repo::new();
    repo.write("a.json", nested(512)).expect("check", &[EMITTED]);
    for text in [nested(513), nested(100_000)] {
        let findings = repo.write("a.json", text).expect("check", &[UNREADABLE]);
        assert!(findings[0]["message"].as_str().unwrap().contains("512"));
    }
    repo.write("a.json", serde_json::json!([nested(100_000)]).to_string())
        .expect("check", &[EMITTED]);
}

#[test]
fn a_document_or_line_over_the_limit_is_refused() {
    let repo = Repo::new();
    for (name, codes) in [("a.json", &[UNREADABLE][..]), ("a.jsonl", &[EMITTED, UNREADABLE])] {
        repo.write(name, old(1) + &fresh(2));
        let mut file = File::options().append(true).open(repo.path.join(name)).unwrap();
        file.set_len((1 << 30) + 1000).unwrap();
        write!(file, "\n{}", old(2)).unwrap();
        let findings = repo.expect(&format!("check {name}"), codes);
        assert!(findings[codes.len() / 2]["message"].as_str().unwrap().contains("1 GiB"));
    }
}

#[test]
fn a_line_is_read_once_wherever_the_pieces_of_its_log_meet() {
    const PIECE: usize = (64 + 256) << 10;
    let repo = Repo::new();
    for start in [PIECE - 9, PIECE - 1, PIECE, PIECE + 1, 2 * PIECE + 9] {
        repo.write("a.jsonl", format!("{}\n{}{}", " ".repeat(start - 1), old(1), old(2).trim()));
        assert_eq!(column(&repo.expect("check", &[EMITTED; 2]), "line"), [2, 3]);
    }
}

#[test]
fn a_walk_follows_git_and_a_named_file_is_always_read() {
    let repo = Repo::new();
    repo.write(".gitignore", "build/\n")
        .write("build/a.json", old(1))
        .write(".state/b.json", old(2));
    repo.write("c.rs", old(3))
        .write("module/.git", "gitdir: elsewhere")
        .write("module/d.json", old(4));
    if cfg!(unix) {
        repo.sh("ln -s build/a.json link.json && mkfifo pipe.json").succeeds();
    }
    assert_eq!(column(&repo.expect("check", &[EMITTED]), "path"), [".state/b.json"]);
    let named = repo.at("build").expect("check a.json ../c.rs ./a.json", &[EMITTED; 2]);
    assert_eq!(column(&named, "path"), ["build/a.json", "c.rs"]);
    repo.refuses("check missing.json", "missing.json");
}

#[test]
fn standard_input_needs_no_repository() {
    let outside = Repo::new().at("..");
    assert_eq!(outside.feeding(&(fresh(1) + &old(2))).expect("check -", &[EMITTED])[0]["line"], 2);
    outside.feeding(&(old(1) + "{\"cut\n" + &old(2))).expect("check -", &[EMITTED; 2]);
    outside.refuses("audit", "not in a Git repository");
}

#[test]
fn a_name_gives_standard_input_its_kind_and_its_pin() {
    let repo = Repo::new();
    repo.write("runs/a.json", old(1)).run("freeze runs --reason evidence").succeeds();
    let (runs, yaml) = (repo.at("runs"), format!("{FIELD}: 1\n"));
    runs.feeding(&yaml).expect("check -", &[]);
    let findings = runs.feeding(&yaml).expect("check --stdin-filename new/a.yml", &[EMITTED]);
    assert_eq!(findings[0]["path"], "runs/new/a.yml");
    runs.feeding(&old(1)).expect("check - --stdin-filename a.json", &[]);
    runs.feeding(&old(2)).expect("check - --stdin-filename a.json", &["frozen/changed"]);
    runs.refuses("check a.json --stdin-filename b.json", "`-`");
}

#[test]
fn markdown_tables_are_rows() {
    let repo = Repo::new();
    let table = "| Token | Category | Summary | Fix | Notes |\n|--|--|--|--|--|\n\
                 | `RELAY_ROTATED` | TRUE_DRAIN | Ended. | Go on. | |\n\
                 | **RELAY\\_SLEPT** | TRUE_DRAIN | Slept. | Wake. | |\n\
                 | RELAY_ROTATED | TRUE_DRAIN | Ended. | | x |\n";
    repo.write("a.md", format!("{table}\n```\n{table}```\n"));
    let findings = repo.expect("check", &[UNKNOWN, "relay/bad-row", "relay/duplicate-token"]);
    assert_eq!(column(&findings, "line"), [4, 5, 5]);
    repo.write("b.md", "| Token | Category |\n|--|--|\n| RELAY_ARMED | TRUE_DRAIN |\n");
    repo.expect("check b.md", &["relay/wrong-category"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let repo = Repo::new();
    repo.write(std::ffi::OsStr::from_bytes(b"caf\xe9.json"), old(1)).stage();
    for command in ["check", "check --staged"] {
        assert!(
            repo.run(&format!("{command} --format short")).stdout.starts_with(r"caf\xe9.json:1:")
        );
    }
}

#[test]
fn an_lfs_pointer_is_read_from_the_store() {
    let hash = "ab".repeat(32);
    let repo = Repo::new();
    repo.write(
        "a.json",
        format!(
            "version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {}\n",
            old(1).len()
        ),
    );
    for (stored, code) in [(String::new(), UNREADABLE), (old(1), EMITTED)] {
        repo.write(format!(".git/lfs/objects/ab/ab/{hash}"), stored).stage();
        repo.expect("check", &[code]);
        repo.expect("check --staged", &[code]);
    }
    repo.commit();
    repo.write("a.json", fresh(1)).stage().sh("rm -r .git/lfs").succeeds();
    repo.expect("check --staged", &[UNREADABLE]);
}

#[test]
fn an_annex_pointer_is_read_from_the_annex() {
    let key = format!("SHA256E-s{}--ab.json", old(1).len());
    let repo = Repo::new();
    repo.write("a.json", format!("/annex/objects/{key}\n")).stage();
    for (stored, code) in [(String::new(), UNREADABLE), (old(1), EMITTED)] {
        repo.write(format!(".git/annex/objects/Xq/3f/{key}/{key}"), stored);
        repo.expect("check", &[code]);
        repo.expect("check --staged", &[code]);
    }
}

#[test]
#[cfg(unix)]
fn a_locked_annex_file_is_read_like_an_unlocked_one() {
    let key = format!("SHA256E-s{}--ab.json", old(1).len());
    let stored = format!(".git/annex/objects/Xq/3f/{key}/{key}");
    let repo = Repo::new();
    repo.sh(&format!("mkdir runs && ln -s ../{stored} runs/a.json && ln -s a.json runs/b.json"))
        .succeeds();
    for command in ["check", "check --staged"] {
        repo.stage().expect(command, &[UNREADABLE]);
    }
    repo.write(&stored, old(1)).commit();
    for command in ["check", "audit", "audit --history"] {
        assert_eq!(column(&repo.expect(command, &[EMITTED]), "path"), ["runs/a.json"]);
    }
    repo.git("rm -q runs/a.json");
    repo.write("runs/a.json", format!("/annex/objects/{key}\n")).stage();
    repo.expect("check --staged", &[]);
}

#[test]
fn utf8_appended_to_a_utf16_log_is_not_a_pass() {
    let wide: Vec<_> =
        format!("\u{feff}{}", fresh(1)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let repo = Repo::new();
    let findings =
        repo.write("a.jsonl", [&wide, old(2).as_bytes()].concat()).expect("check", &[UNREADABLE]);
    assert!(findings[0]["message"].as_str().unwrap().contains("mixes encodings"));
    repo.write("a.jsonl", [&wide, fresh(2).as_bytes()].concat()).expect("check", &[]);
}

#[test]
fn a_key_does_not_pass_in_any_mix_of_two_encodings() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let repo = Repo::new();
    let mut names = Vec::new();
    for (first, second) in (0..3).flat_map(|first| (0..3).map(move |second| (first, second))) {
        for (between, extension) in [("", "log"), ("\n", "log"), ("", "jsonl"), ("\n", "md")] {
            let start = encodings[first](&format!("\u{feff}{}", fresh(1)));
            let name = format!("{first}-{second}-{}.{extension}", between.len());
            repo.write(&name, [start, between.into(), encodings[second](&old(2))].concat());
            names.push(name);
        }
    }
    let report = repo.run("check --format json").json();
    let reported = column(report["findings"].as_array().unwrap(), "path");
    names.retain(|name| !reported.contains(&name.as_str().into()));
    assert_eq!(names, [""; 0]);
}

#[test]
fn a_record_of_a_log_may_span_lines() {
    let pretty =
        |line: String| format!("{:#}\n", serde_json::from_str::<serde_json::Value>(&line).unwrap());
    let repo = Repo::new();
    repo.write("a.jsonl", old(1)).commit();
    repo.write(
        "a.jsonl",
        format!("{}\0\0\0\0\x1e{{\"torn\": [\n{}", pretty(old(1)), pretty(old(2))),
    )
    .stage();
    assert_eq!(column(&repo.expect("check", &[EMITTED; 2]), "line"), [3, 10]);
    assert_eq!(column(&repo.expect("check --staged", &[EMITTED]), "line"), [10]);
}

#[test]
fn a_walk_sees_the_files_that_git_sees() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.{json,x}\n[z-a]\n/top.json\ntmp-*\n")
        .write("sub/.gitignore", "!tmp-kept.json\nlocal/\n");
    repo.write(".git/info/exclude", "mine.json\n")
        .write("../.config/git/ignore", "editor.json\n")
        .write("odd/.git/notes", "");
    for folder in ["", "sub/", "sub/local/", "odd/"] {
        for name in ["a", "top", "tmp-kept", "tmp-lost", "mine", "editor"] {
            repo.write(format!("{folder}{name}.json"), old(1));
        }
    }
    for folder in [".", "sub"] {
        let listed = repo.git(&format!("ls-files --others --exclude-standard '{folder}/*.json'"));
        let listed: Vec<_> = listed.lines().collect();
        assert_eq!(
            column(&repo.expect(&format!("check {folder}"), &vec![EMITTED; listed.len()]), "path"),
            listed
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn too_little_memory_is_not_a_crash() {
    let repo = Repo::new();
    File::create(repo.path.join("a.json")).unwrap().set_len(900 << 20).unwrap();
    let run = repo.sh("ulimit -v 500000; RAYON_NUM_THREADS=1 driftgate check");
    assert!(run.status == 2 && run.stderr.contains("out of memory"), "{run:?}");
}
