"""How fast the viewer opens and draws recorded traces, and how much memory it takes.

"Timeline" is bench-viewer-frames: a hit test and one full drawing at 1920x1080, with no GTK.
"Window" is `clgantt view`, maximised on a 1920x1080 Xvfb with GTK's cairo renderer. It is open
once it has drawn the trace. Its frames run from GTK's before-paint to its after-paint, so they hold
layout, the timeline, compositing and handing the pixels to the X server, while keys zoom all the
way in and out. Memory is the peak of the window's resident set.
"""

import argparse
import math
import os
import pathlib
import re
import statistics
import sys
import tempfile
import time

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "recorder"))

import harness
from desktop import Desktop, Viewer, wait_for
from serving import Service

WORKLOADS = [("batch", 1_000_000), ("each", 1_000_000), ("batch", 10_000_000)]
ZOOM_KEYS = 60
SETTLING_S = 40
FOLLOWING_S = 60


def describe_frames(times_us: list[int]) -> str:
    ordered = sorted(times_us)
    p95 = ordered[math.ceil(0.95 * len(ordered)) - 1]
    return (
        f"median {statistics.median(ordered) / 1000:5.1f} ms, 95% {p95 / 1000:5.1f} ms, "
        f"most {ordered[-1] / 1000:5.1f} ms of {len(ordered)} frames"
    )


def measure_timeline(trace: pathlib.Path) -> None:
    opening, *zooms = harness.run(harness.BUILD / "bench-viewer-frames", trace).stdout.splitlines()
    print(f"  timeline: open in {float(opening.split()[1]):.2f} s")
    for line in zooms:
        view_ns, *times_us = map(int, line.split()[1:])
        print(f"    {view_ns / 1e6:12.3f} ms in view: {describe_frames(times_us)}")


def peak_memory(viewer: Viewer) -> int:
    status = pathlib.Path(f"/proc/{viewer.process.pid}/status").read_text(encoding="utf-8")
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


def frame_times(viewer: Viewer) -> list[int]:
    return [int(us) for us in re.findall(r"frame took (\d+)", viewer.output())]


def maximise(viewer: Viewer) -> None:
    viewer.desktop.xdotool(
        "windowmove", viewer.window, 0, 0, "windowsize", viewer.window, 1920, 1080
    )
    time.sleep(0.5)


def measure_window(desktop: Desktop, trace: pathlib.Path) -> None:
    began = time.time()
    viewer = Viewer(desktop, harness.CLGANTT, "view", trace, G_MESSAGES_DEBUG="clgantt")
    wait_for("the first frame", lambda: frame_times(viewer))
    print(f"  window: open in {time.time() - began:.2f} s")
    maximise(viewer)
    first = peak_memory(viewer)
    viewer.keys("5")
    time.sleep(0.5)
    skipped = len(frame_times(viewer))
    viewer.keys("--delay", "60", *["w", "d"] * ZOOM_KEYS, *["s"] * ZOOM_KEYS)
    print(f"    frames: {describe_frames(frame_times(viewer)[skipped:])}")
    print(
        f"    memory: {first / 2**20:.0f} MiB at first, {peak_memory(viewer) / 2**20:.0f} at most"
    )
    viewer.quit()


def cpu_seconds(viewer: Viewer) -> float:
    fields = pathlib.Path(f"/proc/{viewer.process.pid}/stat").read_text(encoding="utf-8").split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def measure_following(desktop: Desktop, folder: pathlib.Path, pause_us: int) -> None:
    trace = folder / f"live-{pause_us}.db"
    with Service(folder, harness.CLGANTT, "record", "-qo", trace, pause_us=pause_us) as service:
        viewer = Viewer(desktop, harness.CLGANTT, "view", trace, G_MESSAGES_DEBUG="clgantt")
        maximise(viewer)
        time.sleep(SETTLING_S)
        served, cpu_s, skipped = service.served(), cpu_seconds(viewer), len(frame_times(viewer))
        memory = peak_memory(viewer)
        time.sleep(FOLLOWING_S)
        growth = (peak_memory(viewer) - memory) / 2**20 * 60 / FOLLOWING_S
        share = (cpu_seconds(viewer) - cpu_s) / FOLLOWING_S
        drawing = sum(frame_times(viewer)[skipped:]) / 1e6 / FOLLOWING_S
        rate = (service.served() - served) / FOLLOWING_S
        assert viewer.state("status")["job"] == "followed"
        print(
            f"Following {rate:,.0f} requests a second: {share:.1%} of a core, of which drawing "
            f"{drawing:.1%}; {peak_memory(viewer) / 2**20:.0f} MiB, "
            f"growing by {growth:.1f} MiB a minute"
        )
        viewer.quit()


def record(folder: pathlib.Path, workload: str, count: int) -> pathlib.Path:
    trace = folder / f"{workload}-{count}.db"
    program = harness.BUILD / "bench-workload"
    harness.clgantt("record", "-q", "-o", trace, "--", program, workload, count, timeout=1800)
    return trace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "traces", nargs="*", type=pathlib.Path, help="default: record three, and follow a job"
    )
    given = parser.parse_args().traces
    with Desktop() as desktop, tempfile.TemporaryDirectory(dir=harness.BUILD) as folder:
        traces = given or [record(pathlib.Path(folder), *workload) for workload in WORKLOADS]
        viewer = Viewer(desktop, harness.CLGANTT, "view")
        maximise(viewer)
        empty = peak_memory(viewer)
        viewer.quit()
        print(f"An empty window takes {empty / 2**20:.0f} MiB")
        for trace in traces:
            commands = harness.value(trace, "SELECT sum(commands) FROM queue_utilisation")
            print(f"{trace.name}: {commands:,} commands", flush=True)
            measure_timeline(trace)
            measure_window(desktop, trace)
        for pause_us in () if given else (10_000, 0):
            measure_following(desktop, pathlib.Path(folder), pause_us)


if __name__ == "__main__":
    main()
