"""clgantt report on recorded programs."""

import os
import re

import harness
import subjects
from fake_icd import FakeDriver
from harness import clgantt, query, value
from subjects import ODD_TEXT, build, example, json_of, line_of, loop_trace, record, words_of

SCREEN_ROWS = 50
SCREEN_COLUMNS = 100


class ReportCase(harness.TestCase):
    def assertFits(self, text, rows=SCREEN_ROWS, columns=SCREEN_COLUMNS):
        lines = text.splitlines()
        self.assertLess(len(lines), rows, text)
        self.assertLessEqual(max(map(len, lines)), columns, text)


class Text(ReportCase):
    def test_leads_with_the_verdict_and_the_line_to_blame(self):
        text = clgantt("report", loop_trace()).stdout
        self.assertRegex(text, r"^Waiting in a loop: a fix would save about .* of this .* run")
        self.assertRegex(
            text,
            r"\n1\. Waiting in a loop: saves .*\[wait-in-loop]\n +subject\.c:\d+ \| check\(clFinish",
        )
        self.assertRegex(text, r"(?s)\nTime .*\nKernels.*\nNext: 'clgantt try -- ")
        self.assertFits(text)
        everything = clgantt("report", "--all", loop_trace()).stdout
        for heading in "Critical path", "Queues", "Host threads", "Blocking calls", "Memory":
            self.assertNotIn("\n" + heading, text)
            self.assertIn("\n" + heading, everything)

    def test_a_stuck_call_comes_first(self):
        trace = subjects.hung_trace()
        words = words_of("report", trace)
        self.assertRegex(
            words, rf"^Stuck: clFinish at subject\.c:{line_of('/* hangs')} never returned"
        )
        self.assertRegex(words, r"It waited for .*user event.*/\* hangs \*/ The run ended inside")
        [stuck] = json_of("report", trace)["stuck_calls"]
        self.assertEqual(
            stuck["call_id"], value(trace, "SELECT id FROM calls WHERE end_ns IS NULL")
        )

    def test_all_gives_the_evidence_and_every_call_site(self):
        words = words_of("report", "--all", loop_trace())
        evidence = value(loop_trace(), "SELECT evidence FROM findings WHERE id = 1")
        self.assertTrue(evidence)
        for sentence in evidence.split("\n"):
            self.assertIn(sentence, words)
        self.assertIn(f"clBuildProgram subject.c:{line_of('clBuildProgram')} 1 ", words)

    def test_launches_are_told_apart_by_work_size_and_local_memory(self):
        trace = example("concurrent-kernels", "slow")
        launches = query(
            trace, "SELECT DISTINCT name, global_size, local_size FROM commands WHERE name NOT NULL"
        )
        words = words_of("report", trace)
        self.assertEqual(len(launches), 4)
        for name, global_size, local_size in launches:
            self.assertRegex(
                words, rf"{name} 4 sizes 4 .* {global_size}/{local_size} [\d.]+ (Ki)?B 1 "
            )
        kernels = json_of("report", trace)["kernels"]
        self.assertEqual(len({kernel["local_args"] for kernel in kernels}), 4)

    def test_a_call_that_does_not_block_is_shown_if_it_is_costly(self):
        churn = (
            "static char big[1 << 26];"
            "clReleaseMemObject(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof big, big, 0));"
        )
        text = subjects.SUBJECT.replace("/* first wait */", churn)
        trace = record(
            build("churn/subject.c", text.replace("ROUNDS = 2000", "ROUNDS = 3")), "loop"
        )
        sql = (
            "UPDATE stored_calls SET duration_ns = 0 "
            "WHERE site_id IN (SELECT id FROM stored_sites WHERE kind = 'create-memory')"
        )
        for shown, costly in (trace, True), (subjects.edited(trace, self.folder, sql), False):
            screen = subjects.on_terminal("report", shown, rows=70, NO_COLOR="1")
            self.assertEqual(bool(re.search(r"\n  clCreateBuffer ", screen)), costly, screen)

    def test_a_thread_that_never_calls_opencl_is_shown_beside_device_work(self):
        trace = example("host-thread", "fixed", 1)
        threads = json_of("report", trace)["threads"]
        [worker] = [t for t in threads if not t["calls"] and not t["of_runtime"]]
        self.assertGreater(worker["beside_device_ns"], 0)
        self.assertRegex(words_of("report", trace), rf"beside device work .*\({worker['tid']}\) 0 ")

    def test_a_trace_without_device_times_says_so(self):
        trace = subjects.host_only_trace()
        self.assertIn("estimated from host calls alone", words_of("report", trace))
        self.assertIn("times for 0 of 4,000 commands", words_of("report", "--all", trace))
        report = json_of("report", trace)
        self.assertIsNone(report["idle_share"])
        self.assertEqual(
            [(k["count"], k["total_ns"]) for k in report["kernels"]], [(2000, None)] * 2
        )

    def test_a_file_that_is_no_trace_is_refused(self):
        self.assertRefused(clgantt("report", __file__, status=2), "test_report.py")


