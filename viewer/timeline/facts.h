/* What there is to say about an item or a range, for the tooltip and the details panel. */
#pragma once

#include "viewer/timeline/timeline.h"

/* Both are printable, and plain text. */
typedef struct {
    char *key;
    char *value;
} ClgFact;

typedef struct {
    char *title;
    GArray *list;     /* of ClgFact */
    uint32_t n_brief; /* the first ones, which are enough for a tooltip */
    ClgIndex stack;   /* of the call behind it, or CLG_NONE */
} ClgFacts;

ClgFacts *clg_facts_of_item(const ClgLanes *lanes, const ClgItem *item);

/* Visits every command in the range, so call it off the main thread. */
ClgFacts *clg_facts_of_range(const ClgLanes *lanes, ClgSpan range);

void clg_facts_free(ClgFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgFacts, clg_facts_free)

static inline const ClgFact *clg_facts_get(const ClgFacts *facts, uint32_t index)
{
    return &g_array_index(facts->list, ClgFact, index);
}

/* The title and the brief facts as one line. */
char *clg_facts_summarise(const ClgFacts *facts);
