"""A program in a container is sampled, and keeps its lines, with `record` outside or inside."""

import sys

from harness import BUILD, CLGANTT, needs, query, run, value
from recording import CLIENT, TestCase

SUBJECT = BUILD / "sampler-subject"
OWN_PIDS = "unshare", "--user", "--map-root-user", "--pid", "--fork"
NOTES = "SELECT text FROM notes WHERE topic IN ('host-samples', 'sampler-failed')"
SCRIPT = """import ctypes, time
count = lambda: ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, (ctypes.c_uint * 1)())
def crunch(end):
    while time.process_time() < end: sum(range(1000))
count(), crunch(time.process_time() + 0.4), count()
"""
HIDDEN_LIBRARY = "void work(void) { for (volatile int i = 0; i < 200000; i++) {} }\n"


@needs("real-processor")
class Containers(TestCase):
    def ways(self, *command):
        """Gives a trace for each place of `record`, and each /proc that the container may have."""
        trace = self.folder / "trace.db"
        record = CLGANTT, "record", "-qf", "-o", trace, "--"
        for container in OWN_PIDS, (*OWN_PIDS, "--mount-proc"):
            for prefix in (*record, *container), (*container, *record):
                with self.subTest(prefix=prefix):
                    run(*prefix, *command)
                    yield trace

    def time_of_callers_under(self, trace, function):
        sql = """SELECT total(duration_ns) FROM host_samples
            WHERE stack_id IN (SELECT stack_id FROM stack_frames WHERE function = ?)
                AND thread_id IN (SELECT thread_id FROM calls)"""
        return value(trace, sql, function)

    def test_the_samples_are_the_programs(self):
        for trace in self.ways(SUBJECT):
            self.assertEqual(query(trace, NOTES), [])
            self.assertEqual(query(trace, "SELECT name FROM threads LIMIT 1"), [(SUBJECT.name,)])
            self.assertGreater(self.time_of_callers_under(trace, "crunch"), 0.2e9)
            self.assertGreater(value(trace, "SELECT max(cpu_ns) FROM cpu_samples"), 0.3e9)

    def test_a_script_has_its_lines(self):
        for trace in self.ways(sys.executable, "-c", SCRIPT):
            self.assertGreater(self.time_of_callers_under(trace, "crunch"), 0.2e9)

    @needs("pocl")
    def test_the_drivers_threads_are_known(self):
        for trace in self.ways(CLIENT, "run", 20000):
            self.assertEqual(value(trace, "SELECT count(*) FROM threads WHERE NOT of_runtime"), 1)

    def record_hidden(self, files, *command, **options):
        """Runs the command in a folder that only its own mounts fill, with copies of the files."""
        inside = self.folder / "inside"
        inside.mkdir()
        script = 'mount -t tmpfs none "$0" && cp $FILES "$0" && cd "$0" && exec "$@"'
        env = {"FILES": " ".join(map(str, files))}
        trace = self.record(
            *OWN_PIDS, "--mount-proc", "sh", "-c", script, inside, *command, env=env, **options
        )
        self.assertEqual(list(inside.iterdir()), [])
        self.assertEqual(list(self.folder.glob("*.spool*")), [])
        return trace

    def test_a_program_that_only_the_container_has_keeps_its_lines(self):
        program = BUILD / "example-wait-in-loop"
        trace = self.record_hidden([program], f"./{program.name}", "--scale", 0.01)
        sql = "SELECT DISTINCT file FROM calls WHERE function = 'clWaitForEvents'"
        self.assertRegex(value(trace, sql), "/wait-in-loop.c$")

    def test_a_library_that_only_samples_meet_keeps_its_lines(self):
        (self.folder / "hidden.c").write_text(HIDDEN_LIBRARY)
        run("gcc", "-g", "-shared", "-fPIC", "hidden.c", "-o", "hidden.so", cwd=self.folder)
        library = self.folder / "hidden.so"
        trace = self.record_hidden(
            [SUBJECT, library], f"./{SUBJECT.name}", "plugins", "./hidden.so"
        )
        self.assertGreater(self.time_of_callers_under(trace, "work"), 0.1e9)
        self.assertGreater(self.time_of_callers_under(trace, "take_turns"), 0.1e9)
