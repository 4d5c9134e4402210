#!/usr/bin/env python3
"""Times each kind of input through the hook, the gate, the audit and the editor, at two sizes.

Each kind gets a repository in which one commit adds many files of that kind, and the index adds
as many again. The editor gets a twentieth of that content as one file.
"""

from __future__ import annotations

import argparse
import gzip
import json
import lzma
import pprint
import shutil
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import corpus
from corpus import FIELD, Files, artifact, decision, offenders, offends
from inputs import BINARY
from keystrokes import keystroke_seconds
from run import DATA, seconds

FILES = 200


def template(number: int) -> bytes:
    actions = "{{- if .Values.on }}\nname: {{ .Release.Name }}-job\n"
    return f"---\n{actions}{corpus.as_yaml(decision(number))}{{{{- end }}}}\n".encode()


def described(number: int) -> bytes:
    """An object of the schema below. One in ten has a name that is deprecated in only some objects."""
    kind = "order" if offends(number) else "invoice"
    total = {"total": 3} if number % 10 == 7 else {}
    record = {f"{kind}_id": number, f"{kind}_state": "open", "sections": corpus.SECTIONS, **total}
    return json.dumps(record).encode() + b"\n"


def schema_settings() -> Files:
    def shape(kind: str) -> corpus.Record:
        total = {"type": "integer", "deprecated": kind == "order"}
        return {"properties": {f"{kind}_id": {}, f"{kind}_state": {}, "sections": {}, "total": total}}

    kinds = ("order", "invoice", *(f"kind{n}" for n in range(2_000)))
    return {
        "driftgate.toml": b'[[retired]]\nid = "api"\nsource = "api.json"\n',
        "api.json": json.dumps({"$defs": {kind: shape(kind) for kind in kinds}}).encode(),
    }


def component(number: int) -> bytes:
    write = f"state.{FIELD} = 1;\n" if offends(number) else ""
    script = corpus.source(10 * number + 3).decode()
    return f'<script lang="ts">\n{script}{write}</script>\n<template><p>Run {number}</p></template>\n'.encode()


def notebook(number: int) -> bytes:
    write = f'state["{FIELD}"] = 1\n' if offends(number) else ""
    lines = (corpus.source(10 * number).decode() + write).splitlines(keepends=True)
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": lines}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1).encode() + b"\n"


@dataclass(frozen=True)
class Kind:
    ending: str
    content: Callable[[int], bytes]
    settings: Callable[[], Files] = dict
    is_editable: bool = True


KINDS = {
    "unknown": Kind("dump", lambda n: pprint.pformat(decision(n)).encode() + b"\n\n"),
    "nested": Kind("json.gz.xz", lambda n: lzma.compress(gzip.compress(artifact(n)), preset=0), is_editable=False),
    "template": Kind("yaml", template),
    "signature": Kind("json", lambda n: json.dumps(corpus.envelope(n), indent=2).encode() + b"\n"),
    "schema": Kind("json", described, schema_settings),
    "component": Kind("vue", component),
    "notebook": Kind("ipynb", notebook),
}


def build(repo: Path, kind: Kind, count: int) -> None:
    def files(start: int) -> dict[str, bytes]:
        return {f"runs/{n}.{kind.ending}": kind.content(n) for n in range(start, start + count)}

    shutil.rmtree(repo, ignore_errors=True)
    corpus.repository(repo, [{"README.md": b"Runs.\n", **kind.settings()}, dict(files(0))])
    corpus.stage(repo, files(count))


def milliseconds(arguments: str, repo: Path, expected: int) -> str:
    command = [str(BINARY), *arguments.split()]
    report = subprocess.run([*command, "--format", "json"], cwd=repo, stdout=subprocess.PIPE, check=False)
    if (found := len(json.loads(report.stdout)["findings"])) != expected:
        raise SystemExit(f"{repo.name}, {arguments}: {found} findings, expected {expected}")
    return f"{1000 * statistics.median(seconds(command, repo) for _ in range(5)):.0f}"


def row(name: str, count: int, data: Path) -> str:
    kind, repo = KINDS[name], data / f"feature-{name}-{count}"
    if not (repo / ".git/built").exists():
        build(repo, kind, count)
        (repo / ".git/built").touch()
    commands = ("check --staged", "check --base HEAD~1", "audit")
    cells = [milliseconds(command, repo, offenders(count)) for command in commands]
    if kind.is_editable:
        text = b"".join(map(kind.content, range(count // 20))).decode()
        _, keystroke = keystroke_seconds(repo / f"open.{kind.ending}", text)
        cells.append(f"{1000 * keystroke:.1f}")
    return f"| {name} | {count:,} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(KINDS), metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--data", type=Path, default=DATA, help="where inputs are kept")
    args = parser.parse_args()
    print("| Kind | Files | Hook, ms | Gate, ms | Audit, ms | Keystroke, ms |\n|---|--:|--:|--:|--:|--:|")
    for name in args.kinds:
        for count in (FILES, 10 * FILES):
            print(row(name, count, args.data), flush=True)


if __name__ == "__main__":
    main()
