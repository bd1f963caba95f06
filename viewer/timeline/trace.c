#include "viewer/timeline/trace.h"

#include "libtrace/files/libraries.h"
#include "libtrace/files/open.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"

static void name_functions(ClgTrace *trace)
{
    trace->functions = trace->overview->functions;
    trace->label_of_function = g_new0(char *, trace->functions->n_nodes + 1);
    for (ClgIndex i = 0; i < trace->functions->n_nodes; i++) {
        g_autofree char *name =
            clg_describe_function(&trace->model->frames[trace->functions->nodes[i].frame]);
        trace->label_of_function[i] = clg_describe_printable(name);
    }
}

/* Takes the summary, and the overview unless the summary owns it. */
static ClgTrace *new_trace(const char *path, const ClgModel *recorded, ClgSummary *summary,
                           const ClgOverview *overview, const ClgTrace *like)
{
    ClgModel *model = summary->model;
    g_autofree char *file_name = g_filename_display_basename(path);
    ClgTrace *trace = g_atomic_rc_box_new0(ClgTrace);
    trace->path = g_strdup(path);
    trace->title = clg_describe_printable(file_name);
    trace->model = model;
    trace->recorded = clg_model_ref(recorded);
    trace->summary = trace->part = summary;
    trace->analysis = summary->analysis;
    trace->overview = overview;
    trace->legend = clg_legend_new(summary, like != NULL ? like->legend : NULL);
    trace->work = clg_legends_have_same_inks(trace->legend, overview->legend)
                      ? overview->work
                      : clg_workload_new(trace->legend, NULL);
    name_functions(trace);
    trace->function_of_site = g_new(const char *, model->n_sites);
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        g_autofree char *function = clg_describe_printable(model->sites[i].function);
        trace->function_of_site[i] = clg_model_intern(model, function);
    }
    return trace;
}

ClgTrace *clg_trace_new(const char *path, ClgModel *model, const ClgTrace *like,
                        const ClgProgress *progress)
{
    g_autoptr(ClgModel) recorded = model;
    ClgSummary *summary = clg_summary_new(recorded, CLG_WHOLE_TRACE, progress);
    return summary != NULL ? new_trace(path, recorded, summary, clg_overview_new(summary), like)
                           : NULL;
}

ClgTrace *clg_trace_load(const char *path, const ClgTrace *like, const ClgProgress *progress,
                         GError **error)
{
    const ClgOverview *overview;
    ClgSummary *stored = clg_read_stored_summary(path, progress, &overview);
    if (stored != NULL)
        return new_trace(path, stored->model->base != NULL ? stored->model->base : stored->model,
                         stored, overview, like);
    ClgTraceState state;
    ClgModel *model = clg_read_trace(path, CLG_ALL_TIME, progress, &state, error);
    if (model == NULL)
        return NULL;
    clg_libraries_warn();
    if (model->n_calls == 0) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "%s holds no OpenCL call to draw; 'clgantt report' gives the likely reasons",
                    path);
        clg_model_unref(model);
        return NULL;
    }
    ClgTrace *trace = clg_trace_new(path, model, like, progress);
    if (trace == NULL) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_CANCELLED, "opening %s was cancelled", path);
        return NULL;
    }
    trace->is_from_spool = state != CLG_TRACE_FINISHED;
    trace->is_live = trace->is_from_spool && state != CLG_TRACE_READ_ONLY;
    return trace;
}

/* Cutting a window out of a paged model would read all of it. But the file may have been replaced
 * since it was opened. */
static ClgModel *model_around(const ClgTrace *trace, ClgTimeWindow window,
                              const ClgProgress *progress)
{
    const ClgModel *whole = trace->recorded;
    ClgSpan wanted = {window.spans[0].begin_ns, window.spans[window.n_spans - 1].end_ns};
    if (window.enqueues != NULL)
        wanted.begin_ns = MIN(wanted.begin_ns, window.enqueues[0].begin_ns);
    g_autoptr(ClgModel) some = trace->summary->storage != NULL
                                   ? clg_store_load_around(trace->path, wanted, progress, NULL)
                                   : NULL;
    bool is_same_run =
        some != NULL && some->end_ns == whole->end_ns && some->n_sites == whole->n_sites &&
        some->n_frames == whole->n_frames &&
        some->processes[0].realtime_origin_ns == whole->processes[0].realtime_origin_ns;
    return clg_model_ref(is_same_run ? some : whole);
}

