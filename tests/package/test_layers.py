"""The folders depend on each other one way, as docs/architecture.md says."""

import graphlib
import re

from harness import BUILD, SOURCE, TestCase, run

# A folder may use itself and those before it.
LAYERS = """
    libtrace/model libtrace/drivers libtrace/spool libtrace/record
    libtrace/job libtrace/inspect libtrace/sampler libtrace/ingest
    libtrace/analysis/base libtrace/analysis/graph libtrace/analysis/host
    libtrace/analysis/accounts
    libtrace/analysis/replay libtrace/analysis/findings libtrace/analysis/rules libtrace/analysis
    libtrace/summary libtrace/compare libtrace/store libtrace/files
    viewer/timeline viewer/render viewer/app
    cli/output cli/report cli/diff cli/check cli/export cli/sql cli/launch cli/subcommands cli
""".split()


class Layers(TestCase):
    def test_includes_go_one_way(self):
        for top in "libtrace", "cli", "viewer":
            for path in (SOURCE / top).rglob("*.[ch]"):
                own = LAYERS.index(str(path.parent.relative_to(SOURCE)))
                for folder in re.findall(r'#include "(.*)/', path.read_text(encoding="utf-8")):
                    self.assertLessEqual(LAYERS.index(folder), own, f"{path} uses {folder}")

    def test_the_sampler_and_the_reader_meet_only_in_the_spool(self):
        paths = list((SOURCE / "libtrace/ingest").glob("*.[ch]"))
        self.assertTrue(paths)
        for path in paths:
            self.assertNotIn("libtrace/sampler/", path.read_text(encoding="utf-8"), path)

    def test_no_files_of_the_analysis_call_in_a_circle(self):
        sources = (SOURCE / "libtrace/analysis").rglob("*.c")
        objects = [BUILD / source.relative_to(SOURCE).with_suffix(".o") for source in sources]
        symbols = [line.split() for line in run("nm", "-APg", *objects).stdout.splitlines()]
        owners = {name: file for file, name, kind, *_ in symbols if kind != "U"}
        order = graphlib.TopologicalSorter()
        for file, name, kind, *_ in symbols:
            if kind == "U" and name in owners:
                order.add(file, owners[name])
        self.assertGreater(len(list(order.static_order())), 30)

    def test_a_type_name_means_one_thing(self):
        names = []
        for top in "libtrace", "cli", "viewer":
            for path in (SOURCE / top).rglob("*.h"):
                names += re.findall(r"^\} (Clg\w+);", path.read_text(encoding="utf-8"), re.M)
        self.assertCountEqual(names, set(names))
