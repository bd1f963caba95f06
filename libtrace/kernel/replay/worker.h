/* A child process that replays on one device, so that a crash or a hang is only a result. It starts
 * with its first order, and again with the next one after it was stopped. */
#pragma once

#include "libtrace/kernel/replay/orders.h"

#include <sys/types.h>

/* The first edition is the captured code. */
bool clg_workshop_open(ClgWorkshop *shop, const ClgCapture *capture, GError **error);
void clg_workshop_close(ClgWorkshop *shop);

/* Adds a copy of an edition, for the caller to change before any worker uses it. */
ClgKernelCode *clg_workshop_add_edition(ClgWorkshop *shop, uint32_t original, uint32_t *number);

typedef struct {
    const ClgWorkshop *shop;
    int device;
    /* Is called several times a second during an order, which is given up if it returns false. */
    bool (*goes_on)(void *data);
    void *data;

    pid_t pid; /* 0 unless it runs */
    int channel;
    guint n_editions;
} ClgWorker;

typedef enum {
    CLG_REPLAY_DONE,
    CLG_REPLAY_NOT_BUILT,
    CLG_REPLAY_REFUSED, /* by the driver, after the build */
    CLG_REPLAY_CRASHED,
    CLG_REPLAY_HUNG,
    CLG_REPLAY_GIVEN_UP,
} ClgReplayEnd;

typedef struct {
    ClgReplayEnd end;
    const char
        *failure; /* a clause, which a compiler's log may follow on further lines; a phrase */
} ClgReplayOutcome;

/* The answer is on the workshop's bulletin. `limit_ns` is for each launch. */
ClgReplayOutcome clg_worker_order(ClgWorker *worker, ClgOrder order, ClgTime limit_ns);

void clg_worker_stop(ClgWorker *worker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgWorker, clg_worker_stop)
