/* The constants that several files of the analysis share. One that a single file uses stands in
 * that file, and facts about drivers are in drivers/traits.c. */
#pragma once

#include "libtrace/model/model.h"

#define CLG_MICROSECOND ((ClgTime)1000)
#define CLG_MILLISECOND ((ClgTime)1000000)
#define CLG_SECOND ((ClgTime)1000000000)

/* ---- What is worth reporting ---- */

/* A fix must save at least this. Two runs of one program differ by more. */
#define CLG_LEAST_SAVING (2 * CLG_MILLISECOND)

/* A lead promises no gain, so it must cost this many times what a fix must save. */
#define CLG_LEAD_FACTOR 2

/* What takes a tenth of the time is large enough to need an explanation. */
#define CLG_LARGE_PART 10

/* A loop has at least this many rounds. Set-up code often runs two or three times. */
#define CLG_SHORTEST_LOOP 4

/* A burst is at most a quarter of its run. A fix must save a larger share of it than of a run, as
 * there are many bursts to choose from. */
#define CLG_BURSTS_IN_RUN 4
#define CLG_PERCENT_OF_BURST 10

/* When the trace of a running program ends, a call that has been open for this long is stuck. */
#define CLG_SHORTEST_LIVE_HANG CLG_SECOND

/* A step that exceeds the median by less than this may only have had a slow wake-up. */
#define CLG_LEAST_STEP_EXCESS (200 * CLG_MICROSECOND)

/* A smaller piece of a gap joins its neighbour. Otherwise each wait would leave three gaps. */
#define CLG_SMALLEST_PIECE (50 * CLG_MICROSECOND)

/* The recorder's own time matters if it is as large a share as a finding needs. */
#define CLG_NOTABLE_RECORDER_SHARE 0.05

/* ---- Latencies ---- */

/* These serve where a trace has no example. A round trip takes 12 to 28 µs on PoCL and NVIDIA. */
#define CLG_DEFAULT_LAUNCH (15 * CLG_MICROSECOND)
#define CLG_DEFAULT_HANDOFF (2 * CLG_MICROSECOND)
#define CLG_DEFAULT_WAKE (10 * CLG_MICROSECOND)

/* A wait that finds its commands done only takes a lock. */
#define CLG_IDLE_WAIT CLG_MICROSECOND

/* An enqueue takes 2 to 16 µs on PoCL and NVIDIA. One that takes this long did more than launch. */
#define CLG_SHORTEST_STALL (50 * CLG_MICROSECOND)

/* A launch or a wake-up that takes longer than this is not mere latency. */
#define CLG_LONGEST_LAUNCH CLG_MILLISECOND

/* A delay of more than this many usual round trips is not the cost of a wait. */
#define CLG_MOST_ROUND_TRIPS 4

/* ---- Threads ---- */

/* A thread that shares its cores with a CPU device's kernels may get none for this long. */
#define CLG_LONGEST_PREEMPTION (50 * CLG_MILLISECOND)

/* CPU time is sampled about every 10 ms, so a thread's share of a core needs a span this long. */
#define CLG_SHORTEST_SAMPLED (40 * CLG_MILLISECOND)

/* Samples blur a thread's share of a core by this much, both near 0 and near 1. */
#define CLG_ASLEEP_SHARE 0.25

/* ---- Commands ---- */

/* With more commands than this between two waits, the wait costs a few percent at most. */
#define CLG_LARGEST_BATCH 128

/* A second queue costs launches and events, so overlap pays only for commands of this length. */
#define CLG_SHORTEST_OVERLAPPED (100 * CLG_MICROSECOND)

/* A command this short is mostly overhead. On an H200, an empty kernel measures up to 12 µs. */
#define CLG_LONGEST_TINY (20 * CLG_MICROSECOND)

/* A GPU's compute unit hides the latency of its arithmetic with a quarter of the work-items that it
 * can hold. */
#define CLG_FILLING_PART 4

/* A kernel that fills less than this share of its device could be more than twice as fast. */
#define CLG_LOW_OCCUPANCY 0.4

/* ---- Transfers and memory ---- */

/* A transfer of up to this size holds a few values that steer the program, and not its data. */
#define CLG_LARGEST_SCALARS 256

/* A transfer of this size takes about one round trip over PCIe, so a smaller one is mostly
 * overhead, and worth gathering with others. */
#define CLG_LARGEST_GATHERED 65536

/* A core copies about 10 GB a second. */
#define CLG_COPY_NS_PER_BYTE 0.1

/* This is glibc's greatest mmap threshold. A larger block always needs fresh pages. */
#define CLG_LARGEST_RECYCLED (32 << 20)

/* ---- Intervals ---- */

/* These shares of a saving are in doubt, and are set so that the pairs of bench-predict fall inside
 * their intervals. The first is for work that will compete for memory bandwidth once it runs side
 * by side. The second is for an effect that a rule only estimates. */
#define CLG_DOUBT_OF_SHARING 0.15
#define CLG_DOUBT_OF_ESTIMATE (1.0 / 3)

/* ---- Bounds that keep the analysis linear ---- */

/* From one instance, a rule looks past at most this many calls, or short commands. */
#define CLG_MOST_CALLS_BETWEEN 64
#define CLG_MOST_SHORT_BETWEEN 8

/* A rule examines at most this many of a command's memory objects. */
#define CLG_MOST_USES 32

/* A command that uses more cells of storage than this is taken to touch everything. */
#define CLG_MOST_CELLS_FOLLOWED 128
