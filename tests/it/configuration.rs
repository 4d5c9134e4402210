//! Scope, severities and waivers, and which configuration counts.

use crate::support::{CONFIG, EMITTED, LOOSENED, Repo, column, old};

#[test]
fn patterns_start_at_the_root_unless_they_are_a_bare_wildcard() {
    let repo = Repo::new();
    repo.write(
        CONFIG,
        "exclude = ['vendor', '*.lock.json', 'out/*.json']\ninclude = ['*.golden']\n",
    );
    let checked = ["app/vendor/a.json", "deep/b.golden", "out/deep/c.json"];
    for path in ["vendor/deep/a.json", "app/b.lock.json", "out/c.json"].iter().chain(&checked) {
        repo.write(path, old(1));
    }
    repo.commit();
    for command in ["check", "audit"] {
        assert_eq!(column(&repo.expect(command, &[EMITTED; 3]), "path"), checked);
    }
    repo.expect("check vendor/deep", &[EMITTED]);
    repo.expect("check out", &[EMITTED]);
}

#[test]
fn a_code_outranks_its_rule_and_warnings_can_be_denied() {
    let repo = Repo::new();
    repo.write("a.json", old(1))
        .write(CONFIG, "[severity]\nprotocol-action-packet = 'off'\n")
        .expect("check", &[]);
    repo.write(CONFIG, repo.read(CONFIG) + &format!("'{EMITTED}' = 'warning'\n"))
        .run("check")
        .succeeds();
    assert_eq!(repo.run("check --deny-warnings").status, 1);
}

#[test]
fn the_snapshot_holds_the_configuration_unless_one_is_named() {
    let repo = Repo::new();
    repo.write("a.json", old(1)).stage().write(CONFIG, "exclude = ['a.json']\n");
    repo.expect("check", &[]);
    repo.expect("check --staged", &[EMITTED]);
    repo.expect("check --staged --config driftgate.toml", &[]);
    repo.stage()
        .write("../strict.toml", "")
        .expect("check --staged --config ../strict.toml", &[EMITTED]);
    repo.refuses("check --config missing.toml", "missing.toml");
}

#[test]
fn a_change_cannot_switch_off_the_code_that_would_expose_it() {
    let repo = Repo::new();
    repo.write(CONFIG, "[severity]\npolicy = 'error'\n").commit();
    for level in ["off", "warning"] {
        repo.write(CONFIG, format!("[severity]\npolicy = 'off'\n'{EMITTED}' = '{level}'\n"))
            .write("a.json", old(1));
        let run = repo.stage().run("check --staged --format short");
        assert!(
            run.status == 1
                && run.stdout.contains(LOOSENED)
                && run.stdout.contains("driftgate.toml:3"),
            "{run:?}"
        );
    }
}

#[test]
fn a_broken_configuration_can_be_mended() {
    let repo = Repo::new();
    repo.write(CONFIG, "exlude = []\n").commit();
    repo.refuses("audit", "exlude");
    repo.write(CONFIG, "exclude = []\n").stage().expect("check --staged", &[]);
}

