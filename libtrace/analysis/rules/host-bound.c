/* The devices idle while one function of the program runs: between commands, before the first or
 * after the last. */
#include "libtrace/analysis/findings/rule.h"
#include "libtrace/analysis/host/hot-spot.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/own-code.h"

/* A function of start-up or teardown is a lead if it takes a fifth of the run, and this long. Every
 * program has some such code, and nobody notices it while it is short. */
#define ONE_OFF_PART 5
#define SHORTEST_ONE_OFF (100 * CLG_MILLISECOND)

enum { MOST_LISTED = 4 };

typedef struct {
    ClgPart part;
    int place; /* 0 for the costliest function of the part, 1 for the next */
} Form;

static ClgSpan span_of(const ClgScene *scene)
{
    return clg_span_length(scene->burst) > 0 ? scene->burst : (ClgSpan){0, CLG_MAX_TIME};
}

/* What happens once must be a large share of the whole run, and long enough to notice. */
static ClgTime least_cost(const ClgAnalysis *accounts, ClgPart part)
{
    if (part == CLG_PART_HOST_WORK)
        return CLG_LEAD_FACTOR * CLG_LEAST_SAVING;
    return MAX(SHORTEST_ONE_OFF, accounts->wall_ns / ONE_OFF_PART);
}

/* Its time is 0 if it is no lead. */
static ClgHotSpot find_spot(const ClgScene *scene, Form form)
{
    const ClgAnalysis *accounts = scene->accounts;
    g_autoptr(GArray) all =
        clg_span_length(scene->burst) > 0
            ? clg_sum_idle_stacks(accounts->host, scene->graph, scene->estimated, scene->burst)
            : g_array_ref(accounts->idle_stacks);
    g_autoptr(GArray) stacks = clg_select_host_work(all, form.part);
    bool is_gap = form.part == CLG_PART_HOST_WORK;
    ClgTime least_ns = least_cost(accounts, form.part);
    ClgTime large_ns =
        MIN(clg_working_time(accounts->part_ns), clg_span_length(span_of(scene))) / CLG_LARGE_PART;
    ClgHotSpot spot = {0};
    for (int place = 0; place <= form.place; place++) {
        clg_hot_spot_clear(&spot);
        spot = clg_take_hot_spot(scene->model, stacks, is_gap ? large_ns : least_ns);
    }
    if (spot.code.idle_ns <= least_ns || (!is_gap && (accounts->n_stuck_calls > 0)))
        spot.code.idle_ns = 0;
    return spot;
}

typedef struct {
    const ClgModel *model;
    ClgCollector *collector;
    const ClgIdleCode *culprit;
    const uint8_t *stacks; /* a bit for each of its stacks */
} Search;

static bool is_culprit(const Search *search, const ClgIdleCode *code)
{
    if (code->part != search->culprit->part || !clg_is_host_work(code))
        return false;
    if (code->stack != CLG_NONE || search->culprit->stack != CLG_NONE)
        return code->stack != CLG_NONE && clg_bit_is_set(search->stacks, code->stack);
    ClgKey a = clg_key_of_stretch(search->model, code);
    ClgKey b = clg_key_of_stretch(search->model, search->culprit);
    return memcmp(&a, &b, sizeof a) == 0;
}

static void add_piece(const ClgIdlePiece *idle, void *data)
{
    const Search *search = data;
    if (idle->call == CLG_NONE || clg_doing_is_in_call(idle->piece.doing))
        return;
    ClgIdleCode code = clg_idle_code_of(search->model, idle);
    if (!is_culprit(search, &code))
        return;
    if (!clg_collector_add(search->collector, idle->call, code.idle_ns, CLG_REMEDY_SPEED_UP_HOST))
        clg_collector_add_loss(search->collector, idle->call, code.idle_ns);
    if (code.part == CLG_PART_HOST_WORK)
        clg_collector_expect(search->collector, idle->call, idle->call, CLG_EXPECT_LESS_HOST_WORK,
                             code.idle_ns);
}

/* Stretches between commands that are too short for a sample are always there, and matter only as a
 * large part of the run. In a thread that has no sample at all, any stretch could hide a lead. */
