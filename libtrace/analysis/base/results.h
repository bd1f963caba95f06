/* What the analysis finds out. Its steps fill these in, and analysis.h runs the steps. */
#pragma once

#include "libtrace/analysis/base/remedy.h"
#include "libtrace/model/span.h"

typedef enum {
    CLG_CAUSE_HOST_WAITING,
    CLG_CAUSE_HOST_COMPUTING,
    CLG_CAUSE_NOT_FLUSHED,
    CLG_CAUSE_DEPENDENCY,
    CLG_CAUSE_QUEUE_ORDER,
    CLG_CAUSE_LAUNCH_LATENCY,
    CLG_CAUSE_HELD_BY_RUNTIME,
    CLG_CAUSE_UNKNOWN,
    CLG_CAUSE_TIMING,
    CLG_N_CAUSES,
} ClgCause;

const char *clg_cause_name(ClgCause cause);  /* as in SQL and JSON: "host-waiting" */
const char *clg_cause_words(ClgCause cause); /* "the host was waiting" */

/* What a thread of the program does. The first are the states of a thread outside OpenCL. */
typedef enum {
    CLG_DOING_RUNNING = CLG_THREAD_RUNNING,
    CLG_DOING_RUNNABLE = CLG_THREAD_RUNNABLE,
    CLG_DOING_SLEEPING = CLG_THREAD_SLEEPING,
    CLG_DOING_IO = CLG_THREAD_IO,
    CLG_DOING_STOPPED = CLG_THREAD_STOPPED,
    CLG_DOING_UNKNOWN, /* outside OpenCL, and no sample tells more */
    CLG_DOING_BUILDING,
    CLG_DOING_CALLING,
    CLG_DOING_WAITING, /* in a call that was asked to wait for a device */
    CLG_N_DOINGS,
} ClgDoing;

const char *clg_doing_name(ClgDoing doing);  /* as in SQL and JSON: "runnable"; NULL if unknown */
const char *clg_doing_words(ClgDoing doing); /* "waiting for a core" */

/* An idle stretch with one cause. */
typedef struct {
    ClgTime begin_ns;
    ClgTime end_ns;
    ClgIndex call;  /* the call behind it, or CLG_NONE */
    uint8_t cause;  /* ClgCause */
    uint8_t detail; /* ClgDoing: what the host did in most of a CLG_CAUSE_HOST_COMPUTING gap, or
                       building where the runtime held a kernel to compile it; else unknown */
} ClgGap;

static inline ClgTime clg_gap_length(const ClgGap *gap)
{
    return gap->end_ns - gap->begin_ns;
}

static inline bool clg_gaps_are_alike(const ClgGap *a, const ClgGap *b)
{
    return a->cause == b->cause && a->detail == b->detail;
}

/* "the host was sleeping": as clg_cause_words, with any detail. */
const char *clg_gap_words(const ClgGap *gap);

/* How a queue or a device spent the time from its first enqueue to its last command's end. Busy
 * time, gaps and blanks tile that span, which is empty if no command has times. */
typedef struct {
    ClgTime begin_ns;
    ClgTime end_ns;
    ClgTime busy_ns;       /* at least one command ran */
    ClgTime overlapped_ns; /* at least two did */
    uint32_t most_at_once;
    uint32_t n_commands;
    ClgTime idle_ns[CLG_N_CAUSES];
    ClgTime longest_gap_ns[CLG_N_CAUSES];
    uint32_t n_gaps_by_cause[CLG_N_CAUSES];
    ClgTime host_ns[CLG_N_DOINGS]; /* the gaps of CLG_CAUSE_HOST_COMPUTING, by detail */
    const ClgGap *gaps;            /* in order */
    uint32_t n_gaps;
    ClgIndex longest_gap; /* the first such, if there is any */
    uint32_t n_blanks;
    ClgSpan *blanks; /* would be gaps, but hold a pause, so commands may have run unseen */
    ClgTime blank_ns;
    ClgSpan *compilations; /* of kernels at their launch, in the order of their ends */
    uint32_t n_compilations;
} ClgActivity;

static inline ClgTime clg_activity_span(const ClgActivity *activity)
{
    return activity->end_ns - activity->begin_ns - activity->blank_ns;
}

static inline ClgTime clg_activity_idle(const ClgActivity *activity)
{
    return clg_activity_span(activity) - activity->busy_ns;
}

/* Two queues that ran commands at the same time, or could have. */
typedef struct {
    ClgIndex first_queue;
    ClgIndex second_queue;
    ClgTime overlapped_ns;
} ClgQueueOverlap;

typedef enum {
    CLG_PART_STARTUP,
    CLG_PART_COMPILATION,
    CLG_PART_KERNELS,
    CLG_PART_TRANSFERS,
    CLG_PART_LATENCY,
    CLG_PART_HOST_WORK,
    CLG_PART_TEARDOWN,
    CLG_PART_STOPPED,
    CLG_PART_NOT_RECORDED,
    CLG_PART_TIMING, /* what recording and timing added; the other parts are without it */
    CLG_N_PARTS,
} ClgPart;

#define CLG_PART_BIT(name) (1U << CLG_PART_##name)

