#include "libtrace/analysis/graph/timing-cost.h"

#include "libtrace/analysis/base/sample.h"

/* Taking the cost of timing out needs a replay and a second graph. So it is done only if the cost
 * is this long, and a notable share of the time since the first command. The driver's cost is about
 * what a wait loses, so a smaller share of it matters than of the recorder's own. */
#define LEAST_TIMING_COST CLG_MILLISECOND
#define NOTABLE_DRIVER_SHARE 0.01

/* A call takes the recorder under 1 µs. Its time beyond this went into rare work, such as
 * hashing. */
#define MOST_OWN_TIME_OF_CALL (2 * CLG_MICROSECOND)

/* Reading a command's times and releasing its event take the recorder as long as three calls. */
enum { CALLS_PER_READING = 3 };

/* The recorder's own time in one process, spread over its work. */
typedef struct {
    ClgTime call_ns;
    ClgTime reading_ns;
    uint32_t n_unread;  /* timed commands since the recorder last read any */
    bool reads_in_bulk; /* its driver's times are read many at once, if no wait comes for long */
} Recorder;

static bool has_reading(const ClgModel *model, ClgIndex command)
{
    return command != CLG_NONE && model->commands[command].state == CLG_STATE_COMPLETE;
}

static Recorder *spread_own_time(const ClgModel *model)
{
    Recorder *recorders = g_new0(Recorder, model->n_processes + 1);
    /* The time was measured over the whole run, of which this model may be a window. */
    const ClgModel *whole = model;
    while (whole->base != NULL)
        whole = whole->base;
    g_autofree ClgTime *n_units = g_new0(ClgTime, model->n_processes + 1);
    for (ClgIndex call = 0; call < whole->n_calls; call++)
        n_units[clg_process_of_call(whole, call)] +=
            1 + CALLS_PER_READING * has_reading(whole, clg_call_command(whole, call));
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        ClgTime own_ns = MAX(0, model->processes[i].recorder_ns);
        recorders[i].call_ns = MIN(own_ns / MAX(1, n_units[i]), MOST_OWN_TIME_OF_CALL);
        recorders[i].reading_ns = CALLS_PER_READING * recorders[i].call_ns;
    }
    for (ClgIndex i = 0; i < model->n_devices; i++)
        recorders[model->devices[i].process].reads_in_bulk |=
            !clg_traits_of_device(&model->devices[i])->timestamps_are_cheap;
    return recorders;
}

/* The recorder reads the times of commands after a wait has returned. Without waits it reads
 * thousands after one enqueue, which shows as a pause that is long enough for them. */
static ClgTime own_time_after(Recorder *recorder, const ClgSite *site, ClgTime pause_ns)
{
    ClgTime reading_ns = recorder->n_unread * recorder->reading_ns;
    bool did_read = site->blocking ||
                    (recorder->reads_in_bulk && MIN(reading_ns, pause_ns) >= CLG_MILLISECOND &&
                     pause_ns >= reading_ns / 2);
    if (!did_read)
        return MIN(pause_ns, site->kind == CLG_CALL_ENQUEUE ? 0 : recorder->call_ns);
    recorder->n_unread = 0;
    return MIN(pause_ns, recorder->call_ns + (site->blocking ? 1 : 2) * reading_ns);
}

/* Returns the sum of the recorder's time between calls. `costs` may be NULL. */
static ClgTime find_own_time(const ClgModel *model, ClgTimingCost *costs)
{
    g_autofree Recorder *recorders = spread_own_time(model);
    g_autofree ClgIndex *last_calls = clg_indexes_new(model->n_threads);
    ClgTime total = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        Recorder *recorder = &recorders[clg_process_of_call(model, call)];
        ClgIndex *last = &last_calls[clg_thread_of_call(model, call)];
        ClgTime before_ns = 0;
        if (*last != CLG_NONE) {
            ClgTime pause_ns = model->calls[call].begin_ns - clg_call_end(model, *last);
            before_ns = own_time_after(recorder, clg_call_site(model, *last),
                                       CLAMP(pause_ns, 0, INT32_MAX));
        }
        *last = call;
        ClgIndex command = clg_call_command(model, call);
        recorder->n_unread += has_reading(model, command);
        total += before_ns;
        if (costs != NULL) {
            int32_t inside_ns = command != CLG_NONE ? (int32_t)recorder->call_ns : 0;
            costs[call] = (ClgTimingCost){(int32_t)before_ns, inside_ns, inside_ns, 0, 0};
        }
    }
    return total;
}

/* Whether the driver took timestamps for the command that the program had not asked for. On a queue
 * with profiling it takes them for every transfer, and for other commands if they have an event. */
static bool was_stamped_for_us(const ClgModel *model, ClgIndex command)
{
    const ClgShape *shape = clg_command_shape(model, command);
    bool is_profiled = model->queues[shape->queue].profiled_by_program;
    if (clg_command_kind_is_transfer(shape->kind) && shape->kind != CLG_COMMAND_FILL)
        return !is_profiled && (has_reading(model, command) ||
                                model->commands[command].state == CLG_STATE_NOT_SAMPLED);
    return has_reading(model, command) && !clg_is_marker(model, command) &&
           (!is_profiled || clg_call_site(model, model->commands[command].call)->declined_event);
}

