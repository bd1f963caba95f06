/* Durations grouped by kernel, transfer or call site, for the report, diff and the viewer. */
#pragma once

#include "libtrace/model/model.h"

typedef enum {
    CLG_GROUP_KERNELS,    /* commands, by name, work sizes and local-memory sizes */
    CLG_GROUP_TRANSFERS,  /* commands, by type */
    CLG_GROUP_CALL_SITES, /* calls, by function, blocking or not, and the frame to blame */
} ClgGrouping;

typedef struct {
    ClgIndex example; /* a shape of the group; a site for CLG_GROUP_CALL_SITES */
    uint32_t count;
    uint32_t n_timed; /* the figures below are over these, and 0 without any */
    ClgTime total_ns;
    ClgTime min_ns;
    ClgTime p25_ns; /* percentiles are by nearest rank, so each is a duration that occurred */
    ClgTime median_ns;
    ClgTime p75_ns;
    ClgTime p95_ns;
    ClgTime max_ns;
    double deviation_ns;
    double submit_delay_ns; /* the mean time from queued to submitted; 0 for calls */
    uint64_t bytes;         /* moved by all of them */
    uint64_t timed_bytes;   /* by the timed ones, for bandwidth */
} ClgGroup;

typedef struct {
    ClgGroup *groups; /* largest total first */
    uint32_t n_groups;
    ClgIndex *group_of; /* for each shape (or site): its group, or CLG_NONE */
} ClgStatistics;

/* Takes linear time, and eight bytes for each timed member until it returns. */
ClgStatistics *clg_statistics_new(const ClgModel *model, ClgGrouping grouping);
void clg_statistics_free(ClgStatistics *statistics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgStatistics, clg_statistics_free)
