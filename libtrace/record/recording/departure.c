/* The ways for a process to leave on purpose that run no exit handlers: _exit, quick_exit and exec.
 * Each is noted in the spool, so that a process which ends with no such note has crashed or been
 * killed. All of this may run in a signal handler, or in the child of a vfork. */
#include "libtrace/record/base/attributes.h"
#include "libtrace/record/base/linker.h"
#include "libtrace/record/recording/exit.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* clang-format off */
#define PASSED_ON(X) \
    X(_exit) X(_Exit) X(quick_exit) X(execv) X(execve) X(execvp) X(execvpe) X(fexecve)
/* clang-format on */

#define DECLARE_NEXT(name) static void *_Atomic next_##name;
PASSED_ON(DECLARE_NEXT)

/* The look-up is left to this point only for a constructor that runs before ours. */
#define NEXT(name)                                                                                 \
    ((__typeof__(name) *)(next_##name != NULL ? next_##name : clg_real_dlsym(RTLD_NEXT, #name)))

__attribute__((constructor)) static void find_next_functions(void)
{
    int saved_errno = errno;
#define FIND_NEXT(name) next_##name = clg_real_dlsym(RTLD_NEXT, #name);
    PASSED_ON(FIND_NEXT)
    errno = saved_errno;
}

#define DEFINE_EXIT(name)                                                                          \
    CLG_EXPORT void name(int status)                                                               \
    {                                                                                              \
        clg_exit_note_final(status);                                                               \
        NEXT(name)(status);                                                                        \
        __builtin_unreachable();                                                                   \
    }

DEFINE_EXIT(_exit)
DEFINE_EXIT(_Exit)
DEFINE_EXIT(quick_exit)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */

/* An exec that returns has failed. */
#define DEFINE_EXEC(name, parameters, arguments)                                                   \
    CLG_EXPORT int name parameters                                                                 \
    {                                                                                              \
        clg_exit_count_departure(1);                                                               \
        int result = NEXT(name) arguments;                                                         \
        clg_exit_count_departure(-1);                                                              \
        return result;                                                                             \
    }

typedef char *const Words[];

DEFINE_EXEC(execv, (const char *path, Words argv), (path, argv))
DEFINE_EXEC(execve, (const char *path, Words argv, Words envp), (path, argv, envp))
DEFINE_EXEC(execvp, (const char *file, Words argv), (file, argv))
DEFINE_EXEC(execvpe, (const char *file, Words argv, Words envp), (file, argv, envp))
DEFINE_EXEC(fexecve, (int fd, Words argv, Words envp), (fd, argv, envp))

/* glibc has it only from 2.34. NOLINTNEXTLINE(readability-redundant-declaration) */
int execveat(int fd, const char *path, Words argv, Words envp, int flags);

CLG_EXPORT int execveat(int fd, const char *path, Words argv, Words envp, int flags)
{
    clg_exit_count_departure(1);
    int result = (int)syscall(SYS_execveat, fd, path, argv, envp, flags);
    clg_exit_count_departure(-1);
    return result;
}

/* A list of arguments cannot be passed on as it is, so it becomes an array. */
static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list *rest,
                     bool ends_with_environment)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, *rest);
    for (const char *word = first; word != NULL; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **argv = __builtin_alloca(count * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(*rest, char *);
    return exec(path, argv, ends_with_environment ? va_arg(*rest, char *const *) : environ);
}

#define DEFINE_LIST_EXEC(name, path, exec, ends_with_environment)                                  \
    CLG_EXPORT int name(const char *path, const char *arg, ...)                                    \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int result = exec_list(exec, path, arg, &rest, ends_with_environment);                     \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_LIST_EXEC(execl, path, execve, false)
DEFINE_LIST_EXEC(execle, path, execve, true)
DEFINE_LIST_EXEC(execlp, file, execvpe, false)
