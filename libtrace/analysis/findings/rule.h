/* What a rule is, and what it has to work with.
 *
 * A rule reports instances of its fault to a collector, each with the time it seems to lose and
 * the remedy for it, and tells the collector what it could not see. The collector groups the
 * instances into candidates. A candidate whose replay saves enough becomes a finding, which the
 * rule then puts into words. For a lead, the replay makes the cost vanish, and so measures it. */
#pragma once

#include "libtrace/analysis/findings/interval.h"
#include "libtrace/analysis/findings/places.h"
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
    const ClgTime *mean_ns;      /* for each shape: the mean length of its commands with times */
    const uint8_t *lasting;      /* a bit for each command of at least CLG_SHORTEST_OVERLAPPED */
    uint32_t n_untimed;          /* commands that ran, and whose real times the rules cannot use */
} ClgScene;

static inline bool clg_scene_is_removed(const ClgScene *scene, ClgIndex call)
{
    return clg_changes_omit(&scene->fixed, call);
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
    ClgRemedyKind remedy; /* the most cautious of the instances', which then serves for all */
    bool is_conditional;
} ClgTally;

typedef struct ClgCollector ClgCollector;

/* Adds an instance, with the remedy for its call. Instances come in order of time, forwards or
 * backwards. Places with different remedies are never one finding. Returns false for a repeat, and
 * for a call that is left out. */
bool clg_collector_add(ClgCollector *collector, ClgIndex call, ClgTime loss_ns,
                       ClgRemedyKind remedy);

/* The same for an instance whose fix needs a condition. Its place is kept apart from the others,
 * so that they can be a finding without one. */
bool clg_collector_add_conditional(ClgCollector *collector, ClgIndex call, ClgTime loss_ns,
                                   ClgRemedyKind remedy);

/* Adds to the loss of an instance. */
void clg_collector_add_loss(ClgCollector *collector, ClgIndex instance, ClgTime loss_ns);

/* The instance counts, but the remedy leaves its call as it is. */
void clg_collector_spare(ClgCollector *collector, ClgIndex instance);

/* These add to the fix of an instance: a remedy at another call, or an effect of its remedies. */
void clg_collector_change(ClgCollector *collector, ClgIndex instance, ClgIndex call,
                          ClgRemedyKind remedy);
void clg_collector_expect(ClgCollector *collector, ClgIndex instance, ClgIndex call,
                          ClgExpectation expectation, ClgTime ns);

/* A rule is checked unless it calls this with a share above 0. The largest share is kept, and its
 * reason is a clause: "the trace has no CPU samples for 3 waits". */
void clg_collector_cannot_see(ClgCollector *collector, double share, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The same for a count, with a reason such as "the trace has no times for 3 of its 9 commands". */
void clg_collector_miss(ClgCollector *collector, uint32_t n_unseen, uint32_t n_all,
                        const char *lack, const char *noun);

/* For a rule that needs the commands' real times, before it adds any instance. Leaves out the
 * processes whose times are estimated, and notes what that hides. */
void clg_collector_require_times(ClgCollector *collector);

/* For a rule that needs what format 1 did not record. */
void clg_collector_require_format_2(ClgCollector *collector);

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
    const char *assurance; /* ends the advice if there is no condition in the end; or NULL */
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

/* A rule with several forms has one of these for each form, all with the same name. */
typedef struct {
    const char *name;
    const char *title; /* the fault in a few plain words */
    ClgFamily family;
    bool is_lead;
    /* The lead explains the same time as later findings, for the case that their conditions fail.
     * So those are replayed without its fix, and it has their threshold. */
    bool is_alternative;
    const char *second_title; /* of such a lead, where it follows a finding of the same line */
    bool is_examined;         /* its faults come from a kernel's replay, so it adds no instance */
    ClgMeasure measure;
    ClgRank rank;
    unsigned parts; /* as in ClgFinding */
    ClgJoin join;
    ClgLossShape loss_shape;
    /* If set, the message ends with the mean: "Each wait costs about 30 µs." A rule gives no mean
     * itself, as only the finding's final figure divided by its count is sure to add up. */
    const char *instance_noun;
    bool blames_host_code; /* `explain` sets the frame and the stack, which are of no call */
    void (*collect)(const ClgScene *scene, ClgCollector *collector);
    bool (*admits)(const ClgScene *scene, const ClgTally *tally); /* optional */
    void (*widen)(const ClgDraft *draft,
                  ClgInterval *interval); /* optional; runs before `explain` */
    void (*explain)(ClgDraft *draft);     /* also sets the parameters of the remedies */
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

/* Advice names OpenCL's C functions, and is translated into the API that the program uses. */
void clg_draft_conclude(ClgDraft *draft, const char *message, const char *advice);
/* Makes the finding conditional on a clause that follows "if": "the host does not read it". */
void clg_draft_require(ClgDraft *draft, ClgConditionKinds kind, const char *clause);
void clg_draft_add_evidence(ClgDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* How many calls the remedies of a kind change. */
uint32_t clg_draft_count_changed(const ClgDraft *draft, ClgRemedyKind kind);

/* Changes the kind of the finding's remedies to a more exact one. Both kinds must be replayed in
 * the same way. */
void clg_draft_refine(ClgDraft *draft, ClgRemedyKind from, ClgRemedyKind to);

static inline const char *clg_draft_function(const ClgDraft *draft)
{
    return clg_call_site(draft->scene->model, draft->total.example)->function;
}
