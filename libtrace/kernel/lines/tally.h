/* What stepping through some work-groups of a kernel has shown. It is plain data, as it passes from
 * one process to another.
 *
 * A "team" is 32 neighbouring work-items, which a GPU runs as one. A "request" is the nth execution
 * of one instruction by all of a team. */
#pragma once

#include "libtrace/model/model.h"

enum { CLG_TEAM_SIZE = 32, CLG_SECTOR_BYTES = 32, CLG_MOST_TALLIED_LINES = 16384 };

/* The things that take time. Each kind of device has a price for each; see prices.c. */
typedef enum {
    CLG_ITEM_PLAIN, /* the first four are requests, times the width of their vector */
    CLG_ITEM_COSTLY,
    CLG_ITEM_PLAIN_DOUBLE,
    CLG_ITEM_COSTLY_DOUBLE,
    CLG_ITEM_NEAR_ACCESS, /* a request to local or constant memory, or to a fixed private place */
    CLG_ITEM_PRIVATE_ACCESS, /* a request at an index that depends on data */
    CLG_ITEM_LOOP_ACCESS,    /* the same at one that depends on a loop's counter */
    CLG_ITEM_CACHE_LINE,     /* of 128 bytes, that a request loads from */
    CLG_ITEM_STORED_SECTOR,
    CLG_ITEM_NEW_SECTOR, /* that the group had not touched */
    CLG_ITEM_ATOMIC,
    CLG_ITEM_REPEATED_ATOMIC, /* on an address that had one from the same group */
    CLG_N_PRICED,
} ClgPriced;

typedef struct {
    uint32_t text; /* as for clg_code_text */
    uint32_t line; /* in that, whatever its #line directives say */
    int64_t counts[CLG_N_COUNTS];
    int64_t priced[CLG_N_PRICED];

    /* Of requests whose work-items are in order and far apart: what they take beyond the least. */
    int64_t strided_lines;
    int64_t strided_sectors;
    int64_t stride; /* in bytes, of the one with the most work-items */
    int64_t stride_items;
    int64_t strided_requests;
    int64_t uneven_requests;  /* those of them whose distances differ */
    int64_t walking_requests; /* those of them that mostly stay in sectors of earlier ones */

    int64_t repeated_stores; /* by a work-item, to where it had stored before */
    int64_t refetched_lines; /* beyond one each, of requests that brought the group nothing new */
    int64_t loaded_bytes;
    int64_t new_loaded_bytes; /* that the group had not loaded */
    int64_t private_bytes;    /* the size of the last private array */
    bool runs_late;           /* in the second half of what a work-item is allowed */
} ClgLineTally;

typedef struct {
    uint32_t work_items;
    uint32_t groups;
    bool is_whole;       /* all those work-items ran to their end */
    bool is_cut_in_loop; /* a work-item used up what it is allowed */
    bool is_optimized;   /* with loops unrolled and functions inlined, as a driver would */
    bool widens_floats;
    bool moves_doubles;
    int64_t flops;
    int64_t double_flops;
    int64_t least_bytes; /* that the whole launch reads and writes, by these groups' share */
    uint32_t n_lines;
    ClgLineTally lines[CLG_MOST_TALLIED_LINES];
} ClgKernelTally;
