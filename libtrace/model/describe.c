#include "libtrace/model/describe.h"

#include <CL/cl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Three significant digits in the first unit that keeps the number under `step`. */
static char *describe_scaled(double value, double step, const char *const *units)
{
    size_t unit = 0;
    for (; units[unit + 1] != NULL && fabs(value) >= step - 0.5; unit++)
        value /= step;
    const char *format = "%.0f";
    if (unit > 0 && fabs(value) < 99.95)
        format = fabs(value) < 9.995 ? "%.2f" : "%.1f";
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat(g_ascii_formatd(number, sizeof number, format, value), " ", units[unit],
                       NULL);
}

char *clg_describe_duration(ClgTime ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s", NULL};
    return ns == CLG_NO_TIME ? g_strdup("unknown") : describe_scaled((double)ns, 1000, units);
}

char *clg_describe_moment(ClgTime time)
{
    const ClgTime second = 1000000000;
    return g_strdup_printf("%s%" PRId64 ".%03d %03d %03d s", time < 0 ? "-" : "",
                           ABS(time) / second, (int)(ABS(time) / 1000000 % 1000),
                           (int)(ABS(time) / 1000 % 1000), (int)(ABS(time) % 1000));
}

char *clg_describe_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", NULL};
    return describe_scaled((double)bytes, 1024, units);
}

char *clg_describe_bandwidth(int64_t bytes_per_s)
{
    g_autofree char *bytes = clg_describe_bytes((uint64_t)bytes_per_s);
    return bytes_per_s > 0 ? g_strconcat(bytes, "/s", NULL) : NULL;
}

char *clg_describe_count(uint64_t count)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64, count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

static char *describe_module(const ClgFrame *frame)
{
    char *name = g_path_get_basename(frame->module != NULL ? frame->module : "unknown code");
    char *version = strstr(name, ".so.");
    if (version != NULL)
        version[strlen(".so")] = '\0';
    return name;
}

char *clg_describe_frame(const ClgFrame *frame)
{
    if (frame != NULL && frame->file != NULL) {
        g_autofree char *name = g_path_get_basename(frame->file);
        return g_strdup_printf("%s:%" PRIu32, name, frame->line);
    }
    if (frame == NULL || frame->module == NULL)
        return g_strdup("unknown place");
    g_autofree char *name = describe_module(frame);
    if (frame->function != NULL)
        return g_strdup_printf("%s (%s+0x%" PRIx64 ")", frame->function, name, frame->offset);
    return g_strdup_printf("%s+0x%" PRIx64, name, frame->offset);
}

char *clg_describe_function(const ClgFrame *frame)
{
    if (frame->function != NULL)
        return g_strdup(frame->full_name != NULL ? frame->full_name : frame->function);
    return frame->file != NULL ? g_path_get_basename(frame->file) : describe_module(frame);
}

char *clg_describe_code(const ClgFrame *frame)
{
    g_autofree char *place =
        frame->file != NULL ? clg_describe_frame(frame) : describe_module(frame);
    if (frame->function == NULL)
        return g_steal_pointer(&place);
    g_autofree char *function = clg_describe_function(frame);
    return g_strconcat(function, frame->file != NULL ? " at " : " in ", place, NULL);
}

char *clg_describe_shape(const ClgShape *shape)
{
    static const char prefix[] = "CL_COMMAND_";
    if (shape->name != NULL && shape->variant != 0)
        return g_strdup_printf("%s #%" PRIu32, shape->name, shape->variant);
    if (shape->name != NULL)
        return g_strdup(shape->name);
    size_t skipped = g_str_has_prefix(shape->type, prefix) ? strlen(prefix) : 0;
    g_autofree char *words = g_strdelimit(g_ascii_strdown(shape->type + skipped, -1), "_", ' ');
    const char *direction = strstr(words, "memcpy") != NULL ? clg_describe_direction(shape) : NULL;
    return g_strjoin(" ", words, direction, NULL);
}

const char *clg_describe_direction(const ClgShape *shape)
{
    if (shape->kind == CLG_COMMAND_READ)
        return "to host";
    return shape->kind == CLG_COMMAND_WRITE ? "to device" : NULL;
}

char *clg_describe_work_size(uint32_t dimensions, const uint64_t sizes[3])
{
    if (dimensions == 0 || sizes[0] == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < dimensions; i++)
        g_string_append_printf(text, "%s%" PRIu64, i > 0 ? "x" : "", sizes[i]);
    return g_string_free(text, FALSE);
}

char *clg_describe_size_timing(const ClgSizeTiming *timing)
{
    return clg_describe_work_size(timing->local[2] != 0   ? 3
                                  : timing->local[1] != 0 ? 2
                                                          : 1,
                                  timing->local);
}

char *clg_describe_kernel_file(const ClgExamination *examination, const ClgKernelLine *line)
{
    return line->file != NULL ? g_strdup(line->file)
                              : g_strconcat("kernel ", examination->name, NULL);
}

char *clg_describe_memory_flags(uint64_t flags)
{
    static const struct {
        uint64_t bit;
        const char *name;
    } names[] = {
        {CL_MEM_READ_WRITE, "READ_WRITE"},
        {CL_MEM_WRITE_ONLY, "WRITE_ONLY"},
        {CL_MEM_READ_ONLY, "READ_ONLY"},
        {CL_MEM_USE_HOST_PTR, "USE_HOST_PTR"},
        {CL_MEM_ALLOC_HOST_PTR, "ALLOC_HOST_PTR"},
        {CL_MEM_COPY_HOST_PTR, "COPY_HOST_PTR"},
        {CL_MEM_HOST_WRITE_ONLY, "HOST_WRITE_ONLY"},
        {CL_MEM_HOST_READ_ONLY, "HOST_READ_ONLY"},
        {CL_MEM_HOST_NO_ACCESS, "HOST_NO_ACCESS"},
        {CL_MEM_SVM_FINE_GRAIN_BUFFER, "SVM_FINE_GRAIN_BUFFER"},
        {CL_MEM_SVM_ATOMICS, "SVM_ATOMICS"},
    };
    if ((flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)) == 0)
        flags |= CL_MEM_READ_WRITE;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (flags & names[i].bit)
            g_string_append_printf(text, "%s%s", text->len > 0 ? " | " : "", names[i].name);
    }
    return g_string_free(text, FALSE);
}

char *clg_describe_process(const ClgProcess *process)
{
    if (process->rank != CLG_NO_VALUE)
        return g_strdup_printf("rank %" PRId32, process->rank);
    g_auto(GStrv) words = NULL;
    bool parsed = g_shell_parse_argv(process->command_line, NULL, &words, NULL);
    g_autofree char *name = g_path_get_basename(parsed ? words[0] : "process");
    return g_strdup_printf("%s (%" PRId32 ")", name, process->pid);
}

char *clg_describe_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isprint(character))
            g_string_append_unichar(printable, character);
        else
            g_string_append_printf(printable, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
    }
    return g_string_free(printable, FALSE);
}
