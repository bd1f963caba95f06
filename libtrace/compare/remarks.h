/* A comparison in sentences, the same in every front end. */
#pragma once

#include "libtrace/compare/comparison.h"

typedef enum { CLG_TONE_PLAIN, CLG_TONE_GOOD, CLG_TONE_BAD, CLG_TONE_WARNING } ClgTone;

typedef struct {
    ClgTone tone;
    const char *label; /* "Wall time" */
    const char *text;
} ClgRemark;

/* Warnings, wall time, the findings, and the saving with at most so many other changes. */
GArray *clg_comparison_remarks(const ClgComparison *comparison, uint32_t most_changes);

/* "a → b", or just one of them if they are the same or the other is NULL. */
const char *clg_phrase_transition(const char *before, const char *after);

/* "solver.c:40 → 43" */
const char *clg_phrase_moved_place(const char *before, const char *after);
