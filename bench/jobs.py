"""What the benchmark times: each job's input, our command, its peer and the right answer."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import corpus
from corpus import FIELD, Files, artifact, artifact_path, line, offenders, offends, repository, stage

MB = 1_000_000
TYPES = "'*.json' '*.jsonc' '*.jsonl' '*.ndjson' '*.toml'"
GREP = f"git grep -l {FIELD} HEAD -- {TYPES}"
LOG = f"git log --format=%H -S{FIELD} -- {TYPES}"
STAGED = f"git diff --cached --name-only -S{FIELD} -- {TYPES}"
RIPGREP = f"rg -l --hidden -g !.git --type-add 'artifact:*.{{json,jsonc,jsonl,ndjson,toml}}' -t artifact {FIELD} ."
HAS_FIELD = f"'.. | objects | select(has(\"{FIELD}\")) | input_filename'"
AST_RULE = json.dumps(
    {"id": "retired", "language": "json", "rule": {"kind": "pair", "has": {"field": "key", "regex": f'^"{FIELD}"$'}}}
)


def between(base: str) -> str:
    return f"git diff --name-only -S{FIELD} {base}...HEAD -- {TYPES}"


def monorepo(repo: Path, scale: float) -> int:
    count = int(20_000 * scale)
    repository(repo, [corpus.tree(count, 4 * count)])
    corpus.git(repo, "clone", "-q", "--bare", ".", ".git/bare.git")
    stage(repo, {f"runs/00/00/new-{n}.json": artifact(10**7 + n) for n in (1, 2, 3)})
    return offenders(count)


def loose(repo: Path, scale: float) -> int:
    count = int(2_000 * scale)
    repository(repo, [corpus.tree(count, 4 * count)], packed=False)
    return offenders(count)


def history(repo: Path, scale: float) -> int:
    count = int(5_000 * scale)
    repository(
        repo,
        (
            {artifact_path(n): artifact(n), corpus.source_path(n * 7 % 1000): b"VALUE = %d\n" % n}
            for n in range(count)
        ),
    )
    corpus.git(repo, "branch", "base", f"HEAD~{count // 10}")
    return offenders(count)


def edits(repo: Path, scale: float) -> int:
    """500 commits that each regenerate one artifact of a large tree."""
    count = int(20_000 * scale)
    changes: list[Files] = [{artifact_path(n * 39 % count): artifact(count + n)} for n in range(count // 40)]
    repository(repo, [corpus.tree(count, 4 * count), *changes])
    corpus.git(repo, "branch", "base", f"HEAD~{len(changes)}")
    return offenders(len(changes))


def big_log(repo: Path, scale: float) -> int:
    lines = list(corpus.log_lines(int(200 * MB * scale)))
    repository(repo, [{"log.jsonl": b"".join(lines)}])
    stage(repo, {"log.jsonl": line(10**7, True)})
    return offenders(len(lines)) + 1


def all_offenders(repo: Path, scale: float) -> int:
    count = int(100_000 * scale)
    repo.mkdir(parents=True)
    (repo / "log.jsonl").write_bytes(b"".join(line(n, True) for n in range(count)))
    return count


def one_line(repo: Path, scale: float) -> int:
    records = [text.rstrip() for text in corpus.log_lines(int(200 * MB * scale))]
    repo.mkdir(parents=True)
    (repo / "all.json").write_bytes(b"[" + b",".join(records) + b"]")
    return offenders(len(records))


def growing_log(repo: Path, scale: float) -> int:
    count = int(5_000 * scale)

    def commits() -> Iterator[Files]:
        log = b""
        for number in range(count):
            log += line(number, offends(number))
            yield {"log.jsonl": log}

    repository(repo, commits())
    return offenders(count)


def renames(repo: Path, scale: float) -> int:
    files = corpus.tree(int(10_000 * scale), 0)
    repository(repo, [files, dict.fromkeys(files) | {f"old/{path}": data for path, data in files.items()}])
    return 0


def pins(repo: Path, scale: float) -> int:
    files = corpus.tree(int(1_000 * scale), 0)
    tables = (
        f'[[frozen]]\npath = "{path}"\nsha256 = "{hashlib.sha256(data or b"").hexdigest()}"\nreason = "Kept."\n'
        for path, data in files.items()
    )
    repository(repo, [files | {"driftgate.toml": "\n".join(tables).encode()}])
    stage(repo, {"new.json": artifact(10**7)})
    return 0


def user_rules(repo: Path, scale: float) -> int:
    rules = (
        f'[[retired]]\nid = "field-{n}"\nfield = "{corpus.WORDS[n % 25]}_legacy_{n}"\nhelp = "Use the new one."\n'
        f'[[vocabulary]]\nid = "set-{n}"\nprefix = "SET{n}_"\ntokens = ["SET{n}_OK", "SET{n}_RETRY"]\n'
        for n in range(int(100 * scale))
    )
    repository(repo, [corpus.tree(20_000, 0) | {"driftgate.toml": "".join(rules).encode()}])
    return offenders(20_000)


def tiny(repo: Path, scale: float) -> int:
    repository(repo, [corpus.tree(5, 5)])
    stage(repo, {"new.json": artifact(10**7)})
    return 0


@dataclass(frozen=True)
class Job:
    name: str
    build: Callable[[Path, float], int]  # writes the input, and returns how many findings it holds
    ours: str
    peer: str
    target: float | None = None  # ours ÷ peer, at most
    findings: int | None = None  # where the job sees another number than `build` returned
    folder: str = "."


MAIN = [
    Job("audit", monorepo, "audit", GREP, 0.5),
    Job("history", history, "audit --history", LOG, 0.5),
    Job("gate", history, "check --base base", between("base"), 0.5, findings=5),
    Job("staged-log", big_log, "check --staged", STAGED, 0.5, findings=1),
    Job("staged", monorepo, "check --staged", STAGED, 1.25, findings=0),
    Job("disk", monorepo, "check", RIPGREP, 1.0),
    Job("disk-log", big_log, "check log.jsonl", f"rg -c {FIELD} log.jsonl", 1.5),
]
PARSERS = [
    Job("disk-jq", monorepo, "check runs", f"find runs -name '*.json' -exec jq -r {HAS_FIELD} {{}} +"),
    Job("disk-ast-grep", monorepo, "check runs", f"ast-grep scan --json=stream --inline-rules '{AST_RULE}' runs"),
    Job("disk-log-jq", big_log, "check log.jsonl", f"jq -r {HAS_FIELD} log.jsonl"),
]
WIDE = [
    *(
        Job(f"offenders-{style}", all_offenders, f"check log.jsonl --format {style}", f"rg {FIELD} log.jsonl")
        for style in ("human", "short", "json", "sarif", "github", "gitlab", "markdown")
    ),
    Job("one-line", one_line, "check all.json", f"rg --count-matches {FIELD} all.json"),
    Job("growing-log", growing_log, "audit --history", LOG),
    Job("gate-edits", edits, "check --base base", between("base")),
    Job("renames", renames, "check --base HEAD~1", between("HEAD~1")),
    Job("pins-audit", pins, "audit", GREP),
    Job("pins-staged", pins, "check --staged", STAGED),
    Job("user-rules", user_rules, "audit", GREP),
    Job("bare", monorepo, "audit", GREP, folder=".git/bare.git"),
    Job("loose", loose, "audit", GREP),
    Job("tiny", tiny, "hook pre-commit", STAGED),
]
GROUPS = {"main": MAIN, "parsers": PARSERS, "wide": WIDE}
