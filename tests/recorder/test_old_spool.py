"""A spool that another release left is not touched, and the message names that release."""

import struct

from harness import clgantt, value
from recording import CLIENT, TestCase

MAGIC = 0x53474C43
GRANULE = 64 * 1024


class OldSpool(TestCase):
    def leave_spool(self, name, version):
        spool = self.folder / f"{name}.spool"
        spool.mkdir()
        header = struct.pack("=IIiiiiqq", MAGIC, version, 100, 1, -1, 0, 1000, 9000)
        (spool / "100-0.spool").write_bytes(header.ljust(GRANULE, b"\0"))
        return self.folder / name

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def test_every_reader_names_the_release_that_can_finish_it(self):
        for version, release in (1, "release 0.1.0"), (1000, "a newer release"):
            trace = self.leave_spool(f"{version}.db", version)
            before = self.files()
            for command in (
                ("report", trace),
                ("sql", trace, "top_kernels"),
                ("snapshot", trace, "-o", self.folder / "copy.db"),
            ):
                self.assertRefused(clgantt(*command, status=2), f"{trace}.spool", release)
            self.assertEqual(self.files(), before)

    def test_a_finished_trace_beside_it_still_opens(self):
        trace = self.record(CLIENT, "run", 5, name="run.db")
        self.leave_spool("run.db", 1)
        before = self.files()
        clgantt("report", trace)
        self.assertEqual(value(trace, "SELECT count(*) FROM commands"), 5)
        self.assertEqual(self.files(), before)
