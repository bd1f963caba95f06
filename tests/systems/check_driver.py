"""Runs test files on the device in EXAMPLE_DEVICE, and tries its driver's traits.

    check_driver.py FILE...

It needs only Python and the built programs, so it also runs on a machine that cannot build them.
"""

import collections
import concurrent.futures
import os
import sys

from harness import BUILD, SOURCE, run

FILE_TIMEOUT_S = 3600


def run_file(path):
    tap = SOURCE / "tests/support/tap.py"
    result = run(sys.executable, tap, path, status=None, timeout=FILE_TIMEOUT_S)
    if result.returncode != 0:
        return [f"not ok - {path}", *(f"# {line}" for line in result.stderr.splitlines())]
    return result.stdout.splitlines()


def main():
    run(BUILD / "driver-traits", "--features")
    traits = run(BUILD / "driver-traits", status=None, timeout=FILE_TIMEOUT_S)
    print(traits.stdout + traits.stderr, flush=True)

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
    return failed > 0 or traits.returncode != 0


if __name__ == "__main__":
    sys.exit(main())
