//! Runs every case of `fixtures/codes`, and notices a code that has none.

use std::path::{Path, PathBuf};

use crate::support::{Repo, project};

fn cases(code: &str, verdict: &str) -> Vec<PathBuf> {
    let folder = project("fixtures/codes").join(code).join(verdict);
    let mut cases: Vec<_> =
        folder.read_dir().into_iter().flatten().map(|case| case.unwrap().path()).collect();
    assert!(!cases.is_empty(), "{} has no case", folder.display());
    cases.sort();
    cases
}

/// Returns the case's name, and the place and message of each finding.
fn run_case(case: &Path, codes: &[&str]) -> String {
    let repo = Repo::new().with("CASE", case.to_str().unwrap());
    if case.join("before").exists() {
        repo.copy_in(&case.join("before")).commit();
    } else {
        repo.commit();
    }
    repo.git("rm -qr --ignore-unmatch .");
    if case.join("after").exists() {
        repo.copy_in(&case.join("after"));
    } else {
        repo.copy_in(case).expect("check", codes);
    }
    repo.stage().expect("check --staged", codes);
    let found = repo.run("check --staged --format short").stdout;
    format!("# {}\n{found}", case.file_name().unwrap().display())
}

#[test]
fn each_code_has_cases_that_pass() {
    for code in Repo::new().codes() {
        cases(&code, "pass").iter().for_each(|case| drop(run_case(case, &[])));
    }
}

#[test]
fn each_code_has_cases_that_fail() {
    for code in Repo::new().codes() {
        let found: String =
            cases(&code, "fail").iter().map(|case| run_case(case, &[&code])).collect();
        insta::assert_snapshot!(code.replace('/', "-"), found);
    }
}
