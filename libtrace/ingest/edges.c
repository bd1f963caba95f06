/* Where the time that is read meets time that is not. */
#include "libtrace/ingest/reader-private.h"

#include <string.h>

void clg_reader_mark_unknown_past(ClgReader *reader, ClgIndex call)
{
    ClgModel *model = reader->model;
    ClgSite site;
    memcpy(&site, clg_call_site(model, call), sizeof site); /* its padding is compared too */
    site.follows_unrecorded = true;
    model->calls[call].site = clg_share(reader->model_sites, &site, sizeof site, model->n_sites);
    if (model->calls[call].site == model->n_sites)
        CLG_MODEL_APPEND(model, sites, site);
}

/* A queue may have held commands when a stretch began. Its first command then follows those, and so
 * does the first clFinish. */
void clg_mark_edges(ClgReader *reader)
{
    ClgModel *model = reader->model;
    /* For each queue: one more than the stretch in which it was last seen so. */
    g_autofree guint *enqueued = g_new0(guint, model->n_queues + 1);
    g_autofree guint *emptied = g_new0(guint, model->n_queues + 1);
    for (ClgIndex call = 0; reader->is_partial && call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        ClgIndex object = model->calls[call].object;
        if (object == CLG_NONE ||
            (site->kind != CLG_CALL_ENQUEUE && site->kind != CLG_CALL_FINISH &&
             site->kind != CLG_CALL_CREATE_QUEUE))
            continue;
        bool enqueues = site->kind == CLG_CALL_ENQUEUE;
        ClgIndex queue = enqueues ? clg_command_shape(model, object)->queue : object;
        const ClgProcess *process = &model->processes[model->queues[queue].process];
        guint seen = clg_reader_stretch(reader, model->calls[call].begin_ns) + 1;
        bool had_past = process->unrecorded_before_ns > 0 ||
                        seen > clg_reader_stretch(reader, process->begin_ns) + 1;
        bool is_first =
            emptied[queue] != seen &&
            (enqueued[queue] != seen || (!enqueues && model->queues[queue].out_of_order));
        if (had_past && is_first && site->kind != CLG_CALL_CREATE_QUEUE)
            clg_reader_mark_unknown_past(reader, call);
        (enqueues ? enqueued : emptied)[queue] = seen;
    }
}

void clg_cut_off(ClgReader *reader)
{
    ClgModel *model = reader->model;
    for (ClgCommand *command = model->commands; command < model->commands + model->n_commands;
         command++) {
        if (command->end_ns > reader->cutoff_ns) {
            command->queued_ns = command->submit_ns = command->start_ns = command->end_ns =
                CLG_NO_TIME;
            command->state = CLG_STATE_UNFINISHED;
        }
        ClgProcess *process =
            &model->processes[model->queues[model->shapes[command->shape].queue].process];
        process->end_ns = MAX(process->end_ns, command->end_ns);
    }
    for (ClgProcess *process = model->processes; process < model->processes + model->n_processes;
         process++) {
        process->ran_on |= process->end_ns > reader->cutoff_ns;
        process->end_ns = MIN(process->end_ns, reader->cutoff_ns);
        model->end_ns = MAX(model->end_ns, process->end_ns);
    }
    for (ClgMemory *memory = model->memories; memory < model->memories + model->n_memories;
         memory++) {
        memory->held_from_ns = MIN(memory->held_from_ns, model->end_ns);
        if (memory->held_until_ns > model->end_ns)
            memory->held_until_ns = CLG_NO_TIME;
    }
}
