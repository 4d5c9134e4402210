//! Repositories as Git makes them.

use crate::support::{EMITTED, Repo, UNREADABLE, fresh, old, say_skipped};

/// The staged check, the gate and both audits, after `setup` has run.
fn works_in(repo: &Repo, setup: &str) {
    repo.write("near/a.json", fresh(1)).write("far/away/b.json", old(1)).commit();
    repo.sh(setup).succeeds();
    repo.write("near/c.json", old(2)).stage().at("near").expect("check --staged", &[EMITTED]);
    repo.commit();
    repo.expect("check --base HEAD~1", &[EMITTED]);
    repo.expect("audit", &[EMITTED; 2]);
    repo.expect("audit --history", &[EMITTED; 2]);
}

#[test]
fn every_form_of_index_and_store() {
    for setup in [
        "git config feature.manyFiles true && git update-index --index-version 4 && git gc -q",
        "git config core.splitIndex true && git update-index --split-index",
        "git sparse-checkout set --cone --sparse-index near",
        "echo '* binary -diff export-ignore' > .gitattributes && git config diff.external true",
        "git -c repack.useDeltaBaseOffset=false repack -adq && git multi-pack-index write",
    ] {
        works_in(&Repo::new(), setup);
    }
}

#[test]
fn sha256() {
    works_in(&Repo::with_options("--object-format=sha256"), "git gc -q");
}

#[test]
fn reftable() {
    if Repo::new().sh("git init -h").transcript().contains("ref-format") {
        works_in(&Repo::with_options("--ref-format=reftable"), "true");
    } else {
        say_skipped("reftable, which needs Git 2.45");
    }
}

#[test]
fn linked_worktrees_and_alternates() {
    let origin = Repo::new();
    origin.commit();
    origin.git("clone -q --shared . ../shared && git worktree add -q ../linked");
    works_in(&origin.at("../linked"), "true");
    works_in(&origin.at("../shared"), "true");
    origin.expect("check --staged", &[]);
}

#[test]
fn delta_chains_give_the_same_findings_as_loose_objects() {
    let repo = Repo::new();
    let mut log = String::new();
    for number in 0..120 {
        log += &if number % 7 == 0 { old(number) } else { fresh(number).repeat(200) };
        repo.write(format!("{number}.jsonl"), &log);
    }
    repo.commit();
    let loose = repo.run("audit --format short");
    assert_eq!(loose.stdout.lines().count(), (0..120).map(|number| number / 7 + 1).sum::<usize>());
    for offsets in [true, false] {
        repo.git(&format!("-c repack.useDeltaBaseOffset={offsets} repack -adfq"));
        assert_eq!(repo.run("audit --format short").transcript(), loose.transcript());
    }
}

#[test]
#[cfg(unix)]
fn links_submodules_and_intent_to_add_are_not_content() {
    let repo = Repo::new();
    let head = repo.commit();
    repo.write("../outside.json", old(1)).sh("ln -s ../outside.json link.json").succeeds();
    repo.write("real.json", old(2)).stage().write("later.json", old(3));
    repo.git(&format!(
        "add -N later.json && git update-index --add --cacheinfo 160000,{head},module.json"
    ));
    assert_eq!(repo.expect("check --staged", &[EMITTED])[0]["path"], "real.json");
}

fn three_commits() -> Repo {
    let repo = Repo::new();
    for number in 1..=3 {
        repo.write("log.jsonl", (1..=number).map(old).collect::<String>()).commit();
    }
    repo
}

#[test]
fn a_bare_repository_has_no_index() {
    let bare = three_commits().clone_to("bare", "--bare");
    bare.expect("audit HEAD~1", &[EMITTED; 2]);
    bare.expect("check --base HEAD~1", &[EMITTED]);
    bare.refuses("check --staged", "bare");
}

#[test]
fn a_shallow_clone_is_told_what_to_fetch() {
    let origin = three_commits();
    origin.git("branch old HEAD~2");
    let shallow = origin.clone_to("shallow", "--depth=1 --no-single-branch");
    shallow.refuses("check --base origin/old", "git fetch --unshallow");
    shallow.expect("audit --history", &[EMITTED; 3]);
    assert!(shallow.run("audit --history").stdout.contains("it lacks some history"));
}

#[test]
fn a_partial_clone_fetches_its_blobs_in_one_batch() {
    let origin = three_commits();
    let partial = origin.clone_to("partial", "--filter=blob:none");
    partial.with("GIT_NO_LAZY_FETCH", "1").refuses("audit --history", "partial clone");
    let packs = || partial.sh("ls .git/objects/pack/*.pack").stdout.lines().count();
    let before = packs();
    partial.expect("audit --history", &[EMITTED; 3]);
    assert_eq!(packs(), before + 1);

    origin.clone_to("treeless", "--filter=tree:0").expect("check --base HEAD~2", &[EMITTED; 2]);
    let cut_off = origin.clone_to("cut-off", "--filter=blob:none");
    cut_off.git("remote set-url origin ../nowhere");
    cut_off.refuses("check --base HEAD~1", "fetching from `origin` failed");
}

#[test]
fn damage_is_not_a_pass() {
    let repo = three_commits();
    let blob = repo.git("rev-parse HEAD:log.jsonl");
    let object = format!(".git/objects/{}/{}", &blob[..2], &blob[2..]);
    repo.sh(&format!("rm -f {object}")).succeeds();
    repo.refuses("audit", "`log.jsonl`");
    repo.write(&object, "not zlib").refuses("check --base HEAD~1", "git fsck");
    repo.write(".git/index", "not an index").refuses("check --staged", "cannot read the index");
}

