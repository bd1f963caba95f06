/* The methods that change how objects are made. */
#include "cli/try/methods.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/phrase.h"

#include <string.h>

enum { READ_WRITE = 1 << 0, USE_HOST_PTR = 1 << 3, COPY_HOST_PTR = 1 << 5 }; /* cl_mem_flags */

/* The remedy names the enqueues, and the patch belongs where their buffers are made. */
void clg_warm_up_buffers(const ClgRemedyGroup *group)
{
    const ClgModel *model = group->model;
    g_autofree bool *is_used = g_new0(bool, model->n_memories + 1);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        uint32_t n_uses = 0;
        const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
        for (uint32_t i = 0; i < n_uses && group->choices[model->commands[command].call]; i++)
            is_used[uses[i].memory] = true;
    }
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex memory = model->calls[call].object;
        group->choices[call] = clg_call_site(model, call)->kind == CLG_CALL_CREATE_MEMORY &&
                               memory != CLG_NONE && is_used[memory];
    }
    clg_group_patch(
        group, (ClgPatch){.kind = CLG_PATCH_WARM_UP_BUFFER},
        "Move the buffers made at %s to the device beforehand, with clEnqueueMigrateMemObjects "
        "and clFinish.");
}

/* A buffer's description names the access that is implied, which a change of other flags leaves. */
static const char *phrase_flags(uint64_t flags)
{
    const char *words = clg_phrase_take(clg_describe_memory_flags(flags));
    const char *implied = "READ_WRITE | ";
    return !(flags & READ_WRITE) && g_str_has_prefix(words, implied) ? words + strlen(implied)
                                                                     : words;
}

void clg_change_buffer_flags(const ClgRemedyGroup *group)
{
    uint64_t added = group->remedy->added_flags;
    uint64_t removed = group->remedy->removed_flags;
    if (removed & USE_HOST_PTR) {
        added |= COPY_HOST_PTR;
        group->experiment->doubt = "the host may use the buffers' arrays with no command";
    }
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_BUFFER_FLAGS, .values = {added, removed}},
                    clg_phrase("Make the buffers at %%s with CL_MEM_%s in place of CL_MEM_%s.",
                               phrase_flags(added), phrase_flags(removed)));
}

static bool makes_object(ClgCallKind kind)
{
    return kind == CLG_CALL_CREATE_CONTEXT || kind == CLG_CALL_CREATE_QUEUE ||
           kind == CLG_CALL_CREATE_PROGRAM || kind == CLG_CALL_BUILD ||
           kind == CLG_CALL_CREATE_KERNEL || kind == CLG_CALL_CREATE_MEMORY;
}

/* Every call on a line takes part, whoever calls that line, since the first makes the object that
 * is kept. Programs of one source are kept apart by what they are then built with. */
