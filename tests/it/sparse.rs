//! Settings and the baseline in a sparse checkout, and what a command that is killed leaves.

use crate::support::{CONFIG, EMITTED, Repo, old};

const BASELINE: &str = "driftgate.baseline";
const RULE: &str = "[[retired]]\nid = 'uid'\nfield = 'uid'\nhelp = 'Emit id.'\n";

/// A project with one accepted record, whose rule file is two folders deep.
fn project() -> Repo {
    let repo = Repo::new();
    repo.write(CONFIG, "rules = ['*/rules/*.toml']\n").write("api/rules/uid.toml", RULE);
    repo.write("web/a.json", old(1)).commit();
    repo.run("init").succeeds();
    repo.commit();
    repo
}

#[test]
fn settings_that_are_not_checked_out_still_apply() {
    for patterns in ["--no-cone /web/", "--cone web", "--cone --sparse-index web"] {
        let repo = project();
        repo.git("worktree add -q ../linked");
        for repo in [repo.at("../linked"), repo] {
            repo.git(&format!("sparse-checkout set {patterns}"));
            assert!(!repo.path.join("api").exists());
            repo.write("web/b.json", r#"{"uid": 1}"#).expect("check", &["uid/emitted"]);
            repo.at("web").expect("check b.json --config ../api/rules/uid.toml", &["uid/emitted"]);
        }
    }
}

#[test]
fn a_rule_file_is_found_by_its_full_path_in_an_omitted_folder() {
    for pattern in ["api/rules/uid.toml", "api/rules", "api"] {
        let repo = project();
        repo.write(CONFIG, format!("rules = ['{pattern}']\n")).commit();
        repo.git("sparse-checkout set --cone --sparse-index web");
        repo.write("web/b.json", r#"{"uid": 1}"#).expect("check", &["uid/emitted"]);
    }
}

#[test]
fn a_file_that_was_deleted_is_not_read_from_the_index() {
    let repo = project();
    repo.git("sparse-checkout set --cone web && rm driftgate.baseline");
    repo.expect("check", &[EMITTED]);
}

#[test]
fn a_file_that_is_not_checked_out_is_changed_only_after_the_remedy() {
    for (command, file) in [("accept", BASELINE), ("freeze web/b.json --reason kept", CONFIG)] {
        let repo = project();
        let before = repo.read(file);
        repo.git("sparse-checkout set --no-cone /web/");
        repo.run("init").succeeds();
        repo.write("web/b.json", old(2)).refuses(command, "sparse checkout");
        assert!(!repo.path.join(BASELINE).exists() && !repo.path.join(CONFIG).exists());

        let refusal = repo.run(command).stderr;
        let steps: Vec<_> = refusal.split('`').filter(|part| part.starts_with("git ")).collect();
        repo.at("web").sh(steps[0]).succeeds();
        repo.run(command).succeeds();
        repo.at("web").sh(steps[1]).succeeds();
        let staged = repo.git(&format!("show :{file}"));
        assert!(staged.contains("web/b.json") && before.lines().all(|line| staged.contains(line)));
    }
}

#[cfg(unix)]
#[test]
fn a_command_that_is_killed_as_it_writes_leaves_the_work_tree_as_it_was() {
    let repo = project();
    repo.write("web/b.json", old(2)).commit();
    repo.git("config core.hooksPath web");
    for command in ["accept", "init", "freeze web/b.json --reason kept", "install"] {
        // The first write past the limit on file size ends the process with a signal.
        let run = repo.sh(&format!("(ulimit -c 0; ulimit -f 0; driftgate {command}); echo $?"));
        assert!(run.stdout.trim().parse::<u8>().unwrap() > 128, "{run:?}");
        assert_eq!(repo.git("status --porcelain"), "", "{command}");
    }
}

#[test]
fn a_refused_init_writes_nothing() {
    for omitted in [".gitattributes", BASELINE] {
        let repo = Repo::new();
        repo.write(omitted, "").write("web/a.json", old(1)).commit();
        repo.git("sparse-checkout set --no-cone /web/");
        repo.refuses("init", "sparse checkout");
        assert_eq!(repo.sh("ls -A").stdout, ".git\nweb\n");
    }
}
