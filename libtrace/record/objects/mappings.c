/* The host ranges at which memory objects are mapped. */
#include "libtrace/record/base/process.h"
#include "libtrace/record/base/ranges.h"
#include "libtrace/record/objects/objects.h"

/* The union of one object's mappings that overlap. It outlasts an object that is released while it
 * is mapped, until its addresses are mapped again. */
typedef struct {
    ClgHostRange range;
    cl_mem handle;
    ClgObjectId memory;
    uint32_t count;
} Mapping;

CLG_PER_PROCESS static ClgRanges mappings;

void clg_mapping_add(cl_mem memory, const void *pointer, uint64_t size)
{
    ClgObjectId id = pointer != NULL ? clg_memory_find(memory).id : 0;
    Mapping *added = id != 0 ? clg_allocate(NULL, sizeof *added) : NULL;
    if (added == NULL)
        return;
    *added = (Mapping){clg_range_at(pointer, size), memory, id, 1};
    pthread_mutex_lock(&mappings.lock);
    for (Mapping *old; (old = clg_ranges_find(&mappings, added->range)) != NULL;) {
        if (old->memory == id) {
            added->range = clg_range_union(added->range, old->range);
            added->count += old->count;
        }
        clg_ranges_remove(&mappings, &old->range);
    }
    clg_ranges_add(&mappings, &added->range);
    pthread_mutex_unlock(&mappings.lock);
}

void clg_mapping_remove(cl_mem memory, const void *pointer)
{
    pthread_mutex_lock(&mappings.lock);
    Mapping *found = clg_ranges_find(&mappings, clg_range_at(pointer, 1));
    if (found != NULL && found->handle == memory && --found->count == 0)
        clg_ranges_remove(&mappings, &found->range);
    pthread_mutex_unlock(&mappings.lock);
}

bool clg_mapping_holds(const void *pointer)
{
    if (mappings.count == 0)
        return false;
    pthread_mutex_lock(&mappings.lock);
    const Mapping *found = clg_ranges_find(&mappings, clg_range_at(pointer, 1));
    Mapping copy = found != NULL ? *found : (Mapping){0};
    pthread_mutex_unlock(&mappings.lock);
    return copy.memory != 0 && clg_memory_find(copy.handle).id == copy.memory;
}
