#include "libtrace/record/command.h"

#include "libtrace/record/argument-history.h"
#include "libtrace/record/definitions.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"

_Static_assert(offsetof(ClgEnqueue, operands) == sizeof(ClgDetailRecord), "they form one record");

CLG_PER_PROCESS static _Atomic ClgSpoolId type_ids[CLG_N_FUNCTIONS];

void clg_enqueue_init(ClgEnqueue *enqueue, ClgInvocation *call, cl_command_queue queue,
                      const char *type, ClgCommandKind kind)
{
    if (type_ids[call->function] == 0 && clg_session_recording())
        type_ids[call->function] = clg_text_id(type);
    enqueue->call = call;
    enqueue->queue = clg_queue_find(call, queue);
    enqueue->detail = (ClgDetailRecord){.queue = enqueue->queue.id,
                                        .type = type_ids[call->function],
                                        .kind = (uint16_t)kind,
                                        .bytes = -1,
                                        .reach = CLG_REACH_LISTED};
    enqueue->kernel = NULL;
    enqueue->n_operands = 0;
    enqueue->blocking = enqueue->takes_no_event = enqueue->writes_in_place = false;
    enqueue->has_transfer = enqueue->is_stable = false;
    enqueue->lengths = NULL;
    enqueue->flight = NULL;
    enqueue->waits = (ClgWaitList){0};
    enqueue->own_event = NULL;
}

void clg_enqueue_reach(ClgEnqueue *enqueue, ClgReach reach)
{
    if (enqueue->detail.reach < reach)
        enqueue->detail.reach = reach;
}

void clg_enqueue_add_operand(ClgEnqueue *enqueue, ClgOperand operand)
{
    if (enqueue->n_operands < CLG_MAX_OPERANDS)
        enqueue->operands[enqueue->n_operands++] = operand;
    else
        clg_enqueue_reach(enqueue, CLG_REACH_ANY);
}

void clg_enqueue_use(ClgEnqueue *enqueue, ClgMemoryView memory, uint32_t access)
{
    enqueue->writes_in_place |= memory.in_place && access & CLG_ACCESS_WRITE;
    if (memory.id != 0)
        clg_enqueue_add_operand(enqueue, (ClgOperand){memory.id, access});
    else
        clg_enqueue_reach(enqueue, CLG_REACH_ANY);
}

void clg_enqueue_set_sizes(ClgEnqueue *enqueue, cl_uint dimensions, const size_t *global,
                           const size_t *local)
{
    if (dimensions > 3 || global == NULL)
        return;
    enqueue->detail.dimensions = (uint16_t)dimensions;
    for (cl_uint i = 0; i < dimensions; i++) {
        enqueue->detail.global[i] = global[i];
        enqueue->detail.local[i] = local != NULL ? local[i] : 0;
    }
}

void clg_enqueue_set_region(ClgEnqueue *enqueue, cl_mem memory, const size_t *region)
{
    uint64_t element_size = clg_memory_find(memory).element_size;
    if (region != NULL && element_size != 0)
        enqueue->detail.bytes = (int64_t)(element_size * region[0] * region[1] * region[2]);
}

void clg_enqueue_use_all(ClgEnqueue *enqueue, cl_uint count, const cl_mem *objects, bool moves)
{
    uint64_t bytes = 0;
    for (cl_uint i = 0; objects != NULL && i < count; i++) {
        ClgMemoryView memory = clg_memory_find(objects[i]);
        clg_enqueue_use(enqueue, memory, CLG_ACCESS_READ | CLG_ACCESS_WRITE);
        bytes += memory.size;
    }
    if (moves)
        enqueue->detail.bytes = (int64_t)bytes;
}

void clg_enqueue_use_all_svm(ClgEnqueue *enqueue, cl_uint count, const void *const *pointers,
                             const size_t *sizes, bool moves)
{
    uint64_t bytes = 0;
    for (cl_uint i = 0; pointers != NULL && i < count; i++) {
        ClgMemoryView memory = clg_svm_find(pointers[i]);
        clg_enqueue_use(enqueue, memory, CLG_ACCESS_READ | CLG_ACCESS_WRITE);
        bytes += sizes != NULL && sizes[i] != 0 ? sizes[i] : memory.size;
    }
    if (moves)
        enqueue->detail.bytes = (int64_t)bytes;
}

void clg_enqueue_free_svm(ClgEnqueue *enqueue, cl_uint count, void *const *pointers,
                          bool by_callback)
{
    clg_enqueue_use_all_svm(enqueue, count, (const void *const *)pointers, NULL, false);
    if (by_callback)
        clg_enqueue_reach(enqueue, CLG_REACH_ANY);
    for (cl_uint i = 0; pointers != NULL && i < count && !by_callback; i++)
        clg_svm_note_enqueued_free(pointers[i]);
}

