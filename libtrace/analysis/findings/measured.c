#include "libtrace/analysis/findings/measured.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/replay/fix.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/keys.h"

static bool is_same_place(const ClgModel *model, ClgIndex a, ClgIndex b)
{
    ClgKey first = clg_key_of_site(model, &model->sites[a]);
    ClgKey second = clg_key_of_site(model, &model->sites[b]);
    return memcmp(&first, &second, sizeof first) == 0;
}

/* A fault in a kernel's line can be tried only by an option at its program's build. */
static bool is_trial_of(const ClgModel *model, const ClgTrial *trial, const ClgFinding *finding)
{
    if (trial->site == CLG_NONE || strcmp(trial->rule, finding->rule) != 0)
        return false;
    if (finding->kernel_line == NULL)
        return is_same_place(model, trial->site, finding->site);
    ClgIndex build =
        model->shapes[model->examinations[finding->kernel_line->examination].shape].build;
    return trial->outcome == CLG_TRIAL_FASTER && build != CLG_NONE &&
           model->builds[build].stack == model->sites[trial->site].stack;
}

/* Of a finding's trials, the one that comes first here speaks for it. A change that could not be
 * tried does not keep the others from refuting it. */
static int precedence(const ClgTrial *trial)
{
    if (trial->outcome == CLG_TRIAL_FASTER)
        return trial->results == CLG_RESULTS_EQUAL ? 0 : 1;
    if (trial->outcome == CLG_TRIAL_UNCLEAR || trial->outcome == CLG_TRIAL_FAILED)
        return 2;
    return clg_trial_refutes(trial) ? 3 : 4;
}

static const ClgTrial *find_trial(const ClgModel *model, const ClgFinding *finding)
{
    const ClgTrial *best = NULL;
    for (const ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        if (is_trial_of(model, trial, finding) &&
            (best == NULL || precedence(trial) < precedence(best) ||
             (precedence(trial) == precedence(best) &&
              trial->stretch.saving_ns > best->stretch.saving_ns)))
            best = trial;
    }
    return best;
}

static void add_evidence(ClgFinding *finding, const char *sentence)
{
    guint count = g_strv_length(finding->evidence);
    finding->evidence = g_renew(char *, finding->evidence, count + 2);
    finding->evidence[count] = g_strdup(sentence);
    finding->evidence[count + 1] = NULL;
}

static void replace(char **text, const char *other)
{
    g_free(*text);
    *text = g_strdup(other);
}

static void set_saving(ClgFinding *finding, ClgMeasurement measured)
{
    finding->own_ns = finding->saving_ns = finding->alone_ns = measured.saving_ns;
    finding->saving_low_ns = finding->alone_low_ns = measured.low_ns;
    finding->saving_high_ns = finding->alone_high_ns = measured.high_ns;
    finding->cost_ns = 0;
}

static void confirm(ClgFinding *finding)
{
    const ClgTrial *trial = finding->trial;
    set_saving(finding, trial->stretch);
    finding->is_lead = false;
    finding->rank = CLG_RANK_BY_TIME;
    replace(&finding->cost, NULL);
    replace(&finding->advice, trial->change);
    if (trial->results == CLG_RESULTS_EQUAL &&
        !(finding->condition_kinds & CLG_CONDITION_FAILURES)) {
        replace(&finding->condition, NULL);
        finding->condition_kinds = finding->n_conditions = 0;
    }
}

/* A fix that was never expected to gain anything alone is not refuted by gaining nothing. */
static void refute(ClgFinding *finding)
{
    if (finding->trial->outcome == CLG_TRIAL_NO_GAIN && !finding->is_lead && finding->alone_ns == 0)
        return;
    finding->rank = CLG_RANK_REFUTED;
    finding->own_ns = 0;
    if (!finding->is_lead)
        set_saving(finding, (ClgMeasurement){0});
}

/* A finding of no rule's making, with these calls as its instances. Takes the array. */
static ClgFinding *make_finding(const ClgModel *model, const char *rule, ClgIndex site,
                                GArray *calls)
{
    GArray *commands = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    for (guint i = 0; i < calls->len; i++) {
        ClgIndex command = clg_call_command(model, g_array_index(calls, ClgIndex, i));
        if (command != CLG_NONE)
            g_array_append_val(commands, command);
    }
    const ClgSite *at = &model->sites[site];
    ClgFinding finding = {
        .rule = rule,
        .family = CLG_FAMILY_OTHER,
        .site = site,
        .frame = model->stacks[at->stack].own_frame,
        .stack = at->stack,
        .count = calls->len,
        .n_commands = commands->len,
        .burst = {CLG_NONE, CLG_NONE},
        .evidence = g_new0(char *, 1),
        .processes = clg_duplicate(&model->threads[at->thread].process, sizeof(ClgIndex)),
        .n_processes = 1,
        .remedies = clg_remedies_new(),
        .fix = clg_duplicate(&(ClgFix){.loss_shape = CLG_LOSS_IN_CALL}, sizeof(ClgFix)),
    };
    finding.instances = (ClgIndex *)(void *)g_array_free(calls, FALSE);
    finding.commands = (ClgIndex *)(void *)g_array_free(commands, FALSE);
    return clg_duplicate(&finding, sizeof finding);
}

