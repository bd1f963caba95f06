/* Carries out orders, in a process that may crash or hang. */
#include "libtrace/drivers/traits.h"
#include "libtrace/files/install-paths.h"
#include "libtrace/kernel/lines/stepping.h"
#include "libtrace/kernel/replay/build.h"
#include "libtrace/kernel/replay/orders.h"
#include "libtrace/kernel/replay/stage.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/spool/spool.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#define LOADER "libOpenCL.so.1"

/* A driver that is left to choose takes groups of about this size. */
enum { USUAL_GROUP_SIZE = 256, MOST_REPEATS = 64 };

static struct {
    const ClgWorkshop *shop;
    int device;
    int channel;
    ClgOpenDevice open;
    ClgStage *stage;
    cl_kernel *kernels; /* for each edition, once it is built */
    bool is_filled;     /* each storage that a launch leaves alone has its captured contents */
} worker;

static void answer(const char *failure)
{
    ClgBulletin *bulletin = worker.shop->bulletin;
    g_strlcpy(bulletin->failure, failure != NULL ? failure : "", sizeof bulletin->failure);
    if (write(worker.channel, "", 1) != 1)
        _exit(EXIT_FAILURE);
}

static bool open_device(GError **error)
{
    if (worker.stage != NULL)
        return true;
    if (!clg_opencl_open(&worker.open, (uint32_t)MAX(worker.device, 0), error))
        return false;
    worker.stage = clg_stage_new(&worker.open, worker.shop->capture, error);
    return worker.stage != NULL;
}

/* `optimization` is as for clg_replay_build. */
static cl_kernel get_kernel(uint32_t edition, const char *optimization, GError **error)
{
    if (!open_device(error))
        return NULL;
    if (worker.kernels[edition] == NULL) {
        cl_kernel kernel =
            clg_replay_build(&worker.open, worker.shop->capture,
                             worker.shop->editions->pdata[edition], optimization, error);
        if (kernel == NULL || !clg_stage_set_arguments(worker.stage, kernel, error))
            return NULL;
        worker.kernels[edition] = kernel;
    }
    worker.shop->bulletin->is_built = true;
    return worker.kernels[edition];
}

static bool launch(cl_kernel kernel, const ClgVariant *variant, ClgTime *ns, GError **error)
{
    const ClgSavedLaunch *saved = &worker.shop->capture->launch;
    size_t offset[3];
    size_t global[3];
    size_t local[3];
    for (int i = 0; i < 3; i++) {
        offset[i] = (size_t)saved->offset[i];
        global[i] = clg_variant_global_size(variant, saved, i);
        local[i] = variant->local[i];
    }
    worker.shop->bulletin->launched_ns = clg_now_ns();
    bool succeeded = clg_opencl_time(&worker.open, kernel, (cl_uint)saved->dimensions, offset,
                                     global, local[0] != 0 ? local : NULL, ns, error);
    worker.shop->bulletin->launched_ns = 0;
    return succeeded;
}

static bool fill(bool for_check, GError **error)
{
    const ClgBulletin *bulletin = worker.shop->bulletin;
    for (guint i = 0; i < worker.shop->capture->storages->len; i++) {
        if ((for_check || !worker.is_filled || bulletin->is_written[i]) &&
            !clg_stage_fill(worker.stage, i, for_check && bulletin->is_zeroed[i], error))
            return false;
    }
    worker.is_filled = !for_check;
    return true;
}

static ClgKernelLimits ask_limits(cl_kernel kernel)
{
    const ClgOpenDevice *open = &worker.open;
    size_t largest = 0;
    size_t required[3] = {0};
    size_t sizes[16] = {0};
    cl_ulong local_bytes = 0;
    cl_ulong private_bytes = UINT64_MAX;
#define GET(name, value)                                                                           \
    clg_cl.GetKernelWorkGroupInfo(kernel, open->device, name, sizeof(value), &(value), NULL)
    GET(CL_KERNEL_WORK_GROUP_SIZE, largest);
    GET(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required);
    GET(CL_KERNEL_LOCAL_MEM_SIZE, local_bytes);
    if (clg_driver_traits(open->about.platform, open->about.type)->tells_private_memory)
        GET(CL_KERNEL_PRIVATE_MEM_SIZE, private_bytes);
#undef GET
    clg_cl.GetDeviceInfo(open->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    /* NVIDIA's driver gives one byte for none. */
    return (ClgKernelLimits){largest,
                             {sizes[0], sizes[1], sizes[2]},
                             required[0] != 0,
                             local_bytes > 1,
                             (int64_t)private_bytes};
}

static bool check(const ClgOrder *order, GError **error)
{
    ClgBulletin *bulletin = worker.shop->bulletin;
    const ClgCapture *capture = worker.shop->capture;
    cl_kernel kernel = get_kernel(order->variant.edition, NULL, error);
    if (kernel == NULL || !fill(true, error) ||
        !launch(kernel, &order->variant, &bulletin->ns, error))
        return false;
    bulletin->limits = ask_limits(kernel);
    uint8_t *output = bulletin->outputs;
    for (guint i = 0; i < capture->storages->len;
         output += clg_capture_storage(capture, i++)->size) {
        if (!clg_stage_read(worker.stage, i, output, error))
            return false;
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const ClgTime *)a > *(const ClgTime *)b) -
           (*(const ClgTime *)a < *(const ClgTime *)b);
}

