#include "libtrace/analysis/findings/collector.h"

typedef struct {
    ClgTally tally;
    ClgIndex leader; /* a place of the same group; the group's own is itself */
    ClgTime group_loss_ns;
    GArray *edits;
    ClgCandidate *candidate;
} Entry;

struct ClgCollector {
    const ClgScene *scene;
    const ClgRule *rule;
    uint8_t *instances; /* a bit for each call */
    uint32_t n_instances;
    Entry *entries;       /* for each place */
    ClgIndex *last_place; /* for each loop or process, without and with care */
    ClgMinorFault *minor;
    ClgLossCurve *curve;
};

static bool is_left_out(const ClgCollector *collector, ClgIndex call)
{
    const ClgScene *scene = collector->scene;
    ClgTime at_ns = scene->model->calls[call].begin_ns;
    return clg_call_site(scene->model, call)->follows_unrecorded ||
           (collector->rule->needs_timestamps && clg_scene_is_estimated(scene, call)) ||
           (clg_span_length(scene->burst) > 0 &&
            (at_ns < scene->burst.begin_ns || at_ns >= scene->burst.end_ns));
}

static ClgIndex find_leader(Entry *entries, ClgIndex place)
{
    while (entries[place].leader != place)
        place = entries[place].leader = entries[entries[place].leader].leader;
    return place;
}

static void join_neighbour(ClgCollector *collector, ClgIndex place, ClgIndex call)
{
    Entry *entries = collector->entries;
    size_t scope = collector->rule->join == CLG_JOIN_LOOPS
                       ? clg_loop_of_call(collector->scene->loops, call)
                       : clg_process_of_call(collector->scene->model, call);
    if (scope == CLG_NONE)
        return;
    ClgIndex *last = &collector->last_place[2 * scope + entries[place].tally.needs_care];
    if (*last != CLG_NONE && *last != place)
        entries[find_leader(entries, place)].leader = find_leader(entries, *last);
    *last = place;
}

bool clg_collector_add(ClgCollector *collector, ClgIndex call, ClgTime loss_ns, bool needs_care)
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
    tally->needs_care |= needs_care;
    join_neighbour(collector, place, call);
    return true;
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

void clg_collector_edit(ClgCollector *collector, ClgIndex instance, ClgEdit edit)
{
    if (is_left_out(collector, instance) ||
        clg_call_site(collector->scene->model, edit.call)->follows_unrecorded)
        return;
    Entry *entry = &collector->entries[clg_place_index(collector->scene->places, instance)];
    if (entry->edits == NULL)
        entry->edits = g_array_new(FALSE, FALSE, sizeof(ClgEdit));
    g_array_append_val(entry->edits, edit);
}

void clg_finding_clear(ClgFinding *finding)
{
    g_free(finding->condition);
    g_free(finding->cost);
    g_free(finding->message);
    g_free(finding->advice);
    g_strfreev(finding->evidence);
    g_free(finding->instances);
    g_free(finding->commands);
    g_free(finding->processes);
    if (finding->fix != NULL)
        g_array_unref(finding->fix->edits);
    g_free(finding->fix);
}

static void free_candidate(void *data)
{
    ClgCandidate *candidate = data;
    clg_finding_clear(&candidate->finding);
    g_array_unref(candidate->tallies);
    g_free(candidate);
}

static ClgCandidate *new_candidate(const ClgRule *rule)
{
    ClgCandidate *candidate = g_new0(ClgCandidate, 1);
    candidate->tallies = g_array_new(FALSE, FALSE, sizeof(ClgTally));
    candidate->finding = (ClgFinding){rule->name,
                                      rule->family,
                                      rule->is_lead,
                                      rule->parts,
                                      .rank = rule->rank,
                                      .burst = {CLG_NONE, CLG_NONE},
                                      .fix = g_new(ClgFix, 1)};
    *candidate->finding.fix = (ClgFix){
        rule->instance_actions, g_array_new(FALSE, FALSE, sizeof(ClgEdit)), rule->loss_shape};
    return candidate;
}

static int compare_groups(const void *a, const void *b)
{
    return clg_time_compare((*(Entry *const *)b)->group_loss_ns,
                            (*(Entry *const *)a)->group_loss_ns);
}

static int compare_tallies(const void *a, const void *b)
{
    return clg_time_compare(((const ClgTally *)b)->loss_ns, ((const ClgTally *)a)->loss_ns);
}

/* The leaders of the groups, largest loss first. Empties the tallies that the rule rejects. */
static GPtrArray *rank_groups(ClgCollector *collector)
{
    uint32_t n_places = collector->scene->places->n_places;
    Entry *entries = collector->entries;
    for (ClgIndex place = 0; place < n_places; place++) {
        ClgTally *tally = &entries[place].tally;
        if (tally->count > 0 && collector->rule->admits != NULL &&
            !collector->rule->admits(collector->scene, tally))
            *tally = (ClgTally){0};
        clg_time_add(&entries[find_leader(entries, place)].group_loss_ns, tally->loss_ns);
    }
    GPtrArray *leaders = g_ptr_array_new();
    for (ClgIndex place = 0; place < n_places; place++) {
        if (entries[place].group_loss_ns > 0)
            g_ptr_array_add(leaders, &entries[place]);
    }
    g_ptr_array_sort(leaders, compare_groups);
    return leaders;
}

