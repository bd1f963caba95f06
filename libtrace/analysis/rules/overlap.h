/* What the rules about commands that could have overlapped have in common. */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* Whether a command has times, and is long enough for overlap to outweigh the cost of a launch. */
bool clg_overlap_is_long(const ClgScene *scene, ClgIndex command);

/* Whether two commands share no memory that one may write, and fit on their devices together. */
bool clg_overlap_is_possible(const ClgScene *scene, ClgIndex earlier, ClgIndex later);

/* Finds the commands that the program put behind another with which they could have overlapped:
 * by the order of a queue alone, or with the help of an event. */
void clg_overlap_collect_ordered(const ClgScene *scene, ClgCollector *collector, bool by_event);

/* The long command that a command was behind, directly or through short ones; or CLG_NONE. */
ClgIndex clg_overlap_find_ahead(const ClgScene *scene, ClgIndex command, bool *by_event);

/* The command's name, with its sizes if those are what tells it from the other. */
const char *clg_overlap_say_launch(ClgDraft *draft, ClgIndex command, ClgIndex other);

/* From the first start to the last end of a finding's commands; also the longest of them. */
ClgSpan clg_overlap_span(const ClgDraft *draft, ClgTime *longest_ns);

/* These widen the interval by what is not known about running two commands at once. The second is
 * for instances of clg_overlap_collect_ordered, and finds the two commands itself. */
void clg_overlap_widen(const ClgDraft *draft, ClgIndex earlier, ClgIndex later,
                       ClgInterval *interval);
void clg_overlap_widen_ordered(const ClgDraft *draft, ClgInterval *interval);

/* Says what is known about running the two at once. */
void clg_overlap_explain(ClgDraft *draft, ClgIndex earlier, ClgIndex later);
