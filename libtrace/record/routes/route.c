#include "libtrace/record/routes/route.h"

#include "libtrace/record/base/linker.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* Every OpenCL library has it, so it tells one from other libraries. */
#define TELLTALE CLG_FN_clEnqueueNDRangeKernel

void *_Atomic clg_route_targets[CLG_N_ROUTES][CLG_N_FUNCTIONS];
CLG_THREAD_LOCAL unsigned clg_passing;
CLG_THREAD_LOCAL ClgInvocation *volatile clg_handling;
atomic_bool clg_exports_bound;

_Atomic ClgRoute clg_addresses_fetched_by = CLG_ROUTE_EXPORT;

static cl_int missing_status(void)
{
    return CL_INVALID_OPERATION;
}

static void *missing_object(void)
{
    return NULL;
}

void *clg_route_missing(ClgFunction function)
{
    return clg_functions[function].returns_status ? (void *)missing_status : (void *)missing_object;
}

/* Routes keep pointers into the loader, so the program's dlclose must not unmap it. */
static void pin_module_of(const void *address)
{
    Dl_info module;
    if (dladdr(address, &module))
        dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static void *foreign_symbol(void *library, const char *name)
{
    void *symbol = clg_real_dlsym(library, name);
    return symbol != NULL && !clg_is_our_code(symbol) ? symbol : NULL;
}

static void *symbol_in_module(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (library == NULL)
        return NULL;
    void *symbol = foreign_symbol(library, name);
    dlclose(library);
    return symbol;
}

void *clg_symbol_seen_from(const void *caller, const char *name)
{
    Dl_info module;
    return dladdr(caller, &module) ? symbol_in_module(module.dli_fname, name) : NULL;
}

typedef struct {
    int skip;
    char path[4096];
} ModuleSearch;

static int copy_module_path(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    ModuleSearch *search = data;
    if (search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", module->dlpi_name);
    return 1;
}

/* dlopen may not be called from within dl_iterate_phdr, hence one walk for each module. */
static void *symbol_in_any_module(const char *name)
{
    for (int index = 0;; index++) {
        ModuleSearch search = {.skip = index};
        if (!dl_iterate_phdr(copy_module_path, &search))
            return NULL;
        void *symbol = symbol_in_module(search.path, name);
        if (symbol != NULL)
            return symbol;
    }
}

static void bind_to_library(ClgRoute route, void *library)
{
    for (int function = 0; function < CLG_N_FUNCTIONS; function++) {
        if (clg_functions[function].core)
            clg_route_targets[route][function] =
                foreign_symbol(library, clg_functions[function].name);
    }
    pin_module_of(clg_route_targets[route][TELLTALE]);
    dlerror();
}

/* Threads may race through this, to the same result; a lock could deadlock with the dynamic
 * linker's, as constructors call OpenCL. */
void clg_route_bind_exports(const void *caller)
{
    int saved_errno = errno;
    const char *name = clg_functions[TELLTALE].name;
    void *library = RTLD_NEXT;
    if (foreign_symbol(RTLD_NEXT, name) == NULL) {
        /* The loader was opened RTLD_LOCAL. After a tail call, `caller` is not its user. */
        void *symbol = clg_symbol_seen_from(caller, name);
        if (symbol == NULL)
            symbol = symbol_in_any_module(name);
        Dl_info loader;
        bool found = symbol != NULL && dladdr(symbol, &loader);
        library = found ? dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    }
    if (library != NULL) {
        bind_to_library(CLG_ROUTE_EXPORT, library);
        clg_exports_bound = true;
    }
    dlerror();
    errno = saved_errno;
}

bool clg_route_bind_library(void *library)
{
    static void *_Atomic claimed;
    static atomic_bool bound;
    void *telltale = foreign_symbol(library, clg_functions[TELLTALE].name);
    void *previous = NULL;
    if (telltale == NULL ||
        (!atomic_compare_exchange_strong(&claimed, &previous, telltale) && previous != telltale))
        return false;
    if (!bound) {
        bind_to_library(CLG_ROUTE_DLSYM, library);
        bound = true;
    }
    return true;
}

ClgRoute clg_route_bind_address(ClgRoute fetched_by, ClgFunction function, void *target)
{
    clg_addresses_fetched_by = clg_route_for_questions(fetched_by);
    for (ClgRoute route = CLG_ROUTE_ADDRESS_0; route < CLG_ROUTE_DLSYM; route++) {
        void *previous = NULL;
        if (atomic_compare_exchange_strong(&clg_route_targets[route][function], &previous,
                                           target) ||
            previous == target)
            return route;
    }
    return CLG_N_ROUTES;
}

/* A second loader in the process shares the first one's table: both dispatch by object. */
void clg_route_bind_layer(const cl_icd_dispatch *target, cl_uint n_entries)
{
    static atomic_bool bound;
    if (atomic_exchange(&bound, true))
        return;
    for (int function = 0; function < CLG_N_FUNCTIONS; function++) {
        int index = clg_functions[function].dispatch_index;
        if (index >= 0 && (cl_uint)index < n_entries)
            clg_route_targets[CLG_ROUTE_LAYER][function] = ((void *const *)target)[index];
    }
    pin_module_of(clg_route_targets[CLG_ROUTE_LAYER][TELLTALE]);
}
