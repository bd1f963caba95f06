#include "libtrace/record/recording/settings.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/base/proc-file.h"
#include "libtrace/spool/admission.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ClgSettings settings;

static char *copy_variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && *value != '\0' ? strdup(value) : NULL;
}

static void note_fork(void)
{
    settings.was_forked = true;
    settings.begin_ns = clg_now_ns();
}

static void read_settings(void)
{
    settings.begin_ns = clg_now_ns();
    settings.host_only = clg_variable_is_on(CLG_HOST_ONLY_VARIABLE);
    settings.sampled = clg_variable_is_on(CLG_SAMPLED_VARIABLE);
    settings.no_contents = clg_variable_is_on(CLG_NO_CONTENTS_VARIABLE);
    settings.no_host_samples = clg_variable_is_on(CLG_NO_HOST_SAMPLES_VARIABLE);
    clg_schedule_parse((ClgScheduleOptions){0}, &settings.schedule, &settings.refusal);
    settings.record_spool = copy_variable(CLG_SPOOL_VARIABLE);
    if (settings.record_spool == NULL)
        settings.seccomp_filters = clg_count_seccomp_filters();
    settings.sampler = clg_sampler_to_admit();
    settings.output = copy_variable(CLG_OUTPUT_VARIABLE);
    if (getcwd(settings.folder, sizeof settings.folder) == NULL)
        strcpy(settings.folder, ".");
    settings.sees_departures = clg_is_our_code(clg_real_dlsym(RTLD_DEFAULT, "_Exit"));
    pthread_atfork(NULL, NULL, note_fork);
}

const ClgSettings *clg_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

/* The environment is changed only before the program runs: later, its threads may be reading it. */
__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    clg_settings();
    bool is_early = clg_we_came_with_program();
    if (is_early)
        clg_admit_sampler(settings.sampler);
    if (is_early && clg_own_path()[0] != '\0')
        setenv(CLG_NVTX_VARIABLE, clg_own_path(), 0);
    errno = saved_errno;
}
