#include "libtrace/kernel/examine.h"

#include "libtrace/drivers/build-options.h"
#include "libtrace/kernel/file/editing.h"
#include "libtrace/kernel/lines/listing.h"
#include "libtrace/kernel/search.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/words.h"

#include <string.h>

#define LONGEST_COUNT_NS ((ClgTime)60000000000)

#ifdef CLG_OCLGRIND_RUNTIME
#define HAS_OCLGRIND true
#else
#define HAS_OCLGRIND false
#endif

/* At this share of the device's bandwidth, no cure of a line can gain a fifth. */
#define NEAR_PEAK 0.8

/* A launch that does less of both takes hardly longer than an empty one, so its rates say nothing.
 */
enum { FEWEST_BYTES = 256 << 10, FEWEST_FLOPS = 1000000 };

static ClgExamination *last_examination(const ClgModel *model)
{
    return &model->examinations[model->n_examinations - 1];
}

/* The first line of a compiler's log that names an error, without the simulator's name for the
 * file; else the failure's own first line. */
static const char *phrase_simulator_failure(const char *failure)
{
    const char *at = strstr(failure, "error: ");
    at = at != NULL ? at + strlen("error: ") : failure;
    return clg_phrase("Oclgrind cannot run it: %.*s", (int)strcspn(at, "\n"), at);
}

/* Leaves the tally on the bulletin and returns NULL, or else returns why there is none. */
static const char *count_lines(ClgBench *bench, ClgVariant variant)
{
    if (!HAS_OCLGRIND)
        return "this clgantt was built without Oclgrind; install that, and build again";
    if (!clg_code_is_source(bench->shop.editions->pdata[variant.edition]))
        return "its program was not made from source; if it caches binaries, turn that off, or "
               "empty the cache and capture with --kernel and --launch";
    bench->stage = "counting its lines";
    g_auto(ClgWorker) worker = clg_bench_new_worker(bench, CLG_SIMULATOR);
    ClgReplayOutcome outcome = {0};
    for (uint32_t level = 0; level < CLG_N_OPTIMIZATIONS; level++) {
        outcome = clg_worker_order(
            &worker, (ClgOrder){CLG_ORDER_COUNT, variant, .optimization = level}, LONGEST_COUNT_NS);
        if (outcome.end == CLG_REPLAY_DONE)
            return NULL;
        if (outcome.end >= CLG_REPLAY_HUNG || strstr(outcome.failure, "error: ") != NULL)
            break;
    }
    return outcome.end == CLG_REPLAY_GIVEN_UP ? outcome.failure
                                              : phrase_simulator_failure(outcome.failure);
}

static const char *phrase_against(double rate, double peak, const char *unit, const char *noun)
{
    return clg_phrase("%.*f %s, %s of the device's %s", rate < 1e10 ? 2 : 0, rate / 1e9, unit,
                      clg_phrase_share((ClgTime)(rate / 1e3), (ClgTime)(peak / 1e3)), noun);
}

/* Returns the share of the device's bandwidth that it reaches, or 0. */
static double judge_efficiency(ClgBench *bench, ClgVariant variant, ClgModel *model)
{
    ClgExamination *examination = last_examination(model);
    const ClgBulletin *bulletin = bench->shop.bulletin;
    const ClgKernelTally *tally = &bulletin->tally;
    const ClgSavedLaunch *launch = &bench->shop.capture->launch;
    double flops = (double)(tally->flops + tally->double_flops) / tally->work_items;
    for (int i = 0; i < launch->dimensions; i++)
        flops *= (double)clg_variant_global_size(&variant, launch, i);
    bench->stage = "measuring the device";
    ClgOrder order = {CLG_ORDER_PEAKS, .in_doubles = tally->double_flops > tally->flops};
    if (!tally->is_whole || examination->median_ns == CLG_NO_TIME ||
        (tally->least_bytes < FEWEST_BYTES && flops < FEWEST_FLOPS) ||
        clg_worker_order(&bench->worker, order, LONGEST_COUNT_NS).end != CLG_REPLAY_DONE)
        return 0;
    double seconds = (double)examination->median_ns / 1e9;
    double bytes_per_s = (double)tally->least_bytes / seconds;
    const char *moves =
        phrase_against(bytes_per_s, bulletin->peaks.bytes_per_s, "GB/s", "bandwidth");
    const char *does = phrase_against(flops / seconds, bulletin->peaks.flops_per_s, "GFLOP/s",
                                      order.in_doubles ? "peak in doubles" : "peak");
    const char *text = flops == 0 ? clg_phrase("It moves %s.", moves)
                       : tally->least_bytes == 0
                           ? clg_phrase("It does %s.", does)
                           : clg_phrase("It moves %s, and does %s.", moves, does);
    examination->efficiency = clg_model_intern(model, text);
    return bytes_per_s / bulletin->peaks.bytes_per_s;
}