#[test]
fn each_mistake_is_labelled_on_its_line() {
    let repo = Repo::new();
    repo.write("a.csv", "open,shipped").write("a.json", r#"{"a": [1]}"#);
    for (config, words) in [
        ("\nexclude = ['a[']", "invalid pattern"),
        ("\nrules = ['policy/*.toml']", "no `.toml` file matches"),
        ("[severity]\n'dos/advisry' = 'off'", "`dos/advisory`"),
        ("[severity]\ndos = 'loud'", "unknown variant"),
        ("\n[[allow]]\npath = 'a'\ncode = 'dos'", "missing field `reason`"),
        ("[[allow]]\nreason = ' '\npath = 'a'\ncode = 'dos'", "`reason` is blank"),
        ("[[frozen]]\nsha256 = 'abc'\npath = 'a'\nreason = 'r'", "64 hex digits"),
        ("[[retired]]\nid = 'input'\nfield = 'f'\nhelp = 'h'", "is taken"),
        ("[[retired]]\nfield = '/a'\nid = 'a'\nhelp = 'h'", "`pointer`"),
        ("[[retired]]\npointer = 'a.b'\nid = 'a'\nhelp = 'h'", "not a JSON Pointer"),
        ("[[retired]]\npointer = '/a/*'\nid = 'a'\nhelp = 'h'", "name of a key"),
        ("[[retired]]\npointer = '/**/a'\nid = 'a'\nhelp = 'h'", "one whole key"),
        ("[[retired]]\npointer = '/a'\nfield = 'a'\nid = 'a'\nhelp = 'h'", "only one of"),
        ("[[retired]]\nin_code = true\npointer = '/a'\nid = 'a'\nhelp = 'h'", "source code"),
        ("[[vocabulary]]\nin_code = true\nid = 'a'\nkeys = ['k']\ntokens = ['a']", "source code"),
        ("[[retired]]\nid = 'a'\nhelp = 'h'", "retires nothing"),
        ("[[retired]]\nid = 'a'\nfield = 'f'", "no `help`"),
        ("[[retired]]\npaths = []\nid = 'a'\nfield = 'f'\nhelp = 'h'", "applies nowhere"),
        (
            "[[retired]]\ndeadline = 2027-03-01T10:00:00\nid = 'a'\nfield = 'f'\nhelp = 'h'",
            "not a date",
        ),
        ("[[allow]]\nuntil = 'soon'\npath = 'a'\ncode = 'dos'\nreason = 'r'", "not a date"),
        ("[[retired]]\nsource = 'a.csv'\nid = 'a'", "of a kind that cannot be read"),
        ("[[retired]]\nsource = 'a.json'\nid = 'a'", "no `properties`"),
        ("[[vocabulary]]\nid = 'a'\ntokens = ['a']", "needs `keys` or `slots`"),
        (
            "[[vocabulary]]\nsource = 'a.csv'\nid = 'a'\nkeys = ['k']",
            "of a kind that cannot be read",
        ),
        ("[[vocabulary]]\nsource = 'a.json'\nid = 'a'\nkeys = ['k']", "no `reasons` table"),
        ("[[vocabulary]]\nsource = 'a.json#/b/c'\nid = 'a'\nkeys = ['k']", "has no `b`"),
        ("[[vocabulary]]\nsource = 'a.json#/a'\nid = 'a'\nkeys = ['k']", "not a string"),
        ("[[vocabulary]]\nsource = 'a.json#/a/0'\nid = 'a'\nkeys = ['k']", "neither a list"),
        ("[[vocabulary]]\ntokens = ['B_OK']\nid = 'a'\nprefix = 'A_'", "does not start with"),
        (
            "[[vocabulary]]\ntokens = [{ tokn = 'A_OK' }]\nid = 'a'\nprefix = 'A_'",
            "unknown field `tokn`",
        ),
        (
            "[[vocabulary]]\nprefix = 'RELAY_'\nid = 'a'\ntokens = ['RELAY_X']",
            "[extend.relay.TOKEN]",
        ),
        ("\n[extend.relay.RELAY_X]\ncategory = 'NEW'\nsummary = 's'\nfix = 'f'", "not a category"),
        (
            "\n[extend.rely.RELAY_X]\ncategory = 'advisory'\nsummary = 's'\nfix = 'f'",
            "no vocabulary `rely`",
        ),
    ] {
        repo.write(CONFIG, config).refuses("check", words);
        repo.refuses("check", "driftgate.toml:2:");
    }
}

#[test]
fn each_side_has_its_own_scope() {
    let excluding = "exclude = ['vendor']\n";
    for (before, after, codes) in [(excluding, "", &[EMITTED][..]), ("", excluding, &[])] {
        let repo = Repo::new();
        repo.write(CONFIG, before).write("vendor/a.json", old(1)).commit();
        repo.git("mv vendor/a.json a.json");
        repo.write(CONFIG, after).stage().expect("check --staged", codes);
    }
}
