/* A min-heap of indexes by time, for sweeps. All zeros is an empty heap. */
#pragma once

#include "libtrace/model/model.h"

typedef struct {
    ClgTime at_ns;
    ClgIndex index; /* breaks ties */
} ClgHeapEntry;

typedef struct {
    ClgHeapEntry *entries;
    uint32_t count;
    uint32_t capacity;
} ClgHeap;

static inline bool clg_heap_precedes(ClgHeapEntry a, ClgHeapEntry b)
{
    /* One comparison and no branch: times lie well within 63 bits. */
    return a.at_ns < b.at_ns + (a.index < b.index);
}

static inline void clg_heap_push(ClgHeap *heap, ClgTime at_ns, ClgIndex index)
{
    if (heap->count == heap->capacity) {
        heap->capacity = MAX(4, heap->capacity * 2);
        heap->entries = g_renew(ClgHeapEntry, heap->entries, heap->capacity);
    }
    ClgHeapEntry entry = {at_ns, index};
    uint32_t hole = heap->count++;
    for (; hole > 0 && clg_heap_precedes(entry, heap->entries[(hole - 1) / 2]);
         hole = (hole - 1) / 2)
        heap->entries[hole] = heap->entries[(hole - 1) / 2];
    heap->entries[hole] = entry;
}

/* Whether the earliest entry is at or before `at_ns`. */
static inline bool clg_heap_is_due(const ClgHeap *heap, ClgTime at_ns)
{
    return heap->count > 0 && heap->entries[0].at_ns <= at_ns;
}

static inline ClgIndex clg_heap_pop(ClgHeap *heap)
{
    ClgIndex earliest = heap->entries[0].index;
    ClgHeapEntry entry = heap->entries[--heap->count];
    uint32_t hole = 0;
    for (uint32_t child = 1; child < heap->count; child = 2 * hole + 1) {
        /* Past the end lies the entry being placed, which then stops the descent. */
        child += clg_heap_precedes(heap->entries[child + 1], heap->entries[child]);
        if (!clg_heap_precedes(heap->entries[child], entry))
            break;
        heap->entries[hole] = heap->entries[child];
        hole = child;
    }
    heap->entries[hole] = entry;
    return earliest;
}

static inline void clg_heap_clear(ClgHeap *heap)
{
    g_free(heap->entries);
    *heap = (ClgHeap){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgHeap, clg_heap_clear)
