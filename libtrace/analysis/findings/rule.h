/* What a rule is, and what it has to work with.
 *
 * A rule reports instances of its fault to a collector, each with the time it seems to lose and
 * the edits that would fix it. The collector groups them into candidates. A candidate whose
 * replay saves enough becomes a finding, which the rule then puts into words. For a lead, the
 * edits make the cost vanish, and the replay measures how much of the run it is. */
#pragma once

#include "libtrace/analysis/findings/places.h"
#include "libtrace/analysis/findings/range.h"
#include "libtrace/analysis/graph/repeats.h"
#include "libtrace/analysis/graph/storage.h"
#include "libtrace/analysis/replay/fix.h"

/* The trace as rules see it. */
typedef struct {
    const ClgModel *model;
    const ClgGraph *graph;
    const ClgStorage *storage;
    const ClgPlaces *places;
    const ClgLoopMap *loops;
    ClgChanges fixed;            /* by the findings so far */
    const uint8_t *estimated;    /* a bit for each process with estimated times, or NULL */
    const ClgRepeat *repeats;    /* for each transfer; NULL if the trace has none */
    const ClgAnalysis *accounts; /* with the split of time, and the trust in the trace */
    ClgSpan burst;               /* if it has a length, only instances in it are collected */
} ClgScene;

static inline bool clg_scene_is_removed(const ClgScene *scene, ClgIndex call)
{
    return clg_changes_for(&scene->fixed, call) & CLG_DO_OMIT;
}

static inline bool clg_scene_is_estimated(const ClgScene *scene, ClgIndex call)
{
    return scene->estimated != NULL &&
           clg_bit_is_set(scene->estimated, clg_process_of_call(scene->model, call));
}

/* Whether an earlier finding's fix has dealt with the call. */
static inline bool clg_scene_is_claimed(const ClgScene *scene, ClgIndex call)
{
    return clg_changes_for(&scene->fixed, call) != 0;
}

/* The instances at one place. */
typedef struct {
    uint32_t count;
    ClgTime loss_ns;
    ClgIndex example; /* the instance that lost most */
    ClgTime example_loss_ns;
    bool needs_care; /* the fix depends on what the host does; never grouped with the others */
} ClgTally;

typedef struct ClgCollector ClgCollector;

/* Instances come in order of time, forwards or backwards. Returns false for a repeat, and where
 * the rule lacks the timestamps it needs. */
bool clg_collector_add(ClgCollector *collector, ClgIndex call, ClgTime loss_ns, bool needs_care);

/* Adds to the loss of an instance. */
void clg_collector_add_loss(ClgCollector *collector, ClgIndex instance, ClgTime loss_ns);

/* Adds to the fix of an instance. */
void clg_collector_edit(ClgCollector *collector, ClgIndex instance, ClgEdit edit);

/* A finding on its way to being worded. Its instances, fix, saving and blame are set. */
typedef struct {
    const ClgScene *scene;
    ClgFinding *finding;
    ClgTally total; /* over its places; the example is at the blamed one */
    uint32_t n_places;
    const ClgChanges *changes;   /* its fix alone */
    const uint32_t *site_counts; /* its instances at each site */
    unsigned doubts;             /* ClgDoubts, once the interval is known */
    GPtrArray *conditions;
    GPtrArray *evidence;
    GPtrArray *scraps; /* strings that live as long as the draft */
} ClgDraft;

typedef enum {
    CLG_JOIN_LOOPS,     /* the places of a loop are one finding */
    CLG_JOIN_PROCESSES, /* all places in a process are */
} ClgJoin;

#define CLG_OVERLAP_PARTS                                                                          \
    (CLG_PART_BIT(KERNELS) | CLG_PART_BIT(TRANSFERS) | CLG_PART_BIT(HOST_WORK) |                   \
     CLG_PART_BIT(LATENCY))

/* What the threshold applies to. */
typedef enum {
    CLG_MEASURE_REPLAY,   /* the wall time that a replay with the edits saves */
    CLG_MEASURE_LOSS,     /* the instances' loss, which is wall time */
    CLG_MEASURE_CPU_TIME, /* their loss, which is CPU time */
    CLG_MEASURE_NOTHING,  /* the rule has a threshold of its own, and words the cost itself */
} ClgMeasure;

/* Several of these may have one name, if the rule has several forms. */
typedef struct {
    const char *name;
    ClgFamily family;
    bool is_lead;
    /* The lead explains the same time as later findings, for the case that their conditions fail.
     * So those are replayed without its fix. */
    bool is_alternative;
    ClgMeasure measure;
    ClgRank rank;
    unsigned parts; /* as in ClgFinding */
    ClgJoin join;
    ClgActions instance_actions;
    ClgLossShape loss_shape;
    bool blames_host_code; /* `explain` sets the frame and the stack, which are of no call */
    bool needs_timestamps;
    bool needs_contents;
    bool needs_format_2;
    void (*collect)(const ClgScene *scene, ClgCollector *collector);
    bool (*admits)(const ClgScene *scene, const ClgTally *tally); /* optional */
    void (*widen)(const ClgDraft *draft,
                  ClgInterval *interval); /* optional; runs before `explain` */
    void (*explain)(ClgDraft *draft);
} ClgRule;

/* Words for a draft. Results live as long as it does. */
const char *clg_say(ClgDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *clg_say_duration(ClgDraft *draft, ClgTime ns);
const char *clg_say_bytes(ClgDraft *draft, uint64_t bytes);
const char *clg_say_count(ClgDraft *draft, uint64_t count, const char *one, const char *many);
const char *clg_say_line(ClgDraft *draft, ClgIndex call);       /* "solver.c:42" */
const char *clg_say_call(ClgDraft *draft, ClgIndex call);       /* "clFinish at solver.c:42" */
const char *clg_say_command(ClgDraft *draft, ClgIndex command); /* "kernel step", "read buffer" */
const char *clg_say_device(ClgDraft *draft, ClgIndex command);
const char *clg_say_where(ClgDraft *draft); /* "here", "here (and in 2 more places)" */
const char *clg_say_times(ClgDraft *draft, uint64_t count); /* "once", "20 times" */
const char *clg_say_mean_loss(ClgDraft *draft);
const char *clg_say_loss_each(ClgDraft *draft); /* "5.00 ms", "about 5.00 ms each" */

/* Advice names OpenCL's C functions, and is translated into the API that the program uses. */
void clg_draft_conclude(ClgDraft *draft, const char *message, const char *advice);
/* Makes the finding conditional on a clause that follows "if": "the host does not read it". */
void clg_draft_require(ClgDraft *draft, const char *clause);
void clg_draft_add_evidence(ClgDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const char *clg_draft_function(const ClgDraft *draft)
{
    return clg_call_site(draft->scene->model, draft->total.example)->function;
}
