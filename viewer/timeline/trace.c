#include "viewer/timeline/trace.h"

#include "libtrace/files/libraries.h"
#include "libtrace/files/open.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"

#include <string.h>

/* How many leading commands may count as set-up however short the trace is. */
enum { SET_UP_COMMANDS = 16 };

/* The last kernel inks, which the smallest kernels share. */
enum { SHARED_INKS = 3 };

static ClgInk ink_of_command_kind(ClgCommandKind kind)
{
    if (kind == CLG_COMMAND_KERNEL)
        return CLG_INK_KERNEL;
    if (kind == CLG_COMMAND_WRITE)
        return CLG_INK_WRITE;
    if (kind == CLG_COMMAND_READ)
        return CLG_INK_READ;
    return clg_command_kind_is_transfer(kind) ? CLG_INK_OTHER_TRANSFER : CLG_INK_MARKER;
}

static ClgInk ink_of_site(const ClgSite *site)
{
    if (site->kind == CLG_CALL_POLL)
        return CLG_INK_POLL;
    if (site->kind == CLG_CALL_BUILD)
        return CLG_INK_BUILD;
    return site->blocking ? CLG_INK_WAIT : CLG_INK_CALL;
}

static void free_name(void *name)
{
    g_free(((ClgName *)name)->label);
    g_free(name);
}

static int compare_totals(const void *a, const void *b)
{
    ClgTime first = (*(ClgName *const *)a)->total_ns;
    ClgTime second = (*(ClgName *const *)b)->total_ns;
    return (first < second) - (first > second);
}

static void collect_names(ClgTrace *trace)
{
    const ClgModel *model = trace->model;
    g_autoptr(GHashTable) by_text = g_hash_table_new(NULL, NULL);
    trace->names = g_ptr_array_new_with_free_func(free_name);
    trace->name_of_shape = g_new(ClgName *, model->n_shapes);
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        const ClgShape *shape = &model->shapes[i];
        const char *interned = clg_phrase_take(clg_describe_shape(shape));
        ClgName *name = g_hash_table_lookup(by_text, interned);
        if (name == NULL) {
            name = g_new(ClgName, 1);
            *name =
                (ClgName){clg_describe_printable(interned), ink_of_command_kind(shape->kind), 0};
            g_hash_table_insert(by_text, (char *)interned, name);
            g_ptr_array_add(trace->names, name);
        }
        trace->name_of_shape[i] = name;
    }
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        ClgName *name = trace->name_of_shape[command->shape];
        if (clg_command_has_times(command))
            name->total_ns =
                MIN(name->total_ns + command->end_ns - command->start_ns, CLG_MAX_TIME);
    }
    g_ptr_array_sort(trace->names, compare_totals);
}

static void choose_kernel_inks(ClgTrace *trace, const ClgTrace *like)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned taken = 0;
    for (unsigned i = 0; like != NULL && i < like->names->len; i++) {
        ClgName *name = like->names->pdata[i];
        g_hash_table_insert(known, name->label, name);
        taken |= 1U << name->ink;
    }
    for (unsigned i = 0; i < trace->names->len; i++) {
        ClgName *name = trace->names->pdata[i];
        if (name->ink != CLG_INK_KERNEL)
            continue;
        const ClgName *same = g_hash_table_lookup(known, name->label);
        unsigned ink = (unsigned)__builtin_ctz(~taken);
        if (ink >= CLG_N_KERNEL_INKS)
            ink = CLG_N_KERNEL_INKS - 1 - g_str_hash(name->label) % SHARED_INKS;
        name->ink = same != NULL ? same->ink : (ClgInk)ink;
        taken |= 1U << name->ink;
    }
}

static void name_functions(ClgTrace *trace)
{
    trace->functions = clg_call_tree_new_outline(trace->model);
    trace->label_of_function = g_new0(char *, trace->functions->n_nodes + 1);
    for (ClgIndex i = 0; i < trace->functions->n_nodes; i++) {
        g_autofree char *name =
            clg_describe_function(&trace->model->frames[trace->functions->nodes[i].frame]);
        trace->label_of_function[i] = clg_describe_printable(name);
    }
}

ClgTrace *clg_trace_new(const char *path, ClgModel *model, const ClgTrace *like,
                        const ClgProgress *progress)
{
    ClgSummary *summary = clg_summary_new(model, CLG_WHOLE_TRACE, progress);
    g_autoptr(ClgModel) recorded = model;
    if (summary == NULL)
        return NULL;
    model = summary->model;
    g_autofree char *file_name = g_filename_display_basename(path);
    ClgTrace *trace = g_atomic_rc_box_new0(ClgTrace);
    trace->path = g_strdup(path);
    trace->title = clg_describe_printable(file_name);
    trace->model = model;
    trace->recorded = g_steal_pointer(&recorded);
    trace->summary = trace->part = summary;
    trace->analysis = summary->analysis;
    collect_names(trace);
    choose_kernel_inks(trace, like);
    name_functions(trace);
    trace->ink_of_site = g_new(uint8_t, model->n_sites);
    trace->function_of_site = g_new(const char *, model->n_sites);
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        g_autofree char *function = clg_describe_printable(model->sites[i].function);
        trace->function_of_site[i] = clg_model_intern(model, function);
        trace->ink_of_site[i] = (uint8_t)ink_of_site(&model->sites[i]);
        trace->call_inks |= 1U << trace->ink_of_site[i];
    }
    return trace;
}

