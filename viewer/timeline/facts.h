/* What there is to say about an item or a span, for the tooltip and the details panel. */
#pragma once

#include "viewer/timeline/timeline.h"

/* Both are printable, and plain text. A sentence has an empty key. */
typedef struct {
    char *key;
    char *value;
} ClgFact;

typedef struct {
    char *title;
    GArray *list;     /* of ClgFact */
    uint32_t n_brief; /* the first ones, which are enough for a tooltip */
    ClgIndex stack;   /* of the code behind it, or CLG_NONE */
    ClgIndex frame;   /* the one of that stack to show first; CLG_NONE for its own */
    const ClgKernelLine *kernel_line; /* the text of `frame`, if that is in a kernel; else NULL */
} ClgFacts;

ClgFacts *clg_facts_of_item(const ClgLanes *lanes, const ClgItem *item);

/* `lost` is the span of an instance, or empty. */
ClgFacts *clg_facts_of_finding(const ClgTrace *trace, ClgIndex index, ClgSpan lost);

/* The facts of an item, with what fills it if it is a step or a gap. That visits all its calls, so
 * call it off the main thread. */
ClgFacts *clg_facts_in_depth(const ClgLanes *lanes, const ClgItem *item);

static inline bool clg_item_has_depth(const ClgItem *item)
{
    return item->kind == CLG_ITEM_STEP || item->kind == CLG_ITEM_GAP;
}

/* Visits every command in the span, so call it off the main thread. */
ClgFacts *clg_facts_of_span(const ClgLanes *lanes, ClgSpan span);

void clg_facts_free(ClgFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgFacts, clg_facts_free)

static inline const ClgFact *clg_facts_get(const ClgFacts *facts, uint32_t index)
{
    return &g_array_index(facts->list, ClgFact, index);
}

/* The title and the brief facts as one line. */
char *clg_facts_summarise(const ClgFacts *facts);
