"""Collects the HLO modules that XLA's own test suite holds as strings.

  ./dev xla harvest.py GIT_DIR REVISION OUT

GIT_DIR is a copy of the XLA repository. Modules that XLA parses and verifies go to
OUT/valid, those that only its verifier refuses to OUT/invalid. They are XLA's work:
keep OUT outside the project.
"""

import hashlib
import pathlib
import re
import subprocess
import sys

import binding


def verdict(text):
    module = binding.Module(text)
    try:
        module.verify()
    except binding.XlaError:
        return "invalid"
    return "valid"


def main(git_dir, revision, out):
    def git(*args):
        return subprocess.run(
            ["git", "-C", git_dir, *args], capture_output=True, text=True, errors="replace"
        ).stdout

    seen = set()
    for path in git("ls-tree", "-r", "--name-only", revision).splitlines():
        if not path.endswith("_test.cc") or re.search("fuzz|crash|security", path):
            continue
        for _, text in re.findall(r'R"(\w*)\((.*?)\)\1"', git("show", f"{revision}:{path}"), re.S):
            digest = hashlib.sha1(" ".join(text.split()).encode()).hexdigest()[:10]
            if (
                digest in seen
                or not re.search(r"HloModule|ENTRY", text)
                or re.search(r"\$\w|%[sd]\b(?![ ,).])|\{\{\.", text)
            ):
                continue
            seen.add(digest)
            try:
                folder = pathlib.Path(out, binding.isolated(verdict, text, seconds=10))
            except binding.XlaError:
                continue
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{pathlib.Path(path).stem}.{digest}.hlo").write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
