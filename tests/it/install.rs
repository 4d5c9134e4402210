//! `install` and `uninstall`, beside other people's hooks.

use crate::support::{Repo, old};

const PRE_COMMIT: &str = ".git/hooks/pre-commit";

/// The last command or line that a refusal quotes.
fn advice(repo: &Repo, arguments: &str) -> String {
    let refusal = repo.run(arguments);
    assert_eq!(refusal.status, 2, "{refusal:?}");
    refusal.stderr.rsplit('`').nth(1).unwrap().to_owned()
}

fn commit_is_blocked(repo: &Repo) {
    repo.write("a.json", old(1)).stage().sh("git commit -m x").is_blocked();
}

#[test]
fn install_repeats_safely_and_leaves_other_hooks_alone() {
    let repo = Repo::new();
    repo.git("config core.hooksPath 'my hooks'");
    repo.write("sub/b.txt", "").at("sub").run("install").succeeds();
    repo.sh("chmod -x 'my hooks/pre-commit' && driftgate install").succeeds();
    commit_is_blocked(&repo);

    let added_to = repo.read("my hooks/pre-commit") + "# Ask Ann before you change this.\n";
    repo.write("my hooks/pre-commit", &added_to).run("install").succeeds();
    assert_eq!(repo.read("my hooks/pre-commit"), added_to);

    let edited = "#!/bin/sh\necho mine\n";
    repo.write("my hooks/pre-merge-commit", edited).sh("rm 'my hooks/pre-commit'").succeeds();
    repo.refuses("install", "someone else's hook");
    assert_eq!(repo.read("my hooks/pre-merge-commit"), edited);
    assert!(!repo.path.join("my hooks/pre-commit").exists());
}

#[cfg(unix)]
#[test]
fn a_hook_that_cannot_stop_a_commit_is_refused_until_the_advice_is_followed() {
    let repo = Repo::new();
    let script = |line: &str| format!("#!/bin/sh\n{line}\necho checked\n");
    repo.write(PRE_COMMIT, script("driftgate hook pre-commit"));
    repo.write(PRE_COMMIT, script(&advice(&repo, "install")));
    repo.sh(&advice(&repo, "install")).succeeds();
    assert!(repo.run("install").succeeds().stdout.contains("already runs"));
    commit_is_blocked(&repo);

    repo.write(PRE_COMMIT, "#!/usr/bin/env python3\ndriftgate hook pre-commit || exit\n");
    repo.refuses("install", "no plain shell script");
    repo.sh(&format!("ln -sf nowhere {PRE_COMMIT}")).succeeds();
    repo.refuses("install", "cannot be read");
}