static bool time_launches(const ClgOrder *order, GError **error)
{
    cl_kernel kernel = get_kernel(order->variant.edition, NULL, error);
    ClgTime times[MOST_REPEATS];
    uint32_t count = CLAMP(order->repeats, 1, MOST_REPEATS);
    for (uint32_t i = 0; i < count; i++) {
        if (kernel == NULL || !fill(false, error) ||
            !launch(kernel, &order->variant, &times[i], error))
            return false;
    }
    qsort(times, count, sizeof *times, compare_times);
    worker.shop->bulletin->ns = times[count / 2];
    return true;
}

static void end_count(const char *failure)
{
    answer(failure);
    _exit(EXIT_SUCCESS);
}

/* Oclgrind would take groups of one work-item. */
static void choose_sizes(const ClgOrder *order, uint64_t global[3], uint64_t local[3])
{
    const ClgSavedLaunch *saved = &worker.shop->capture->launch;
    uint64_t room = USUAL_GROUP_SIZE;
    for (int i = 0; i < 3; i++) {
        global[i] =
            i < saved->dimensions ? MAX(1, clg_variant_global_size(&order->variant, saved, i)) : 1;
        local[i] = i < saved->dimensions ? order->variant.local[i] : 1;
        if (local[i] == 0) {
            for (local[i] = room; global[i] % local[i] != 0;)
                local[i]--;
            room /= local[i];
        }
    }
}

static bool load_simulator(const ClgSimulatorListener *listener, GError **error)
{
#ifdef CLG_OCLGRIND_RUNTIME
    g_autofree char *path = clg_install_library_path("libclgantt-oclgrind.so");
    void *plugin = dlopen(path, RTLD_NOW);
    if (plugin == NULL)
        return clg_refuse_usage(error, "its plugin cannot be loaded: %s", dlerror());
    ((ClgSimulatorAttach *)dlsym(plugin, CLG_SIMULATOR_ATTACH))(listener);
    /* The link has a name that the list of plugins cannot split. */
    unlink("plugin.so");
    if (symlink(path, "plugin.so") != 0)
        return clg_refuse_usage(error, "its plugin cannot be linked to");
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name != NULL; name++) {
        if (g_str_has_prefix(*name, "OCLGRIND_") && strcmp(*name, "OCLGRIND_PCH_DIR") != 0)
            g_unsetenv(*name);
    }
    g_setenv("OCLGRIND_PLUGINS", "./plugin.so", TRUE);
    g_setenv("OCLGRIND_MAX_ERRORS", "0", TRUE);
    static const char *const limits[] = {"GLOBAL_MEM_SIZE", "CONSTANT_MEM_SIZE", "LOCAL_MEM_SIZE",
                                         "MAX_WGSIZE"};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        g_setenv(clg_phrase("OCLGRIND_%s", limits[i]), "4000000000", TRUE);
    return clg_opencl_load(CLG_OCLGRIND_RUNTIME, error);
#else
    (void)listener;
    return clg_refuse_usage(error, "it is missing");
#endif
}

/* Oclgrind lacks some of what an optimizer makes, so less optimization may help. */
static bool count(const ClgOrder *order, GError **error)
{
    static const char *const optimizations[CLG_N_OPTIMIZATIONS] = {"-O3", "-Oz"};
    static ClgVariant sizes;
    ClgKernelTally *tally = &worker.shop->bulletin->tally;
    memset(tally, 0, offsetof(ClgKernelTally, lines));
    tally->is_optimized = order->optimization == 0;
    choose_sizes(order, sizes.global, sizes.local);
    if (!load_simulator(clg_stepping_prepare(sizes.global, sizes.local, tally, end_count), error))
        return false;
    cl_kernel kernel =
        get_kernel(order->variant.edition, optimizations[order->optimization], error);
    return kernel != NULL && fill(false, error) && launch(kernel, &sizes, &(ClgTime){0}, error) &&
           clg_refuse_usage(error, "it ran no work-group");
}

static bool carry_out(ClgOrder order, GError **error)
{
    ClgBulletin *bulletin = worker.shop->bulletin;
    if (order.kind == CLG_ORDER_COUNT)
        return count(&order, error);
    if (clg_cl.Finish == NULL && !clg_opencl_load(LOADER, error))
        return false;
    if (order.kind == CLG_ORDER_LIST) {
        bulletin->n_devices =
            clg_opencl_list((cl_device_id[CLG_MOST_DEVICES]){0}, bulletin->devices);
        return true;
    }
    if (order.kind == CLG_ORDER_PEAKS)
        return open_device(error) &&
               clg_measure_peaks(&worker.open, order.in_doubles, &bulletin->peaks, error);
    return order.kind == CLG_ORDER_CHECK ? check(&order, error) : time_launches(&order, error);
}

void clg_serve_orders(const ClgWorkshop *shop, int device, int channel)
{
    worker.shop = shop;
    worker.device = device;
    worker.channel = channel;
    worker.kernels = g_new0(cl_kernel, shop->editions->len);
    for (char turn; read(channel, &turn, 1) == 1;) {
        g_autoptr(GError) error = NULL;
        bool succeeded = carry_out(shop->bulletin->order, &error);
        shop->bulletin->has_kernel_failed = g_error_matches(error, CLG_ERROR, CLG_ERROR_DAMAGED);
        answer(succeeded ? NULL : error->message);
    }
    _exit(EXIT_SUCCESS);
}
