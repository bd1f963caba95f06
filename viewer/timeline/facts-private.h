#pragma once

#include "libtrace/model/describe.h"
#include "viewer/timeline/facts.h"

ClgFacts *clg_facts_new(const char *title);

/* Takes the value; NULL adds nothing. */
void clg_facts_add(ClgFacts *facts, const char *key, char *value);
void clg_facts_add_duration(ClgFacts *facts, const char *key, ClgTime begin, ClgTime end);
void clg_facts_add_marked(ClgFacts *facts, const char *key, uint32_t n_estimated, ClgTime ns);

/* Takes the figure, and marks it if it rests on estimates. */
char *clg_mark_figure(uint32_t n_estimated, char *figure);
char *clg_trace_describe_call(const ClgTrace *trace, ClgIndex call);

/* Of a step, a range, a function, a state or a buffer. */
ClgFacts *clg_facts_of_host_item(const ClgLanes *lanes, const ClgItem *item);
