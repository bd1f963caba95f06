#include "libtrace/analysis/base/results.h"

typedef struct {
    const char *name;
    const char *words;
} Term;

static const Term causes[CLG_N_CAUSES] = {
    [CLG_CAUSE_HOST_WAITING] = {"host-waiting", "the host was waiting"},
    [CLG_CAUSE_HOST_COMPUTING] = {"host-computing", "the host was computing"},
    [CLG_CAUSE_NOT_FLUSHED] = {"not-flushed", "the next command was not flushed"},
    [CLG_CAUSE_DEPENDENCY] = {"dependency", "the next command waited for an event"},
    [CLG_CAUSE_QUEUE_ORDER] = {"queue-order", "the next command waited its turn in the queue"},
    [CLG_CAUSE_LAUNCH_LATENCY] = {"launch-latency", "the next command was being launched"},
    [CLG_CAUSE_HELD_BY_RUNTIME] = {"held-by-runtime", "the runtime held the next command"},
    [CLG_CAUSE_UNKNOWN] = {"unknown", "the trace does not show why"},
};

static const Term parts[CLG_N_PARTS] = {
    [CLG_PART_STARTUP] = {"startup", "start-up"},
    [CLG_PART_COMPILATION] = {"compilation", "compilation"},
    [CLG_PART_KERNELS] = {"kernels", "kernels"},
    [CLG_PART_TRANSFERS] = {"transfers", "transfers"},
    [CLG_PART_LATENCY] = {"latency", "launch and wake-up latency"},
    [CLG_PART_HOST_WORK] = {"host_work", "host work while the device idles"},
    [CLG_PART_TEARDOWN] = {"teardown", "teardown"},
    [CLG_PART_STOPPED] = {"stopped", "stopped"},
};

const char *clg_cause_name(ClgCause cause)
{
    return causes[cause].name;
}

const char *clg_cause_words(ClgCause cause)
{
    return causes[cause].words;
}

const char *clg_part_name(ClgPart part)
{
    return parts[part].name;
}

const char *clg_part_words(ClgPart part)
{
    return parts[part].words;
}
