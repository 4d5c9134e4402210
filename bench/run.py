#!/usr/bin/env python3
"""Times driftgate and a peer in turns, and prints the median ratio and peak memory."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from inputs import BINARY
from jobs import GROUPS, Job

ROOT = Path(__file__).resolve().parents[1]
DATA = Path("/tmp/driftgate-bench")
SECONDS_PER_JOB = 3


def prepare(job: Job, data: Path, scale: float) -> tuple[Path, int]:
    """Builds the job's input once, and returns its folder and the findings to expect."""
    repo = data / f"{job.build.__name__}-{scale:g}x"
    done = data / f"{repo.name}.findings"
    if not done.exists():
        shutil.rmtree(repo, ignore_errors=True)
        # In a process of its own, so that this one stays small and starts commands quickly.
        with ProcessPoolExecutor(1) as pool:
            done.write_text(str(pool.submit(job.build, repo, scale).result()))
        os.sync()
    return repo / job.folder, int(done.read_text()) if job.findings is None else job.findings


def seconds(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    status = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False).returncode
    elapsed = time.perf_counter() - start
    if status not in (0, 1):
        sys.exit(f"{shlex.join(command)} exited with {status}")
    return elapsed


def peak_megabytes(command: list[str], folder: Path) -> float:
    done = subprocess.run(
        ["time", "-f", "%M", *command], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False
    )
    return int(done.stderr.split()[-1]) / 1024


def measure(job: Job, binary: Path, folder: Path, expected: int) -> bool:
    """Prints the job's row, and returns whether it met its target."""
    ours, peer = [str(binary), *shlex.split(job.ours)], shlex.split(job.peer)
    report = subprocess.run([*ours, "--format", "json"], cwd=folder, stdout=subprocess.PIPE, check=False)
    found = len(json.loads(report.stdout)["findings"])
    if found != expected:
        sys.exit(f"{job.name}: {found} findings, expected {expected}")
    pairs: list[tuple[float, float]] = []
    while len(pairs) < 3 or sum(map(sum, pairs)) < SECONDS_PER_JOB:
        pairs.append((seconds(ours, folder), seconds(peer, folder / job.peer_folder)))
    ratio = statistics.median(mine / theirs for mine, theirs in pairs)
    ours_ms, peer_ms = (1000 * statistics.median(times) for times in zip(*pairs))
    met = job.target is None or ratio <= job.target
    target = f"{job.target or ''}{'' if met else ' (missed)'}"
    memory = peak_megabytes(ours, folder)
    print(f"| {job.name} | {found} | {ours_ms:.1f} | {peer_ms:.1f} | {ratio:.{2 if ratio > 0.05 else 3}f} | {target} | {memory:.0f} |", flush=True)
    return met


def main() -> int:
    jobs = {job.name: [job] for group in GROUPS.values() for job in group} | GROUPS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["main"], metavar="JOB", help=", ".join(jobs))
    parser.add_argument("--scale", type=float, default=1, help="multiplies each input's size")
    parser.add_argument("--data", type=Path, default=DATA, help="where inputs are kept")
    parser.add_argument("--no-build", action="store_true", help="time the binary as it was last built")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(jobs):
        parser.error(f"no such job: {', '.join(unknown)}")
    if not args.no_build:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    print("| Job | Findings | Ours, ms | Peer, ms | Ours ÷ peer | Target | Our peak, MiB |\n|---|--:|--:|--:|--:|--:|--:|")
    met = [measure(job, BINARY, *prepare(job, args.data, args.scale)) for name in args.jobs for job in jobs[name]]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
