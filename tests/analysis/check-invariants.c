/* Usage: check-invariants TRACE... Prints the invariants that do not hold, and fails if any. */
#include "libtrace/files/open.h"
#include "tests/analysis/invariants.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    int status = 0;
    for (int i = 1; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        ClgTraceState state;
        g_autoptr(ClgModel) model =
            clg_read_trace(argv[i], (ClgSpan){0, CLG_MAX_TIME}, NULL, &state, &error);
        g_autofree char *breaches = model != NULL ? invariants_of_trace(model, TIMES_ARE_POSSIBLE)
                                                  : g_strconcat(error->message, "\n", NULL);
        if (*breaches == '\0')
            continue;
        printf("%s:\n%s", argv[i], breaches);
        status = 1;
    }
    return status;
}
