"""`clgantt record` as people type it, rightly and wrongly."""

import socket

from harness import clgantt, query, run, value
from recording import CLIENT, TestCase


class Usage(TestCase):
    def record_here(self, *arguments, **options):
        return clgantt("record", *arguments, cwd=self.folder, **options)

    def assertOnlyFiles(self, *names):
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), list(names))

    def test_the_program_keeps_its_streams_and_status(self):
        script = 'cat; "$0" run; exit 9'
        result = self.record_here("-o", "t.db", "sh", "-c", script, CLIENT, input="in\n", status=9)
        self.assertEqual(result.stdout, "in\ndone\n")
        self.assertIn("wrote t.db with 10 commands", result.stderr)
        self.assertOnlyFiles("t.db")

    def test_the_programs_own_options_and_dashes_reach_it(self):
        result = self.record_here("-q", "--", "echo", "-o", "--", "--help", "", "ü")
        self.assertEqual(result.stdout, "-o -- --help  ü\n")
        self.assertEqual(self.record_here("echo", "--", "--help").stdout, "-- --help\n")

    def test_a_missing_or_unrunnable_program(self):
        (self.folder / "old.db").write_text("precious")
        missing = self.record_here("--force", "-o", "old.db", "--", "./absent", status=127)
        self.assertRefused(missing, "./absent", "No such file")
        self.assertRefused(self.record_here("--", "./old.db", status=126), "Permission denied")
        self.assertRefused(self.record_here("-o", "x.db", status=2), "PROGRAM")
        self.assertEqual((self.folder / "old.db").read_text(), "precious")
        self.assertOnlyFiles("old.db")

    def test_an_output_that_cannot_be_written_stops_it_before_the_program(self):
        (self.folder / "old.db").write_text("precious")
        for output, reason in (
            ("old.db", "--force"),
            ("absent/t.db", "No such file"),
            (".", "folder"),
            ("/dev/null", "no file"),
            ("", "file name"),
        ):
            result = self.record_here("-o", output, "--", "echo", "ran", status=2)
            self.assertRefused(result, output, reason)
            self.assertEqual(result.stdout, "")
        self.assertOnlyFiles("old.db")
        self.record_here("--force", "-o", "old.db", "--", CLIENT, "run")
        self.assertSound(self.folder / "old.db", complete=10)

    def test_a_bare_preload_that_cannot_write_says_so_once(self):
        result = run(CLIENT, "run", env=self.preload_environment("absent/t.db"))
        self.assertEqual(result.stdout, "done\n")
        self.assertRefused(result, "absent/t.db", "No such file")

    def test_no_opencl_call(self):
        result = self.record_here("-q", "--", "false", status=1)
        self.assertRefused(result, "no OpenCL call", "statically")
        self.assertOnlyFiles()

    def test_name_patterns(self):
        for variable in """OMPI_COMM_WORLD_RANK PMI_RANK PMIX_RANK PMI_ID PALS_RANKID
            FLUX_TASK_RANK SLURM_PROCID""".split():
            env = {"SLURM_PROCID": 0, variable: 3}
            self.record_here("-o", "é %r-%h-%p 5%%%.db", "--", CLIENT, "run", env=env)
            [trace] = self.folder.iterdir()
            [(pid, rank)] = query(trace, "SELECT pid, rank FROM processes")
            self.assertEqual((trace.name, rank), (f"é 3-{socket.gethostname()}-{pid} 5%%.db", 3))
            trace.unlink()

    def test_the_command_line_is_kept_as_a_shell_would_take_it(self):
        trace = self.record(CLIENT, "run", "1", "two words", "")
        line = value(trace, "SELECT command_line FROM processes")
        self.assertTrue(line.endswith(" run 1 'two words' ''"), line)