/* What timestamps cost on one device; all 0 if the trace shows no cost. */
typedef struct {
    ClgStampCost stamps;
    ClgTime enqueue_ns;
} DeviceCost;

/* The delay from queued to submitted shows how long the driver takes to read the device's clock. A
 * command that was submitted late in its call had waited for something else, and is left out. */
static DeviceCost *find_device_costs(const ClgModel *model)
{
    DeviceCost *costs = g_new0(DeviceCost, model->n_devices + 1);
    g_autofree ClgSample **delays = g_new0(ClgSample *, model->n_devices + 1);
    bool any_known = false;
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        if (clg_traits_of_device(&model->devices[i])->stamps.clock_readings > 0)
            delays[i] = g_new0(ClgSample, 1);
        any_known |= delays[i] != NULL;
    }
    for (ClgIndex i = 0; any_known && i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        ClgSample *sample = delays[clg_queue_of_command(model, i)->device];
        if (sample == NULL || !has_reading(model, i) || command->queued_ns == CLG_NO_TIME ||
            command->submit_ns == CLG_NO_TIME)
            continue;
        ClgTime delay = command->submit_ns - command->queued_ns;
        if (delay <= MIN(clg_length_of_call(model, command->call), CLG_SHORTEST_STALL) / 2)
            clg_sample_add(sample, delay);
    }
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        ClgTime delay = delays[i] != NULL ? clg_sample_median(delays[i], 0) : 0;
        ClgStampCost stamps = clg_traits_of_device(&model->devices[i])->stamps;
        if (delay > 0)
            costs[i] = (DeviceCost){stamps, clg_time_scale(delay, stamps.clock_readings)};
        g_free(delays[i]);
    }
    return costs;
}

/* On an idle device, timing delays a command's end by the cost in its call and a little more. Any
 * further growth of its measured length only comes out of its launch. */
static void add_driver_costs(const ClgModel *model, const DeviceCost *devices, ClgTimingCost *costs)
{
    g_autofree ClgTime *last_ends = g_new0(ClgTime, model->n_queues + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        ClgIndex queue = clg_command_shape(model, i)->queue;
        const DeviceCost *device = &devices[model->queues[queue].device];
        const ClgStampCost *stamps = &device->stamps;
        ClgTimingCost *cost = &costs[command->call];
        bool is_ours = device->enqueue_ns > 0 && was_stamped_for_us(model, i);
        if (is_ours) {
            cost->call_ns += (int32_t)device->enqueue_ns;
            cost->launch_ns = cost->call_ns + (int32_t)stamps->late_end_ns;
            /* A blocking write gets its second timestamp only once its queue has drained. */
            if (clg_call_site(model, command->call)->blocking &&
                clg_command_shape(model, i)->kind == CLG_COMMAND_WRITE)
                cost->return_ns = cost->call_ns / 2;
            cost->launch_ns -= cost->return_ns;
        }
        if (has_reading(model, i)) {
            bool was_idle = command->start_ns - last_ends[queue] > CLG_DEFAULT_HANDOFF;
            ClgTime added = is_ours * stamps->device_ns + was_idle * stamps->early_start_ns;
            ClgTime reading = clg_length_of_command(model, i);
            cost->command_ns = (int32_t)(reading - clg_length_without(reading, added));
            cost->launch_ns -= cost->command_ns;
        }
        clg_time_raise(&last_ends[queue], command->end_ns);
    }
}

static bool costs_matter(const ClgModel *model, const DeviceCost *devices)
{
    if (model->n_commands == 0)
        return false;
    ClgTime span =
        clg_call_end(model, model->n_calls - 1) - model->calls[model->commands[0].call].begin_ns;
    bool any_stamps = false;
    for (ClgIndex i = 0; i < model->n_devices; i++)
        any_stamps |= devices[i].enqueue_ns > 0;
    ClgTime in_driver = 0;
    for (ClgIndex i = 0; any_stamps && i < model->n_commands; i++) {
        if (has_reading(model, i) || was_stamped_for_us(model, i))
            in_driver += devices[clg_queue_of_command(model, i)->device].enqueue_ns;
    }
    if (in_driver >= MAX(LEAST_TIMING_COST, clg_time_scale(span, NOTABLE_DRIVER_SHARE)))
        return true;
    ClgTime in_recorder = 0;
    for (ClgIndex i = 0; i < model->n_processes; i++)
        clg_time_add(&in_recorder, MAX(0, model->processes[i].recorder_ns));
    ClgTime notable = MAX(LEAST_TIMING_COST, clg_time_scale(span, CLG_NOTABLE_RECORDER_SHARE));
    return in_recorder >= notable && (any_stamps || find_own_time(model, NULL) >= notable);
}

ClgTimingCost *clg_find_timing_costs(const ClgModel *model)
{
    g_autofree DeviceCost *devices = find_device_costs(model);
    if (!costs_matter(model, devices))
        return NULL;
    ClgTimingCost *costs = g_new(ClgTimingCost, model->n_calls);
    find_own_time(model, costs);
    add_driver_costs(model, devices, costs);
    return costs;
}
