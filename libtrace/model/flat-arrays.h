/* Growing and searching the arrays of a model, or of any struct that has `x` and `n_x`. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t ClgIndex;

#define CLG_NONE ((ClgIndex)UINT32_MAX)

/* g_memdup2, which GLib 2.66 lacks. */
void *clg_duplicate(const void *bytes, size_t size);

/* Appends a value and yields its index: CLG_MODEL_APPEND(model, links, (ClgLink){call, source}).
 * The value must not refer to the array, which may move. */
#define CLG_MODEL_APPEND(model, array, ...)                                                        \
    ((model)->array =                                                                              \
         clg_model_grow((model)->array, (model)->n_##array, sizeof(__typeof__(*(model)->array))),  \
     (model)->array[(model)->n_##array] = (__VA_ARGS__), (model)->n_##array++)

enum { CLG_FIRST_CAPACITY = 16 };

/* The capacity is the next power of two, so it need not be stored. Unlike GArray this keeps the
 * element type, and has no 4 GiB limit. */
static inline void *clg_model_grow(void *array, uint32_t count, size_t element_size)
{
    bool is_full = (count & (count - 1)) == 0 && (count == 0 || count >= CLG_FIRST_CAPACITY);
    return is_full ? g_realloc_n(array, MAX((size_t)count * 2, CLG_FIRST_CAPACITY), element_size)
                   : array;
}

/* Room for so many elements, to which CLG_MODEL_APPEND can add once all are counted. The first
 * form takes such an array, and keeps what it holds. */
void *clg_model_reserve_again(void *array, uint32_t count, size_t element_size);

static inline void *clg_model_reserve(uint32_t count, size_t element_size)
{
    return clg_model_reserve_again(NULL, count, element_size);
}

static inline uint32_t clg_count_below(const void *items, uint32_t count, size_t size,
                                       size_t offset, ClgIndex key)
{
    uint32_t first = 0;
    for (uint32_t past = count; first < past;) {
        uint32_t middle = first + (past - first) / 2;
        const void *field = (const char *)items + middle * size + offset;
        if (*(const ClgIndex *)field < key)
            first = middle + 1;
        else
            past = middle;
    }
    return first;
}

/* In an array of the model that is sorted by a ClgIndex field: how many have one below `key`. */
#define CLG_MODEL_COUNT_BELOW(model, array, field, key)                                            \
    clg_count_below((model)->array, (model)->n_##array, sizeof *(model)->array,                    \
                    offsetof(__typeof__(*(model)->array), field), key)