/* Returns the id of the detail, and finds its lengths if they are wanted. */
static ClgSpoolId find_detail(ClgEnqueue *enqueue)
{
    size_t size = sizeof enqueue->detail + enqueue->n_operands * sizeof(ClgOperand);
    ClgWriter *writer = enqueue->call->is_paused ? NULL : clg_writer_get();
    if (writer == NULL || !clg_writer_make_room(writer, size + sizeof(ClgCallRecord)))
        return 0;
    uint64_t hash = clg_hash_bytes(size, enqueue, size);
    ClgKnownDetail *known = &writer->details[hash % CLG_DETAIL_CACHE_SIZE];
    if (known->hash != hash || known->chunk != writer->n_chunks)
        *known = (ClgKnownDetail){
            hash,
            clg_write_record(CLG_RECORD_DETAIL, clg_new_id(CLG_IDS_OF_DETAILS), enqueue, size),
            writer->n_chunks, known->hash == hash ? known->lengths : NULL};
    /* The last test also finds the site. */
    if (clg_session.sampled && known->lengths == NULL && enqueue->queue.backlog != NULL &&
        !enqueue->takes_no_event && !clg_call_is_from_signal_handler())
        known->lengths =
            clg_lengths_find(&enqueue->detail, enqueue->n_operands, enqueue->queue.device->id,
                             enqueue->call->site, enqueue->queue.device->traits);
    enqueue->lengths = enqueue->takes_no_event ? NULL : known->lengths;
    return known->id;
}

static ClgChoice choose_timing(const ClgEnqueue *enqueue)
{
    ClgInvocation *call = enqueue->call;
    if (!clg_call_is_recorded(call) || enqueue->queue.backlog == NULL)
        return (ClgChoice){0};
    if (enqueue->lengths == NULL || enqueue->program_event != NULL || clg_events_may_fail_command())
        return (ClgChoice){.is_timed = true};
    ClgChoice choice =
        clg_sampling_choose(&call->writer->lottery, enqueue->lengths, call->record->begin_ns);
    if (!choice.is_timed)
        call->record->flags |= CLG_CALL_NOT_SAMPLED;
    return choice;
}

cl_event *clg_enqueue_begin(ClgEnqueue *enqueue, cl_uint n_waits, const cl_event *waits,
                            cl_event *event)
{
    clg_call_begin(enqueue->call, find_detail(enqueue), enqueue->blocking);
    enqueue->program_event = event;
    enqueue->choice = choose_timing(enqueue);
    if (enqueue->kernel != NULL && clg_call_is_recorded(enqueue->call))
        enqueue->call->record->flags |=
            clg_arguments_compare(enqueue->call, enqueue->kernel, enqueue->detail.dimensions,
                                  enqueue->global_offset)
            << CLG_CALL_ARGUMENTS_SHIFT;
    clg_events_link(enqueue->call, n_waits, waits, &enqueue->waits);
    if (enqueue->blocking)
        clg_harvest_before_wait(enqueue->queue.backlog);
    if (enqueue->call->id != 0)
        clg_enqueue_begin_host_side(enqueue);
    return event == NULL && enqueue->choice.is_timed ? &enqueue->own_event : event;
}

/* A command with no event is kept only if its end has something to show: of other commands that its
 * queue's order does not name, or of the host's memory. */
static bool needs_backlog(const ClgEnqueue *enqueue)
{
    if (enqueue->call->id == 0 || enqueue->queue.backlog == NULL)
        return false;
    return enqueue->choice.is_timed || enqueue->waits.count > 0 || enqueue->flight != NULL ||
           (enqueue->queue.out_of_order &&
            (enqueue->blocking || enqueue->detail.kind == CLG_COMMAND_BARRIER));
}

static ClgTicket add_to_backlog(ClgEnqueue *enqueue, cl_event program_event, cl_int result)
{
    ClgRoute route = clg_route_for_questions(enqueue->call->route);
    ClgHolding held = {0};
    if (result == CL_SUCCESS)
        held = (ClgHolding){enqueue->own_event, enqueue->flight, enqueue->lengths};
    if (program_event != NULL && CLG_ASK(route, clRetainEvent, program_event) == CL_SUCCESS)
        held.event = program_event;
    ClgTicket ticket = clg_backlog_add(enqueue->queue.backlog, enqueue->call->id,
                                       enqueue->detail.kind, held, &enqueue->waits);
    if (ticket.slot != 0 && result == CL_SUCCESS)
        enqueue->flight = NULL;
    if (ticket.slot == 0 && held.event != NULL)
        CLG_ASK(route, clReleaseEvent, held.event);
    return ticket;
}

cl_int clg_enqueue_end(ClgEnqueue *enqueue, cl_int result)
{
    ClgInvocation *call = enqueue->call;
    ClgTicket ticket = {enqueue->queue.backlog, call->id, 0};
    cl_event *wanted = result == CL_SUCCESS ? enqueue->program_event : NULL;
    cl_event program_event = wanted != NULL ? *wanted : NULL;
    /* A blocking call that fails in this way has shown something of the commands before it. */
    bool enqueued = result == CL_SUCCESS || result == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (enqueued && needs_backlog(enqueue))
        ticket = add_to_backlog(enqueue, program_event, result);
    clg_wait_list_clear(&enqueue->waits);
    clg_event_add(call, program_event, ticket, enqueue->queue.hides_profiling);
    /* Once recording has stopped, this lets go of the events that are still held. */
    if (enqueue->blocking && enqueued && ticket.slot == 0 && !enqueue->queue.out_of_order)
        clg_harvest_after_finish(ticket.backlog, call->id, result);
    else if (enqueue->blocking || call->id == 0)
        clg_harvest_after_wait(ticket, result);
    clg_enqueue_end_host_side(enqueue, result);
    if (ticket.slot != 0)
        clg_harvest_after_enqueue(ticket.backlog, call->returned_ns);
    if (enqueue->choice.wants_probe)
        clg_harvest_finished(ticket.backlog);
    clg_call_end(call, result);
    return result;
}
