/* The ways by which a call reaches the injected library, and where each leads on to. */
#pragma once

#include "libtrace/record/base/attributes.h"
#include "libtrace/record/routes/api.h"

#include <stdatomic.h>

typedef enum {
    CLG_ROUTE_ADDRESS_0, /* from clGetExtensionFunctionAddress*: one for each driver that has it */
    CLG_ROUTE_ADDRESS_1,
    CLG_ROUTE_ADDRESS_2,
    CLG_ROUTE_DLSYM,
    CLG_ROUTE_EXPORT,
    CLG_ROUTE_LAYER,
    CLG_N_ROUTES,
} ClgRoute;

extern void *_Atomic clg_route_targets[CLG_N_ROUTES][CLG_N_FUNCTIONS];

/* The function that this thread is passing on, and a bit for each route that the call has been
 * through; or 0. Another route that sees the same function lets it through, so each call is
 * handled once. A callback's calls come by one of those routes again, or after the layer, so they
 * are handled too, which a plain "inside" flag would prevent. */
extern CLG_THREAD_LOCAL unsigned clg_passing;

static inline bool clg_route_already_seen(ClgRoute route, ClgFunction function)
{
    return clg_passing >> CLG_N_ROUTES == (unsigned)function + 1 &&
           !(clg_passing & (1U << route | 1U << CLG_ROUTE_LAYER));
}

/* A stand-in that fails, for a function that the loader lacks. */
void *clg_route_missing(ClgFunction function);

/* Marks the thread as passing a call on, and returns the function to call. */
static inline void *clg_route_open(ClgRoute route, ClgFunction function)
{
    if (!clg_route_already_seen(route, function))
        clg_passing = ((unsigned)function + 1) << CLG_N_ROUTES;
    clg_passing |= 1U << route;
    void *target = atomic_load_explicit(&clg_route_targets[route][function], memory_order_relaxed);
    return target != NULL ? target : clg_route_missing(function);
}

static inline void clg_route_close(const unsigned *outer)
{
    clg_passing = *outer;
}

/* Passes a call on, and leaves clg_handling as it is. */
#define CLG_PASS(route, function, Type, ...)                                                       \
    __extension__({                                                                                \
        __attribute__((cleanup(clg_route_close), unused)) unsigned outer_call = clg_passing;       \
        ((Type)clg_route_open(route, function))(__VA_ARGS__);                                      \
    })

/* The call for which this thread is running this library's own code; NULL in the program and in the
 * driver. A call that arrives meanwhile has interrupted that code, perhaps with a lock held. */
extern CLG_THREAD_LOCAL ClgInvocation *volatile clg_handling;

static inline void clg_resume_handling(ClgInvocation *const *call)
{
    clg_handling = *call;
}

/* Calls the driver, whose callbacks may call in again. */
#define CLG_CALL_THROUGH(route, function, Type, ...)                                               \
    __extension__({                                                                                \
        __attribute__((cleanup(clg_resume_handling), unused)) ClgInvocation *handled =             \
            clg_handling;                                                                          \
        clg_handling = NULL;                                                                       \
        CLG_PASS(route, function, Type, __VA_ARGS__);                                              \
    })

/* Calls a core function, unseen by the mode and by the tables of objects. */
#define CLG_ASK(route, name, ...) CLG_CALL_THROUGH(route, CLG_FN_##name, ClgFn_##name, __VA_ARGS__)

extern _Atomic ClgRoute clg_addresses_fetched_by;

/* The route for our own calls during a call that came by `route`. A fetched address leads to one
 * function only, so there it is the route by which the address was fetched. */
static inline ClgRoute clg_route_for_questions(ClgRoute route)
{
    return route >= CLG_ROUTE_DLSYM ? route : clg_addresses_fetched_by;
}

/* Finds where the exports lead: the loader that `caller` would have reached without us. */
void clg_route_bind_exports(const void *caller);
extern atomic_bool clg_exports_bound;

/* Makes the dlsym route lead to the library. False if it already leads to another. */
bool clg_route_bind_library(void *library);

/* A route that leads to `target` for the function, or CLG_N_ROUTES if all are taken. */
ClgRoute clg_route_bind_address(ClgRoute fetched_by, ClgFunction function, void *target);

void clg_route_bind_layer(const cl_icd_dispatch *target, cl_uint n_entries);

/* The definition that the module holding `caller` sees in itself or what it links, unless ours. */
void *clg_symbol_seen_from(const void *caller, const char *name);
