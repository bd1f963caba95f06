#include "libtrace/record/base/linker.h"

#include "libtrace/record/base/attributes.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A fork and a listing wait for each other only so long, as either may hold a lock of the
 * program's that the other needs. */
enum { WAIT_STEP_NS = 50000, MOST_WAIT_STEPS = 1000 };

CLG_PER_PROCESS static _Atomic int n_listings;
CLG_PER_PROCESS static _Atomic int n_forks;

static char own_path[PATH_MAX];

CLG_UNCHECKED ClgDlsym clg_find_real_dlsym(void)
{
#ifdef CLG_DLSYM_VERSION
    static ClgDlsym found;
    ClgDlsym real = __atomic_load_n(&found, __ATOMIC_RELAXED);
    if (real == NULL) {
        real = (ClgDlsym)dlvsym(RTLD_NEXT, "dlsym", CLG_DLSYM_VERSION);
        __atomic_store_n(&found, real, __ATOMIC_RELAXED);
    }
    return real;
#else
    return dlsym;
#endif
}

CLG_UNCHECKED void *clg_real_dlsym(void *library, const char *name)
{
    /* Volatile rules out a tail call, which would change the meaning of RTLD_NEXT. */
    void *volatile symbol = clg_find_real_dlsym()(library, name);
    return symbol;
}

/* The raw system call is no point of cancellation. */
static void wait_for_zero(_Atomic int *count)
{
    for (int step = 0; step<MOST_WAIT_STEPS && * count> 0; step++)
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){0, WAIT_STEP_NS}, NULL);
}

void clg_linker_enter(void)
{
    n_listings++;
    if (n_forks == 0)
        return;
    n_listings--;
    wait_for_zero(&n_forks);
    n_listings++;
}

void clg_linker_leave(void)
{
    n_listings--;
}

static void begin_fork(void)
{
    n_forks++;
    wait_for_zero(&n_listings);
}

static void end_fork(void)
{
    n_forks--;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(begin_fork, end_fork, NULL);
}

static bool holds(const struct dl_phdr_info *module, uintptr_t address)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

typedef struct {
    uintptr_t address;
    bool is_past_linker;
    ClgLinkedModule found;
} Search;

/* The dynamic linker lists itself among the modules of the start, and appends all later ones. Those
 * of the start that follow it are taken for late, which is safe. */
static int match_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    if (holds(module, search->address))
        search->found = (ClgLinkedModule){module->dlpi_phdr, module->dlpi_phnum, module->dlpi_name,
                                          module->dlpi_addr, !search->is_past_linker};
    search->is_past_linker = search->is_past_linker || holds(module, _r_debug.r_brk);
    return search->found.segments != NULL;
}

ClgLinkedModule clg_linked_module_at(const void *address)
{
    Search search = {.address = (uintptr_t)address};
    clg_linker_enter();
    dl_iterate_phdr(match_module, &search);
    clg_linker_leave();
    return search.found;
}

static int read_epoch(struct dl_phdr_info *module, size_t size, void *epoch)
{
    (void)size;
    *(uint64_t *)epoch = module->dlpi_subs << 1 | 1;
    return 1;
}

uint64_t clg_linker_epoch(void)
{
    uint64_t epoch = 1;
    clg_linker_enter();
    dl_iterate_phdr(read_epoch, &epoch);
    clg_linker_leave();
    return epoch;
}

bool clg_are_in_one_module(const void *first, const void *second)
{
    const void *segments = clg_linked_module_at(first).segments;
    return segments != NULL && segments == clg_linked_module_at(second).segments;
}

bool clg_is_our_code(const void *address)
{
    return clg_are_in_one_module(address, (const void *)holds);
}

static void find_own_path(void)
{
    int saved_errno = errno;
    const char *name = clg_linked_module_at((const void *)holds).name;
    if (name == NULL || realpath(name, own_path) == NULL)
        own_path[0] = '\0';
    errno = saved_errno;
}

const char *clg_own_path(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_path);
    return own_path;
}

bool clg_we_came_with_program(void)
{
    return clg_linked_module_at((const void *)holds).came_with_program;
}
