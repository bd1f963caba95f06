#include "libtrace/record/sites/sites.h"

#include "libtrace/record/base/per-thread.h"
#include "libtrace/record/base/table.h"
#include "libtrace/record/sites/stack-cache.h"

#include <string.h>

/* A callback has our own frames on its stack, and their number depends on the mode. So that they do
 * not decide where a deep stack is cut off, a key leaves room for them. */
enum { MOST_FRAMES_IN_KEY = CLG_MAX_RETURNS - 16 };

/* Threads share it, so that each site is numbered once. */
CLG_PER_PROCESS static ClgTable sites_by_hash;

CLG_PER_PROCESS static ClgBlockPool idle_caches;
static CLG_THREAD_LOCAL ClgStackCache **thread_cache;

/* Returns whether any of the stack's modules may be unloaded. */
static bool locate(ClgNewSite *site, const ClgUnwound *unwound)
{
    const ClgCodeModule *interpreter =
        clg_module_locate((uintptr_t)clg_python_interpreter()).module;
    bool may_change = false;
    site->n_frames = site->n_before_script = unwound->count;
    for (uint32_t i = unwound->count; i-- > 0;) {
        site->frames[i] = clg_module_locate(unwound->returns[i].address);
        const ClgCodeModule *module = site->frames[i].module;
        may_change |= module != NULL && module->may_be_unloaded;
        if (interpreter != NULL && module != NULL && module->key == interpreter->key)
            site->n_before_script = i;
    }
    return may_change;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text != NULL ? clg_hash_bytes(hash, text, strlen(text)) : hash;
}

/* Leaves out what differs between runs: the addresses of generated code, our own frames, a script's
 * folder, and the interpreter's frames, which change as it specializes a line. */
static uint64_t key_of(const ClgNewSite *site)
{
    uint64_t key = hash_text(0, clg_functions[site->function].name);
    uint32_t n_frames = site->n_script_lines > 0 ? site->n_before_script : site->n_frames;
    for (uint32_t i = 0, n_used = 0; i < n_frames && n_used < MOST_FRAMES_IN_KEY; i++) {
        const ClgCodeOffset *frame = &site->frames[i];
        if (frame->module != NULL && !frame->module->is_ours) {
            key = clg_hash_word(clg_hash_word(key, frame->module->key), frame->offset);
            n_used++;
        }
    }
    for (uint32_t i = 0; i < site->n_script_lines; i++) {
        const ClgScriptLine *line = &site->script_lines[i];
        key = hash_text(key, line->file != NULL ? basename(line->file) : NULL);
        key = clg_hash_word(hash_text(key, line->function), line->line);
    }
    return key | 1;
}

static const void *table_key(uint64_t stack_hash, bool is_interpreted)
{
    return clg_hash_key(clg_hash_word(stack_hash, is_interpreted ? clg_python_stack_hash() : 0));
}

__attribute__((noinline)) static ClgKnownSite identify(const ClgStackQuery *query,
                                                       const ClgUnwound *unwound, bool is_cached,
                                                       ClgSiteNumberer numberer)
{
    ClgNewSite located;
    ClgNewSite *site = &located;
    bool may_change = locate(site, unwound);
    bool is_interpreted = site->n_before_script < site->n_frames;
    uint64_t hash = clg_hash_bytes(clg_hash_word(0, query->function), site->frames,
                                   site->n_frames * sizeof *site->frames);
    const void *key = table_key(hash, is_interpreted);
    ClgKnownSite known;
    if (!clg_table_get(&sites_by_hash, key, &known, sizeof known)) {
        site->function = query->function;
        site->n_script_lines = is_interpreted ? clg_python_lines(site->script_lines) : 0;
        site->key = key_of(site);
        known = (ClgKnownSite){site->key, numberer != NULL ? numberer(site) : 0};
        clg_table_set(&sites_by_hash, key, &known, sizeof known);
    }
    if (!is_cached)
        clg_stack_cache_add(thread_cache, query, unwound, may_change,
                            (ClgKnownStack){hash, is_interpreted ? (ClgKnownSite){0} : known});
    return known;
}

__attribute__((noinline)) static ClgKnownSite unwind(const ClgStackQuery *query, bool is_cached,
                                                     ClgSiteNumberer numberer)
{
    clg_call_expect_slow_work();
    ClgUnwound unwound;
    clg_unwind(&unwound, query->frame);
    return unwound.in_signal_handler ? (ClgKnownSite){0}
                                     : identify(query, &unwound, is_cached, numberer);
}

ClgKnownSite clg_site_find(const ClgInvocation *call, ClgSiteNumberer numberer)
{
    if (thread_cache == NULL &&
        clg_thread_block_take(&idle_caches, &thread_cache, sizeof(ClgStackCache *)) == NULL)
        return (ClgKnownSite){0};
    ClgStackQuery query = {.frame = call->frame, .function = call->function};
    const ClgKnownStack *stack = clg_stack_cache_find(*thread_cache, &query);
    if (stack != NULL && stack->site.key != 0)
        return stack->site;
    ClgKnownSite known;
    if (stack != NULL &&
        clg_table_get(&sites_by_hash, table_key(stack->hash, true), &known, sizeof known))
        return known;
    return unwind(&query, stack != NULL, numberer);
}
