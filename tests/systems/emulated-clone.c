/* qemu-user starts no process that ends without a signal, as the sampler and the go-between of a
 * bare preload do. Preloaded into everything, this gives them the usual one. */
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N_ARGUMENTS = 6 };

int __clone(int (*function)(void *), void *stack, int flags, void *data, ...);

int __clone(int (*function)(void *), void *stack, int flags, void *data, ...)
{
    return clone(function, stack, flags | SIGCHLD, data);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
long syscall(long number, ...)
{
    long words[N_ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < N_ARGUMENTS; i++)
        words[i] = va_arg(list, long); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(list);
    if (number == SYS_clone)
        words[0] |= SIGCHLD;
    static __typeof__(syscall) *next;
    if (next == NULL)
        next = dlsym(RTLD_NEXT, "syscall");
    return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

pid_t waitpid(pid_t pid, int *status, int options)
{
    return wait4(pid, status, options & ~(int)__WCLONE, NULL);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
