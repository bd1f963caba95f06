/* clgantt-render: draws traces to a picture, without a display. `clgantt render` runs it. */
#include "libtrace/files/libraries.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/quantity.h"
#include "libtrace/summary/selection.h"
#include "viewer/render/options.h"
#include "viewer/timeline/picture.h"
#include "viewer/timeline/select.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_WIDTH = 1600,
    LEAST_SIZE = 200,
    MOST_PIXELS = 16384, /* along either side */
    MOST_SCALE = 4,
    EXIT_TROUBLE = 2,
};

typedef struct {
    guint64 width, height; /* the height is 0 to fit the lanes */
    guint64 scale;
    ClgSelection part;
    bool dark;
} Request;

static const ClgRenderOptions *const options = &clg_render_options;

static bool refuse(GError **error, const char *option, const char *value, const char *expected)
{
    g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "--%s takes %s, not '%s'", option, expected,
                value);
    return false;
}

static bool parse_size(Request *request, GError **error)
{
    guint64 most = MOST_PIXELS / request->scale;
    if (options->size == NULL)
        return true;
    g_autofree char *folded = g_strstrip(clg_quantity_fold(options->size));
    g_auto(GStrv) sides = g_regex_split_simple("\\s*[x×]\\s*", folded, 0, 0);
    unsigned count = g_strv_length(sides);
    if (count >= 1 && count <= 2 &&
        g_ascii_string_to_unsigned(sides[0], 10, LEAST_SIZE, most, &request->width, NULL) &&
        (count == 1 ||
         g_ascii_string_to_unsigned(sides[1], 10, LEAST_SIZE, most, &request->height, NULL)))
        return true;
    g_autofree char *expected =
        g_strdup_printf("WIDTH or WIDTHxHEIGHT, each from %d to %d", LEAST_SIZE, (int)most);
    return refuse(error, "size", options->size, expected);
}

static bool parse_request(Request *request, GError **error)
{
    *request = (Request){.width = DEFAULT_WIDTH, .scale = 1};
    if (options->output == NULL) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE,
                    "render needs -o OUT.png, OUT.svg or OUT.pdf");
        return false;
    }
    if (options->scale != NULL &&
        !g_ascii_string_to_unsigned(options->scale, 10, 1, MOST_SCALE, &request->scale, NULL))
        return refuse(error, "scale", options->scale, "1, 2, 3 or 4");
    request->dark = options->theme != NULL && g_ascii_strcasecmp(options->theme, "dark") == 0;
    if (options->theme != NULL && !request->dark &&
        g_ascii_strcasecmp(options->theme, "light") != 0)
        return refuse(error, "theme", options->theme, "light or dark");
    return clg_picture_check_name(options->output, error) && parse_size(request, error) &&
           clg_selection_parse(&request->part, options->from, options->to, options->range, error);
}

static const ClgFinding *find_finding(const ClgTrace *trace, const char *name, GError **error)
{
    const ClgAnalysis *analysis = trace->part->analysis;
    guint64 number = 0;
    g_ascii_string_to_unsigned(name, 10, 1, G_MAXUINT32, &number, NULL);
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        if (i + 1 == number || g_ascii_strcasecmp(analysis->ranking[i]->rule, name) == 0)
            return analysis->ranking[i];
    }
    g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "%s has no finding '%s'; it has %u in all",
                trace->path, name, clg_analysis_count_ranked(analysis));
    return NULL;
}

static void show_run(ClgTimeline *timeline, ClgRunId id, ClgTrace *trace, const ClgFinding *fixed)
{
    g_autoptr(ClgLanes) lanes = clg_lanes_new(trace, fixed);
    clg_timeline_set_run(timeline, id, lanes);
}

/* Loads a trace, narrowed to a part of it. */
static ClgTrace *load(const char *path, const ClgTrace *like, ClgSelection part, GError **error)
{
    g_autoptr(ClgTrace) trace = clg_trace_load(path, like, NULL, error);
    g_auto(ClgTimeWindow) window = CLG_WHOLE_TRACE;
    if (trace == NULL || !clg_selection_find(part, trace->recorded, path, &window, error))
        return NULL;
    if (trace->is_live)
        fprintf(stderr, "clgantt: %s is still being recorded; this is %s of it, up to %s\n",
                trace->title, clg_phrase_time(trace->model->end_ns),
                clg_phrase_end_by_clock(trace->model));
    return window.n_spans > 0 ? clg_trace_narrow(trace, window, NULL) : g_steal_pointer(&trace);
}

static bool render(char **paths, GError **error)
{
    Request request;
    if (!parse_request(&request, error))
        return false;
    g_autoptr(ClgTrace) trace = load(paths[0], NULL, request.part, error);
    if (trace == NULL)
        return false;
    const ClgFinding *finding = NULL;
    if (options->finding == NULL && options->what_if && trace->part->analysis->n_findings > 0) {
        finding = &trace->part->analysis->findings[0];
    } else if (options->finding != NULL || options->what_if) {
        finding = find_finding(trace, options->finding != NULL ? options->finding : "1", error);
        if (finding == NULL)
            return false;
        if (options->what_if && finding->is_lead)
            return clg_refuse_usage(
                error, "--what-if needs a finding; %s is a lead, whose gain cannot be predicted",
                finding->rule);
    }
    g_autoptr(ClgTimeline) timeline = clg_timeline_new();
    timeline->dark = request.dark;
    timeline->highlights[CLG_HIGHLIGHT_CRITICAL_PATH] = options->critical_path;
    show_run(timeline, CLG_RUN_FIRST, trace, NULL);
    if (options->what_if)
        show_run(timeline, CLG_RUN_WHAT_IF, trace, finding);
    if (paths[1] != NULL) {
        /* Times are those of the first trace, to which the second is lined up. */
        ClgSelection part = {{CLG_NO_TIME, CLG_NO_TIME}, request.part.range};
        g_autoptr(ClgTrace) second = load(paths[1], trace, part, error);
        if (second == NULL)
            return false;
        show_run(timeline, CLG_RUN_SECOND, second, NULL);
    }
    if (!options->what_if)
        clg_timeline_focus_finding(timeline, finding);
    double height = MIN(clg_timeline_natural_height(timeline), MOST_PIXELS / (double)request.scale);
    clg_timeline_resize(timeline, (double)request.width,
                        request.height > 0 ? (double)request.height : height);
    bool shows_instance = timeline->finding != NULL && options->from == NULL && options->to == NULL;
    if (trace->whole != NULL && !shows_instance)
        clg_timeline_set_view(timeline, clg_trace_part_span(trace));
    return clg_picture_save(timeline, options->output, (double)request.scale, error);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    g_auto(GStrv) paths = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FILE [SECOND]");
    g_option_context_add_main_entries(context, clg_render_option_entries, NULL);
    g_option_context_add_main_entries(context, clg_library_options, NULL);
    g_option_context_add_main_entries(context, rest, NULL);
    g_autoptr(GError) error = NULL;
    if (g_option_context_parse(context, &argc, &argv, &error)) {
        if (paths == NULL || g_strv_length(paths) > 2)
            g_set_error(&error, CLG_ERROR, CLG_ERROR_USAGE, "see 'clgantt render --help'");
        else if (render(paths, &error))
            return 0;
    }
    g_autofree char *message = clg_describe_printable(error->message);
    fprintf(stderr, "clgantt: %s\n", message);
    return EXIT_TROUBLE;
}
