"""The host's side of reads and writes, and which of them moved the same bytes."""

import resource

from fake_icd import FakeDriver
from harness import needs, query, value
from recording import CLIENT, TestCase

LABELS = """SELECT kind, glimpse, content FROM commands JOIN stored_calls USING (id)
    WHERE kind IN ('read', 'write') ORDER BY id"""


class Transfers(TestCase):
    def repeats(self, words, **options):
        """The glimpses, and the kinds and equality of each two transfers in a row with contents."""
        rows = query(self.record(CLIENT, "repeats", words, name=f"{words}.db", **options), LABELS)
        pairs = {(a[0], b[0], a[2] == b[2]) for a, b in zip(rows, rows[1:]) if a[2] and b[2]}
        return [glimpse for _, glimpse, _ in rows], pairs

    @needs("svm")
    def test_ranges_and_kinds_of_memory(self):
        for result, trace in self.both_ways(CLIENT, "host_sides"):
            first = value(trace, "SELECT host_begin FROM transfers LIMIT 1")
            self.assertEqual(first, int(result.stdout))
            self.assertEqual(
                query(
                    trace,
                    "SELECT host_end - host_begin, memory_offset, host_memory FROM transfers",
                ),
                [
                    (4 << 20, 64, "untouched"),
                    (4 << 20, 64, "pageable"),
                    (100, 0, "pinned"),
                    (200, 0, "pinned"),
                    (300, 24, "pageable"),
                    (400, 0, "pageable"),
                ],
            )

    @needs("svm")
    def test_every_read_and_write_has_a_range(self):
        trace = self.record(CLIENT, "every_command")
        sizes = query(trace, "SELECT id, bytes FROM commands WHERE kind IN ('read', 'write')")
        self.assertGreaterEqual(len(sizes), 6)
        ranges = query(trace, "SELECT command_id, host_end - host_begin FROM transfers")
        self.assertEqual(ranges, sizes)

    def test_padding_is_neither_read_nor_compared(self):
        page = resource.getpagesize()
        for row_bytes in (100, 3000):
            result, trace = next(self.both_ways(CLIENT, "padded_rows", row_bytes))
            first = int(result.stdout) + 2 * page
            self.assertEqual(
                query(trace, "SELECT host_begin, host_end, memory_offset FROM transfers LIMIT 1"),
                [(first, first + 16 * page + row_bytes, None)],
            )
            rows = query(trace, LABELS)
            self.assertEqual([glimpse for _, glimpse, _ in rows], [1] * 12)
            self.assertEqual(len({content for _, _, content in rows if content}), 1)
            self.assertEqual({index % 3 for index, row in enumerate(rows) if row[2]}, {0, 1, 2})

    def test_short_rows_are_hashed_only_when_that_is_quick(self):
        _, trace = next(self.both_ways(CLIENT, "short_rows", 1000))
        _, copied, blocking, *_ = (content for _, _, content in query(trace, LABELS))
        self.assertIsNotNone(copied)
        self.assertEqual(copied, blocking)
        _, trace = next(self.both_ways(CLIENT, "short_rows", 2000000))
        self.assertEqual(
            {(glimpse, whole) for _, glimpse, whole in query(trace, LABELS)}, {(1, None)}
        )

    def test_a_repeated_write_gets_a_pair(self):
        for words in ("write", "async", "new-buffer"):
            self.assertEqual(self.repeats(words), ([1] * 20, {("write", "write", True)}), words)

    def test_one_changed_byte_is_a_difference(self):
        self.assertEqual(self.repeats("one-byte"), ([1] * 20, {("write", "write", False)}))
        _, pairs = self.repeats("read one-byte")
        self.assertIn(("read", "write", False), pairs)
        self.assertNotIn(("read", "write", True), pairs)

    def test_a_round_trip_gets_a_pair(self):
        for words in ("read", "read async"):
            glimpses, pairs = self.repeats(words)
            self.assertEqual((glimpses[::2], len(set(glimpses))), (glimpses[1::2], 20))
            self.assertIn(("read", "write", True), pairs)
            self.assertNotIn(("read", "write", False), pairs)

    def test_new_data_is_not_hashed(self):
        rows = query(self.record(CLIENT, "repeats", "all-bytes"), LABELS)
        self.assertEqual(rows, [("write", number, None) for number in range(1, 21)])

    def test_memory_is_read_only_when_it_holds_the_bytes(self):
        for _, trace in self.both_ways(CLIENT, "unsettled_memory", env=FakeDriver(self.folder).env):
            labelled = "SELECT bytes FROM commands JOIN stored_calls USING (id) WHERE glimpse"
            self.assertEqual(query(trace, labelled), [(3,), (4,), (8,)])

    def test_reading_can_be_turned_off(self):
        nothing = ([None] * 20, set())
        self.assertEqual(self.repeats("flag", flags=["--no-contents"]), nothing)
        self.assertEqual(self.repeats("variable", env={"CLGANTT_NO_CONTENTS": 1}), nothing)
