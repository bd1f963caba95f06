/* Small things that all of the analysis uses. */
#pragma once

#include "libtrace/analysis/base/results.h"
#include "libtrace/analysis/base/thresholds.h"
#include "libtrace/drivers/traits.h"

#include <string.h>

/* Earlier than any time of a trace. Differences with it cannot overflow. */
#define CLG_LONG_AGO (-2 * CLG_MAX_TIME)

static inline uint8_t *clg_bits_new(uint32_t count)
{
    return g_malloc0(count / 8 + 1);
}

static inline void clg_bit_set(uint8_t *bits, ClgIndex index)
{
    bits[index / 8] |= (uint8_t)(1U << (index % 8));
}

/* The first index from `index` on whose bit is set, or one not below `count`. */
static inline ClgIndex clg_bits_next(const uint8_t *bits, ClgIndex index, uint32_t count)
{
    for (; index < count; index = (index | 7) + 1) {
        unsigned rest = bits[index / 8] >> (index % 8);
        if (G_LIKELY(rest & 1)) /* then the next index need not wait for the load */
            return index;
        if (rest != 0)
            return index + (ClgIndex)__builtin_ctz(rest);
    }
    return count;
}

#define CLG_FOR_BITS(index, bits, count)                                                           \
    for (ClgIndex index = clg_bits_next(bits, 0, count); (index) < (count);                        \
         (index) = clg_bits_next(bits, (index) + 1, count))

/* An array of CLG_NONE. */
static inline ClgIndex *clg_indexes_new(size_t count)
{
    return memset(g_new(ClgIndex, count + 1), 0xff, (count + 1) * sizeof(ClgIndex));
}

static inline void clg_time_raise(ClgTime *time, ClgTime at_least)
{
    *time = MAX(*time, at_least);
}

/* Adds without overflow. Durations that overlap can add up to far more than the trace's length. */
static inline void clg_time_add(ClgTime *total, ClgTime ns)
{
    *total += ns;
    if (G_UNLIKELY((uint64_t)(*total + CLG_MAX_TIME) > 2 * (uint64_t)CLG_MAX_TIME))
        *total = *total < 0 ? -CLG_MAX_TIME : CLG_MAX_TIME;
}

static inline ClgTime clg_time_scale(ClgTime ns, double factor)
{
    return (ClgTime)((double)ns * factor);
}

static inline int clg_time_compare(ClgTime a, ClgTime b)
{
    return (a > b) - (a < b);
}

static inline ClgIndex clg_thread_of_call(const ClgModel *model, ClgIndex call)
{
    return clg_call_site(model, call)->thread;
}

static inline ClgIndex clg_process_of_call(const ClgModel *model, ClgIndex call)
{
    return model->threads[clg_thread_of_call(model, call)].process;
}

static inline ClgTime clg_length_of_call(const ClgModel *model, ClgIndex call)
{
    return MAX(0, clg_call_end(model, call) - model->calls[call].begin_ns);
}

/* The last call that had begun by a time, or `since` if none after it had. */
static inline ClgIndex clg_last_call_by(const ClgModel *model, ClgIndex since, ClgTime at_ns)
{
    ClgIndex low = since;
    for (ClgIndex past = model->n_calls; low + 1 < past;) {
        ClgIndex middle = low + (past - low) / 2;
        if (model->calls[middle].begin_ns <= at_ns)
            low = middle;
        else
            past = middle;
    }
    return low;
}

static inline const ClgQueue *clg_queue_of_command(const ClgModel *model, ClgIndex command)
{
    return &model->queues[clg_command_shape(model, command)->queue];
}

static inline bool clg_has_times(const ClgModel *model, ClgIndex command)
{
    return clg_command_has_times(&model->commands[command]);
}

/* The command must have times. */
static inline ClgTime clg_length_of_command(const ClgModel *model, ClgIndex command)
{
    return model->commands[command].end_ns - model->commands[command].start_ns;
}

static inline bool clg_is_kernel(const ClgModel *model, ClgIndex command)
{
    return clg_command_shape(model, command)->kind == CLG_COMMAND_KERNEL;
}

/* Markers and barriers order work but do none. */
static inline bool clg_is_marker(const ClgModel *model, ClgIndex command)
{
    ClgCommandKind kind = clg_command_shape(model, command)->kind;
    return kind == CLG_COMMAND_MARKER || kind == CLG_COMMAND_BARRIER;
}

static inline const ClgDriverTraits *clg_traits_of_device(const ClgDevice *device)
{
    return clg_driver_traits(device->platform, device->type);
}

static inline const ClgUse *clg_uses_of_command(const ClgModel *model, ClgIndex command,
                                                uint32_t *count)
{
    ClgIndex set = model->commands[command].use_set;
    *count = set == CLG_NONE ? 0 : model->use_sets[set].count;
    return *count > 0 ? &model->uses[model->use_sets[set].first] : NULL;
}
