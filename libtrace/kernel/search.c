#include "libtrace/kernel/search.h"

#include "libtrace/drivers/build-options.h"
#include "libtrace/kernel/local-sizes.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/spool/spool.h"

#include <math.h>
#include <string.h>

/* The best of many variants nearly always wins by a little, and so little does not carry over to
 * the program or to other inputs. */
#define LEAST_GAIN 0.1

/* Local sizes are tried for this long, or for as long as so many checks take. */
#define SIZE_SEARCH_NS ((ClgTime)4000000000)
enum { SIZE_SEARCH_CHECKS = 10, MOST_OTHER_DEVICES = 4 };

/* A device that is this many times as slow in its check is not timed further. */
enum { HOPELESS_FACTOR = 3 };

static ClgKernelTrial begin_trial(const char *rule, const char *change, ClgLaunchCheck check)
{
    const ClgMeasurement unknown = {CLG_NO_TIME, CLG_NO_TIME, CLG_NO_TIME, CLG_NO_TIME};
    ClgKernelTrial tried = {.trial = {rule, CLG_NONE, change, check.remark, CLG_TRIAL_UNCLEAR,
                                      check.results, .stretch = unknown, .run = unknown},
                            .error = isinf(check.error) ? 0 : check.error};
    ClgReplayEnd end = check.outcome.end;
    if (end == CLG_REPLAY_DONE || end == CLG_REPLAY_GIVEN_UP)
        return tried;
    tried.trial.outcome = end == CLG_REPLAY_NOT_BUILT ? CLG_TRIAL_NOT_POSSIBLE : CLG_TRIAL_FAILED;
    tried.trial.remark = clg_phrase_sentence(check.outcome.failure);
    return tried;
}

static bool passed(ClgLaunchCheck check)
{
    return check.outcome.end == CLG_REPLAY_DONE && check.results != CLG_RESULTS_DIFFERENT;
}

static ClgKernelTrial *conclude(ClgBench *bench, ClgWorker *worker, ClgVariant variant,
                                ClgKernelTrial tried, ClgLaunchCheck check, GArray *trials)
{
    ClgTrial *trial = &tried.trial;
    if (passed(check))
        clg_bench_measure(bench, worker, variant, trial);
    double least_ns = LEAST_GAIN * (double)trial->stretch.baseline_ns;
    if (check.results == CLG_RESULTS_DIFFERENT)
        trial->outcome = CLG_TRIAL_CHANGES_RESULT;
    else if (trial->rounds > 0 && trial->outcome != CLG_TRIAL_SLOWER &&
             (double)trial->stretch.saving_ns < least_ns)
        trial->outcome = CLG_TRIAL_NO_GAIN;
    g_array_append_val(trials, tried);
    return &g_array_index(trials, ClgKernelTrial, trials->len - 1);
}

ClgLaunchCheck clg_try_edit(ClgBench *bench, ClgVariant variant, const char *change, GArray *trials)
{
    bench->stage = "trying the edit";
    /* In a process of its own, it cannot harm the unchanged launch's times. */
    g_auto(ClgWorker) own = clg_bench_new_worker(bench, bench->worker.device);
    ClgLaunchCheck check =
        clg_bench_check(bench, &bench->worker, variant, bench->request->tolerance);
    ClgKernelTrial tried = begin_trial(CLG_EDIT_RULE, change, check);
    if (check.outcome.end == CLG_REPLAY_DONE)
        clg_bench_measure(bench, bench->worker.pid == 0 ? &own : &bench->worker, variant,
                          &tried.trial);
    if (check.results == CLG_RESULTS_DIFFERENT)
        tried.trial.outcome = CLG_TRIAL_CHANGES_RESULT;
    g_array_append_val(trials, tried);
    return check;
}

/* Any option may change how the compiler rounds. */
static ClgKernelTrial *try_edition(ClgBench *bench, uint32_t edition, const char *rule,
                                   const char *change, GArray *trials)
{
    bench->stage = "trying build options";
    ClgVariant variant = bench->base;
    variant.edition = edition;
    ClgLaunchCheck check =
        clg_bench_check(bench, &bench->worker, variant, clg_bench_precision_tolerance(bench));
    return conclude(bench, &bench->worker, variant, begin_trial(rule, change, check), check,
                    trials);
}

static void try_precisions(ClgBench *bench, bool may_widen_floats, GArray *trials)
{
    const struct {
        const char *option;
        const char *rule;
        bool may_help;
    } options[] = {
        {CLG_SINGLE_CONSTANTS, "double-precision", may_widen_floats},
        {"-cl-fast-relaxed-math", CLG_RELAXED_MATH_RULE, bench->writes_reals},
    };
    uint32_t editions[G_N_ELEMENTS(options)] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (options[i].may_help &&
            !clg_code_has_option(bench->shop.capture->code, options[i].option))
            clg_code_add_options(clg_workshop_add_edition(&bench->shop, 0, &editions[i]),
                                 options[i].option);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (editions[i] != 0)
            try_edition(bench, editions[i], options[i].rule,
                        clg_phrase("Build with %s.", options[i].option), trials)
                ->option = options[i].option;
    }
}

static bool is_worth_trying(const ClgBench *bench, uint32_t index)
{
    const ClgReplayDevice *device = &bench->devices[index];
    for (uint32_t i = 0; i < bench->n_devices; i++) {
        if ((i < index || (int)i == bench->worker.device) &&
            strcmp(bench->devices[i].name, device->name) == 0 &&
            strcmp(bench->devices[i].platform, device->platform) == 0)
            return false;
    }
    return !device->is_simulator;
}

