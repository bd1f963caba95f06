/* What the fuzz targets share. */
#pragma once

#include "libtrace/model/model.h"

#include <stddef.h>

/* libFuzzer's interface. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Does with a model all that the report and the viewer ask of analysis. */
void clg_fuzz_exercise(const ClgModel *model);

/* Changes a few bytes where the input holds something, and moves none. Both formats are laid out by
 * offsets and are largely zeroes, so libFuzzer's own mutations would seldom leave them readable. */
void clg_fuzz_mutate_in_place(uint8_t *data, size_t size, GRand *random);

void clg_fuzz_write(const char *path, const uint8_t *data, size_t size);
