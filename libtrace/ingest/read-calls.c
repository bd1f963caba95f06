/* Calls in order of time, their commands with the driver's raw readings, and their links. */
#include "libtrace/ingest/reader-private.h"
#include "libtrace/model/tasks.h"

#include <stdlib.h>
#include <string.h>

/* Its arrays are by slot. */
typedef struct {
    ClgSource *source;
    ClgCall *slots;
    uint16_t *n_released; /* of the objects that the call gave */
    uint8_t *flags;       /* the low ones of ClgCallRecord */
} Placing;

static ClgIndex site_for(ClgSource *source, ClgSourceSite *from, bool blocking, int32_t result,
                         bool unreleased, bool declined_event)
{
    ClgModel *model = source->reader->model;
    const ClgSite *last = from->last_site != CLG_NONE ? &model->sites[from->last_site] : NULL;
    if (last != NULL && last->thread == source->thread && last->blocking == blocking &&
        last->result == result && last->unreleased == unreleased &&
        last->declined_event == declined_event)
        return from->last_site;
    /* A thread that the program started while another was setting OpenCL up gives itself away. */
    if (blocking || from->kind == CLG_CALL_CREATE_CONTEXT || from->kind == CLG_CALL_CREATE_QUEUE)
        model->threads[source->thread].of_runtime = false;
    ClgSite site;
    memset(&site, 0, sizeof site); /* its padding is compared too */
    site.thread = source->thread;
    site.stack = from->stack;
    site.kind = from->kind;
    site.function = from->function;
    site.blocking = blocking;
    site.result = result;
    site.unreleased = unreleased;
    site.declined_event = declined_event;
    site.key = from->key;
    from->last_site = clg_share(source->reader->model_sites, &site, sizeof site, model->n_sites);
    if (from->last_site == model->n_sites)
        CLG_MODEL_APPEND(model, sites, site);
    return from->last_site;
}

/* For an enqueue this gives the detail, until the commands are made. */
static ClgIndex object_of(const ClgSource *source, ClgCallKind kind, uint32_t object)
{
    switch (kind) {
    case CLG_CALL_ENQUEUE:
        return clg_source_find(source, object, CLG_RECORD_DETAIL);
    case CLG_CALL_FINISH:
    case CLG_CALL_FLUSH:
    case CLG_CALL_CREATE_QUEUE:
    case CLG_CALL_RELEASE_QUEUE:
        return clg_source_find(source, object, CLG_RECORD_QUEUE);
    case CLG_CALL_CREATE_MEMORY:
    case CLG_CALL_RELEASE_MEMORY:
        return clg_source_find(source, object, CLG_RECORD_MEMORY);
    case CLG_CALL_CREATE_CONTEXT:
    case CLG_CALL_RELEASE_CONTEXT:
        return clg_source_find(source, object, CLG_RECORD_CONTEXT);
    case CLG_CALL_CREATE_KERNEL:
    case CLG_CALL_RELEASE_KERNEL:
        return clg_source_find(source, object, CLG_RECORD_KERNEL);
    case CLG_CALL_POLL:
    case CLG_CALL_BUILD:
        return object != 0 && object <= INT32_MAX ? object : CLG_NONE;
    case CLG_CALL_SET_USER_EVENT:
        return object <= INT32_MAX ? object : CLG_NONE;
    default:
        return CLG_NONE;
    }
}

static void count_release(const ClgRecordHead *record, void *data)
{
    Placing *placing = data;
    ClgIndex slot = clg_source_slot(placing->source, record->id);
    if (slot != CLG_NONE)
        placing->n_released[slot]++;
}

