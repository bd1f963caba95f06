/* The methods for remedies at waits, and at enqueues that block. */
#include "cli/try/methods.h"

#include "libtrace/analysis/host/loop-map.h"
#include "libtrace/model/phrase.h"

#include <string.h>

static void describe_waits(const ClgRemedyGroup *group, const uint8_t *choices,
                           const char *for_waits)
{
    const ClgModel *model = group->model;
    g_autofree uint8_t *some = g_new(uint8_t, model->n_calls);
    for (int enqueues = 0; enqueues < 2; enqueues++) {
        for (ClgIndex call = 0; call < model->n_calls; call++)
            some[call] =
                choices[call] && (clg_call_site(model, call)->kind == CLG_CALL_ENQUEUE) == enqueues;
        clg_experiment_describe(group->experiment, model,
                                enqueues ? "Do not block at %s: pass CL_FALSE." : for_waits, some);
    }
}

/* Adds the status queries that follow a dropped wait, as they would find their command pending. */
static void add_status_queries(const ClgRemedyGroup *group, uint8_t *queries)
{
    const ClgModel *model = group->model;
    for (const ClgLink *link = model->links; link < model->links + model->n_links; link++) {
        ClgIndex command = clg_call_command(model, link->source);
        if (command == CLG_NONE || clg_call_site(model, link->call)->kind != CLG_CALL_POLL)
            continue;
        ClgIndex wait = clg_analysis_covering_wait(group->analysis, command);
        if (wait < link->call && group->choices[wait] && !group->choices[link->call])
            group->choices[link->call] = queries[link->call] = 1;
    }
}

/* A rule passes over a round in which the thread was held up, but no edit can. Chooses the calls
 * that lie between two chosen ones of their site, and returns whether there were any. */
static bool choose_rounds_between(const ClgRemedyGroup *group)
{
    const ClgModel *model = group->model;
    g_autofree uint32_t *n_to_come = g_new0(uint32_t, model->n_sites);
    for (ClgIndex call = 0; call < model->n_calls; call++)
        n_to_come[model->calls[call].site] += group->choices[call];
    g_autofree bool *is_inside = g_new0(bool, model->n_sites);
    bool any = false;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex site = model->calls[call].site;
        if (group->choices[call]) {
            is_inside[site] = --n_to_come[site] > 0;
        } else if (is_inside[site]) {
            group->choices[call] = 1;
            any = true;
        }
    }
    return any;
}

/* The replay leaves the data to whatever wait comes next. The edit has a wait right after the loop,
 * for which the loop's last one stands. Returns how many waits stay before those. */
static uint32_t keep_last_waits(const ClgRemedyGroup *group, uint32_t *n_waits)
{
    const ClgModel *model = group->model;
    g_autofree bool *is_patched = g_new0(bool, model->n_sites);
    for (ClgIndex call = 0; call < model->n_calls; call++)
        is_patched[model->calls[call].site] |= group->choices[call];
    g_autoptr(ClgLoopMap) loops = clg_loop_map_new(model);
    g_autofree ClgIndex *loop_of_next_wait = clg_indexes_new(model->n_threads);
    uint32_t n_staying = 0;
    for (ClgIndex call = model->n_calls; call-- > 0;) {
        ClgIndex loop = clg_loop_of_call(loops, call);
        if (!is_patched[model->calls[call].site] || loop == CLG_NONE)
            continue;
        ClgIndex *next = &loop_of_next_wait[clg_thread_of_call(model, call)];
        ++*n_waits;
        n_staying += *next == loop && !group->choices[call];
        group->choices[call] &= *next == loop;
        *next = loop;
    }
    return n_staying;
}

/* An inner loop ends where the program goes on to calls that it makes far more seldom. Keeps the
 * wait before those, and marks the first of each run of them. */