static void try_device(ClgBench *bench, uint32_t index, GArray *trials)
{
    const ClgReplayDevice *device = &bench->devices[index];
    bench->stage = "trying other devices";
    g_auto(ClgWorker) worker = clg_bench_new_worker(bench, (int)index);
    ClgLaunchCheck check =
        clg_bench_check(bench, &worker, bench->base, clg_bench_precision_tolerance(bench));
    ClgKernelTrial tried = begin_trial(
        "faster-device", clg_phrase("Run it on %s (%s).", device->name, device->platform), check);
    ClgTime loss_ns = bench->shop.bulletin->ns - bench->median_ns;
    if (!passed(check) || loss_ns < MAX(HOPELESS_FACTOR * bench->median_ns, SIZE_SEARCH_NS / 40)) {
        conclude(bench, &worker, bench->base, tried, check, trials);
        return;
    }
    tried.trial.rounds = 1;
    tried.trial.outcome = CLG_TRIAL_SLOWER;
    tried.trial.run = tried.trial.stretch =
        (ClgMeasurement){bench->median_ns, -loss_ns, -loss_ns, -loss_ns};
    g_array_append_val(trials, tried);
}

static void note_timing(ClgModel *model, ClgVariant variant, ClgTime ns)
{
    ClgSizeTiming timing = {model->n_examinations - 1, .duration_ns = ns};
    memcpy(timing.local, variant.local, sizeof timing.local);
    CLG_MODEL_APPEND(model, size_timings, timing);
}

/* The winner is timed afresh, since the least of many timings is too low. Once a size has changed
 * the results, the kernel relies on its size, and no other can be trusted. */
static void try_local_sizes(ClgBench *bench, ClgModel *model, GArray *trials)
{
    const ClgSavedLaunch *launch = &bench->shop.capture->launch;
    bench->stage = "trying local sizes";
    g_autoptr(GArray) variants = clg_list_local_sizes(launch, &bench->limits);
    int64_t end_ns = clg_now_ns() + MAX(SIZE_SEARCH_NS, SIZE_SEARCH_CHECKS * bench->check_ns);
    end_ns = MIN(end_ns, (clg_now_ns() + bench->deadline_ns) / 2);
    uint32_t n_earlier = model->n_size_timings;
    if (bench->base.local[0] != 0)
        note_timing(model, bench->base, bench->median_ns);
    ClgVariant best = {0};
    ClgLaunchCheck best_check = {0};
    ClgTime best_ns = CLG_MAX_TIME;
    for (guint i = 0; i < variants->len && clg_now_ns() < end_ns && best_ns > 0; i++) {
        ClgVariant variant = g_array_index(variants, ClgVariant, i);
        ClgLaunchCheck check =
            clg_bench_check(bench, &bench->worker, variant, bench->request->tolerance);
        if (check.outcome.end == CLG_REPLAY_REFUSED || check.outcome.end == CLG_REPLAY_GIVEN_UP)
            continue;
        ClgTime ns = passed(check) ? bench->shop.bulletin->ns : 0;
        for (int j = 0; j < 2 && passed(check) && ns < 2 * best_ns; j++) {
            ClgTime again_ns = clg_bench_time(bench, &bench->worker, variant);
            ns = again_ns != CLG_NO_TIME ? MIN(ns, again_ns) : ns;
        }
        if (passed(check))
            note_timing(model, variant, ns);
        else
            model->n_size_timings = n_earlier;
        if (ns < best_ns) {
            best = variant;
            best_check = check;
            best_ns = ns;
        }
    }
    if (best_ns == CLG_MAX_TIME)
        return;
    const char *size =
        clg_phrase_take(clg_describe_work_size((uint32_t)launch->dimensions, best.local));
    ClgKernelTrial tried =
        begin_trial("work-group-shape", clg_phrase("Use the local size %s.", size), best_check);
    memcpy(tried.local, best.local, sizeof tried.local);
    if (!passed(best_check)) {
        tried.trial.remark =
            clg_phrase("The kernel relies on its local size. %s", tried.trial.remark);
        tried.trial.results = best_check.results = CLG_RESULTS_DIFFERENT;
    }
    conclude(bench, &bench->worker, best, tried, best_check, trials);
}

void clg_search_changes(ClgBench *bench, bool may_widen_floats, ClgModel *model, GArray *trials)
{
    const ClgKernelCode *code = bench->shop.capture->code;
    bool is_binary = ((const ClgCodeUnit *)code->units->pdata[0])->kind == CLG_CODE_BINARY;
    /* What is best for unoptimized code says nothing of the optimized. */
    if (!is_binary && clg_code_has_option(code, CLG_NO_OPTIMIZATION)) {
        uint32_t edition = 0;
        clg_code_remove_option(clg_workshop_add_edition(&bench->shop, 0, &edition),
                               CLG_NO_OPTIMIZATION);
        if (try_edition(bench, edition, "unoptimized-build",
                        "Build without " CLG_NO_OPTIMIZATION ".", trials)
                ->trial.outcome == CLG_TRIAL_FASTER)
            return;
    }
    try_local_sizes(bench, model, trials);
    if (clg_code_is_source(code))
        try_precisions(bench, may_widen_floats, trials);
    for (uint32_t i = 0, count = 0;
         i < bench->n_devices && !is_binary && count < MOST_OTHER_DEVICES; i++) {
        if (is_worth_trying(bench, i)) {
            try_device(bench, i, trials);
            count++;
        }
    }
}
