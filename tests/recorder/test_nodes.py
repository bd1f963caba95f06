"""A spool is read from anywhere, and changed only where its job is known to have ended."""

import json
import os
import shutil
import struct

from harness import BUILD, CLGANTT, RECORDER, clgantt, query, run, value
from recording import CLIENT, TestCase, kill_group
from serving import Service, check_whole

SHIM = BUILD / "libother-node.so"


class NodeCase(TestCase):
    def setUp(self):
        super().setUp()
        self.shared = self.folder / "shared"
        self.shared.mkdir()
        self.trace = self.shared / "run.db"
        self.spool = self.shared / "run.db.spool"
        self.copy = self.folder / "copy.db"

    def node(self, name="other", boot="b", machine="m", locks="local"):
        """The environment of a process there. None stands for what this machine has."""
        env = {"LD_PRELOAD": SHIM, "NODE_NAME": name, "NODE_LOCKS": locks}
        for variable, letter in ("NODE_BOOT", boot), ("NODE_MACHINE", machine):
            if letter is not None:
                env[variable] = self.folder / f"id-{letter}"
                env[variable].write_text(letter * 36 + "\n")
        return {name: text for name, text in env.items() if text is not None}

    def names(self):
        return sorted(path.name for path in self.shared.iterdir())

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.shared.rglob("*")}

    def cut_off(self, env=None):
        """Leaves the spool of 10 finished commands and a pending one."""
        process = self.start(CLGANTT, "record", "-o", self.trace, CLIENT, "hang", env=env)
        process.stdout.readline()
        kill_group(process)
        process.communicate()

    def commands(self, env=None):
        return json.loads(clgantt("report", "--json", self.trace, env=env).stdout)["commands"]


class Live(NodeCase):
    def services(self):
        yield self.enter(Service(self.folder, CLGANTT, "record", "-qf", "-o", self.trace))
        self.trace.unlink()
        yield self.enter(Service(self.folder, env=self.preload_environment(self.trace)))

    def test_another_node_reads_it_and_takes_nothing_away(self):
        elsewhere = {
            "another node": self.node(),
            "one of the same name": self.node(name=None, machine=None),
            "a container with its own locks": self.node(boot=None),
        }
        other = self.record(CLIENT, "run", name="other.db")
        for service in self.services():
            for where, env in elsewhere.items():
                with self.subTest(where):
                    served = service.served()
                    told = clgantt("snapshot", self.trace, "-f", "-o", self.copy, env=env).stderr
                    self.assertIn("may still be recording on", told)
                    sql = "SELECT count(end_ns) / 2 FROM commands"
                    self.assertGreaterEqual(value(self.copy, sql), served)
                    ending = query(self.copy, "SELECT ran_on, vanished FROM processes")
                    self.assertEqual(ending, [(1, 0)])
                    for command in (
                        ("record", "-f", "-o", self.trace, "true"),
                        ("merge", "-f", "-o", self.trace, other),
                        ("control", self.trace, "stop"),
                    ):
                        self.assertRefused(clgantt(*command, env=env, status=2), self.trace)
            self.assertEqual(service.end(), "")
            check_whole(self.trace)
            self.assertSound(self.trace, complete=2 * service.served())

    def test_a_job_that_has_made_no_call_yet_keeps_its_spool(self):
        script = 'echo; read go; "$0" run'
        job = self.start_job(CLGANTT, "record", "-q", "-o", self.trace, "sh", "-c", script, CLIENT)
        job.stdout.readline()
        self.assertRefused(clgantt("report", self.trace, env=self.node(), status=2), "no OpenCL")
        job.communicate("\n")
        self.assertSound(self.trace, complete=10)

    def test_control_refuses_another_kernel_even_with_shared_locks(self):
        self.enter(Service(self.folder, CLGANTT, "record", "-o", self.trace))
        result = clgantt("control", self.trace, "stop", env=self.node(locks=None), status=2)
        self.assertRefused(result, os.uname().nodename, "run this command there")
        clgantt("control", self.trace, "stop", env=self.node(boot=None, locks=None))
        self.assertIn("paused already", clgantt("control", self.trace, "stop").stderr)

    def test_a_file_system_without_locks(self):
        env = self.node(name=None, boot=None, machine=None, locks="none")
        prefix = CLGANTT, "record", "-q", "-o", self.trace
        service = self.enter(Service(self.folder, *prefix, env=env))
        self.assertIn("still being recorded", clgantt("report", self.trace, env=env).stderr)
        service.serve()
        self.assertEqual(service.end(), "")
        self.assertSound(self.trace, complete=2 * service.served())
        self.assertEqual(self.names(), ["run.db"])

    def test_record_keeps_the_spool_for_a_process_on_another_node(self):
        """As when a launcher passes the variables on, and returns."""
        waiting = self.start_job(CLGANTT, "record", "-q", "-o", self.trace, "sh", "-c", "echo; cat")
        waiting.stdout.readline()
        env = {**self.node(), "LD_PRELOAD": f"{SHIM}:{RECORDER}", "CLGANTT_SPOOL": self.spool}
        service = self.enter(Service(self.folder, env=env))
        waiting.communicate()
        service.serve(3000)
        self.assertEqual(service.end(), "")
        self.assertEqual(self.commands(), 2 * service.served())
        self.assertEqual(self.names(), ["run.db"])


