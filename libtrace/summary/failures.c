#include "libtrace/summary/failures.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/result-names.h"

#include <CL/cl.h>
#include <stdlib.h>

/* Whether programs commonly make this call to test for a feature, and have a fallback for its
 * error. */
static bool is_query(const ClgSite *site)
{
    switch (site->kind) {
    case CLG_CALL_CREATE_CONTEXT:
        return site->result == CL_DEVICE_NOT_FOUND || site->result == CL_DEVICE_NOT_AVAILABLE ||
               site->result == CL_INVALID_PLATFORM || site->result == CL_INVALID_DEVICE_TYPE;
    case CLG_CALL_CREATE_QUEUE:
        return site->result == CL_INVALID_QUEUE_PROPERTIES;
    case CLG_CALL_CREATE_PROGRAM:
        return site->result == CL_INVALID_BINARY; /* a stale cache */
    case CLG_CALL_CREATE_MEMORY:
        return site->result == CL_IMAGE_FORMAT_NOT_SUPPORTED;
    default:
        return g_str_has_prefix(site->function, "clGet") && site->kind != CLG_CALL_POLL;
    }
}

static bool has_error(const ClgSite *site)
{
    return site->result != CL_SUCCESS && site->result != CLG_NO_VALUE;
}

/* The last call and the last kernel launch of a process. Either may be CLG_NONE. */
typedef struct {
    ClgIndex last_call;
    ClgIndex last_launch;
} Course;

static Course *find_courses(const ClgModel *model)
{
    Course *courses = g_new(Course, model->n_processes);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        courses[i] = (Course){CLG_NONE, CLG_NONE};
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        Course *course = &courses[clg_process_of_call(model, call)];
        ClgIndex command = clg_call_command(model, call);
        course->last_call = call;
        if (command != CLG_NONE && clg_is_kernel(model, command))
            course->last_launch = call;
    }
    return courses;
}

/* `count` is 0 if the call and its command succeeded, or if it was only a query. */
static ClgFailure failure_of(const ClgModel *model, ClgIndex call, const Course *courses)
{
    const ClgSite *site = clg_call_site(model, call);
    ClgIndex command = clg_call_command(model, call);
    if (has_error(site)) {
        ClgIndex index = clg_process_of_call(model, call);
        const ClgProcess *process = &model->processes[index];
        const Course *course = &courses[index];
        bool ended_badly = clg_ended_with_error(process);
        bool gave_up = ended_badly && !process->ran_on && call == course->last_call;
        bool went_on =
            process->ran_on || (course->last_launch != CLG_NONE && course->last_launch > call);
        if (!is_query(site) || gave_up)
            return (ClgFailure){.call = call,
                                .result = site->result,
                                .count = 1,
                                .is_probe =
                                    site->kind == CLG_CALL_BUILD && went_on && !ended_badly};
    }
    if (command == CLG_NONE || model->commands[command].state != CLG_STATE_FAILED)
        return (ClgFailure){0};
    return (ClgFailure){.call = call,
                        .result = model->commands[command].error,
                        .count = 1,
                        .of_command = true,
                        .name = clg_command_shape(model, command)->name};
}

static ClgIndex group_of(GHashTable *keys, const ClgModel *model, const ClgFailure *failure)
{
    const ClgSite *site = clg_call_site(model, failure->call);
    ClgKey key = clg_key_of_place(clg_stack_own_frame(model, site->stack));
    key.words[2] = (uintptr_t)site->function;
    key.words[3] = (uint32_t)failure->result;
    key.words[4] = 2U * failure->of_command + failure->is_probe;
    key.words[5] = (uintptr_t)failure->name;
    return clg_keys_number(keys, key);
}

static bool any_has_failed(const ClgModel *model)
{
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (has_error(&model->sites[site]))
            return true;
    }
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (model->commands[command].state == CLG_STATE_FAILED)
            return true;
    }
    return false;
}

static int compare_groups(const void *first, const void *second)
{
    const ClgFailure *a = first;
    const ClgFailure *b = second;
    return a->is_probe != b->is_probe ? a->is_probe - b->is_probe
                                      : (a->call > b->call) - (a->call < b->call);
}

ClgFailures clg_find_failures(const ClgModel *model, ClgTime until_ns)
{
    ClgFailures failures = {0};
    if (!any_has_failed(model))
        return failures;
    g_autofree Course *courses = find_courses(model);
    g_autoptr(GHashTable) logs = g_hash_table_new(NULL, NULL);
    for (ClgIndex i = 0; i < model->n_build_logs; i++)
        g_hash_table_insert(logs, GUINT_TO_POINTER(model->build_logs[i].call),
                            (char *)model->build_logs[i].text);
    g_autoptr(GHashTable) keys = clg_keys_new();
    for (ClgIndex call = 0; call < model->n_calls && model->calls[call].begin_ns < until_ns;
         call++) {
        ClgFailure failure = failure_of(model, call, courses);
        if (failure.count == 0)
            continue;
        failures.count += !failure.is_probe;
        ClgIndex group = group_of(keys, model, &failure);
        if (group < failures.n_groups) {
            failures.groups[group].count++;
        } else {
            group = CLG_MODEL_APPEND(&failures, groups, failure);
            failures.n_probes += failure.is_probe;
        }
        if (failures.groups[group].build_log == NULL)
            failures.groups[group].build_log = g_hash_table_lookup(logs, GUINT_TO_POINTER(call));
    }
    if (failures.n_probes > 0)
        qsort(failures.groups, failures.n_groups, sizeof *failures.groups, compare_groups);
    return failures;
}

const char *clg_phrase_failure(const ClgModel *model, const ClgFailure *failure)
{
    const ClgSite *site = clg_call_site(model, failure->call);
    const char *what = clg_phrase("%s at %s", site->function,
                                  clg_phrase_place(clg_stack_own_frame(model, site->stack)));
    if (failure->of_command)
        what = clg_phrase(
            "the %s of %s",
            failure->name != NULL ? clg_phrase("kernel %s", failure->name) : "command", what);
    return clg_phrase(
        "%s failed%s with %s", what,
        failure->count > 1 ? clg_phrase(" %s", clg_phrase_counted(failure->count, "time")) : "",
        clg_result_name(failure->result));
}
