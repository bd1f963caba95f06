#include "libtrace/capture/mode/request.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static ClgCaptureRequest *request;
static char request_folder[PATH_MAX - 32];

/* The program's calls of open come to this library, so its own go past that. */
static int open_file(const char *name, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", request_folder, name);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

static void map_request(void)
{
    const char *folder = getenv(CLG_CAPTURE_VARIABLE);
    if (folder == NULL)
        return;
    snprintf(request_folder, sizeof request_folder, "%s", folder);
    int file = open_file(CLG_REQUEST_NAME, O_RDWR);
    if (file < 0)
        return;
    void *mapped = mmap(NULL, sizeof *request, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    request = mapped != MAP_FAILED ? mapped : NULL;
}

ClgCaptureRequest *clg_request_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int program_errno = errno;
    pthread_once(&once, map_request);
    errno = program_errno;
    return request;
}

int clg_request_create_file(const ClgWantedLaunch *wanted)
{
    char name[24];
    snprintf(name, sizeof name, CLG_LAUNCH_NAME, (unsigned)(wanted - request->wanted));
    return open_file(name, O_WRONLY | O_CREAT | O_EXCL);
}

void clg_name_list_add(ClgNameList *list, const char *folder, const char *name)
{
    size_t size = (folder != NULL ? strlen(folder) + 1 : 0) + strlen(name) + 1;
    uint64_t at = atomic_fetch_add(&list->size, size);
    if (at + size >= sizeof list->text)
        return;
    char *end = list->text + at;
    if (folder != NULL)
        end = stpcpy(stpcpy(end, folder), "/");
    strcpy(end, name);
}
