/* Durations grouped by kernel, transfer or call site. */
#pragma once

#include "libtrace/analysis/base/results.h"

typedef enum {
    CLG_GROUP_KERNELS,      /* commands, by name, work sizes and local-memory sizes */
    CLG_GROUP_TRANSFERS,    /* commands, by type and kind, which tells the direction of a copy */
    CLG_GROUP_CALL_SITES,   /* calls, by function, blocking or not, and the frame to blame */
    CLG_GROUP_KERNEL_NAMES, /* commands, by name alone */
    CLG_N_GROUPINGS,
} ClgGrouping;

typedef struct {
    ClgIndex example; /* a shape of the group; a site for CLG_GROUP_CALL_SITES */
    uint32_t count;
    uint32_t n_timed;     /* those with times; the figures below are 0 without any */
    uint32_t n_estimated; /* of the timed ones; they count in totals and the bandwidth */
    ClgTime total_ns;

    /* These cover only measured durations, since estimates are all alike and would hide the spread.
     * The times are CLG_NO_TIME if there are only estimates. */
    ClgTime min_ns;
    ClgTime p25_ns; /* percentiles are by nearest rank, so each is a duration that occurred */
    ClgTime median_ns;
    ClgTime p75_ns;
    ClgTime p95_ns;
    ClgTime max_ns;
    double mean_ns;
    double deviation_ns;
    ClgTime submit_delay_ns; /* the mean time from queued to submitted; 0 for calls */

    uint64_t bytes;          /* moved by all of them */
    uint64_t timed_bytes;    /* by the timed ones */
    int64_t bytes_per_s;     /* see clg_bandwidth */
    ClgTime critical_ns;     /* of commands: their time on the critical path */
    ClgBlockedSplit blocked; /* of calls */
} ClgGroup;

static inline uint32_t clg_group_count_measured(const ClgGroup *group)
{
    return group->n_timed - group->n_estimated;
}

typedef struct {
    ClgGroup *groups; /* largest total first */
    uint32_t n_groups;
    ClgIndex *group_of; /* for each shape (or site): its group, or CLG_NONE */
} ClgStatistics;

/* clg_statistics_new takes linear time. clg_statistics_add_analysis then fills in `critical_ns` and
 * `blocked`. */
ClgStatistics *clg_statistics_new(const ClgModel *model, ClgGrouping grouping);
void clg_statistics_add_analysis(ClgStatistics *statistics, ClgGrouping grouping,
                                 const ClgAnalysis *analysis);

/* The same as clg_statistics_new for CLG_GROUP_KERNEL_NAMES, given its result for
 * CLG_GROUP_KERNELS. That is copied if each kernel has only one size. */
ClgStatistics *clg_statistics_by_name(const ClgModel *model, const ClgStatistics *kernels);

void clg_statistics_free(ClgStatistics *statistics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgStatistics, clg_statistics_free)

/* Calls that do not block have no split, nor has any call in a trace without device times. */
#define CLG_UNKNOWN_SPLIT ((ClgBlockedSplit){CLG_NO_TIME, CLG_NO_TIME, CLG_NO_TIME})

static inline bool clg_site_has_split(const ClgAnalysis *analysis, const ClgSite *site)
{
    return site->blocking && !analysis->trust.from_host_calls;
}

/* Bytes a second, or 0 for none. A map or a migration may move nothing, so it has none. */
int64_t clg_bandwidth(ClgCommandKind kind, uint64_t bytes, ClgTime ns);

/* From queued to submitted; 0 where either is unknown. */
static inline ClgTime clg_submit_delay(const ClgCommand *command)
{
    bool known = command->queued_ns != CLG_NO_TIME && command->submit_ns != CLG_NO_TIME;
    return known ? command->submit_ns - command->queued_ns : 0;
}
