#include "libtrace/record/dispatch/entries.h"

#include "libtrace/record/dispatch/mode.h"
#include "libtrace/record/objects/reach.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters)

#define DEFINE_ENTRY(linkage, entry, route, Result, name, parameters, arguments)                   \
    linkage Result entry parameters                                                                \
    {                                                                                              \
        if (route == CLG_ROUTE_EXPORT && !clg_exports_bound)                                       \
            clg_route_bind_exports(__builtin_return_address(0));                                   \
        if (clg_route_already_seen(route, CLG_FN_##name))                                          \
            return CLG_PASS(route, CLG_FN_##name, ClgFn_##name, CLG_UNPACK arguments);             \
        /* The call must not become a jump: the caller's frame is found from this one. */          \
        __attribute__((cleanup(keep_frame))) void *frame = __builtin_frame_address(0);             \
        return enter_##name(route, frame, CLG_UNPACK arguments);                                   \
    }

#define DEFINE_CORE_ENTRIES(Result, name, ...)                                                     \
    DEFINE_ENTRY(CLG_EXPORT, name, CLG_ROUTE_EXPORT, Result, name, __VA_ARGS__)                    \
    DEFINE_ENTRY(static, layer_##name, CLG_ROUTE_LAYER, Result, name, __VA_ARGS__)                 \
    DEFINE_ENTRY(static, dlsym_##name, CLG_ROUTE_DLSYM, Result, name, __VA_ARGS__)
#define DEFINE_EXTENSION_ENTRIES(...)

static inline void keep_frame(void *const *frame)
{
    __asm__ volatile("" : : "r"(*frame));
}

/* Returns what to call in place of `handler`, or NULL if the call goes straight to the driver. */
static void *admit(ClgInvocation *call, ClgRoute route, ClgFunction function, void *frame,
                   void *handler)
{
    clg_call_init(call, route, function, frame);
    if (!clg_on_entry(call))
        return NULL;
    handler = clg_call_enter(call, handler);
    if (handler == NULL)
        clg_on_missed(call);
    return handler;
}

#define CLG_WRAPPED(scope, Result, name, kind, parameters, arguments)                              \
    __attribute__((noinline)) static Result enter_##name(ClgRoute route, void *frame,              \
                                                         CLG_UNPACK parameters)                    \
    {                                                                                              \
        ClgInvocation call;                                                                        \
        __typeof__(clg_on_##name) *handler =                                                       \
            admit(&call, route, CLG_FN_##name, frame, (void *)clg_on_##name);                      \
        if (handler == NULL)                                                                       \
            return CLG_PASS(route, CLG_FN_##name, ClgFn_##name, CLG_UNPACK arguments);             \
        __attribute__((cleanup(clg_call_leave))) ClgInvocation *entered = &call;                   \
        return handler(entered, CLG_UNPACK arguments);                                             \
    }                                                                                              \
    DEFINE_ENTRY(static, address0_##name, CLG_ROUTE_ADDRESS_0, Result, name, parameters,           \
                 arguments)                                                                        \
    DEFINE_ENTRY(static, address1_##name, CLG_ROUTE_ADDRESS_1, Result, name, parameters,           \
                 arguments)                                                                        \
    DEFINE_ENTRY(static, address2_##name, CLG_ROUTE_ADDRESS_2, Result, name, parameters,           \
                 arguments)                                                                        \
    DEFINE_##scope##_ENTRIES(Result, name, parameters, arguments)
#include "libtrace/record/routes/api.def"
#undef CLG_WRAPPED

#define CORE_ENTRIES(name)                                                                         \
    [CLG_ROUTE_DLSYM] = (void *)dlsym_##name, [CLG_ROUTE_LAYER] = (void *)layer_##name
#define EXTENSION_ENTRIES(name)

static void *const entries[CLG_N_FUNCTIONS][CLG_N_ROUTES] = {
#define CLG_WRAPPED(scope, Result, name, ...)                                                      \
    [CLG_FN_##name] = {(void *)address0_##name, (void *)address1_##name, (void *)address2_##name,  \
                       scope##_ENTRIES(name)},
#include "libtrace/record/routes/api.def"
#undef CLG_WRAPPED
};

#define CORE_DISPATCH(name) .name = layer_##name,
#define EXTENSION_DISPATCH(name)

const cl_icd_dispatch clg_layer_dispatch = {
#define CLG_WRAPPED(scope, Result, name, ...) scope##_DISPATCH(name)
#include "libtrace/record/routes/api.def"
#undef CLG_WRAPPED
};
/* NOLINTEND(bugprone-macro-parentheses) */

void *clg_route_entry(ClgRoute route, ClgFunction function)
{
    return entries[function][route];
}

/* The driver's pointer bypasses the loader, so hand out one of ours, or tell the mode. */
static void *wrap_fetched(const ClgInvocation *call, const char *name, void *target)
{
    if (target == NULL || name == NULL)
        return target;
    ClgFunction function = clg_function_named(name);
    if (function < CLG_N_FUNCTIONS && entries[function][CLG_ROUTE_ADDRESS_0] != NULL) {
        ClgRoute route = clg_route_bind_address(call->route, function, target);
        if (route != CLG_N_ROUTES)
            return entries[function][route];
    }
    clg_reach_note_unwrapped(name);
    clg_on_unwrapped(name);
    return target;
}

void *clg_on_clGetExtensionFunctionAddress(ClgInvocation *call, const char *name)
{
    return wrap_fetched(call, name, clg_pass_clGetExtensionFunctionAddress(call, name));
}

void *clg_on_clGetExtensionFunctionAddressForPlatform(ClgInvocation *call, cl_platform_id platform,
                                                      const char *name)
{
    void *target = clg_pass_clGetExtensionFunctionAddressForPlatform(call, platform, name);
    return wrap_fetched(call, name, target);
}
