/* What a rule has reported, until it is grouped into candidates. */
#pragma once

#include "libtrace/analysis/findings/collector.h"

typedef struct {
    ClgIndex call;
    ClgRemedyKind remedy;
} ClgFurtherChange;

/* A place's sort is its remedy and whether it needs a condition. Places of different sorts are
 * never joined into one finding. */
enum { CLG_N_SORTS = 2 * CLG_N_REMEDY_KINDS };

static inline unsigned clg_tally_sort(const ClgTally *tally)
{
    return 2U * tally->remedy + tally->is_conditional;
}

/* What was collected at one place. */
typedef struct {
    ClgTally tally;
    ClgIndex leader; /* the parent in a union-find forest of places; a root is its own */
    ClgTime group_loss_ns;
    unsigned group_sort;
    GArray *changes; /* ClgFurtherChange, or NULL */
    ClgEffect *effects;
    uint32_t n_effects;
    ClgCandidate *candidate;
} ClgEntry;

struct ClgCollector {
    const ClgScene *scene;
    const ClgRule *rule;
    uint8_t *instances; /* a bit for each call */
    uint8_t *spared;    /* the same, for instances that the remedy leaves alone */
    uint32_t n_instances;
    ClgIndex last_site; /* of the last instance */
    bool needs_times;
    ClgEntry *entries;                 /* for each place */
    ClgIndex *last_place[CLG_N_SORTS]; /* for each loop or process; NULL until needed */
    ClgMinorFault *minor;
    ClgLossCurve *curve;
    ClgCoverage *coverage;
};

ClgIndex clg_entry_find_leader(ClgEntry *entries, ClgIndex place);
