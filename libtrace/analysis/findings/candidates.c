/* Groups the places that a rule reported into candidates for findings. */
#include "libtrace/analysis/findings/collector-private.h"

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
    g_clear_pointer(&finding->remedies, g_array_unref);
    if (finding->fix != NULL)
        g_free(finding->fix->effects);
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
                                      .remedies = clg_remedies_new(),
                                      .fix = g_new(ClgFix, 1)};
    *candidate->finding.fix = (ClgFix){NULL, 0, rule->loss_shape, rule->instance_noun};
    return candidate;
}

static int compare_groups(const void *a, const void *b)
{
    return clg_time_compare((*(ClgEntry *const *)b)->group_loss_ns,
                            (*(ClgEntry *const *)a)->group_loss_ns);
}

static int compare_tallies(const void *a, const void *b)
{
    return clg_time_compare(((const ClgTally *)b)->loss_ns, ((const ClgTally *)a)->loss_ns);
}

/* The leaders of the groups, largest loss first. Empties the tallies that the rule rejects. */
static GPtrArray *rank_groups(ClgCollector *collector)
{
    uint32_t n_places = collector->scene->places->n_places;
    ClgEntry *entries = collector->entries;
    for (ClgIndex place = 0; place < n_places; place++) {
        ClgTally *tally = &entries[place].tally;
        if (tally->count > 0 && collector->rule->admits != NULL &&
            !collector->rule->admits(collector->scene, tally))
            *tally = (ClgTally){0};
        ClgEntry *leader = &entries[clg_entry_find_leader(entries, place)];
        clg_time_add(&leader->group_loss_ns, tally->loss_ns);
        leader->group_sort = MAX(leader->group_sort, clg_tally_sort(tally));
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
    ClgEntry *entries = collector->entries;
    ClgMinorFault *minor = collector->minor;
    ClgTime worst = 0;
    *minor = (ClgMinorFault){collector->rule->name, CLG_NONE, 0, entries[leader].group_loss_ns};
    for (ClgIndex place = 0; place < collector->scene->places->n_places; place++) {
        const ClgTally *tally = &entries[place].tally;
        if (clg_entry_find_leader(entries, place) != leader)
            continue;
        minor->count += tally->count;
        if (tally->loss_ns > worst) {
            worst = tally->loss_ns;
            minor->call = tally->example;
        }
    }
}

static void choose_candidates(ClgCollector *collector, GPtrArray *candidates, ClgTime least_ns)
{
    g_autoptr(GPtrArray) leaders = rank_groups(collector);
    ClgTime small_ns[CLG_N_SORTS] = {0};
    ClgCandidate *of_small[CLG_N_SORTS] = {0};
    for (guint i = 0; i < leaders->len; i++) {
        const ClgEntry *leader = leaders->pdata[i];
        if (leader->group_loss_ns < least_ns)
            clg_time_add(&small_ns[leader->group_sort], leader->group_loss_ns);
    }
    for (guint i = 0; i < leaders->len; i++) {
        ClgEntry *leader = leaders->pdata[i];
        if (leader->group_loss_ns >= least_ns) {
            g_ptr_array_add(candidates, leader->candidate = new_candidate(collector->rule));
        } else if (small_ns[leader->group_sort] >= least_ns) {
            ClgCandidate **shared = &of_small[leader->group_sort];
            if (*shared == NULL)
                g_ptr_array_add(candidates, *shared = new_candidate(collector->rule));
            leader->candidate = *shared;
        } else if (collector->minor->count == 0) {
            note_minor_fault(collector, (ClgIndex)(leader - collector->entries));
        }
    }
}

/* There may be millions, so the first list is moved and not copied. */
static void hand_over_effects(ClgEntry *entry, ClgFix *fix)
{
    if (fix->n_effects == 0) {
        fix->effects = g_steal_pointer(&entry->effects);
        fix->n_effects = entry->n_effects;
        return;
    }
    for (uint32_t i = 0; i < entry->n_effects; i++)
        CLG_MODEL_APPEND(fix, effects, entry->effects[i]);
}

static void hand_out_places(ClgCollector *collector)
{
    ClgEntry *entries = collector->entries;
    for (ClgIndex place = 0; place < collector->scene->places->n_places; place++) {
        ClgEntry *entry = &entries[place];
        ClgCandidate *candidate = entry->candidate =
            entries[clg_entry_find_leader(entries, place)].candidate;
        if (candidate == NULL || entry->tally.count == 0)
            continue;
        g_array_append_val(candidate->tallies, entry->tally);
        clg_time_add(&candidate->loss_ns, entry->tally.loss_ns);
        candidate->finding.count += entry->tally.count;
        hand_over_effects(entry, candidate->finding.fix);
    }
}

static void list_processes(const ClgModel *model, ClgFinding *finding)
{
    g_autofree uint8_t *seen = clg_bits_new(model->n_processes);
    uint32_t n_needed = model->n_processes > 1 ? finding->count : MIN(finding->count, 1);
    for (uint32_t i = 0; i < n_needed; i++)
        clg_bit_set(seen, clg_process_of_call(model, finding->instances[i]));
    finding->processes = g_new(ClgIndex, model->n_processes);
    for (ClgIndex process = 0; process < model->n_processes; process++) {
        if (clg_bit_is_set(seen, process))
            finding->processes[finding->n_processes++] = process;
    }
}

static void mark_call(const ClgModel *model, uint8_t **calls, ClgIndex call)
{
    if (*calls == NULL)
        *calls = clg_bits_new(model->n_calls);
    clg_bit_set(*calls, call);
}

static void list_remedies(const ClgCollector *collector, ClgCandidate *candidate)
{
    const ClgScene *scene = collector->scene;
    ClgFinding *finding = &candidate->finding;
    uint8_t *calls[CLG_N_REMEDY_KINDS] = {0};
    for (uint32_t i = 0; i < finding->count; i++) {
        ClgIndex call = finding->instances[i];
        ClgRemedyKind kind = collector->entries[clg_place_index(scene->places, call)].tally.remedy;
        if (kind != CLG_REMEDY_UNKNOWN && !clg_bit_is_set(collector->spared, call))
            mark_call(scene->model, &calls[kind], call);
    }
    for (guint i = 0; i < candidate->tallies->len; i++) {
        ClgIndex example = g_array_index(candidate->tallies, ClgTally, i).example;
        const GArray *changes = collector->entries[clg_place_index(scene->places, example)].changes;
        for (guint j = 0; changes != NULL && j < changes->len; j++) {
            ClgFurtherChange change = g_array_index(changes, ClgFurtherChange, j);
            mark_call(scene->model, &calls[change.remedy], change.call);
        }
    }
    for (ClgRemedyKind kind = 0; kind < CLG_N_REMEDY_KINDS; kind++) {
        if (calls[kind] != NULL)
            clg_remedies_add(finding->remedies, scene->model,
                             (ClgRemedy){kind, .other_site = CLG_NONE}, calls[kind]);
        g_free(calls[kind]);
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
    CLG_FOR_BITS (call, collector->instances, scene->model->n_calls) {
        const ClgEntry *entry = &collector->entries[clg_place_index(scene->places, call)];
        if (entry->candidate != NULL && entry->tally.count > 0)
            entry->candidate->finding.instances[entry->candidate->finding.count++] = call;
    }
    for (guint i = 0; i < candidates->len; i++) {
        list_processes(scene->model, &((ClgCandidate *)candidates->pdata[i])->finding);
        list_remedies(collector, candidates->pdata[i]);
    }
}

GPtrArray *clg_collect_candidates(const ClgScene *scene, const ClgRule *rule, ClgTime least_ns,
                                  ClgMinorFault *minor, ClgLossCurve *curve, ClgCoverage *coverage)
{
    const ClgModel *model = scene->model;
    uint32_t n_places = scene->places->n_places;
    g_autofree uint8_t *instances = clg_bits_new(model->n_calls);
    g_autofree ClgEntry *entries = g_new0(ClgEntry, n_places + 1);
    for (ClgIndex place = 0; place < n_places; place++)
        entries[place] = (ClgEntry){.leader = place};
    g_autofree uint8_t *spared = clg_bits_new(model->n_calls);
    ClgCollector collector = {
        scene,          rule,           instances,           spared, .entries = entries,
        .minor = minor, .curve = curve, .coverage = coverage};
    rule->collect(scene, &collector);

    GPtrArray *candidates = g_ptr_array_new_with_free_func(free_candidate);
    if (collector.n_instances > 0)
        choose_candidates(&collector, candidates, least_ns);
    if (candidates->len > 0) {
        hand_out_places(&collector);
        hand_out_instances(&collector, candidates);
    }
    for (ClgIndex place = 0; place < n_places; place++) {
        g_clear_pointer(&entries[place].changes, g_array_unref);
        g_free(entries[place].effects);
    }
    for (unsigned sort = 0; sort < CLG_N_SORTS; sort++)
        g_free(collector.last_place[sort]);
    return candidates;
}
