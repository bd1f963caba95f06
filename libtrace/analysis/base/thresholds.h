/* The numbers that decide what the analysis says, by purpose, each with its reason. Sizes of arrays
 * and lengths of lists stand where they are used, and facts about drivers in drivers/traits.c. */
#pragma once

#include "libtrace/model/model.h"

#define CLG_MICROSECOND ((ClgTime)1000)
#define CLG_MILLISECOND ((ClgTime)1000000)
#define CLG_SECOND ((ClgTime)1000000000)

/* ---- What is worth a finding ---- */

/* A fix must save all of these, as docs/findings.md states. Two runs of one program differ by more,
 * so nobody could confirm a smaller gain. In a long run a smaller share will do. */
#define CLG_LEAST_SAVING (2 * CLG_MILLISECOND)
#define CLG_PERCENT_OF_WORK 5
#define CLG_PERCENT_OF_LIFE 1
#define CLG_PERCENT_OF_LONG_WORK 2
#define CLG_ALWAYS_NOTICEABLE CLG_SECOND

/* A lead promises nothing, so it must cost so many times that: a tenth of the working time. */
#define CLG_LEAD_FACTOR 2

/* From this part of the time, something is large enough to need an explanation. */
#define CLG_LARGE_PART 10

/* Set-up code often runs two or three times, once for each device or pass. */
#define CLG_SHORTEST_LOOP 4

/* In a long run, the threshold also applies to a stretch on its own, at a higher share, as there
 * are many stretches to choose from. A shorter one would not be felt, and a longer one is the run.
 */
#define CLG_LONG_RUN (3 * CLG_SECOND)
#define CLG_SHORTEST_BURST (250 * CLG_MILLISECOND)
#define CLG_BURSTS_IN_RUN 4
#define CLG_PERCENT_OF_BURST 10

/* A call that is open when the trace of a running program ends is stuck from this length on. */
#define CLG_SHORTEST_LIVE_HANG CLG_SECOND

/* ---- The host's own code ---- */

/* A function of start-up or teardown is a lead from this part of the run on. Every program has
 * some such code, and nobody notices it while it takes less than a blink. */
#define CLG_ONE_OFF_PART 5
#define CLG_SHORTEST_ONE_OFF (100 * CLG_MILLISECOND)

/* A thread that sleeps is taken to wait for another that runs for this share of that time. */
#define CLG_HELPER_SHARE 0.5

/* ... unless one sleep on a timer takes this share of the time between two calls, and the other
 * thread was sampled so often meanwhile that a loop of shorter sleeps would have shown. */
#define CLG_PACING_SHARE 0.75
#define CLG_SAMPLES_IN_LONG_SLEEP 3

/* ---- Loops and steps ---- */

/* A loop is listed from this part of its thread's time, from first enqueue to last call. */
#define CLG_LOOP_PART 20

/* A step is slow from so many times the median, and so much more, which is beyond a wake-up's
 * jitter. */
#define CLG_SLOW_STEP_FACTOR 1.5
#define CLG_LEAST_STEP_EXCESS (200 * CLG_MICROSECOND)

/* ---- Latencies of a device ---- */

/* For a trace with no example: the order of PoCL's and NVIDIA's, whose round trips take 12 to 28
 * µs. */
#define CLG_DEFAULT_ENQUEUE (2 * CLG_MICROSECOND)
#define CLG_DEFAULT_LAUNCH (15 * CLG_MICROSECOND)
#define CLG_DEFAULT_HANDOFF (2 * CLG_MICROSECOND)
#define CLG_DEFAULT_WAKE (10 * CLG_MICROSECOND)

/* The median of fewer examples may be a first launch or a preempted thread, so it is capped at a
 * multiple of the default. */
#define CLG_ENOUGH_EXAMPLES 8
#define CLG_MOST_TIMES_DEFAULT 10

/* A wait that finds its commands done only takes a lock. Without timestamps, one that took over
 * twice as long is taken to have blocked. */
#define CLG_IDLE_WAIT CLG_MICROSECOND

/* ---- Telling causes from accidents ---- */

/* A command that starts less than about one more launch late needs no explanation. */
#define CLG_SHORTEST_DELAY (20 * CLG_MICROSECOND)

/* An enqueue takes 2 to 16 µs on PoCL and NVIDIA. A call of several times that did more. */
#define CLG_SHORTEST_STALL (50 * CLG_MICROSECOND)

/* A thread that shares the cores with a CPU device's kernels may get none for several time slices.
 */
#define CLG_LONGEST_PREEMPTION (50 * CLG_MILLISECOND)

/* PoCL compiles for 35 to 58 ms at a first launch. Kernels of different programs may look the same
 * in a trace, so a delay that only a compiler would take counts at any launch. */
#define CLG_SHORTEST_COMPILATION (5 * CLG_MILLISECOND)
#define CLG_CERTAIN_COMPILATION (25 * CLG_MILLISECOND)