static void place_call(const ClgRecordHead *head, void *data)
{
    Placing *placing = data;
    ClgSource *source = placing->source;
    ClgReader *reader = source->reader;
    if (clg_record_kind(head) == CLG_RECORD_THREAD) {
        source->thread = clg_source_thread(source, head->id, NULL);
        /* A name from the sampler is newer. */
        if (reader->model->threads[source->thread].name[0] == '\0')
            clg_source_thread(source, head->id, (const ClgThreadRecord *)head);
        return;
    }
    const ClgCallRecord *record = (const ClgCallRecord *)head;
    ClgIndex site_index = clg_source_find(source, record->site, CLG_RECORD_SITE);
    ClgTime begin_ns = clg_reader_time(
        reader, MAX(record->begin_ns, clg_stretch_at(reader->stretches, 0).begin_ns));
    ClgTime end_ns = clg_reader_time(reader, record->end_ns);
    uint32_t slot = clg_source_slot(source, head->id);
    if (site_index == CLG_NONE || begin_ns == CLG_NO_TIME || source->thread == CLG_NONE ||
        head->id == 0 || slot == CLG_NONE)
        return;
    bool returned =
        end_ns >= begin_ns && end_ns <= reader->cutoff_ns && record->result != CLG_NO_VALUE;
    ClgSourceSite *site = &g_array_index(reader->sites, ClgSourceSite, site_index);
    bool failed = returned && record->result != 0;
    uint32_t n_given = record->flags >> CLG_CALL_GIVEN_SHIFT;
    placing->flags[slot] = (uint8_t)record->flags;
    placing->slots[slot] = (ClgCall){
        .begin_ns = begin_ns,
        .end_ns = returned ? end_ns : CLG_NO_TIME,
        .site = site_for(
            source, site, record->flags & CLG_CALL_BLOCKS, returned ? record->result : CLG_NO_VALUE,
            n_given > placing->n_released[slot], site->kind == CLG_CALL_ENQUEUE && n_given == 0),
        .object = failed ? CLG_NONE : object_of(source, site->kind, record->object),
    };
    ClgProcess *process = &reader->model->processes[source->process];
    process->begin_ns = MIN(process->begin_ns, begin_ns);
    process->end_ns = MAX(process->end_ns, MAX(begin_ns, end_ns));
}

static int compare_slots(const void *first, const void *second, void *data)
{
    const ClgCall *slots = data;
    ClgIndex a = *(const ClgIndex *)first;
    ClgIndex b = *(const ClgIndex *)second;
    if (slots[a].begin_ns != slots[b].begin_ns)
        return slots[a].begin_ns < slots[b].begin_ns ? -1 : 1;
    return (a > b) - (a < b);
}

static void sort_calls(ClgReader *reader, uint32_t n_slots)
{
    ClgModel *model = reader->model;
    g_autofree ClgCall *unsorted = model->calls;
    g_autofree ClgIndex *order = g_new(ClgIndex, model->n_calls);
    for (ClgIndex i = 0; i < model->n_calls; i++)
        order[i] = i;
    qsort_r(order, model->n_calls, sizeof *order, compare_slots, unsorted);
    g_autofree ClgIndex *places = g_new(ClgIndex, model->n_calls);
    model->calls = clg_model_reserve(model->n_calls, sizeof *model->calls);
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        model->calls[i] = unsorted[order[i]];
        places[order[i]] = i;
    }
    for (ClgIndex *call = reader->call_of_slot; call < reader->call_of_slot + n_slots; call++)
        *call = *call != CLG_NONE ? places[*call] : CLG_NONE;
}

/* The slots become the calls. Ids are in order of time but for races between threads and
 * processes. */
static void order_calls(ClgReader *reader, ClgCall *slots, uint32_t n_slots)
{
    ClgModel *model = reader->model;
    model->calls = slots;
    bool sorted = true;
    for (uint32_t slot = 0; slot < n_slots; slot++) {
        reader->call_of_slot[slot] = slots[slot].site != CLG_NONE ? model->n_calls : CLG_NONE;
        if (slots[slot].site == CLG_NONE)
            continue;
        sorted &= model->n_calls == 0 || slots[slot].begin_ns >= slots[model->n_calls - 1].begin_ns;
        slots[model->n_calls++] = slots[slot];
    }
    if (!sorted)
        sort_calls(reader, n_slots);
}

