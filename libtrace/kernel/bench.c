#include "libtrace/kernel/bench.h"

#include "libtrace/compare/measurement.h"
#include "libtrace/kernel/differences.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/spool/spool.h"

#include <math.h>
#include <string.h>

#define SECOND_NS ((ClgTime)1000000000)
#define PRECISION_TOLERANCE 1e-3
#define NO_WORK_SHOWN "The launch changes no memory, so equal results prove little."

/* A launch is taken to hang after so many times the first one, and then some for a compilation. The
 * first itself has a minute. */
enum { HANG_FACTOR = 5, HANG_GRACE_S = 4, FIRST_LAUNCH_S = 60 };

/* A timing of a short kernel is the median of launches that take about this long together. */
enum { TIMING_NS = 1000000, MOST_REPEATS = 15, FIRST_TIMINGS = 9 };

/* A device that was idle may run at half its speed for some tenths of a second. So the first
 * timings are repeated, and the least median counts. */
enum { WARMING_NS = 400000000, MOST_WARMINGS = 8 };

/* Further checks and rounds are made only while they have taken less. */
enum { PROBING_S = 2, MEASURING_S = 2 };

/* Where unchanged launches round differently, a variant may differ by so many times as much. */
enum { OWN_ERROR_FACTOR = 10 };

static bool goes_on(void *data)
{
    ClgBench *bench = data;
    bench->is_stopped |= !bench->request->goes_on(bench->stage, bench->request->data);
    return !bench->is_stopped && clg_now_ns() < bench->deadline_ns;
}

ClgWorker clg_bench_new_worker(ClgBench *bench, int device)
{
    return (ClgWorker){&bench->shop, device, goes_on, .data = bench};
}

/* The higher, the better it fits; 0 if it does not. */
static int rate_device(const ClgReplayDevice *device, const ClgCapture *capture, const char *wanted)
{
    int likeness = 4 * (strcmp(device->name, capture->device) == 0) +
                   2 * (device->type == capture->launch.device_type && !device->is_simulator) +
                   (strcmp(device->platform, capture->platform) == 0);
    if (wanted == NULL)
        return 1 + likeness;
    g_autofree char *part = g_strstrip(g_ascii_strdown(wanted, -1));
    g_autofree char *name = g_ascii_strdown(device->name, -1);
    g_autofree char *platform = g_ascii_strdown(device->platform, -1);
    if (strcmp(part, "cpu") == 0 || strcmp(part, "gpu") == 0)
        return device->type == (*part == 'c' ? CLG_DEVICE_CPU : CLG_DEVICE_GPU) ? 1 + likeness : 0;
    return strstr(name, part) != NULL || strstr(platform, part) != NULL ? 1 + likeness : 0;
}

static bool choose_device(ClgBench *bench, GError **error)
{
    const char *wanted = bench->request->device;
    g_autoptr(GString) names = g_string_new(NULL);
    int best = 0;
    for (uint32_t i = 0; i < bench->n_devices; i++) {
        int rating = rate_device(&bench->devices[i], bench->shop.capture, wanted);
        bench->worker.device = rating > best ? (int)i : bench->worker.device;
        best = MAX(best, rating);
        g_string_append_printf(names, "%s'%s'", i > 0 ? ", " : "", bench->devices[i].name);
    }
    if (bench->n_devices == 0)
        return clg_refuse_usage(error, "this machine has no OpenCL device to replay on");
    return best > 0 ||
           clg_refuse_usage(error, "--device: none fits '%s'; there is %s", wanted, names->str);
}

bool clg_bench_open(ClgBench *bench, const ClgCapture *capture,
                    const ClgExaminationRequest *request, GError **error)
{
    bench->request = request;
    bench->stage = "looking for devices";
    bench->deadline_ns = clg_now_ns() + request->limit_ns;
    bench->expected = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    bench->own_errors = g_new0(double, capture->storages->len + 1);
    for (int i = 0; i < capture->launch.dimensions; i++)
        bench->base.local[i] = (uint64_t)capture->launch.local[i];
    if (!clg_workshop_open(&bench->shop, capture, error))
        return false;
    g_auto(ClgWorker) lister = bench->worker = clg_bench_new_worker(bench, 0);
    ClgReplayOutcome outcome = clg_worker_order(&lister, (ClgOrder){.kind = CLG_ORDER_LIST}, 0);
    if (outcome.end != CLG_REPLAY_DONE)
        return clg_refuse_usage(error, "cannot use OpenCL: %s", outcome.failure);
    bench->n_devices = bench->shop.bulletin->n_devices;
    memcpy(bench->devices, bench->shop.bulletin->devices, sizeof bench->devices);
    return choose_device(bench, error);
}

