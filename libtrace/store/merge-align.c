#include "libtrace/store/merge-private.h"

#include <inttypes.h>

static int64_t monotonic_begin(const ClgProcess *process)
{
    return process->monotonic_origin_ns + process->begin_ns;
}

/* Sets the wall-clock time of each process's time 0. The wall clock is consulted once for each
 * boot, through its earliest process, so a step of that clock cannot part the processes of a host.
 * Returns the number of boots; a process whose boot is unknown counts as one. */
static uint32_t place_processes(const ClgModel *model, int64_t *origins)
{
    g_autoptr(GHashTable) earliest_of_boot = g_hash_table_new(NULL, NULL);
    for (ClgIndex index = 0; index < model->n_processes; index++) {
        ClgProcess *process = &model->processes[index];
        const ClgProcess *earliest = g_hash_table_lookup(earliest_of_boot, process->boot_id);
        if (earliest == NULL || monotonic_begin(process) < monotonic_begin(earliest))
            g_hash_table_insert(earliest_of_boot, (char *)process->boot_id, process);
    }
    uint32_t n_boots = 0;
    for (ClgIndex index = 0; index < model->n_processes; index++) {
        const ClgProcess *process = &model->processes[index];
        const ClgProcess *earliest = *process->boot_id != '\0'
                                         ? g_hash_table_lookup(earliest_of_boot, process->boot_id)
                                         : process;
        origins[index] = earliest->realtime_origin_ns +
                         (process->monotonic_origin_ns - earliest->monotonic_origin_ns);
        n_boots += process == earliest;
    }
    return n_boots;
}

static void shift_time(ClgModel *model, ClgTime *time, ClgTime shift)
{
    if (*time == CLG_NO_TIME)
        return;
    *time += shift;
    model->end_ns = MAX(model->end_ns, *time);
}

static void shift_processes(ClgModel *model, const ClgTime *shifts)
{
    for (ClgIndex index = 0; index < model->n_processes; index++) {
        ClgProcess *process = &model->processes[index];
        process->monotonic_origin_ns -= shifts[index];
        process->realtime_origin_ns -= shifts[index];
        shift_time(model, &process->begin_ns, shifts[index]);
        shift_time(model, &process->end_ns, shifts[index]);
    }
    for (ClgIndex index = 0; index < model->n_cpu_samples; index++) {
        ClgCpuSample *sample = &model->cpu_samples[index];
        shift_time(model, &sample->at_ns, shifts[model->threads[sample->thread].process]);
    }
    for (ClgIndex index = 0; index < model->n_host_samples; index++) {
        ClgHostSample *sample = &model->host_samples[index];
        shift_time(model, &sample->at_ns, shifts[model->threads[sample->thread].process]);
        shift_time(model, &sample->end_ns, shifts[model->threads[sample->thread].process]);
    }
    for (ClgIndex index = 0; index < model->n_ranges; index++) {
        ClgNamedRange *range = &model->ranges[index];
        shift_time(model, &range->begin_ns, shifts[model->threads[range->thread].process]);
        shift_time(model, &range->end_ns, shifts[model->threads[range->thread].process]);
    }
    for (ClgIndex index = 0; index < model->n_stops; index++) {
        ClgStop *stop = &model->stops[index];
        shift_time(model, &stop->begin_ns, shifts[stop->process]);
        shift_time(model, &stop->end_ns, shifts[stop->process]);
    }
    for (ClgIndex index = 0; index < model->n_memories; index++) {
        ClgMemory *memory = &model->memories[index];
        shift_time(model, &memory->held_from_ns, shifts[model->contexts[memory->context].process]);
        shift_time(model, &memory->held_until_ns, shifts[model->contexts[memory->context].process]);
    }
    for (ClgIndex index = 0; index < model->n_clocks; index++) {
        ClgClock *clock = &model->clocks[index];
        clock->origin_ns += shifts[model->devices[clock->device].process];
    }
    for (ClgIndex index = 0; index < model->n_calls; index++) {
        ClgTime shift = shifts[model->threads[clg_call_site(model, index)->thread].process];
        shift_time(model, &model->calls[index].begin_ns, shift);
        shift_time(model, &model->calls[index].end_ns, shift);
        if (clg_call_command(model, index) != CLG_NONE) {
            ClgCommand *command = &model->commands[model->calls[index].object];
            shift_time(model, &command->queued_ns, shift);
            shift_time(model, &command->submit_ns, shift);
            shift_time(model, &command->start_ns, shift);
            shift_time(model, &command->end_ns, shift);
        }
    }
}

/* Frees `text`. */
static void add_note(ClgModel *model, char *text)
{
    ClgNote note = {CLG_NONE, clg_model_intern(model, CLG_MERGE_TOPIC),
                    clg_model_intern(model, text)};
    CLG_MODEL_APPEND(model, notes, note);
    g_free(text);
}

static void note_method(ClgModel *model, uint32_t n_boots)
{
    if (n_boots <= 1)
        add_note(model, g_strdup("All processes ran on one host, and are aligned exactly by its "
                                 "monotonic clock."));
    else
        add_note(model,
                 g_strdup_printf("The processes ran on %" PRIu32 " hosts or boots. Those are "
                                 "aligned by wall clock, so only as well as their clocks "
                                 "agree; within each, the alignment is exact.",
                                 n_boots));
}

static void note_repeated_processes(ClgModel *model)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    uint32_t n_repeats = 0;
    for (ClgIndex index = 0; index < model->n_processes; index++) {
        const ClgProcess *process = &model->processes[index];
        n_repeats +=
            !g_hash_table_add(seen, g_strdup_printf("%" PRId32 " %" PRId64 " %s", process->pid,
                                                    monotonic_begin(process), process->boot_id));
    }
    if (n_repeats > 0)
        add_note(model,
                 g_strdup_printf("A trace was given more than once: %" PRIu32 " of the %" PRIu32
                                 " processes repeat another, and are counted again.",
                                 n_repeats, model->n_processes));
}

bool clg_merge_align(ClgModel *model, GError **error)
{
    g_autofree int64_t *shifts = g_new0(int64_t, model->n_processes);
    uint32_t n_boots = place_processes(model, shifts);
    int64_t first_origin = INT64_MAX;
    for (ClgIndex index = 0; index < model->n_processes; index++)
        first_origin = MIN(first_origin, shifts[index]);
    for (ClgIndex index = 0; index < model->n_processes; index++) {
        shifts[index] -= first_origin;
        if (shifts[index] > CLG_MAX_TIME - model->processes[index].end_ns) {
            g_set_error(error, CLG_ERROR, CLG_ERROR_TOO_LARGE,
                        "the traces cannot be merged: by the clock of %s they are over two years "
                        "apart",
                        model->processes[index].host);
            return false;
        }
    }
    shift_processes(model, shifts);
    note_method(model, n_boots);
    note_repeated_processes(model);
    return true;
}
