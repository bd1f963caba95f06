#include "libtrace/spool/output-name.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

int clg_rank_from_environment(void)
{
    /* A scheduler's come last: under mpirun in a batch job they number the nodes, not the ranks. */
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK", "PMI_RANK",       "PMIX_RANK",    "PMI_ID",
        "PALS_RANKID",          "FLUX_TASK_RANK", "SLURM_PROCID",
    };
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = getenv(variables[i]);
        if (text == NULL)
            continue;
        char *end;
        long rank = strtol(text, &end, 10);
        if (end != text && *end == '\0' && rank >= 0 && rank <= INT_MAX)
            return (int)rank;
    }
    return -1;
}

char *clg_output_name_expand(const char *pattern, pid_t pid)
{
    struct utsname system = {0};
    uname(&system);
    int rank = clg_rank_from_environment();

    char *name = NULL;
    size_t size;
    FILE *stream = open_memstream(&name, &size);
    if (stream == NULL)
        return NULL;
    for (const char *at = pattern; *at != '\0'; at++) {
        if (at[0] != '%' || at[1] == '\0' || strchr("phr%", at[1]) == NULL) {
            fputc(*at, stream);
            continue;
        }
        at++;
        if (*at == 'p' || *at == 'r')
            fprintf(stream, "%d", *at == 'p' ? (int)pid : (rank < 0 ? 0 : rank));
        else
            fputs(*at == 'h' ? system.nodename : "%", stream);
    }
    fclose(stream);
    return name;
}
