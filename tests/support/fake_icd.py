"""The fake OpenCL driver of tests/fake-icd, for behaviour that PoCL cannot show.

    driver = FakeDriver(self.folder, lazy=True, clock_drift_ppm=100)
    trace = self.record(program, env=driver.env)
    driver.counts()["clFlush"]

The real loader loads it. It has two simulated devices, "Fake GPU" and "Fake CPU", with buffers,
both kinds of queue, events and user events; another function ends the process. Any source builds.
The kernels of kernels/ give their real results, and those of stream.cl take 1 ns for each step;
one named client_NAME is the FakeNativeKernel that the program exports by that name, and any other
does nothing. -cl-opt-disable doubles a kernel's time. Event callbacks run inside a later wait.

Each keyword `name` sets the variable FAKE_ICD_NAME. Commands are numbered from 1.

lazy                submit only when that queue is flushed, waited on or released, or, as some real
                    drivers do, when a command's status is asked for
serialize_host_ptr  kernels with a READ_WRITE | USE_HOST_PTR buffer take turns on their device
first_use_blocks    an enqueue that first uses a USE_HOST_PTR or COPY_HOST_PTR buffer blocks until
                    the device is idle
dirty_buffers       a new buffer holds other bytes in each process, in place of zeros
reads_block         a non-blocking clEnqueueReadBuffer blocks
writes_return_early a small blocking write copies its bytes, flushes and returns, as on Intel's CPUs
never_reorders      an out-of-order queue runs in order
queue_depth         an enqueue blocks while its queue holds this many commands
units               kernels that a device runs at once (16)
kernel_ns           the duration of a kernel (20000)
latency_ns          from submission to start (5000)
handoff_ns          from the end of a command to the start of the next in its queue (0)
wake_ns             from the end of a command to the return of a wait for it (0)
call_ns             what any call takes (0), and enqueue_ns what an enqueue takes besides (0)
event_call_ns       an event on a queue with profiling makes the enqueue take this much longer (0),
                    its kernel event_length_ns longer (0), and its start event_handoff_ns later (0)
bytes_per_us        the speed of transfers (1000)
device_speedup      copies, fills and maps that fetch nothing are so many times as fast (1)
pinned_speedup      and so are transfers with a mapped ALLOC_HOST_PTR buffer (1)
create_ns           what making a queue, a kernel or a buffer takes (0), and build_ns a build (0)
group_ns            what each work-group adds to a kernel (0)
join_ns             what pthread_join takes, with skip_time or still_time (0)
pending_end         a profiling query on an unfinished command succeeds, with this value
pending_query       such a query "waits" for a running command, as on rusticl 25, or "complains" on
                    standard error, as on XRT
failed_has_end      a failed command has timestamps, as on AMD's and Intel's drivers
platform            the platform's name ("Fake"), by which clgantt chooses the driver's traits
system_svm          the devices claim fine-grained system SVM
global_variables    how many bytes of them each program claims to have (0)

clock_offset_ns     added to CLOCK_MONOTONIC_RAW on the GPU; twice that on the CPU
clock_drift_ppm     how much faster the devices' clocks run
clock_step_ns       a jump of the clocks, at the moment that command clock_step_at is enqueued
clock_fault         "constant" (0, 1, 2, 3), "zero", "end-before-start", "submit-after-start", or
                    "wild" (one of the four times is decades off)
clock_fault_every   the fault strikes each Nth command (1)

Three keywords are this module's own:

skip_time           a wait moves CLOCK_MONOTONIC_RAW forward instead of sleeping, in every process
                    that has this environment: 3,600 waits with kernel_ns=10**9 are an hour
still_time          likewise, and nothing else moves that clock, so no time depends on the machine
log                 keep a log of the calls received, for calls() and counts()

These extension functions can be fetched by address, and work on ordinary host memory:
those of Intel's USM that allocate, free, copy, fill and set an argument, and the made-up
clEnqueueNothingFAKE(queue, n_events, wait_list, event) and clSetKernelArgFAKE(kernel, i, pointer).
"""

