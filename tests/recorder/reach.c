/* Reaches OpenCL in the ways that programs do without linking to it: reach WAY LIBRARY... */
#include "tests/recorder/small-job.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int probe(void *library)
{
    static const char *const names[] = {"clGetPlatformIDs", "clFinish", "clGetPlatformInfo"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        dlerror();
        bool found = dlsym(library, names[i]) != NULL;
        printf("%s %d %d\n", names[i], found, dlerror() != NULL);
    }
    return 0;
}

static int use(const char *way, const char *path)
{
    int flags = RTLD_NOW | (strcmp(way, "deepbind") == 0 ? RTLD_DEEPBIND : 0) |
                (strcmp(way, "default") == 0 ? RTLD_GLOBAL : RTLD_LOCAL);
    void *library = dlopen(path, flags);
    if (library == NULL) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    if (strcmp(way, "dlsym") == 0)
        return small_job(library);
    if (strcmp(way, "default") == 0)
        return small_job(RTLD_DEFAULT);
    if (strcmp(way, "next") == 0) {
        __typeof__(look_up_next) *next = (__typeof__(next))dlsym(library, "look_up_next");
        printf("%d %d\n", next("small_job") != NULL, next("clGetPlatformInfo") != NULL);
        return 0;
    }
    return ((__typeof__(small_job) *)dlsym(library, "small_job"))(NULL);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "probe") == 0)
        return probe(RTLD_DEFAULT) + probe(dlopen(NULL, RTLD_NOW));
    int status = argc < 3;
    for (int i = 2; i < argc && status == 0; i++)
        status = use(argv[1], argv[i]);
    return status;
}