static ClgFinding *make_finding_of_trial(const ClgModel *model, const ClgTrial *trial)
{
    g_autofree bool *is_here = g_new(bool, model->n_sites);
    for (ClgIndex site = 0; site < model->n_sites; site++)
        is_here[site] = is_same_place(model, site, trial->site);
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (is_here[model->calls[call].site])
            g_array_append_val(calls, call);
    }
    ClgFinding *finding = make_finding(model, trial->rule, trial->site, calls);
    finding->message = g_strdup("The trace alone does not show this fault. A trial found it.");
    return finding;
}

/* Its cost is the kernel's time, which is measured. The estimate of its share only ranks it. */
static void add_kernel_lead(const ClgAnalysis *analysis, const ClgKernelLead *lead,
                            GPtrArray *findings)
{
    const ClgModel *model = analysis->model;
    const ClgKernelLine *line = &model->kernel_lines[lead->kernel_line];
    const ClgShape *examined = &model->shapes[model->examinations[line->examination].shape];
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    ClgTime total_ns = 0;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (clg_shapes_share_kernel(clg_command_shape(model, i), examined) &&
            clg_has_times(model, i)) {
            g_array_append_val(calls, model->commands[i].call);
            clg_time_add(&total_ns, clg_length_of_command(model, i));
        }
    }
    if (calls->len == 0)
        return;
    ClgIndex site = model->calls[g_array_index(calls, ClgIndex, 0)].site;
    ClgFinding *finding = make_finding(model, lead->rule, site, g_steal_pointer(&calls));
    finding->is_lead = true;
    finding->parts = CLG_PART_BIT(KERNELS);
    finding->fix->loss_shape = CLG_LOSS_IN_COMMAND;
    finding->kernel_line = line;
    finding->stack = lead->stack;
    finding->frame = model->stacks[lead->stack].own_frame;
    finding->cost_ns = MIN(total_ns, analysis->part_ns[CLG_PART_KERNELS]);
    finding->own_ns = clg_time_scale(finding->cost_ns, lead->per_mille / 1000.0);
    g_autofree char *time = clg_describe_duration(finding->cost_ns);
    finding->cost = g_strconcat("up to ", time, NULL);
    finding->message = g_strdup(lead->message);
    finding->advice = g_strdup(lead->advice);
    g_autofree char *evidence = g_strdup_printf(
        "The cost is all the time of %s. By its counts, this is about %u%% of its work.",
        examined->name, (lead->per_mille + 5) / 10);
    add_evidence(finding, evidence);
    g_ptr_array_add(findings, finding);
}

static bool has_call(const ClgModel *model, ClgIndex site)
{
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (model->calls[call].site == site)
            return true;
    }
    return false;
}

void clg_apply_measurements(const ClgAnalysis *analysis, GPtrArray *findings)
{
    const ClgModel *model = analysis->model;
    for (ClgIndex i = 0; i < model->n_kernel_leads; i++)
        add_kernel_lead(analysis, &model->kernel_leads[i], findings);
    for (const ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        bool is_new = trial->outcome == CLG_TRIAL_FASTER && trial->site != CLG_NONE;
        for (guint i = 0; i < findings->len && is_new; i++)
            is_new = !is_trial_of(model, trial, findings->pdata[i]);
        if (is_new && has_call(model, trial->site))
            g_ptr_array_add(findings, make_finding_of_trial(model, trial));
    }
    for (guint i = 0; i < findings->len; i++) {
        ClgFinding *finding = findings->pdata[i];
        finding->trial = find_trial(model, finding);
        if (finding->trial != NULL && finding->trial->remark != NULL &&
            finding->trial->results != CLG_RESULTS_EQUAL)
            add_evidence(finding, finding->trial->remark);
        if (finding->trial != NULL && finding->trial->outcome == CLG_TRIAL_FASTER)
            confirm(finding);
        else if (finding->trial != NULL && clg_trial_refutes(finding->trial))
            refute(finding);
    }
}