static void note_unsampled(const ClgAnalysis *accounts, ClgCollector *collector)
{
    ClgTime all_ns = 0;
    ClgTime unknown_ns = 0;
    ClgTime never_sampled_ns = 0;
    for (uint32_t i = 0; i < accounts->n_idle_code; i++) {
        const ClgIdleCode *code = &accounts->idle_code[i];
        bool never_sampled = accounts->host->threads[code->thread].n_samples == 0;
        if (code->part != CLG_PART_HOST_WORK && !never_sampled)
            continue;
        ClgTime own_ns = code->doing == CLG_DOING_UNKNOWN ? code->idle_ns : 0;
        clg_time_add(&all_ns, code->idle_ns);
        clg_time_add(&unknown_ns, own_ns);
        clg_time_add(&never_sampled_ns, never_sampled ? own_ns : 0);
    }
    ClgTime least_ns = CLG_LEAD_FACTOR * CLG_LEAST_SAVING;
    if (never_sampled_ns < least_ns &&
        unknown_ns < MAX(least_ns, clg_working_time(accounts->part_ns) / CLG_LARGE_PART))
        return;
    g_autofree char *unknown = clg_describe_duration(unknown_ns);
    clg_collector_cannot_see(collector, (double)unknown_ns / (double)all_ns,
                             "no sample shows what the host did for %s while the devices idled",
                             unknown);
}

static void collect(const ClgScene *scene, ClgCollector *collector, Form form)
{
    if (form.part == CLG_PART_HOST_WORK) {
        clg_collector_require_times(collector);
        note_unsampled(scene->accounts, collector);
    }
    g_auto(ClgHotSpot) spot = find_spot(scene, form);
    if (spot.code.idle_ns == 0)
        return;
    g_autofree uint8_t *stacks = clg_bits_new(scene->model->n_stacks);
    for (guint i = 0; spot.code.stack != CLG_NONE && i < spot.stacks->len; i++)
        clg_bit_set(stacks, g_array_index(spot.stacks, ClgIdleCode, i).stack);
    clg_walk_idle_time(scene->accounts->host, scene->graph, scene->estimated, span_of(scene),
                       add_piece, &(Search){scene->model, collector, &spot.code, stacks});
}

static const char *say_frame(ClgDraft *draft, ClgIndex frame)
{
    g_autofree char *text = clg_describe_code(&draft->scene->model->frames[frame]);
    return clg_say(draft, "%s", text);
}

static const char *say_site(ClgDraft *draft, ClgIndex index)
{
    const ClgModel *model = draft->scene->model;
    g_autofree char *place =
        clg_describe_frame(clg_stack_own_frame(model, model->sites[index].stack));
    return clg_say(draft, "%s at %s", model->sites[index].function, place);
}

static bool is_unnamed(const ClgModel *model, const ClgIdleCode *code)
{
    const ClgFrame *frame = clg_frame_at(model, code->frame);
    return frame != NULL && frame->function == NULL && frame->file == NULL;
}

static const char *say_code(ClgDraft *draft, const ClgHotSpot *spot)
{
    const ClgIdleCode *code = &spot->code;
    if (code->frame == CLG_NONE && (code->site_before == CLG_NONE || code->site_after == CLG_NONE))
        return "code whose stack could not be read";
    if (code->frame == CLG_NONE)
        return clg_say(draft, "the code between %s and %s", say_site(draft, code->site_before),
                       say_site(draft, code->site_after));
    if (is_unnamed(draft->scene->model, code))
        return clg_say(draft, "unnamed code in %s", say_frame(draft, code->frame));
    ClgIndex caller = clg_own_caller(draft->scene->model, code->stack, code->frame);
    if (caller == CLG_NONE)
        return say_frame(draft, code->frame);
    return clg_say(draft, "%s, called by %s,", say_frame(draft, code->frame),
                   say_frame(draft, caller));
}

/* "is running in deflate" */
static const char *say_doing(ClgDraft *draft, const ClgHotSpot *spot)
{
    const char *text = clg_say(draft, "is %s", clg_doing_words(spot->code.doing));
    if (spot->code.callee != NULL)
        text = clg_say(draft, "%s in %s", spot->is_query ? "is" : text, spot->code.callee);
    else if (spot->is_spread)
        text = clg_say(draft, "%s in the functions that it calls", text);
    if (!spot->code.is_helper)
        return text;
    const ClgThread *thread = &draft->scene->model->threads[spot->code.thread];
    return clg_say(
        draft, "%s. That is thread %s (%d), and %s waits for it", text, thread->name, thread->tid,
        spot->code.part == CLG_PART_HOST_WORK
            ? clg_say(draft, "the thread that calls %s", clg_say_call(draft, draft->total.example))
            : "the main thread");
}

