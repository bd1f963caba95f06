#include "libtrace/summary/loop-frame.h"

#include "libtrace/model/keys.h"

enum { STEPS_TRIED = 8 };

/* How many frames two stacks share, from the outermost. */
static uint32_t count_shared(const ClgModel *model, const ClgStack *a, const ClgStack *b)
{
    uint32_t count = 0;
    while (count < a->count && count < b->count &&
           clg_is_same_line(&model->frames[a->first + a->count - 1 - count],
                            &model->frames[b->first + b->count - 1 - count]))
        count++;
    return count;
}

typedef struct {
    const ClgModel *model;
    const ClgStack *entry;
    ClgIndex frame;
} Fork;

static void widen_fork(const ClgHostPiece *piece, void *data)
{
    Fork *fork = data;
    if (piece->stack == CLG_NONE)
        return;
    const ClgStack *other = &fork->model->stacks[piece->stack];
    uint32_t shared = count_shared(fork->model, fork->entry, other);
    if (shared == fork->entry->count || shared == other->count)
        return;
    ClgIndex ours = fork->entry->first + fork->entry->count - 1 - shared;
    const ClgFrame *theirs = &fork->model->frames[other->first + other->count - 1 - shared];
    if (theirs->function == fork->model->frames[ours].function &&
        theirs->module == fork->model->frames[ours].module)
        fork->frame = MAX(fork->frame, ours);
}

static ClgIndex find_fork(const ClgHost *host, const ClgLoop *loop, ClgIndex step)
{
    const ClgStack *entry = &host->model->stacks[host->model->sites[loop->site].stack];
    Fork fork = {host->model, entry, entry->own_frame};
    clg_host_walk(host, loop->thread, loop->steps[step], NULL, widen_fork, &fork);
    return fork.frame;
}

/* It is the outermost fork that two steps show, since on a busy machine a sample may have a stack
 * from another time. A short step may have no sample of its other lines, so several are tried. The
 * last step before a break in the loop may hold code that comes after the loop. */
ClgIndex clg_find_loop_frame(const ClgHost *host, const ClgLoop *loop)
{
    ClgIndex outermost = find_fork(host, loop, loop->typical);
    ClgIndex second = 0;
    uint32_t n_others = 0;
    for (uint32_t i = 0; i < MIN(loop->n_steps - 1, STEPS_TRIED); i++) {
        if (i == loop->typical || clg_step_is_long(loop, i) ||
            loop->steps[i].end_ns != loop->steps[i + 1].begin_ns)
            continue;
        ClgIndex frame = find_fork(host, loop, i);
        second = MAX(second, MIN(frame, outermost));
        outermost = MAX(outermost, frame);
        n_others++;
    }
    return n_others > 0 ? second : outermost;
}
