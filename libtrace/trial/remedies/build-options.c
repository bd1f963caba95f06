/* Builds a program with an option added or taken away. */
#include "libtrace/trial/remedies/remedies.h"

#include <stdio.h>

char *clg_change_build_options(const ClgInvocation *call, const char *options)
{
    const ClgPatch *patch = clg_patch_for(call, CLG_PATCH_BUILD_OPTIONS);
    bool removes = patch != NULL && patch->values[0];
    char *changed = NULL;
    if (patch == NULL || clg_options_have(options, patch->text) != removes ||
        asprintf(&changed, "%s %s", options != NULL ? options : "", patch->text) < 0)
        return NULL;
    if (removes)
        clg_options_blank(changed, patch->text);
    clg_patch_took_effect(patch);
    return changed;
}