/* Returns whether it may compute in doubles by mistake. `limits` is NULL if it was not replayed. */
static bool examine_lines(ClgBench *bench, ClgVariant variant, const ClgKernelLimits *limits,
                          ClgModel *model)
{
    const char *obstacle = count_lines(bench, variant);
    if (obstacle != NULL) {
        if (last_examination(model)->obstacle == NULL)
            last_examination(model)->obstacle = clg_model_intern(model, obstacle);
        return bench->writes_reals;
    }
    const ClgSavedLaunch *launch = &bench->shop.capture->launch;
    const ClgKernelCode *code = bench->shop.editions->pdata[variant.edition];
    const ClgExaminationRequest *request = bench->request;
    ClgLineScene scene = {
        &bench->shop.bulletin->tally,
        request->has_target ? request->target : (ClgDeviceType)launch->device_type, -1,
        clg_code_has_option(code, CLG_SINGLE_CONSTANTS), (uint32_t)launch->dimensions};
    bool runs_on_target =
        limits != NULL && bench->devices[bench->worker.device].type == scene.target;
    if (runs_on_target)
        scene.private_bytes = limits->private_bytes;
    else if (scene.target == launch->device_type && variant.edition == 0)
        scene.private_bytes = launch->private_bytes;
    /* Unoptimized code keeps everything in private memory. */
    if (clg_code_has_option(code, CLG_NO_OPTIMIZATION))
        scene.private_bytes = -1;
    g_autoptr(GArray) faults = clg_find_line_faults(&scene);
    if (judge_efficiency(bench, variant, model) >= NEAR_PEAK && runs_on_target &&
        scene.target != CLG_DEVICE_CPU)
        g_array_set_size(faults, 0);
    last_examination(model)->work_items = scene.tally->work_items;
    clg_list_kernel_lines(model, code, &scene, faults);
    return scene.tally->widens_floats && !scene.tally->moves_doubles;
}

static const char *phrase_size_change(const ClgBench *bench, const char *kind,
                                      const uint64_t sizes[3])
{
    uint32_t dimensions = (uint32_t)bench->shop.capture->launch.dimensions;
    return clg_phrase("Use the %s size %s.", kind,
                      clg_phrase_take(clg_describe_work_size(dimensions, sizes)));
}

/* Gives the edit in words, or NULL if there is none. */
static bool make_edit(ClgBench *bench, ClgVariant *variant, const char **change, GError **error)
{
    const ClgExaminationRequest *request = bench->request;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    ClgKernelCode *code = request->source != NULL || request->options != NULL
                              ? clg_workshop_add_edition(&bench->shop, 0, &variant->edition)
                              : NULL;
    if (request->source != NULL) {
        if (!clg_code_edit(code, request->source, error))
            return false;
        g_ptr_array_add(words, (char *)clg_phrase("Use %s.", request->source));
    }
    if (request->options != NULL) {
        clg_code_add_options(code, request->options);
        g_ptr_array_add(words, (char *)clg_phrase("Build with %s.", request->options));
    }
    if (request->global != NULL) {
        memcpy(variant->global, request->global, sizeof variant->global);
        g_ptr_array_add(words, (char *)phrase_size_change(bench, "global", variant->global));
    }
    if (request->local != NULL) {
        memcpy(variant->local, request->local, sizeof variant->local);
        g_ptr_array_add(words, (char *)phrase_size_change(bench, "local", variant->local));
    }
    *change = words->len > 0 ? clg_phrase_take(clg_words_join(words, " ")) : NULL;
    return true;
}

static int compare_trials(const void *first, const void *second)
{
    const ClgTrial *a = &((const ClgKernelTrial *)first)->trial;
    const ClgTrial *b = &((const ClgKernelTrial *)second)->trial;
    if (a->outcome != b->outcome)
        return a->outcome < b->outcome ? -1 : 1;
    return (a->stretch.saving_ns < b->stretch.saving_ns) -
           (a->stretch.saving_ns > b->stretch.saving_ns);
}

bool clg_examine_kernel(const ClgCapture *capture, const ClgExaminationRequest *request,
                        ClgModel *model, ClgReplayReport *report, GError **error)
{
    g_auto(ClgBench) bench = {0};
    if (!clg_bench_open(&bench, capture, request, error))
        return false;
    ClgVariant variant = bench.base;
    const char *edit = NULL;
    if (!make_edit(&bench, &variant, &edit, error))
        return false;
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(ClgKernelTrial));
    ClgLaunchCheck check = clg_bench_learn(&bench);
    ClgTime median_ns = bench.median_ns;
    ClgKernelLimits limits = bench.limits;
    if (edit != NULL && check.outcome.end == CLG_REPLAY_DONE) {
        ClgLaunchCheck own = clg_try_edit(&bench, variant, edit, trials);
        if (own.outcome.end == CLG_REPLAY_NOT_BUILT)
            return clg_refuse_usage(error, "with the edit, %s", own.outcome.failure);
        const ClgTrial *trial = &g_array_index(trials, ClgKernelTrial, 0).trial;
        median_ns = trial->rounds > 0
                        ? MAX(1, trial->stretch.baseline_ns - trial->stretch.saving_ns)
                        : CLG_NO_TIME;
        limits = bench.shop.bulletin->limits;
        check = own.results != CLG_RESULTS_EQUAL ? own : check;
    }
    bool has_run = check.outcome.end == CLG_REPLAY_DONE;
    const char *failure = check.outcome.failure;
    ClgExamination examination = {
        CLG_NONE, clg_model_intern(model, capture->kernel), has_run ? median_ns : CLG_NO_TIME,
        .obstacle = has_run ? NULL
                            : clg_model_intern(
                                  model, clg_phrase("%.*s", (int)strcspn(failure, "\n"), failure))};
    CLG_MODEL_APPEND(model, examinations, examination);
    bool may_widen_floats = (has_run || edit == NULL) &&
                            examine_lines(&bench, variant, has_run ? &limits : NULL, model);
    if (has_run && edit == NULL)
        clg_search_changes(&bench, may_widen_floats, model, trials);
    g_array_sort(trials, compare_trials);
    *report =
        (ClgReplayReport){clg_phrase("%s", bench.devices[bench.worker.device].name), check.results,
                          has_run ? check.remark : failure, g_steal_pointer(&trials)};
    return true;
}
