/* The kernels that take so much of a run that they are worth examining. */
#pragma once

#include "libtrace/analysis/base/results.h"

typedef struct {
    ClgIndex shape; /* its costliest */
    ClgTime total_ns;
} ClgDominantKernel;

/* ClgDominantKernels, the costliest first. */
GArray *clg_list_dominant_kernels(const ClgAnalysis *analysis);

/* Finds the costliest of those that has no replay, or no counts of its lines. */
bool clg_find_unexamined_kernel(const ClgAnalysis *analysis, bool needs_lines,
                                ClgDominantKernel *found);

/* Whether there are such kernels, each was examined, and none leaves most of its device empty. */
bool clg_dominant_kernels_are_cleared(const ClgAnalysis *analysis);
