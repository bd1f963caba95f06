#include "libtrace/record/recording/settings.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/base/proc-file.h"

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

static bool is_switched_on(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && *value != '\0' && strcmp(value, "0") != 0;
}

static int64_t read_time(const char *name)
{
    const char *value = getenv(name);
    int64_t ns = value != NULL && *value != '\0' ? clg_parse_duration(value) : 0;
    if (ns < 0)
        settings.bad_variable = name;
    return ns;
}

static void note_fork(void)
{
    settings.begin_ns = clg_now_ns();
}

static void read_settings(void)
{
    settings.begin_ns = clg_now_ns();
    settings.host_only = is_switched_on(CLG_HOST_ONLY_VARIABLE);
    settings.sampled = is_switched_on(CLG_SAMPLED_VARIABLE);
    settings.no_contents = is_switched_on(CLG_NO_CONTENTS_VARIABLE);
    settings.no_host_samples = is_switched_on(CLG_NO_HOST_SAMPLES_VARIABLE);
    settings.schedule =
        (ClgSchedule){read_time(CLG_DELAY_VARIABLE), read_time(CLG_DURATION_VARIABLE),
                      read_time(CLG_LAST_VARIABLE), is_switched_on(CLG_PAUSED_VARIABLE)};
    settings.record_spool = copy_variable(CLG_SPOOL_VARIABLE);
    if (settings.record_spool == NULL)
        settings.seccomp_filters = clg_count_seccomp_filters();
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
    if (clg_we_came_with_program() && clg_own_path()[0] != '\0')
        setenv(CLG_NVTX_VARIABLE, clg_own_path(), 0);
    errno = saved_errno;
}
