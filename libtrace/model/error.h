/* The GError domain of the project. A message is one line that names the file and the cause. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CLG_ERROR g_quark_from_static_string("clgantt-error")

typedef enum {
    CLG_ERROR_USAGE,
    CLG_ERROR_IO,
    CLG_ERROR_DISK_FULL,
    CLG_ERROR_NOT_A_TRACE,
    CLG_ERROR_NEWER_FORMAT,
    CLG_ERROR_UNFINISHED,
    CLG_ERROR_DAMAGED,
    CLG_ERROR_TOO_LARGE,
    CLG_ERROR_CANCELLED,
} ClgError;

/* Sets a CLG_ERROR_USAGE, and returns false. */
bool clg_refuse_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
