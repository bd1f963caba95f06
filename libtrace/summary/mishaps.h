/* What went wrong in a run, in words: how it ended, calls that never returned, and failures. */
#pragma once

#include "libtrace/summary/summary.h"

typedef struct {
    const char *label; /* "Failed", "Crashed", "Stuck" */
    const char *text;  /* sentences */
    ClgIndex call;     /* the one to look at */
    const char *log;   /* the compiler's lines, or NULL */
} ClgMishap;

/* An array of ClgMishap with at most `most` endings and as many failures. The last of either says
 * how many are left out. */
GArray *clg_list_mishaps(const ClgSummary *summary, uint32_t most);

/* The same for the failed builds that the program got past. */
GArray *clg_list_probes(const ClgSummary *summary, uint32_t most);

/* The first `most` lines of its log that hold anything. */
char **clg_mishap_log_lines(const ClgMishap *mishap, uint32_t most);
