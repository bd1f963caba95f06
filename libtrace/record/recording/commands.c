/* Records enqueues, gives each command an event that will time it, and records flushes and
 * clFinish. */
#include "libtrace/record/recording/calls.h"
#include "libtrace/record/recording/definitions.h"
#include "libtrace/record/recording/events.h"
#include "libtrace/record/recording/exit.h"
#include "libtrace/record/recording/harvest.h"
#include "libtrace/record/recording/lasting-records.h"
#include "libtrace/record/recording/profiling.h"
#include "libtrace/record/recording/text.h"
#include "libtrace/record/recording/transfer.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Facts about the queue are copied, since another thread may release it while the call blocks. */
typedef struct __attribute__((may_alias)) {
    ClgBacklog *backlog; /* NULL if the queue's commands are not timed */
    bool out_of_order;
    bool hides_times;
    ClgChoice choice;
    ClgLengths *lengths;
    ClgHostSide host_side;
    ClgWaitList waits;
    cl_event *program_event;
    cl_event own_event;
} Command;

CLG_DEFINE_MODE_STATE(Command, command_of, ClgEnqueue)

CLG_PER_PROCESS static _Atomic ClgSpoolId type_ids[CLG_N_FUNCTIONS];

static void name_command(ClgEnqueue *enqueue)
{
    _Atomic ClgSpoolId *type = &type_ids[enqueue->call->function];
    if (*type == 0)
        *type = clg_text_id(enqueue->type);
    enqueue->detail.type = *type;
    if (enqueue->kernel != NULL) {
        enqueue->detail.name = enqueue->kernel->tag;
        enqueue->detail.code = clg_define_kernel_code(enqueue);
    }
}

/* Returns the id of the detail, and finds its lengths if they are wanted. */
static ClgSpoolId find_detail(ClgEnqueue *enqueue, Command *command)
{
    size_t size = sizeof enqueue->detail + enqueue->n_operands * sizeof(ClgOperand);
    const ClgCallState *state = clg_call_state(enqueue->call);
    ClgWriter *writer = clg_is_recording() && !state->is_paused ? clg_writer_get() : NULL;
    if (writer == NULL || !clg_writer_make_room(writer, size + sizeof(ClgCallRecord)))
        return 0;
    name_command(enqueue);
    uint64_t hash = XXH3_64bits(enqueue, size);
    ClgKnownDetail *known = &writer->details[hash % CLG_DETAIL_CACHE_SIZE];
    if (known->hash != hash || known->chunk != writer->n_chunks)
        *known = (ClgKnownDetail){
            hash,
            clg_write_record(CLG_RECORD_DETAIL, clg_new_id(CLG_IDS_OF_DETAILS), enqueue, size),
            writer->n_chunks, known->hash == hash ? known->lengths : NULL};
    if (clg_session.sampled && known->lengths == NULL && command->backlog != NULL &&
        !enqueue->takes_no_event && clg_call_site_id(enqueue->call) != 0)
        known->lengths =
            clg_lengths_find(&enqueue->detail, enqueue->n_operands, enqueue->queue->device->id,
                             state->site, enqueue->queue->device->traits);
    command->lengths = enqueue->takes_no_event ? NULL : known->lengths;
    return known->id;
}

static ClgChoice choose_timing(const ClgInvocation *call, const Command *command)
{
    if (!clg_call_is_recorded(call) || command->backlog == NULL)
        return (ClgChoice){0};
    if (command->lengths == NULL || command->program_event != NULL || clg_events_may_fail_command())
        return (ClgChoice){.is_timed = true};
    const ClgCallState *state = clg_call_state(call);
    ClgChoice choice =
        clg_sampling_choose(&state->writer->lottery, command->lengths, state->record->begin_ns);
    if (!choice.is_timed)
        state->record->flags |= CLG_CALL_NOT_SAMPLED;
    return choice;
}

bool clg_on_enqueue(ClgEnqueue *enqueue)
{
    ClgInvocation *call = enqueue->call;
    Command *command = command_of(enqueue);
    const ClgQueueTiming *timing = clg_queue_timing(call, enqueue->queue);
    *command = (Command){
        .backlog = timing->backlog,
        .out_of_order = enqueue->queue != NULL && clg_queue_is_out_of_order(enqueue->queue),
        .hides_times = clg_timing_hides_times(timing),
        .program_event = enqueue->event,
    };
    for (cl_uint i = 0; i < enqueue->n_freed; i++)
        clg_object_end(clg_svm_find(enqueue->freed[i]).id);
    clg_call_begin(call, find_detail(enqueue, command), enqueue->blocking);
    if (enqueue->n_waits > 0)
        clg_events_link(call, enqueue->n_waits, enqueue->waits, &command->waits);
    command->choice = choose_timing(call, command);
    if (enqueue->blocking)
        clg_harvest_before_wait(command->backlog);
    if (call->id != 0)
        clg_host_side_begin(&command->host_side, enqueue);
    if (enqueue->event == NULL && command->choice.is_timed)
        enqueue->event = &command->own_event;
    return true;
}

