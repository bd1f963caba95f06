"""Finds the processes that a recording has started."""

import contextlib
import os
import pathlib

from recording import wait_until


def children_of(pid):
    return list(map(int, pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def sampler_of(holder):
    """The pid of the sampler under `record` or `ingest`, once that has started."""

    def find():
        names = {pid: pathlib.Path(f"/proc/{pid}/cmdline") for pid in children_of(holder)}
        return [pid for pid, name in names.items() if name.read_text().startswith("host-sampler")]

    wait_until(find)
    return find()[0]


def holder_of(trace):
    """The pid of the `ingest` that a bare preload has started for a trace."""
    found = []
    for path in pathlib.Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if path.read_bytes() == b"clgantt\0ingest\0" + os.fsencode(trace) + b"\0":
                found.append(int(path.parent.name))
    [pid] = found
    return pid
