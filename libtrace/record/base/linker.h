/* What the dynamic linker says about this library and others. */
#pragma once

#include <stdbool.h>

typedef void *(*ClgDlsym)(void *library, const char *name);

/* The dlsym that our hook hides. It may be called before a sanitizer's runtime is ready. */
ClgDlsym clg_find_real_dlsym(void);

/* Calls that dlsym. RTLD_NEXT means what follows this library. */
void *clg_real_dlsym(void *library, const char *name);

bool clg_are_in_one_module(const void *first, const void *second);
bool clg_is_our_code(const void *address);

/* This library's absolute path, as found on loading; "" if it is unknown. */
const char *clg_own_path(void);

/* Whether the module with this address was loaded at the program's start, and so stays loaded. */
bool clg_module_came_with_program(const void *address);

/* False if this library was opened later, as a layer or by NVTX. */
bool clg_we_came_with_program(void);