class CutOff(NodeCase):
    def test_another_node_reads_all_of_it_and_its_own_finishes_it(self):
        self.cut_off()
        before = self.contents()
        self.assertEqual(self.commands(self.node()), 11)
        count = clgantt("sql", self.trace, "SELECT count(*) FROM commands", env=self.node())
        self.assertEqual(count.stdout.split()[1], "11")
        clgantt("snapshot", self.trace, "-o", self.copy, env=self.node())
        self.assertSound(self.copy, complete=10, unfinished=1)
        clgantt("check", self.trace, "wall=1h", env=self.node(), status=2)
        refusal = clgantt("record", "-f", "-o", self.trace, "true", env=self.node(), status=2)
        self.assertRefused(refusal, f"remove {self.spool}")
        self.assertEqual(self.contents(), before)
        self.assertEqual(self.commands(), 11)
        self.assertEqual(self.names(), ["run.db"])

    def test_it_does_not_seem_to_run_on_for_a_container(self):
        self.cut_off()
        lengths = [
            json.loads(clgantt("report", "--json", self.trace, env=env).stdout)["wall_ns"]
            for env in (self.node(boot=None), self.node(), None)
        ]
        self.assertEqual(lengths, [lengths[-1]] * 3)

    def test_control_refuses_it(self):
        self.cut_off()
        self.assertRefused(clgantt("control", self.trace, "stop", status=2), "not being recorded")

    def test_the_same_machine_finishes_it_after_a_reboot(self):
        self.cut_off(self.node(boot="a", locks=None))
        self.commands(self.node())
        self.assertIn(self.spool.name, self.names(), "it began during this boot")
        with open(self.spool / "lock", "r+b") as lock:
            lock.seek(-8, os.SEEK_END)
            lock.write(struct.pack("q", 1000))  # when it began
        self.commands(self.node(machine="n"))
        self.assertIn(self.spool.name, self.names(), "another machine has the same name")
        self.assertEqual(self.commands(self.node()), 11)
        self.assertEqual(self.names(), ["run.db"])

    def test_in_a_read_only_folder(self):
        self.cut_off()
        self.folder.chmod(0o755)
        tool = shutil.copy(CLGANTT, self.folder)
        stranger = {"user": 65534} if os.getuid() == 0 else {}
        self.addCleanup(run, "chmod", "-R", "u+w", self.shared)
        run("chmod", "-R", "a+rX,a-w", self.shared)
        before = self.contents()
        result = run(tool, "report", "--json", self.trace, **stranger)
        self.assertRefused(result, "cut off", "read-only")
        self.assertEqual(json.loads(result.stdout)["commands"], 11)
        count = run(tool, "sql", self.trace, "SELECT count(*) FROM commands", **stranger)
        self.assertEqual(count.stdout.split()[1], "11")
        self.assertEqual(self.contents(), before)
