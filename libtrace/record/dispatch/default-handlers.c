/* The handler of each function for which the mode defines none. */
#include "libtrace/record/dispatch/mode.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_AS(target, Result, name, parameters, arguments)                                     \
    Result name(ClgInvocation *call, CLG_UNPACK parameters)                                        \
    {                                                                                              \
        return target(call, CLG_UNPACK arguments);                                                 \
    }

#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(scope, Result, name, kind, ...)                                                \
    __attribute__((weak)) DEFINE_AS(clg_pass_##name, Result, clg_on_##name, __VA_ARGS__)
#undef CLG_TWIN
#define CLG_TWIN(twin, scope, Result, name, kind, ...)                                             \
    DEFINE_AS(clg_on_##twin, Result, clg_on_##name, __VA_ARGS__)
#include "libtrace/record/routes/api.def"
/* NOLINTEND(bugprone-macro-parentheses) */
