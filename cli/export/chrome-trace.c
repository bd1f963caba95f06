/* Processes and tracks get numbers of our own: real ones repeat across hosts, and importers take
 * a tid to be unique in the whole trace. */
#include "cli/export/chrome-trace.h"

#include "cli/export/chrome-events.h"
#include "cli/export/chrome-host.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/estimates.h"

enum {
    MOST_LANES = 250,          /* of one queue */
    NO_LANE = UINT8_MAX,       /* the command is on no track that an arrow can reach */
    RECENT_COMMANDS = 1 << 22, /* whose lanes are remembered */
    PROGRESS_STEP = 1 << 14,
};

/* Commands of one queue can overlap, and slices of one track must not. */
typedef struct {
    ClgEventTrack track;
    ClgTime free_ns;
} Lane;

typedef struct {
    Lane *lanes;
    uint32_t n_lanes;
} QueueLanes;

typedef struct {
    const ClgModel *model;
    const ClgAnalysis *analysis;
    ClgEventWriter writer;
    QueueLanes *queues;
    uint8_t *recent_lanes;
    GPtrArray *site_texts;
    GPtrArray *shape_texts; /* two for each: measured, then estimated */
    const ClgEventText *return_text;
} Exporter;

static ClgEventTrack process_track(ClgIndex process)
{
    return (ClgEventTrack){process + 1, 0};
}

static ClgEventTrack thread_track(const ClgModel *model, ClgIndex thread)
{
    return (ClgEventTrack){model->threads[thread].process + 1, model->n_processes + 1 + thread};
}

static ClgEventTrack call_track(const ClgModel *model, ClgIndex call)
{
    return thread_track(model, clg_call_site(model, call)->thread);
}

static void name_processes_and_threads(Exporter *exporter)
{
    const ClgModel *model = exporter->model;
    for (ClgIndex i = 0; i < model->n_processes; i++)
        clg_events_name(&exporter->writer, process_track(i), clg_phrase_process(model, i), i);
    for (ClgIndex i = 0; i < model->n_threads; i++)
        clg_events_name(&exporter->writer, thread_track(model, i),
                        clg_phrase_thread(&model->threads[i]), 0);
}

static ClgEventTrack add_queue_track(Exporter *exporter, ClgIndex queue, const char *suffix)
{
    const ClgModel *model = exporter->model;
    return clg_events_add_track(&exporter->writer, model->queues[queue].process,
                                clg_phrase("queue %u%s", queue + 1, suffix), queue + 1);
}

static void add_text(JsonBuilder *json, const char *name, const char *value)
{
    if (value != NULL)
        clg_json_string(json, name, value);
}

static ClgEventText *site_text(const ClgModel *model, const ClgSite *site)
{
    JsonBuilder *json = clg_event_text_begin(site->function, site->blocking ? "wait" : "call");
    clg_json_string(json, "at", clg_phrase_place(clg_stack_own_frame(model, site->stack)));
    if (site->result == CLG_NO_VALUE)
        clg_json_bool(json, "never_returned", true);
    else if (site->result != 0)
        clg_json_int(json, "result", site->result);
    return clg_event_text_end(json);
}

/* Importers colour a slice by its name, so the mark also sets an estimate apart by colour. */
static ClgEventText *shape_text(const ClgModel *model, const ClgShape *shape, bool is_estimated)
{
    const char *name = clg_phrase_marked(is_estimated, clg_phrase_take(clg_describe_shape(shape)));
    const char *category = clg_command_kind_is_transfer(shape->kind) ? "transfer" : "command";
    JsonBuilder *json =
        clg_event_text_begin(name, shape->kind == CLG_COMMAND_KERNEL ? "kernel" : category);
    clg_json_id(json, "device_id", model->queues[shape->queue].device);
    add_text(json, "work_size", clg_phrase_work_size(shape));
    add_text(json, "local_args", shape->local_args);
    if (shape->bytes >= 0)
        clg_json_int(json, "bytes", shape->bytes);
    if (is_estimated)
        clg_json_bool(json, "estimated", true);
    return clg_event_text_end(json);
}

