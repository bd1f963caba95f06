#include "libtrace/digest/archive.h"

#include "libtrace/model/derive.h"

#define LOOSE_COLUMN(field, count, ...)                                                            \
    SET(field,                                                                                     \
        clg_archive_loose_column(archive, field, count,                                            \
                                 &(ClgColumnLayout){sizeof *(field), {__VA_ARGS__}, false}))

static uint32_t count_marks(const ClgModel *model)
{
    return model->n_calls / CLG_CALLS_PER_MARK + 1;
}

/* What is needed to read calls and commands a few at a time, and what cannot be read so. */
static void archive_model(ClgArchive *archive, ClgModel *model, uint32_t *commands_before)
{
    uint32_t n_calls = model->n_calls;
    REQUIRE(NUMBER(n_calls) == model->n_calls);
    BELOW(model->n_commands, n_calls + 1);
    for (uint32_t mark = 1; mark < count_marks(model); mark++) {
        uint32_t more = commands_before[mark] - commands_before[mark - 1];
        BELOW(more, CLG_CALLS_PER_MARK + 1);
        commands_before[mark] = commands_before[mark - 1] + more;
    }
    BELOW(model->n_links, CLG_MAX_CALLS + 1);
    LOOSE_COLUMN(model->links, model->n_links, BOUND(ClgLink, call, n_calls),
                 BOUND(ClgLink, source, n_calls));
    BELOW(model->n_transfers, model->n_commands + 1);
    LOOSE_COLUMN(model->transfers, model->n_transfers, FREE(ClgTransfer, host_address),
                 BOUND(ClgTransfer, host_bytes, CLG_MAX_TIME + 1), FREE(ClgTransfer, offset),
                 BOUND(ClgTransfer, command, model->n_commands), FREE(ClgTransfer, content),
                 FREE(ClgTransfer, glimpse),
                 BOUND(ClgTransfer, host_memory, CLG_HOST_MEMORY_PINNED + 1));
}

/* The summary of a sampled trace has commands of its own, with estimated times. */
static void archive_estimates(ClgArchive *archive, ClgSummary *summary)
{
    ClgModel *recorded = archive->model;
    bool has_own = summary->model != recorded;
    FLAG(has_own);
    if (archive->is_reading)
        summary->model = has_own ? clg_model_derive(recorded) : clg_model_ref(recorded);
    if (!has_own)
        return;
    ClgModel *model = summary->model;
    g_assert(model != NULL);
    ClgCommand *commands = archive->is_reading ? NULL : model->commands;
    LOOSE_COLUMN(commands, model->n_commands, FREE(ClgCommand, queued_ns),
                 FREE(ClgCommand, submit_ns), FREE(ClgCommand, start_ns), FREE(ClgCommand, end_ns),
                 BOUND(ClgCommand, call, model->n_calls), BOUND(ClgCommand, shape, model->n_shapes),
                 BOUND_OR_NONE(ClgCommand, use_set, model->n_use_sets), FREE(ClgCommand, error),
                 BOUND(ClgCommand, state, CLG_N_STATES));
    SET(model->commands, commands);
}

uint64_t clg_digest_write(const ClgModel *recorded, const ClgSummary *summary, ClgTask *overview,
                          ClgByteSink *sink, void *data)
{
    g_autoptr(ClgArchive) archive = clg_archive_new_for_writing(sink, data);
    archive->model = (ClgModel *)recorded;
    g_autofree uint32_t *commands_before = g_new(uint32_t, count_marks(recorded));
    for (uint32_t mark = 0; mark < count_marks(recorded); mark++)
        commands_before[mark] =
            CLG_MODEL_COUNT_BELOW(recorded, commands, call, mark * CLG_CALLS_PER_MARK);
    archive_model(archive, archive->model, commands_before);
    archive_estimates(archive, (ClgSummary *)summary);
    clg_archive_summary(archive, (ClgSummary *)summary);
    clg_archive_overview(archive, summary, clg_task_await(overview));
    return clg_archive_write_head(archive);
}

uint32_t *clg_digest_read_model(ClgArchive *archive, ClgModel *model)
{
    archive->model = model;
    uint32_t *commands_before = g_new0(uint32_t, count_marks(model));
    if (setjmp(archive->on_damage) != 0) {
        g_free(commands_before);
        return NULL;
    }
    archive_model(archive, model, commands_before);
    return commands_before;
}

ClgSummary *clg_digest_read_summary(ClgArchive *archive, ClgModel *model,
                                    const ClgOverview **overview)
{
    archive->model = model;
    ClgSummary *summary = g_new0(ClgSummary, 1);
    summary->phrases = clg_phrase_pool_new();
    summary->storage = g_ptr_array_ref(archive->storage);
    if (setjmp(archive->on_damage) != 0) {
        clg_summary_free(summary);
        return NULL;
    }
    archive_estimates(archive, summary);
    clg_archive_summary(archive, summary);
    ClgOverview *read = clg_archive_array(archive, NULL, 1, sizeof *read);
    clg_archive_overview(archive, summary, read);
    *overview = read;
    return summary;
}
