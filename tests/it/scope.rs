//! Which files are read, and how the others are counted.

use crate::compression::compress;
use crate::support::{CONFIG, EMITTED, LOOSENED, Repo, UNREADABLE, column, fresh, old};

const MODES: [&str; 3] = ["check", "audit", "audit --history"];

fn binary(number: u32) -> String {
    format!("\x7fELF\0\n{}", old(number))
}

fn lfs_pointer() -> String {
    format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", "c".repeat(64))
}

/// How many files the command checked, and how many it skipped.
fn counts(repo: &Repo, command: &str) -> [u64; 2] {
    let command = format!("{command} ");
    let report = repo.run(&command.replacen(" ", " --format json ", 1)).json();
    ["files", "skipped"].map(|key| report["summary"][key].as_u64().unwrap())
}

#[test]
fn no_name_hides_text() {
    let names = [".state", "a.bin", "a.dat", "a.json.tmp", "a.json~", "a.png/latest", "dump.sql"];
    let repo = Repo::new();
    for (number, name) in (0..).zip(names) {
        repo.write(name, old(number));
    }
    assert_eq!(column(&repo.stage().expect("check --staged", &[EMITTED; 7]), "path"), names);
    repo.commit();
    for command in MODES {
        assert_eq!(column(&repo.expect(command, &[EMITTED; 7]), "path"), names);
    }
}

#[test]
fn every_mode_skips_and_counts_the_same_files() {
    let repo = Repo::new().with("GIT_NO_LAZY_FETCH", "1");
    repo.write(CONFIG, "exclude = ['vendor']").write(".gitignore", "out\n").commit();
    for name in ["a.png", "a.tar.gz", "a.rs", "a.patch", "tests/a.py", "vendor/a", "vendor/b/c"] {
        repo.write(name, old(1));
    }
    repo.write("tool", binary(1)).write("tool.gz", compress("gz", binary(1).as_bytes()));
    repo.write("weights", lfs_pointer()).write("secret", "\0GITCRYPT\0");
    repo.write("NOTES", fresh(1)).write("out/a.png", "").stage();
    assert_eq!(counts(&repo, "check --staged"), [1, 11]);
    repo.commit();
    assert_eq!(counts(&repo, "check --base HEAD~"), [1, 11]);
    for command in MODES {
        repo.expect(command, &[]);
        assert_eq!(counts(&repo, command), [2, 11], "{command}");
    }
    assert_eq!(counts(&repo, "audit -- vendor"), [0, 2]);
    assert!(repo.run("audit").stdout.contains("Checked 2 files and skipped 11:"));
    repo.git("rm -q a.png tool");
    assert_eq!(counts(&repo, "check --staged"), [0, 0]);
}

#[test]
fn a_file_that_is_named_or_included_is_read() {
    let repo = Repo::new().with("GIT_NO_LAZY_FETCH", "1");
    repo.write("a.rs", old(1)).write("b", binary(2)).write("c", lfs_pointer());
    repo.write("b-copy", binary(2));
    let codes = [EMITTED, EMITTED, UNREADABLE];
    repo.expect("check . a.rs b c", &codes);
    repo.write(CONFIG, "include = ['a.rs', 'b', 'c']").commit();
    for command in MODES {
        repo.expect(command, &codes);
    }
    repo.write(CONFIG, "").write("b", binary(3)).stage().expect("check --staged", &[LOOSENED]);
}

#[test]
fn a_binary_file_excuses_nothing() {
    let repo = Repo::new();
    repo.write("a", binary(1)).commit();
    repo.write("a", old(1)).stage().expect("check --staged", &[EMITTED]);
}

#[test]
fn a_byte_order_mark_means_text_and_a_known_kind_is_never_binary() {
    let wide = format!("\u{feff}{}", old(1));
    let wide: Vec<_> = wide.encode_utf16().flat_map(u16::to_be_bytes).collect();
    Repo::new().write("a", wide).write("b.log", binary(2)).expect("check", &[EMITTED; 2]);
}

#[test]
fn media_is_never_fetched() {
    let origin = Repo::new();
    origin.write("a.json", fresh(1)).write("film.mp4", "frames").commit();
    let clone = origin.clone_to("clone", "--filter=blob:none --no-checkout");
    clone.git("cat-file -p HEAD:a.json");
    for command in ["audit", "audit --history"] {
        assert_eq!(counts(&clone.with("GIT_NO_LAZY_FETCH", "1"), command), [1, 1]);
    }
}

#[test]
fn only_the_start_of_a_large_binary_blob_is_read() {
    let repo = Repo::new();
    repo.write("blob", vec![0; 20 << 20]).commit();
    // With its second half cut off, the object fails any read that gets that far.
    let id = repo.git("rev-parse HEAD:blob");
    let object = repo.path.join(format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    let bytes = std::fs::read(&object).unwrap();
    repo.sh(&format!("rm -f .git/objects/{}/{}", &id[..2], &id[2..])).succeeds();
    repo.write(&object, &bytes[..bytes.len() / 2]);
    assert_eq!(counts(&repo, "audit"), [0, 1]);
}
