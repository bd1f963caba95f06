#include "libtrace/record/base/linker.h"

#include "libtrace/record/base/attributes.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

static char own_path[PATH_MAX];

CLG_UNCHECKED ClgDlsym clg_find_real_dlsym(void)
{
#ifdef __x86_64__
    static ClgDlsym found;
    ClgDlsym real = __atomic_load_n(&found, __ATOMIC_RELAXED);
    if (real == NULL) {
        real = (ClgDlsym)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
        __atomic_store_n(&found, real, __ATOMIC_RELAXED);
    }
    return real;
#else
    return dlsym;
#endif
}

void *clg_real_dlsym(void *library, const char *name)
{
    /* Volatile rules out a tail call, which would change the meaning of RTLD_NEXT. */
    void *volatile symbol = clg_find_real_dlsym()(library, name);
    return symbol;
}

static const struct link_map *module_at(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

bool clg_are_in_one_module(const void *first, const void *second)
{
    const struct link_map *module = module_at(first);
    return module != NULL && module == module_at(second);
}

bool clg_is_our_code(const void *address)
{
    return clg_are_in_one_module(address, (const void *)module_at);
}

static void find_own_path(void)
{
    int saved_errno = errno;
    const struct link_map *own = module_at((const void *)module_at);
    if (own == NULL || realpath(own->l_name, own_path) == NULL)
        own_path[0] = '\0';
    errno = saved_errno;
}

const char *clg_own_path(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_path);
    return own_path;
}

/* The dynamic linker lists itself among the modules of the start, and appends all later ones. Those
 * of the start that follow it are taken for late, which is safe. */
bool clg_module_came_with_program(const void *address)
{
    const struct link_map *module = module_at(address);
    const struct link_map *early = module_at((const void *)_r_debug.r_brk);
    while (early != NULL && early != module)
        early = early->l_prev;
    return early != NULL;
}

bool clg_we_came_with_program(void)
{
    return clg_module_came_with_program((const void *)module_at);
}
