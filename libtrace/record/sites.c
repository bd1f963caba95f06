#include "libtrace/record/sites.h"

#include "libtrace/record/definitions.h"
#include "libtrace/record/invocation.h"
#include "libtrace/record/python.h"
#include "libtrace/record/session.h"
#include "libtrace/record/stack-cache.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"

#include <string.h>

/* A stack in terms that outlast the process. */
typedef struct {
    uint32_t n_frames;
    uint32_t n_marks;
    uint32_t first_interpreted; /* the first frame of a script's interpreter, or n_frames */
    ClgSpoolFrame frames[CLG_MAX_RETURNS + CLG_MAX_SCRIPT_FRAMES];
    ClgModuleMark marks[CLG_MAX_RETURNS];
} Located;

/* Threads share it, so each site is written once. */
CLG_PER_PROCESS static ClgTable ids_by_hash;

static void add_mark(Located *located, ClgModuleMark mark)
{
    for (uint32_t i = 0; i < located->n_marks; i++) {
        if (located->marks[i].fingerprint == mark.fingerprint)
            return;
    }
    if (mark.address != 0)
        located->marks[located->n_marks++] = mark;
}

static void locate(Located *located, const ClgUnwound *unwound)
{
    ClgModuleMark mark;
    ClgSpoolId interpreter = clg_module_frame((uintptr_t)clg_python_interpreter(), &mark).module;
    located->n_frames = located->first_interpreted = unwound->count;
    located->n_marks = 0;
    for (uint32_t i = unwound->count; i-- > 0;) {
        located->frames[i] = clg_module_frame(unwound->returns[i].address, &mark);
        add_mark(located, mark);
        if (interpreter != 0 && located->frames[i].module == interpreter)
            located->first_interpreted = i;
    }
}

/* A script's frames go in front of the interpreter's own. */
static ClgSpoolId write_site(ClgFunction function, Located *located)
{
    uint32_t n_outer = located->n_frames - located->first_interpreted;
    ClgSpoolFrame *script = &located->frames[located->first_interpreted];
    ClgSpoolFrame *outer =
        memmove(script + CLG_MAX_SCRIPT_FRAMES, script, n_outer * sizeof *script);
    uint32_t n_script = n_outer > 0 ? clg_python_frames(script) : 0;
    memmove(script + n_script, outer, n_outer * sizeof *script);
    ClgSiteRecord record = {.function = clg_text_id(clg_functions[function].name),
                            .kind = clg_functions[function].kind};
    return clg_define_with_tail(CLG_RECORD_SITE, clg_new_id(CLG_IDS_LASTING), &record,
                                sizeof record, located->frames,
                                (located->n_frames + n_script) * sizeof *script);
}

static const void *site_key(uint64_t stack_hash, bool is_interpreted)
{
    uint64_t hash = clg_hash_word(stack_hash, is_interpreted ? clg_python_stack_hash() : 0);
    return (const void *)(uintptr_t)(hash | 1);
}

__attribute__((noinline)) static ClgSpoolId define_site(ClgWriter *writer,
                                                        const ClgStackQuery *query,
                                                        const ClgUnwound *unwound, bool is_cached)
{
    Located located;
    locate(&located, unwound);
    bool is_interpreted = located.first_interpreted < located.n_frames;
    uint64_t hash = clg_hash_bytes(clg_hash_word(0, query->function), located.frames,
                                   located.n_frames * sizeof *located.frames);
    const void *key = site_key(hash, is_interpreted);
    ClgSpoolId id;
    if (!clg_table_get(&ids_by_hash, key, &id, sizeof id)) {
        id = write_site(query->function, &located);
        clg_table_set(&ids_by_hash, key, &id, sizeof id);
    }
    if (!is_cached)
        clg_stack_cache_add(&writer->stacks, query, unwound, located.marks, located.n_marks,
                            (ClgKnownStack){hash, is_interpreted ? 0 : id});
    return id;
}

__attribute__((noinline)) static ClgSpoolId unwind(ClgWriter *writer, const ClgStackQuery *query,
                                                   bool is_cached)
{
    clg_call_expect_slow_work();
    ClgUnwound unwound;
    clg_unwind(&unwound, query->frame);
    return unwound.in_signal_handler ? 0 : define_site(writer, query, &unwound, is_cached);
}

ClgSpoolId clg_site_id(ClgWriter *writer, ClgFunction function, const void *frame)
{
    ClgStackQuery query = {.frame = frame, .function = function};
    const ClgKnownStack *known = clg_stack_cache_find(writer->stacks, &query);
    ClgSpoolId id = known != NULL ? known->site : 0;
    if (known != NULL && id == 0)
        clg_table_get(&ids_by_hash, site_key(known->hash, true), &id, sizeof id);
    return id != 0 ? id : unwind(writer, &query, known != NULL);
}
