/* Work that other cores may take. Helpers begin tasks in the order in which they were offered, and
 * one that none has begun is done by whoever needs its result. So a task is never held up, and no
 * more threads run than there are cores. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ClgTask ClgTask;

ClgTask *clg_task_offer(GThreadFunc work, void *data);

/* Returns what the work returned. Meanwhile this thread does other tasks that it has offered, or
 * that those have offered, so it must hold no lock that one of them needs. */
void *clg_task_await(ClgTask *task);

/* Awaits the task first. */
void clg_task_free(ClgTask *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgTask, clg_task_free)

/* Offers a task for each function of a list that ends with NULL. Releasing the array awaits them.
 * Short ones let later offers go first, so that all cores finish at about the same time. */
GPtrArray *clg_tasks_offer(const GThreadFunc *works, void *data, bool is_short);

enum { CLG_MOST_SHARES = 8 };

typedef struct {
    uint32_t number; /* below CLG_MOST_SHARES, and in the order of the ranges */
    uint32_t first;
    uint32_t past;
    void *data;
} ClgShare;

/* Does the work for 0 to `count`, in several shares at once if each gets at least `fewest`. This
 * also shares the kernel's work for pages that are touched first, which in a virtual machine can be
 * most of it. */
void clg_work_in_shares_of(uint32_t count, uint32_t fewest, void (*work)(ClgShare share),
                           void *data);

/* The same for work of a few nanoseconds on each element. */
static inline void clg_work_in_shares(uint32_t count, void (*work)(ClgShare share), void *data)
{
    clg_work_in_shares_of(count, 25000, work, data);
}
