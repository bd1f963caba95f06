/* Recording from the window, and the actions on a running job. */
#include "viewer/app/window-private.h"

#include "libtrace/model/describe.h"
#include "viewer/app/history.h"
#include "viewer/app/record-dialog.h"

bool clg_window_is_running(ClgWindow *self)
{
    return self->recording != NULL && clg_recording_get_status(self->recording) < 0;
}

/* The later of two. */
static const ClgTrace *latest_trace(ClgWindow *self)
{
    const ClgLanes *second = self->timeline->runs[CLG_RUN_SECOND].lanes;
    return (second != NULL ? second : clg_document_lanes(self->document))->trace;
}

static void on_recording_changed(ClgWindow *self)
{
    const char *path = clg_recording_get_path(self->recording);
    clg_window_update_record_actions(self);
    if (clg_window_is_running(self))
        return;
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        clg_history_add_trace(path);
        clg_window_list_recent_traces(self);
        return;
    }
    clg_job_bar_open_output(self->job_bar);
    if (g_strcmp0(path, clg_document_get_job_path(self->document)) == 0) {
        self->idle_page = "no-trace";
        clg_document_forget_job(self->document);
        clg_document_cancel_opening(self->document);
        if (self->baseline != NULL)
            clg_document_open(self->document, self->baseline, NULL);
    }
}

bool clg_window_launch(ClgWindow *self, const ClgRecipe *recipe, const char *baseline,
                       GCallback on_changed)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ClgRecording) recording = clg_recording_start(recipe, &error);
    if (recording == NULL) {
        clg_window_say(self, error->message);
        return false;
    }
    clg_history_add_recipe(recipe);
    g_set_object(&self->recording, recording);
    g_free(self->baseline);
    self->baseline = g_strdup(baseline);
    self->failure = NULL;
    g_signal_connect_object(recording, "changed", on_changed, self, G_CONNECT_SWAPPED);
    clg_job_bar_set_recording(self->job_bar, recording);
    clg_window_update_record_actions(self);
    return true;
}

static void start(ClgWindow *self, const ClgRecipe *recipe, const char *earlier_path)
{
    if (!clg_window_launch(self, recipe, earlier_path, G_CALLBACK(on_recording_changed)))
        return;
    const char *path = clg_recording_get_path(self->recording);
    g_autofree char *name = g_filename_display_basename(path);
    clg_window_set_titles(self, name, recipe->command);
    clg_document_follow(self->document, path, earlier_path);
}

static void start_alone(ClgWindow *self, const ClgRecipe *recipe)
{
    start(self, recipe, NULL);
}

static void start_to_compare(ClgWindow *self, const ClgRecipe *recipe)
{
    start(self, recipe,
          clg_document_lanes(self->document) != NULL ? latest_trace(self)->path : NULL);
}

static void ask(ClgWindow *self, const ClgRecipe *recipe, bool is_from_trace, GCallback accept)
{
    GtkWindow *dialog = self->record_dialog =
        clg_record_dialog_new(GTK_WINDOW(self), recipe, is_from_trace);
    g_object_add_weak_pointer(G_OBJECT(dialog), (void **)&self->record_dialog);
    g_signal_connect_swapped(dialog, "accepted", accept, self);
    gtk_window_present(dialog);
}

static void record(ClgWindow *self)
{
    g_autoptr(GPtrArray) recent = clg_history_recipes();
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(ClgRecipe) blank = clg_recipe_new("", folder);
    ask(self, recent->len > 0 ? recent->pdata[0] : blank, false, G_CALLBACK(start_alone));
}

