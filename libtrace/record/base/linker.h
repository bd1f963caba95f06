/* What the dynamic linker says about this library and others. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Programs that call dlsym are caught on these processors. */
#if defined __x86_64__
#define CLG_DLSYM_VERSION "GLIBC_2.2.5"
#elif defined __aarch64__
#define CLG_DLSYM_VERSION "GLIBC_2.17"
#endif

typedef void *(*ClgDlsym)(void *library, const char *name);

/* The dlsym that our hook hides. It may be called before a sanitizer's runtime is ready. */
ClgDlsym clg_find_real_dlsym(void);

/* Calls that dlsym. RTLD_NEXT means what follows this library. */
void *clg_real_dlsym(void *library, const char *name);

/* Its pointers last as long as the module stays loaded. */
typedef struct {
    const ElfW(Phdr) * segments; /* NULL for no module */
    size_t n_segments;
    const char *name; /* "" for the program */
    uintptr_t bias;
    bool came_with_program; /* it was loaded at the program's start, and so stays loaded */
} ClgLinkedModule;

/* Takes time in proportion to the number of modules. */
ClgLinkedModule clg_linked_module_at(const void *address);

/* Changes whenever a module is unloaded, and is never 0. */
uint64_t clg_linker_epoch(void);

/* Whatever calls dl_iterate_phdr goes between these. A child that was forked in the middle of it
 * would inherit the linker's lock, and hang at its first dlopen. */
void clg_linker_enter(void);
void clg_linker_leave(void);

bool clg_are_in_one_module(const void *first, const void *second);
bool clg_is_our_code(const void *address);

/* This library's absolute path, as found on loading; "" if it is unknown. */
const char *clg_own_path(void);

/* False if this library was opened later, as a layer or by NVTX. */
bool clg_we_came_with_program(void);
