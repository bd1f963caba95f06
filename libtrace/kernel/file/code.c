#include "libtrace/kernel/file/code.h"

#include "libtrace/drivers/build-options.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void clear_origin(void *origin)
{
    g_free(((ClgOrigin *)origin)->path);
}

static void free_text(void *data)
{
    ClgSourceText *text = data;
    g_array_unref(text->origins);
    g_free(text->path);
    g_free(text->text);
    g_free(text);
}

static void free_unit(void *data)
{
    ClgCodeUnit *unit = data;
    g_clear_pointer(&unit->binary, g_bytes_unref);
    g_ptr_array_unref(unit->texts);
    g_free(unit->options);
    g_free(unit->folder);
    g_free(unit);
}

ClgKernelCode *clg_code_new(void)
{
    ClgKernelCode *code = g_new0(ClgKernelCode, 1);
    code->units = g_ptr_array_new_with_free_func(free_unit);
    return code;
}

void clg_code_free(ClgKernelCode *code)
{
    g_ptr_array_unref(code->units);
    g_free(code->link_options);
    g_free(code);
}

ClgCodeUnit *clg_code_add_unit(ClgKernelCode *code, ClgCodeKind kind)
{
    ClgCodeUnit *unit = g_new(ClgCodeUnit, 1);
    *unit = (ClgCodeUnit){kind, NULL, g_ptr_array_new_with_free_func(free_text), g_strdup(""),
                          g_strdup("")};
    g_ptr_array_add(code->units, unit);
    return unit;
}

/* A compiler skips the mark only at the very start, where a replay puts a line of its own. */
ClgSourceText *clg_unit_add_text(ClgCodeUnit *unit, const char *path, const char *text)
{
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    ClgSourceText *added = g_new(ClgSourceText, 1);
    *added = (ClgSourceText){g_strdup(path), g_strdup(text),
                             g_array_new(FALSE, FALSE, sizeof(ClgOrigin))};
    g_array_set_clear_func(added->origins, clear_origin);
    g_ptr_array_add(unit->texts, added);
    return added;
}

void clg_text_add_origin(ClgSourceText *text, ClgOrigin origin)
{
    origin.path = g_strdup(origin.path);
    g_array_append_val(text->origins, origin);
}

ClgKernelCode *clg_code_copy(const ClgKernelCode *code)
{
    ClgKernelCode *copy = clg_code_new();
    copy->link_options = g_strdup(code->link_options);
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
        ClgCodeUnit *twin = clg_code_add_unit(copy, unit->kind);
        twin->binary = unit->binary != NULL ? g_bytes_ref(unit->binary) : NULL;
        g_free(twin->options);
        g_free(twin->folder);
        twin->options = g_strdup(unit->options);
        twin->folder = g_strdup(unit->folder);
        CLG_FOR_EACH (ClgSourceText, text, unit->texts) {
            ClgSourceText *added = clg_unit_add_text(twin, text->path, text->text);
            for (guint i = 0; i < text->origins->len; i++)
                clg_text_add_origin(added, g_array_index(text->origins, ClgOrigin, i));
        }
    }
    return copy;
}

guint clg_unit_find_header(const ClgCodeUnit *unit, const char *path)
{
    for (guint i = 1; i < unit->texts->len; i++) {
        if (g_strcmp0(((const ClgSourceText *)unit->texts->pdata[i])->path, path) == 0)
            return i;
    }
    return 0;
}

ClgSourceText *clg_code_text(const ClgKernelCode *code, uint32_t number)
{
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
        if (number < unit->texts->len)
            return unit->texts->pdata[number];
        number -= unit->texts->len;
    }
    return NULL;
}

bool clg_code_is_source(const ClgKernelCode *code)
{
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
        if (unit->kind != CLG_CODE_SOURCE)
            return false;
    }
    return true;
}

bool clg_code_has_option(const ClgKernelCode *code, const char *option)
{
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
        if (clg_options_have(unit->options, option))
            return true;
    }
    return false;
}

void clg_code_add_options(ClgKernelCode *code, const char *options)
{
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units) {
        g_autofree char *earlier = unit->options;
        unit->options = g_strconcat(earlier, " ", options, NULL);
    }
}

void clg_code_remove_option(ClgKernelCode *code, const char *option)
{
    CLG_FOR_EACH (ClgCodeUnit, unit, code->units)
        clg_options_blank(unit->options, option);
}