/* CPU time is sampled about every 10 ms, so a share needs a span of several samples. */
#define CLG_SHORTEST_SAMPLED (40 * CLG_MILLISECOND)

/* A thread that made no call for so long while another made its last was joining it. */
#define CLG_SHORTEST_JOIN CLG_MILLISECOND

/* NVIDIA holds an enqueue up once about 330 commands are pending. A stall for a command this far
 * ahead is such back pressure, on any driver with a real queue. */
#define CLG_FULL_QUEUE 8

/* Under this share of a core a thread sleeps, and within it of a whole core it works. Samples blur
 * both. */
#define CLG_ASLEEP_SHARE 0.25

/* ---- Gaps ---- */

/* A piece of an idle stretch that is shorter than a slow round trip, or than this part of the
 * stretch, goes to its neighbour. Otherwise each wait would leave three gaps. */
#define CLG_SMALLEST_PIECE (50 * CLG_MICROSECOND)
#define CLG_SMALLEST_PIECE_PART 20

/* A launch that takes longer than this, and than so many usual ones, is not mere latency. */
#define CLG_LONGEST_LAUNCH CLG_MILLISECOND
#define CLG_MOST_USUAL_LAUNCHES 10

/* ---- Waits in loops ---- */

/* More host time after a wait is the program's work, not the wait's overhead. */
#define CLG_LONGEST_TURNAROUND CLG_MILLISECOND

/* A wake-up or launch slower than so many usual round trips is the machine's doing. */
#define CLG_MOST_ROUND_TRIPS 4

/* With so many commands between two waits, a round trip is a few percent even of empty kernels. */
#define CLG_LARGEST_BATCH 128

/* Less host work than this, or than so many round trips, is the overhead of waiting. */
#define CLG_LEAST_HOST_WORK (250 * CLG_MICROSECOND)
#define CLG_LEAST_HOST_WORK_IN_ROUND_TRIPS 3

/* A transfer of this size takes about one round trip over PCIe; smaller ones are mostly overhead.
 */
#define CLG_LARGEST_GATHERED 65536

/* Linux rounds a sleep up by 50 µs, so queries that follow faster than this are not sleeping. Fewer
 * queries than the second are a look, not a loop. */
#define CLG_LONGEST_BUSY_INTERVAL (20 * CLG_MICROSECOND)
#define CLG_FEWEST_POLLS 16

/* ---- Overlap ---- */

/* A second queue costs launches and events, so overlap pays only for commands of this length, and
 * of so many launches. */
#define CLG_SHORTEST_OVERLAPPED (100 * CLG_MICROSECOND)
#define CLG_SHORTEST_OVERLAPPED_IN_LAUNCHES 4

/* ---- Set-up and allocation ---- */

/* One repeated build may be a retry, or a check of a cached binary. */
#define CLG_FEWEST_REBUILDS 2

/* A page fault takes about 1 µs for 4 KiB, and up to eight times that in a virtual machine. A core
 * copies about 10 GB a second. */
#define CLG_FAULT_NS_PER_BYTE 0.25
#define CLG_SLOWEST_FAULT_NS_PER_BYTE 2
#define CLG_COPY_NS_PER_BYTE 0.1

/* glibc's least and greatest mmap threshold: a block under the first seldom needs fresh pages, and
 * one past the second always does. */
#define CLG_SMALLEST_MAPPED (128 << 10)
#define CLG_LARGEST_RECYCLED (32 << 20)

/* ---- Data ---- */

/* Up to the first size, a transfer holds a few values that steer the program. From the second it
 * holds data, whose bytes are not equal by chance. */
#define CLG_LARGEST_SCALARS 256
#define CLG_SMALLEST_DATA 4096

/* Under this size a transfer's fixed cost hides the speed of the host's memory. */
#define CLG_SMALLEST_PINNED (1 << 20)

/* ---- Small commands ---- */

/* Fewer pieces in a row are the fields of a record rather than the rows of an array. */
#define CLG_FEWEST_MERGED 8

/* A timed empty kernel reads as up to 12 µs on an H200. So many cost 3 ms there untraced, about the
 * least that a lead needs. */
#define CLG_LONGEST_TINY (20 * CLG_MICROSECOND)
#define CLG_FEWEST_TINY 500

/* Where hand-overs are slow, as between the cores of a virtual machine, a command's own reading
 * holds about two of them. */
#define CLG_TINY_IN_HANDOFFS 2

/* ---- The sizes of a launch ---- */

/* A GPU's unit hides the latency of its arithmetic with this part of the work-items it can hold. */
#define CLG_FILLING_PART 4

/* A kernel that fills less of its device could be more than twice as fast. From the given length,
 * about 25 launches, the gain would outweigh a second pass that joins the parts. */
