"""What the benchmark times: each job's input, our command, its peer and the right answer."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import inputs
from corpus import FIELD

GREP = f"git grep -l {FIELD} HEAD"
LOG = f"git log --format=%H -S{FIELD}"
STAGED = f"git diff --cached --name-only -S{FIELD}"
RIPGREP = f"rg -l --hidden -g !.git {FIELD} ."
HAS_FIELD = f"'.. | objects | select(has(\"{FIELD}\")) | input_filename'"


def between(base: str) -> str:
    return f"git diff --name-only -S{FIELD} {base}...HEAD"


def ast_grep(assignments: dict[str, str]) -> str:
    """Finds the field as a literal's key or an assignment's target, in each language."""
    key = {"kind": "pair", "has": {"field": "key", "regex": f"^.?{FIELD}.?$"}}
    target = {"field": "left", "regex": f"[.\\[].?{FIELD}(.\\])?$"}
    rules = (
        {"id": language, "language": language, "rule": {"any": [key, {"kind": kind, "has": target}]}}
        for language, kind in assignments.items()
    )
    text = "\n---\n".join(map(json.dumps, rules))
    return f"ast-grep scan --json=stream --inline-rules '{text}' ."


AST_GREP = ast_grep({"python": "assignment", "typescript": "assignment_expression"})


@dataclass(frozen=True)
class Job:
    name: str
    build: Callable[[Path, float], int]
    ours: str
    peer: str
    target: float | None = None  # ours ÷ peer, at most
    findings: int | None = None  # where the job sees another number than `build` returned
    folder: str = "."
    peer_folder: str = "."  # from `folder`


MAIN = [
    Job("audit", inputs.monorepo, "audit", GREP, 0.3),
    Job("audit-signed", inputs.signed_monorepo, "audit", GREP, 0.5),
    Job("audit-source", inputs.real_source, "audit", GREP, 0.5),
    Job("history", inputs.history, "audit --history", LOG, 0.3),
    Job("gate", inputs.history, "check --base base", between("base"), 0.5, findings=5),
    Job("staged-log", inputs.big_log, "check --staged", STAGED, 0.4, findings=1),
    Job("staged", inputs.monorepo, "check --staged", STAGED, 0.6, findings=0),
    Job("disk", inputs.monorepo, "check", RIPGREP, 0.75),
    Job("disk-log", inputs.big_log, "check log.jsonl", f"rg -c {FIELD} log.jsonl", 1.0),
    Job("disk-gz", inputs.compressed_logs, "check log.jsonl.gz", f"rg -zc {FIELD} log.jsonl.gz", 0.5),
    Job("disk-xz", inputs.compressed_logs, "check log.jsonl.xz", f"rg -zc {FIELD} log.jsonl.xz", 1.0),
    Job("yaml", inputs.other_kinds, "check run.yaml", f"rg -c {FIELD} run.yaml", 2.0),
    Job("markdown", inputs.other_kinds, "check run.md", f"rg -c {FIELD} run.md", 2.0),
    Job("one-line", inputs.one_line, "check all.json", f"rg --count-matches {FIELD} all.json", 2.5),
    Job("package", inputs.real_package, "check", AST_GREP, 0.05),
]
WIDE = [
    *(
        Job(f"offenders-{style}", inputs.all_offenders, f"check log.jsonl --format {style}", f"rg {FIELD} log.jsonl")
        for style in ("human", "short", "json", "sarif", "github", "gitlab", "markdown")
    ),
    *(
        Job(f"disk-{end}", inputs.compressed_logs, f"check log.jsonl.{end}", f"rg -zc {FIELD} log.jsonl.{end}")
        for end in ("zst", "bz2")
    ),
    *(
        Job(f"kind-{end}", inputs.other_kinds, f"check run.{end}", f"rg -c {FIELD} run.{end}")
        for end in ("log", "txt")
    ),
    Job("disk-log-jq", inputs.big_log, "check log.jsonl", f"jq -r {HAS_FIELD} log.jsonl"),
    Job("growing-log", inputs.growing_log, "audit --history", LOG),
    Job("packed-log", inputs.packed_log, "check --base HEAD~1", between("HEAD~1")),
    Job("gate-edits", inputs.edits, "check --base base", between("base")),
    Job("renames", inputs.renames, "check --base HEAD~1", between("HEAD~1")),
    Job("writers", inputs.writers, "check", AST_GREP),
    Job("baseline-audit", inputs.baseline, "audit", GREP),
    Job("baseline-staged", inputs.baseline, "check --staged", f"{inputs.BINARY} check --staged", 1.2, peer_folder=".git/without"),
    Job("pins-audit", inputs.pins, "audit", GREP),
    Job("pins-staged", inputs.pins, "check --staged", STAGED),
    Job("user-rules", inputs.user_rules, "audit", GREP),
    Job("schema-audit", inputs.schema, "audit", GREP),
    Job("schema-staged", inputs.schema, "check --staged", STAGED, findings=0),
    Job("bare", inputs.monorepo, "audit", GREP, folder=".git/bare.git"),
    Job("loose", inputs.loose, "audit", GREP),
    Job("tiny", inputs.tiny, "hook pre-commit", STAGED),
]
GROUPS = {"main": MAIN, "wide": WIDE}
