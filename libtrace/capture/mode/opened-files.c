/* Notes the files that the program opens for reading, since its kernels' source may come from one.
 * These are the functions by which C, C++, Fortran and Python open a file. */
#undef _FORTIFY_SOURCE /* which would make these functions macros or aliases */
#undef _FILE_OFFSET_BITS

#include "libtrace/capture/mode/request.h"
#include "libtrace/record/base/attributes.h"
#include "libtrace/record/base/linker.h"
#include "libtrace/record/routes/route.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static __attribute__((noinline)) void note_relative(ClgNameList *list, const char *path)
{
    int program_errno = errno;
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder) != NULL)
        clg_name_list_add(list, folder, path);
    errno = program_errno;
}

static void note(const char *path)
{
    /* What the driver opens during a call is its cache, or a header. */
    ClgCaptureRequest *request = clg_passing == 0 ? clg_request_get() : NULL;
    if (request != NULL && *path == '/')
        clg_name_list_add(&request->opened_files, NULL, path);
    else if (request != NULL)
        note_relative(&request->opened_files, path);
}

#define NEXT(name)                                                                                 \
    static __typeof__(name) *_Atomic next;                                                         \
    if (next == NULL)                                                                              \
    next = clg_real_dlsym(RTLD_NEXT, #name)

#define DEFINE_OPEN(name)                                                                          \
    CLG_EXPORT int name(const char *path, int flags, ...)                                          \
    {                                                                                              \
        NEXT(name);                                                                                \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;                      \
        mode_t mode = creates ? va_arg(rest, mode_t) : 0;                                          \
        va_end(rest);                                                                              \
        int file = next(path, flags, mode);                                                        \
        if (file >= 0 && (flags & O_ACCMODE) != O_WRONLY)                                          \
            note(path);                                                                            \
        return file;                                                                               \
    }

#define DEFINE_FOPEN(name)                                                                         \
    CLG_EXPORT FILE *name(const char *path, const char *mode)                                      \
    {                                                                                              \
        NEXT(name);                                                                                \
        FILE *file = next(path, mode);                                                             \
        if (file != NULL && *mode == 'r')                                                          \
            note(path);                                                                            \
        return file;                                                                               \
    }

DEFINE_OPEN(open)
DEFINE_OPEN(open64)
DEFINE_FOPEN(fopen)
DEFINE_FOPEN(fopen64)