static uint8_t take_lane(Exporter *exporter, ClgIndex queue, const ClgCommand *command)
{
    QueueLanes *lanes = &exporter->queues[queue];
    uint32_t lane = 0;
    while (lane < lanes->n_lanes && lanes->lanes[lane].free_ns > command->start_ns)
        lane++;
    if (lane == MOST_LANES)
        return NO_LANE;
    if (lane == lanes->n_lanes) {
        const char *suffix = lane > 0 ? clg_phrase(" lane %u", lane + 1) : "";
        CLG_MODEL_APPEND(lanes, lanes, (Lane){.track = add_queue_track(exporter, queue, suffix)});
    }
    /* A slice of no length keeps its moment to itself, or arrows would go to its neighbour. */
    lanes->lanes[lane].free_ns = MAX(command->end_ns, command->start_ns + 1);
    return (uint8_t)lane;
}

/* Finds the track of `command` while `current`, which is no earlier, is being written. */
static bool find_track(const Exporter *exporter, ClgIndex command, ClgIndex current,
                       ClgEventTrack *track)
{
    if (command > current || !clg_command_has_times(&exporter->model->commands[command]))
        return false;
    const QueueLanes *lanes = &exporter->queues[clg_command_shape(exporter->model, command)->queue];
    uint8_t lane = lanes->n_lanes == 1 ? 0 : NO_LANE;
    if (current - command < RECENT_COMMANDS)
        lane = exporter->recent_lanes[command % RECENT_COMMANDS];
    if (lane != NO_LANE)
        *track = lanes->lanes[lane].track;
    return lane != NO_LANE;
}

/* The last moment that is still inside a slice, which is open at its end. */
static ClgTime last_moment(ClgTime begin_ns, ClgTime end_ns)
{
    return MAX(begin_ns, end_ns - 1);
}

static void write_arrows_to_command(Exporter *exporter, ClgIndex index, ClgEventTrack track)
{
    const ClgModel *model = exporter->model;
    const ClgCommand *command = &model->commands[index];
    clg_events_flow(&exporter->writer, "enqueue", call_track(model, command->call),
                    model->calls[command->call].begin_ns, track, command->start_ns);

    uint32_t n_links = 0;
    const ClgLink *links = clg_call_links(model, command->call, &n_links);
    for (uint32_t i = 0; i < n_links; i++) {
        ClgIndex source = clg_call_command(model, links[i].source);
        ClgEventTrack source_track;
        if (source == CLG_NONE || !find_track(exporter, source, index, &source_track))
            continue;
        const ClgCommand *earlier = &model->commands[source];
        ClgTime from = MIN(last_moment(earlier->start_ns, earlier->end_ns), command->start_ns);
        if (from >= earlier->start_ns)
            clg_events_flow(&exporter->writer, "dependency", source_track, from, track,
                            command->start_ns);
    }
}

/* Of the commands of a queue that one wait covered, only the last gets an arrow. Perfetto points
 * an arrow away from the slice that begins first, so it goes to a mark at the end of the wait. */
static void write_arrow_to_wait(Exporter *exporter, ClgIndex index, ClgEventTrack track)
{
    const ClgModel *model = exporter->model;
    const ClgCommand *command = &model->commands[index];
    ClgIndex wait = clg_analysis_covering_wait(exporter->analysis, index);
    if (wait == CLG_NONE)
        return;
    if (index + 1 < model->n_commands &&
        clg_command_shape(model, index + 1)->queue == clg_command_shape(model, index)->queue &&
        clg_analysis_covering_wait(exporter->analysis, index + 1) == wait)
        return;
    ClgTime to = last_moment(model->calls[wait].begin_ns, clg_call_end(model, wait));
    ClgTime from = MIN(last_moment(command->start_ns, command->end_ns), to);
    if (from < command->start_ns)
        return;
    clg_events_slice(&exporter->writer, call_track(model, wait), exporter->return_text,
                     (ClgSpan){to, to}, NULL);
    clg_events_flow(&exporter->writer, "wait", track, from, call_track(model, wait), to);
}

