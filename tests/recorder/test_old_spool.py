"""A spool in the layout of release 0.1.0 still becomes a trace."""

import struct

from harness import clgantt, query
from recording import TestCase

GRANULE = 64 * 1024
THREAD, TEXT, _, SITE, DEVICE, CONTEXT, QUEUE, MEMORY, DETAIL, CALL = range(1, 11)


def record(kind, number, layout="", *fields):
    body = struct.pack(f"={layout}", *fields)
    body += bytes(-len(body) % 8)
    return struct.pack("=II", (8 + len(body)) << 8 | kind, number) + body


def old_spool():
    header = struct.pack("=IIiiiiqq", 0x53474C43, 1, 100, 1, -1, 0, 1000, 9000)
    records = [
        record(THREAD, 100, "16s", b"main"),
        record(TEXT, 1, "8s", b"Old GPU"),
        record(TEXT, 2, "24s", b"clEnqueueNDRangeKernel"),
        record(TEXT, 3, "8s", b"scale"),
        record(DEVICE, 4, "6I", 1, 0, 0, 1, 12, 1),
        record(CONTEXT, 5),
        record(QUEUE, 6, "4I", 4, 5, 0, 0),
        record(MEMORY, 7, "II4QII", 5, 0, 1, 4096, 0, 0, 0, 0),
        record(SITE, 8, "II", 2, 0),
        record(DETAIL, 9, "IIIHHq6Q4I", 6, 0, 3, 0, 1, -1, 64, 0, 0, 8, 0, 0, 7, 3, 0, 256),
        record(CALL, 1, "qqIIiI", 2000, 3000, 8, 9, 0, 1),
    ]
    chunk = struct.pack("=II", 0x4B4E4843, GRANULE) + b"".join(records)
    return header.ljust(GRANULE, b"\0") + chunk.ljust(GRANULE, b"\0")


class OldSpool(TestCase):
    def test_what_it_lacks_stays_unknown(self):
        trace = self.folder / "old.db"
        spool = self.folder / "old.db.spool"
        spool.mkdir()
        (spool / "lock").touch()
        (spool / "100-0.spool").write_bytes(old_spool())
        clgantt("report", trace)
        for sql, row in {
            "name, compute_units, memory_bytes FROM devices": ("Old GPU", 12, None),
            "name, global_size, local_size, local_args FROM commands": ("scale", "64", "8", "256"),
            "reach, preferred_multiple FROM commands": (None, None),
            "memory_id, may_read, may_write FROM command_memory": (1, 1, 1),
            "blocking, unreleased FROM calls": (1, 0),
        }.items():
            self.assertEqual(query(trace, f"SELECT {sql}"), [row])
