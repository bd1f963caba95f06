/* What a rule is, and what it has to work with.
 *
 * A rule reports instances of its fault to a collector, each with the time it seems to lose and
 * the edits that would fix it. The collector groups them into candidates. A candidate whose
 * replay saves enough becomes a finding, which the rule then puts into words. */
#pragma once

#include "libtrace/analysis/findings/places.h"
#include "libtrace/analysis/findings/range.h"
#include "libtrace/analysis/graph/storage.h"
#include "libtrace/analysis/replay/fix.h"

/* The trace as rules see it. */
typedef struct {
    const ClgModel *model;
    const ClgGraph *graph;
    const ClgStorage *storage;
    const ClgPlaces *places;
    ClgChanges fixed;         /* by the findings so far */
    const uint8_t *estimated; /* a bit for each process with estimated times, or NULL */
} ClgScene;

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

/* Adds to the fix of an instance. */
void clg_collector_edit(ClgCollector *collector, ClgIndex instance, ClgEdit edit);

/* A finding on its way to being worded. Its instances, fix, saving and blame are set. */
typedef struct {
    const ClgScene *scene;
    ClgFinding *finding;
    ClgTally total; /* over its places; the example is at the blamed one */
    uint32_t n_places;
    const uint32_t *site_counts; /* its instances at each site */
    unsigned doubts;             /* ClgDoubts, once the range is known */
    GPtrArray *evidence;
    GPtrArray *scraps; /* strings that live as long as the draft */
} ClgDraft;

typedef enum {
    CLG_JOIN_LOOPS,     /* places that take turns on a thread are one finding */
    CLG_JOIN_PROCESSES, /* all places in a process are */
} ClgJoin;

typedef struct {
    const char *name;
    ClgFamily family;
    ClgJoin join;
    ClgActions instance_actions;
    ClgLossShape loss_shape;
    bool needs_timestamps;
    bool loses_cpu_time; /* the threshold applies to the loss, not to the saving */
    void (*collect)(const ClgScene *scene, ClgCollector *collector);
    bool (*admits)(const ClgScene *scene, const ClgTally *tally); /* optional */
    void (*widen)(const ClgDraft *draft, ClgRange *range); /* optional; runs before `explain` */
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

void clg_draft_conclude(ClgDraft *draft, const char *message, const char *advice);
void clg_draft_add_evidence(ClgDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const char *clg_draft_function(const ClgDraft *draft)
{
    return clg_call_site(draft->scene->model, draft->total.example)->function;
}
