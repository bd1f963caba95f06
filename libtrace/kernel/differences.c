#include "libtrace/kernel/differences.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Real data lies within 2 to the power of this either way. Under half of random words would too,
 * and no small integer does. */
enum { WIDEST_FLOAT_EXPONENT = 50, WIDEST_DOUBLE_EXPONENT = 200, MOST_SAMPLES = 1 << 16 };
#define LEAST_PLAUSIBLE_SHARE 0.9

static double real_at(const uint8_t *bytes, size_t index, size_t real_size)
{
    float narrow = 0;
    double wide = 0;
    memcpy(real_size == sizeof narrow ? (void *)&narrow : &wide, bytes + index * real_size,
           real_size);
    return real_size == sizeof narrow ? narrow : wide;
}

/* Looks at every `step`th value from `first` on, and passes over zeros. Returns -1 if all are. */
static double find_plausible_share(const uint8_t *bytes, size_t size, size_t real_size,
                                   size_t first, size_t step)
{
    int widest = real_size == sizeof(float) ? WIDEST_FLOAT_EXPONENT : WIDEST_DOUBLE_EXPONENT;
    uint64_t n_seen = 0;
    uint64_t n_plausible = 0;
    for (size_t i = first; i < size / real_size && n_seen < MOST_SAMPLES; i += step) {
        double value = real_at(bytes, i, real_size);
        n_seen += value != 0;
        n_plausible += isnormal(value) && abs(ilogb(value)) <= widest;
    }
    return n_seen > 0 ? (double)n_plausible / (double)n_seen : -1;
}

/* The high half of a double looks like a float, so the even words decide. */
size_t clg_guess_real_size(const uint8_t *bytes, size_t size)
{
    double even = find_plausible_share(bytes, size, sizeof(float), 0, 2);
    double odd = find_plausible_share(bytes, size, sizeof(float), 1, 2);
    if (even >= LEAST_PLAUSIBLE_SHARE && (odd < 0 || odd >= LEAST_PLAUSIBLE_SHARE))
        return sizeof(float);
    return size % sizeof(double) == 0 &&
                   find_plausible_share(bytes, size, sizeof(double), 0, 1) >= LEAST_PLAUSIBLE_SHARE
               ? sizeof(double)
               : 0;
}

/* The geometric mean, which a few huge values do not swamp. */
static double find_typical_size(const uint8_t *bytes, size_t count, size_t real_size)
{
    double sum = 0;
    uint64_t n_values = 0;
    for (size_t i = 0; i < count; i++) {
        double value = fabs(real_at(bytes, i, real_size));
        if (isnormal(value) && abs(ilogb(value)) <= WIDEST_FLOAT_EXPONENT) {
            sum += log2(value);
            n_values++;
        }
    }
    return n_values > 0 ? exp2(sum / (double)n_values) : 0;
}

/* An integer among floats looks like a tiny one, and must not pass for a rounding error. */
static double measure_error(double expected, double actual, double typical_size, size_t real_size)
{
    if (expected == actual || (isnan(expected) && isnan(actual)))
        return 0;
    double tiny = real_size == sizeof(float) ? FLT_MIN : DBL_MIN;
    if (!isfinite(expected) || !isfinite(actual) || MAX(fabs(expected), fabs(actual)) < tiny)
        return INFINITY;
    return fabs(actual - expected) / MAX(fabs(expected), typical_size);
}

ClgOutputDifference clg_compare_outputs(const uint8_t *expected, const uint8_t *actual, size_t size)
{
    if (memcmp(expected, actual, size) == 0)
        return (ClgOutputDifference){0};
    size_t real_size = size % sizeof(float) == 0 ? clg_guess_real_size(expected, size) : 0;
    size_t value_size = real_size != 0 ? real_size : size % sizeof(float) == 0 ? sizeof(float) : 1;
    ClgOutputDifference difference = {0, size / value_size, real_size != 0 ? 0 : INFINITY};
    double typical_size =
        real_size != 0 ? find_typical_size(expected, difference.n_values, real_size) : 0;
    for (size_t i = 0; i < difference.n_values; i++) {
        if (memcmp(expected + i * value_size, actual + i * value_size, value_size) == 0)
            continue;
        difference.count++;
        if (real_size != 0)
            difference.error = fmax(difference.error, measure_error(real_at(expected, i, real_size),
                                                                    real_at(actual, i, real_size),
                                                                    typical_size, real_size));
    }
    return difference;
}
