/* Builds a program with an option added or taken away. */
#include "libtrace/trial/remedies/remedies.h"

#include <stdio.h>
#include <stdlib.h>

/* NULL if that changes nothing. */
static char *change_options(const ClgPatch *patch, const char *options)
{
    char *changed = NULL;
    if (asprintf(&changed, " %s %s ", options, patch->values[0] ? "" : patch->text) < 0)
        return NULL;
    bool differs = !patch->values[0];
    size_t length = strlen(patch->text);
    for (char *at = changed; patch->values[0] && (at = strstr(at, patch->text)) != NULL; at++) {
        if (at[-1] <= ' ' && at[length] <= ' ') {
            memset(at, ' ', length);
            differs = true;
        }
    }
    if (differs)
        return changed;
    free(changed);
    return NULL;
}

cl_int clg_build_with_options(ClgInvocation *call, cl_program program, cl_uint count,
                              const cl_device_id *devices, const char *options,
                              ClgProgramNotify notify, void *data)
{
    const ClgPatch *patch = clg_patch_for(call, CLG_PATCH_BUILD_OPTIONS);
    char *changed = patch != NULL ? change_options(patch, options != NULL ? options : "") : NULL;
    if (changed != NULL)
        clg_patch_took_effect(patch);
    cl_int result = clg_build_unless_reused(call, program, count, devices,
                                            changed != NULL ? changed : options, notify, data);
    free(changed);
    return result;
}
