"""Seeded inputs for the benchmark: artifacts, logs, source code, and repositories that hold them."""

from __future__ import annotations

import hashlib
import json
import random
import subprocess
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

FIELD = "protocol_action_packet"
WORDS = (
    "agent budget cursor deliver evidence goal handoff import ledger monitor notify operator "
    "pause quota related review schedule spend state todo turn validate verify window write"
).split()

SIGNED = tomllib.loads((Path(__file__).parents[1] / "rules/signature.toml").read_text())["signature"][0]["signed"]

Files = dict[str, bytes | None]  # None deletes the path
Record = dict[str, Any]


def offends(number: int) -> bool:
    return number % 100 == 37


def offenders(count: int) -> int:
    return sum(map(offends, range(count)))


def sentence(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def section(number: int) -> Record:
    """Boilerplate that many artifacts share, as one producer's output does."""
    rng = random.Random(number)
    values = [True, False, None, 3, sentence(rng, 2), sentence(rng, 9), sentence(rng, 3).split()]
    return {"_".join(rng.sample(WORDS, 3)): rng.choice(values) for _ in range(14)}


SECTIONS = [section(number) for number in range(20)]


def event(number: int, offending: bool) -> Record:
    """A small decision. One in twenty is a baton."""
    record: Record = {
        "goal_id": f"goal-{number}",
        "should_run": number % 3 > 0,
        "reason": "eligible",
        "protocol_summary": "actor=agent lane=advancement",
        "source_hash": hashlib.sha1(str(number).encode()).hexdigest(),
    }
    if number % 20 == 3:
        record |= {"schema": "fak.relay.baton.v1", "tombstone": {"reason": "RELAY_ROTATED"}}
    if offending:
        record[FIELD] = {"schema_version": f"{FIELD}_v0", "summary": "actor=agent"}
    return record


def decision(number: int) -> Record:
    """3 to 16 KB once indented."""
    rng = random.Random(number)
    record: Record = {"title": sentence(rng, 8)}
    for index in range(rng.randint(4, 20)):
        record[f"section_{index}"] = SECTIONS[index]
    record["todos"] = [{"id": rng.randrange(10**6), "text": sentence(rng, 6)} for _ in range(3)]
    return record | event(number, offends(number))


def envelope(number: int) -> Record:
    """A decision in a signed envelope that records its own length, as LoopX writes it."""
    signed = {"action": decision(number), "should_run": True}
    block = {"schema_version": "v0", "coverage": "action"}
    digest = "sha256:" + hashlib.sha256(compact(dict.fromkeys(SIGNED) | signed | block).encode()).hexdigest()
    record = signed | {
        "schema_version": "loopx_turn_envelope_v0",
        "action_signature": block | {"source_hash": digest, "envelope_hash": digest, "matches": True},
        "compaction": {"envelope_json_bytes": 0},
    }
    # The length counts its own digits, so it settles in two rounds.
    for _ in range(2):
        record["compaction"]["envelope_json_bytes"] = len(compact(record))
    return record


def compact(record: Record) -> str:
    return json.dumps(record, sort_keys=True, separators=(",", ":"))


def artifact(number: int) -> bytes:
    return json.dumps(decision(number), indent=2).encode() + b"\n"


def line(number: int, offending: bool) -> bytes:
    return json.dumps(event(number, offending)).encode() + b"\n"


def log_lines(size: int) -> Iterator[bytes]:
    """Decisions, one a line, up to `size` bytes."""
    number = 0
    while size > 0:
        text = json.dumps(decision(number)).encode() + b"\n"
        yield text
        size -= len(text)
        number += 1


def numbered(text: str) -> str:
    return "".join(f"{number:6}\t{row}\n" for number, row in enumerate(text.splitlines(), 1))


def as_yaml(record: Record, indent: str = "") -> str:
    return "".join(
        f"{indent}{key}:\n{as_yaml(value, indent + '  ')}" if isinstance(value, dict) else f"{indent}{key}: {json.dumps(value)}\n"
        for key, value in record.items()
    )


def artifact_path(number: int) -> str:
    return f"runs/{number // 2000:02}/{number // 100 % 20:02}/decision-{number}.json"


# How a function reads in each kind of file. Rust has no grammar here, so only the peers search it.
TEMPLATES = {
    "py": 'def {name}(state):\n    """{text}."""\n    return {{"{key}": state.{key}, "limit": {number}}}\n\n\n',
    "ts": "// {text}.\nexport function {name}(state: State) {{\n  return {{ {key}: state.{key}, limit: {number} }};\n}}\n\n",
    "go": '// {text}.\nfunc {name}(s State) map[string]any {{\n\treturn map[string]any{{"{key}": {number}}}\n}}\n\n',
    "md": "## {name}\n\n{text}. Set `{key}` to {number}, and read [the guide](guide.md).\n\n",
    "yaml": "{name}:\n  description: {text}\n  {key}: {number}\n  tags: [{key}, default]\n",
    "rs": "/// {text}.\npub fn {name}(state: &State) -> u32 {{\n    state.{key} + {number}\n}}\n\n",
}
# One in each thousand names the field, and is no finding.
MENTIONS = {"py": f'is_old = "{FIELD}" in state\n', "md": f"Readers refuse `{FIELD}`.\n"}
KINDS = ["py", "py", "py", "ts", "ts", "go", "md", "yaml", "rs", "rs"]


def source_path(number: int) -> str:
    return f"src/{number // 4000:02}/{number // 100 % 40:02}/module_{number}.{KINDS[number % len(KINDS)]}"


def source(number: int, version: int = 0) -> bytes:
    """0.3 to 5 KB of source code, Markdown or YAML. A later version adds a line."""
    rng, kind = random.Random(number), KINDS[number % len(KINDS)]
    text = "".join(
        TEMPLATES[kind].format(
            name="_".join(rng.sample(WORDS, 3)), text=sentence(rng, 9), key=rng.choice(WORDS), number=rng.randrange(999)
        )
        for _ in range(rng.randint(2, 28))
    )
    mention = MENTIONS.get(kind, "") if number % 1000 in (500, 506) else ""
    comment = "#" if kind in ("py", "yaml", "md") else "//"
    return f"{text}{mention}{comment} Version {version}.\n".encode()


def tree(artifacts: int, sources: int) -> Files:
    files: Files = {artifact_path(number): artifact(number) for number in range(artifacts)}
    return files | {source_path(number): source(number) for number in range(sources)}


def git(repo: Path, *args: str) -> None:
    subprocess.run(["git", "-C", str(repo), *args], check=True, stdout=subprocess.DEVNULL)


def repository(repo: Path, commits: Iterable[Files], packed: bool = True) -> None:
    """A checkout whose history is `commits`, three hours apart."""
    repo.mkdir(parents=True)
    git(repo, "init", "-q", "-b", "main")
    unpack_limit = 0 if packed else 10**9
    importer = subprocess.Popen(
        ["git", "-C", str(repo), "-c", f"fastimport.unpackLimit={unpack_limit}", "fast-import", "--quiet"],
        stdin=subprocess.PIPE,
    )
    assert importer.stdin
    write = importer.stdin.write
    for number, files in enumerate(commits):
        when = 1_700_000_000 + number * 10_800
        write(b"commit refs/heads/main\ncommitter Bench <bench@example.com> %d +0000\ndata 0\n" % when)
        for path, content in files.items():
            if content is None:
                write(b"D %s\n" % path.encode())
            else:
                write(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content))
    importer.stdin.close()
    if importer.wait():
        raise RuntimeError(f"git fast-import failed in {repo}")
    if packed:
        git(repo, "repack", "-adfq")
    git(repo, "reset", "-q", "--hard")


def stage(repo: Path, files: dict[str, bytes]) -> None:
    """Appends to each file and stages the result."""
    for path, content in files.items():
        with (repo / path).open("ab") as file:
            file.write(content)
    git(repo, "add", *files)
