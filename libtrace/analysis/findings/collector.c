#include "libtrace/analysis/findings/collector-private.h"

static inline bool is_left_out(const ClgCollector *collector, ClgIndex call)
{
    const ClgScene *scene = collector->scene;
    ClgTime at_ns = scene->model->calls[call].begin_ns;
    return clg_call_site(scene->model, call)->follows_unrecorded ||
           (collector->needs_times && clg_scene_is_estimated(scene, call)) ||
           (clg_span_length(scene->burst) > 0 &&
            (at_ns < scene->burst.begin_ns || at_ns >= scene->burst.end_ns));
}

ClgIndex clg_entry_find_leader(ClgEntry *entries, ClgIndex place)
{
    while (entries[place].leader != place)
        place = entries[place].leader = entries[entries[place].leader].leader;
    return place;
}

static void join_neighbour(ClgCollector *collector, ClgIndex place, ClgIndex call)
{
    ClgEntry *entries = collector->entries;
    size_t scope = collector->rule->join == CLG_JOIN_LOOPS
                       ? clg_loop_of_call(collector->scene->loops, call)
                       : clg_process_of_call(collector->scene->model, call);
    if (scope == CLG_NONE)
        return;
    ClgIndex **last_place = &collector->last_place[clg_tally_sort(&entries[place].tally)];
    if (*last_place == NULL)
        *last_place = clg_indexes_new(
            MAX(collector->scene->loops->n_loops, collector->scene->model->n_processes));
    ClgIndex *last = &(*last_place)[scope];
    if (*last != CLG_NONE && *last != place)
        entries[clg_entry_find_leader(entries, place)].leader =
            clg_entry_find_leader(entries, *last);
    *last = place;
}

static bool add_instance(ClgCollector *collector, ClgIndex call, ClgTime loss_ns,
                         ClgRemedyKind remedy, bool is_conditional)
{
    if (clg_bit_is_set(collector->instances, call) || is_left_out(collector, call))
        return false;
    clg_bit_set(collector->instances, call);
    collector->n_instances++;
    ClgIndex place = clg_place_index(collector->scene->places, call);
    ClgTally *tally = &collector->entries[place].tally;
    if (tally->count++ == 0 || loss_ns > tally->example_loss_ns) {
        tally->example = call;
        tally->example_loss_ns = loss_ns;
    }
    clg_time_add(&tally->loss_ns, MAX(0, loss_ns));
    clg_loss_curve_add(collector->curve, collector->scene->model->calls[call].begin_ns, loss_ns);
    /* Most instances repeat the one before, which has been joined already. */
    ClgIndex site = collector->scene->model->calls[call].site;
    if (site == collector->last_site && tally->count > 1 && remedy <= tally->remedy &&
        is_conditional <= tally->is_conditional)
        return true;
    collector->last_site = site;
    tally->remedy = MAX(tally->remedy, remedy);
    tally->is_conditional |= is_conditional;
    join_neighbour(collector, place, call);
    return true;
}

bool clg_collector_add(ClgCollector *collector, ClgIndex call, ClgTime loss_ns,
                       ClgRemedyKind remedy)
{
    return add_instance(collector, call, loss_ns, remedy, false);
}

bool clg_collector_add_conditional(ClgCollector *collector, ClgIndex call, ClgTime loss_ns,
                                   ClgRemedyKind remedy)
{
    return add_instance(collector, call, loss_ns, remedy, true);
}

void clg_collector_add_loss(ClgCollector *collector, ClgIndex instance, ClgTime loss_ns)
{
    if (is_left_out(collector, instance))
        return;
    clg_loss_curve_add(collector->curve, collector->scene->model->calls[instance].begin_ns,
                       loss_ns);
    ClgIndex place = clg_place_index(collector->scene->places, instance);
    clg_time_add(&collector->entries[place].tally.loss_ns, loss_ns);
}

void clg_collector_spare(ClgCollector *collector, ClgIndex instance)
{
    clg_bit_set(collector->spared, instance);
}

/* NULL if the instance is left out, or the call cannot be replayed otherwise than it went. */
static inline ClgEntry *find_entry(ClgCollector *collector, ClgIndex instance, ClgIndex call)
{
    if (is_left_out(collector, instance) ||
        clg_call_site(collector->scene->model, call)->follows_unrecorded)
        return NULL;
    return &collector->entries[clg_place_index(collector->scene->places, instance)];
}

void clg_collector_change(ClgCollector *collector, ClgIndex instance, ClgIndex call,
                          ClgRemedyKind remedy)
{
    ClgEntry *entry = find_entry(collector, instance, call);
    if (entry == NULL)
        return;
    if (entry->changes == NULL)
        entry->changes = g_array_new(FALSE, FALSE, sizeof(ClgFurtherChange));
    g_array_append_val(entry->changes, ((ClgFurtherChange){call, remedy}));
}

void clg_collector_expect(ClgCollector *collector, ClgIndex instance, ClgIndex call,
                          ClgExpectation expectation, ClgTime ns)
{
    ClgEntry *entry = find_entry(collector, instance, call);
    if (entry != NULL)
        CLG_MODEL_APPEND(entry, effects, (ClgEffect){call, (float)ns, expectation});
}
