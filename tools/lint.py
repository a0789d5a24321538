"""Runs every linter on the given files, or on all. `./dev lint` sets it up."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from layering import layering_faults
from sources import C_FAMILY, project_files
from tidy import tidy

EXTENSION = Path("integrations/vscode")


def run(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *map(str, files)]).returncode == 0


def layering(files: list[Path]) -> bool:
    faults = [fault for file in files for fault in layering_faults(file)]
    for fault in faults:
        print(fault)
    return not faults


def ruff(files: list[Path]) -> bool:
    if not shutil.which("ruff"):
        print("lint: ruff is not installed, and was left out")
        return True
    return run(["ruff", "check", "--quiet"], files)


def mypy(files: list[Path]) -> bool:
    typed = [file for file in files if file.parts[0] != "tests"]
    return run([sys.executable, "-m", "mypy", "--no-error-summary"], typed)


def tsc(files: list[Path]) -> bool:
    if not any(file.suffix == ".ts" and file.is_relative_to(EXTENSION) for file in files):
        return True
    return run([str(EXTENSION / "node_modules/.bin/tsc"), "--noEmit", "--project"], [EXTENSION])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path()], help="files or folders")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    wanted = [path.resolve() for path in args.paths]
    files = [f for f in project_files() if any(map(f.resolve().is_relative_to, wanted))]
    native = [file for file in files if file.suffix in C_FAMILY]
    python = [file for file in files if file.suffix == ".py"]
    verdicts = {
        "clang-format": run(["clang-format", "--dry-run", "--Werror"], native),
        "layering": layering(native),
        "ruff": ruff(python),
        "mypy": mypy(python),
        "tsc": tsc(files),
        "clang-tidy": tidy(native, args.jobs),
    }
    if failed := [name for name, clean in verdicts.items() if not clean]:
        sys.exit(f"lint: faults from {', '.join(failed)}")
    print(f"lint: {len(native) + len(python)} source files are clean")


if __name__ == "__main__":
    main()
