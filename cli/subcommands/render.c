/* clgantt render: draws a timeline to a picture. */
#include "cli/launch/viewer-program.h"
#include "cli/subcommands/subcommand.h"
#include "libtrace/model/words.h"
#include "viewer/render/options.h"

static int run_render(char **operands, GError **error)
{
    if (!clg_viewer_program_check("render", error))
        return CLG_EXIT_TROUBLE;
    g_autoptr(GPtrArray) options = clg_words_new();
    clg_render_options_spell(options);
    clg_viewer_program_exec("clgantt-render", options, operands, error);
    return CLG_EXIT_TROUBLE;
}

const ClgSubcommand clg_subcommand_render = {
    .name = "render",
    .operands = "FILE [SECOND] -o OUT.png|svg|pdf",
    .summary = "Draw the timeline of a trace as a picture",
    .examples = "Examples:\n"
                "  clgantt render run.db -o run.png\n"
                "  clgantt render run.db -o finding.svg --finding 1 --theme dark\n"
                "  clgantt render run.db -o part.pdf --from 1.5s --to 1.6s --size 1200x500\n"
                "  clgantt render before.db after.db -o both.png\n",
    .min_operands = 1,
    .max_operands = 2,
    .options = clg_render_option_entries,
    .names_lines = true,
    .run = run_render,
};
