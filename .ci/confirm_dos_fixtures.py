"""Confirms the verdict on each `dos.toml` fixture against the real loader, from dos-kernel."""

import sys
from pathlib import Path

from dos.reasons import load_from_toml

CODES = Path(__file__).resolve().parents[1] / "fixtures/codes"
SAY_IT_FAILS = {"dos/rejected/fail", "dos/advisory/fail", "input/unreadable/fail"}


def loader_fails_on(fixture: Path) -> bool:
    try:
        load_from_toml(fixture)
    except (ValueError, TypeError):
        return True
    return False


def is_confirmed(fixture: Path) -> bool:
    # Newer versions of Python read TOML 1.1.
    if fixture.parent.name == "toml-1-1" and sys.version_info >= (3, 15):
        return True
    verdict = fixture.parent.parent.relative_to(CODES).as_posix()
    return loader_fails_on(fixture) == (verdict in SAY_IT_FAILS)


def main() -> int:
    fixtures = sorted(CODES.rglob("dos.toml"))
    disputed = [fixture for fixture in fixtures if not is_confirmed(fixture)]
    for fixture in disputed:
        print(f"the loader disagrees on {fixture}")
    print(f"The loader confirms {len(fixtures) - len(disputed)} of {len(fixtures)} fixtures.")
    return int(bool(disputed) or not fixtures)


if __name__ == "__main__":
    sys.exit(main())