static const char *advise(const ClgModel *model, const ClgHotSpot *spot)
{
    const ClgIdleCode *code = &spot->code;
    if (spot->is_query)
        return g_str_has_prefix(code->callee, "clSet")
                   ? "Make that call only when its arguments have changed."
                   : "Make that call less often: ask once, and keep the answer.";
    if (code->doing == CLG_DOING_IO)
        return "Start that input, output or child process earlier, beside the device's work. A "
               "service that waits for requests needs no change.";
    if (code->doing == CLG_DOING_RUNNABLE)
        return "Give the program a free core: run fewer threads, or fewer programs beside it.";
    if (code->doing == CLG_DOING_SLEEPING)
        return "Find what holds the lock or sends the signal that it waits for; no busy thread of "
               "this process does.";
    if (is_unnamed(model, code))
        return "Build it with -g, or install its debug symbols, and record again to see which "
               "function it is.";
    if (code->frame != CLG_NONE && model->frames[code->frame].file == NULL)
        return "That is a library's code. Call it less often or with less to do, or while the "
               "device works.";
    if (code->part != CLG_PART_HOST_WORK)
        return "Make that code faster, or do it in pieces while the device works.";
    if (code->is_helper)
        return "Make that code faster, share it among more threads, or move it into a kernel. "
               "Faster kernels would not help.";
    return "Make that code faster, or run it while the device works.";
}

static void list_lines(ClgDraft *draft, const ClgHotSpot *spot)
{
    const ClgModel *model = draft->scene->model;
    g_autoptr(GArray) lines = clg_join_idle_lines(model, spot->stacks);
    for (guint i = 0; spot->code.frame != CLG_NONE && i < MIN(lines->len, MOST_LISTED); i++) {
        const ClgIdleCode *code = &g_array_index(lines, ClgIdleCode, i);
        clg_draft_add_evidence(draft, "%s is %s for %s%s%s.", say_frame(draft, code->frame),
                               clg_doing_words(code->doing), clg_say_duration(draft, code->idle_ns),
                               code->callee != NULL ? ", mostly in " : "",
                               code->callee != NULL ? code->callee : "");
    }
}

static void explain(ClgDraft *draft, Form form)
{
    g_auto(ClgHotSpot) spot = find_spot(draft->scene, form);
    ClgFinding *finding = draft->finding;
    if (spot.code.frame != CLG_NONE) {
        finding->frame = spot.code.frame;
        finding->stack = spot.code.stack;
    }
    if (spot.code.doing == CLG_DOING_IO || spot.code.doing == CLG_DOING_SLEEPING)
        finding->title = "The host waits";
    const char *when = clg_say_times(draft, finding->count);
    if (form.part == CLG_PART_STARTUP)
        when = "before its first command";
    else if (form.part == CLG_PART_TEARDOWN)
        when = "after its last command";
    else if (finding->count < CLG_SHORTEST_LOOP)
        finding->rank = CLG_RANK_LOW;
    clg_draft_conclude(draft,
                       clg_say(draft, "The device idles %s while %s %s.", when,
                               say_code(draft, &spot), say_doing(draft, &spot)),
                       advise(draft->scene->model, &spot));
    list_lines(draft, &spot);
    clg_draft_add_evidence(draft, "These times are estimated from samples of the thread.");
}

/* A gap's cost is replayed, since other work may fill it. Start-up and teardown cost what they
 * take. */
#define DEFINE_FORM(form, part, place, shape)                                                      \
    static void collect_##form(const ClgScene *scene, ClgCollector *collector)                     \
    {                                                                                              \
        collect(scene, collector, (Form){CLG_PART_##part, place});                                 \
    }                                                                                              \
    static void explain_##form(ClgDraft *draft)                                                    \
    {                                                                                              \
        explain(draft, (Form){CLG_PART_##part, place});                                            \
    }                                                                                              \
    const ClgRule clg_rule_##form = {                                                              \
        .name = "host-bound",                                                                      \
        .title = "Slow host code",                                                                 \
        .family = CLG_FAMILY_OTHER,                                                                \
        .is_lead = true,                                                                           \
        .measure = CLG_PART_##part == CLG_PART_HOST_WORK ? CLG_MEASURE_REPLAY : CLG_MEASURE_LOSS,  \
        .parts = CLG_PART_BIT(part),                                                               \
        .join = CLG_JOIN_PROCESSES,                                                                \
        .loss_shape = (shape),                                                                     \
        .blames_host_code = true,                                                                  \
        .instance_noun = "time",                                                                   \
        .collect = collect_##form,                                                                 \
        .explain = explain_##form,                                                                 \
    }

DEFINE_FORM(host_bound, HOST_WORK, 0, CLG_LOSS_BEFORE_CALL);
DEFINE_FORM(host_bound_again, HOST_WORK, 1, CLG_LOSS_BEFORE_CALL);
DEFINE_FORM(host_bound_start_up, STARTUP, 0, CLG_LOSS_IN_START_UP);
DEFINE_FORM(host_bound_teardown, TEARDOWN, 0, CLG_LOSS_IN_TEARDOWN);
