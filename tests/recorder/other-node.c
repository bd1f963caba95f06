/* Preloaded, it makes a process believe that it runs on another node of a cluster.
 *
 * NODE_NAME     the host's name
 * NODE_BOOT     a file that stands for the boot id, and NODE_MACHINE one for the machine id
 * NODE_LOCKS    "local": no other process's lock is seen; "none": flock is not supported
 * NODE_PTRACER  a file that gets a line "PID NAMED" whenever a process names another to Yama */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
int gethostname(char *name, size_t size)
{
    struct utsname real;
    uname(&real);
    const char *other = getenv("NODE_NAME");
    snprintf(name, size, "%s", other != NULL ? other : real.nodename);
    return 0;
}

int flock(int fd, int operation)
{
    const char *locks = getenv("NODE_LOCKS");
    if (locks == NULL)
        return (int)syscall(SYS_flock, fd, operation);
    errno = ENOSYS;
    return strcmp(locks, "local") == 0 ? 0 : -1;
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    const char *other = strstr(path, "random/boot_id") != NULL ? getenv("NODE_BOOT")
                        : strcmp(path, "/etc/machine-id") == 0 ? getenv("NODE_MACHINE")
                                                               : NULL;
    return openat(AT_FDCWD, other != NULL ? other : path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int prctl(int option, ...)
{
    va_list arguments;
    va_start(arguments, option);
    unsigned long value = va_arg(arguments, unsigned long);
    va_end(arguments);
    const char *log = getenv("NODE_PTRACER");
    if (option == PR_SET_PTRACER && log != NULL) {
        int fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        dprintf(fd, "%d %lu\n", (int)getpid(), value);
        close(fd);
    }
    return (int)syscall(SYS_prctl, option, value, 0, 0, 0);
}
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
