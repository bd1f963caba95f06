#include "libtrace/summary/failures.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/result-names.h"

#include <CL/cl.h>

/* Whether programs make this call to learn what there is, and have a second choice ready. */
static bool is_probe(const ClgSite *site)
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

/* A bit for each call that was the last of a process that then gave up with an error. */
static uint8_t *find_last_words(const ClgModel *model)
{
    uint8_t *calls = clg_bits_new(model->n_calls);
    g_autofree uint8_t *seen = clg_bits_new(model->n_processes);
    for (ClgIndex call = model->n_calls; call-- > 0;) {
        ClgIndex process = clg_process_of_call(model, call);
        int32_t status = model->processes[process].exit_status;
        if (!clg_bit_is_set(seen, process) && status != 0 && status != CLG_NO_VALUE)
            clg_bit_set(calls, call);
        clg_bit_set(seen, process);
    }
    return calls;
}

/* `count` is 0 if neither the call nor its command failed. */
static ClgFailure failure_of(const ClgModel *model, ClgIndex call, const uint8_t *last_words)
{
    const ClgSite *site = clg_call_site(model, call);
    ClgIndex command = clg_call_command(model, call);
    if (has_error(site) && (!is_probe(site) || clg_bit_is_set(last_words, call)))
        return (ClgFailure){.call = call, .result = site->result, .count = 1};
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
    key.words[4] = failure->of_command;
    key.words[5] = (uintptr_t)failure->name;
    return clg_keys_number(keys, key);
}

static bool any_site_has_error(const ClgModel *model)
{
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        if (has_error(&model->sites[site]))
            return true;
    }
    return false;
}

ClgFailures clg_find_failures(const ClgModel *model, uint32_t n_failed_commands)
{
    ClgFailures failures = {0};
    if (n_failed_commands == 0 && !any_site_has_error(model))
        return failures;
    g_autofree uint8_t *last_words = find_last_words(model);
    g_autoptr(GHashTable) logs = g_hash_table_new(NULL, NULL);
    for (ClgIndex i = 0; i < model->n_build_logs; i++)
        g_hash_table_insert(logs, GUINT_TO_POINTER(model->build_logs[i].call),
                            (char *)model->build_logs[i].text);
    g_autoptr(GHashTable) keys = clg_keys_new();
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgFailure failure = failure_of(model, call, last_words);
        if (failure.count == 0)
            continue;
        failures.count++;
        ClgIndex group = group_of(keys, model, &failure);
        if (group < failures.n_groups)
            failures.groups[group].count++;
        else
            group = CLG_MODEL_APPEND(&failures, groups, failure);
        if (failures.groups[group].build_log == NULL)
            failures.groups[group].build_log = g_hash_table_lookup(logs, GUINT_TO_POINTER(call));
    }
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
