#include "libtrace/record/routes/api.h"

#include <stddef.h>
#include <string.h>

#define IS_CORE true
#define IS_EXTENSION false
#define CORE_INDEX(name) (int)(offsetof(cl_icd_dispatch, name) / sizeof(void *))
#define EXTENSION_INDEX(name) (-1)

const ClgFunctionInfo clg_functions[CLG_N_FUNCTIONS] = {
#define CLG_HELPER(name, parameters) {#name, CLG_CALL_OTHER, true, true, CORE_INDEX(name)},
#define CLG_WRAPPED(scope, Result, name, kind, ...)                                                \
    {#name, CLG_CALL_##kind, IS_##scope, __builtin_types_compatible_p(Result, cl_int),             \
     scope##_INDEX(name)},
#include "libtrace/record/routes/api.def"
};

ClgFunction clg_function_named(const char *name)
{
    int function = 0;
    while (function < CLG_N_FUNCTIONS && strcmp(clg_functions[function].name, name) != 0)
        function++;
    return (ClgFunction)function;
}
