/* What went wrong in a run, in words: failures, then crashes, then calls that never returned. */
#pragma once

#include "libtrace/summary/summary.h"

typedef struct {
    const char *label; /* "Failed", "Crashed", "Stuck" */
    const char *text;  /* sentences */
    ClgIndex call;     /* the one to look at */
    const char *log;   /* the compiler's lines, or NULL */
} ClgMishap;

/* An array of ClgMishap with at most `most` failures and as many endings. The last of either says
 * how many are left out. */
GArray *clg_list_mishaps(const ClgSummary *summary, uint32_t most);

/* The first `most` lines of its log that hold anything. */
char **clg_mishap_log_lines(const ClgMishap *mishap, uint32_t most);
