"""The program that the package carries."""

import os
import sys

from .errors import DaemonError


def program() -> str:
    carried = os.path.join(os.path.dirname(__file__), "_prefix", "bin", "hlod")
    path = os.environ.get("HLOD_PROGRAM", carried)
    if not os.access(path, os.X_OK):
        raise DaemonError(f"there is no program at {path}; install the wheel, or set HLOD_PROGRAM")
    return path


def main() -> None:
    """The `hlod` command, which becomes the program."""
    import signal

    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program(), ["hlod", *sys.argv[1:]])
