#include "libtrace/model/halves.h"

#include <glib.h>

enum { FEWEST_FOR_A_THREAD = 50000 };

typedef struct {
    uint32_t count;
    ClgRangeWork *work;
    void *data;
} Job;

static void *do_second_half(void *data)
{
    const Job *job = data;
    job->work(job->count / 2, job->count, job->data);
    return NULL;
}

void clg_work_in_halves(uint32_t count, ClgRangeWork *work, void *data)
{
    Job job = {count, work, data};
    GThread *helper =
        count >= FEWEST_FOR_A_THREAD ? g_thread_new("second half", do_second_half, &job) : NULL;
    work(0, count / 2, data);
    if (helper != NULL)
        g_thread_join(helper);
    else
        do_second_half(&job);
}
