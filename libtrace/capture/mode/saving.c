#include "libtrace/capture/mode/saving.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

void clg_saving_refuse(ClgSavingLaunch *saving, const char *format, ...)
{
    if (!clg_saving_goes_on(saving))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(saving->wanted->refusal, sizeof saving->wanted->refusal, format, arguments);
    va_end(arguments);
}

void clg_saving_write(ClgSavingLaunch *saving, const void *bytes, size_t size)
{
    /* A write past that limit would kill the program. */
    struct rlimit limit;
    saving->file_size += size;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && saving->file_size > limit.rlim_cur)
        clg_saving_refuse(saving, "it is larger than 'ulimit -f' allows");
    for (size_t done = 0; done < size && clg_saving_goes_on(saving);) {
        ssize_t written = write(saving->file, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            clg_saving_refuse(saving, "it cannot be written to the folder for temporary files: %s",
                              strerror(errno));
    }
}

void clg_saving_add(ClgSavingLaunch *saving, ClgPieceKind kind, uint64_t index, const void *bytes,
                    size_t size)
{
    clg_saving_write(saving, &(ClgPieceHead){kind, index, size}, sizeof(ClgPieceHead));
    clg_saving_write(saving, bytes, size);
}