void clg_bench_close(ClgBench *bench)
{
    clg_worker_stop(&bench->worker);
    clg_workshop_close(&bench->shop);
    g_clear_pointer(&bench->expected, g_ptr_array_unref);
    g_free(bench->own_errors);
}

const char *clg_phrase_sentence(const char *clause)
{
    return clg_phrase("%c%.*s.", g_ascii_toupper(*clause), (int)strcspn(clause + 1, "\n"),
                      clause + 1);
}

double clg_bench_precision_tolerance(const ClgBench *bench)
{
    return bench->request->tolerance >= 0 ? bench->request->tolerance : PRECISION_TOLERANCE;
}

static size_t size_of(const ClgBench *bench, guint storage)
{
    return (size_t)clg_capture_storage(bench->shop.capture, storage)->size;
}

static const uint8_t *output_of(const ClgBench *bench, guint storage)
{
    const uint8_t *output = bench->shop.bulletin->outputs;
    while (storage-- > 0)
        output += size_of(bench, storage);
    return output;
}

static const uint8_t *expected_of(const ClgBench *bench, guint storage)
{
    return g_bytes_get_data(bench->expected->pdata[storage], NULL);
}

static void expect_output(ClgBench *bench, guint storage)
{
    if (memcmp(expected_of(bench, storage), output_of(bench, storage), size_of(bench, storage)) ==
        0)
        return;
    g_bytes_unref(bench->expected->pdata[storage]);
    bench->expected->pdata[storage] =
        g_bytes_new(output_of(bench, storage), size_of(bench, storage));
}

static const char *phrase_storage(const ClgCapture *capture, guint storage)
{
    for (guint i = 0; i < capture->arguments->len; i++) {
        const ClgSavedArgument *argument = clg_capture_argument(capture, i);
        if (argument->kind == CLG_SAVED_MEMORY &&
            clg_capture_object(capture, argument->object)->storage == storage)
            return clg_phrase("argument %u", i);
    }
    return "memory that it reaches by a pointer";
}

/* Judges the outputs on the bulletin, apart from one storage, which may be CLG_NONE. */
static ClgLaunchCheck judge_outputs(const ClgBench *bench, double tolerance, guint left_out)
{
    const ClgCapture *capture = bench->shop.capture;
    ClgLaunchCheck check = {.results = CLG_RESULTS_EQUAL};
    const char *doubt = NULL;
    for (guint i = 0; i < capture->storages->len; i++) {
        if (isinf(bench->own_errors[i]))
            doubt = clg_phrase("No difference was seen, but %s differs between unchanged launches.",
                               phrase_storage(capture, i));
        if (i == left_out || isinf(bench->own_errors[i]))
            continue;
        ClgOutputDifference difference =
            clg_compare_outputs(expected_of(bench, i), output_of(bench, i), size_of(bench, i));
        bool is_close = difference.error <= MAX(tolerance, OWN_ERROR_FACTOR * bench->own_errors[i]);
        ClgResults results = is_close ? CLG_RESULTS_CLOSE : CLG_RESULTS_DIFFERENT;
        if (difference.count == 0 || results < check.results ||
            (results == check.results && difference.error <= check.error))
            continue;
        check.results = results;
        check.error = difference.error;
        check.remark = clg_phrase(
            "In %s, %s of %s differ%s.", phrase_storage(capture, i),
            clg_phrase_count(difference.count), clg_phrase_counted(difference.n_values, "value"),
            isinf(difference.error)
                ? ""
                : clg_phrase("; the largest relative error is %.2g", difference.error));
    }
    if (check.results != CLG_RESULTS_DIFFERENT && doubt != NULL)
        return (ClgLaunchCheck){.results = CLG_RESULTS_UNCHECKED, .remark = doubt};
    return check;
}

static ClgReplayOutcome launch_once(ClgBench *bench, ClgWorker *worker, ClgVariant variant)
{
    return clg_worker_order(worker, (ClgOrder){CLG_ORDER_CHECK, .variant = variant},
                            bench->launch_limit_ns);
}

