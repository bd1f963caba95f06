/* Linked into a program that skips its time. Such a one can be over between two ticks of the
 * sampler, and would then look like a long run that was never sampled. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static off_t size_of_samples(void)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%d-0.samples", getenv("CLGANTT_SPOOL"), (int)getpid());
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

/* The first tick to be written may have been taken before the program began. */
__attribute__((constructor)) static void wait_for_two_ticks(void)
{
    for (int tick = 0; tick < 2; tick++) {
        for (off_t before = size_of_samples(); size_of_samples() == before;)
            usleep(500);
    }
}
