#include "libtrace/spool/task-id.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LEVELS = 33 };

/* A task's numbers, from the namespace of /proc down to its own. */
typedef struct {
    pid_t numbers[MOST_LEVELS];
    int count;
} Levels;

/* A kernel without namespaces gives only the first of the two lines. */
static Levels read_levels(const char *path)
{
    Levels levels = {0};
    FILE *status = fopen(path, "re");
    char *line = NULL;
    for (size_t capacity = 0; status != NULL && getline(&line, &capacity, status) > 0;) {
        if (strncmp(line, "Pid:", 4) != 0 && strncmp(line, "NSpid:", 6) != 0)
            continue;
        levels.count = 0;
        for (char *at = strchr(line, ':') + 1; *at == '\t' && levels.count < MOST_LEVELS;)
            levels.numbers[levels.count++] = (pid_t)strtol(at, &at, 10);
    }
    free(line);
    if (status != NULL)
        fclose(status);
    return levels;
}

static ClgTaskId id_of(const Levels *task, int our_count)
{
    if (our_count == 0 || task->count < our_count)
        return (ClgTaskId){0};
    return (ClgTaskId){task->numbers[0], task->numbers[our_count - 1],
                       task->numbers[task->count - 1], task->count > 1};
}

ClgTaskId clg_own_task_id(void)
{
    Levels self = read_levels("/proc/self/status");
    return id_of(&self, self.count);
}

ClgTaskId clg_task_id(pid_t listed)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", (int)listed);
    Levels task = read_levels(path);
    return id_of(&task, read_levels("/proc/self/status").count);
}