static ClgRecipe *guess_recipe(const ClgTrace *trace)
{
    const ClgProcess *process = &trace->model->processes[0];
    g_autofree char *command = clg_describe_printable(process->command_line);
    g_autofree char *path = g_canonicalize_filename(trace->path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    ClgRecipe *recipe = clg_recipe_new(command, folder);
    *clg_recipe_value(recipe, "sampled") = process->sampled ? g_strdup("") : NULL;
    *clg_recipe_value(recipe, "host-only") = process->host_only ? g_strdup("") : NULL;
    return recipe;
}

/* Only what was typed or confirmed in this window runs without a question. */
void clg_window_run_again(ClgWindow *self, const char *rule,
                          void (*run)(ClgWindow *, const ClgRecipe *))
{
    const ClgTrace *trace =
        rule != NULL ? clg_document_lanes(self->document)->trace : latest_trace(self);
    bool is_ours = self->recording != NULL &&
                   (strcmp(trace->path, clg_recording_get_path(self->recording)) == 0 ||
                    g_strcmp0(trace->path, self->baseline) == 0);
    g_autoptr(ClgRecipe) recipe =
        is_ours ? clg_recipe_copy(clg_recording_get_recipe(self->recording)) : guess_recipe(trace);
    bool is_confirmed = is_ours && (rule == NULL || recipe->rule != NULL);
    g_free(recipe->rule);
    recipe->rule = g_strdup(rule);
    if (is_confirmed)
        run(self, recipe);
    else
        ask(self, recipe, !is_ours, G_CALLBACK(run));
}

static void record_again(ClgWindow *self)
{
    clg_window_run_again(self, NULL, start_to_compare);
}

static void control(ClgWindow *self)
{
    g_autoptr(GError) error = NULL;
    if (!clg_job_bar_switch(self->job_bar, &error))
        clg_window_say(self, error->message);
}

static void end_program(ClgWindow *self)
{
    clg_recording_end(self->recording);
}

static void load_job(ClgWindow *self)
{
    clg_document_load_job(self->document);
}

static void set_following(ClgWindow *self, GVariant *state)
{
    clg_document_set_following(self->document, g_variant_get_boolean(state));
}

static void destroy(void *window)
{
    gtk_window_destroy(window);
}

/* The dialog must be gone before its parent. */
static void on_close_response(ClgWindow *self, const char *response)
{
    if (strcmp(response, "cancel") == 0)
        return;
    clg_recording_let_go(self->recording);
    if (strcmp(response, "end") == 0)
        clg_recording_end(self->recording);
    g_idle_add_once(destroy, self);
}

static gboolean ask_before_closing(ClgWindow *self)
{
    if (!clg_window_is_running(self))
        return FALSE;
    GtkWidget *dialog = adw_message_dialog_new(
        GTK_WINDOW(self), "The Program Still Runs",
        "Its trace is written when it ends. If it runs on, what it prints is lost.");
    adw_message_dialog_add_responses(ADW_MESSAGE_DIALOG(dialog), "cancel", "_Cancel", "leave",
                                     "_Let It Run", "end", "_End It", NULL);
    adw_message_dialog_set_close_response(ADW_MESSAGE_DIALOG(dialog), "cancel");
    g_signal_connect_swapped(dialog, "response", G_CALLBACK(on_close_response), self);
    gtk_window_present(GTK_WINDOW(dialog));
    return TRUE;
}

void clg_window_add_record_actions(ClgWindow *self)
{
    clg_window_add_action(self, "record", G_CALLBACK(record));
    clg_window_add_action(self, "record-again", G_CALLBACK(record_again));
    clg_window_add_action(self, "control", G_CALLBACK(control));
    clg_window_add_action(self, "end-program", G_CALLBACK(end_program));
    clg_window_add_action(self, "load-job", G_CALLBACK(load_job));
    g_autoptr(GSimpleAction) follow =
        g_simple_action_new_stateful("follow", NULL, g_variant_new_boolean(FALSE));
    g_signal_connect_swapped(follow, "change-state", G_CALLBACK(set_following), self);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(follow));
    g_signal_connect(self, "close-request", G_CALLBACK(ask_before_closing), NULL);
}

void clg_window_update_record_actions(ClgWindow *self)
{
    ClgJobState state = clg_document_get_job_state(self->document);
    g_simple_action_set_state(clg_window_action(self, "follow"),
                              g_variant_new_boolean(state == CLG_JOB_FOLLOWED));
    g_simple_action_set_enabled(clg_window_action(self, "record"), !clg_window_is_running(self));
    g_simple_action_set_enabled(clg_window_action(self, "record-again"),
                                !clg_window_is_running(self) &&
                                    clg_document_lanes(self->document) != NULL);
    g_simple_action_set_enabled(clg_window_action(self, "try"),
                                !clg_window_is_running(self) &&
                                    clg_document_lanes(self->document) != NULL);
    g_simple_action_set_enabled(clg_window_action(self, "end-program"),
                                clg_window_is_running(self));
}
