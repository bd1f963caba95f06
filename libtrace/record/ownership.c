#include "libtrace/record/ownership.h"

#include <string.h>

ClgOwnership clg_ownership_new(ClgInvocation *call)
{
    if (call == NULL || !clg_call_is_recorded(call) ||
        call->record->flags >> CLG_CALL_GIVEN_SHIFT == UINT16_MAX)
        return (ClgOwnership){.references = 1};
    call->record->flags += 1U << CLG_CALL_GIVEN_SHIFT;
    return (ClgOwnership){1, call->id};
}

void clg_ownership_retain(ClgTable *table, const void *handle)
{
    ClgSlot slot = clg_table_find(table, handle);
    if (slot.value != NULL)
        ((ClgOwnership *)slot.value)->references++;
    clg_slot_unlock(slot);
}

void clg_ownership_end(ClgSpoolId given_by)
{
    ClgRecordHead record = {0};
    if (given_by != 0)
        clg_write_record(CLG_RECORD_RELEASED, given_by, &record, sizeof record);
}

bool clg_ownership_release(ClgTable *table, const void *handle, ClgAfterRelease then, void *value,
                           size_t size)
{
    ClgSlot slot = clg_table_find(table, handle);
    ClgOwnership *ownership = slot.value;
    if (ownership == NULL || ownership->references == 0 || --ownership->references > 0) {
        clg_slot_unlock(slot);
        return false;
    }
    ClgSpoolId given_by = ownership->given_by;
    ownership->given_by = 0;
    if (size > 0)
        memcpy(value, slot.value, size);
    if (then == CLG_THEN_FORGET)
        clg_slot_remove(slot);
    else
        clg_slot_unlock(slot);
    clg_ownership_end(given_by);
    return true;
}
