//! Following each code's help to the letter ends in a pass, in each place that shows it.

use crate::signatures::{MISMATCH, edited, untouched};
use crate::support::{
    CHANGED, CONFIG, EMITTED, FIELD, LOOSENED, Repo, STRIPPED, UNKNOWN, UNREADABLE, WRITTEN, fresh,
    old,
};

/// A blocked program would take these, so no help may offer them.
const WAYS_OUT: [&str; 3] = ["driftgate accept", "[[allow]]", "[extend"];

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy, Debug)]
enum Place {
    CommitHook,
    PrePush,
    PreReceive,
    Gate,
}

/// A clone of a server whose `main` has an old record and a pinned file.
struct Project {
    repo: Repo,
    place: Place,
}

impl Project {
    fn new(place: Place) -> Self {
        let seed = Repo::new();
        seed.write("old.json", old(0)).write("pinned.json", fresh(9));
        seed.run("freeze pinned.json --reason evidence").succeeds();
        seed.commit();
        let server = seed.clone_to("server", "--bare");
        let repo = server.clone_to("clone", "");
        match place {
            Place::CommitHook => drop(repo.run("install").succeeds()),
            Place::PrePush => drop(repo.run("install pre-push").succeeds()),
            Place::PreReceive => drop(server.run("install").succeeds()),
            Place::Gate => {}
        }
        Self { repo, place }
    }

    /// Lands the changes to these paths. If that is refused, they stay on disk only.
    fn land(&self, paths: &str) -> (bool, String) {
        let gate = if matches!(self.place, Place::Gate) {
            "driftgate check --base origin/main &&"
        } else {
            ""
        };
        let run = self
            .repo
            .sh(&format!("git add -A {paths} && git commit -qm change && {gate} git push -q"));
        self.repo.git("reset -q origin/main");
        (run.status == 0, on_one_line(&run.transcript().replace("remote:", "")))
    }

    fn own_step(&self) -> &'static str {
        match self.place {
            Place::CommitHook => "in a commit of its own",
            Place::PrePush | Place::PreReceive => "in a push of its own",
            Place::Gate => "in a merged pull request of its own",
        }
    }
}

struct Remedy {
    code: &'static str,
    /// A script that makes the mistake.
    mistake: String,
    /// The words of the help that the fix follows.
    help: &'static str,
    fix: String,
    /// The words are those of `driftgate explain`, and the help must not have them.
    is_way_out: bool,
    /// What the help says to land first.
    first: Option<&'static str>,
}

fn put(path: &str, text: &str) -> String {
    format!("printf '%s\\n' '{}' > {path}", text.trim())
}

