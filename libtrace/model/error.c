#include "libtrace/model/error.h"

bool clg_refuse_usage(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CLG_ERROR, CLG_ERROR_USAGE, format, arguments));
    va_end(arguments);
    return false;
}
