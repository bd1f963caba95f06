/* Progress and cancellation of long work. Every function that takes a ClgProgress accepts NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    /* Called often, on the thread that started the work, with a stage such as "Loading" and how
     * much of that stage is done (0 to 1). Returns false to cancel. */
    bool (*update)(const char *stage, double fraction, void *data);
    void *data;
} ClgProgress;

static inline bool clg_progress_update(const ClgProgress *progress, const char *stage,
                                       double fraction)
{
    return progress == NULL || progress->update(stage, fraction, progress->data);
}
