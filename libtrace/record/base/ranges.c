#include "libtrace/record/base/ranges.h"

#include "libtrace/record/base/process.h"

#include <search.h>
#include <stdlib.h>

/* Ranges that overlap are equal. */
static int compare_ranges(const void *first, const void *second)
{
    const ClgHostRange *a = first;
    const ClgHostRange *b = second;
    return a->end <= b->begin ? -1 : b->end <= a->begin;
}

void *clg_ranges_find(ClgRanges *ranges, ClgHostRange range)
{
    void **node = tfind(&range, &ranges->root, compare_ranges);
    return node != NULL ? *node : NULL;
}

void clg_ranges_remove(ClgRanges *ranges, ClgHostRange *element)
{
    tdelete(element, &ranges->root, compare_ranges);
    ranges->count--;
    free(element);
}

void clg_ranges_add(ClgRanges *ranges, ClgHostRange *element)
{
    ranges->count++;
    ClgHostRange **node;
    while ((node = tsearch(element, &ranges->root, compare_ranges)) != NULL && *node != element)
        clg_ranges_remove(ranges, *node);
    if (node == NULL) {
        ranges->count--;
        free(element);
        clg_stop("out of memory", 0);
    }
}
