/* Decides when commands run, and carries them out. */
#include "tests/fake-icd/fake.h"

#include <stdlib.h>
#include <string.h>

static cl_command_queue queues;

void fake_schedule_add_queue(cl_command_queue queue)
{
    queue->next = queues;
    queues = queue;
}

void fake_schedule_remove_queue(cl_command_queue queue)
{
    cl_command_queue *link = &queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static bool reorders(cl_command_queue queue)
{
    return (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) &&
           !fake_settings.never_reorders;
}

static bool follows_all_before(cl_event command)
{
    cl_command_type type = command->work.type;
    return (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER) && command->n_wait_list == 0;
}

static bool holds_all_after(cl_event command)
{
    return command->work.type == CL_COMMAND_BARRIER || !reorders(command->queue);
}

static bool has_read_write_host_buffer(const FakeWork *work)
{
    const cl_mem_flags wanted = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
    for (int i = 0; i < FAKE_MAX_ARGS; i++) {
        cl_mem buffer = work->arguments.buffers[i];
        if (buffer != NULL && (buffer->flags & wanted) == wanted)
            return true;
    }
    return false;
}

/* A kernel takes one of the device's units, whatever its size. */
static void place_kernel(cl_event command, int64_t ready_ns)
{
    const FakeWork *work = &command->work;
    cl_device_id device = command->queue->device;
    int64_t *unit = device->unit_free_ns;
    for (int i = 1; i < fake_settings.units; i++) {
        if (device->unit_free_ns[i] < *unit)
            unit = &device->unit_free_ns[i];
    }
    bool serialized = fake_settings.serialize_host_ptr && has_read_write_host_buffer(work);
    int64_t duration_ns = fake_settings.kernel_ns;
    if (work->native != NULL && work->native->steps_argument >= 0)
        duration_ns = (int64_t)work->arguments.values[work->native->steps_argument].u64;
    duration_ns += (int64_t)work->groups * fake_settings.group_ns;
    duration_ns *= work->is_unoptimized ? 2 : 1;

    command->start_ns = later(later(ready_ns, *unit), serialized ? device->host_ptr_free_ns : 0);
    command->end_ns = *unit =
        command->start_ns + duration_ns + (command->is_timed ? fake_settings.event_length_ns : 0);
    device->idle_ns = later(device->idle_ns, command->end_ns);
    if (serialized)
        device->host_ptr_free_ns = command->end_ns;
}

static void carry_out(const FakeWork *work)
{
    if (work->native != NULL)
        work->native->run(work->arguments.values, work->items);
    if (work->from != NULL)
        memmove(work->to, work->from, work->bytes);
    for (size_t at = 0; work->pattern_size > 0 && at < work->bytes; at += work->pattern_size)
        memcpy((char *)work->to + at, work->pattern, work->pattern_size);
}

static bool is_ready(cl_event command)
{
    if (command->submit_ns == 0 || command->end_ns != 0)
        return false;
    if (follows_all_before(command) && command != command->queue->first_unscheduled)
        return false;
    for (cl_uint i = 0; i < command->n_wait_list; i++) {
        if (command->wait_list[i]->end_ns == 0)
            return false;
    }
    return true;
}

static void schedule(cl_event command)
{
    cl_command_queue queue = command->queue;
    int64_t ready_ns = later(command->submit_ns + fake_settings.latency_ns,
                             queue->open_ns + fake_settings.handoff_ns);
    if (follows_all_before(command))
        ready_ns = later(ready_ns, queue->last_end_ns);
    for (cl_uint i = 0; i < command->n_wait_list; i++) {
        ready_ns = later(ready_ns, command->wait_list[i]->end_ns);
        if (command->wait_list[i]->error != 0)
            command->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    ready_ns += command->is_timed ? fake_settings.event_handoff_ns : 0;
    command->start_ns = command->end_ns = ready_ns;
    if (command->error == 0) {
        if (command->work.items > 0)
            place_kernel(command, ready_ns);
        command->end_ns += (int64_t)command->work.bytes * 1000 / fake_settings.bytes_per_us /
                           later(command->work.speedup, 1);
        carry_out(&command->work);
    }
    queue->last_end_ns = later(queue->last_end_ns, command->end_ns);
    if (holds_all_after(command))
        queue->open_ns = command->end_ns;
    while (queue->first_unscheduled != NULL && queue->first_unscheduled->end_ns != 0)
        queue->first_unscheduled = queue->first_unscheduled->next;
}

static bool schedule_ready_commands(cl_command_queue queue)
{
    bool any = false;
    for (cl_event command = queue->first_unscheduled; command != NULL; command = command->next) {
        if (is_ready(command)) {
            schedule(command);
            any = true;
        } else if (command->end_ns == 0 && holds_all_after(command)) {
            break;
        }
    }
    return any;
}

/* Takes one command that has ended off its queue, or returns NULL. */
static cl_event take_ended(int64_t now_ns)
{
    for (cl_command_queue queue = queues; queue != NULL; queue = queue->next) {
        cl_event command = queue->oldest;
        if (command != NULL && command->end_ns != 0 && command->end_ns <= now_ns) {
            queue->oldest = command->next;
            queue->n_pending--;
            return command;
        }
    }
    return NULL;
}

void fake_schedule_advance(void)
{
    for (bool again = true; again;) {
        again = false;
        for (cl_command_queue queue = queues; queue != NULL; queue = queue->next)
            again |= schedule_ready_commands(queue);
    }
    fake_announce_change();
    int64_t now_ns = fake_now();
    for (cl_event command; (command = take_ended(now_ns)) != NULL;) {
        for (cl_uint i = 0; i < command->n_wait_list; i++)
            fake_release(command->wait_list[i]);
        free(command->wait_list);
        fake_release(command);
    }
}

void fake_schedule_append(cl_event command)
{
    cl_command_queue queue = command->queue;
    *(queue->oldest != NULL ? &queue->newest->next : &queue->oldest) = command;
    queue->newest = command;
    if (queue->first_unscheduled == NULL)
        queue->first_unscheduled = command;
    queue->n_pending++;
    queue->last_id = command->id;
    /* As on NVIDIA's driver, a part of an event's cost shows between QUEUED and SUBMIT. */
    command->queued_ns = fake_now() - (command->is_timed ? fake_settings.event_call_ns * 2 / 5 : 0);
    fake_clock_note_command(command);
    if (!fake_settings.lazy)
        command->submit_ns = fake_now();
    fake_schedule_advance();
}

/* Also submits the queues that these commands depend on. */
static void submit(cl_command_queue queue, int64_t now_ns)
{
    for (cl_event command = queue->first_unscheduled; command != NULL; command = command->next) {
        if (command->submit_ns != 0)
            continue;
        command->submit_ns = now_ns;
        for (cl_uint i = 0; i < command->n_wait_list; i++) {
            if (command->wait_list[i]->submit_ns == 0)
                submit(command->wait_list[i]->queue, now_ns);
        }
    }
}

void fake_schedule_flush(cl_command_queue queue)
{
    submit(queue, fake_now());
    fake_schedule_advance();
}

void fake_schedule_wait(cl_event event)
{
    fake_retain(event);
    if (event->queue != NULL)
        fake_schedule_flush(event->queue);
    while (event->end_ns == 0)
        fake_await_change();
    fake_sleep_until(event->end_ns + fake_settings.wake_ns);
    fake_schedule_advance();
    fake_release(event);
}

cl_int fake_status(cl_event event)
{
    int64_t now_ns = fake_now();
    if (event->submit_ns == 0)
        return CL_QUEUED;
    if (event->end_ns == 0 || now_ns < event->start_ns)
        return CL_SUBMITTED;
    return now_ns < event->end_ns ? CL_RUNNING : event->error;
}
