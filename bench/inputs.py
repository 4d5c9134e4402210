"""Each function writes one input of the benchmark, and returns how many findings it holds."""

from __future__ import annotations

import hashlib
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import corpus
from corpus import FIELD, Files, artifact, artifact_path, line, offenders, offends, repository, stage

MB = 1_000_000
BINARY = Path(__file__).resolve().parents[1] / "target/release/driftgate"


def monorepo(repo: Path, scale: float) -> int:
    count = int(20_000 * scale)
    repository(repo, [corpus.tree(count, 4 * count)])
    corpus.git(repo, "clone", "-q", "--bare", ".", ".git/bare.git")
    stage(repo, {f"runs/00/00/new-{n}.json": artifact(10**7 + n) for n in (1, 2, 3)})
    return offenders(count)


def signed_monorepo(repo: Path, scale: float) -> int:
    """The same tree, with every third artifact in a signed envelope."""
    count = int(20_000 * scale)
    envelopes = {artifact_path(n): json.dumps(corpus.envelope(n), indent=2).encode() for n in range(0, count, 3)}
    repository(repo, [corpus.tree(count, 4 * count) | envelopes])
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
            {artifact_path(n): artifact(n), corpus.source_path(n * 7 % 1000): corpus.source(n * 7 % 1000, n)}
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


def compressed_logs(repo: Path, scale: float) -> int:
    lines = list(corpus.log_lines(int(200 * MB * scale)))
    repo.mkdir(parents=True)
    (repo / "log.jsonl").write_bytes(b"".join(lines))
    for program in (["gzip"], ["zstd", "-q"], ["xz", "-1", "-T0"], ["bzip2"]):
        subprocess.run([*program, "-k", "log.jsonl"], cwd=repo, check=True)
    return offenders(len(lines))


def packed_log(repo: Path, scale: float) -> int:
    """Two versions of a log, of which Git stores one as a delta."""
    log = b"".join(corpus.log_lines(int(100 * MB * scale)))
    repository(repo, [{"log.jsonl": log}, {"log.jsonl": log + line(10**7, True)}])
    return 1


def other_kinds(repo: Path, scale: float) -> int:
    """The same decisions as a log, as numbered output, as a YAML stream and as Markdown."""
    numbers = range(int(5_000 * scale))
    texts = {
        "run.log": (f"12:00:{n % 60:02} INFO tick {json.dumps(corpus.decision(n))}\n" for n in numbers),
        "run.txt": (corpus.numbered(artifact(n).decode()) + "\n" for n in numbers),
        "run.yaml": (f"---\n{corpus.as_yaml(corpus.decision(n))}" for n in numbers),
        "run.md": (f"## Decision {n}\n\n```json\n{artifact(n).decode()}```\n\n" for n in numbers),
    }
    repo.mkdir(parents=True)
    for name, parts in texts.items():
        (repo / name).write_text("".join(parts))
    return offenders(len(numbers))


def real_package(repo: Path, scale: float) -> int:
    """The last release of LoopX that writes the field."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--ignore-requires-python"]
    subprocess.run([*pip, "--target", str(repo), "loopx==1.1.0"], check=True)
    return 6


def real_source(repo: Path, scale: float) -> int:
    """The same release, committed and packed."""
    package = repo.with_name(f"{repo.name}-package")
    found = real_package(package, scale)
    files = (file for file in package.rglob("*") if file.is_file())
    repository(repo, [{str(file.relative_to(package)): file.read_bytes() for file in files}])
    return found


def writers(repo: Path, scale: float) -> int:
    """Source files that each write the field."""
    numbers = range(0, int(10_000 * scale), len(corpus.KINDS))
    write = f'state["{FIELD}"] = 1\n'.encode()
    repository(repo, [{corpus.source_path(n): corpus.source(n) + write for n in numbers}])
    return len(numbers)


def baseline(repo: Path, scale: float) -> int:
    repository(repo, [{artifact_path(n): line(n, True) for n in range(int(50_000 * scale))}])
    corpus.git(repo, "clone", "-q", ".", ".git/without")
    subprocess.run([BINARY, "init"], cwd=repo, check=True, stdout=subprocess.DEVNULL)
    corpus.git(repo, "add", "-A")
    corpus.git(repo, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Adopt")
    for checkout in (repo, repo / ".git/without"):
        stage(checkout, {"new.json": artifact(10**7)})
    return 0


def schema(repo: Path, scale: float) -> int:
    names = (f"{corpus.WORDS[n % 25]}_{corpus.WORDS[n // 25 % 25]}_v{n // 625}" for n in range(int(500 * scale)))
    properties = {name: {"type": "string", "deprecated": True, "description": "Use the new one."} for name in names}
    settings: Files = {
        "driftgate.toml": b'[[retired]]\nid = "api"\nsource = "api.json"\n',
        "api.json": json.dumps({"properties": properties}).encode(),
    }
    repository(repo, [corpus.tree(20_000, 0) | settings])
    stage(repo, {"new.json": artifact(10**7)})
    return offenders(20_000)
