#include "viewer/app/recording.h"

#include "libtrace/model/describe.h"
#include "libtrace/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <pty.h>

enum { MOST_OUTPUT = 1 << 15, LONGEST_LINE = 400, OUTPUT_PERIOD_MS = 200, SIGNAL_STATUS = 128 };

struct _ClgRecording {
    GObject parent;
    ClgRecipe *recipe;
    char *path;
    pid_t group;
    int status;
    bool is_ending;
    int terminal;
    GString *output;
    unsigned reader;
    unsigned announcement;
};

G_DEFINE_FINAL_TYPE(ClgRecording, clg_recording, G_TYPE_OBJECT)

static void announce(void *data)
{
    CLG_RECORDING(data)->announcement = 0;
    g_signal_emit_by_name(data, "changed");
}

static ssize_t read_output(ClgRecording *self)
{
    char bytes[MOST_OUTPUT];
    ssize_t length = read(self->terminal, bytes, sizeof bytes);
    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] != '\0')
            g_string_append_c(self->output, bytes[i]);
    }
    if (self->output->len > MOST_OUTPUT)
        g_string_erase(self->output, 0, (gssize)self->output->len - MOST_OUTPUT);
    return length;
}

static gboolean on_output(G_GNUC_UNUSED int terminal, G_GNUC_UNUSED GIOCondition condition,
                          void *data)
{
    ClgRecording *self = data;
    ssize_t length = read_output(self);
    if (length == 0 || (length < 0 && errno != EAGAIN)) {
        self->reader = 0;
        return G_SOURCE_REMOVE;
    }
    if (self->announcement == 0)
        self->announcement = g_timeout_add_once(OUTPUT_PERIOD_MS, announce, self);
    return G_SOURCE_CONTINUE;
}

static void on_end(GObject *object, GAsyncResult *result, void *data)
{
    g_autoptr(ClgRecording) self = data;
    GSubprocess *process = G_SUBPROCESS(object);
    g_subprocess_wait_finish(process, result, NULL);
    self->status = g_subprocess_get_if_exited(process)
                       ? g_subprocess_get_exit_status(process)
                       : SIGNAL_STATUS + g_subprocess_get_term_sig(process);
    read_output(self);
    g_signal_emit_by_name(self, "changed");
}

static char *choose_name(const char *folder)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    for (int later_s = 0;; later_s++) {
        g_autoptr(GDateTime) time = g_date_time_add_seconds(now, later_s);
        g_autofree char *name = g_date_time_format(time, "clgantt-%Y%m%d-%H%M%S.db");
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&name);
    }
}

static void leave_session(G_GNUC_UNUSED void *data)
{
    setsid();
}

ClgRecording *clg_recording_start(const ClgRecipe *recipe, GError **error)
{
    g_autoptr(ClgRecording) self = g_object_new(clg_recording_get_type(), NULL);
    int far_end = -1;
    if (openpty(&self->terminal, &far_end, NULL, NULL, NULL) != 0) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot open a terminal: %s",
                    g_strerror(errno));
        return NULL;
    }
    fcntl(self->terminal, F_SETFL, O_NONBLOCK);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_take_stdout_fd(launcher, far_end);
    g_subprocess_launcher_set_cwd(launcher, recipe->folder);
    g_subprocess_launcher_setenv(launcher, "TERM", "dumb", TRUE);
    g_subprocess_launcher_set_child_setup(launcher, leave_session, NULL, NULL);
    g_autofree char *name = choose_name(recipe->folder);
    g_auto(GStrv) words = clg_recipe_words(recipe, name);
    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error);
    if (process == NULL)
        return NULL;
    const char *pid = g_subprocess_get_identifier(process);
    self->group = pid != NULL ? (pid_t)g_ascii_strtoll(pid, NULL, 10) : 0;
    self->recipe = clg_recipe_copy(recipe);
    self->path = g_build_filename(recipe->folder, name, NULL);
    self->reader =
        g_unix_fd_add_full(G_PRIORITY_DEFAULT_IDLE, self->terminal, G_IO_IN, on_output, self, NULL);
    g_subprocess_wait_async(process, NULL, on_end, g_object_ref(self));
    return g_steal_pointer(&self);
}

const ClgRecipe *clg_recording_get_recipe(ClgRecording *self)
{
    return self->recipe;
}

const char *clg_recording_get_path(ClgRecording *self)
{
    return self->path;
}

/* Of a line that was written over, as by a progress bar, the last state counts. */
char *clg_recording_get_output(ClgRecording *self)
{
    g_autoptr(GRegex) escapes = g_regex_new("\\e\\[[0-?]*[ -/]*[@-~]", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain =
        g_regex_replace_literal(escapes, self->output->str, -1, 0, "", 0, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(plain), "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        const char *restart = strrchr(g_strchomp(g_strdelimit(*line, "\t", ' ')), '\r');
        g_autofree char *shown = g_strndup(restart != NULL ? restart + 1 : *line, LONGEST_LINE);
        g_free(*line);
        *line = clg_describe_printable(shown);
    }
    return g_strjoinv("\n", lines);
}

int clg_recording_get_status(ClgRecording *self)
{
    return self->status;
}

void clg_recording_let_go(ClgRecording *self)
{
    g_clear_handle_id(&self->reader, g_source_remove);
    fcntl(self->terminal, F_SETFL, 0);
    g_spawn_async_with_fds("/", (char *[]){(char[]){"cat"}, NULL}, NULL,
                           G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                               G_SPAWN_STDERR_TO_DEV_NULL,
                           leave_session, NULL, NULL, self->terminal, -1, -1, NULL);
    close(self->terminal);
    self->terminal = -1;
}

/* A kill takes `record` too; the trace is then recovered from its spool. */
void clg_recording_end(ClgRecording *self)
{
    if (self->status < 0 && self->group > 0)
        kill(-self->group, self->is_ending              ? SIGKILL
                           : self->recipe->rule != NULL ? SIGINT
                                                        : SIGTERM);
    self->is_ending = true;
    g_signal_emit_by_name(self, "changed");
}

bool clg_recording_is_ending(ClgRecording *self)
{
    return self->is_ending;
}

static void clg_recording_finalize(GObject *object)
{
    ClgRecording *self = CLG_RECORDING(object);
    g_clear_handle_id(&self->reader, g_source_remove);
    g_clear_handle_id(&self->announcement, g_source_remove);
    if (self->terminal >= 0)
        close(self->terminal);
    g_clear_pointer(&self->recipe, clg_recipe_free);
    g_string_free(self->output, TRUE);
    g_free(self->path);
    G_OBJECT_CLASS(clg_recording_parent_class)->finalize(object);
}

static void clg_recording_class_init(ClgRecordingClass *class)
{
    G_OBJECT_CLASS(class)->finalize = clg_recording_finalize;
    g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void clg_recording_init(ClgRecording *self)
{
    self->status = self->terminal = -1;
    self->output = g_string_new(NULL);
}
