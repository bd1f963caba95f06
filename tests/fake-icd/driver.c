/* Settings, the log, the lock and reference counts. */
#include "tests/fake-icd/fake.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

FakeSettings fake_settings;
cl_icd_dispatch fake_dispatch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int log_file = -1;

static int64_t setting(const char *name, int64_t usual)
{
    const char *text = getenv(name);
    return text != NULL ? strtoll(text, NULL, 10) : usual;
}

static const char *text_setting(const char *name, const char *usual)
{
    const char *text = getenv(name);
    return text != NULL ? text : usual;
}

void fake_driver_start(void)
{
    fake_settings = (FakeSettings){
        .lazy = setting("FAKE_ICD_LAZY", 0),
        .serialize_host_ptr = setting("FAKE_ICD_SERIALIZE_HOST_PTR", 0),
        .dirty_buffers = setting("FAKE_ICD_DIRTY_BUFFERS", 0),
        .first_use_blocks = setting("FAKE_ICD_FIRST_USE_BLOCKS", 0),
        .writes_return_early = setting("FAKE_ICD_WRITES_RETURN_EARLY", 0),
        .reads_block = setting("FAKE_ICD_READS_BLOCK", 0),
        .never_reorders = setting("FAKE_ICD_NEVER_REORDERS", 0),
        .queue_depth = setting("FAKE_ICD_QUEUE_DEPTH", INT64_MAX),
        .units = setting("FAKE_ICD_UNITS", 16),
        .kernel_ns = setting("FAKE_ICD_KERNEL_NS", 20000),
        .latency_ns = setting("FAKE_ICD_LATENCY_NS", 5000),
        .call_ns = setting("FAKE_ICD_CALL_NS", 0),
        .enqueue_ns = setting("FAKE_ICD_ENQUEUE_NS", 0),
        .handoff_ns = setting("FAKE_ICD_HANDOFF_NS", 0),
        .wake_ns = setting("FAKE_ICD_WAKE_NS", 0),
        .event_call_ns = setting("FAKE_ICD_EVENT_CALL_NS", 0),
        .event_length_ns = setting("FAKE_ICD_EVENT_LENGTH_NS", 0),
        .event_handoff_ns = setting("FAKE_ICD_EVENT_HANDOFF_NS", 0),
        .bytes_per_us = setting("FAKE_ICD_BYTES_PER_US", 1000),
        .device_speedup = setting("FAKE_ICD_DEVICE_SPEEDUP", 1),
        .pinned_speedup = setting("FAKE_ICD_PINNED_SPEEDUP", 1),
        .create_ns = setting("FAKE_ICD_CREATE_NS", 0),
        .build_ns = setting("FAKE_ICD_BUILD_NS", 0),
        .group_ns = setting("FAKE_ICD_GROUP_NS", 0),
        .clock_offset_ns = setting("FAKE_ICD_CLOCK_OFFSET_NS", 0),
        .clock_drift_ppm = setting("FAKE_ICD_CLOCK_DRIFT_PPM", 0),
        .clock_step_ns = setting("FAKE_ICD_CLOCK_STEP_NS", 0),
        .clock_step_at = setting("FAKE_ICD_CLOCK_STEP_AT", 1),
        .clock_fault = text_setting("FAKE_ICD_CLOCK_FAULT", ""),
        .clock_fault_every = setting("FAKE_ICD_CLOCK_FAULT_EVERY", 1),
        .pending_end = setting("FAKE_ICD_PENDING_END", -1),
        .pending_query = text_setting("FAKE_ICD_PENDING_QUERY", ""),
        .failed_has_end = setting("FAKE_ICD_FAILED_HAS_END", 0),
        .platform = text_setting("FAKE_ICD_PLATFORM", "Fake"),
        .system_svm = setting("FAKE_ICD_SYSTEM_SVM", 0),
        .global_variables = setting("FAKE_ICD_GLOBAL_VARIABLES", 0),
    };
    if (fake_settings.units > FAKE_MAX_UNITS)
        fake_settings.units = FAKE_MAX_UNITS;
    const char *log_path = getenv("FAKE_ICD_LOG");
    if (log_path != NULL)
        log_file = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    fake_clock_start();
}

void fake_lock(void)
{
    pthread_mutex_lock(&lock);
}

void fake_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void fake_await_change(void)
{
    pthread_cond_wait(&changed, &lock);
}

void fake_announce_change(void)
{
    pthread_cond_broadcast(&changed);
}

void fake_log_awaited(cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; log_file >= 0 && i < count; i++)
        dprintf(log_file, "awaits event=%" PRIu64 " live_events=%u\n", events[i]->id,
                fake_live_events);
}

int fake_enter(const char *format, ...)
{
    fake_lock();
    fake_spend(fake_settings.call_ns);
    if (log_file >= 0) {
        char call[256];
        va_list arguments;
        va_start(arguments, format);
        /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
        vsnprintf(call, sizeof call, format, arguments);
        va_end(arguments);
        dprintf(log_file, "%s live_events=%u\n", call, fake_live_events);
    }
    return 0;
}

void fake_leave(const int *entered)
{
    fake_unlock();
}

void *fake_new(size_t size, void *parent, cl_int *status)
{
    FakeObject *object = calloc(1, size);
    if (object == NULL)
        abort();
    *object = (FakeObject){.dispatch = &fake_dispatch, .references = 1, .parent = parent};
    fake_retain(parent);
    if (status != NULL)
        *status = CL_SUCCESS;
    return object;
}

void *fake_refuse(cl_int error, cl_int *status)
{
    if (status != NULL)
        *status = error;
    return NULL;
}

cl_int fake_retain(void *object)
{
    if (object != NULL)
        ((FakeObject *)object)->references++;
    return CL_SUCCESS;
}

cl_int fake_release(void *object)
{
    for (FakeObject *dying = object; dying != NULL && --dying->references == 0;) {
        FakeObject *parent = dying->parent;
        if (dying->dispose != NULL)
            dying->dispose(dying);
        free(dying);
        dying = parent;
    }
    return CL_SUCCESS;
}

cl_int fake_answer(const void *value, size_t size, FAKE_INFO_PARAMETERS)
{
    if (out != NULL && room < size)
        return CL_INVALID_VALUE;
    if (out != NULL)
        memcpy(out, value, size);
    if (size_out != NULL)
        *size_out = size;
    return CL_SUCCESS;
}