#[test]
fn a_large_log_that_is_cut_short_in_the_store_is_not_a_pass() {
    let repo = Repo::new();
    let log: String = (0..400_000).map(fresh).collect();
    repo.write("log.jsonl", &log).commit();
    let blob = repo.write("log.jsonl", log + &old(0)).stage().git("rev-parse :log.jsonl");
    let object = format!(".git/objects/{}/{}", &blob[..2], &blob[2..]);
    let stored = std::fs::read(repo.path.join(&object)).unwrap();
    repo.sh(&format!("rm -f {object}")).succeeds();
    repo.write(&object, &stored[..stored.len() - 99]).refuses("check --staged", "git fsck");
}

/// Audits with each of these bytes of the file damaged in turn, and then with the file cut at each.
fn damage_never_passes(repo: &Repo, file: &str, offsets: impl Iterator<Item = usize>) {
    let whole = std::fs::read(repo.path.join(file)).unwrap();
    repo.sh(&format!("chmod u+w {file}")).succeeds();
    for offset in offsets {
        let mut flipped = whole.clone();
        flipped[offset] ^= 1 << (offset % 8);
        let run = repo.write(file, flipped).run("audit");
        assert!(run.status != 0 && !run.stderr.contains("panicked"), "at {offset}: {run:?}");
        assert_eq!(repo.write(file, &whole[..offset]).run("audit").status, 2, "cut at {offset}");
    }
    repo.write(file, whole).expect("audit", &[EMITTED]);
}

#[test]
fn no_damaged_bit_of_an_object_or_an_index_passes() {
    let repo = Repo::new();
    repo.write("a.json", old(1)).write("b.json", fresh(1)).commit();
    let blob = repo.git("rev-parse HEAD:a.json");
    let size = |file: &str| repo.path.join(file).metadata().unwrap().len() as usize;
    let object = format!(".git/objects/{}/{}", &blob[..2], &blob[2..]);
    damage_never_passes(&repo, &object, 0..size(&object));

    let index = repo.git("repack -adq && ls .git/objects/pack/*.idx");
    // An index ends with the offsets of its four objects, and then two hashes.
    damage_never_passes(&repo, &index, size(&index) - 56..size(&index) - 40);
    let mut swapped = std::fs::read(repo.path.join(&index)).unwrap();
    let offsets = swapped.len() - 56;
    swapped[offsets..offsets + 16].rotate_left(4);
    repo.write(&index, swapped).refuses("audit", "disagree");
}

#[test]
fn stores_that_git_reads_are_not_called_damaged() {
    let origin = Repo::new();
    origin.commit();
    origin.git("clone -q --shared . ../one && git clone -q --shared ../one ../far/two");
    origin.write(
        "../one/.git/objects/info/alternates",
        "# ours\n\"../../../re\\160o/.git/objects\"\n",
    );
    works_in(&origin.at("../far/two"), "true");

    origin.git(
        "config core.repositoryFormatVersion 1 && git config extensions.submodulePathConfig true",
    );
    origin.expect("audit", &[]);
}

#[test]
#[cfg(unix)]
fn a_colon_in_a_servers_path_and_more_packs_than_open_files() {
    let repo = Repo::new();
    repo.sh("for n in $(seq 40); do git commit -qm $n --allow-empty && git repack -dq; done")
        .succeeds();
    repo.sh("ulimit -n 32 && driftgate audit --history HEAD~30..").succeeds();
    repo.clone_to("a:b", "--bare").run("install").succeeds();
    repo.write("a.json", fresh(1)).commit();
    repo.git("push ../a:b main");
}

#[test]
fn folders_may_nest_as_deep_as_git_allows() {
    let repo = Repo::new();
    let blob = repo.feeding(&old(1)).git("hash-object -w --stdin");
    repo.git(&format!("update-index --add --cacheinfo 100644,{blob},{}a.json", "d/".repeat(2000)));
    repo.expect("check --staged", &[EMITTED]);
    repo.git("commit -qm deep");
    repo.expect("audit", &[EMITTED]);
}

#[test]
fn revisions_are_spelled_as_git_spells_them() {
    let repo = three_commits();
    repo.git("tag -am first v1 HEAD~2");
    let short = repo.git("rev-parse --short v1^0");
    for revision in ["v1", "HEAD^^", "main~1^1", "v1^{commit}", "'HEAD@{2}'", &short] {
        repo.expect(&format!("audit {revision}"), &[EMITTED]);
    }
    for revision in ["HEAD~3", "HEAD^2", "HEAD:log.jsonl", "''"] {
        repo.refuses(&format!("audit {revision}"), "names no commit");
    }
}

#[cfg(unix)]
#[test]
fn a_locked_annex_file_can_be_named_and_frozen() {
    let repo = Repo::new();
    let object = ".git/annex/objects/aa/bb/WORM--a.json/WORM--a.json";
    repo.sh(&format!("ln -s {object} a.json")).succeeds();
    repo.expect("check a.json", &[UNREADABLE]);
    repo.write(object, old(1)).expect("check a.json", &[EMITTED]);
    repo.run("freeze a.json --reason kept").succeeds();
    repo.commit();
    repo.expect("check", &[]);
    repo.expect("audit", &[]);
}
