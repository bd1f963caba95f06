/* The devices idle while one function of the program runs. */
#include "libtrace/analysis/findings/rule.h"
#include "libtrace/analysis/host/idle.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/own-code.h"

enum { MOST_COMPARED = 64, MOST_LISTED = 4 };

static bool counts(ClgDoing doing, bool is_pacing)
{
    return doing < CLG_DOING_STOPPED && !is_pacing;
}

/* Without stacks, the two calls around the time stand for the function. */
static bool is_same_code(const ClgModel *model, const ClgIdleCode *a, const ClgIdleCode *b)
{
    if (a->frame == CLG_NONE || b->frame == CLG_NONE)
        return a->frame == b->frame && a->site_before == b->site_before &&
               a->site_after == b->site_after;
    ClgKey first = clg_key_of_function(&model->frames[a->frame]);
    ClgKey second = clg_key_of_function(&model->frames[b->frame]);
    return first.words[0] == second.words[0] && first.words[1] == second.words[1];
}

/* The lines of the scene, and the one that is blamed. */
typedef struct {
    GArray *owned; /* or NULL */
    const ClgIdleCode *first;
    const ClgIdleCode *past;
    const ClgIdleCode *culprit; /* or NULL */
    ClgSpan span;
} Lines;

static void clear_lines(Lines *lines)
{
    g_clear_pointer(&lines->owned, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, clear_lines)

/* The largest line of the function with most idle time, apart from that of `but`; or NULL. */
static const ClgIdleCode *find_culprit(const ClgModel *model, const Lines *lines,
                                       const ClgIdleCode *but)
{
    const ClgIdleCode *culprit = NULL;
    ClgTime most = CLG_LEAD_FACTOR * CLG_LEAST_SAVING;
    for (const ClgIdleCode *code = lines->first;
         code < lines->past && code - lines->first < MOST_COMPARED; code++) {
        if (!counts(code->doing, code->is_pacing) ||
            (but != NULL && is_same_code(model, code, but)))
            continue;
        ClgTime total = 0;
        for (const ClgIdleCode *other = code; other < lines->past; other++) {
            if (counts(other->doing, other->is_pacing) && is_same_code(model, code, other))
                clg_time_add(&total, other->idle_ns);
        }
        culprit = total > most ? code : culprit;
        most = MAX(most, total);
    }
    return culprit;
}

static Lines find_lines(const ClgScene *scene, bool is_second)
{
    const ClgAnalysis *accounts = scene->accounts;
    Lines lines = {.first = accounts->idle_code, .span = {0, CLG_MAX_TIME}};
    uint32_t count = accounts->n_idle_code;
    if (clg_span_length(scene->burst) > 0) {
        lines.span = scene->burst;
        lines.owned =
            clg_sum_idle_code(accounts->host, scene->graph, scene->estimated, lines.span, NULL);
        lines.first = (const ClgIdleCode *)(void *)lines.owned->data;
        count = lines.owned->len;
    }
    lines.past = count > 0 ? lines.first + count : lines.first;
    lines.culprit = find_culprit(scene->model, &lines, NULL);
    if (is_second && lines.culprit != NULL)
        lines.culprit = find_culprit(scene->model, &lines, lines.culprit);
    return lines;
}

typedef struct {
    const ClgScene *scene;
    ClgCollector *collector;
    const ClgIdleCode *culprit;
} Search;

static void add_piece(const ClgIdlePiece *idle, void *data)
{
    const Search *search = data;
    const ClgModel *model = search->scene->model;
    const ClgHostPiece *piece = &idle->piece;
    if (!counts(piece->doing, idle->is_pacing) || idle->next_call == CLG_NONE)
        return;
    ClgIdleCode code = {
        .frame = piece->stack != CLG_NONE ? model->stacks[piece->stack].own_frame : CLG_NONE,
        .site_before = clg_site_or_none(model, piece->previous),
        .site_after = clg_site_or_none(model, piece->call),
    };
    if (!is_same_code(model, &code, search->culprit))
        return;
    ClgTime loss_ns = clg_span_length(piece->span);
    if (!clg_collector_add(search->collector, idle->next_call, loss_ns, CLG_REMEDY_SPEED_UP_HOST))
        clg_collector_add_loss(search->collector, idle->next_call, loss_ns);
    clg_collector_expect(search->collector, idle->next_call, idle->next_call,
                         CLG_EXPECT_LESS_HOST_WORK, loss_ns);
}

/* Stretches that are too short for a sample are always there. They matter once they could hide a
 * lead. */
static void note_unsampled(const ClgAnalysis *accounts, ClgCollector *collector)
{
    ClgTime all_ns = 0;
    ClgTime unknown_ns = 0;
    for (uint32_t i = 0; i < accounts->n_idle_code; i++) {
        const ClgIdleCode *code = &accounts->idle_code[i];
        clg_time_add(&all_ns, code->idle_ns);
        clg_time_add(&unknown_ns, code->doing == CLG_DOING_UNKNOWN ? code->idle_ns : 0);
    }
    if (unknown_ns < CLG_LEAD_FACTOR * CLG_LEAST_SAVING ||
        unknown_ns < clg_working_time(accounts->part_ns) / CLG_LARGE_PART)
        return;
    g_autofree char *unknown = clg_describe_duration(unknown_ns);
    clg_collector_cannot_see(collector, (double)unknown_ns / (double)all_ns,
                             "no sample shows what the host did for %s while the devices idled",
                             unknown);
}

static void collect(const ClgScene *scene, ClgCollector *collector, bool is_second)
{
    clg_collector_require_times(collector);
    note_unsampled(scene->accounts, collector);
    g_auto(Lines) lines = find_lines(scene, is_second);
    if (lines.culprit != NULL)
        clg_walk_idle_time(scene->accounts->host, scene->graph, scene->estimated, lines.span,
                           add_piece, &(Search){scene, collector, lines.culprit});
}

static const char *say_frame(ClgDraft *draft, const ClgFrame *frame)
{
    g_autofree char *text = clg_describe_code(frame);
    return clg_say(draft, "%s", text);
}

static const char *say_site(ClgDraft *draft, ClgIndex index)
{
    const ClgModel *model = draft->scene->model;
    g_autofree char *place =
        clg_describe_frame(clg_stack_own_frame(model, model->sites[index].stack));
    return clg_say(draft, "%s at %s", model->sites[index].function, place);
}

static const char *say_code(ClgDraft *draft, const ClgIdleCode *code)
{
    const ClgModel *model = draft->scene->model;
    if (code->frame == CLG_NONE && (code->site_before == CLG_NONE || code->site_after == CLG_NONE))
        return "code whose stack could not be read";
    if (code->frame == CLG_NONE)
        return clg_say(draft, "the code between %s and %s", say_site(draft, code->site_before),
                       say_site(draft, code->site_after));
    const ClgFrame *frame = &model->frames[code->frame];
    ClgIndex caller = clg_own_caller(model, code->stack, code->frame);
    if (caller == CLG_NONE)
        return say_frame(draft, frame);
    return clg_say(draft, "%s, called by %s,", say_frame(draft, frame),
                   say_frame(draft, &model->frames[caller]));
}

static const char *advise(const ClgIdleCode *code)
{
    if (code->doing == CLG_DOING_IO)
        return "If it waits for requests, all is well. Else read ahead or write behind on another "
               "thread, or move less data.";
    if (code->doing == CLG_DOING_RUNNABLE)
        return "Give the program a free core: run fewer threads, or fewer programs beside it.";
    if (code->doing == CLG_DOING_SLEEPING)
        return "Find what holds the lock or sends the signal that it waits for; no busy thread of "
               "this process does.";
    if (code->is_helper)
        return "Make that code faster, share it among more threads, or move it into a kernel. "
               "Faster "
               "kernels would not help.";
    return "Make that code faster, do it once if its result does not change, move it into a "
           "kernel, "
           "or let another thread prepare the next input meanwhile.";
}

static void list_lines(ClgDraft *draft, const Lines *lines)
{
    const ClgAnalysis *accounts = draft->scene->accounts;
    uint32_t n_listed = 0;
    for (const ClgIdleCode *code = lines->culprit; code < lines->past && n_listed < MOST_LISTED;
         code++) {
        if (code->frame == CLG_NONE || !is_same_code(accounts->model, code, lines->culprit))
            continue;
        const char *callee = clg_find_callee(accounts->model, code->stack);
        clg_draft_add_evidence(
            draft, "%s is %s for %s%s%s.", say_frame(draft, &accounts->model->frames[code->frame]),
            clg_doing_words(code->doing), clg_say_duration(draft, code->idle_ns),
            callee != NULL ? ", above all in " : "", callee != NULL ? callee : "");
        n_listed++;
    }
}

static void explain(ClgDraft *draft, bool is_second)
{
    const ClgModel *model = draft->scene->model;
    g_auto(Lines) lines = find_lines(draft->scene, is_second);
    const ClgIdleCode *code = lines.culprit;
    g_assert(code != NULL); /* it had instances */
    ClgFinding *finding = draft->finding;
    if (code->frame != CLG_NONE) {
        finding->frame = code->frame;
        finding->stack = code->stack;
    }
    if (finding->count < CLG_SHORTEST_LOOP)
        finding->rank = CLG_RANK_LOW;
    const ClgThread *thread = &model->threads[code->thread];
    const char *whose =
        code->is_helper
            ? clg_say(draft, " on another thread, %s (%d), which the thread of %s waits for",
                      thread->name, thread->tid, clg_say_call(draft, draft->total.example))
            : "";
    clg_draft_conclude(draft,
                       clg_say(draft, "The device idles %s while %s is %s%s.",
                               clg_say_times(draft, finding->count), say_code(draft, code),
                               clg_doing_words(code->doing), whose),
                       advise(code));
    list_lines(draft, &lines);
    clg_draft_add_evidence(draft, "The shares of lines rest on samples of the thread.");
}

/* One form is for the function with most idle time, and one for the next. */
#define DEFINE_FORM(form, is_second)                                                               \
    static void collect_##form(const ClgScene *scene, ClgCollector *collector)                     \
    {                                                                                              \
        collect(scene, collector, is_second);                                                      \
    }                                                                                              \
    static void explain_##form(ClgDraft *draft)                                                    \
    {                                                                                              \
        explain(draft, is_second);                                                                 \
    }                                                                                              \
    const ClgRule clg_rule_##form = {                                                              \
        .name = "host-bound",                                                                      \
        .family = CLG_FAMILY_OTHER,                                                                \
        .is_lead = true,                                                                           \
        .parts = CLG_PART_BIT(HOST_WORK),                                                          \
        .join = CLG_JOIN_PROCESSES,                                                                \
        .loss_shape = CLG_LOSS_BEFORE_CALL,                                                        \
        .blames_host_code = true,                                                                  \
        .instance_noun = "time",                                                                   \
        .collect = collect_##form,                                                                 \
        .explain = explain_##form,                                                                 \
    }

DEFINE_FORM(host_bound, false);
DEFINE_FORM(host_bound_again, true);
