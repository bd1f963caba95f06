/* Try and Examine. Both run `clgantt try`, and open its trace in place of the one on show. */
#include "viewer/app/window-private.h"

#include "libtrace/summary/trial-words.h"

/* Any rule about kernels has them all examined. This one also confirms a better local size. */
#define EXAMINING_RULE "work-group-shape"

static void on_trial_changed(ClgWindow *self)
{
    const char *path = clg_recording_get_path(self->recording);
    clg_window_update_record_actions(self);
    if (clg_window_is_running(self) || self->awaits_trial)
        return;
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        clg_job_bar_open_output(self->job_bar);
        return;
    }
    self->awaits_trial = true;
    clg_document_open(self->document, path, NULL);
}

static void start_trial(ClgWindow *self, const ClgRecipe *recipe)
{
    self->awaits_trial = false;
    clg_window_launch(self, recipe, clg_document_lanes(self->document)->trace->path,
                      G_CALLBACK(on_trial_changed));
}

static const char *phrase_outcome(const ClgModel *model, const char *rule)
{
    const ClgTrial *best = NULL;
    for (const ClgTrial *trial = model->trials; trial < model->trials + model->n_trials; trial++) {
        if (best == NULL || trial->outcome < best->outcome)
            best = trial;
    }
    return clg_phrase("%s: %s", clg_rule_title(rule),
                      best != NULL ? clg_phrase_trial(best) : "this run had nothing to change");
}

static void present_trial(ClgWindow *self)
{
    const ClgTrace *trace = clg_document_lanes(self->document)->trace;
    if (!self->awaits_trial || strcmp(trace->path, clg_recording_get_path(self->recording)) != 0)
        return;
    g_autofree char *kernel = g_steal_pointer(&self->wanted_kernel);
    if (kernel == NULL)
        clg_window_say(
            self, phrase_outcome(trace->model, clg_recording_get_recipe(self->recording)->rule));
    else if (clg_kernel_panel_show(self->kernel, kernel))
        clg_window_show_panel(self, "kernel");
    else
        clg_window_say(self, clg_phrase("%s took too little of this run to be examined",
                                        clg_phrase_name(kernel)));
}

static void try_rule(G_GNUC_UNUSED GSimpleAction *action, GVariant *rule, void *data)
{
    ClgWindow *self = data;
    g_clear_pointer(&self->wanted_kernel, g_free);
    clg_window_run_again(self, g_variant_get_string(rule, NULL), start_trial);
}

static void examine(G_GNUC_UNUSED GSimpleAction *action, GVariant *name, void *data)
{
    ClgWindow *self = data;
    if (clg_document_lanes(self->document) == NULL)
        return;
    if (clg_kernel_panel_show(self->kernel, g_variant_get_string(name, NULL))) {
        clg_window_show_panel(self, "kernel");
    } else if (clg_window_is_running(self)) {
        clg_window_say(self, "The program still runs");
    } else {
        g_free(self->wanted_kernel);
        self->wanted_kernel = g_variant_dup_string(name, NULL);
        clg_window_run_again(self, EXAMINING_RULE, start_trial);
    }
}

void clg_window_add_try_actions(ClgWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "try", .activate = try_rule, .parameter_type = "s"},
        {.name = "examine", .activate = examine, .parameter_type = "s"},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
    clg_document_listen(self->document, "opened", present_trial, self);
}
