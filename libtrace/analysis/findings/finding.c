#include "libtrace/analysis/findings/finding.h"
#include "libtrace/analysis/findings/large-reads.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/own-code.h"
#include "libtrace/model/words.h"

/* The true cost of timing may differ by this share from what was taken out: 1 of 10 µs on an
 * H200. */
#define DOUBT_OF_TIMING 0.1

enum { MOST_LISTED_PLACES = 24, MOST_LISTED_CALLERS = 3 };

/* Among the places that lose about the most, blames the first in the source, so that two runs of a
 * program blame the same line. */
static ClgTally choose_blamed_tally(const ClgModel *model, const GArray *tallies)
{
    const ClgTally *largest = &g_array_index(tallies, ClgTally, 0);
    const ClgTally *best = largest;
    uint32_t best_line = UINT32_MAX;
    for (guint i = 0; i < tallies->len && largest[i].loss_ns > largest->loss_ns / 2; i++) {
        const ClgFrame *frame =
            clg_stack_own_frame(model, clg_call_site(model, largest[i].example)->stack);
        if (frame != NULL && frame->line < best_line) {
            best = &largest[i];
            best_line = frame->line;
        }
    }
    return *best;
}

static void list_commands(const ClgScene *scene, ClgFinding *finding)
{
    const ClgModel *model = scene->model;
    g_autofree bool *is_involved = g_new0(bool, model->n_calls);
    for (uint32_t i = 0; i < finding->count; i++) {
        is_involved[finding->instances[i]] = true;
        ClgIndex command = clg_call_command(model, finding->instances[i]);
        if (finding->family != CLG_FAMILY_SERIALIZATION || command == CLG_NONE ||
            !clg_has_times(model, command))
            continue;
        ClgEdge gate = scene->graph->gates[command];
        if (clg_edge_is_from_command(gate))
            is_involved[model->commands[gate.source].call] = true;
    }
    CLG_FOR_REMEDIES (remedy, finding) {
        for (uint32_t i = 0; i < remedy->n_calls; i++)
            is_involved[remedy->calls[i]] = true;
    }
    for (uint32_t i = 0; i < finding->fix->n_effects; i++)
        is_involved[finding->fix->effects[i].call] = true;
    finding->commands = g_new(ClgIndex, model->n_commands);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex wait = scene->graph->covering[command];
        if (is_involved[model->commands[command].call] || (wait != CLG_NONE && is_involved[wait]))
            finding->commands[finding->n_commands++] = command;
    }
    finding->commands = g_renew(ClgIndex, finding->commands, finding->n_commands);
}

static void describe_places(ClgDraft *draft, const GArray *tallies, bool loss_is_time)
{
    for (guint i = 0; tallies->len > 1 && i < MIN(tallies->len, MOST_LISTED_PLACES); i++) {
        ClgTally tally = g_array_index(tallies, ClgTally, i);
        clg_draft_add_evidence(draft, "%s: %s%s.", clg_say_call(draft, tally.example),
                               clg_say_times(draft, tally.count),
                               loss_is_time ? clg_say(draft, ", losing up to %s",
                                                      clg_say_duration(draft, tally.loss_ns))
                                            : "");
    }
}

static void describe_wrapper(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgFinding *finding = draft->finding;
    ClgIndex inner = clg_innermost_own_frame(model, finding->stack);
    if (inner == finding->frame)
        return;
    g_autofree char *line = clg_describe_frame(clg_frame_at(model, inner));
    clg_draft_add_evidence(draft, "This line reaches %s at %s through a wrapper.",
                           clg_draft_function(draft), line);
}

static void describe_callers(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    const ClgIndex *place_of = draft->scene->places->of_site;
    g_autoptr(GHashTable) lines = clg_keys_new();
    g_autoptr(GPtrArray) callers = clg_words_new();
    for (ClgIndex site = 0; site < model->n_sites && callers->len < MOST_LISTED_CALLERS; site++) {
        if (draft->site_counts[site] == 0 || place_of[site] != place_of[draft->finding->site])
            continue;
        ClgIndex stack = model->sites[site].stack;
        const ClgFrame *caller =
            clg_frame_at(model, clg_own_caller(model, stack, model->stacks[stack].own_frame));
        if (caller != NULL && clg_keys_number(lines, clg_key_of_place(caller)) == callers->len)
            g_ptr_array_add(callers, clg_describe_frame(caller));
    }
    if (callers->len > 0) {
        g_autofree char *list = clg_words_join(callers, ", ");
        clg_draft_add_evidence(draft, "Called from %s.", list);
    }
}

static void describe_spread(ClgDraft *draft)
{
    const ClgModel *model = draft->scene->model;
    g_autofree uint8_t *threads = clg_bits_new(model->n_threads);
    uint32_t n_threads = 0;
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        ClgIndex thread = model->sites[site].thread;
        if (draft->site_counts[site] > 0 && !clg_bit_is_set(threads, thread)) {
            clg_bit_set(threads, thread);
            n_threads++;
        }
    }
    if (draft->finding->n_processes > 1)
        clg_draft_add_evidence(
            draft, "It occurs in %s. The savings of those that run side by side do not add up.",
            clg_say_count(draft, draft->finding->n_processes, "process", "processes"));
    else if (n_threads > 1)
        clg_draft_add_evidence(draft, "It occurs on %s.",
                               clg_say_count(draft, n_threads, "thread", "threads"));
}

static bool rests_on_estimates(const ClgDraft *draft)
{
    return clg_scene_is_estimated(draft->scene, draft->total.example) &&
           draft->finding->n_commands > 0;
}

