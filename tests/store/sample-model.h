/* Made-up models for the tests and benchmarks of the store. */
#pragma once

#include "libtrace/model/model.h"

/* A loop that enqueues a kernel and waits for its event. One of eight kernels runs each time. */
ClgModel *clg_sample_loop(uint32_t n_commands, uint32_t seed);

/* A short loop, followed by an element of every other array and a command in every state. */
ClgModel *clg_sample_everything(uint32_t seed);

void clg_assert_same_models(const ClgModel *a, const ClgModel *b);
