/* clgantt-viewer: one window in a process of its own. `clgantt view` runs it. */
#include "viewer/app/window.h"

#include "libtrace/files/libraries.h"
#include "libtrace/model/phrase.h"
#include "viewer/app/history.h"

#include <locale.h>
#include <malloc.h>
#include <stdio.h>

enum { EXIT_TROUBLE = 2 };

typedef struct {
    char **paths;
    ClgDocument *document;
    gboolean exit_if_unreadable;
    char *failure;
} Launch;

static void set_theme(GSimpleAction *action, GVariant *state, G_GNUC_UNUSED void *data)
{
    const char *theme = g_variant_get_string(state, NULL);
    AdwColorScheme scheme = strcmp(theme, "dark") == 0    ? ADW_COLOR_SCHEME_FORCE_DARK
                            : strcmp(theme, "light") == 0 ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                          : ADW_COLOR_SCHEME_DEFAULT;
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(), scheme);
    g_simple_action_set_state(action, state);
    clg_history_set_style(theme);
}

static void show_about(G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter,
                       void *application)
{
    adw_show_about_window(gtk_application_get_active_window(application), "application-name",
                          "clgantt", "application-icon", CLG_APPLICATION_NAME, "version",
                          PACKAGE_VERSION, "license-type", GTK_LICENSE_MIT_X11, NULL);
}

static gboolean unrealize_if_hidden(void *popover)
{
    if (!gtk_widget_get_visible(popover))
        gtk_widget_unrealize(popover);
    return G_SOURCE_REMOVE;
}

/* On X11, GTK 4.8 can go on making up motions of the pointer over a menu that a key has closed, and
 * then loses the next click. That ends with the menu's surface. */
static gboolean drop_surface(G_GNUC_UNUSED GSignalInvocationHint *hint, G_GNUC_UNUSED guint count,
                             const GValue *arguments, G_GNUC_UNUSED void *data)
{
    g_idle_add_full(G_PRIORITY_HIGH, unrealize_if_hidden, g_value_dup_object(arguments),
                    g_object_unref);
    return TRUE;
}

static void activate(GtkApplication *application, Launch *launch)
{
    static const GActionEntry actions[] = {
        {.name = "theme", .parameter_type = "s", .state = "'system'", .change_state = set_theme},
        {.name = "about", .activate = show_about},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                    application);
    g_autofree char *style = clg_history_style();
    if (style != NULL)
        g_action_group_change_action_state(G_ACTION_GROUP(application), "theme",
                                           g_variant_new_string(style));
    g_type_class_ref(GTK_TYPE_POPOVER);
    g_signal_add_emission_hook(g_signal_lookup("closed", GTK_TYPE_POPOVER), 0, drop_surface, NULL,
                               NULL);
    gtk_window_set_default_icon_name(CLG_APPLICATION_NAME);
    gtk_window_present(GTK_WINDOW(clg_window_new(
        application, launch->document,
        launch->exit_if_unreadable && launch->paths != NULL ? &launch->failure : NULL)));
}

/* Runs before each turn of the main loop. Widgets copy their texts, so no phrase is in use then. */
static gboolean forget_phrases(G_GNUC_UNUSED GSource *source, int *timeout_ms)
{
    if (g_main_depth() == 0)
        clg_phrase_clear_scratch();
    *timeout_ms = -1;
    return FALSE;
}

static int fail(const char *message)
{
    fprintf(stderr, "clgantt: %s\n", message);
    return EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    /* Any thread of GLib's pool may get the next reading of a job. With a heap for each, every one
     * would come to keep the memory of a whole reading. */
    mallopt(M_ARENA_MAX, 1);
    setlocale(LC_ALL, "");
    gtk_disable_setlocale(); /* it would do so again while another thread runs */
    Launch launch = {0};
    const GOptionEntry options[] = {
        {"exit-if-unreadable", 0, 0, G_OPTION_ARG_NONE, &launch.exit_if_unreadable,
         "Report an unreadable trace on standard error, not in the window", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &launch.paths, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE [SECOND]]");
    g_option_context_add_main_entries(context, options, NULL);
    g_option_context_add_main_entries(context, clg_library_options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return fail(error->message);
    g_set_prgname(CLG_APPLICATION_NAME);
    g_set_application_name("clgantt");
    /* The trace loads while GTK starts. */
    g_autoptr(ClgDocument) document = launch.document = g_object_new(CLG_TYPE_DOCUMENT, NULL);
    if (launch.paths != NULL)
        clg_document_open(document, launch.paths[0], launch.paths[1]);
    if (!gtk_init_check())
        return fail("cannot open a display; 'clgantt render FILE -o OUT.png' needs none");

    g_autoptr(AdwApplication) application =
        adw_application_new(CLG_APPLICATION_NAME, G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "activate", G_CALLBACK(activate), &launch);
    static GSourceFuncs forgetting = {.prepare = forget_phrases};
    g_autoptr(GSource) each_turn = g_source_new(&forgetting, sizeof(GSource));
    g_source_set_priority(each_turn, G_PRIORITY_HIGH);
    g_source_attach(each_turn, NULL);
    int status = g_application_run(G_APPLICATION(application), 1, argv);
    if (launch.failure != NULL)
        status = fail(launch.failure);
    g_free(launch.failure);
    g_strfreev(launch.paths);
    return status;
}
