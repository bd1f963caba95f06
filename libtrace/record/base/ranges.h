/* A set of address ranges that do not overlap. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The first member of an element, which comes from malloc. It is never empty. */
typedef struct {
    uintptr_t begin;
    uintptr_t end;
} ClgHostRange;

/* All zeros is an empty set. */
typedef struct {
    pthread_mutex_t lock; /* the caller holds it for the functions below */
    void *root;
    _Atomic uint32_t count; /* may be read without the lock */
} ClgRanges;

static inline ClgHostRange clg_range_at(const void *pointer, uint64_t size)
{
    uintptr_t begin = (uintptr_t)pointer < UINTPTR_MAX ? (uintptr_t)pointer : UINTPTR_MAX - 1;
    size = size > 0 ? size : 1;
    return (ClgHostRange){begin,
                          size < UINTPTR_MAX - begin ? begin + (uintptr_t)size : UINTPTR_MAX};
}

static inline ClgHostRange clg_range_union(ClgHostRange a, ClgHostRange b)
{
    return (ClgHostRange){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

/* An element that overlaps the range, or NULL. */
void *clg_ranges_find(ClgRanges *ranges, ClgHostRange range);

/* Takes over the element, and frees those that it overlaps. */
void clg_ranges_add(ClgRanges *ranges, ClgHostRange *element);

/* Also frees it. */
void clg_ranges_remove(ClgRanges *ranges, ClgHostRange *element);
