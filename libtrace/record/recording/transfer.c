#include "libtrace/record/recording/transfer.h"

#include "libtrace/record/recording/call-state.h"

/* For a smaller read, the system calls would be a noticeable part of its time. */
enum { SMALLEST_CHECKED_FOR_PAGES = 1024 * 1024 };

static bool is_read(const ClgEnqueue *enqueue)
{
    return enqueue->detail.kind == CLG_COMMAND_READ;
}

static ClgHostTransfer transfer_of(const ClgEnqueue *enqueue)
{
    return (ClgHostTransfer){enqueue->host,
                             enqueue->offset,
                             enqueue->operands[0].memory,
                             enqueue->call->id,
                             clg_call_state(enqueue->call)->site,
                             is_read(enqueue)};
}

static ClgHostMemory kind_of_host_memory(const ClgEnqueue *enqueue)
{
    const ClgHostRegion *host = &enqueue->host;
    if (enqueue->host_allocation.id != 0 || clg_mapping_holds(host->first))
        return CLG_HOST_MEMORY_PINNED;
    bool untouched = is_read(enqueue) &&
                     clg_host_region_bytes(host) >= SMALLEST_CHECKED_FOR_PAGES &&
                     clg_host_region_is_untouched(host);
    return untouched ? CLG_HOST_MEMORY_UNTOUCHED : CLG_HOST_MEMORY_PAGEABLE;
}

/* To touch any other allocation could fault, or move it from the device. */
static bool is_readable(const ClgEnqueue *enqueue)
{
    return enqueue->has_transfer && clg_allocation_is_on_host(&enqueue->host_allocation);
}

static bool writes_to_unknown_host_range(const ClgEnqueue *enqueue)
{
    return enqueue->writes_in_place || enqueue->detail.reach == CLG_REACH_ANY ||
           enqueue->detail.kind == CLG_COMMAND_MAP;
}

void clg_host_side_begin(ClgHostSide *side, const ClgEnqueue *enqueue)
{
    if (enqueue->has_transfer) {
        ClgHostRange range = clg_host_region_range(&enqueue->host);
        ClgTransferRecord record = {.host_address = range.begin,
                                    .host_bytes = range.end - range.begin,
                                    .offset = enqueue->offset,
                                    .host_memory = kind_of_host_memory(enqueue)};
        clg_write_record(CLG_RECORD_TRANSFER, enqueue->call->id, &record, sizeof record);
    }
    if (!clg_session.reads_contents)
        return;
    /* The program refills a write's memory only once it has ended. */
    bool is_write = enqueue->has_transfer && !is_read(enqueue);
    side->is_stable = enqueue->blocking || (is_write && !clg_flights_may_change(&enqueue->host));
    if (writes_to_unknown_host_range(enqueue)) {
        if (!enqueue->blocking)
            side->flight = clg_flight_to_anywhere();
        else if (enqueue->writes_in_place || enqueue->detail.reach == CLG_REACH_ANY)
            clg_flights_doubt();
    } else if (enqueue->has_transfer && is_read(enqueue)) {
        ClgHostTransfer read = transfer_of(enqueue);
        bool is_in_order = enqueue->queue != NULL && !clg_queue_is_out_of_order(enqueue->queue);
        if (enqueue->blocking)
            clg_flights_overwrite(&read.host);
        else
            side->flight = clg_flight_of_read(&read, is_in_order ? enqueue->queue->id : 0,
                                              is_readable(enqueue));
    }
}

void clg_host_side_end(const ClgHostSide *side, const ClgEnqueue *enqueue, cl_int result)
{
    clg_flight_end(side->flight, result == CL_SUCCESS ? CLG_LOST : CLG_LANDED_BADLY);
    if (result == CL_SUCCESS && side->is_stable && is_readable(enqueue) &&
        clg_call_is_recorded(enqueue->call)) {
        ClgHostTransfer transfer = transfer_of(enqueue);
        clg_contents_record(&transfer);
    }
}
