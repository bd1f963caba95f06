#include "cli/launch/schedule.h"

#include "libtrace/model/error.h"
#include "libtrace/model/quantity.h"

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
    G_OPTION_ENTRY_NULL,
};

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value != NULL && *value != '\0' && strcmp(value, "0") != 0 ? value : NULL;
}

static bool read_time(const char *given, const char *option, const char *name, int64_t *ns,
                      GError **error)
{
    return clg_quantity_parse_length(given != NULL ? given : variable(name),
                                     given != NULL ? option : name, ns, error);
}

bool clg_schedule_read(ClgSchedule *schedule, GError **error)
{
    *schedule = (ClgSchedule){.paused = paused || variable(CLG_PAUSED_VARIABLE) != NULL};
    if (delay != NULL && clg_parse_duration(delay) == 0)
        g_clear_pointer(&delay, g_free);
    return read_time(delay, "--delay", CLG_DELAY_VARIABLE, &schedule->delay_ns, error) &&
           read_time(duration, "--duration", CLG_DURATION_VARIABLE, &schedule->duration_ns,
                     error) &&
           read_time(last, "--last", CLG_LAST_VARIABLE, &schedule->last_ns, error) &&
           (!schedule->paused || schedule->delay_ns == 0 ||
            clg_refuse_usage(
                error,
                "--paused waits for 'clgantt control' and --delay for a time; give one of them"));
}
