"""What a process may use, and what it does."""

import os
import pathlib
import resource


def caps(mebibytes, seconds, stack=8 << 20):
    """A `preexec_fn` that limits memory and processor time."""

    def set_limits():
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)
        resource.setrlimit(resource.RLIMIT_STACK, (stack,) * 2)

    return set_limits


def children(pid):
    lists = pathlib.Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def footprint(pid):
    """Resident MiB and open descriptors, with those of its children."""
    family = [pathlib.Path(f"/proc/{member}") for member in (pid, *children(pid))]
    pages = sum(int((member / "statm").read_text().split()[1]) for member in family)
    descriptors = sum(len(os.listdir(member / "fd")) for member in family)
    return pages * resource.getpagesize() / 2**20, descriptors


def is_running(pid):
    try:
        return ") Z " not in pathlib.Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False