/* A command with no event is kept only if its end has something to show: about other commands that
 * its queue's order does not name, or about the host's memory. */
static bool needs_backlog(const ClgEnqueue *enqueue, const Command *command)
{
    if (enqueue->call->id == 0 || command->backlog == NULL)
        return false;
    return command->choice.is_timed || command->waits.count > 0 ||
           command->host_side.flight != NULL ||
           (command->out_of_order &&
            (enqueue->blocking || enqueue->detail.kind == CLG_COMMAND_BARRIER));
}

static ClgTicket add_to_backlog(const ClgEnqueue *enqueue, Command *command, cl_event program_event,
                                cl_int result)
{
    ClgRoute route = clg_route_for_questions(enqueue->call->route);
    ClgHolding held = {0};
    if (result == CL_SUCCESS)
        held = (ClgHolding){command->own_event, command->host_side.flight, command->lengths};
    if (program_event != NULL && CLG_ASK(route, clRetainEvent, program_event) == CL_SUCCESS)
        held.event = program_event;
    ClgTicket ticket = clg_backlog_add(command->backlog, enqueue->call->id, enqueue->detail.kind,
                                       &held, &command->waits);
    if (ticket.slot != 0 && result == CL_SUCCESS)
        command->host_side.flight = NULL;
    if (ticket.slot == 0 && held.event != NULL)
        CLG_ASK(route, clReleaseEvent, held.event);
    return ticket;
}

cl_int clg_on_enqueued(ClgEnqueue *enqueue, cl_int result)
{
    ClgInvocation *call = enqueue->call;
    Command *command = command_of(enqueue);
    ClgTicket ticket = {command->backlog, call->id, 0};
    cl_event *wanted = result == CL_SUCCESS ? command->program_event : NULL;
    cl_event program_event = wanted != NULL ? *wanted : NULL;
    /* A blocking call that fails in this way has shown something of the commands before it. */
    bool enqueued = result == CL_SUCCESS || result == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    /* The event is asked before the backlog has it, as another thread may then release it. */
    bool is_early =
        enqueue->blocking && enqueue->detail.kind == CLG_COMMAND_WRITE && result == CL_SUCCESS &&
        call->id != 0 &&
        !clg_harvest_write_has_run(command->backlog,
                                   program_event != NULL ? program_event : command->own_event);
    if (enqueued && needs_backlog(enqueue, command))
        ticket = add_to_backlog(enqueue, command, program_event, result);
    clg_wait_list_clear(&command->waits);
    clg_event_add(call, program_event, ticket, command->hides_times);
    /* The program may take an early write for a wait, and use the memory of earlier reads. Once
     * recording has stopped, the last branch lets go of the events that are still held. */
    if (is_early)
        clg_flights_doubt();
    else if (enqueue->blocking && enqueued && ticket.slot == 0 && !command->out_of_order)
        clg_harvest_after_finish(ticket.backlog, call->id, result);
    else if (enqueue->blocking || call->id == 0)
        clg_harvest_after_wait(ticket, result);
    clg_host_side_end(&command->host_side, enqueue, result);
    if (ticket.slot != 0) {
        clg_exit_note_command();
        clg_harvest_after_enqueue(ticket.backlog, call->returned_ns);
    }
    if (command->choice.wants_probe)
        clg_harvest_finished(ticket.backlog);
    return clg_call_end(call, result);
}

/* Returns the queue's backlog, or NULL. */
static ClgBacklog *begin_on_queue(ClgInvocation *call, cl_command_queue handle, bool blocking)
{
    ClgKnownQueue *queue = clg_queue_find(call, handle);
    ClgBacklog *backlog = clg_queue_timing(call, queue)->backlog;
    clg_call_begin(call, queue != NULL ? queue->id : 0, blocking);
    return backlog;
}

cl_int clg_on_clFlush(ClgInvocation *call, cl_command_queue queue)
{
    begin_on_queue(call, queue, false);
    return clg_call_end(call, CLG_FORWARD(call, clFlush, queue));
}

cl_int clg_on_clFinish(ClgInvocation *call, cl_command_queue queue)
{
    ClgBacklog *backlog = begin_on_queue(call, queue, true);
    clg_harvest_before_wait(backlog);
    cl_int result = CLG_FORWARD(call, clFinish, queue);
    clg_harvest_after_finish(backlog, call->id, result);
    return clg_call_end(call, result);
}
