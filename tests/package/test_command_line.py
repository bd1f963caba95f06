"""Help, manual pages, completion, and the user's locale."""

import json
import re

import harness
from harness import BUILD, CLGANTT, SOURCE, clgantt, run

COMPLETE = """
source /usr/share/bash-completion/bash_completion
source "$0"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*" COMP_POINT=${#COMP_LINE}
_clgantt "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def commands():
    listed = clgantt("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listed.splitlines()]


def options(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text)) - {"-h", "--help"}


def listed_options(command):
    lines = re.findall(r"^  (-\S+(?: --\S+)?)", clgantt(command, "--help").stdout, re.MULTILINE)
    return options(" ".join(lines))


def complete(*words):
    script = SOURCE / "docs/clgantt.bash"
    return run("bash", "-c", COMPLETE, script, CLGANTT, *words).stdout.split()


class CommandLine(harness.TestCase):
    def sample(self):
        run(BUILD / "tests/store/make-sample", self.folder / "run.db", 1, 2000)
        return self.folder / "run.db"

    def page(self, name):
        result = run("man", "--warnings", "-l", SOURCE / f"docs/man/{name}.1", env={"LC_ALL": "C"})
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_version(self):
        self.assertRegex(clgantt("--version").stdout, r"^clgantt \d+\.\d+\.\d+\n$")

    def test_every_command_has_examples_and_a_page_with_its_options(self):
        self.assertGreaterEqual(len(commands()), 9)
        overview = self.page("clgantt")
        for command in commands():
            with self.subTest(command):
                self.assertIn(
                    f"clgantt {command} ", clgantt(command, "-h").stdout.split("Example")[1]
                )
                self.assertIn(f"clgantt-{command}(1)", overview)
                section = re.search(
                    r"^OPTIONS\n(.*?)^\S", self.page(f"clgantt-{command}"), re.S | re.M
                )
                heads = re.findall(r"^ {7}(-\S+(?: --\S+)?)", section[1] if section else "", re.M)
                self.assertEqual(options(" ".join(heads)), listed_options(command))

    def test_completion(self):
        self.assertEqual(complete(""), [*commands(), "--help", "--version"])
        self.assertEqual(complete("me"), ["merge"])
        self.assertEqual(complete("merge", "--"), ["--help", "--output", "--force"])
        self.assertEqual(complete("report", ""), [])
        self.assertEqual(complete("sql", self.sample(), "top_"), ["top_kernels"])
        self.assertEqual(complete("record", "-o", "run.db", "--ho"), ["--host-only"])
        self.assertEqual(complete("check", "run.db", "wa"), ["wall=", "wait-in-loop="])
        self.assertEqual(complete("record", "-o", ""), [])
        self.assertIn("sqlite3", complete("record", "-o", "run.db", "--", "sqlit"))
        self.assertIn("sqlite3", complete("record", "--output", "=", "run.db", "sqlit"))

    def test_decimal_comma(self):
        run("localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8")
        german = {"LOCPATH": self.folder, "LC_ALL": "de_DE.UTF-8"}
        self.assertEqual(run("locale", "decimal_point", env=german).stdout, ",\n")
        trace = self.sample()
        for arguments in (
            ["report", "--all", trace],
            ["report", "--json", trace],
            ["diff", "--json", trace, trace],
            ["check", trace, "wall=1.5s", "idle=99,5%"],
            ["export", trace, "-o", "-"],
            ["sql", "--csv", trace, "queue_utilisation"],
            ["sql", "--json", trace, "SELECT 1.5 AS x"],
        ):
            output = clgantt(*arguments, env=german).stdout
            self.assertEqual(output, clgantt(*arguments, env={"LC_ALL": "C.UTF-8"}).stdout)
        self.assertEqual(json.loads(output), [{"x": 1.5}])