/* Kernels, transfers, latency and host work. */
static inline ClgTime clg_working_time(const ClgTime part_ns[CLG_N_PARTS])
{
    return part_ns[CLG_PART_KERNELS] + part_ns[CLG_PART_TRANSFERS] + part_ns[CLG_PART_LATENCY] +
           part_ns[CLG_PART_HOST_WORK];
}

/* The time in which the program was stopped or not recorded. The rules do not see it. */
static inline ClgTime clg_left_out_time(const ClgTime part_ns[CLG_N_PARTS])
{
    return part_ns[CLG_PART_STOPPED] + part_ns[CLG_PART_NOT_RECORDED];
}

const char *clg_part_name(ClgPart part);  /* as in SQL and JSON: "host_work" */
const char *clg_part_words(ClgPart part); /* "host work, device idle" */

/* Where the time in the blocking calls of one site went. The three add up to that time. */
typedef struct {
    ClgTime earlier_work_ns;
    ClgTime own_transfer_ns;
    ClgTime wake_up_ns;
} ClgBlockedSplit;

typedef struct {
    ClgTime cpu_ns;
    /* The part of it used while a command of its process ran; CLG_NO_TIME without device times. */
    ClgTime beside_device_ns;
} ClgThreadUse;

/* The time that devices idled for want of a command while one line of the program's own code was in
 * one state. */
typedef struct {
    ClgIndex frame; /* the line; CLG_NONE if no stack shows it, and then the two sites bound it */
    ClgIndex stack; /* the one that reached the line for longest, or CLG_NONE */
    ClgIndex site_before; /* of the calls around most of it; either may be CLG_NONE */
    ClgIndex site_after;
    ClgIndex thread;
    ClgDoing doing;
    ClgPart part;   /* start-up, teardown, or host work for all between */
    bool is_pacing; /* a sleep for a set time, with no other thread at work */
    bool is_helper; /* the thread that enqueues was waiting for this one */
    ClgTime idle_ns;
    const char *callee; /* the library or OpenCL function that most of the time is in, or NULL */
} ClgIdleCode;

/* The chain of calls and commands that set the length of the run. */
typedef struct {
    uint8_t *command_bits; /* read with clg_bit_is_set */
    uint8_t *call_bits;
    uint32_t n_commands;
    ClgTime part_ns[CLG_N_PARTS];
} ClgCriticalPath;

static inline bool clg_bit_is_set(const uint8_t *bits, ClgIndex index)
{
    return (bits[index / 8] >> (index % 8)) & 1U;
}

typedef enum {
    CLG_FAMILY_WAITING,       /* overhead of waits in a loop */
    CLG_FAMILY_SERIALIZATION, /* work that took turns and need not have */
    CLG_FAMILY_NEEDLESS,      /* transfers that move nothing new */
    CLG_FAMILY_OTHER,
} ClgFamily;

/* Where a finding or a lead stands among the others. */
typedef enum {
    CLG_RANK_BY_TIME,
    CLG_RANK_LOW,     /* it happens once, or is the overhead that remains in any tight loop */
    CLG_RANK_URGENT,  /* a leak, which costs no time but can crash a long run */
    CLG_RANK_CACHED,  /* the driver's cache may spare the next run this cost */
    CLG_RANK_ASIDE,   /* it gains no wall time, or too little for its conditions */
    CLG_RANK_REFUTED, /* a trial showed that its fix gains nothing, or is wrong */
} ClgRank;

typedef struct ClgFix ClgFix;

/* A finding, whose fix is known and was replayed; or a lead, which only measures a cost. */
typedef struct {
    const char *rule; /* "wait-in-loop" */
    ClgFamily family;
    bool is_lead;
    unsigned parts; /* the CLG_PART_BITs of the time that it is about */
    ClgIndex site;  /* one of the sites behind it, for the function */
    ClgIndex frame; /* the frame to blame, or CLG_NONE */
    uint32_t count;

    /* These are 0 for a lead. `saving_ns` is what the fix saves on top of the earlier findings'
     * fixes, so these savings add up. `alone_ns` is what it saves with no other fix, and is the one
     * shown. */
    ClgTime saving_ns, saving_low_ns, saving_high_ns;
    ClgTime alone_ns, alone_low_ns, alone_high_ns;
    char *condition; /* a sentence that must hold for the fix to be right; NULL if it is safe */
    uint32_t n_conditions;    /* its clauses */
    unsigned condition_kinds; /* ClgConditionKinds */

    /* Of a lead: its cost beyond what findings and earlier leads account for. */
    ClgTime cost_ns;
    const char *title; /* in place of the rule's; or NULL */
    char *cost;        /* in words: "144 ms", "590 ms of CPU time", "240 MiB" */

    ClgTime own_ns; /* the wall time that no other finding shares; it decides the rank */
    ClgRank rank;
    ClgIndex stack;    /* one that reaches `frame` */
    ClgIndex burst[2]; /* the first and last call of a stretch that it dominates, or CLG_NONE */
    char *message;
    char *advice;
    char **evidence;     /* sentences, NULL-terminated */
    ClgIndex *instances; /* `count` calls, in order; clg_finding_instance_span places each */
    uint32_t typical;    /* in `instances` */
    ClgIndex *commands;  /* those involved, in order */
    uint32_t n_commands;
    ClgIndex *processes; /* those it occurs in */
    uint32_t n_processes;
    const ClgKernelLine *kernel_line; /* the text of `frame`, if that is in a kernel; else NULL */
    const ClgTrial *trial; /* the one that speaks for it, or NULL; a faster one gives its savings */
    GArray *remedies;      /* ClgRemedy, for CLG_FOR_REMEDIES; empty if no change is known */
    ClgFix *fix;           /* for clg_replay_finding */
} ClgFinding;

