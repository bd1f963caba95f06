/* What changed between two traces. Arrays of two hold the earlier trace's value, then the later's.
 */
#pragma once

#include "libtrace/compare/noise.h"
#include "libtrace/summary/summary.h"

enum { CLG_BEFORE, CLG_AFTER };

typedef struct {
    const ClgGroup *groups[2]; /* one may be NULL */
    ClgChange change;
    ClgTime change_ns; /* of the total; CLG_NO_TIME if a side has members but no times */
} ClgGroupPair;

typedef struct {
    ClgGroupPair *pairs; /* largest change first */
    uint32_t n_pairs;
} ClgGroupPairs;

typedef struct {
    const ClgFinding *findings[2]; /* one may be NULL */
    const char *blind_spot;        /* why the run that lacks it may have it all the same; or NULL */
    bool persists; /* the run that lacks it has the fault, under its threshold or by another name */
} ClgFindingPair;

typedef struct {
    const char *name; /* in JSON */
    const char *words;
    ClgTime values[2]; /* or CLG_NO_TIME */
    bool needs_times;  /* of commands */
} ClgMeasurePair;

typedef struct {
    const ClgSummary *summaries[2];
    char *const *paths;
    ClgGroupPairs kernels;
    ClgGroupPairs transfers;
    ClgGroupPairs sites;
    ClgFindingPair *findings; /* and leads */
    uint32_t n_findings;
    ClgMeasurePair *measures;
    uint32_t n_measures;
    uint32_t n_gone; /* findings; the predictions are their sums */
    ClgTime predicted_ns;
    ClgTime predicted_low_ns;
    ClgTime predicted_high_ns;
    ClgTime real_ns;            /* wall time saved, apart from start-up and perhaps compilation */
    bool counts_compilation;    /* real_ns does, because a finding is about it */
    const char **other_changes; /* clauses: what else could have caused real_ns */
    uint32_t n_other_changes;
    bool is_comparable; /* both are whole runs of the same kind; otherwise nothing is a gain */
    const char **warnings;
    uint32_t n_warnings;
} ClgComparison;

ClgComparison *clg_comparison_new(const ClgSummary *before, const ClgSummary *after,
                                  char *const paths[2]);
void clg_comparison_free(ClgComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgComparison, clg_comparison_free)

/* Fills in `other_changes`, once findings are paired and savings weighed. */
void clg_comparison_find_other_changes(ClgComparison *comparison);

/* Whether the real saving can be put down to the findings that went. */
static inline bool clg_comparison_credits_fix(const ClgComparison *comparison)
{
    return comparison->is_comparable && comparison->n_gone > 0 && comparison->n_other_changes == 0;
}

/* "gone", "new", "stays", or "unknown" if it has a blind spot. */
const char *clg_finding_pair_status(const ClgFindingPair *pair);

/* Whether it is a finding, not a lead, that the later run is known to lack. */
static inline bool clg_finding_pair_is_fixed(const ClgFindingPair *pair)
{
    return pair->findings[CLG_AFTER] == NULL && pair->blind_spot == NULL && !pair->persists &&
           !pair->findings[CLG_BEFORE]->is_lead;
}

static inline const ClgFinding *clg_finding_pair_any(const ClgFindingPair *pair)
{
    return pair->findings[pair->findings[CLG_BEFORE] == NULL];
}

/* `after` minus `before`, or CLG_NO_TIME if either is. */
static inline ClgTime clg_time_change(ClgTime before, ClgTime after)
{
    return before == CLG_NO_TIME || after == CLG_NO_TIME ? CLG_NO_TIME : after - before;
}
