#include "libtrace/model/phrase.h"

#include "libtrace/model/describe.h"

#include <math.h>

enum { BLOCK_SIZE = 4096 };

struct ClgPhrasePool {
    GMutex lock;
    GStringChunk *strings;
};

static GPrivate entered;
static GPrivate scratch = G_PRIVATE_INIT((GDestroyNotify)clg_phrase_pool_free);

ClgPhrasePool *clg_phrase_pool_new(void)
{
    ClgPhrasePool *pool = g_new(ClgPhrasePool, 1);
    g_mutex_init(&pool->lock);
    pool->strings = g_string_chunk_new(BLOCK_SIZE);
    return pool;
}

void clg_phrase_pool_free(ClgPhrasePool *pool)
{
    g_mutex_clear(&pool->lock);
    g_string_chunk_free(pool->strings);
    g_free(pool);
}

ClgPhraseScope clg_phrase_pool_enter(ClgPhrasePool *pool)
{
    ClgPhraseScope scope = {g_private_get(&entered)};
    g_private_set(&entered, pool);
    return scope;
}

void clg_phrase_pool_leave(ClgPhraseScope *scope)
{
    g_private_set(&entered, scope->outer);
}

void clg_phrase_clear_scratch(void)
{
    g_private_replace(&scratch, NULL);
}

static ClgPhrasePool *current_pool(void)
{
    if (g_private_get(&entered) != NULL)
        return g_private_get(&entered);
    if (g_private_get(&scratch) == NULL)
        g_private_set(&scratch, clg_phrase_pool_new());
    return g_private_get(&scratch);
}

const char *clg_phrase_take(char *text)
{
    if (text == NULL)
        return NULL;
    ClgPhrasePool *pool = current_pool();
    g_mutex_lock(&pool->lock);
    const char *kept = g_string_chunk_insert_const(pool->strings, text);
    g_mutex_unlock(&pool->lock);
    g_free(text);
    return kept;
}

const char *clg_phrase(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return clg_phrase_take(text);
}

const char *clg_phrase_time(ClgTime ns)
{
    return ns == 0 ? "0" : clg_phrase_take(clg_describe_duration(ns));
}

const char *clg_phrase_bytes(uint64_t bytes)
{
    return clg_phrase_take(clg_describe_bytes(bytes));
}

const char *clg_phrase_count(uint64_t count)
{
    return clg_phrase_take(clg_describe_count(count));
}

const char *clg_phrase_counted(uint64_t count, const char *noun)
{
    const char *ending = g_str_has_suffix(noun, "ss") ? "es" : "s";
    return clg_phrase("%s %s%s", clg_phrase_count(count), noun, count == 1 ? "" : ending);
}

const char *clg_phrase_share(ClgTime part, ClgTime whole)
{
    double percent = whole > 0 ? 100 * (double)part / (double)whole : 0;
    if (part < whole)
        percent = fmin(percent, 99); /* 100% is kept for the whole */
    bool needs_decimal = fabs(percent) >= 0.05 && fabs(percent) < 0.95;
    return clg_phrase("%.*f%%", needs_decimal, fabs(percent) < 0.05 ? 0 : percent);
}

const char *clg_phrase_process(const ClgModel *model, ClgIndex process)
{
    return clg_phrase_take(clg_describe_process(&model->processes[process]));
}

const char *clg_phrase_thread(const ClgThread *thread)
{
    return clg_phrase("%s (%d)", thread->name != NULL ? thread->name : "thread", thread->tid);
}

const char *clg_phrase_some_of(const char *title, uint32_t shown, uint32_t count)
{
    return shown == count ? title
                          : clg_phrase("%s, %u of %s", title, shown, clg_phrase_count(count));
}

const char *clg_phrase_at_most(const char *text, long characters)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (g_utf8_strlen(valid, -1) <= characters)
        return clg_phrase("%s", valid);
    return clg_phrase("%.*s…", (int)(g_utf8_offset_to_pointer(valid, characters - 1) - valid),
                      valid);
}

const char *clg_phrase_name(const char *name)
{
    enum { LONGEST_NAME = 40 };
    return clg_phrase_at_most(name, LONGEST_NAME);
}

const char *clg_phrase_place(const ClgFrame *frame)
{
    return clg_phrase_take(clg_describe_frame(frame));
}

const char *clg_phrase_work_size(const ClgShape *shape)
{
    const char *global = clg_phrase_take(clg_describe_work_size(shape->dimensions, shape->global));
    const char *local = clg_phrase_take(clg_describe_work_size(shape->dimensions, shape->local));
    return global != NULL && local != NULL ? clg_phrase("%s/%s", global, local) : global;
}

const char *clg_phrase_local_memory(const ClgShape *shape)
{
    if (shape->local_args == NULL)
        return NULL;
    g_auto(GStrv) sizes = g_strsplit(shape->local_args, ",", -1);
    for (char **size = sizes; *size != NULL; size++) {
        g_autofree char *digits = *size;
        *size = clg_describe_bytes(g_ascii_strtoull(digits, NULL, 10));
    }
    return clg_phrase_take(g_strjoinv(" + ", sizes));
}

const char *clg_phrase_end_by_clock(const ClgModel *model)
{
    g_autoptr(GDateTime) end = g_date_time_new_from_unix_local(
        (model->processes[0].realtime_origin_ns + model->end_ns) / 1000000000);
    return clg_phrase_take(g_date_time_format(end, "%T"));
}
