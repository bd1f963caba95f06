/* make-sample FILE SEED [COMMANDS] writes a made-up trace: the loop of that length, else the sample
 * with everything. It prints as JSON how long saving and loading took. */
#include "libtrace/files/save.h"
#include "libtrace/store/store.h"
#include "tests/store/sample-model.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >=, 3);
    uint32_t seed = (uint32_t)strtoul(argv[2], NULL, 10);
    g_autoptr(ClgModel) model = argc > 3
                                    ? clg_sample_loop((uint32_t)strtoul(argv[3], NULL, 10), seed)
                                    : clg_sample_everything(seed);
    g_autoptr(GError) error = NULL;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(ClgSummary) summary = clg_save_trace(argv[1], model, NULL, &error);
    g_assert_no_error(error);
    g_assert_nonnull(summary);
    double save_s = g_timer_elapsed(timer, NULL);

    g_timer_start(timer);
    g_autoptr(ClgModel) loaded = clg_store_load(argv[1], NULL, &error);
    g_assert_no_error(error);
    printf("{\"save_s\": %f, \"load_s\": %f}\n", save_s, g_timer_elapsed(timer, NULL));
    clg_assert_same_models(model, loaded);
    return 0;
}
