/* Reads a spool of one process. Whatever comes of it must be a model that would load again. The
 * input is the file of samples, padded to SAMPLES_SIZE, and then the recorder's file. */
#include "libtrace/ingest/spool-reader.h"
#include "libtrace/spool/spool.h"
#include "libtrace/store/store.h"
#include "tests/fuzz/exercise.h"

enum { SAMPLES_SIZE = 1024 };

#define FOLDER "fuzzed" CLG_SPOOL_SUFFIX

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t samples_size = MIN(size, SAMPLES_SIZE);
    g_mkdir_with_parents(FOLDER, 0700);
    clg_fuzz_write(FOLDER "/1-0" CLG_SAMPLES_SUFFIX, data, samples_size);
    clg_fuzz_write(FOLDER "/1-0" CLG_SPOOL_SUFFIX, data + samples_size, size - samples_size);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClgModel) model = clg_spool_read(FOLDER, NULL, &error);
    g_assert_true((model == NULL) == (error != NULL));
    if (model != NULL) {
        g_autofree char *flaw = clg_store_find_flaw(model);
        g_assert_cmpstr(flaw, ==, NULL);
        clg_fuzz_exercise(model);
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    if (g_rand_int(random) % 16 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    clg_fuzz_mutate_in_place(data, size, random);
    return size;
}
