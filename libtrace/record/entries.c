/* The functions that programs and loaders call: one for each row of api.def and each route. */
#include "libtrace/record/invocation.h"
#include "libtrace/record/reach.h"
#include "libtrace/record/text.h"

#include <CL/cl_layer.h>
#include <string.h>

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
        __attribute__((cleanup(keep_frame))) void *frame = __builtin_dwarf_cfa();                  \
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

#define CLG_WRAPPED(scope, Result, name, kind, parameters, arguments)                              \
    __attribute__((noinline)) static Result enter_##name(ClgRoute route, void *frame,              \
                                                         CLG_UNPACK parameters)                    \
    {                                                                                              \
        ClgInvocation call;                                                                        \
        __typeof__(clg_on_##name) *handler =                                                       \
            clg_call_enter(&call, route, CLG_FN_##name, frame, (void *)clg_on_##name);             \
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
#include "libtrace/record/api.def"
#undef CLG_WRAPPED

#define CORE_ENTRIES(name)                                                                         \
    [CLG_ROUTE_DLSYM] = (void *)dlsym_##name, [CLG_ROUTE_LAYER] = (void *)layer_##name
#define EXTENSION_ENTRIES(name)

static void *const entries[CLG_N_FUNCTIONS][CLG_N_ROUTES] = {
#define CLG_WRAPPED(scope, Result, name, ...)                                                      \
    [CLG_FN_##name] = {(void *)address0_##name, (void *)address1_##name, (void *)address2_##name,  \
                       scope##_ENTRIES(name)},
#include "libtrace/record/api.def"
#undef CLG_WRAPPED
};

#define CORE_DISPATCH(name) .name = layer_##name,
#define EXTENSION_DISPATCH(name)

static const cl_icd_dispatch layer_dispatch = {
#define CLG_WRAPPED(scope, Result, name, ...) scope##_DISPATCH(name)
#include "libtrace/record/api.def"
#undef CLG_WRAPPED
};
/* NOLINTEND(bugprone-macro-parentheses) */

void *clg_route_entry(ClgRoute route, ClgFunction function)
{
    return entries[function][route];
}

CLG_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                 void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name == CL_LAYER_API_VERSION)
        return clg_answer(&version, sizeof version, param_value_size, param_value,
                          param_value_size_ret);
    if (param_name == CL_LAYER_NAME)
        return clg_answer(PACKAGE_NAME, sizeof PACKAGE_NAME, param_value_size, param_value,
                          param_value_size_ret);
    return CL_INVALID_VALUE;
}

static cl_int start_layer(cl_uint n_targets, const cl_icd_dispatch *target, cl_uint *n_entries,
                          const cl_icd_dispatch **dispatch)
{
    if (target == NULL || n_entries == NULL || dispatch == NULL)
        return CL_INVALID_VALUE;
    clg_route_bind_layer(target, n_targets);
    cl_uint n_ours = sizeof layer_dispatch / sizeof(void *);
    *n_entries = n_targets < n_ours ? n_targets : n_ours;
    *dispatch = &layer_dispatch;
    return CL_SUCCESS;
}

CLG_EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                              cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    return start_layer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* Newer loaders want this one. Only newer headers declare it, hence the other name in C. */
CLG_EXPORT cl_int clg_init_layer_with_properties(
    cl_uint n_targets, const cl_icd_dispatch *target, cl_uint *n_entries,
    const cl_icd_dispatch **dispatch,
    const cl_properties *properties) __asm__("clInitLayerWithProperties");

cl_int clg_init_layer_with_properties(cl_uint n_targets, const cl_icd_dispatch *target,
                                      cl_uint *n_entries, const cl_icd_dispatch **dispatch,
                                      const cl_properties *properties)
{
    (void)properties;
    return start_layer(n_targets, target, n_entries, dispatch);
}

/* The driver's pointer bypasses the loader, so hand out one of ours, or name it in the trace. */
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
    clg_text_note_fetched_function(name);
    return target;
}

void *clg_on_clGetExtensionFunctionAddress(ClgInvocation *call, const char *name)
{
    return wrap_fetched(call, name, CLG_FORWARD(call, clGetExtensionFunctionAddress, name));
}

void *clg_on_clGetExtensionFunctionAddressForPlatform(ClgInvocation *call, cl_platform_id platform,
                                                      const char *name)
{
    void *target = CLG_FORWARD(call, clGetExtensionFunctionAddressForPlatform, platform, name);
    return wrap_fetched(call, name, target);
}
