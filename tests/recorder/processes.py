"""Finds the processes that a recording has started."""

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
