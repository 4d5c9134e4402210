//! Runs every case of `fixtures/codes`, and notices a code that has none.

use std::path::Path;

use driftgate::policy::Policy;

use crate::support::{Repo, project};

fn run_case(case: &Path, codes: &[&str]) {
    let repo = Repo::new();
    let copy = |from: &Path| {
        let from = if from.is_dir() { from.join(".") } else { from.to_owned() };
        repo.with("FROM", from.to_str().unwrap()).sh("cp -R \"$FROM\" .").succeeds();
    };
    if case.join("before").exists() {
        copy(&case.join("before"));
        repo.commit();
        repo.git("rm -qr .");
    }
    if case.join("after").exists() {
        copy(&case.join("after"));
    } else {
        copy(case);
        repo.expect("check", codes);
    }
    repo.stage().expect("check --staged", codes);
}

#[test]
fn each_code_has_cases_that_pass_and_cases_that_fail() {
    for code in Policy::built_in().unwrap().codes {
        for (verdict, codes) in [("pass", &[][..]), ("fail", &[code.name.as_str()])] {
            let folder = project("fixtures/codes").join(&code.name).join(verdict);
            let cases: Vec<_> = folder.read_dir().into_iter().flatten().collect();
            assert!(!cases.is_empty(), "{} has no case", folder.display());
            for case in cases {
                let case = case.unwrap().path();
                let ran = std::panic::catch_unwind(|| run_case(&case, codes));
                assert!(ran.is_ok(), "in {}", case.display());
            }
        }
    }
}
