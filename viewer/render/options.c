#include "viewer/render/options.h"
#include "libtrace/model/words.h"

ClgRenderOptions clg_render_options;

/* Values are taken as bytes, so that "5 µs" also passes in the C locale. */
const GOptionEntry clg_render_option_entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &clg_render_options.output,
     "The picture to write: .png, .svg or .pdf", "OUT"},
    {"size", 0, 0, G_OPTION_ARG_FILENAME, &clg_render_options.size,
     "Width, or width and height (default: 1600, and as high as the lanes)", "W[xH]"},
    {"scale", 0, 0, G_OPTION_ARG_FILENAME, &clg_render_options.scale,
     "Pixels of a PNG for each unit of the size, from 1 to 4", "N"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &clg_render_options.from,
     "Begin at this time of the trace, such as 1.5s or 200ms", "TIME"},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &clg_render_options.to, "End at this time", "TIME"},
    {"range", 0, 0, G_OPTION_ARG_FILENAME, &clg_render_options.range,
     "Only the NVTX ranges of this name, or 'steady': the main loop after its warm-up", "NAME"},
    {"theme", 0, 0, G_OPTION_ARG_FILENAME, &clg_render_options.theme, "light (default) or dark",
     "THEME"},
    {"finding", 0, 0, G_OPTION_ARG_FILENAME, &clg_render_options.finding,
     "Show a typical instance of a finding, by its number in the report or its rule", "N|RULE"},
    {"what-if", 0, 0, G_OPTION_ARG_NONE, &clg_render_options.what_if,
     "Add the run as it would be with that finding, or the first, fixed", NULL},
    {"critical-path", 0, 0, G_OPTION_ARG_NONE, &clg_render_options.critical_path,
     "Mark the critical path", NULL},
    {0},
};

void clg_render_options_spell(GPtrArray *words)
{
    for (const GOptionEntry *entry = clg_render_option_entries; entry->long_name != NULL; entry++) {
        g_autofree char *word = NULL;
        if (entry->arg == G_OPTION_ARG_NONE && *(gboolean *)entry->arg_data)
            word = g_strconcat("--", entry->long_name, NULL);
        else if (entry->arg != G_OPTION_ARG_NONE && *(char **)entry->arg_data != NULL)
            word = g_strconcat("--", entry->long_name, "=", *(char **)entry->arg_data, NULL);
        if (word != NULL)
            clg_words_add(words, word);
    }
}
