"""Packs the binary of a wheel with the README and the licences: archive.py WHEEL NAME."""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def main(wheel: str, name: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as contents:
        folder = Path(scratch, Path(name).name)
        folder.mkdir()
        (member,) = [member for member in contents.namelist() if "/scripts/" in member]
        binary = folder / Path(member).name
        binary.write_bytes(contents.read(member))
        binary.chmod(0o755)
        for text in [PROJECT / "README.md", *PROJECT.glob("LICENSE-*")]:
            shutil.copy(text, folder)
        kind = "zip" if binary.suffix == ".exe" else "gztar"
        print(shutil.make_archive(name, kind, scratch, folder.name))


if __name__ == "__main__":
    main(*sys.argv[1:])
