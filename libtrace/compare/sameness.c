#include "libtrace/compare/sameness.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return mix(hash, text != NULL ? g_str_hash(text) : 0);
}

static uint64_t hash_shape(const ClgModel *model, const ClgShape *shape)
{
    uint64_t hash =
        mix(mix(shape->queue, model->queues[shape->queue].out_of_order), (uint64_t)shape->bytes);
    for (int i = 0; i < 3; i++)
        hash = mix(mix(hash, shape->global[i]), shape->local[i]);
    hash = mix(hash, (uint64_t)shape->private_bytes);
    return mix_text(mix_text(hash, shape->name), clg_shape_options(model, shape));
}

static uint64_t hash_run(const ClgModel *model)
{
    g_autofree uint64_t *sites = g_new(uint64_t, model->n_sites + 1);
    g_autofree uint64_t *shapes = g_new(uint64_t, model->n_shapes + 1);
    g_autofree uint64_t *threads = g_new0(uint64_t, model->n_threads + 1);
    for (ClgIndex i = 0; i < model->n_sites; i++)
        sites[i] = mix_text(model->sites[i].blocking + 2U * model->sites[i].unreleased,
                            model->sites[i].function);
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        shapes[i] = hash_shape(model, &model->shapes[i]);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        ClgIndex command = clg_call_command(model, call);
        if (site->kind != CLG_CALL_POLL)
            threads[site->thread] =
                mix(mix(threads[site->thread], sites[model->calls[call].site]),
                    command != CLG_NONE ? shapes[model->commands[command].shape] : 0);
    }
    uint64_t sum = 0;
    for (ClgIndex i = 0; i < model->n_threads; i++)
        sum += threads[i];
    for (ClgIndex i = 0; i < model->n_memories; i++)
        sum += mix(mix(1, model->memories[i].flags), model->memories[i].size);
    for (ClgIndex i = 0; i < model->n_links; i++)
        sum += clg_call_site(model, model->links[i].call)->kind != CLG_CALL_POLL;
    return sum;
}

bool clg_runs_make_same_calls(const ClgModel *first, const ClgModel *second)
{
    return first->n_commands == second->n_commands && hash_run(first) == hash_run(second);
}

static ClgTime time_in_parts(const ClgAnalysis *analysis, unsigned parts)
{
    ClgTime ns = 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        ns += parts & 1U << part ? analysis->part_ns[part] : 0;
    return ns;
}

/* Some fixes change no call: those of the host's own code, its memory and its sleeping. They show
 * as half of the time going away. */
static bool shows_in_time(const ClgSummary *summary, const ClgFinding *finding,
                          const ClgSummary *other)
{
    if (clg_finding_figure(finding) == 0 || (finding->is_lead && finding->own_ns == 0))
        return other->callers.cpu_ns < summary->callers.cpu_ns / 2;
    unsigned parts = finding->is_lead ? finding->parts & ~CLG_PART_BIT(COMPILATION) : 0;
    ClgTime ns = time_in_parts(summary->analysis, parts);
    ClgTime less_ns = ns - time_in_parts(other->analysis, parts);
    return less_ns > MAX(clg_finding_figure(finding) / 2, ns / 3);
}

bool clg_fault_persists(const ClgSummary *summary, const ClgFinding *finding,
                        const ClgSummary *other, bool makes_same_calls)
{
    if (makes_same_calls && !shows_in_time(summary, finding, other))
        return true;
    const ClgAnalysis *analysis = other->analysis;
    for (uint32_t i = 0; i < analysis->n_minor_faults; i++) {
        const ClgMinorFault *fault = &analysis->minor_faults[i];
        if (strcmp(fault->rule, finding->rule) == 0 && clg_finding_figure(finding) > 0 &&
            fault->most_ns >= clg_finding_figure(finding) / 2)
            return true;
    }
    return false;
}