class Terminal(ReportCase):
    def test_colour_only_on_a_terminal_that_wants_it(self):
        plain = clgantt("report", loop_trace()).stdout
        coloured = subjects.on_terminal("report", loop_trace())
        self.assertNotIn("\x1b", plain)
        self.assertIn("\x1b[", coloured)
        self.assertEqual(re.sub("\x1b\\[[\\d;]+m", "", coloured), plain)
        self.assertEqual(subjects.on_terminal("report", loop_trace(), NO_COLOR="1"), plain)
        self.assertEqual(subjects.on_terminal("report", loop_trace(), TERM="dumb"), plain)

    def test_fits_a_small_terminal(self):
        text = subjects.on_terminal("report", loop_trace(), rows=24, columns=80, NO_COLOR="1")
        self.assertFits(text, 24, 80)
        self.assertIn("Fix: ", text)

    def test_a_narrow_terminal_loses_columns_before_it_loses_places(self):
        trace = subjects.host_only_trace()
        text = subjects.on_terminal("report", trace, rows=60, columns=80, NO_COLOR="1")
        self.assertFits(text, 60, 80)
        self.assertRegex(text, r"\n  clFinish +subject\.c:\d+ ")

    def test_odd_text_cannot_act_on_it(self):
        trace = subjects.odd_trace()
        for arguments in ("report", trace), ("report", "--all", trace), ("diff", trace, trace):
            text = clgantt(*arguments).stdout
            self.assertTrue(text.replace("\n", "").isprintable(), text)
            self.assertIn("\\x1b[2J", text)
        self.assertIn("größe", clgantt("report", "--all", trace).stdout)


class SourceLines(ReportCase):
    def source_shown(self, path):
        sql = "UPDATE stored_frames SET file = ? WHERE file NOT NULL"
        trace = subjects.edited(loop_trace(), self.folder, sql, str(path))
        self.assertIn("wait-in-loop", clgantt("report", trace).stdout)
        return json_of("report", trace)["findings"][0]["source"]

    def test_only_a_regular_file_of_sane_size_is_read(self):
        os.mkfifo(self.folder / "pipe.c")
        (self.folder / "huge.c").write_text("text\n" * 4_000_000)
        (self.folder / "short.c").write_text("text\n")
        (self.folder / "binary.c").write_text("\0\n" * 1000)
        for name in "pipe.c", "huge.c", "short.c", "binary.c", "missing.c", ".":
            with self.subTest(name):
                self.assertIsNone(self.source_shown(self.folder / name))

    def test_windows_line_ends_and_other_encodings(self):
        (self.folder / "old.c").write_bytes(b"\twait();\t/* \xfc */\r\n" * 1000)
        self.assertEqual(self.source_shown(self.folder / "old.c"), "wait(); /* \ufffd */")

    def test_a_call_over_several_lines_is_joined(self):
        line = json_of("report", loop_trace())["findings"][0]["line"]
        (self.folder / "long.c").write_text("\n" * (line - 1) + "wait(\n  a,\n  b);\nnext();")
        self.assertEqual(self.source_shown(self.folder / "long.c"), "wait(a, b);")

    def test_a_file_edited_since_is_marked(self):
        self.assertNotIn("changed since", words_of("report", loop_trace()))
        trace = record(build("edited.c"), "loop")
        os.utime(subjects.FOLDER / "edited.c", (0, trace.stat().st_mtime + 60))
        self.assertIn("changed since", words_of("report", trace))


