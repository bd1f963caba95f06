/* Passes on the calls that change no object that we know. */
#include "libtrace/record/routes/invocation.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(...)
#undef CLG_PLAIN
#define CLG_PLAIN(scope, Result, name, kind, parameters, arguments)                                \
    Result clg_pass_##name(ClgInvocation *call, CLG_UNPACK parameters)                             \
    {                                                                                              \
        return CLG_FORWARD(call, name, CLG_UNPACK arguments);                                      \
    }
#include "libtrace/record/routes/api.def"
/* NOLINTEND(bugprone-macro-parentheses) */
