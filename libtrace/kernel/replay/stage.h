/* A capture's memory on a device. It lasts as long as the process.
 *
 * SVM and USM become SVM, with the pointers in them moved to the new addresses; on a device without
 * SVM they become buffers. */
#pragma once

#include "libtrace/kernel/file/capture.h"
#include "libtrace/kernel/replay/opencl.h"

typedef struct ClgStage ClgStage;

ClgStage *clg_stage_new(const ClgOpenDevice *open, const ClgCapture *capture, GError **error);

bool clg_stage_set_arguments(const ClgStage *stage, cl_kernel kernel, GError **error);

/* Gives a storage its contents from before the launch, or zeros. */
bool clg_stage_fill(ClgStage *stage, uint32_t storage, bool with_zeros, GError **error);

/* Pointers in the result are as they would be in the captured program. */
bool clg_stage_read(const ClgStage *stage, uint32_t storage, uint8_t *bytes, GError **error);
