/* The nanoseconds that the driver has skipped instead of sleeping, in a file that all processes
 * of a test share. The time shim adds them to CLOCK_MONOTONIC_RAW. */
#pragma once

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns NULL where time is not skipped. */
static inline _Atomic int64_t *skipped_time_map(void)
{
    const char *path = getenv("FAKE_ICD_SKIPPED_TIME");
    if (path == NULL)
        return NULL;
    int file = open(path, O_RDWR | O_CLOEXEC);
    void *mapping = mmap(NULL, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED)
        abort();
    close(file);
    return mapping;
}