class Json(ReportCase):
    def test_findings_are_the_rows_of_the_view(self):
        trace = loop_trace()
        columns = [
            name for (name,) in query(trace, "SELECT name FROM pragma_table_info('findings')")
        ]
        findings = json_of("report", trace)["findings"]
        self.assertTrue(findings)
        self.assertEqual(
            [tuple(finding[name] for name in columns) for finding in findings],
            query(trace, "SELECT * FROM findings ORDER BY id"),
        )

    def test_figures_agree_with_the_database(self):
        trace = example("wait-in-loop", "slow")
        report = json_of("report", trace)
        self.assertEqual(sum(report["split_ns"].values()), report["wall_ns"])
        self.assertCountEqual(
            [(k["name"], k["count"], k["total_ns"]) for k in report["kernels"]],
            query(
                trace,
                "SELECT name, count(*), sum(end_ns - start_ns) FROM commands WHERE name NOT NULL GROUP BY 1",
            ),
        )
        [queue] = report["queues"]
        self.assertEqual(queue["idle_ns"], value(trace, "SELECT sum(end_ns - begin_ns) FROM gaps"))
        blocking = [site for site in report["call_sites"] if site["blocking"]]
        self.assertTrue(blocking and report["kernels"])
        self.assertCountEqual(
            [(s["function"], s["line"], s["total_ns"]) for s in blocking],
            query(
                trace,
                "SELECT function, line, sum(end_ns - begin_ns) FROM calls WHERE blocking GROUP BY 1, 2",
            ),
        )
        for site in blocking:
            parts = site["earlier_work_ns"] + site["own_transfer_ns"] + site["wake_up_ns"]
            self.assertEqual(parts, site["total_ns"])

    def test_odd_text_arrives_unchanged(self):
        report = json_of("report", subjects.odd_trace())
        self.assertTrue(report["findings"][0]["file"].endswith(ODD_TEXT + ".c"))
        self.assertIn(ODD_TEXT, [thread["name"] for thread in report["threads"]])

    def test_the_manual_names_every_key(self):
        def keys(node):
            if isinstance(node, dict):
                yield from node
            for child in node.values() if isinstance(node, dict) else node:
                if isinstance(child, (dict, list)):
                    yield from keys(child)

        manual = (harness.SOURCE / "docs/reference.md").read_text(encoding="utf-8")
        traces = (
            example("wait-in-loop", "slow"),
            subjects.hung_trace(),
            subjects.mishap_trace("build"),
        )
        outputs = [json_of("report", trace) for trace in traces] + [json_of("diff", *traces[:2])]
        self.assertEqual({key for key in keys(outputs) if f"`{key}`" not in manual}, set())


class Tutorial(ReportCase):
    def test_its_commands_run_and_tell_the_same_story(self):
        page = (harness.SOURCE / "docs/tutorial.md").read_text(encoding="utf-8")
        (self.folder / "example-wait-in-loop").symlink_to(harness.BUILD / "example-wait-in-loop")
        env = {"PATH": f"{harness.BUILD}:{os.environ['PATH']}"}
        output = ""
        for command in re.findall(r"^\$ (.*)", page, re.M):
            command = re.sub(r"loop (slow|fixed)$", r"\g<0> --scale 0.2", command)
            result = harness.run("sh", "-c", command, status=None, env=env, cwd=self.folder)
            self.assertIn(
                result.returncode, (0, 1) if " check " in command else (0,), result.stderr
            )
            output += result.stdout
        for start in (
            "1. Waiting in a loop",
            "   Edit: Remove",
            "Finding gone: wait-in-loop at",
            "FAILED  wait-in-loop,",
        ):
            self.assertIn("\n" + start, page)
            self.assertIn("\n" + start, output)


class Ranks(ReportCase):
    def test_256_ranks_fit_one_screen_and_show_the_imbalance(self):
        def rank(number, kernel_ns):
            driver = FakeDriver(self.folder, kernel_ns=kernel_ns, latency_ns=200_000)
            return example("wait-in-loop", "slow", 0.01, PMI_RANK=number, **driver.env)

        sql = "UPDATE stored_processes SET rank = ?, pid = ?"
        first, heavy = rank(0, 20_000), rank(255, 100_000)
        light = [subjects.edited(first, self.folder, sql, n, n + 1) for n in range(255)]
        merged = self.folder / "merged.db"
        clgantt("merge", "-o", merged, *light, heavy)
        text = clgantt("report", merged).stdout
        self.assertFits(text)
        self.assertRegex(text, "^Rank 255 straggles")
        self.assertIn("Imbalance: rank 255 has most device work", text)
        self.assertRegex(text, r"\n1\. Waiting in a loop.*\n +wait-in-loop\.c:\d+ in 25\d ranks")
        report = json_of("report", merged)
        busiest = report["imbalance"]["device_work"]["max_process_id"]
        self.assertEqual(report["processes"][busiest - 1]["rank"], 255)
        everything = clgantt("report", "--all", merged).stdout
        self.assertEqual(len(set(re.findall(r"^  rank (\d+) ", everything, re.M))), 256)
