#include "libtrace/record/recording/lasting-records.h"

#include "libtrace/record/recording/call-state.h"
#include "libtrace/record/recording/definitions.h"
#include "libtrace/record/recording/text.h"

CLG_PER_PROCESS static ClgTable ids_by_hash;

/* An `id` of 0 asks for a new one. */
static ClgSpoolId define_once(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size)
{
    uint64_t hash = clg_hash_bytes(clg_hash_word(kind, id), record, size);
    ClgSlot slot = clg_table_add(&ids_by_hash, clg_hash_key(hash));
    ClgSpoolId *known = slot.value;
    if (known != NULL && *known == 0)
        *known = clg_define(kind, id != 0 ? id : clg_new_id(CLG_IDS_LASTING), record, size);
    id = known != NULL ? *known : 0;
    clg_slot_unlock(slot);
    return id;
}

ClgSpoolId clg_define_device(ClgRecordKind kind, const ClgDeviceView *device)
{
    ClgDeviceRecord record = {
        .name = clg_text_id(device->name),
        .platform = clg_text_id(device->platform),
        .driver_version = clg_text_id(device->driver_version),
        .type = device->type,
        .compute_units = device->compute_units,
        .timer_resolution_ns = device->timer_resolution_ns,
        .memory_bytes = device->memory_bytes,
        .shares_host_memory = device->shares_host_memory,
    };
    define_once(kind, device->id, &record, sizeof record);
    return device->id;
}

ClgSpoolId clg_define_build(const ClgInvocation *call, const char *options)
{
    ClgBuildRecord record = {.site = clg_call_site_id(call)};
    if (record.site == 0)
        return 0;
    record.options = clg_text_id(options != NULL ? options : "");
    return define_once(CLG_RECORD_BUILD, 0, &record, sizeof record);
}

ClgSpoolId clg_define_kernel_code(const ClgEnqueue *enqueue)
{
    ClgKernelFacts *facts = enqueue->facts;
    if (facts->tag == 0) {
        ClgKernelCodeRecord record = {
            .build = enqueue->kernel->program.tag,
            .private_bytes = facts->private_bytes,
            .own_local_bytes = facts->own_local_bytes,
            .spill_bytes = facts->spill_bytes,
        };
        facts->tag = define_once(CLG_RECORD_KERNEL_CODE, 0, &record, sizeof record);
    }
    return facts->tag;
}
