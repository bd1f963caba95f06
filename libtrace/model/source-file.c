#include "libtrace/model/source-file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_SOURCE = 16 << 20, NS_PER_S = 1000000000 };

char **clg_source_read(const char *path)
{
    /* Merely opening a device can have effects. Files under /proc claim to be empty. */
    struct stat status;
    if (path == NULL || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0 || status.st_size > LARGEST_SOURCE)
        return NULL;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    g_autofree char *bytes = g_malloc((size_t)status.st_size);
    ssize_t length = read(descriptor, bytes, (size_t)status.st_size);
    close(descriptor);
    if (length <= 0 || memchr(bytes, '\0', (size_t)length) != NULL)
        return NULL;
    g_autofree char *text = g_utf8_make_valid(bytes, length);
    return g_strsplit(text, "\n", -1);
}

bool clg_source_is_newer(const ClgModel *model, const char *path)
{
    struct stat status;
    return model->n_processes > 0 && stat(path, &status) == 0 &&
           status.st_mtime > model->processes[0].realtime_origin_ns / NS_PER_S;
}