ClgTrace *clg_trace_load(const char *path, const ClgTrace *like, const ClgProgress *progress,
                         GError **error)
{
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

ClgTrace *clg_trace_narrow(ClgTrace *trace, ClgTimeWindow window, const ClgProgress *progress)
{
    ClgSummary *part = clg_summary_new(trace->recorded, window, progress);
    if (part == NULL)
        return NULL;
    ClgTrace *narrowed = g_atomic_rc_box_dup(sizeof *trace, trace);
    narrowed->whole = clg_trace_ref(clg_trace_whole(trace));
    narrowed->part = part;
    return narrowed;
}

static ClgSpan span_of_part(const ClgTrace *trace, ClgSpan span)
{
    return clg_span_shift(span, clg_trace_time(trace->part->model, span.begin_ns) - span.begin_ns);
}

ClgSpan clg_trace_part_span(const ClgTrace *trace)
{
    const ClgModel *part = trace->part->model;
    return (ClgSpan){clg_trace_time(part, 0), clg_trace_time(part, part->end_ns)};
}

ClgSpan clg_trace_instance_span(const ClgTrace *trace, const ClgFinding *finding, uint32_t instance)
{
    return span_of_part(trace, clg_finding_instance_span(trace->part->analysis, finding, instance));
}

ClgIndex clg_trace_command_of_part(const ClgTrace *trace, ClgIndex command)
{
    const ClgModel *part = trace->part->model;
    return trace->model->calls[clg_trace_call(part, part->commands[command].call)].object;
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
            replay->commands[clg_trace_command_of_part(trace, i)] =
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
    clg_call_tree_free(trace->functions);
    g_strfreev(trace->label_of_function);
    g_free(trace->ink_of_site);
    g_free(trace->function_of_site);
    g_free(trace->name_of_shape);
    g_ptr_array_unref(trace->names);
    clg_summary_free(trace->summary);
    g_free(trace->title);
    g_free(trace->path);
}

void clg_trace_unref(ClgTrace *trace)
{
    g_atomic_rc_box_release_full(trace, clear_trace);
}

/* From the first enqueue to the last enqueue or wait; the whole run if there is none. */
static ClgSpan span_of_enqueues(const ClgModel *model)
{
    if (model->n_commands == 0)
        return (ClgSpan){0, model->end_ns};
    ClgIndex last = model->n_calls - 1;
    while (last > model->commands[model->n_commands - 1].call &&
           !clg_call_site(model, last)->blocking)
        last--;
    return (ClgSpan){model->calls[model->commands[0].call].begin_ns, clg_call_end(model, last)};
}

/* Programs often upload their input and only then compile. Such set-up is a few commands that do
 * little work and have long pauses among them. */
static ClgTime skip_set_up(const ClgModel *model, ClgSpan running, ClgTime busy_ns)
{
    uint32_t most = MIN(model->n_commands, MAX(SET_UP_COMMANDS, model->n_commands / 10));
    ClgTime begin = running.begin_ns;
    ClgTime reached = begin;
    ClgTime spent = 0;
    for (ClgIndex i = 0; i < most && spent <= busy_ns / 20; i++) {
        const ClgCommand *command = &model->commands[i];
        if (!clg_command_has_times(command))
            continue;
        if (command->start_ns - reached > clg_span_length(running) / 40)
            begin = command->start_ns;
        reached = MAX(reached, command->end_ns);
        spent += command->end_ns - command->start_ns;
    }
    return begin - running.begin_ns > clg_span_length(running) / 4 ? begin : running.begin_ns;
}

static ClgSpan span_of_commands(const ClgTrace *trace)
{
    const ClgModel *model = trace->model;
    ClgSpan running = {CLG_MAX_TIME, 0};
    ClgTime busy_ns = 0;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        if (!clg_command_has_times(command))
            continue;
        running = clg_span_join(running, (ClgSpan){command->start_ns, command->end_ns});
        busy_ns = MIN(busy_ns + command->end_ns - command->start_ns, CLG_MAX_TIME);
    }
    if (clg_span_length(running) <= 0 || trace->analysis->trust.from_host_calls)
        return span_of_enqueues(model);
    running.begin_ns = skip_set_up(model, running, busy_ns);
    return running;
}

ClgSpan clg_trace_active_span(const ClgTrace *trace)
{
    if (trace->whole != NULL)
        return clg_trace_part_span(trace);
    const ClgAnalysis *analysis = trace->analysis;
    ClgSpan active = span_of_commands(trace);
    for (uint32_t i = 0; i < analysis->n_findings; i++) {
        const ClgFinding *finding = &analysis->findings[i];
        active =
            clg_span_join(active, clg_finding_instance_span(analysis, finding, finding->typical));
    }
    for (uint32_t i = 0; i < analysis->n_stuck_calls; i++)
        active.end_ns =
            MAX(active.end_ns, clg_call_end(trace->model, analysis->stuck_calls[i].call));
    return active;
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
