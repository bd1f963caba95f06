#include "libtrace/spool/variables.h"

#include <stdlib.h>
#include <strings.h>

bool clg_variable_is_on(const char *name)
{
    static const char *const denials[] = {"", "0", "no", "off", "false"};
    const char *value = getenv(name);
    for (size_t i = 0; value != NULL && i < sizeof denials / sizeof *denials; i++) {
        if (strcasecmp(value, denials[i]) == 0)
            return false;
    }
    return value != NULL;
}

typedef struct {
    const char *text; /* or NULL */
    const char *name;
} Setting;

static Setting choose(const char *given, const char *option, const char *variable)
{
    if (given != NULL)
        return (Setting){given, option};
    return (Setting){clg_variable_is_on(variable) ? getenv(variable) : NULL, variable};
}

bool clg_schedule_parse(ClgScheduleOptions options, ClgSchedule *schedule, ClgRefusal *refusal)
{
    Setting duration = choose(options.duration, "--duration", CLG_DURATION_VARIABLE);
    Setting last = choose(options.last, "--last", CLG_LAST_VARIABLE);
    Setting delay = choose(options.delay, "--delay", CLG_DELAY_VARIABLE);
    *schedule = (ClgSchedule){.paused = options.paused || clg_variable_is_on(CLG_PAUSED_VARIABLE)};
    ClgQuantity wait = {0};
    if (!clg_amount_parse_length(duration.text, duration.name, &schedule->duration_ns, refusal) ||
        !clg_amount_parse_length(last.text, last.name, &schedule->last_ns, refusal) ||
        (delay.text != NULL &&
         !clg_amount_parse(delay.text, CLG_UNIT_TIME, delay.name, &wait, refusal)))
        return false;
    schedule->delay_ns = (int64_t)wait.value;
    return !schedule->paused || schedule->delay_ns == 0 ||
           clg_amount_refuse(refusal,
                             "%s waits for 'clgantt control' and %s for a time; give one of them",
                             options.paused ? "--paused" : CLG_PAUSED_VARIABLE, delay.name);
}
