"""Runs the unittest cases of one file and prints TAP: tap.py FILE [NAME_PART]."""

import importlib.util
import pathlib
import sys
import unittest


def cases(suite):
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from cases(item)
        else:
            yield item


class TapResult(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.printed = 0

    def report(self, name):
        problems = self.errors + self.failures
        skip = ["# SKIP", self.skipped[0][1]] if self.skipped and not problems else []
        self.errors, self.failures, self.skipped = [], [], []
        self.printed += 1
        print("not ok" if problems else "ok", self.printed, "-", name, *skip)
        for test, text in problems:
            for line in f"{test}\n{text}".splitlines():
                print("#", line)
        sys.stdout.flush()

    def report_fixture_errors(self):
        if self.errors or self.skipped:
            self.report("set-up or clean-up")

    def startTest(self, test):
        self.report_fixture_errors()
        super().startTest(test)

    def stopTest(self, test):
        super().stopTest(test)
        self.report(test.id().split(".", 1)[1])


def main():
    path = pathlib.Path(sys.argv[1]).resolve()
    wanted = sys.argv[2] if len(sys.argv) > 2 else ""
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = cases(unittest.defaultTestLoader.loadTestsFromModule(module))
    result = TapResult()
    unittest.TestSuite(case for case in found if wanted in case.id()).run(result)
    result.report_fixture_errors()
    print(f"1..{result.printed}")
    return 0 if result.printed > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
