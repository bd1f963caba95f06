"""Runs tests that have been built, and says which were not run and why: run_tests.py TEST...

Each is named as in TESTS. It needs only Python, so it also works where nothing can be built.
"""

import collections
import concurrent.futures
import os
import sys

from harness import BUILD, SOURCE, run

FILE_TIMEOUT_S = 3600


def run_file(path):
    script = sys.executable, SOURCE / "tests/support/tap.py", SOURCE / path
    command = script if path.endswith(".py") else [BUILD / path]
    result = run(*command, status=None, timeout=FILE_TIMEOUT_S)
    if result.returncode != 0:
        return [f"not ok - {path}", *(f"# {line}" for line in result.stderr.splitlines())]
    lines = result.stdout.splitlines()
    return lines if path.endswith(".py") else [line for line in lines if line.startswith("ok")]


def main():
    passed = failed = 0
    skipped = collections.Counter()
    with concurrent.futures.ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
        for lines in pool.map(run_file, sys.argv[1:]):
            for line in lines:
                if line.startswith("ok") and "# SKIP " in line:
                    skipped[line.split("# SKIP ")[1]] += 1
                elif line.startswith("ok"):
                    passed += 1
                elif line.startswith(("not ok", "#")):
                    failed += line.startswith("not ok")
                    print(line, flush=True)
    for reason, count in skipped.most_common():
        print(f"{count:4} not run: {reason}")
    print(f"{passed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
