/* Which waits bring data that the next round of a loop needs. Those cannot be moved or dropped. */
#pragma once

#include "libtrace/analysis/graph/graph.h"

/* What shows it. */
typedef enum {
    CLG_FEEDBACK_NONE,
    CLG_FEEDBACK_BESIDE,    /* another wait that belongs to the host's step */
    CLG_FEEDBACK_ARGUMENTS, /* a kernel's arguments change after each read, and only then */
    CLG_FEEDBACK_SIZE,      /* a kernel's size does */
    CLG_FEEDBACK_DATA,      /* the host writes back what it made of the data */
    CLG_FEEDBACK_FLAG,      /* the value stays the same until the round that ends the loop */
    CLG_N_FEEDBACKS,
} ClgFeedback;

/* A ClgFeedback for each call; NULL if the trace has no feedback loop. */
uint8_t *clg_find_feedback(const ClgGraph *graph);
