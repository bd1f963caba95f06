"""Peak memory and the traffic of each buffer."""

import harness
from harness import clgantt, needs, query, value
from subjects import MISHAP, build, json_of, line_of, mishap_trace, words_of

KIB = 1024


class Memory(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = mishap_trace("memory")

    def test_a_sub_buffer_adds_nothing_and_keeps_its_parent(self):
        held = [size / KIB for (size,) in query(self.trace, "SELECT bytes FROM memory_use")]
        self.assertEqual(held, [64, 80, 88, 80, 88, 80, 16, 0])
        self.assertEqual(json_of("report", self.trace)["peak_memory_bytes"], 88 * KIB)

    def test_traffic_goes_to_the_line_that_made_the_buffer(self):
        helper, loop = line_of("/* helper", MISHAP), line_of("8UL * KIB", MISHAP)
        self.assertEqual(
            query(
                self.trace, "SELECT line, count, bytes, up_bytes, down_bytes FROM buffer_traffic"
            ),
            [
                (helper, 1, 64 * KIB, 68 * KIB, 0),
                (loop, 2, 8 * KIB, 16 * KIB, 0),
                (helper, 1, 16 * KIB, 0, KIB),
            ],
        )
        words = words_of("report", "--all", self.trace)
        self.assertIn(f"Memory: a peak of 88.0 KiB, reached at mishap.c:{loop} ", words)
        caller = line_of("first caller", MISHAP)
        self.assertIn(f"mishap.c:{helper} mishap.c:{caller} 64.0 KiB 68.0 KiB", words)

    @needs("svm")
    def test_copies_of_shared_memory_have_a_direction(self):
        trace = mishap_trace("svm")
        self.assertCountEqual(
            query(trace, "SELECT direction, bytes FROM transfer_bandwidth"),
            [("to device", 4 * KIB), ("to host", KIB)],
        )
        self.assertIn("svm memcpy to host 1 ", words_of("report", "--all", trace))
        self.assertEqual(
            query(trace, "SELECT up_bytes, down_bytes FROM buffer_traffic"), [(4 * KIB, KIB)]
        )
        self.assertEqual(query(trace, "SELECT bytes FROM memory_use"), [(4 * KIB,), (0,)])

    def test_the_limit_breaks_one_byte_under_the_peak(self):
        clgantt("check", self.trace, "memory=88KiB")
        result = clgantt("check", self.trace, f"memory={88 * KIB - 1}B", status=1)
        self.assertRegex(result.stdout, r"^FAILED +memory.*: 88\.0 KiB; reached at mishap\.c:\d+")

    def test_ranks_share_a_row_and_not_a_peak(self):
        merged = self.folder / "merged.db"
        clgantt("merge", "-o", merged, self.trace, self.record(build("mishap.c", MISHAP)))
        self.assertEqual(value(merged, "SELECT peak_memory_bytes FROM trace_info"), 88 * KIB)
        self.assertEqual(query(merged, "SELECT count FROM buffer_traffic"), [(2,), (4,), (2,)])