static void keep_waits_before_rare_calls(const ClgRemedyGroup *group, uint8_t *rare_calls)
{
    const ClgModel *model = group->model;
    g_autofree uint32_t *counts = g_new0(uint32_t, model->n_sites);
    for (ClgIndex call = 0; call < model->n_calls; call++)
        counts[model->calls[call].site]++;
    g_autofree ClgIndex *last_dropped = clg_indexes_new(model->n_threads);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex *wait = &last_dropped[clg_thread_of_call(model, call)];
        if (*wait != CLG_NONE && counts[model->calls[call].site] > 1 &&
            counts[model->calls[call].site] <=
                counts[model->calls[*wait].site] / CLG_SHORTEST_LOOP) {
            group->choices[*wait] = 0;
            rare_calls[call] = 1;
            *wait = CLG_NONE;
        }
        *wait = group->choices[call] ? call : *wait;
    }
}

static bool is_any_chosen(const ClgModel *model, const uint8_t *choices)
{
    return memchr(choices, 1, model->n_calls) != NULL;
}

void clg_drop_waits(const ClgRemedyGroup *group)
{
    const ClgModel *model = group->model;
    ClgExperiment *experiment = group->experiment;
    if (group->extent == CLG_EXTENT_PLAIN && !choose_rounds_between(group))
        return;
    g_autofree uint8_t *named = clg_duplicate(group->choices, model->n_calls);
    g_autofree uint8_t *queries = g_new0(uint8_t, model->n_calls);
    g_autofree uint8_t *rare_calls = g_new0(uint8_t, model->n_calls);
    add_status_queries(group, queries);
    uint32_t n_waits = 0;
    uint32_t n_staying = keep_last_waits(group, &n_waits);
    if (group->extent == CLG_EXTENT_LESS)
        keep_waits_before_rare_calls(group, rare_calls);
    if (group->extent == CLG_EXTENT_LESS && !is_any_chosen(model, rare_calls))
        return;
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_DROP_WAIT}, NULL);
    if (!is_any_chosen(model, group->choices))
        return;
    describe_waits(group, named, "Remove the wait at %s.");
    clg_experiment_describe(experiment, model, "Move the status query at %s behind the loop.",
                            queries);
    clg_experiment_describe(experiment, model, "Keep the wait in the rounds that go on to %s.",
                            rare_calls);
    if (n_staying > 0)
        clg_experiment_add_words(
            experiment,
            clg_phrase("Keep the wait where other work follows it, which is %s of %s times.",
                       clg_phrase_count(n_staying), clg_phrase_count(n_waits)));
}

static void only_watch(const ClgRemedyGroup *group, const char *sentence)
{
    uint32_t n_waits = 0;
    keep_last_waits(group, &n_waits);
    group->experiment->is_only_watched = true;
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_DROP_WAIT}, sentence);
}

/* A touch shows that the loop does feed its data back, and names the code that the fix must move.
 */
void clg_watch_for_feedback(const ClgRemedyGroup *group)
{
    group->experiment->touch_refutes = false;
    only_watch(group, NULL);
    clg_experiment_add_words(group->experiment, group->experiment->finding->advice);
}

void clg_watch_for_gathering(const ClgRemedyGroup *group)
{
    only_watch(group, "Gather the values of %s in a buffer, and transfer that once.");
}

void clg_defer_waits(const ClgRemedyGroup *group)
{
    group->experiment->touch_refutes = false;
    if (choose_rounds_between(group) && clg_commands_can_overtake(group->model))
        group->experiment->doubt = CLG_DOUBT_OF_RACES;
    bool until_enqueue = group->remedy->kind != CLG_REMEDY_DEFER_WAIT;
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_DEFER_WAIT, .values = {0, until_enqueue}},
                    NULL);
    describe_waits(group, group->choices, "Call clFlush in place of the wait at %s.");
}

void clg_sleep_in_polls(const ClgRemedyGroup *group)
{
    clg_experiment_patch(group->experiment, group->model,
                         (ClgPatch){.kind = CLG_PATCH_SLEEP_IN_POLLS}, group->choices, true);
    clg_experiment_describe(group->experiment, group->model,
                            "Sleep for 100 µs after a query at %s that finds its command pending.",
                            group->choices);
}
