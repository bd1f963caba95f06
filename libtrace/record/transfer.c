/* The host's side of an enqueue: where a read or a write goes, and when its bytes can be read. */
#include "libtrace/record/command.h"
#include "libtrace/record/reach.h"
#include "libtrace/record/session.h"

/* For less, the system calls would show. */
enum { SMALLEST_CHECKED_FOR_PAGES = 1024 * 1024 };

void clg_enqueue_set_host(ClgEnqueue *enqueue, ClgHostRegion host, int64_t offset)
{
    if (host.first == NULL || clg_host_region_bytes(&host) == 0 || enqueue->n_operands == 0)
        return;
    enqueue->has_transfer = true;
    enqueue->transfer = (ClgHostTransfer){
        .host = host,
        .offset = offset,
        .memory = enqueue->operands[0].memory,
        .is_read = enqueue->detail.kind == CLG_COMMAND_READ,
    };
    enqueue->host_allocation = clg_svm_find(host.first);
    if (enqueue->host_allocation.id != 0)
        clg_enqueue_add_operand(
            enqueue, (ClgOperand){enqueue->host_allocation.id,
                                  enqueue->transfer.is_read ? CLG_ACCESS_WRITE : CLG_ACCESS_READ});
}

void clg_enqueue_set_host_rows(ClgEnqueue *enqueue, cl_mem memory, const void *host,
                               const size_t *origin, const size_t *region, size_t row_pitch,
                               size_t slice_pitch)
{
    if (host == NULL || region == NULL)
        return;
    ClgMemoryView view = clg_memory_find(memory);
    ClgHostRegion rows = {.first = host,
                          .row_bytes = view.element_size * region[0],
                          .n_rows = region[1],
                          .n_slices = region[2]};
    /* The images of a one-dimensional array are counted as rows, but lie a slice apart. */
    if (view.is_array_of_rows && slice_pitch != 0)
        row_pitch = slice_pitch;
    rows.row_pitch = row_pitch != 0 ? row_pitch : rows.row_bytes;
    rows.slice_pitch = slice_pitch != 0 ? slice_pitch : rows.row_pitch * rows.n_rows;
    if (origin != NULL)
        rows.first += origin[2] * rows.slice_pitch + origin[1] * rows.row_pitch + origin[0];
    if (rows.row_pitch == rows.row_bytes &&
        (rows.n_slices == 1 || rows.slice_pitch == rows.row_bytes * rows.n_rows))
        rows = clg_host_region_of(rows.first, clg_host_region_bytes(&rows));
    clg_enqueue_set_host(enqueue, rows, -1);
}

/* An address in no known allocation is taken for the host's memory. */
static bool is_on_host(ClgMemoryView memory)
{
    return memory.id == 0 || memory.kind == CLG_MEMORY_USM_HOST;
}

void clg_enqueue_copy_svm(ClgEnqueue *enqueue, const void *from, const void *to, size_t size)
{
    ClgMemoryView source = clg_svm_find(from);
    ClgMemoryView target = clg_svm_find(to);
    if (is_on_host(source) == is_on_host(target)) {
        clg_enqueue_use(enqueue, source, CLG_ACCESS_READ);
        clg_enqueue_use(enqueue, target, CLG_ACCESS_WRITE);
        return;
    }
    bool is_read = is_on_host(target);
    ClgMemoryView device = is_read ? source : target;
    enqueue->detail.kind = is_read ? CLG_COMMAND_READ : CLG_COMMAND_WRITE;
    clg_enqueue_use(enqueue, device, is_read ? CLG_ACCESS_READ : CLG_ACCESS_WRITE);
    ClgHostRegion host = clg_host_region_of(is_read ? to : from, size);
    /* It may be a device's memory that was allocated unseen. */
    host.may_be_invalid = clg_reach_has_blind_spot();
    clg_enqueue_set_host(enqueue, host,
                         (int64_t)((uintptr_t)(is_read ? from : to) - device.address));
}

static ClgHostMemory kind_of_host_memory(const ClgEnqueue *enqueue)
{
    const ClgHostRegion *host = &enqueue->transfer.host;
    if (enqueue->host_allocation.id != 0 || clg_mapping_holds(host->first))
        return CLG_HOST_MEMORY_PINNED;
    bool untouched = enqueue->transfer.is_read &&
                     clg_host_region_bytes(host) >= SMALLEST_CHECKED_FOR_PAGES &&
                     clg_host_region_is_untouched(host);
    return untouched ? CLG_HOST_MEMORY_UNTOUCHED : CLG_HOST_MEMORY_PAGEABLE;
}

/* To touch any other allocation could fault, or move it from the device. */
static bool is_readable(const ClgEnqueue *enqueue)
{
    return enqueue->has_transfer && is_on_host(enqueue->host_allocation);
}

static bool writes_to_unknown_host_range(const ClgEnqueue *enqueue)
{
    return enqueue->writes_in_place || enqueue->detail.reach == CLG_REACH_ANY ||
           enqueue->detail.kind == CLG_COMMAND_MAP;
}

void clg_enqueue_begin_host_side(ClgEnqueue *enqueue)
{
    ClgHostTransfer *transfer = &enqueue->transfer;
    if (enqueue->has_transfer) {
        transfer->call = enqueue->call->id;
        transfer->site = enqueue->call->site;
        ClgHostRange range = clg_host_region_range(&transfer->host);
        ClgTransferRecord record = {.host_address = range.begin,
                                    .host_bytes = range.end - range.begin,
                                    .offset = transfer->offset,
                                    .host_memory = kind_of_host_memory(enqueue)};
        clg_write_record(CLG_RECORD_TRANSFER, transfer->call, &record, sizeof record);
    }
    if (!clg_session.reads_contents)
        return;
    /* The program refills a write's memory only once it has ended. */
    bool is_write = enqueue->has_transfer && !transfer->is_read;
    enqueue->is_stable =
        enqueue->blocking || (is_write && !clg_flights_may_change(&transfer->host));
    if (writes_to_unknown_host_range(enqueue)) {
        if (!enqueue->blocking)
            enqueue->flight = clg_flight_to_anywhere();
        else if (enqueue->writes_in_place || enqueue->detail.reach == CLG_REACH_ANY)
            clg_flights_doubt();
    } else if (enqueue->has_transfer && transfer->is_read) {
        if (enqueue->blocking)
            clg_flights_overwrite(&transfer->host);
        else
            enqueue->flight =
                clg_flight_of_read(transfer, enqueue->queue.out_of_order ? 0 : enqueue->queue.id,
                                   is_readable(enqueue));
    }
}

void clg_enqueue_end_host_side(ClgEnqueue *enqueue, cl_int result)
{
    clg_flight_end(enqueue->flight, result == CL_SUCCESS ? CLG_LOST : CLG_LANDED_BADLY);
    if (result == CL_SUCCESS && enqueue->is_stable && is_readable(enqueue) &&
        clg_call_is_recorded(enqueue->call))
        clg_contents_record(&enqueue->transfer);
}