typedef struct {
    ClgReader *reader;
    uint32_t before[CLG_MOST_SHARES + 1]; /* the commands of the shares before each */
} Making;

static void count_enqueues(ClgShare share)
{
    Making *making = share.data;
    uint32_t count = 0;
    for (ClgIndex call = share.first; call < share.past; call++)
        count += clg_call_command(making->reader->model, call) != CLG_NONE;
    making->before[share.number + 1] = count;
}

static void make_some_commands(ClgShare share)
{
    const Making *making = share.data;
    const ClgReader *reader = making->reader;
    ClgModel *model = reader->model;
    ClgIndex command = making->before[share.number];
    for (ClgIndex call = share.first; call < share.past; call++) {
        ClgIndex detail_index = clg_call_command(model, call);
        if (detail_index == CLG_NONE)
            continue;
        const ClgDetail *detail = &g_array_index(reader->details, ClgDetail, detail_index);
        model->calls[call].object = command;
        reader->covered_ns[command] = CLG_NOT_COVERED;
        model->commands[command++] = (ClgCommand){
            CLG_NO_TIME, CLG_NO_TIME,   CLG_NO_TIME,     CLG_NO_TIME,
            call,        detail->shape, detail->use_set, .state = CLG_STATE_UNFINISHED};
    }
}

static void make_commands(ClgReader *reader)
{
    ClgModel *model = reader->model;
    Making making = {reader, {0}};
    clg_work_in_shares(model->n_calls, count_enqueues, &making);
    for (int i = 0; i < CLG_MOST_SHARES; i++)
        making.before[i + 1] += making.before[i];
    model->n_commands = making.before[CLG_MOST_SHARES];
    model->commands =
        clg_model_reserve_again(model->commands, model->n_commands, sizeof *model->commands);
    reader->covered_ns = g_new(ClgTime, model->n_commands);
    clg_work_in_shares(model->n_calls, make_some_commands, &making);
}

static void apply_flags(ClgReader *reader, const uint8_t *flags, uint32_t n_slots)
{
    reader->not_sampled = g_new0(bool, reader->model->n_commands);
    for (uint32_t slot = 0; slot < n_slots; slot++) {
        ClgIndex call = reader->call_of_slot[slot];
        ClgIndex command = call != CLG_NONE ? clg_call_command(reader->model, call) : CLG_NONE;
        if (command == CLG_NONE)
            continue;
        reader->not_sampled[command] = flags[slot] & CLG_CALL_NOT_SAMPLED;
    }
}

static bool is_build(const ClgModel *model, ClgIndex call)
{
    return call != CLG_NONE && clg_call_site(model, call)->kind == CLG_CALL_BUILD;
}

static void make_kernels(ClgReader *reader)
{
    for (guint i = 0; i < reader->kernels->len; i++) {
        const ClgSourceKernel *kernel = &g_array_index(reader->kernels, ClgSourceKernel, i);
        ClgIndex build = clg_source_call(reader->sources->pdata[kernel->process], kernel->build);
        CLG_MODEL_APPEND(
            reader->model, kernels,
            (ClgKernel){is_build(reader->model, build) ? build : CLG_NONE, kernel->name});
    }
}

static void read_build_log(const ClgRecordHead *head, void *data)
{
    const ClgSource *source = data;
    ClgModel *model = source->reader->model;
    const ClgTextRecord *record = (const ClgTextRecord *)head;
    ClgIndex call = clg_source_call(source, head->id);
    g_autofree char *text = g_strndup(record->text, CLG_RECORD_TAIL(record, char));
    if (is_build(model, call))
        CLG_MODEL_APPEND(model, build_logs,
                         (ClgBuildLog){call, clg_model_intern(model, g_strstrip(text))});
}