void clg_reuse_objects(const ClgRemedyGroup *group)
{
    static const struct {
        ClgCallKind named;
        const char *sentence;
    } words[] = {
        [CLG_REMEDY_REUSE_PROGRAM] = {CLG_CALL_BUILD, "Build the program at %s once, and keep it."},
        [CLG_REMEDY_REUSE_KERNEL] = {CLG_CALL_CREATE_KERNEL,
                                     "Make the kernel at %s once, and keep it."},
        [CLG_REMEDY_REUSE_QUEUE] = {CLG_CALL_CREATE_QUEUE,
                                    "Make the queue at %s once, and keep it."},
        [CLG_REMEDY_REUSE_CONTEXT] = {CLG_CALL_CREATE_CONTEXT,
                                      "Make the context at %s once, and keep it with its queues, "
                                      "programs and kernels."},
        [CLG_REMEDY_REUSE_BUFFER] = {CLG_CALL_CREATE_MEMORY,
                                     "Keep the buffers made at %s, and use them again."},
        [CLG_REMEDY_REFILL_BUFFER] =
            {CLG_CALL_CREATE_MEMORY,
             "Keep the buffers made at %s, and write the new data into them."},
    };
    const ClgModel *model = group->model;
    g_autoptr(GHashTable) places = clg_keys_new();
    g_autofree ClgIndex *place_of = g_new(ClgIndex, model->n_sites);
    for (ClgIndex site = 0; site < model->n_sites; site++)
        place_of[site] = clg_keys_number(places, clg_key_of_site(model, &model->sites[site]));
    g_autofree bool *is_patched = g_new0(bool, model->n_sites);
    g_autofree uint8_t *named = g_new0(uint8_t, model->n_calls);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgCallKind kind = clg_call_site(model, call)->kind;
        is_patched[place_of[model->calls[call].site]] |= group->choices[call] && makes_object(kind);
        named[call] = group->choices[call] && kind == words[group->remedy->kind].named;
    }
    g_autofree uint8_t *next_builds = g_new0(uint8_t, model->n_threads);
    for (ClgIndex call = model->n_calls; call-- > 0;) {
        const ClgSite *site = clg_call_site(model, call);
        if (site->kind == CLG_CALL_BUILD)
            next_builds[site->thread] = (uint8_t)(model->calls[call].object % UINT8_MAX);
        uint8_t variant = site->kind == CLG_CALL_CREATE_PROGRAM ? next_builds[site->thread] : 0;
        group->choices[call] = is_patched[place_of[model->calls[call].site]] ? variant + 1 : 0;
    }
    clg_group_patch(group, (ClgPatch){.kind = CLG_PATCH_REUSE}, NULL);
    clg_experiment_describe(group->experiment, model, words[group->remedy->kind].sentence, named);
}

/* A program is taken to be made for the next build of its thread. Kernels from a binary may start
 * or run otherwise, so the whole run is timed. */
void clg_keep_binaries(const ClgRemedyGroup *group)
{
    const ClgModel *model = group->model;
    g_autofree uint8_t *builds = g_new0(uint8_t, model->n_calls);
    g_autofree uint8_t *makers = g_new0(uint8_t, model->n_calls);
    g_autofree ClgIndex *next_builds = clg_indexes_new(model->n_threads);
    for (ClgIndex call = model->n_calls; call-- > 0;) {
        const ClgSite *site = clg_call_site(model, call);
        ClgIndex *build = &next_builds[site->thread];
        if (strcmp(site->function, "clBuildProgram") == 0)
            *build = call;
        else if (strcmp(site->function, "clCreateProgramWithSource") == 0 && *build != CLG_NONE &&
                 group->choices[*build])
            makers[call] = builds[*build] = 1;
    }
    if (memchr(makers, 1, model->n_calls) == NULL) {
        clg_group_refuse(group,
                         "Only a program that is built from source in one step can be kept.");
        return;
    }
    ClgExperiment *experiment = group->experiment;
    experiment->lacks_stretch = true;
    experiment->misfit =
        "No saved binary fits: the context has several devices, or the source differs from run to "
        "run. That also defeats the driver's cache, so look for a value in it that changes.";
    clg_experiment_patch(experiment, model, (ClgPatch){.kind = CLG_PATCH_KEEP_BINARY}, makers,
                         true);
    clg_experiment_patch(experiment, model, (ClgPatch){.kind = CLG_PATCH_KEEP_BINARY}, builds,
                         true);
    clg_experiment_describe(
        experiment, model,
        "Save the binary of the program that is built at %s. In later runs, load it with "
        "clCreateProgramWithBinary, unless the source, the options or the driver have changed.",
        builds);
}

/* The group's calls are the launches. */
void clg_optimize_builds(const ClgRemedyGroup *group)
{
    const ClgModel *model = group->model;
    g_autofree bool *is_used = g_new0(bool, model->n_builds);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (group->choices[call])
            is_used[clg_command_shape(model, model->calls[call].object)->build] = true;
        group->choices[call] = 0;
    }
    for (ClgIndex build = 0; build < model->n_builds; build++) {
        if (is_used[build])
            clg_choose_build(model, build, group->choices);
    }
    clg_group_patch(
        group,
        (ClgPatch){.kind = CLG_PATCH_BUILD_OPTIONS, .values = {true}, .text = CLG_NO_OPTIMIZATION},
        "Build without " CLG_NO_OPTIMIZATION " at %s.");
}