import collections
import pathlib
import struct
import tempfile
import time

from harness import BUILD, require

SWITCHES = frozenset(
    "lazy serialize_host_ptr first_use_blocks reads_block never_reorders queue_depth units "
    "kernel_ns latency_ns bytes_per_us pending_end clock_offset_ns clock_drift_ppm clock_step_ns "
    "clock_step_at clock_fault clock_fault_every pending_query failed_has_end platform "
    "system_svm global_variables handoff_ns wake_ns call_ns enqueue_ns event_call_ns "
    "event_length_ns event_handoff_ns writes_return_early device_speedup pinned_speedup "
    "create_ns build_ns group_ns join_ns dirty_buffers".split()
)

# As measured on NVIDIA's driver: a short kernel every 7.4 µs, or every 18 with a wait after each.
# An event adds 9 to 11 µs to that, of which 5 show in the kernel's own times.
H200 = {
    "platform": "NVIDIA CUDA",
    "still_time": True,
    "kernel_ns": 6400,
    "handoff_ns": 1000,
    "latency_ns": 6000,
    "wake_ns": 3500,
    "call_ns": 10,
    "enqueue_ns": 4200,
    "event_call_ns": 7000,
    "event_length_ns": 5300,
}

# `fields` always has live_events: how many events the client held when the call began.
#   enqueues: queue, blocking, wants_event       clFlush, clFinish, other queue calls: queue
#   queue creation: profiling                    event calls: event (the command's number)
#   clGetEventInfo: also status (it asked for that) and waited (a wait on the event, on a later one
#   of its in-order queue, or on its queue had returned)
#   clGetEventProfilingInfo: also pending (the command had not ended)
#   clCreateBuffer: flags
# Each event that an enqueue or clWaitForEvents waits for follows it, as the function "awaits".
Call = collections.namedtuple("Call", "function fields")


class FakeDriver:
    """`env` goes to harness.run or TestCase.record. Files are made in a new part of `folder`."""

    def __init__(self, folder, log=False, skip_time=False, still_time=False, **switches):
        require("usual-drivers")
        if unknown := switches.keys() - SWITCHES:
            raise TypeError(f"the fake driver has no switch {unknown}")
        files = pathlib.Path(tempfile.mkdtemp(prefix="fake-icd-", dir=folder))
        self.env = {"OCL_ICD_VENDORS": BUILD / "libfake-icd.so"}
        for name, value in switches.items():
            self.env[f"FAKE_ICD_{name.upper()}"] = value if isinstance(value, str) else int(value)
        if log:
            self.env["FAKE_ICD_LOG"] = files / "calls"
        if still_time:
            self.env["FAKE_ICD_STILL_TIME"] = 1
        if skip_time or still_time:
            origin_ns = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW) if still_time else 0
            (files / "skipped").write_bytes(struct.pack("q", origin_ns))
            self.env["FAKE_ICD_SKIPPED_TIME"] = files / "skipped"
            self.env["LD_PRELOAD"] = BUILD / "libfake-time.so"

    def calls(self, prefix=""):
        """The calls received, in order, but for queries about the platform and its devices."""
        lines = (line.split() for line in self.env["FAKE_ICD_LOG"].read_text().splitlines())
        return [
            Call(function, {key: int(value) for key, value in (f.split("=") for f in fields)})
            for function, *fields in lines
            if function.startswith(prefix)
        ]

    def counts(self):
        return collections.Counter(call.function for call in self.calls())

    def early_status_queries(self):
        """Status queries on commands that no returned wait had covered."""
        queries = self.calls("clGetEventInfo")
        return [call for call in queries if call.fields["status"] and not call.fields["waited"]]

    def early_time_queries(self):
        """Profiling queries on commands that had not ended."""
        return [call for call in self.calls("clGetEventProfilingInfo") if call.fields["pending"]]

    def most_live_events(self):
        return max(call.fields["live_events"] for call in self.calls())