fn remedies() -> Vec<Remedy> {
    let edit = |code, mistake: &str, help, fix: &str| Remedy {
        code,
        mistake: mistake.into(),
        help,
        fix: fix.into(),
        is_way_out: false,
        first: None,
    };
    let staged = |code, mistake: &str, help, fix: &str, first| Remedy {
        first: Some(first),
        ..edit(code, mistake, help, fix)
    };
    let accept = |code, mistake: &str| Remedy {
        is_way_out: true,
        first: Some("driftgate.baseline"),
        ..edit(code, mistake, "run `driftgate accept`", "driftgate accept a.*")
    };
    let exclude =
        "printf 'exclude = [\"a.*\"]\\n' | cat - driftgate.toml > new && mv new driftgate.toml";
    let row = |rest: &str| format!(r#"{{"token": "RELAY_ARMED", "summary": "s", {rest}}}"#);
    let (good_row, dos) =
        (row(r#""category": "advisory", "fix": "f""#), |text: &str| put("dos.toml", text));
    let armed = "[reasons.RELAY_ARMED]\nsummary = \"s\"\nfix = \"f\"\ncategory = ";
    let member =
        "[extend.relay.RELAY_SLEPT]\ncategory = \"advisory\"\nsummary = \"s\"\nfix = \"f\"";
    let (slept, stripped) =
        (put("a.json", r#"{"reason": "RELAY_SLEPT"}"#), put("old.json", &fresh(0)));
    let doctored = put("a.json", &edited().to_string());
    let use_listed_token = r#"token=$(driftgate explain relay | grep ^RELAY_ | head -1 | cut -d' ' -f1)
        echo "{\"reason\": \"$token\"}" > a.json"#;
    let bare_baton = put("a.json", r#"{"schema": "fak.relay.baton.v1"}"#);
    let whole_baton = r#"{"schema": "fak.relay.baton.v1", "tombstone": {"reason": "RELAY_ARMED"}}"#;
    let example = |record: String| put("a.md", &format!("```\n{record}```"));
    vec![
        edit(EMITTED, &put("a.json", &old(1)), "get a fresh", &put("a.json", &fresh(1))),
        accept(EMITTED, &put("a.json", &old(1))),
        edit(
            WRITTEN,
            &put("a.py", &format!("d.{FIELD} = 1")),
            "Stop writing",
            &put("a.py", "d.goal = 1"),
        ),
        accept(WRITTEN, &put("a.py", &format!("d.{FIELD} = 1"))),
        edit(STRIPPED, &stripped, "beside it", "cp old.json new.json && git checkout old.json"),
        staged(STRIPPED, &stripped, "delete the old one first", "mv old.json new.json", "old.json"),
        edit(MISMATCH, &doctored, "Restore the envelope", &put("a.json", &untouched().to_string())),
        accept(MISMATCH, &doctored),
        edit(UNKNOWN, &slept, "`driftgate explain relay` lists", use_listed_token),
        edit(UNKNOWN, &bare_baton, "its `tombstone.reason`", &put("a.json", whole_baton)),
        Remedy {
            is_way_out: true,
            ..edit(UNKNOWN, &slept, "`[extend.relay]`", &format!("echo '{member}' >> {CONFIG}"))
        },
        edit(
            "relay/wrong-category",
            &put("a.json", &good_row.replace("advisory", "x")),
            "Change the category to `advisory`",
            &put("a.json", &good_row),
        ),
        edit(
            "relay/bad-row",
            &put("a.json", &row(r#""category": "advisory""#)),
            "and a `fix`",
            &put("a.json", &good_row),
        ),
        edit(
            "relay/duplicate-token",
            &put("a.json", &format!("[{good_row}, {good_row}]")),
            "Merge the rows",
            &put("a.json", &format!("[{good_row}]")),
        ),
        edit(
            "dos/rejected",
            &dos("[reasons.A]\ncategory = 1"),
            "MISROUTE",
            &dos("[reasons.A]\ncategory = \"MISROUTE\""),
        ),
        edit(
            "dos/rejected",
            &dos("[reasons.SELF_MODIFY]\ncategory = \"MISROUTE\""),
            "Delete the row",
            &dos("[reasons]"),
        ),
        edit(
            "dos/advisory",
            &dos(&format!("{armed}\"advisory\"")),
            "`refusal = false`",
            &dos(&format!("{armed}\"MISROUTE\"\nrefusal = false")),
        ),
        edit(
            "dos/misread",
            &dos("[[reasons]]"),
            "`[reasons.TOKEN]`",
            &dos("[reasons.A]\ncategory = \"MISROUTE\""),
        ),
        edit("docs/example", &example(old(1)), "up to date", &example(fresh(1))),
        accept("docs/example", &example(old(1))),
        edit(
            CHANGED,
            "mv pinned.json b.json",
            "change the `path`",
            "sed -i.bak s/pinned.json/b.json/ driftgate.toml && rm *.bak",
        ),
        staged(CHANGED, "rm pinned.json", "remove its pin first", ": > driftgate.toml", CONFIG),
        staged(
            LOOSENED,
            &format!("{}; {exclude}", put("a.json", &old(1))),
            "add it first",
            ":",
            CONFIG,
        ),
        edit(
            "policy/ignored",
            "mkdir -p a && echo > a/driftgate.toml",
            "under `rules`",
            &exclude.replace("exclude", "rules").replace(".*", "/*"),
        ),
        edit(UNREADABLE, &put("a.json", &format!("{{{FIELD}")), "Repair", &put("a.json", "{}")),
        accept(UNREADABLE, &put("a.json", &format!("{{{FIELD}"))),
        staged(
            UNREADABLE,
            r"printf '\037\213\010' > a.json.gz",
            "under `exclude`",
            exclude,
            CONFIG,
        ),
    ]
}

fn follow_each_remedy(place: Place) {
    let project = Project::new(place);
    let start = project.repo.git("rev-parse HEAD");
    for Remedy { code, mistake, help, fix, is_way_out, first } in remedies() {
        let start_again = || {
            project
                .repo
                .git(&format!("-C ../server update-ref refs/heads/main {start} && git fetch -q"));
            project.repo.git(&format!("reset -q --hard {start} && git clean -qfd && {mistake}"));
        };
        start_again();
        let (passed, said) = project.land(".");
        assert!(said.contains(code), "{code}: {said}");
        assert!(!WAYS_OUT.iter().any(|words| said.contains(words)), "{code}: {said}");
        let (advice, own_step) = if is_way_out {
            let explained = project.repo.run(&format!("explain {code}")).stdout;
            (on_one_line(&explained), "in a change of its own")
        } else {
            (said, project.own_step())
        };
        assert!(advice.contains(help), "{code}: {advice}");
        // A warning does not keep the change from landing.
        passed.then(start_again);
        project.repo.sh(&fix).succeeds();
        if let Some(first) = first {
            assert!(advice.contains(own_step), "{code}: {advice}");
            let (passed, said) = project.land(first);
            assert!(passed, "{code}: {said}");
        }
        let (passed, said) = project.land(".");
        assert!(passed && !said.contains("help:"), "{code}: {said}");
    }
}

#[test]
fn every_code_has_a_remedy_under_test() {
    for code in Repo::new().codes() {
        assert!(remedies().iter().any(|remedy| remedy.code == code), "{code}");
    }
}

#[test]
fn in_the_commit_hook() {
    follow_each_remedy(Place::CommitHook);
}

#[test]
fn in_pre_push() {
    follow_each_remedy(Place::PrePush);
}

#[test]
fn in_pre_receive() {
    follow_each_remedy(Place::PreReceive);
}

#[test]
fn in_the_gate() {
    follow_each_remedy(Place::Gate);
}

#[test]
fn an_exemption_that_the_base_branch_has_gained_is_merged_in() {
    let repo = Repo::new();
    repo.commit();
    let exclude = |names: &str| repo.write(CONFIG, format!("exclude = [{names}]\n")).commit();
    repo.git("checkout -qb topic");
    repo.write("a.json", old(1)).write("b.json", old(2));
    exclude("'a.json', 'b.json'");
    repo.git("checkout -q main");
    exclude("'a.json'");
    let found = repo.expect("check --base main --head topic", &[LOOSENED, LOOSENED]);
    let says_to_merge = |index: usize| found[index]["help"].as_str().unwrap().contains("rebase");
    assert_eq!([says_to_merge(0), says_to_merge(1)], [true, false]);

    repo.git("checkout -q topic && git merge -q -X ours main");
    assert_eq!(repo.expect("check --base main", &[LOOSENED])[0]["path"], "b.json");
}

#[test]
fn a_finding_that_is_still_reported_has_no_exemption_to_take_out() {
    let rule = |id| format!("[[retired]]\nid = '{id}'\nfield = 'sku'\nhelp = 'Write `ean`.'\n");
    let repo = Repo::new();
    repo.write(CONFIG, rule("stock")).commit();
    repo.write(CONFIG, rule("shop")).write("a.json", r#"{"sku": 1}"#);
    repo.stage().expect("check --staged", &["shop/emitted"]);
    repo.write(CONFIG, rule("shop") + "[severity]\nshop = 'warning'\n");
    repo.stage().expect("check --staged", &[LOOSENED, "shop/emitted"]);
}
