/* The form of small-commands in which the offsets show that one command could do the work of
 * many. */
#include "libtrace/analysis/rules/safety.h"

/* Transfers of one site and size, evenly spaced in one buffer that nothing else uses meanwhile. */
typedef struct {
    GArray *commands;
    const ClgTransfer *last;
    int64_t pitch;
    int64_t host_pitch;
} Series;

typedef struct {
    const ClgScene *scene;
    ClgCollector *collector;
    ClgIndex *last_users; /* so far, for each cell; then, for each process, of unlisted memory */
} Search;

/* Merged, a piece still takes the time to copy it. */
static void end_series(Search *search, Series *series)
{
    const ClgModel *model = search->scene->model;
    guint count = series->commands->len;
    for (guint i = 0; count >= CLG_SHORTEST_LOOP && i < count; i++) {
        ClgIndex command = g_array_index(series->commands, ClgIndex, i);
        ClgIndex call = model->commands[command].call;
        const ClgLatency *latency = clg_graph_latency(search->scene->graph, command);
        double copy = (double)clg_command_shape(model, command)->bytes * CLG_COPY_NS_PER_BYTE;
        ClgTime length = clg_has_times(model, command) ? clg_length_of_command(model, command) : 0;
        ClgTime overhead = MAX(0, length - (ClgTime)copy);
        clg_collector_add(search->collector, call,
                          overhead + clg_length_of_call(model, call) + latency->handoff_ns,
                          CLG_REMEDY_MERGE_TRANSFERS);
        clg_collector_expect(search->collector, call, call, CLG_EXPECT_SHORTER, overhead);
        if (i + 1 == count)
            clg_collector_spare(search->collector, call);
    }
    g_array_set_size(series->commands, 0);
}

static ClgIndex *unlisted_user(const Search *search, ClgIndex command)
{
    return &search->last_users[search->scene->storage->n_cells +
                               clg_queue_of_command(search->scene->model, command)->process];
}

static bool is_undisturbed(const Search *search, ClgIndex since)
{
    uint32_t n_uses = 0;
    ClgIndex memory = clg_uses_of_command(search->scene->model, since, &n_uses)->memory;
    ClgCells cells = search->scene->storage->cells[memory];
    for (uint32_t cell = cells.first; cell < cells.past; cell++) {
        if (search->last_users[cell] > since)
            return false;
    }
    return *unlisted_user(search, since) <= since;
}

static void extend_series(Search *search, Series *series, const ClgTransfer *transfer)
{
    const ClgModel *model = search->scene->model;
    if (series->commands == NULL)
        series->commands = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    if (series->commands->len > 0) {
        const ClgCommand *own = &model->commands[transfer->command];
        const ClgCommand *last = &model->commands[series->last->command];
        int64_t pitch = transfer->offset - series->last->offset;
        int64_t host_pitch = (int64_t)(transfer->host_address - series->last->host_address);
        bool is_even = series->commands->len == 1 ||
                       (pitch == series->pitch && host_pitch == series->host_pitch);
        if (own->shape != last->shape || own->use_set != last->use_set || !is_even ||
            pitch < model->shapes[own->shape].bytes ||
            !is_undisturbed(search, series->last->command))
            end_series(search, series);
        series->pitch = pitch;
        series->host_pitch = host_pitch;
    }
    series->last = transfer;
    g_array_append_val(series->commands, transfer->command);
}

static void note_uses(Search *search, ClgIndex command)
{
    const ClgScene *scene = search->scene;
    uint32_t n_uses = 0;
    const ClgUse *uses = clg_uses_of_command(scene->model, command, &n_uses);
    if (clg_storage_is_opaque(scene->storage, command) ||
        clg_command_shape(scene->model, command)->reach == CLG_REACH_DEVICE) {
        *unlisted_user(search, command) = command;
        return;
    }
    for (uint32_t i = 0; i < n_uses; i++) {
        ClgCells cells = scene->storage->cells[uses[i].memory];
        for (uint32_t cell = cells.first; cell < cells.past; cell++)
            search->last_users[cell] = command;
    }
}

static bool is_piece(const ClgScene *scene, const ClgTransfer *transfer)
{
    const ClgModel *model = scene->model;
    int64_t bytes = clg_command_shape(model, transfer->command)->bytes;
    return transfer->offset >= 0 && bytes > 0 && bytes <= CLG_LARGEST_GATHERED &&
           !clg_storage_is_opaque(scene->storage, transfer->command) &&
           !clg_scene_is_removed(scene, model->commands[transfer->command].call);
}

static void collect(const ClgScene *scene, ClgCollector *collector)
{
    const ClgModel *model = scene->model;
    if (model->n_transfers < CLG_SHORTEST_LOOP)
        return;
    g_autofree Series *series = g_new0(Series, model->n_sites);
    g_autofree ClgIndex *users = g_new0(ClgIndex, scene->storage->n_cells + model->n_processes);
    Search search = {scene, collector, users};
    ClgIndex command = 0;
    for (const ClgTransfer *transfer = model->transfers;
         transfer < model->transfers + model->n_transfers; transfer++) {
        for (; command < transfer->command; command++)
            note_uses(&search, command);
        if (is_piece(scene, transfer))
            extend_series(&search, &series[model->calls[model->commands[command].call].site],
                          transfer);
    }
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (series[site].commands != NULL) {
            end_series(&search, &series[site]);
            g_array_unref(series[site].commands);
        }
    }
}

