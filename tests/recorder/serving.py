"""Runs service.c, and checks its traces."""

import os
import subprocess
import time

from harness import BUILD, clgantt, environment, query, value
from recording import MISPLACED, kill_group, wait_until

SERVICE = BUILD / "service"
LOG_SIZE = 1 << 20
# A request whose wait returned, and that lacks a command or its times. The first may be cut.
INCOMPLETE = """
    SELECT count(*) FROM calls w LEFT JOIN commands k ON k.id = w.id - 1
    LEFT JOIN commands t ON t.id = w.id - 2
    WHERE w.kind = 'wait-events' AND w.end_ns IS NOT NULL AND NOT w.follows_unrecorded
        AND NOT EXISTS (SELECT 1 FROM calls WHERE id = w.id - 1 AND follows_unrecorded)
        AND (k.state IN ('complete', 'not-sampled') AND t.state IN ('complete', 'not-sampled'))
            IS NOT 1"""


class Service:
    def __init__(self, folder, *prefix, pause_us=100, fault="", env=None, name="counter"):
        self.counter = folder / name
        self.counter.unlink(missing_ok=True)
        self.process = subprocess.Popen(
            [str(word) for word in (*prefix, SERVICE, self.counter, pause_us, fault)],
            env=environment(**(env or {})),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        wait_until(lambda: self.counter.exists() and self.served() > 0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def served(self):
        return int.from_bytes(self.counter.read_bytes(), "little")

    def serve(self, count=200):
        goal = self.served() + count
        wait_until(lambda: self.served() >= goal)

    def end(self):
        """Returns what went to standard error."""
        output, errors = self.process.communicate("\n")
        assert (output, self.process.returncode) == ("done\n", 0), (output, errors)
        return errors

    def kill(self):
        kill_group(self.process)
        if not self.process.stdout.closed:
            self.process.communicate()


def runs_of_requests(trace):
    """The first and last number of each unbroken run, modulo LOG_SIZE."""
    runs = []
    for (number,) in query(trace, "SELECT memory_offset FROM transfers ORDER BY command_id"):
        if runs and (runs[-1][1] + 1) % LOG_SIZE == number:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return runs


def check_whole(trace, served=None, seconds=0, cut_from_finished=False):
    """The trace is valid, reaches request `served`, and lacks nothing of its last `seconds`.

    A cut of a finished trace knows which commands had ended before it, and leaves those out with no
    mark. So a wait among its first two calls may lack them.
    """
    clgantt("report", trace)
    assert value(trace, "PRAGMA integrity_check") == "ok"
    assert value(trace, MISPLACED) == 0
    assert value(trace, f"{INCOMPLETE} AND w.id > {2 if cut_from_finished else 0}") == 0
    runs = runs_of_requests(trace)
    assert len(runs) == 1, runs
    assert served is None or (runs[0][1] + 1 - served) % LOG_SIZE < LOG_SIZE // 2, (runs, served)
    [(before, length)] = query(trace, "SELECT unrecorded_before_ns, end_ns FROM processes")
    assert before == 0 or length >= seconds * 1e9, length


def size_of_spool(trace):
    while True:
        try:
            return sum(entry.stat().st_size for entry in os.scandir(f"{trace}.spool"))
        except FileNotFoundError:
            assert os.path.isdir(f"{trace}.spool")
            time.sleep(0.01)
