"""The folders depend on each other one way, as docs/architecture.md says."""

import collections
import graphlib
import re

from harness import BUILD, SOURCE, TestCase, run

# A folder may use itself and those before it.
LAYERS = """
    libtrace/model libtrace/drivers libtrace/spool libtrace/capture/exchange
    libtrace/record/base libtrace/record/routes libtrace/record/objects libtrace/record/sites
    libtrace/record/dispatch libtrace/record/recording
    libtrace/trial/plan libtrace/trial/calls libtrace/trial/remedies libtrace/trial/checks
    libtrace/trial/handlers libtrace/capture/mode
    libtrace/job libtrace/inspect libtrace/sampler libtrace/ingest
    libtrace/analysis/base libtrace/analysis/graph libtrace/analysis/host
    libtrace/analysis/accounts
    libtrace/analysis/replay libtrace/analysis/findings libtrace/analysis/rules libtrace/analysis
    libtrace/summary libtrace/overview libtrace/digest libtrace/compare libtrace/store libtrace/files
    libtrace/kernel/file libtrace/kernel/lines libtrace/kernel/oclgrind libtrace/kernel/replay
    libtrace/kernel
    viewer/timeline viewer/render viewer/app
    cli/memory cli/output cli/report cli/diff cli/check cli/export cli/sql cli/launch cli/try
    cli/kernel cli/subcommands cli
""".split()


def layer_of(path):
    return LAYERS.index(str(path.parent.relative_to(SOURCE)))


def calls_within(folder):
    """Gives each source that uses a symbol of another, the symbol, and that other source."""
    sources = {}
    for source in (SOURCE / folder).rglob("*.c"):
        built = BUILD / source.parent.relative_to(SOURCE)
        names = (
            f"{target}{source.stem}.o"
            for target in ("", "libclginject_a-", "libclgantt_so-", "libclgantt_try_so-")
        )
        [path] = (built / name for name in names if (built / name).exists())
        sources[f"{path}:"] = source
    listing = run("nm", "-APg", *(path[:-1] for path in sources)).stdout
    symbols = [line.split()[:3] for line in listing.splitlines()]
    owners = collections.defaultdict(list)  # a weak definition and a mode's have one name
    for path, name, kind in symbols:
        if kind != "U":
            owners[name].append(sources[path])
    used = [(sources[path], name) for path, name, kind in symbols if kind == "U"]
    return [(user, name, owner) for user, name in used for owner in owners[name]]


class Layers(TestCase):
    def test_includes_go_one_way(self):
        for top in "libtrace", "cli", "viewer":
            for path in (SOURCE / top).rglob("*.[ch]"):
                for folder in re.findall(r'#include "(.*)/', path.read_text(encoding="utf-8")):
                    self.assertLessEqual(
                        LAYERS.index(folder), layer_of(path), f"{path} uses {folder}"
                    )

    def test_the_sampler_and_the_reader_meet_only_in_the_spool(self):
        paths = list((SOURCE / "libtrace/ingest").glob("*.[ch]"))
        self.assertTrue(paths)
        for path in paths:
            self.assertNotIn("libtrace/sampler/", path.read_text(encoding="utf-8"), path)

    def test_no_files_of_the_analysis_call_in_a_circle(self):
        self.assertNoCircle(calls_within("libtrace/analysis"))

    def test_no_files_of_the_recorder_call_in_a_circle(self):
        self.assertNoCircle(calls_within("libtrace/record"))

    def test_no_files_of_the_remedies_call_in_a_circle(self):
        calls = calls_within("libtrace/trial")  # It stands in for some functions of libc.
        self.assertNoCircle([call for call in calls if call[1].startswith("clg_")])

    def test_the_recorder_calls_upwards_only_through_the_interface_of_a_mode(self):
        for caller, name, callee in calls_within("libtrace/record"):
            if layer_of(callee) > layer_of(caller):
                self.assertEqual((caller.parent.name, name[:7]), ("dispatch", "clg_on_"), name)

    def assertNoCircle(self, calls):
        order = graphlib.TopologicalSorter()
        for caller, _, callee in calls:
            order.add(caller, callee)
        self.assertGreater(len(list(order.static_order())), 30)

    def test_a_type_name_means_one_thing(self):
        names = []
        for top in "libtrace", "cli", "viewer":
            for path in (SOURCE / top).rglob("*.h"):
                names += re.findall(r"^\} (Clg\w+);", path.read_text(encoding="utf-8"), re.M)
        self.assertCountEqual(names, set(names))