ClgLaunchCheck clg_bench_check(ClgBench *bench, ClgWorker *worker, ClgVariant variant,
                               double tolerance)
{
    ClgReplayOutcome outcome = launch_once(bench, worker, variant);
    if (outcome.end != CLG_REPLAY_DONE)
        return (ClgLaunchCheck){outcome, .results = CLG_RESULTS_UNCHECKED};
    ClgLaunchCheck check = judge_outputs(bench, tolerance, CLG_NONE);
    /* It may have written anywhere in the worker. */
    if (check.results == CLG_RESULTS_DIFFERENT &&
        check.error > clg_bench_precision_tolerance(bench))
        clg_worker_stop(worker);
    if (check.results == CLG_RESULTS_EQUAL && !bench->shows_work)
        check = (ClgLaunchCheck){.results = CLG_RESULTS_UNCHECKED, .remark = NO_WORK_SHOWN};
    return check;
}

static bool is_read_only(const ClgCapture *capture, guint storage)
{
    for (guint i = 0; i < capture->objects->len; i++) {
        const ClgSavedObject *object = clg_capture_object(capture, i);
        if (object->storage == storage && !(object->flags & CL_MEM_READ_ONLY))
            return false;
    }
    return true;
}

/* Whether the output has some of the expected bytes, and zeros for the rest. */
static bool was_written_again(const ClgBench *bench, guint storage)
{
    const uint8_t *expected = expected_of(bench, storage);
    const uint8_t *output = output_of(bench, storage);
    uint8_t any = 0;
    uint8_t foreign = 0;
    for (size_t i = 0, size = size_of(bench, storage); i < size; i++) {
        any |= output[i];
        foreign |= output[i] != 0 ? output[i] ^ expected[i] : 0;
    }
    return any != 0 && foreign == 0;
}

/* A launch in a loop often writes what is there already, and then one that wrote nothing would pass
 * a check. Such a storage gives itself away by coming out the same from zeros, and from then on it
 * starts every check as zeros. */
static void find_rewritten_storages(ClgBench *bench)
{
    ClgBulletin *bulletin = bench->shop.bulletin;
    int64_t end_ns = clg_now_ns() + PROBING_S * SECOND_NS;
    for (guint i = 0; i < bench->shop.capture->storages->len; i++) {
        if (bulletin->is_written[i] || is_read_only(bench->shop.capture, i) ||
            (bench->shows_work && clg_now_ns() > end_ns))
            continue;
        bulletin->is_zeroed[i] = true;
        bulletin->is_zeroed[i] =
            launch_once(bench, &bench->worker, bench->base).end == CLG_REPLAY_DONE &&
            was_written_again(bench, i) &&
            judge_outputs(bench, 0, i).results != CLG_RESULTS_DIFFERENT;
        if (!bulletin->is_zeroed[i])
            continue;
        expect_output(bench, i);
        bench->shows_work = true;
        bench->writes_reals |= clg_guess_real_size(expected_of(bench, i), size_of(bench, i)) != 0;
    }
}

static void learn_outputs(ClgBench *bench)
{
    const ClgCapture *capture = bench->shop.capture;
    ClgBulletin *bulletin = bench->shop.bulletin;
    for (guint i = 0; i < capture->storages->len; i++) {
        expect_output(bench, i);
        bulletin->is_written[i] = memcmp(clg_capture_storage(capture, i)->before,
                                         expected_of(bench, i), size_of(bench, i)) != 0;
        bench->shows_work |= bulletin->is_written[i];
        bench->writes_reals |= bulletin->is_written[i] &&
                               clg_guess_real_size(expected_of(bench, i), size_of(bench, i)) != 0;
    }
}

/* Returns whether two unchanged launches differ. */
static bool learn_steadiness(ClgBench *bench)
{
    int64_t begin_ns = clg_now_ns();
    if (launch_once(bench, &bench->worker, bench->base).end != CLG_REPLAY_DONE)
        return false;
    bench->check_ns = clg_now_ns() - begin_ns;
    bool differ = false;
    for (guint i = 0; i < bench->shop.capture->storages->len; i++) {
        ClgOutputDifference difference =
            clg_compare_outputs(expected_of(bench, i), output_of(bench, i), size_of(bench, i));
        bench->own_errors[i] =
            difference.error <= PRECISION_TOLERANCE ? difference.error : INFINITY;
        bench->shop.bulletin->is_written[i] |= difference.count > 0;
        differ |= difference.count > 0;
    }
    return differ;
}

