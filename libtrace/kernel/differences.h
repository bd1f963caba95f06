/* How two outputs of a launch differ. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t count; /* of the values that differ */
    uint64_t n_values;
    /* The largest difference, relative to the expected value or to the typical size of all if that
     * is larger. INFINITY unless they are floating-point numbers. */
    double error;
} ClgOutputDifference;

/* The size of the floating-point numbers that the bytes seem to be: 4, 8, or 0 for none. The
 * kernel's own types do not tell, as they hide behind typedefs, macros and structs. */
size_t clg_guess_real_size(const uint8_t *bytes, size_t size);

ClgOutputDifference clg_compare_outputs(const uint8_t *expected, const uint8_t *actual,
                                        size_t size);