ClgTrace *clg_trace_narrow(ClgTrace *trace, ClgTimeWindow window, const ClgProgress *progress)
{
    g_autoptr(ClgModel) model = model_around(trace, window, progress);
    ClgSummary *part = clg_progress_update(progress, "Analysing", 0)
                           ? clg_summary_new(model, window, progress)
                           : NULL;
    if (part == NULL)
        return NULL;
    ClgTrace *narrowed = g_atomic_rc_box_dup(sizeof *trace, trace);
    narrowed->whole = clg_trace_ref(clg_trace_whole(trace));
    narrowed->part = part;
    return narrowed;
}

ClgSpan clg_trace_part_span(const ClgTrace *trace)
{
    const ClgModel *part = trace->part->model;
    return (ClgSpan){clg_trace_time(part, 0), clg_trace_time(part, part->end_ns)};
}

ClgSpan clg_trace_instance_span(const ClgTrace *trace, const ClgFinding *finding, uint32_t instance)
{
    return clg_instance_span_in_whole(trace->part->analysis, finding, instance);
}

ClgReplay *clg_trace_replay(const ClgTrace *trace, const ClgFinding *fixed)
{
    g_autoptr(ClgReplay) own = clg_replay_finding(trace->part->analysis, fixed);
    if (trace->whole == NULL)
        return g_steal_pointer(&own);
    const ClgModel *part = trace->part->model;
    ClgTime origin_ns = clg_trace_time(part, 0);
    ClgReplay *replay = g_new(ClgReplay, 1);
    *replay = (ClgReplay){g_new0(ClgSpan, trace->model->n_calls),
                          g_new(ClgSpan, trace->model->n_commands),
                          trace->model->end_ns - (part->end_ns - own->wall_ns)};
    for (ClgIndex i = 0; i < trace->model->n_commands; i++)
        replay->commands[i] = (ClgSpan){CLG_NO_TIME, CLG_NO_TIME};
    for (ClgIndex i = 0; i < part->n_calls; i++)
        replay->calls[clg_trace_call(part, i)] = clg_span_shift(own->calls[i], origin_ns);
    for (ClgIndex i = 0; i < part->n_commands; i++) {
        if (own->commands[i].begin_ns != CLG_NO_TIME)
            replay->commands[clg_trace_command(trace->model, part, i)] =
                clg_span_shift(own->commands[i], origin_ns);
    }
    return replay;
}

ClgTrace *clg_trace_ref(ClgTrace *trace)
{
    return g_atomic_rc_box_acquire(trace);
}

static void clear_trace(void *data)
{
    ClgTrace *trace = data;
    if (trace->whole != NULL) {
        clg_summary_free(trace->part);
        clg_trace_unref(trace->whole);
        return;
    }
    clg_model_unref(trace->recorded);
    g_strfreev(trace->label_of_function);
    g_free(trace->function_of_site);
    if (trace->work != trace->overview->work)
        clg_workload_free(trace->work);
    clg_legend_free(trace->legend);
    if (trace->summary->storage == NULL)
        clg_overview_free((ClgOverview *)trace->overview);
    clg_summary_free(trace->summary);
    g_free(trace->title);
    g_free(trace->path);
}

void clg_trace_unref(ClgTrace *trace)
{
    g_atomic_rc_box_release_full(trace, clear_trace);
}

ClgSpan clg_trace_active_span(const ClgTrace *trace)
{
    return trace->whole != NULL ? clg_trace_part_span(trace) : trace->overview->active;
}

static char *describe_frame(const ClgFrame *frame)
{
    g_autofree char *place = clg_describe_frame(frame);
    return clg_describe_printable(place);
}

char *clg_trace_describe_site(const ClgTrace *trace, ClgIndex site)
{
    return describe_frame(clg_stack_own_frame(trace->model, trace->model->sites[site].stack));
}

char *clg_trace_describe_finding_place(const ClgTrace *trace, const ClgFinding *finding)
{
    return describe_frame(clg_frame_at(trace->model, finding->frame));
}
