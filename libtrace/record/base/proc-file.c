#include "libtrace/record/base/proc-file.h"

#include "libtrace/record/base/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t clg_read_proc_file(const char *path, char *buffer, size_t capacity)
{
    CLG_WITHOUT_CANCELLATION;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t size = read(fd, buffer, capacity);
    close(fd);
    return size > 0 ? (size_t)size : 0;
}

/* Adds up the mode and, from Linux 5.9, the number of filters. */
long clg_count_seccomp_filters(void)
{
    char status[4096];
    status[clg_read_proc_file("/proc/thread-self/status", status, sizeof status - 1)] = '\0';
    long count = 0;
    for (const char *at = status; (at = strstr(at, "\nSeccomp")) != NULL;) {
        at += strcspn(at, "\t");
        count += strtol(at, NULL, 10);
    }
    return count;
}