static void find_interval(ClgDraft *draft, const ClgRule *rule)
{
    ClgFinding *finding = draft->finding;
    ClgInterval interval = {finding->saving_ns, finding->saving_low_ns, finding->saving_high_ns, 0};
    /* The saving has its share of the error in the cost of timing that was taken out. */
    const ClgTime *parts = draft->scene->accounts->part_ns;
    double doubt =
        DOUBT_OF_TIMING * (double)parts[CLG_PART_TIMING] / (double)MAX(1, clg_working_time(parts));
    clg_interval_widen_by(&interval, MIN(doubt, 0.5), MIN(doubt, 0.5));
    if (rule->widen != NULL)
        rule->widen(draft, &interval);
    if (rests_on_estimates(draft))
        clg_interval_widen(&interval, interval.low_ns / 4 * 3, interval.saving_ns);
    if (draft->scene->accounts->trust.machine_was_busy)
        interval.low_ns = 0;
    ClgTime wall_ns = draft->scene->model->end_ns;
    finding->saving_ns = MIN(interval.saving_ns, wall_ns);
    finding->saving_low_ns = MIN(interval.low_ns, finding->saving_ns);
    finding->saving_high_ns = CLAMP(interval.high_ns, finding->saving_ns, wall_ns);
    draft->doubts = interval.doubts;
}

/* What would have been saved is now only a cost. A lead has no condition, so the advice has it. */
static void turn_into_lead(ClgDraft *draft)
{
    ClgFinding *finding = draft->finding;
    finding->is_lead = true;
    finding->own_ns = finding->cost_ns = finding->saving_ns;
    finding->saving_ns = finding->saving_low_ns = finding->saving_high_ns = 0;
    g_autofree char *advice = finding->advice;
    g_autofree char *clauses =
        draft->conditions->len > 0 ? clg_words_join(draft->conditions, ", and ") : NULL;
    finding->advice = g_strconcat(
        advice, clauses != NULL ? clg_say(draft, " That is right only if %s.", clauses) : "",
        " The trace cannot tell what it gains with this driver, so time the change.", NULL);
    g_ptr_array_set_size(draft->conditions, 0);
    draft->assurance = NULL;
}

static void word_condition_and_cost(ClgDraft *draft, const ClgRule *rule)
{
    ClgFinding *finding = draft->finding;
    if (draft->conditions->len > 0) {
        g_autofree char *clauses = clg_words_join(draft->conditions, ", and ");
        finding->condition = g_strconcat(clauses, ".", NULL);
        *finding->condition = g_ascii_toupper(*finding->condition);
        finding->n_conditions = draft->conditions->len;
    } else if (draft->assurance != NULL) {
        g_autofree char *advice = finding->advice;
        finding->advice = g_strconcat(advice, " ", draft->assurance, NULL);
    }
    if (finding->is_lead && finding->cost == NULL)
        finding->cost =
            g_strconcat(clg_say_duration(draft, finding->cost_ns),
                        rule->measure == CLG_MEASURE_CPU_TIME ? " of CPU time" : "", NULL);
}

void clg_finding_complete(const ClgScene *scene, const ClgRule *rule, ClgCandidate *candidate,
                          const ClgChanges *changes)
{
    const ClgModel *model = scene->model;
    ClgFinding *finding = &candidate->finding;
    g_autoptr(GPtrArray) scraps = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    ClgDraft draft = {scene,
                      finding,
                      choose_blamed_tally(model, candidate->tallies),
                      candidate->tallies->len,
                      .changes = changes,
                      .conditions = conditions,
                      .evidence = g_ptr_array_new(),
                      .scraps = scraps};
    draft.total.count = finding->count;
    draft.total.loss_ns = candidate->loss_ns;
    for (guint i = 0; i < candidate->tallies->len; i++)
        draft.total.remedy =
            MAX(draft.total.remedy, g_array_index(candidate->tallies, ClgTally, i).remedy);

    g_autofree uint32_t *site_counts = g_new0(uint32_t, model->n_sites + 1);
    draft.site_counts = site_counts;
    for (uint32_t i = 0; i < finding->count; i++)
        site_counts[model->calls[finding->instances[i]].site]++;
    finding->site = model->calls[draft.total.example].site;
    finding->stack = model->sites[finding->site].stack;
    finding->frame = model->stacks[finding->stack].own_frame;
    list_commands(scene, finding);

    if (!rule->is_lead)
        find_interval(&draft, rule);
    rule->explain(&draft);
    if (draft.doubts & CLG_DOUBT_GAIN)
        turn_into_lead(&draft);
    clg_advise_reading_less(&draft);
    word_condition_and_cost(&draft, rule);
    if (!rule->blames_host_code) {
        describe_places(&draft, candidate->tallies, rule->measure != CLG_MEASURE_NOTHING);
        describe_wrapper(&draft);
        describe_callers(&draft);
    }
    describe_spread(&draft);

    if (rests_on_estimates(&draft))
        clg_draft_add_evidence(&draft, "The device's times are estimated from host calls alone.");
    g_ptr_array_add(draft.evidence, NULL);
    finding->evidence = (char **)g_ptr_array_free(draft.evidence, FALSE);
}

void clg_finding_tell_of_mean(ClgFinding *finding)
{
    ClgTime mean_ns = clg_finding_figure(finding) / finding->count;
    if (finding->fix->instance_noun == NULL || finding->count == 1 || mean_ns == 0)
        return;
    g_autofree char *message = finding->message;
    g_autofree char *mean = clg_describe_duration(mean_ns);
    finding->message =
        g_strdup_printf("%s Each %s costs about %s.", message, finding->fix->instance_noun, mean);
}
