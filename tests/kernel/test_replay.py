"""`clgantt kernel` checks edits, survives them, and finds the faults of lines."""

from capturing import ONE_BUILD, SQUARE, TestCase, work
from harness import clgantt, needs

LOOP = "for (int k = 0; k < n; k++)"


class Edits(TestCase):
    @needs("oclgrind")
    def test_a_file_as_editors_save_it(self):
        self.capture_work(SQUARE)
        text = work("float x = in[i];", "out[i] = x * x; // ROW is the program's", "(void)ROW;")
        edited = self.write(text.rstrip().replace("\n", "\r\n").encode("utf-16"), "a copy.cl")
        replay = self.replay("--source", edited)
        [trial] = replay["trials"]
        self.assertEqual((trial["rule"], trial["results"]), ("edit", "equal"))
        self.assertGreaterEqual(trial["rounds"], 5)
        [store] = [line for line in replay["lines"] if line["stores"]]
        self.assertEqual((store["file"], store["line"]), (str(edited), 5))

    def test_an_edit_that_writes_nothing_is_caught_though_the_result_was_there_already(self):
        self.capture_work(SQUARE)
        replay = self.edit(f"if (i < 4000) {SQUARE}")
        self.assertEqual(replay["trials"][0]["outcome"], "changes-result")
        self.assertIn("96 of 4,096 values differ", replay["remark"])

    def test_an_edit_with_another_global_size(self):
        self.capture_work(SQUARE)
        replay = self.edit(f"i *= 2; {SQUARE}", f"i++; {SQUARE}", flags=["--global=2048"])
        self.assertEqual(replay["results"], "equal")
        self.assertIn("Use the global size 2048.", replay["trials"][0]["change"])
        self.assertEqual(self.replay("--global=2048")["results"], "different")

    def test_a_launch_that_changes_nothing_proves_little(self):
        self.capture_work()
        replay = self.replay()
        self.assertIn("changes no memory", replay["remark"])
        self.assertEqual({trial["results"] for trial in replay["trials"]}, {"unchecked"})

    def test_tolerance(self):
        self.capture_work(SQUARE)
        line = "out[i] = in[i] * in[i] * 1.000001f;"
        self.assertEqual(self.edit(line, flags=["--tolerance=1e-7"])["results"], "different")
        replay = self.edit(line, flags=["--tolerance=1e-5"])
        self.assertEqual(replay["results"], "close")
        self.assertAlmostEqual(replay["trials"][0]["largest_error"], 1e-6, delta=2e-7)

    def test_a_crash_and_a_hang_are_results(self):
        self.capture_work(SQUARE)
        for line, words in (
            ("out[i + ((size_t)n << 40)] = 1;", "crashed"),
            ("while (n) ((volatile global float *)out)[i] = 1;", "had not ended"),
        ):
            [trial] = self.edit(line)["trials"]
            self.assertEqual(trial["outcome"], "failed")
            self.assertIn(words, trial["remark"])

    def test_the_compiler_names_the_line_of_the_edited_file(self):
        self.capture_work(SQUARE)
        edited = self.write(work(SQUARE, "out[i] = missing;"), "edited.cl")
        errors = clgantt("kernel", self.file, "--source", edited, status=2).stderr
        self.assertIn(f"{edited}:5:", errors)
        self.assertIn("with the edit, the build failed", errors.splitlines()[-1])

    def test_saving_the_source_and_bad_usage(self):
        self.capture_work(SQUARE)
        copy = self.folder / "copy.cl"
        clgantt("kernel", self.file, "--save-source", copy)
        self.assertEqual(copy.read_text(), "#define ROW 64\n" + work(SQUARE))
        for flags, words in (
            (("--save-source", copy), "File exists"),
            (("--source", self.folder / "none.cl"), "No such file"),
            (("--source", self.file), "not text"),
            (("--local", "48"), "does not divide"),
            (("--local", "8,,1"), "--local takes"),
            (("--global", "100"), "local size, 64, does not divide the global size, 100"),
            (("--global", "64,2"), "has only 1 dimension"),
            (("--tolerance", "-1"), "--tolerance"),
            (("--target", "fpga"), "--target"),
            (("--device", "abacus"), "there is '"),
        ):
            self.assertRefused(clgantt("kernel", self.file, *flags, status=2), words)