static void widen(G_GNUC_UNUSED const ClgDraft *draft, ClgInterval *interval)
{
    clg_interval_widen_by(interval, CLG_DOUBT_OF_SHARING, 0);
}

/* Whether the host could tell that a piece had been moved before it enqueued the last. */
static bool waits_between_pieces(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgFinding *finding = draft->finding;
    for (uint32_t i = 0; i + 1 < finding->count; i++) {
        ClgIndex call = finding->instances[i];
        if (clg_changes_merge(draft->changes, call) &&
            draft->scene->graph->covering[clg_call_command(model, call)] <
                finding->instances[i + 1])
            return true;
    }
    return false;
}

/* The size and spacing of the pieces that the blamed line moves. */
typedef struct {
    const ClgShape *shape; /* these three are of the first series */
    int64_t pitch;
    int64_t host_pitch;
    uint32_t n_series;
    bool varies; /* other series have other sizes or pitches */
    bool needs_gathering;
} Layout;

static void add_step(Layout *layout, const ClgShape *shape, const ClgTransfer *from,
                     const ClgTransfer *to)
{
    int64_t pitch = to->offset - from->offset;
    int64_t host_pitch = (int64_t)(to->host_address - from->host_address);
    if (layout->shape == NULL)
        *layout = (Layout){.shape = shape, .pitch = pitch, .host_pitch = host_pitch};
    layout->varies |= shape->bytes != layout->shape->bytes || pitch != layout->pitch ||
                      host_pitch != layout->host_pitch;
    layout->needs_gathering |= host_pitch < shape->bytes;
}

static Layout find_layout(const ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    ClgIndex place = clg_place_index(draft->scene->places, draft->total.example);
    g_autofree ClgIndex *open = clg_indexes_new(model->n_sites); /* the series' latest piece */
    Layout layout = {0};
    for (uint32_t i = 0; i < draft->finding->count; i++) {
        ClgIndex call = draft->finding->instances[i];
        if (clg_place_index(draft->scene->places, call) != place)
            continue;
        ClgIndex command = clg_call_command(model, call);
        ClgIndex *latest = &open[model->calls[call].site];
        if (*latest != CLG_NONE)
            add_step(&layout, clg_command_shape(model, command),
                     clg_command_transfer(model, *latest), clg_command_transfer(model, command));
        *latest = clg_changes_merge(draft->changes, call) ? command : CLG_NONE;
        layout.n_series += *latest == CLG_NONE;
    }
    if (layout.shape == NULL)
        layout.shape = clg_command_shape(model, clg_call_command(model, draft->total.example));
    return layout;
}

static const char *say_command(ClgDraft *draft, const Layout *layout)
{
    int64_t bytes = layout->shape->bytes;
    const char *function =
        layout->shape->kind == CLG_COMMAND_READ ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer";
    if (layout->needs_gathering)
        return clg_say(draft, "Keep the pieces in one host array, and move that with one %s%s.",
                       function, layout->varies || layout->pitch > bytes ? "Rect" : "");
    if (layout->varies)
        return clg_say(draft, "Move them with one %sRect.", function);
    if (layout->pitch == bytes && layout->host_pitch == bytes)
        return clg_say(draft, "The pieces lie side by side: move them with one %s.", function);
    return clg_say(draft,
                   "Move them with one %sRect: rows of %" G_GINT64_FORMAT
                   " bytes, with a pitch of %" G_GINT64_FORMAT
                   " in the buffer and %" G_GINT64_FORMAT " on the host.",
                   function, bytes, layout->pitch, layout->host_pitch);
}

static void explain(ClgDraft *draft)
{
    Layout layout = find_layout(draft);
    const ClgShape *shape = layout.shape;
    bool reads = shape->kind == CLG_COMMAND_READ;
    const char *fix = say_command(draft, &layout);
    if (layout.n_series > 1)
        fix = clg_say(draft, "%s Do so for each of the %s of pieces%s.", fix,
                      clg_say_count(draft, layout.n_series, "run", "runs"),
                      layout.varies ? ", with its own sizes and pitches" : "");
    clg_safety_of_merging(draft);
    if (waits_between_pieces(draft))
        clg_draft_require(draft, CLG_CONDITION_HOST_MEMORY,
                          reads ? "the host does not change the array while it fetches the pieces"
                                : "each piece stays as it is until the last is ready");
    clg_draft_conclude(
        draft,
        clg_say(draft,
                "%s %s moves %s at a time, %s, at evenly spaced offsets. Each command "
                "costs more than its bytes.",
                clg_draft_function(draft), clg_say_where(draft),
                clg_say_bytes(draft, (uint64_t)shape->bytes),
                clg_say_times(draft, draft->total.count)),
        clg_say(draft, "%s%s", fix, clg_safety_of_waits(draft)));
}

const ClgRule clg_rule_small_transfers = {
    .name = "small-commands",
    .title = "Many tiny commands",
    .family = CLG_FAMILY_OTHER,
    .parts = CLG_PART_BIT(TRANSFERS) | CLG_PART_BIT(LATENCY) | CLG_PART_BIT(HOST_WORK),
    .join = CLG_JOIN_LOOPS,
    .loss_shape = CLG_LOSS_IN_CALL,
    .collect = collect,
    .widen = widen,
    .explain = explain,
};
