/* Picks the subcommand, parses its options and reports its error. */
#include "cli/subcommands/subcommand.h"
#include "libtrace/files/libraries.h"
#include "libtrace/model/error.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define CLG_SUBCOMMAND(name) extern const ClgSubcommand clg_subcommand_##name;
#include "cli/subcommands/subcommands.def"
#undef CLG_SUBCOMMAND

static const ClgSubcommand *const subcommands[] = {
#define CLG_SUBCOMMAND(name) &clg_subcommand_##name,
#include "cli/subcommands/subcommands.def"
#undef CLG_SUBCOMMAND
};

static void print_usage(FILE *stream)
{
    fputs("Usage: clgantt COMMAND [OPTION...] ...\n\n"
          "Find out where an OpenCL program's time goes, which line is to blame,\n"
          "and what a fix would save.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        if (subcommands[i]->summary != NULL)
            fprintf(stream, "  %-8s %s\n", subcommands[i]->name, subcommands[i]->summary);
    }
    fputs("\nExample:\n  clgantt record -o run.db -- ./program\n  clgantt view run.db\n\n"
          "'clgantt COMMAND --help' describes a command; 'clgantt --version' gives the version.\n",
          stream);
}

static const ClgSubcommand *find_subcommand(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        if (strcmp(subcommands[i]->name, name) == 0)
            return subcommands[i];
    }
    return NULL;
}

/* A word such as "-- a comment\nSELECT 1" is text, though it starts like an option. A space before
 * it keeps the parser off it. */
static void shield_comments(char **argv, GStringChunk *strings)
{
    for (; *argv != NULL; argv++) {
        if (g_str_has_prefix(*argv, "--") && strchr(*argv, '\n') != NULL) {
            g_autofree char *shielded = g_strconcat(" ", *argv, NULL);
            *argv = g_string_chunk_insert(strings, shielded);
        }
    }
}

/* argv[0] is the subcommand's name. */
static int run_subcommand(const ClgSubcommand *subcommand, int argc, char **argv, GError **error)
{
    g_autofree char *title = g_strconcat("clgantt ", subcommand->name, NULL);
    g_set_prgname(title);
    g_auto(GStrv) operands = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(subcommand->operands);
    g_option_context_set_summary(context, subcommand->summary);
    g_option_context_set_description(context, subcommand->examples);
    g_option_context_set_strict_posix(context, subcommand->options_end_at_operand);
    g_option_context_add_main_entries(context, rest, NULL);
    if (subcommand->options != NULL)
        g_option_context_add_main_entries(context, subcommand->options, NULL);
    if (subcommand->more_options != NULL)
        g_option_context_add_main_entries(context, subcommand->more_options, NULL);
    if (subcommand->names_lines)
        g_option_context_add_main_entries(context, clg_library_options, NULL);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1);
    if (subcommand->takes_sql)
        shield_comments(argv, strings);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return CLG_EXIT_TROUBLE;

    if (operands == NULL)
        operands = g_new0(char *, 1);
    int count = (int)g_strv_length(operands);
    if (count < subcommand->min_operands ||
        (subcommand->max_operands >= 0 && count > subcommand->max_operands)) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "usage: %s [OPTION...] %s; see '%s --help'",
                    title, subcommand->operands, title);
        return CLG_EXIT_TROUBLE;
    }
    return subcommand->run(operands, error);
}

static int dispatch(int argc, char **argv, GError **error)
{
    if (argc < 2) {
        print_usage(stderr);
        return CLG_EXIT_TROUBLE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        const ClgSubcommand *topic = argc > 2 ? find_subcommand(argv[2]) : NULL;
        if (topic != NULL)
            return run_subcommand(topic, 2, (char *[]){argv[2], (char[]){"--help"}, NULL}, error);
        print_usage(stdout);
        return CLG_EXIT_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts(PACKAGE_STRING);
        return CLG_EXIT_OK;
    }
    const ClgSubcommand *subcommand = find_subcommand(argv[1]);
    if (subcommand == NULL) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_USAGE, "unknown command '%s'; see 'clgantt --help'",
                    argv[1]);
        return CLG_EXIT_TROUBLE;
    }
    return run_subcommand(subcommand, argc - 1, argv + 1, error);
}

int main(int argc, char **argv)
{
    /* Only the character set follows the user's locale: numbers in reports, CSV and JSON do not. */
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    int status = dispatch(argc, argv, &error);
    clg_cli_progress_clear();
    clg_libraries_warn();
    if (error != NULL) {
        clg_cli_say("%s", error->message);
    } else if (fflush(stdout) != 0 || ferror(stdout)) {
        clg_cli_say("cannot write to standard output: %s", g_strerror(errno));
        status = CLG_EXIT_TROUBLE;
    }
    return status;
}