static void note_minor_fault(ClgCollector *collector, ClgIndex leader)
{
    Entry *entries = collector->entries;
    ClgMinorFault *minor = collector->minor;
    ClgTime worst = 0;
    *minor = (ClgMinorFault){collector->rule->name, CLG_NONE, 0, entries[leader].group_loss_ns};
    for (ClgIndex place = 0; place < collector->scene->places->n_places; place++) {
        const ClgTally *tally = &entries[place].tally;
        if (find_leader(entries, place) != leader)
            continue;
        minor->count += tally->count;
        if (tally->loss_ns > worst) {
            worst = tally->loss_ns;
            minor->call = tally->example;
        }
    }
}

static void choose_candidates(ClgCollector *collector, GPtrArray *candidates, ClgTime least_ns,
                              uint32_t most)
{
    g_autoptr(GPtrArray) leaders = rank_groups(collector);
    ClgTime rest = 0;
    for (guint i = 0; i < leaders->len; i++)
        clg_time_add(&rest, ((Entry *)leaders->pdata[i])->group_loss_ns);
    ClgCandidate *candidate = NULL;
    for (guint i = 0; i < leaders->len; i++) {
        Entry *leader = leaders->pdata[i];
        if (candidate == NULL && rest < least_ns) {
            note_minor_fault(collector, (ClgIndex)(leader - collector->entries));
            return;
        }
        if (candidate == NULL)
            g_ptr_array_add(candidates, candidate = new_candidate(collector->rule));
        leader->candidate = candidate;
        rest -= leader->group_loss_ns;
        if (leader->group_loss_ns >= least_ns && candidates->len < most)
            candidate = NULL;
    }
}

/* There may be millions, so the first list is moved and not copied. */
static void hand_over_edits(Entry *entry, ClgFix *fix)
{
    g_autoptr(GArray) edits = g_steal_pointer(&entry->edits);
    if (edits != NULL && fix->edits->len == 0) {
        g_array_unref(fix->edits);
        fix->edits = g_steal_pointer(&edits);
    } else if (edits != NULL) {
        g_array_append_vals(fix->edits, edits->data, edits->len);
    }
}

static void hand_out_places(ClgCollector *collector)
{
    Entry *entries = collector->entries;
    for (ClgIndex place = 0; place < collector->scene->places->n_places; place++) {
        Entry *entry = &entries[place];
        ClgCandidate *candidate = entry->candidate = entries[find_leader(entries, place)].candidate;
        if (candidate == NULL || entry->tally.count == 0)
            continue;
        g_array_append_val(candidate->tallies, entry->tally);
        clg_time_add(&candidate->loss_ns, entry->tally.loss_ns);
        candidate->finding.count += entry->tally.count;
        hand_over_edits(entry, candidate->finding.fix);
    }
}

static void list_processes(const ClgModel *model, ClgFinding *finding)
{
    g_autofree uint8_t *seen = clg_bits_new(model->n_processes);
    for (uint32_t i = 0; i < finding->count; i++)
        clg_bit_set(seen, clg_process_of_call(model, finding->instances[i]));
    finding->processes = g_new(ClgIndex, model->n_processes);
    for (ClgIndex process = 0; process < model->n_processes; process++) {
        if (clg_bit_is_set(seen, process))
            finding->processes[finding->n_processes++] = process;
    }
}

static void hand_out_instances(ClgCollector *collector, GPtrArray *candidates)
{
    const ClgScene *scene = collector->scene;
    for (guint i = 0; i < candidates->len; i++) {
        ClgCandidate *candidate = candidates->pdata[i];
        g_array_sort(candidate->tallies, compare_tallies);
        candidate->finding.instances = g_new(ClgIndex, candidate->finding.count);
        candidate->finding.count = 0;
    }
    for (ClgIndex call = 0; candidates->len > 0 && call < scene->model->n_calls; call++) {
        if (!clg_bit_is_set(collector->instances, call))
            continue;
        const Entry *entry = &collector->entries[clg_place_index(scene->places, call)];
        if (entry->candidate != NULL && entry->tally.count > 0)
            entry->candidate->finding.instances[entry->candidate->finding.count++] = call;
    }
    for (guint i = 0; i < candidates->len; i++)
        list_processes(scene->model, &((ClgCandidate *)candidates->pdata[i])->finding);
}

GPtrArray *clg_collect_candidates(const ClgScene *scene, const ClgRule *rule, ClgTime least_ns,
                                  uint32_t most, ClgMinorFault *minor, ClgLossCurve *curve)
{
    const ClgModel *model = scene->model;
    uint32_t n_places = scene->places->n_places;
    g_autofree uint8_t *instances = clg_bits_new(model->n_calls);
    g_autofree Entry *entries = g_new0(Entry, n_places + 1);
    for (ClgIndex place = 0; place < n_places; place++)
        entries[place] = (Entry){.leader = place};
    g_autofree ClgIndex *last_place =
        clg_indexes_new(2 * (size_t)MAX(scene->loops->n_loops, model->n_processes));
    ClgCollector collector = {scene, rule, instances, 0, entries, last_place, minor, curve};
    rule->collect(scene, &collector);

    GPtrArray *candidates = g_ptr_array_new_with_free_func(free_candidate);
    if (collector.n_instances > 0) {
        choose_candidates(&collector, candidates, least_ns, most);
        hand_out_places(&collector);
        hand_out_instances(&collector, candidates);
    }
    for (ClgIndex place = 0; place < n_places; place++)
        g_clear_pointer(&entries[place].edits, g_array_unref);
    return candidates;
}
