/* Works out from the program's waits which commands had ended, and when. */
#include "libtrace/drivers/traits.h"
#include "libtrace/ingest/clocks.h"
#include "libtrace/ingest/reader-private.h"

/* For each command; NULL if there is no blocking write. */
static bool *find_blocking_writes(const ClgModel *model)
{
    if (!clg_model_may_have(model, CLG_COMMAND_WRITE))
        return NULL;
    bool *writes = NULL;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (!clg_is_blocking_write(model, i))
            continue;
        if (writes == NULL)
            writes = g_new0(bool, model->n_commands);
        writes[i] = true;
    }
    return writes;
}

/* A command that a wait covered has finished, even if its times never came. So has one that was not
 * sampled, if its queue ran it before one that has times. */
static void settle_states(const ClgReader *reader, ClgEndBounds ends)
{
    ClgModel *model = reader->model;
    g_autofree const ClgTime **over_ns = g_new(const ClgTime *, model->n_devices);
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        const ClgDevice *device = &model->devices[i];
        bool waits = clg_driver_traits(device->platform, device->type)->blocking_writes_wait;
        over_ns[i] = waits ? ends.presumed_ns : ends.proven_ns;
    }
    g_autofree ClgTime *last_timed_ns = g_new0(ClgTime, model->n_queues); /* its enqueue's begin */
    for (ClgIndex i = model->n_commands; i-- > 0;) {
        ClgCommand *command = &model->commands[i];
        const ClgCall *call = &model->calls[command->call];
        ClgIndex queue = clg_command_shape(model, i)->queue;
        if (command->state == CLG_STATE_COMPLETE && !model->queues[queue].out_of_order)
            last_timed_ns[queue] = MAX(last_timed_ns[queue], call->begin_ns);
        bool is_overtaken = reader->not_sampled[i] && call->end_ns != CLG_NO_TIME &&
                            call->end_ns <= last_timed_ns[queue];
        if (command->state == CLG_STATE_UNFINISHED &&
            (over_ns[model->queues[queue].device][i] != CLG_NOT_COVERED || is_overtaken))
            command->state = reader->not_sampled[i] ? CLG_STATE_NOT_SAMPLED : CLG_STATE_UNTIMED;
    }
}

void clg_settle_commands(ClgReader *reader)
{
    ClgModel *model = reader->model;
    g_autofree bool *writes = find_blocking_writes(model);
    clg_find_covering_waits(model, (ClgCovers){.over_ns = reader->covered_ns}, writes);
    g_autofree ClgTime *presumed_ns = NULL;
    if (writes != NULL) {
        presumed_ns = clg_duplicate(reader->covered_ns, model->n_commands * sizeof *presumed_ns);
        clg_find_covering_waits(model, (ClgCovers){.over_ns = presumed_ns}, NULL);
    }
    ClgEndBounds ends = {reader->covered_ns, writes != NULL ? presumed_ns : reader->covered_ns};
    settle_states(reader, ends);
    clg_align_clocks(model, ends, (const uint32_t *)(void *)reader->timer_resolutions->data);
}
