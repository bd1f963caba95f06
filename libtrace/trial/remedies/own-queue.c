/* Moves commands to queues of their own, called lanes: one for each independent chain that the plan
 * names, or one for each thread.
 *
 * A command that stays on the program's queue follows all lanes, and the lanes then follow it. A
 * wait covers all lanes too, so the host's data arrives no later than it did. A thread that has a
 * lane of its own waits only for that one. */
#include "libtrace/trial/remedies/remedies.h"

enum { MOST_LANES = 256 };

typedef struct {
    ClgObjectId of;          /* the program's queue */
    cl_command_queue origin; /* the same */
    const void *thread;      /* or NULL */
    uint8_t chain;
    cl_command_queue queue;
    _Atomic bool is_ahead;  /* it has commands that the program's queue does not follow */
    _Atomic bool is_behind; /* the other way round */
    _Atomic bool is_busy;
} Lane;

CLG_PER_PROCESS static pthread_mutex_t lock;
CLG_PER_PROCESS static Lane lanes[MOST_LANES];
CLG_PER_PROCESS static _Atomic uint32_t n_lanes;
static CLG_THREAD_LOCAL bool has_own_lane; /* its address names the thread */

static Lane *find_lane(const ClgEnqueue *enqueue, const void *thread, uint8_t chain)
{
    for (Lane *lane = lanes; lane < lanes + n_lanes; lane++) {
        if (lane->of == enqueue->queue->id && lane->thread == thread && lane->chain == chain)
            return lane;
    }
    return NULL;
}

static void make_lane(const ClgEnqueue *enqueue, const void *thread, uint8_t chain)
{
    cl_context context = NULL;
    CLG_DRIVER(enqueue->call, clGetCommandQueueInfo, enqueue->queue_handle, CL_QUEUE_CONTEXT,
               sizeof(cl_context), &context, NULL);
    cl_command_queue queue =
        n_lanes < MOST_LANES ? CLG_DRIVER(enqueue->call, clCreateCommandQueue, context,
                                          enqueue->queue->device->handle,
                                          enqueue->queue->flags & CL_QUEUE_PROFILING_ENABLE, NULL)
                             : NULL;
    pthread_mutex_lock(&lock);
    if (queue != NULL && n_lanes < MOST_LANES) {
        lanes[n_lanes] = (Lane){enqueue->queue->id, enqueue->queue_handle, thread, chain, queue,
                                .is_behind = true};
        n_lanes++;
    }
    pthread_mutex_unlock(&lock);
}

/* The lanes of all chains are made at once: a driver may make a queue only once the device is idle,
 * and then no chain would overlap the one before it. */
static Lane *get_lane(const ClgEnqueue *enqueue, const ClgPatch *patch, uint8_t chain)
{
    const void *thread = patch->kind == CLG_PATCH_THREAD_QUEUE ? &has_own_lane : NULL;
    Lane *lane = find_lane(enqueue, thread, chain);
    if (lane != NULL)
        return lane;
    for (uint8_t each = thread == NULL; each <= patch->values[0]; each++) {
        if (find_lane(enqueue, thread, each) == NULL)
            make_lane(enqueue, thread, each);
    }
    return find_lane(enqueue, thread, chain);
}

static bool concerns_thread(const Lane *lane)
{
    return lane->thread == NULL || !has_own_lane || lane->thread == &has_own_lane;
}

static void stay(ClgEnqueue *enqueue)
{
    for (Lane *lane = lanes; lane < lanes + n_lanes; lane++) {
        if (lane->of != enqueue->queue->id || !concerns_thread(lane))
            continue;
        if (atomic_exchange(&lane->is_ahead, false))
            clg_enqueue_follow_queue(enqueue, lane->queue);
        lane->is_behind = true;
    }
}

void clg_choose_queue(ClgEnqueue *enqueue)
{
    uint8_t chain = 0;
    const ClgPatch *by_thread = clg_patch_for(enqueue->call, CLG_PATCH_THREAD_QUEUE);
    const ClgPatch *patch = by_thread != NULL
                                ? by_thread
                                : clg_planned_patch(enqueue->call, CLG_PATCH_CHAIN_QUEUE, &chain);
    Lane *lane = patch != NULL ? get_lane(enqueue, patch, chain) : NULL;
    if (lane == NULL) {
        stay(enqueue);
        return;
    }
    clg_patch_took_effect(patch);
    has_own_lane |= by_thread != NULL;
    enqueue->queue_handle = lane->queue;
    if (atomic_exchange(&lane->is_behind, false))
        clg_enqueue_follow_queue(enqueue, lane->origin);
    lane->is_ahead = lane->is_busy = true;
}

void clg_finish_own_queues(ClgInvocation *call, cl_command_queue queue)
{
    for (Lane *lane = lanes; lane < lanes + n_lanes; lane++) {
        if ((queue == NULL || lane->origin == queue) && concerns_thread(lane) && lane->is_busy) {
            CLG_DRIVER(call, clFinish, lane->queue);
            /* Another thread may have enqueued meanwhile, unless the lane is this one's. */
            if (lane->thread == &has_own_lane)
                lane->is_busy = lane->is_ahead = false;
        }
    }
}
