//! Source code that writes a retired field, or names a token outside its set.

use driftgate::{Linter, Policy};

use crate::support::{CONFIG, FIELD, Repo, UNKNOWN, UNREADABLE, WRITTEN, column};

/// Each case is a line in which `@` is the field and `#X` is a token outside the set.
fn each(names: &[&str], code: &str, found: &str, quiet: &str) {
    let linter = Linter::new(Policy::built_in().unwrap());
    for name in names {
        for (cases, expected) in [(found, &[code][..]), (quiet, &[])] {
            for case in cases.lines().map(str::trim).filter(|case| !case.is_empty()) {
                let head = if name.ends_with(".go") { "package a\n" } else { "" };
                let text = format!("{head}{case}\n")
                    .replace('@', FIELD)
                    .replace("#X", "RELAY_SLEPT")
                    .replace("\\n", "\n");
                let diagnostics = linter.check(name, text.as_bytes()).unwrap();
                assert_eq!(
                    Vec::from_iter(diagnostics.iter().map(|found| &found.code)),
                    expected,
                    "{name}: {case}"
                );
            }
        }
    }
}

#[test]
fn python() {
    let writes = r#"
        d = {**e, r'@': 1}
        d = {"@": p for p in q}
        a, d["@"] = 1, 2
        a = self.@ = 1
        self.@: dict = {}
        d["@"] |= p
        d.setdefault("@", {})
        dict(e, a=1, @=p)
        d.update(a=1, @=p)
        d[  # a\n  ("@")  # b\n] = p
        d[cast(Key, "@")] = p
        d = {("@"): p}
        d.setdefault(  # a\n  "@", p)
        (d.@) = p
        [a, *d["@"]] = p
        for d["@"] in q: pass
        with f() as d.@: pass
        def broken(:\nd["@"] = p
    "#;
    let others = r#"
        p = d["@"] or d.get("@") or d.@
        d["@"]["a"] = d.pop("@")
        d.setdefault("a", "@")
        build(@=p); @ = 1
        a, @ = d[@] = 1, 2
        d = {(@): d[f("@")]}
        d[f("@")] = d.update(a=e["@"])
        class Old(TypedDict):\n  @: dict
        match d:\n  case {"@": p}: pass
        d = {"@_v0": 1, "a": "@", "b": '{"@": 1}'}
    "#;
    each(&["a.py"], WRITTEN, writes, others);
    let tokens = r##"
        self.stop_reason = "#X" if tired else None
        REASONS = ("RELAY_ARMED", "#X")
        capped: StopReason = "#X"
        def stop(token="#X"): pass
        class Reason(Enum):\n  SLEPT = "#X"
        if x == "RELAY_ARMD": pass
        async def stop_reason(a):\n  if a:\n    return None, ("#X" if a else b)
        reason_of = lambda a: "#X"
    "##;
    let others = r##"
        reason = os.environ["#X"] or os.getenv("#X")
        TOKEN = "#X"
        reason = f"RELAY_{name}" or "RELAY_%s" % name
        REASON_PREFIX = "RELAY_"
        event = "relay_armed"
        def token(): return "#X"
        def reason(): a = "#X"; return os.getenv("#X")
        def reason():\n  def name(): return "#X"
    "##;
    each(&["a.py"], UNKNOWN, tokens, others);
}

#[test]
fn javascript_and_typescript() {
    let all = ["a.js", "a.cjs", "a.ts", "a.tsx"];
    let writes = r#"
        f({ ...d, @ });
        f({ ["@"]: 1 });
        this.d.@ ??= p;
        d[`@`] = p;
        f({ get @() { return p; } });
        ({ a: d.@ } = e);
        [d.@ = 1] = e;
        d[/* a */ ("@") /* b */] = p;
        d. /* a */ @++;
        f({ [("@")]: 1 });
        f({ ["@"]() {} });
    "#;
    let others = r#"
        const { @, a: { @: b } } = d;
        function f({ @ = 1 }) { return d?.@; }
        d.@.a = 1;
        d[@] = { [@]: 1, [f("@")]: 2 };
        const text = `{"@": 1}`;
        import { @ } from "a"; export { @ };
    "#;
    each(&all, WRITTEN, writes, others);
    each(
        &["a.ts"],
        WRITTEN,
        "(d as any).@ = <P>p;\n(d.@ as any) = p;\nd.@! = p;\n(<P>d.@) = p;\nd['@' as K] = p;\n\
         f({ ['@' satisfies K]: 1 });",
        "type Old = { @: never };\nclass A { @?: never; }",
    );
    let tokens = "stop({ reason: `#X` });\nclass A { reason = '#X'; }\nfunction f(reason = '#X') {}\n\
         function getReason() { return a ?? '#X'; }\nconst reasonOf = () => '#X';\n\
         class A { get reason() { if (a) { return '#X'; } } }\nf({ reason() { return '#X'; } });";
    each(
        &all,
        UNKNOWN,
        tokens,
        "const reason = process.env['#X'] ?? `RELAY_${a}`;\nfunction hasReason() { return a === '#X'; }",
    );
    each(&["a.jsx", "a.tsx"], UNKNOWN, "<Stop reason='#X' />;", "<Stop env='#X' />;");
    let typed = "type Reason = 'RELAY_ARMED' | '#X';\nenum Reason { Slept = '#X' }\nconst a: Reason = '#X';\nf('#X' as Reason);";
    each(&["a.ts"], UNKNOWN, typed, "const url: Name = '#X';");
}

#[test]
fn go() {
    let writes = r#"
        var d = []M{{`@`: p}}
        func f() { a, d["@"] = 1, 2 }
        func f() { d[Key("@") /* a */]++ }
        var d = M{("@"): p}
        type D struct { P any `yaml:"p" json:"@"` }
    "#;
    let others = r#"
        func f() { p, ok := d["@"]; d["a"] = "@" }
        type D struct { P any `yaml:"@" json:"@_v0"` }
        const key = "@"
    "#;
    each(&["a.go"], WRITTEN, writes, others);
    let tokens = r##"
        var all = []StopReason{"RELAY_ARMED", "#X"}
        var r = Row{Token: "#X"}
        var r = relay.Reason("#X")
        func f() { t.Reason = "#X" }
        func f() { reason := "#X" }
        func (l Leg) StopReason() (string, error) { switch { case a: return "#X", nil } }
    "##;
    each(
        &["a.go"],
        UNKNOWN,
        tokens,
        "func f() { reason := os.Getenv(\"#X\") }\nconst tokenEnv = \"#X\"",
    );
}

#[test]
fn the_site_that_a_change_added_is_the_one_reported() {
    let function = |name: &str| format!("def {name}(d):\n    d['{FIELD}'] = 1\n\n");
    let repo = Repo::new();
    repo.write("a.py", function("a") + &function("c")).commit();
    for (order, line) in [("bac", 2), ("abc", 5), ("cab", 8)] {
        repo.write(
            "a.py",
            order.split("").filter(|name| !name.is_empty()).map(function).collect::<String>(),
        );
        assert_eq!(column(&repo.stage().expect("check --staged", &[WRITTEN]), "line"), [line]);
    }
    repo.write("a.py", function("b")).write("z.py", function("a") + &function("c")).stage();
    assert_eq!(column(&repo.expect("check --staged", &[WRITTEN]), "path"), ["a.py"]);
}

#[test]
fn history_names_the_commit_that_began_a_write() {
    let repo = Repo::new();
    repo.write("tests/a.py", format!("d['{FIELD}'] = 1")).commit();
    repo.expect("check tests/a.py", &[]);
    repo.git("mv tests/a.py a.py");
    let began = repo.commit();
    repo.write("a.py", "").write("b.js", format!("d.{FIELD} = 2")).commit();
    let found = repo.expect("audit --history", &[WRITTEN]);
    assert_eq!((&found[0]["commit"], &found[0]["live"]), (&began.into(), &true.into()));
}

#[test]
fn code_past_a_limit_is_unreadable_only_if_it_could_hold_a_finding() {
    let repo = Repo::new();
    for filler in [
        "f();".repeat(1_100_000),
        "(".repeat(70_000),
        format!("{}1{};", "[".repeat(70_000), "]".repeat(70_000)),
    ] {
        repo.write("a.js", format!("{filler}d.{FIELD} = 1;")).expect("check", &[UNREADABLE]);
        repo.write("a.js", format!("{filler}d.{FIELD}_v0 = 'RELAY_ARMED';")).expect("check", &[]);
    }
}

#[test]
fn the_work_of_parsing_has_a_limit() {
    // Python's grammar reads the rest of a run of comments again at each of them.
    let comments = "# ''' a comment '''\n".repeat(20_000);
    let repo = Repo::new();
    repo.write("a.py", format!("if a:\n  b\n{comments}d['{FIELD}'] = 1\n"));
    assert!(repo.expect("check", &[UNREADABLE])[0]["message"].as_str().unwrap().contains("steps"));
}

#[test]
fn a_lone_carriage_return_ends_a_comment() {
    let repo = Repo::new();
    repo.write("a.py", format!("# a\rd['{FIELD}'] = 1\r"));
    repo.write("b.js", format!("// a\rd.{FIELD} = 1\r")).expect("check", &[WRITTEN; 2]);
}

/// Valid TypeScript that the grammar cannot parse.
const OVERLOADS: &str =
    "interface A {\n  <T>(x: T): B<T>\n  <T>(x: T): C<T>\n  <T>(x: T): D<T>\n}\n";

#[test]
fn a_write_does_not_pass_where_the_grammar_fails() {
    let linter = Linter::new(Policy::built_in().unwrap());
    let count = |code: &str| {
        let text = format!("{OVERLOADS}{}\n", code.replace('@', FIELD));
        linter.check("a.ts", text.as_bytes()).unwrap().len()
    };
    for code in
        ["export const d = { @: 1 }", "f({ a, @ })", "d.@ = 1", "let reason = 'RELAY_SLEPT'"]
    {
        assert_eq!(count(code), 1, "{code}");
    }
    for code in [
        "const p = d.@;",
        "function f(a: A, @: P) {}",
        "// d.@ = 1",
        "const url = env('RELAY_SLEPT')",
    ] {
        assert_eq!(count(code), 0, "{code}");
    }
}

#[test]
fn a_possible_write_stays_old_while_other_lines_change() {
    let code = format!("{OVERLOADS}export const d = {{ {FIELD}: 1 }}\n");
    let repo = Repo::new();
    repo.write("a.ts", &code).commit();
    repo.expect("check", &[UNREADABLE]);
    repo.write("a.ts", format!("// a\n{code}")).stage().expect("check --staged", &[]);
}

#[test]
fn utf16_that_is_appended_to_code_does_not_pass() {
    let wide = format!("d['{FIELD}'] = 1\n");
    let wide = wide.encode_utf16().flat_map(u16::to_le_bytes);
    let bytes: Vec<_> = "d = {}\n".bytes().chain(wide).collect();
    Repo::new().write("a.py", bytes).expect("check", &[UNREADABLE]);
}

#[test]
fn a_field_need_not_be_an_identifier() {
    let repo = Repo::new();
    repo.write(
        CONFIG,
        "[[retired]]\nid = 'old'\nfield = 'user-id'\nhelp = 'Emit id.'\nin_code = true\n",
    );
    repo.write("a.js", "f({ 'user-id': user-id });")
        .write("a.go", "package a\ntype A struct { B int `json:\"user-id,string\"` }");
    repo.expect("check", &["old/written"; 2]);
}

#[test]
#[cfg(target_os = "linux")]
fn too_little_memory_for_the_parser_is_exit_2() {
    let repo = Repo::new();
    repo.write("a.py", format!("{}d['{FIELD}'] = 1\n", "x = [1, 2]\n".repeat(370_000)));
    let run = repo.sh("ulimit -v 300000; RAYON_NUM_THREADS=1 driftgate check a.py");
    assert!(run.status == 2 && run.stderr.contains("out of memory"), "{run:?}");
}

#[test]
fn literals_count_wherever_they_stand_and_once_each() {
    let repo = Repo::new();
    let rule = "[[retired]]\nid = 'old'\nfield = 'http.method'\nhelp = 'Rename it.'\n";
    repo.write(CONFIG, format!("{rule}in_code = 'literals'\n"));
    for (name, code, count) in [
        ("a.py", "f('@', {r'@': \"@\"})  # '@'\nf('@.x', 'a @')", 3),
        ("a.ts", "span.set(`@`, d['@'] = 1); // '@'", 2),
        ("a.go", "package a\nvar k = attribute.Key(`@`) /* \"@\" */", 1),
        ("b.ts", &format!("{OVERLOADS}span.set('@', 1)"), 1),
    ] {
        repo.write(name, code.replace('@', "http.method"));
        let report = repo.run(&format!("check {name} --format json")).json();
        assert_eq!(report["summary"]["errors"], count, "{report}");
    }
}

#[test]
fn brackets_hide_no_callee_and_casts_hide_no_token() {
    let writes = "(d.update)(@=1)\n((dict))(@=1)\n(d.setdefault)('@', 1)";
    each(&["a.py"], WRITTEN, writes, "(d.get)('@', 1)\n(build)(@=1)\nd.dict(@=1)");
    let tokens = "def reason(): return cast(R, '#X')\nreason = str('#X')";
    each(&["a.py"], UNKNOWN, tokens, "def reason(): return cast(R, getenv('#X'))");
    each(&["a.js"], UNKNOWN, "const reason = () => String('#X')", "reason = env('#X')");
    let tokens = r##"
        func stopReason() string { return string("#X") }
        func stopReason() R { return R("#X") }
        func (a A) Reason() (r b.R, err error) { return b.R(("#X")), nil }
    "##;
    each(&["a.go"], UNKNOWN, tokens, r##"func reason() R { return R(Env("#X")) }"##);
}