static void read_links(const ClgSource *source, ClgIndex call, const ClgLinksRecord *record)
{
    ClgModel *model = source->reader->model;
    ClgCallKind kind = clg_call_site(model, call)->kind;
    if (kind != CLG_CALL_ENQUEUE && kind != CLG_CALL_WAIT_EVENTS && kind != CLG_CALL_POLL &&
        kind != CLG_CALL_SET_USER_EVENT)
        return;
    for (size_t i = 0; i < CLG_RECORD_TAIL(record, ClgSpoolId); i++) {
        ClgIndex made_by = clg_source_call(source, record->sources[i]);
        if (made_by == CLG_NONE && record->sources[i] != 0 && source->reader->is_partial)
            clg_reader_mark_unknown_past(source->reader, call);
        if (made_by == CLG_NONE || (made_by >= call && kind != CLG_CALL_POLL))
            continue;
        if (clg_call_site(model, made_by)->kind == CLG_CALL_CREATE_USER_EVENT ||
            (clg_call_command(model, made_by) != CLG_NONE && kind != CLG_CALL_SET_USER_EVENT))
            CLG_MODEL_APPEND(model, links, (ClgLink){call, made_by});
    }
}

/* The command of a call, or CLG_NONE if there is none that can have readings. Where the call was
 * cut, they would fit no clock. */
static ClgIndex command_to_time(const ClgReader *reader, ClgIndex call)
{
    if (call == CLG_NONE || (reader->is_partial && reader->model->calls[call].begin_ns == 0))
        return CLG_NONE;
    return clg_call_command(reader->model, call);
}

static void read_times(const ClgRecordHead *record, void *data)
{
    const ClgSource *source = data;
    ClgIndex index = command_to_time(source->reader, clg_source_call(source, record->id));
    if (index == CLG_NONE)
        return;
    const ClgTimesRecord *times = (const ClgTimesRecord *)record;
    ClgCommand *command = &source->reader->model->commands[index];
    command->queued_ns = (int64_t)times->queued;
    command->submit_ns = (int64_t)times->submit;
    command->start_ns = (int64_t)times->start;
    command->end_ns = (int64_t)times->end;
    command->state = CLG_STATE_COMPLETE;
}

/* Each share has a copy of the scan, whose map of ids remembers what it was last asked. */
static void read_some_times(ClgShare share)
{
    ClgSource source = *(const ClgSource *)share.data;
    g_autofree ClgSpoolScan *scan = source.scan = clg_duplicate(source.scan, sizeof *scan);
    scan->on_bytes = NULL;
    clg_spool_scan_visit_some(scan, share.first, share.past, CLG_KIND(TIMES), read_times, &source);
}

static void read_result(const ClgRecordHead *record, void *data)
{
    const ClgSource *source = data;
    ClgReader *reader = source->reader;
    ClgIndex call = clg_source_call(source, record->id);
    if (call != CLG_NONE && clg_record_kind(record) == CLG_RECORD_LINKS) {
        read_links(source, call, (const ClgLinksRecord *)record);
        return;
    }
    ClgIndex index = command_to_time(reader, call);
    if (index == CLG_NONE || reader->model->commands[index].state == CLG_STATE_FAILED)
        return;
    ClgCommand *command = &reader->model->commands[index];
    const ClgOutcomeRecord *outcome = (const ClgOutcomeRecord *)record;
    ClgTime seen_ns = clg_reader_time(reader, outcome->seen_ns);
    if (outcome->status < 0) {
        command->queued_ns = command->submit_ns = command->start_ns = command->end_ns = CLG_NO_TIME;
        command->error = (int16_t)MAX(outcome->status, INT16_MIN);
        command->state = CLG_STATE_FAILED;
    } else if (seen_ns != CLG_NO_TIME && seen_ns <= reader->cutoff_ns) {
        reader->covered_ns[index] = MIN(reader->covered_ns[index], seen_ns);
    }
}