class Search(TestCase):
    def test_a_kernel_that_relies_on_its_local_size(self):
        self.capture_work("counts[0] = 1; ((global int *)out)[i] = get_local_id(0);")
        replay = self.replay()
        [trial] = replay["trials"]
        self.assertEqual((trial["rule"], trial["outcome"]), ("work-group-shape", "changes-result"))
        self.assertEqual(replay["local_sizes"], [])
        self.assertIsNone(replay["efficiency"])

    @needs("oclgrind")
    def test_sizes_options_and_devices_are_tried(self):
        self.capture_work(
            "float sum = 0;", LOOP, "sum += in[k * 4096 + i];", "out[i] = sum / 3.1 + 0.7;"
        )
        replay = self.replay(env={"POCL_DEVICES": "pthread basic"})
        trials = {trial["rule"]: trial for trial in replay["trials"]}
        rules = {"work-group-shape", "double-precision", "relaxed-math", "faster-device"}
        self.assertEqual(set(trials), rules)
        self.assertEqual(trials["work-group-shape"]["results"], "equal")
        self.assertIn("basic", trials["faster-device"]["change"])
        self.assertEqual(trials["double-precision"]["results"], "close")
        self.assertTrue(0 < trials["double-precision"]["largest_error"] < 1e-6)
        self.assertEqual(replay["local_sizes"][0]["local_size"], "64")
        self.assertRegex(replay["efficiency"], "% of the device's bandwidth, and does .* peak")


