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
    [CLG_CAUSE_TIMING] = {"timing", "the recorder was reading timestamps"},
    [CLG_CAUSE_HELD_BY_RUNTIME] = {"held-by-runtime", "the runtime held the next command"},
    [CLG_CAUSE_UNKNOWN] = {"unknown", "the trace does not show why"},
};

static const Term parts[CLG_N_PARTS] = {
    [CLG_PART_STARTUP] = {"startup", "start-up"},
    [CLG_PART_COMPILATION] = {"compilation", "compilation"},
    [CLG_PART_KERNELS] = {"kernels", "kernels"},
    [CLG_PART_TRANSFERS] = {"transfers", "transfers"},
    [CLG_PART_LATENCY] = {"latency", "launching and waking"},
    [CLG_PART_HOST_WORK] = {"host_work", "host work, device idle"},
    [CLG_PART_TEARDOWN] = {"teardown", "teardown"},
    [CLG_PART_STOPPED] = {"stopped", "stopped"},
    [CLG_PART_NOT_RECORDED] = {"not_recorded", "not recorded"},
    [CLG_PART_TIMING] = {"timing", "the cost of timing"},
};

static const struct {
    const char *name;
    const char *words;
    const char *of_gap;
} doings[CLG_N_DOINGS] = {
    [CLG_DOING_RUNNING] = {"running", "running", "the host was computing"},
    [CLG_DOING_RUNNABLE] = {"runnable", "waiting for a core", "the host was waiting for a core"},
    [CLG_DOING_SLEEPING] = {"sleeping", "sleeping", "the host was sleeping"},
    [CLG_DOING_IO] = {"io", "waiting for I/O", "the host was waiting for I/O"},
    [CLG_DOING_STOPPED] = {"stopped", "stopped", "the program was stopped"},
    [CLG_DOING_UNKNOWN] = {NULL, "outside OpenCL", "the host was in its own code"},
    [CLG_DOING_BUILDING] = {"building", "building", "the host was building a program"},
    [CLG_DOING_CALLING] = {"opencl", "in OpenCL calls", "the host was in OpenCL calls"},
    [CLG_DOING_WAITING] = {"waiting", "waiting for the device", "the host was waiting"},
};

const char *clg_doing_name(ClgDoing doing)
{
    return doings[doing].name;
}

const char *clg_doing_words(ClgDoing doing)
{
    return doings[doing].words;
}

const char *clg_gap_words(const ClgGap *gap)
{
    if (gap->cause == CLG_CAUSE_HELD_BY_RUNTIME && gap->detail == CLG_DOING_BUILDING)
        return "the driver was compiling the next kernel";
    return gap->cause == CLG_CAUSE_HOST_COMPUTING ? doings[gap->detail].of_gap
                                                  : causes[gap->cause].words;
}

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
