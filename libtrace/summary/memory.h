/* How much memory a run held, and what was moved to and from each buffer. A sub-buffer, or an image
 * made of a buffer, counts as that buffer. */
#pragma once

#include "libtrace/model/model.h"

/* What a context holds from a time on. */
typedef struct {
    ClgIndex context;
    ClgTime at_ns;
    uint64_t bytes;
} ClgMemoryStep;

/* The memory objects of one size that one call stack made: mostly just one. */
typedef struct {
    ClgIndex call; /* that made the first, or CLG_NONE if the trace lacks it */
    uint32_t count;
    uint64_t size;
    uint64_t up_bytes; /* written by the host, CL_MEM_COPY_HOST_PTR included */
    uint64_t down_bytes;
    uint64_t mapped_bytes; /* a map may move nothing, so it is counted apart */
} ClgBufferTraffic;

typedef struct {
    ClgMemoryStep *steps; /* in order */
    uint32_t n_steps;
    uint64_t peak_bytes;       /* the most that one process held, over all its contexts */
    ClgIndex peak_call;        /* which first reached that; CLG_NONE if the trace lacks it */
    ClgBufferTraffic *buffers; /* most traffic first, then largest */
    uint32_t n_buffers;
} ClgMemoryFigures;

ClgMemoryFigures *clg_memory_figures_new(const ClgModel *model);
void clg_memory_figures_free(ClgMemoryFigures *figures);
