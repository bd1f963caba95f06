/* Measures the most that a device can do, with two small kernels of our own. */
#pragma once

#include "libtrace/kernel/replay/opencl.h"

typedef struct {
    double bytes_per_s; /* read and written together, in a copy that no cache holds */
    double flops_per_s;
} ClgPeaks;

bool clg_measure_peaks(const ClgOpenDevice *open, bool in_doubles, ClgPeaks *peaks, GError **error);