/* The time that front ends show: a lead's cost, or what the fix saves alone. If it saves nothing
 * alone, that is what it saves after the other fixes. */
static inline ClgTime clg_finding_figure(const ClgFinding *finding)
{
    if (finding->is_lead)
        return finding->cost_ns;
    return finding->alone_ns > 0 ? finding->alone_ns : finding->saving_ns;
}

/* A fault that a rule saw, and that is too small to be a finding or a lead. */
typedef struct {
    const char *rule;
    ClgIndex call; /* its worst instance */
    uint32_t count;
    ClgTime most_ns; /* what it costs at most */
} ClgMinorFault;

/* What a rule checked. It finds nothing in what it could not see, so there may be more there. */
typedef struct {
    const char *rule;
    char *reason;        /* why it was not checked in full, as a clause; NULL if it was checked */
    double unseen_share; /* of what it looks at, from 0 to 1 */
} ClgCoverage;

/* A call that never returned, or that had long been open when the trace ended. */
typedef struct {
    ClgIndex call;
    char *waited_for; /* in words, or NULL if it is no wait */
} ClgStuckCall;

/* How far the trace can be trusted. */
typedef struct {
    ClgTime clock_error_ns; /* the worst device's, or CLG_NO_TIME */
    uint32_t n_by_state[CLG_N_STATES];
    uint64_t lost_calls;
    bool from_host_calls;     /* timestamps were unusable, so findings rest on host calls alone */
    bool any_from_host_calls; /* ... in at least one process */
    bool distorted;           /* timing the commands has slowed the run noticeably */
    ClgTime distortion_ns;    /* ... by about this much */
    bool machine_was_busy;    /* the program often waited for a core that others held */
    char **warnings;          /* the above and more in sentences, NULL-terminated */
} ClgTrust;

typedef struct {
    const ClgModel *model;
    ClgTime wall_ns;
    ClgTime part_ns[CLG_N_PARTS];            /* adds up to wall_ns */
    ClgTime (*process_part_ns)[CLG_N_PARTS]; /* for each process; adds up to its lifetime */
    ClgActivity *queues;                     /* for each queue */
    ClgActivity *devices;                    /* for each device */
    ClgQueueOverlap *overlaps;
    uint32_t n_overlaps;
    ClgTime *shape_ns;        /* for each shape: the sum of its commands' lengths */
    ClgBlockedSplit *blocked; /* for each site */
    ClgThreadUse *threads;    /* for each thread */
    ClgIdleCode *idle_code;   /* by line, outside OpenCL calls; largest first */
    uint32_t n_idle_code;
    GArray *idle_stacks; /* of ClgIdleCode: the same by stack, and inside calls too */
    struct ClgHost *host;
    ClgCriticalPath critical_path;
    ClgFinding *findings; /* the findings and then the leads, each in the order of `ranking` */
    uint32_t n_findings;
    uint32_t n_leads;
    const ClgFinding **ranking;  /* all of them, the one to look at first, first */
    ClgMinorFault *minor_faults; /* largest first */
    uint32_t n_minor_faults;
    ClgCoverage *coverage; /* for each of clg_rule_names */
    ClgStuckCall *stuck_calls;
    uint32_t n_stuck_calls;
    ClgTrust trust;
    bool is_eager;            /* see clg_analysis_new_eager */
    ClgIndex *covering_waits; /* read with clg_analysis_covering_wait */
    GPtrArray *owned;         /* blocks that the above point into */
} ClgAnalysis;

static inline const ClgFinding *clg_analysis_leads(const ClgAnalysis *analysis)
{
    return analysis->findings + analysis->n_findings;
}

/* The largest line of the gaps between commands, or NULL. */
static inline const ClgIdleCode *clg_largest_gap_code(const ClgAnalysis *analysis)
{
    for (uint32_t i = 0; i < analysis->n_idle_code; i++) {
        if (analysis->idle_code[i].part == CLG_PART_HOST_WORK)
            return &analysis->idle_code[i];
    }
    return NULL;
}

static inline uint32_t clg_analysis_count_ranked(const ClgAnalysis *analysis)
{
    return analysis->n_findings + analysis->n_leads;
}

/* The run as it would have gone, index for index with the model. */
typedef struct {
    ClgSpan *calls;    /* a call that the fix removes has no length */
    ClgSpan *commands; /* start and end; CLG_NO_TIME where the model has none */
    ClgTime wall_ns;
} ClgReplay;