static void write_command(Exporter *exporter, ClgIndex index)
{
    const ClgCommand *command = &exporter->model->commands[index];
    if (!clg_command_has_times(command))
        return;
    ClgIndex queue = exporter->model->shapes[command->shape].queue;
    const ClgEventText *text =
        exporter->shape_texts->pdata[2 * command->shape + clg_command_is_estimated(command)];
    const ClgSpan span = {command->start_ns, command->end_ns};
    const ClgEventNumber numbers[] = {
        {"id", clg_trace_call(exporter->model, command->call) + 1},
        {"queued_ns", clg_trace_time(exporter->model, command->queued_ns)},
        {"submit_ns", clg_trace_time(exporter->model, command->submit_ns)},
        {0}};
    uint8_t lane = exporter->recent_lanes[index % RECENT_COMMANDS] =
        take_lane(exporter, queue, command);
    if (lane == NO_LANE) {
        clg_events_free_slice(&exporter->writer, exporter->queues[queue].lanes[0].track, text, span,
                              numbers);
        return;
    }
    ClgEventTrack track = exporter->queues[queue].lanes[lane].track;
    clg_events_slice(&exporter->writer, track, text, span, numbers);
    write_arrows_to_command(exporter, index, track);
    write_arrow_to_wait(exporter, index, track);
}

static void write_calls_and_commands(Exporter *exporter, const ClgProgress *progress)
{
    const ClgModel *model = exporter->model;
    for (ClgIndex i = 0; i < model->n_calls && !ferror(exporter->writer.stream); i++) {
        const ClgCall *call = &model->calls[i];
        bool polls = model->sites[call->site].kind == CLG_CALL_POLL;
        const ClgEventNumber numbers[] = {{"id", clg_trace_call(model, i) + 1},
                                          {"polls", polls ? call->object : CLG_NO_TIME},
                                          {0}};
        clg_events_slice(&exporter->writer, call_track(model, i),
                         exporter->site_texts->pdata[call->site],
                         (ClgSpan){call->begin_ns, clg_call_end(model, i)}, numbers);
        if (clg_call_command(model, i) != CLG_NONE)
            write_command(exporter, call->object);
        if (i % PROGRESS_STEP == 0)
            clg_progress_update(progress, "Exporting", (double)i / model->n_calls);
    }
}

static void write_gaps(Exporter *exporter)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (ClgCause cause = 0; cause < CLG_N_CAUSES; cause++) {
        for (ClgDoing detail = 0; detail < CLG_N_DOINGS; detail++) {
            JsonBuilder *json = clg_event_text_begin(clg_cause_name(cause), "gap");
            add_text(json, "detail", clg_doing_name(detail));
            g_ptr_array_add(texts, clg_event_text_end(json));
        }
    }
    for (ClgIndex queue = 0; queue < exporter->model->n_queues; queue++) {
        const ClgActivity *activity = &exporter->analysis->queues[queue];
        if (activity->n_gaps == 0)
            continue;
        ClgEventTrack track = add_queue_track(exporter, queue, " gaps");
        for (const ClgGap *gap = activity->gaps; gap < activity->gaps + activity->n_gaps; gap++) {
            const ClgEventNumber numbers[] = {
                {"call_id", gap->call != CLG_NONE ? clg_trace_call(exporter->model, gap->call) + 1
                                                  : CLG_NO_TIME},
                {0}};
            clg_events_slice(&exporter->writer, track,
                             texts->pdata[gap->cause * CLG_N_DOINGS + gap->detail],
                             (ClgSpan){gap->begin_ns, gap->end_ns}, numbers);
        }
    }
}