static int compare_links(const void *first, const void *second)
{
    const ClgLink *a = first;
    const ClgLink *b = second;
    if (a->call != b->call)
        return a->call < b->call ? -1 : 1;
    return (a->source > b->source) - (a->source < b->source);
}

static void tidy_links(ClgModel *model)
{
    if (model->n_links == 0)
        return;
    qsort(model->links, model->n_links, sizeof *model->links, compare_links);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < model->n_links; i++) {
        if (compare_links(&model->links[i], &model->links[kept - 1]) != 0)
            model->links[kept++] = model->links[i];
    }
    model->n_links = kept;
}

static void empty_slots(ClgShare share)
{
    for (uint32_t slot = share.first; slot < share.past; slot++)
        ((ClgCall *)share.data)[slot].site = CLG_NONE;
}

static void clear_commands(ClgShare share)
{
    memset((ClgCommand *)share.data + share.first, 0,
           (share.past - share.first) * sizeof(ClgCommand));
}

/* The kernel takes longer to hand over the commands' pages than it takes to fill them. So another
 * core asks for those of the timed ones while the calls are placed. */
static void *prepare_commands(void *data)
{
    const ClgReader *reader = data;
    uint32_t count = 0;
    for (guint i = 0; i < reader->sources->len; i++) {
        const ClgSpoolScan *scan = ((ClgSource *)reader->sources->pdata[i])->scan;
        count += MIN(scan->n_times, scan->calls.size);
    }
    ClgCommand *commands = clg_model_reserve(count, sizeof *commands);
    clg_work_in_shares(count, clear_commands, commands);
    return commands;
}

void clg_read_calls(ClgReader *reader)
{
    uint32_t n_slots = 0;
    for (guint i = 0; i < reader->sources->len; i++) {
        ClgSource *source = reader->sources->pdata[i];
        source->first_slot = n_slots;
        n_slots += source->scan->calls.size;
    }
    g_autoptr(ClgTask) preparing = clg_task_offer(prepare_commands, reader);
    ClgCall *slots = clg_model_reserve(n_slots, sizeof *slots);
    clg_work_in_shares(n_slots, empty_slots, slots);
    g_autofree uint16_t *n_released = g_new0(uint16_t, n_slots);
    g_autofree uint8_t *flags = g_new0(uint8_t, n_slots);
    clg_reader_begin_step(reader, 0.5);
    for (guint i = 0; i < reader->sources->len; i++) {
        Placing placing = {reader->sources->pdata[i], slots, n_released, flags};
        clg_spool_scan_visit(placing.source->scan, CLG_KIND(RELEASED), count_release, &placing);
        clg_spool_scan_visit(placing.source->scan, CLG_KIND(THREAD) | CLG_KIND(CALL), place_call,
                             &placing);
    }
    reader->call_of_slot = g_new(ClgIndex, n_slots);
    order_calls(reader, slots, n_slots);

    reader->model->commands = clg_task_await(preparing);
    make_commands(reader);
    apply_flags(reader, flags, n_slots);
    make_kernels(reader);
    clg_reader_begin_step(reader, 0.7);
    for (guint i = 0; i < reader->sources->len; i++) {
        ClgSource *source = reader->sources->pdata[i];
        clg_work_in_shares_of(source->scan->chunks->len, CLG_FEWEST_CHUNKS_IN_SHARE,
                              read_some_times, source);
        clg_spool_scan_visit(source->scan, CLG_KIND(LINKS) | CLG_KIND(OUTCOME), read_result,
                             source);
        clg_spool_scan_visit(source->scan, CLG_KIND(BUILD_LOG), read_build_log, source);
    }
    clg_reader_begin_step(reader, 0.75);
    clg_read_transfers(reader);
    g_clear_pointer(&reader->call_of_slot, g_free);
    tidy_links(reader->model);
}
