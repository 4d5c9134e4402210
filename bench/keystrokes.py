#!/usr/bin/env python3
"""Times how long the language server takes to answer a keystroke in a large file of each kind."""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import corpus
from inputs import BINARY, MB

# Each gives the part of a file that holds one decision.
KINDS: dict[str, Callable[[int], str]] = {
    "json": lambda n: corpus.artifact(n).decode(),
    "jsonl": lambda n: corpus.line(n, corpus.offends(n)).decode(),
    "yaml": lambda n: f"---\n{corpus.as_yaml(corpus.decision(n))}",
    "toml": lambda n: f'[reasons.R{n}]\nsummary = "{corpus.sentence(Random(n), 40)}"\nholds = ["RELAY_ARMED"]\n',
    "md": lambda n: corpus.source(10 * n + 6).decode(),
    "py": lambda n: corpus.source(10 * n).decode(),
}


class Server:
    def __init__(self) -> None:
        self.process = subprocess.Popen([BINARY, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send(id=1, method="initialize", params={"capabilities": {}})
        self.receive()
        self.send(method="initialized", params={})

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split()[1])
        return json.loads(self.process.stdout.read(length + 2))


def keystroke_seconds(location: Path, text: str) -> tuple[int, float]:
    """Opens the text as a file, and returns its number of findings and the median time of a keystroke."""
    server, document = Server(), {"uri": location.as_uri(), "version": 1}
    server.send(method="textDocument/didOpen", params={"textDocument": {**document, "text": text}})
    found = len(server.receive()["params"]["diagnostics"])
    end = {"line": text.count("\n"), "character": 0}
    change = {"range": {"start": end, "end": end}, "text": "\n"}
    times = []
    for _ in range(11):
        start = time.perf_counter()
        server.send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": [change]})
        server.receive()
        times.append(time.perf_counter() - start)
    server.process.kill()
    return found, statistics.median(times)


def measure(location: Path, part: Callable[[int], str], size: float) -> None:
    text, numbers = "", count()
    while len(text) < size:
        text += part(next(numbers))
    found, seconds = keystroke_seconds(location, text)
    print(f"| {location.suffix} | {found} | {1000 * seconds:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=5)
    size = parser.parse_args().megabytes * MB
    print("| Kind | Findings | Keystroke, ms |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for kind, part in KINDS.items():
            measure(Path(folder, f"a.{kind}"), part, size)


if __name__ == "__main__":
    main()
