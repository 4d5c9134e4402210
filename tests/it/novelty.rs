//! What "new" means, for the staged check and the gate.

use crate::support::{
    CONFIG, EMITTED, FIELD, Repo, STRIPPED, UNKNOWN, UNREADABLE, column, fresh, old,
};

#[test]
fn the_index_counts_and_the_work_tree_does_not() {
    let repo = Repo::new();
    repo.write("a.json", old(1))
        .stage()
        .write("a.json", fresh(1))
        .expect("check --staged", &[EMITTED]);
    repo.stage().write("a.json", old(1)).expect("check --staged", &[]);
}

#[test]
fn a_copy_is_new_and_its_original_is_not() {
    let repo = Repo::new();
    repo.write("z.json", old(1)).commit();
    repo.write("z.json", old(1) + " ").write("a.json", old(1)).stage();
    assert_eq!(column(&repo.expect("check --staged", &[EMITTED]), "path"), ["a.json"]);
}

#[test]
fn a_log_may_be_rotated_but_not_repeat_a_line() {
    let repo = Repo::new();
    repo.write("log.jsonl", old(1) + &old(2)).commit();
    repo.write("log.1.jsonl", old(1).replace('\n', "\r\n"))
        .write("log.jsonl", old(2) + &fresh(3))
        .stage();
    repo.expect("check --staged", &[]);
    assert_eq!(repo.run("check --staged --format json").json()["summary"]["existing"], 2);
    repo.write("log.jsonl", old(2) + &fresh(3) + &old(2)).stage();
    assert_eq!(repo.expect("check --staged", &[EMITTED])[0]["line"], 3);
}

#[test]
fn a_line_in_the_middle_of_a_long_log_keeps_its_number() {
    let repo = Repo::new();
    let lines = |numbers: std::ops::Range<u32>| numbers.map(fresh).collect::<String>();
    let (start, end) = (old(0) + &lines(1..400_000), lines(0..9) + &old(1));
    repo.write("log.jsonl", start.clone() + &end).commit();
    repo.write("log.jsonl", start + &old(2) + &end).stage();
    // Loose, then with one version packed, then with one a delta of the other.
    for repack in ["version", "repack -dq --window=0", "repack -adfq"] {
        repo.git(repack);
        assert_eq!(repo.expect("check --staged", &[EMITTED])[0]["line"], 400_001);
        assert_eq!(repo.run("check --staged --format json").json()["summary"]["existing"], 2);
    }
    assert_eq!(column(&repo.expect("check", &[EMITTED; 3]), "line"), [1, 400_001, 400_011]);
}

#[test]
fn a_witness_is_as_new_as_its_envelope() {
    let envelope =
        |turn: u32| format!(r#"{{"turn": {turn}, "contract_capsule": {{"{FIELD}": 1}}}}"#);
    let repo = Repo::new();
    repo.write("a.json", envelope(1)).commit();
    repo.write("a.json", envelope(2)).stage().expect("check --staged", &[EMITTED]);
}

#[test]
fn a_file_that_moves_into_scope_is_new() {
    let repo = Repo::new();
    repo.write("a.png", old(1)).commit();
    repo.git("mv a.png a.json");
    repo.expect("check --staged", &[EMITTED]);
}

#[test]
fn an_unreadable_file_is_old_until_its_text_changes() {
    let repo = Repo::new();
    repo.write("a.json", format!("{{{FIELD}\n")).commit();
    repo.git("mv a.json b.json");
    repo.write("b.json", format!("{{ {FIELD}\r\n")).stage().expect("check --staged", &[]);
    repo.write("b.json", format!("{{{FIELD}: 1\n")).stage().expect("check --staged", &[UNREADABLE]);
}

fn diverged() -> Repo {
    let repo = Repo::new();
    repo.write("shared.json", old(0)).commit();
    repo.git("checkout -qb side");
    repo.write("side.json", old(1)).commit();
    repo.git("checkout -q main");
    repo.write("main.json", old(2)).commit();
    repo
}

#[test]
fn the_gate_starts_at_the_merge_base() {
    let repo = diverged();
    assert_eq!(
        column(&repo.expect("check --base main --head side", &[EMITTED]), "path"),
        ["side.json"]
    );
    repo.refuses("check --base nowhere", "`nowhere` names no commit");
    repo.git("checkout -q --orphan unrelated && git commit -qm root");
    repo.refuses("check --base main", "no merge base");
}

#[test]
fn in_a_merge_only_what_no_parent_had_is_new() {
    let repo = diverged();
    repo.git("merge -q --no-commit side");
    repo.expect("check --staged", &[]);
    repo.write("copy.json", old(1)).stage();
    assert_eq!(column(&repo.expect("check --staged", &[EMITTED]), "path"), ["copy.json"]);
    repo.git("rm -qf copy.json");
    repo.write("side.json", fresh(1)).stage().expect("check --staged", &[STRIPPED]);
}

#[test]
fn an_unresolved_conflict_is_not_a_pass() {
    let repo = diverged();
    repo.write("side.json", fresh(9)).commit();
    repo.sh("git merge side");
    repo.refuses("check --staged", "`side.json` has an unresolved conflict");
}

#[test]
fn a_file_and_a_folder_may_trade_places() {
    let repo = Repo::new();
    repo.write("a.json", old(1))
        .write("a.json.d/b.json", old(2))
        .write("a.json0.json", old(3))
        .commit();
    repo.git("rm -q a.json");
    repo.write("a.json/a.json", old(1))
        .write("a.json/new.json", old(4))
        .stage()
        .expect("check --staged", &[EMITTED]);
    repo.commit();
    repo.expect("check --base HEAD~1", &[EMITTED]);
}

#[test]
fn a_record_that_leaves_an_allowed_path_is_new() {
    let repo = Repo::new();
    repo.write(
        CONFIG,
        format!("allow = [{{ path = 'rejects', code = '{EMITTED}', reason = 'Inputs.' }}]"),
    );
    repo.write("rejects/a.json", old(1)).write("b.json", old(2)).commit();
    repo.git("mv b.json rejects/ && git mv rejects/a.json a.json");
    assert_eq!(column(&repo.expect("check --staged", &[EMITTED]), "path"), ["a.json"]);
}

#[test]
fn what_was_not_read_cancels_nothing_else() {
    let repo = Repo::new();
    let store_oversized = |hash: &str| {
        let (hash, size) = (hash.repeat(32), (1 << 30) + 1);
        let object = format!(".git/lfs/objects/{0}/{0}/{hash}", &hash[..2]);
        std::fs::File::create(repo.write(&object, "").path.join(&object))
            .unwrap()
            .set_len(size)
            .unwrap();
        repo.write(
            "a.json",
            format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {size}\n"),
        );
    };
    store_oversized("ab");
    repo.commit();
    repo.git("mv a.json b.json");
    repo.expect("check --staged", &[]);
    store_oversized("cd");
    repo.git("rm -qf b.json");
    repo.stage().expect("check --staged", &[UNREADABLE]);
}

#[test]
fn a_baton_is_one_record_and_its_tombstone_needs_a_reason() {
    let baton = |leg: u32, tombstone: &str| {
        format!(r#"{{"schema": "fak.relay.baton.v1", "leg": {leg}, "tombstone": {tombstone}}}"#)
    };
    let repo = Repo::new();
    repo.write("a.json", baton(1, "{}"))
        .write("b.json", baton(1, "null"))
        .expect("check", &[UNKNOWN; 2]);
    repo.commit();
    repo.write("a.json", baton(2, "{}")).stage().expect("check --staged", &[UNKNOWN]);
}
