#include "cli/output/messages.h"

#include "cli/output/terminal.h"
#include "libtrace/model/describe.h"

#include <stdio.h>
#include <unistd.h>

enum { PROGRESS_DELAY_US = 500000, PROGRESS_PERIOD_US = 100000 };

static gint64 next_progress_us;
static bool progress_shown;

static bool show_progress(const char *stage, double fraction, G_GNUC_UNUSED void *data)
{
    gint64 now = g_get_monotonic_time();
    if (next_progress_us == 0)
        next_progress_us = now + PROGRESS_DELAY_US;
    if (now >= next_progress_us) {
        fprintf(stderr, "\r\033[Kclgantt: %s %d%%", stage, (int)(fraction * 100));
        next_progress_us = now + PROGRESS_PERIOD_US;
        progress_shown = true;
    }
    return true;
}

const ClgProgress *clg_cli_progress(void)
{
    static const ClgProgress progress = {.update = show_progress};
    return isatty(STDERR_FILENO) ? &progress : NULL;
}

bool clg_cli_show_status(const char *text)
{
    if (!isatty(STDERR_FILENO))
        return false;
    g_autofree char *line = g_strconcat("clgantt: ", text, NULL);
    g_autofree char *fitted = clg_text_fit(line, clg_terminal_for(stderr).columns - 1);
    fprintf(stderr, "\r\033[K%s", fitted);
    return progress_shown = true;
}

void clg_cli_progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

void clg_cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = clg_describe_printable(text);
    clg_cli_progress_clear();
    fprintf(stderr, "clgantt: %s\n", printable);
}