#[cfg(unix)]
#[test]
fn a_plain_hook_that_works_is_kept() {
    let repo = Repo::new();
    for body in ["CALL", "echo hi\nexec CALL", "A=1\nCALL || exit 1\ntrue", "set -e\nCALL\ntrue"] {
        let script = format!("#!/bin/sh\n{}\n", body.replace("CALL", "driftgate hook pre-commit"));
        repo.write(PRE_COMMIT, &script).sh(&format!("chmod +x {PRE_COMMIT}")).succeeds();
        repo.run("install pre-commit").succeeds();
        assert_eq!(repo.read(PRE_COMMIT), script);
        commit_is_blocked(&repo);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_keeps_the_hook() {
    let repo = Repo::new();
    repo.run("install").succeeds();
    assert_eq!(repo.sh("trap '' XFSZ; ulimit -f 0; exec driftgate install").status, 2);
    assert_eq!(repo.sh("ls -A .git/hooks").stdout, "pre-commit\npre-merge-commit\n");
    commit_is_blocked(&repo);
}

#[test]
fn beside_git_lfs_both_programs_get_the_refs() {
    let lfs_hook = |line: &str| format!("#!/bin/sh\n{line}\ngit lfs pre-push \"$@\"\n");
    for is_lfs_first in [true, false] {
        let repo = Repo::new();
        repo.commit();
        repo.write("../bin/git-lfs", "#!/bin/sh\ncat > ../lfs-got\n")
            .write(".git/lfs/objects/x", "");
        if is_lfs_first {
            repo.write(".git/hooks/pre-push", lfs_hook("driftgate hook pre-push \"$@\" || exit"));
            repo.sh("chmod +x .git/hooks/pre-push").succeeds();
            repo.write(".git/hooks/pre-push", lfs_hook(&advice(&repo, "install pre-push")));
        }
        repo.run("install pre-push").succeeds();
        repo.sh("chmod +x ../bin/git-lfs && git init -q --bare ../server").succeeds();
        let push = "PATH=$(cd ../bin && pwd):$PATH git push ../server main";
        repo.sh(push).succeeds();
        assert!(repo.read("../lfs-got").contains("refs/heads/main"));
        repo.write("a.json", old(1)).commit();
        repo.sh(push).is_blocked();
    }
}

#[test]
fn husky_needs_our_line_and_its_own_generated_hook() {
    let repo = Repo::new();
    repo.git("config core.hooksPath .husky/_");
    repo.refuses("install", ".husky/pre-merge-commit");
    repo.write(".husky/pre-commit", advice(&repo, "install pre-commit"));
    assert_eq!(advice(&repo, "install pre-commit"), "npx husky");
    assert!(!repo.path.join(".husky/_").exists());

    repo.write(".husky/_/pre-commit", "#!/bin/sh\nsh -e .husky/pre-commit\n");
    repo.sh("chmod +x .husky/_/pre-commit && driftgate install pre-commit").succeeds();
    commit_is_blocked(&repo);
}

#[test]
fn install_writes_only_into_a_folder_of_the_repositorys_own() {
    let repo = Repo::new();
    for setting in [
        "config core.hooksPath ''",
        "config core.hooksPath .git/HEAD",
        "config --unset core.hooksPath && git config --global core.hooksPath ~/all",
    ] {
        repo.git(setting);
        repo.sh(&advice(&repo, "install")).succeeds();
        repo.run("install").succeeds();
        commit_is_blocked(&repo);
    }
    assert!(!repo.path.join("../all").exists());
}

#[test]
fn a_relative_folder_for_pre_receive_starts_in_the_git_folder() {
    let repo = Repo::new();
    repo.commit();
    repo.git("config core.hooksPath hooks-of-ours && driftgate install pre-receive");
    let clone = repo.clone_to("clone", "");
    clone.write("a.json", old(1)).commit();
    clone.sh("git push origin main:topic").is_blocked();
}

#[test]
fn uninstall_removes_our_hooks_and_no_others() {
    let repo = Repo::new();
    let from_elsewhere = "#!/bin/sh\n# Written by `driftgate install`.\n\
                          PATH=\"$PATH\":'/opt/0.2.0'\nexec driftgate hook pre-commit\n";
    repo.write(PRE_COMMIT, from_elsewhere).git("config core.hooksPath later");
    repo.run("install pre-commit pre-merge-commit pre-push").succeeds();
    let edited = repo.read("later/pre-commit").replace("exec", "PATH=/mine:$PATH\nexec");
    repo.write("later/pre-commit", edited).write(".git/hooks/pre-push", "echo mine");

    assert!(repo.run("uninstall pre-push").succeeds().stdout.contains("git lfs update"));
    assert_eq!(repo.sh("ls later").stdout, "pre-commit\npre-merge-commit\n");
    assert!(repo.run("uninstall").succeeds().stdout.contains("Kept"));
    assert_eq!(repo.sh("ls later; ls .git/hooks").stdout, "pre-commit\npre-push\n");
    assert!(repo.run("uninstall pre-push").succeeds().stdout.contains("Nothing to remove"));
}

#[test]
fn init_repeats_its_attribute_only_below_a_line_that_undoes_it() {
    let ours = "/driftgate.baseline merge=union\n";
    for (later, added) in [
        ("* merge=text\n", ours),
        ("*.baseline binary\n", ours),
        ("*.png binary\n", ""),
        ("driftgate.baseline merge=mine\n", ""),
    ] {
        let repo = Repo::new();
        repo.write(".gitattributes", format!("{ours}{later}")).commit();
        repo.sh("driftgate init && driftgate init").succeeds();
        assert_eq!(repo.read(".gitattributes"), format!("{ours}{later}{added}"));
    }
}