static void learn_time(ClgBench *bench)
{
    ClgTime first_ns = bench->shop.bulletin->ns;
    bench->repeats = (uint32_t)CLAMP(TIMING_NS / first_ns, 1, MOST_REPEATS);
    uint32_t count = (uint32_t)CLAMP(SECOND_NS / MAX(bench->check_ns, 1), 1, FIRST_TIMINGS);
    ClgOrder order = {CLG_ORDER_TIME, bench->base, .repeats = count * bench->repeats};
    bench->median_ns = first_ns;
    int64_t end_ns = clg_now_ns() + WARMING_NS;
    for (int i = 0; i < MOST_WARMINGS && clg_now_ns() < end_ns; i++) {
        if (clg_worker_order(&bench->worker, order, bench->launch_limit_ns).end != CLG_REPLAY_DONE)
            return;
        ClgTime ns = bench->shop.bulletin->ns;
        bench->median_ns = i == 0 ? ns : MIN(bench->median_ns, ns);
    }
}

ClgLaunchCheck clg_bench_learn(ClgBench *bench)
{
    const ClgCapture *capture = bench->shop.capture;
    bench->stage = "replaying it";
    for (guint i = 0; i < capture->storages->len; i++)
        g_ptr_array_add(bench->expected, g_bytes_new_static(clg_capture_storage(capture, i)->after,
                                                            size_of(bench, i)));
    bench->launch_limit_ns = FIRST_LAUNCH_S * SECOND_NS + HANG_FACTOR * bench->request->known_ns;
    int64_t begin_ns = clg_now_ns();
    ClgReplayOutcome outcome = launch_once(bench, &bench->worker, bench->base);
    if (outcome.end != CLG_REPLAY_DONE)
        return (ClgLaunchCheck){outcome, .results = CLG_RESULTS_UNCHECKED};
    bench->check_ns = clg_now_ns() - begin_ns;
    bench->launch_limit_ns = HANG_FACTOR * bench->check_ns + HANG_GRACE_S * SECOND_NS;
    bench->limits = bench->shop.bulletin->limits;
    bool is_at_home = strcmp(bench->devices[bench->worker.device].name, capture->device) == 0;
    ClgLaunchCheck check = judge_outputs(
        bench, is_at_home ? bench->request->tolerance : clg_bench_precision_tolerance(bench),
        CLG_NONE);
    learn_outputs(bench);
    if (learn_steadiness(bench) && check.results == CLG_RESULTS_DIFFERENT) {
        check.results =
            check.error <= PRECISION_TOLERANCE ? CLG_RESULTS_CLOSE : CLG_RESULTS_UNCHECKED;
        check.remark = clg_phrase("%s Two unchanged launches differ too.", check.remark);
    }
    learn_time(bench);
    find_rewritten_storages(bench);
    if (check.results == CLG_RESULTS_EQUAL && !bench->shows_work)
        check.remark = NO_WORK_SHOWN;
    return check;
}

ClgTime clg_bench_time(ClgBench *bench, ClgWorker *worker, ClgVariant variant)
{
    ClgOrder order = {CLG_ORDER_TIME, variant, .repeats = bench->repeats};
    return clg_worker_order(worker, order, bench->launch_limit_ns).end == CLG_REPLAY_DONE
               ? bench->shop.bulletin->ns
               : CLG_NO_TIME;
}

void clg_bench_measure(ClgBench *bench, ClgWorker *worker, ClgVariant variant, ClgTrial *trial)
{
    ClgTime unchanged[CLG_MOST_ROUNDS];
    ClgTime changed[CLG_MOST_ROUNDS];
    int64_t end_ns = clg_now_ns() + MEASURING_S * SECOND_NS;
    for (bool is_final = false;
         !is_final && (trial->rounds < CLG_FEWEST_ROUNDS || clg_now_ns() < end_ns);) {
        uint32_t round = trial->rounds;
        if (round % 2 == 0)
            unchanged[round] = clg_bench_time(bench, &bench->worker, bench->base);
        changed[round] = clg_bench_time(bench, worker, variant);
        if (round % 2 != 0)
            unchanged[round] = clg_bench_time(bench, &bench->worker, bench->base);
        if (unchanged[round] == CLG_NO_TIME || changed[round] == CLG_NO_TIME)
            return;
        trial->run = trial->stretch = clg_measure_saving(unchanged, changed, ++trial->rounds);
        trial->outcome =
            clg_measurement_judge(trial->stretch, trial->rounds, trial->run.baseline_ns, &is_final);
    }
}
