//! Types the commands of `docs/guide.md` into one shell, and compares what they print with the
//! page. `UPDATE_DOCS=1` rewrites the page's output.

use std::fs;

use crate::support::{CONFIG, Repo, project};

const FENCE: &str = "```";
/// The script prints this after each command, so that their outputs can be told apart.
const END_OF_OUTPUT: &str = "<end of output>";

/// The commands of a `console` block, each without its prompt.
fn commands(block: &str) -> impl Iterator<Item = &str> {
    block.lines().filter_map(|line| line.strip_prefix("$ "))
}

/// One script for the whole page. A `toml` block is saved as the configuration.
fn script(blocks: &[&str]) -> String {
    let mut script = String::from("exec 2>&1\n");
    for block in blocks {
        if let Some(config) = block.strip_prefix("toml\n") {
            script += &format!("cat > {CONFIG} <<'END'\n{config}END\n");
        }
        for command in commands(block) {
            // The subshell restores the command's exit status, for an `echo $?` that follows.
            script += &format!("{command}\nstatus=$?; echo '{END_OF_OUTPUT}'; (exit $status)\n");
        }
    }
    script
}

/// The page, with what each command prints today below that command.
fn with_real_output(page: &str) -> String {
    // Prose and code blocks alternate, and prose comes first.
    let parts: Vec<_> = page.split(FENCE).collect();
    let blocks: Vec<_> = parts.iter().copied().skip(1).step_by(2).collect();
    let empty_folder = Repo::new().at("..");
    let printed = empty_folder.sh(&script(&blocks)).succeeds().stdout;
    let printed = printed.replace(empty_folder.path.to_str().unwrap(), "/home/you");
    let separator = format!("{END_OF_OUTPUT}\n");
    let mut outputs = printed.split(&separator);

    let mut rewrite = |part: &str| {
        if !part.starts_with("console\n") {
            return part.to_owned();
        }
        let steps = commands(part).map(|line| format!("$ {line}\n{}", outputs.next().unwrap()));
        format!("console\n{}", steps.collect::<String>())
    };
    Vec::from_iter(parts.into_iter().map(&mut rewrite)).join(FENCE)
}

#[test]
fn the_guide_shows_what_its_commands_print() {
    let path = project("docs/guide.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let real = with_real_output(&page);
    // The prose promises these, so rewriting the output must not lose them.
    for promised in [
        "user-id/emitted",
        "user-id/stripped",
        "frozen/changed",
        "policy/loosened",
        "no new findings",
    ] {
        let mut blocks = real.split(FENCE).skip(1).step_by(2);
        assert!(blocks.any(|block| block.contains(promised)), "no {promised} in {real}");
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &real).unwrap();
    } else {
        assert_eq!(page, real, "run the tests with UPDATE_DOCS=1");
    }
}
