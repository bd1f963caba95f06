/* Scenarios whose call stacks are easily mistaken for each other. */
#include "tests/recorder/client.h"

#include <dlfcn.h>

static volatile unsigned turns;

/* Each bit of `path` chooses one of two calls, so that all paths end at one stack pointer. */
static __attribute__((noinline)) void flush_by_path(const Job *job, unsigned path, int depth)
{
    if (depth == 0) {
        CHECK(clFlush(job->queue));
    } else if (path & 1) {
        turns += 3;                               /* so that no compiler merges the two calls */
        flush_by_path(job, path >> 1, depth - 1); /* the odd turn */
        turns += 1;
    } else {
        flush_by_path(job, path >> 1, depth - 1); /* the even turn */
        turns ^= 2;
    }
}

/* Takes each of 256 paths once more than the remainder of its number by 3. */
void scenario_many_sites(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    for (volatile unsigned step = 0; step < 3 * 256; step++) {
        unsigned path = step * 37 % 256;
        if (step / 256 <= path % 3)
            flush_by_path(&job, path, 8);
    }
}

/* For each path in a list with colons: opens that plugin, leaves the folder, calls it, prints its
 * address and closes it. */
void scenario_plugins(const char *argument)
{
    Job job = job_open(0);
    char *folder = getcwd(NULL, 0);
    char *paths = strdup(argument);
    for (char *rest = paths, *path; (path = strsep(&rest, ":")) != NULL;) {
        void *plugin = chdir(folder) == 0 ? dlopen(path, RTLD_NOW) : NULL;
        if (plugin == NULL || chdir("/") != 0)
            example_fail("cannot open %s", path);
        void (*use)(cl_command_queue) = (void (*)(cl_command_queue))dlsym(plugin, "use");
        use(job.queue);
        printf("%p\n", (void *)use);
        dlclose(plugin);
    }
    free(paths);
    free(folder);
}
