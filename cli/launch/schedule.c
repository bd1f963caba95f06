#include "cli/launch/schedule.h"

#include "libtrace/model/quantity.h"
#include "libtrace/spool/variables.h"

static char *delay;
static char *duration;
static char *last;
static gboolean paused;

const GOptionEntry clg_schedule_options[] = {
    {"delay", 0, 0, G_OPTION_ARG_FILENAME, &delay, "Start recording after this time, such as 30s",
     "TIME"},
    {"duration", 0, 0, G_OPTION_ARG_FILENAME, &duration,
     "Write the trace once this much is recorded, and let the program run on", "TIME"},
    {"paused", 0, 0, G_OPTION_ARG_NONE, &paused,
     "Record nothing until 'clgantt control FILE start'", NULL},
    {"last", 0, 0, G_OPTION_ARG_FILENAME, &last,
     "Keep only about this much, in bounded disk and memory", "TIME"},
    {0},
};

bool clg_schedule_read(ClgSchedule *schedule, GError **error)
{
    ClgRefusal refusal;
    return clg_schedule_parse((ClgScheduleOptions){delay, duration, last, paused}, schedule,
                              &refusal) ||
           clg_quantity_refuse(&refusal, error);
}
