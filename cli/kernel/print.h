/* What `clgantt kernel` prints. The model holds the one examination. */
#pragma once

#include "libtrace/kernel/examine.h"

void clg_kernel_print_text(const ClgCapture *capture, const ClgModel *model,
                           const ClgReplayReport *report);
void clg_kernel_print_json(const ClgCapture *capture, const ClgModel *model,
                           const ClgReplayReport *report);

/* "1024x768", the global size; or the local size, which is NULL where the driver chose. */
const char *clg_phrase_saved_size(const ClgSavedLaunch *launch, const int64_t sizes[3]);