@needs("oclgrind")
class Lines(TestCase):
    """One capture serves for all, since lines are counted whatever an edit does to the results."""

    def setUp(self):
        super().setUp()
        self.capture_work()

    def leads(self, *lines, target="gpu", options=""):
        """The lines are hidden from PoCL, which would take a second to compile each edit."""
        text = work(*lines, "#endif").replace("\n{\n", " {\n", 1)
        text = text.replace("(0);\n", "(0);\n#ifndef POCL_DEVICE_ADDRESS_BITS\n", 1)
        edited = self.write(text, "edited.cl")
        flags = f"--target={target}", f"--options={options}", "--global=128"
        self.found = self.replay("--source", edited, *flags)
        self.assertIsNone(self.found["obstacle"])
        return [(lead["rule"], lead["line"]) for lead in self.found["leads"]]

    def test_uncoalesced_access_matters_only_on_a_gpu(self):
        rows = "float sum = 0;", LOOP, "    sum += in[i * n + k];", "out[i] = sum;"
        self.assertEqual(self.leads(*rows), [("uncoalesced-access", 6)])
        self.assertIn("read 256 bytes apart", self.found["leads"][0]["message"])
        self.assertIn("each row to 32 work-items", self.found["leads"][0]["advice"])
        [line] = [line for line in self.found["lines"] if line["loads"]]
        self.assertEqual(line["loads"], 64 * self.found["work_items"])
        self.assertEqual(line["moved_bytes"], 8 * line["used_bytes"])
        self.assertEqual(self.leads(*rows, target="cpu"), [])
        columns = "float sum = 0;", LOOP, "    sum += in[k * 4096 + i];", "out[i] = sum;"
        self.assertEqual(self.leads(*columns), [])

    def test_rows_of_uneven_lengths_unlike_a_look_up(self):
        start = "float sum = 0; int start = i * 32 + i * i % 5;"
        rows = start, "for (int k = 0; k < n / 2; k++)", "sum += in[start + k];", "out[i] = sum;"
        self.assertEqual(self.leads(*rows), [("uncoalesced-access", 6)])
        self.assertRegex(self.found["leads"][0]["message"], r"read about 12\d bytes apart")
        self.assertEqual(self.leads(start, "out[i] = in[start];"), [])

    def test_what_precedes_a_loop_that_is_cut_short_is_not_blamed(self):
        first = "float x = 0;", "for (int k = 0; k < 16 * n; k++) x += in[i * n + k % 64];"
        second = "for (int k = 0; k < 200 * n; k++) x = x * 0.5f + 1;", "out[i] = x;"
        self.assertEqual(self.leads(*first, *second), [])
        self.assertGreater(max(line["share"] for line in self.found["lines"] if line["loads"]), 0.5)

    def test_opencl_c_3(self):
        self.leads(SQUARE, options="-cl-std=CL3.0")
        self.assertEqual(sum(line["stores"] for line in self.found["lines"]), 128)

    def test_repeated_access(self):
        self.assertEqual(self.leads(LOOP, "out[i] += in[k * 4096 + i];"), [("repeated-access", 5)])
        self.assertIn("63 times", self.found["leads"][0]["message"])
        window = "float sum = 0;", LOOP, "sum += in[i % 8 + i / 8 * n + k % 8];", "out[i] = sum;"
        self.assertEqual(self.leads(*window), [("repeated-access", 6)])
        # The cache serves one value to all as fast as local memory would.
        self.assertEqual(self.leads("float sum = 0;", LOOP, "sum += in[k];", "out[i] = sum;"), [])

    def test_contended_atomics(self):
        self.assertEqual(self.leads("atomic_inc(&counts[i % 2]);"), [("contended-atomics", 4)])
        self.assertIn("64 atomic operations here on 2 places", self.found["leads"][0]["message"])
        combined = (
            "local uint sum; sum = 0; barrier(CLK_LOCAL_MEM_FENCE);",
            "atomic_inc(&sum); barrier(CLK_LOCAL_MEM_FENCE);",
            "if (get_local_id(0) == 0) atomic_add(counts, sum);",
        )
        self.assertEqual(self.leads(*combined), [])

    def test_double_precision_unless_the_data_is_in_doubles(self):
        lines = "float x = in[i];", LOOP, "x = 2.6 * x / (1.3 + x * x);"
        self.assertEqual(self.leads(*lines, "out[i] = x;"), [("double-precision", 6)])
        self.assertEqual(self.leads(*lines, "((global double *)out)[i / 2] = x;"), [])

    def test_a_private_array_unless_its_loops_unroll(self):
        fill = "float a[8], x = 0; for (int k = 0; k < 8; k++) a[k] = i * k;"
        looked_up = fill, LOOP, "x += a[k & 7] * a[(k + i) & 7];", "out[i] = x;"
        self.assertEqual(self.leads(*looked_up), [("private-array", 6)])
        unrolled = fill, LOOP, "for (int j = 0; j < 8; j++) x = x * a[j] + 1;", "out[i] = x;"
        self.assertEqual(self.leads(*unrolled), [])
        # No edit could put this one into registers.
        large = "float a[256], x = 0; for (int k = 0; k < 256; k++) a[k] = i * k;"
        self.assertEqual(self.leads(large, LOOP, "x += a[k * i & 255];", "out[i] = x;"), [])

    def test_code_that_the_optimizer_turns_into_intrinsics(self):
        steps = "uint x = 0x80000001u + n; x = x << 4 | x >> 28; int d = 3 - n; d = d < 0 ? -d : d;"
        self.leads(steps, "for (uint k = 0; k < x + d; k++) out[i] += in[k];")
        [loads] = [line["loads"] for line in self.found["lines"] if line["stores"]]
        self.assertEqual(loads // self.found["work_items"], 0x418 + 61 + 1)

    def test_the_text_quotes_the_line_and_stays_text(self):
        edited = self.write(work("atomic_inc(counts); /* \x1b[31m */"), "edited.cl")
        text = clgantt("kernel", self.file, "--source", edited, env=ONE_BUILD).stdout
        self.assertRegex(text, r"\n1\. .*\[contended-atomics]\n +edited\.cl:4 ")
        self.assertIn("4 | atomic_inc(counts);", text)
        self.assertNotIn("\x1b", text)
