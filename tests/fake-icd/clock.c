/* The host's clock, and what the devices' clocks make of it. */
#include "tests/fake-icd/fake.h"
#include "tests/fake-icd/skipped-time.h"

#include <string.h>
#include <time.h>

enum { NS_PER_S = 1000000000 };

static _Atomic int64_t *skipped_ns;
static int64_t origin_ns;
static int64_t step_at_ns = INT64_MAX;

int64_t fake_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

void fake_clock_start(void)
{
    skipped_ns = skipped_time_map();
    origin_ns = fake_now();
}

void fake_sleep_until(int64_t host_ns)
{
    for (int64_t left; (left = host_ns - fake_now()) > 0;) {
        if (skipped_ns != NULL) {
            *skipped_ns += left;
            return;
        }
        fake_unlock();
        nanosleep(&(struct timespec){left / NS_PER_S, left % NS_PER_S}, NULL);
        fake_lock();
    }
}

void fake_spend(int64_t ns)
{
    if (ns > 0)
        fake_sleep_until(fake_now() + ns);
}

void fake_clock_note_command(cl_event command)
{
    if ((int64_t)command->id == fake_settings.clock_step_at)
        step_at_ns = command->queued_ns;
}

static cl_ulong device_time(cl_device_id device, int64_t host_ns)
{
    int64_t drift_ns = (host_ns - origin_ns) * fake_settings.clock_drift_ppm / 1000000;
    int64_t step_ns = host_ns >= step_at_ns ? fake_settings.clock_step_ns : 0;
    int64_t offset_ns = fake_settings.clock_offset_ns * device->clock_offsets;
    return (cl_ulong)(host_ns + offset_ns + drift_ns + step_ns);
}

static bool has_fault(cl_event command, const char *fault)
{
    return (int64_t)command->id % fake_settings.clock_fault_every == 0 &&
           strcmp(fake_settings.clock_fault, fault) == 0;
}

cl_ulong fake_timestamp(cl_event command, cl_profiling_info which)
{
    enum { QUEUED, SUBMIT, START, END };
    cl_uint index =
        which == CL_PROFILING_COMMAND_COMPLETE ? END : which - CL_PROFILING_COMMAND_QUEUED;
    int64_t times[] = {command->queued_ns, command->submit_ns, command->start_ns, command->end_ns};
    if (has_fault(command, "constant"))
        return index;
    if (has_fault(command, "zero"))
        return 0;
    if (has_fault(command, "end-before-start"))
        times[END] = times[START] - 1000;
    if (has_fault(command, "submit-after-start"))
        times[SUBMIT] = times[START] + 1000;
    if (has_fault(command, "wild")) /* each of the four in turn */
        times[(int64_t)command->id / fake_settings.clock_fault_every % 4] += INT64_C(1) << 61;
    return device_time(command->queue->device, times[index]);
}
