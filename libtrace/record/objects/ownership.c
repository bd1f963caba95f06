#include "libtrace/record/objects/ownership.h"

#include "libtrace/record/base/process.h"

CLG_PER_PROCESS static _Atomic ClgObjectId last_id;
CLG_PER_PROCESS static ClgTable ids_in_use;

ClgObjectId clg_object_id_new(void)
{
    for (;;) {
        ClgObjectId id = ++last_id & ((1U << CLG_OBJECT_ID_BITS) - 1);
        if (id == 0)
            continue;
        ClgSlot slot = clg_table_add(&ids_in_use, clg_number_key(id));
        bool *in_use = slot.value;
        if (in_use == NULL)
            return 0;
        bool was_free = !*in_use;
        *in_use = true;
        clg_slot_unlock(slot);
        if (was_free)
            return id;
    }
}

ClgObjectId clg_object_id_free(ClgObjectId id)
{
    ClgSlot slot = clg_table_find(&ids_in_use, clg_number_key(id));
    if (slot.value != NULL)
        clg_slot_remove(slot);
    return id;
}

void clg_references_retain(ClgTable *table, const void *handle)
{
    ClgSlot slot = clg_table_find(table, handle);
    if (slot.value != NULL)
        ++*(ClgReferences *)slot.value;
    clg_slot_unlock(slot);
}

bool clg_references_release(ClgTable *table, const void *handle, ClgAfterRelease then, void *value,
                            size_t size)
{
    ClgSlot slot = clg_table_find(table, handle);
    ClgReferences *references = slot.value;
    if (references == NULL || *references == 0 || --*references > 0) {
        clg_slot_unlock(slot);
        return false;
    }
    memcpy(value, slot.value, size);
    if (then == CLG_THEN_FORGET)
        clg_slot_remove(slot);
    else
        clg_slot_unlock(slot);
    return true;
}