/* One slice over all of it carries the words; each instance gets a bare one. */
static void write_finding(Exporter *exporter, const ClgFinding *finding)
{
    const ClgModel *model = exporter->model;
    if (finding->count == 0)
        return;
    const char *name =
        clg_phrase("%u. %s", clg_finding_number(exporter->analysis, finding), finding->rule);
    g_autofree ClgEventText *bare = clg_event_text_end(clg_event_text_begin(name, "instance"));
    ClgSpan whole = {CLG_MAX_TIME, 0};
    for (uint32_t i = 0; i < finding->count; i++) {
        ClgSpan span = clg_finding_instance_span(exporter->analysis, finding, i);
        whole = (ClgSpan){MIN(whole.begin_ns, span.begin_ns), MAX(whole.end_ns, span.end_ns)};
        const ClgEventNumber numbers[] = {
            {"call_id", clg_trace_call(model, finding->instances[i]) + 1}, {0}};
        clg_events_free_slice(&exporter->writer, call_track(model, finding->instances[i]), bare,
                              span, numbers);
    }
    JsonBuilder *json = clg_event_text_begin(name, finding->is_lead ? "lead" : "finding");
    clg_json_string(json, "claim", clg_phrase_claim(finding));
    clg_json_finding(json, exporter->analysis, finding);
    g_autofree ClgEventText *text = clg_event_text_end(json);
    clg_events_free_slice(&exporter->writer, call_track(model, finding->instances[0]), text, whole,
                          NULL);
}

/* A counter holds its value until the next sample. */
static void write_cpu_use(Exporter *exporter)
{
    const ClgModel *model = exporter->model;
    g_autofree ClgEventText *text = NULL;
    for (ClgIndex i = 0; i < model->n_cpu_samples; i++) {
        const ClgCpuSample *sample = &model->cpu_samples[i];
        if (i == 0 || sample[-1].thread != sample->thread) {
            const char *name = clg_phrase_thread(&model->threads[sample->thread]);
            g_free(text);
            text = clg_event_text_end(clg_event_text_begin(clg_phrase("CPU of %s", name), "cpu"));
        }
        double share = 0;
        if (i + 1 < model->n_cpu_samples && sample[1].thread == sample->thread)
            share = (double)(sample[1].cpu_ns - sample->cpu_ns) /
                    (double)MAX(sample[1].at_ns - sample->at_ns, 1);
        const ClgEventNumber numbers[] = {{"percent", (int64_t)(100 * CLAMP(share, 0, 1))}, {0}};
        clg_events_counter(&exporter->writer, thread_track(model, sample->thread), text,
                           sample->at_ns, numbers);
    }
}

void clg_chrome_trace_write(FILE *stream, const ClgSummary *summary, const ClgProgress *progress)
{
    const ClgAnalysis *analysis = summary->analysis;
    const ClgModel *model = analysis->model;
    bool is_sampled = analysis->trust.n_by_state[CLG_STATE_NOT_SAMPLED] > 0;
    g_autofree QueueLanes *queues = g_new0(QueueLanes, model->n_queues);
    g_autofree uint8_t *recent_lanes = g_malloc0(RECENT_COMMANDS);
    g_autoptr(GPtrArray) site_texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) shape_texts = g_ptr_array_new_with_free_func(g_free);
    for (ClgIndex i = 0; i < model->n_sites; i++)
        g_ptr_array_add(site_texts, site_text(model, &model->sites[i]));
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        g_ptr_array_add(shape_texts, shape_text(model, &model->shapes[i], false));
        g_ptr_array_add(shape_texts,
                        is_sampled ? shape_text(model, &model->shapes[i], true) : NULL);
    }
    g_autofree ClgEventText *return_text =
        clg_event_text_end(clg_event_text_begin("returns", "mark"));
    Exporter exporter = {.model = model,
                         .analysis = analysis,
                         .queues = queues,
                         .recent_lanes = recent_lanes,
                         .site_texts = site_texts,
                         .shape_texts = shape_texts,
                         .return_text = return_text};
    clg_events_begin(&exporter.writer, stream, model);
    name_processes_and_threads(&exporter);
    write_calls_and_commands(&exporter, progress);
    write_gaps(&exporter);
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++)
        write_finding(&exporter, analysis->ranking[i]);
    write_cpu_use(&exporter);
    clg_chrome_write_host(&exporter.writer, summary);
    clg_events_end(&exporter.writer);
    for (ClgIndex i = 0; i < model->n_queues; i++)
        g_free(queues[i].lanes);
}