#define CLG_LOW_OCCUPANCY 0.4
#define CLG_FULL_OCCUPANCY 0.75 /* little is to be gained above this */
#define CLG_SHORTEST_SPREAD (500 * CLG_MICROSECOND)

/* The preferred multiple of most GPUs, for traces that lack it; and a size that suits nearly all.
 */
#define CLG_USUAL_MULTIPLE 32
#define CLG_GOOD_GROUP_SIZE 128

/* PoCL takes 10 to 25 ns to start a work-group, and cannot vectorize across groups. In groups of
 * over ten times that length, the work itself takes the time. */
#define CLG_LONGEST_CHEAP_GROUP 250

/* A device that works for less than this share of the busiest one's time idles for over a third. */
#define CLG_UNEVEN_SHARE 0.65

/* ---- Builds, spinning and leaks ---- */

/* Compilation is slow from so many times what the driver needs for a program in its cache. */
#define CLG_SLOW_BUILD_IN_CACHED 5

/* A sleep overshoots by about 0.1 ms, so a shorter wait is right to spin. Less CPU time than the
 * second figure is not worth a sleep that must guess the kernel's length. */
#define CLG_SHORTEST_NAP CLG_MILLISECOND
#define CLG_LEAST_SPINNING (250 * CLG_MILLISECOND)

/* Set-up code leaves a few objects behind, and benchmarks keep an event for each of some hundred
 * launches. */
#define CLG_FEWEST_LEAKED 16
#define CLG_FEWEST_LEAKED_EVENTS 256

/* A leak is urgent from about the growth that shows in a process's size. */
#define CLG_MANY_LEAKED 10000
#define CLG_MUCH_LEAKED (16 << 20)

/* ---- The order of findings ---- */

/* CLG_RANK_LOW counts this part of the cost. Then a cost that is nearly all of the run still comes
 * before the least finding. */
#define CLG_LOW_RANK_PART 10

/* ---- Intervals ---- */

/* How far two runs of one program differ on a quiet machine. */
#define CLG_NOISE_PERCENT 15

/* Shares of a saving that the trace cannot vouch for, set so that the pairs of bench-predict fall
 * inside their intervals: latencies that change once waits are gone; commands or threads that
 * compete for memory bandwidth once they run side by side; and effects that the replay only
 * estimates. */
#define CLG_DOUBT_OF_LATENCY 0.1
#define CLG_DOUBT_OF_SHARING 0.15
#define CLG_DOUBT_OF_ESTIMATE (1.0 / 3)

/* How far the cost of timing may be from what was taken out: about 1 of 10 µs on an H200. */
#define CLG_DOUBT_OF_TIMING 0.1

/* Shares of a CPU device's round trip by which that of another run may be shorter, or longer. */
#define CLG_FASTER_SCHEDULING 0.35
#define CLG_SLOWER_SCHEDULING 0.6

/* ---- The cost of timing ---- */

/* Taking the cost out needs a replay and a second graph, so it is done only from this much, and
 * from a share of the time since the first command. The driver's cost is about as large as what a
 * wait loses, so it matters sooner than the recorder's own. */
#define CLG_LEAST_TIMING_COST CLG_MILLISECOND
#define CLG_NOTABLE_DRIVER_SHARE 0.01
#define CLG_NOTABLE_RECORDER_SHARE 0.05

/* A call takes the recorder under 1 µs. More of its time went into rare work, such as hashing. */
#define CLG_MOST_OWN_TIME_OF_CALL (2 * CLG_MICROSECOND)

/* ---- Warnings ---- */

/* From this share of the working time, timing has slowed a run noticeably. */
#define CLG_DISTORTING_PERCENT 10

/* The machine was too busy if the program's threads waited for a core for this share of its working
 * time, while they used under the second share of a CPU device's cores. On two idle cores PoCL's
 * threads together wait at most 0.9 times as long as they run; beside busy loops, 1.05 to 2.6
 * times. */
#define CLG_BUSY_MACHINE_SHARE 0.4
#define CLG_OWN_LOAD_SHARE 0.7

/* A clock error of several round trips makes the latencies meaningless. */
#define CLG_NOTABLE_CLOCK_ERROR (100 * CLG_MICROSECOND)

/* ---- Bounds on work ---- */

/* How many calls or short commands a rule looks past, from one instance. This keeps the analysis
 * linear; a loop body seldom has more. */
#define CLG_MOST_CALLS_BETWEEN 64
#define CLG_MOST_SHORT_BETWEEN 8

/* How many of a command's memory objects a rule examines, and how many cells a replay follows
 * before it takes the command to touch everything. */
#define CLG_MOST_USES 32
#define CLG_MOST_CELLS_FOLLOWED 128

/* Each candidate costs a replay, about 0.1 s for a million calls. A rule's candidates are tried
 * largest first, until so many have saved too little. */
#define CLG_MOST_FUTILE_REPLAYS 8
