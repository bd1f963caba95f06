/* Writes the model on the caller's thread while another thread analyses it. */
#include "libtrace/store/store-private.h"

enum {
    SMALL_PAGE_SIZE = 1024, /* every table takes at least a page */
    LARGE_PAGE_SIZE = 16384,
    MOST_CALLS_ON_SMALL_PAGES = 50000,
    N_GROUPINGS = CLG_GROUP_CALL_SITES + 1,
    PROGRESS_SCALE = 1000,
    PROGRESS_PERIOD_US = 50000,
};

typedef struct {
    const ClgModel *model;
    ClgAnalysis *analysis;
    ClgStatistics *statistics[N_GROUPINGS];
    GAsyncQueue *finished;
    int progress; /* this and `cancelled` are atomic */
    int cancelled;
} Analyser;

static bool note_progress(G_GNUC_UNUSED const char *stage, double fraction, void *data)
{
    Analyser *analyser = data;
    g_atomic_int_set(&analyser->progress, (int)(fraction * PROGRESS_SCALE));
    return !g_atomic_int_get(&analyser->cancelled);
}

static void *analyse(void *data)
{
    Analyser *analyser = data;
    /* First, so that their scratch memory is free again when analysis needs its own. */
    for (ClgGrouping grouping = 0; grouping <= CLG_GROUP_CALL_SITES; grouping++)
        analyser->statistics[grouping] = clg_statistics_new(analyser->model, grouping);
    analyser->analysis = clg_analysis_new(analyser->model, &(ClgProgress){note_progress, analyser});
    g_async_queue_push(analyser->finished, analyser);
    return NULL;
}

static void await_analysis(Analyser *analyser, ClgWriter *writer)
{
    do {
        double fraction = (double)g_atomic_int_get(&analyser->progress) / PROGRESS_SCALE;
        clg_writer_report(writer, "Analysing", fraction);
        g_atomic_int_set(&analyser->cancelled, writer->error != NULL);
    } while (g_async_queue_timeout_pop(analyser->finished, PROGRESS_PERIOD_US) == NULL);
}

static void begin_stage(ClgWriter *writer, const char *stage, uint64_t n_rows)
{
    writer->stage = stage;
    writer->rows_written = 0;
    writer->rows_expected = MAX(n_rows, 1);
}

static uint64_t count_gaps(const ClgAnalysis *analysis)
{
    uint64_t count = 0;
    for (ClgIndex queue = 0; queue < analysis->model->n_queues; queue++)
        count += analysis->queues[queue].n_gaps;
    return count;
}

ClgAnalysis *clg_store_save(const char *path, const ClgModel *model, const ClgProgress *progress,
                            GError **error)
{
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    Analyser analyser = {.model = model, .finished = finished};
    GThread *thread = g_thread_new("analysis", analyse, &analyser);

    ClgWriter writer;
    bool small = model->n_calls <= MOST_CALLS_ON_SMALL_PAGES;
    clg_writer_open(&writer, path, small ? SMALL_PAGE_SIZE : LARGE_PAGE_SIZE);
    writer.progress = progress;
    clg_writer_execute(&writer, clg_schema_sql);
    begin_stage(&writer, "Saving", (uint64_t)model->n_calls + model->n_links);
    clg_write_model(&writer, model);

    await_analysis(&analyser, &writer);
    g_thread_join(thread);
    g_autoptr(ClgAnalysis) analysis = analyser.analysis;
    if (writer.error == NULL) {
        begin_stage(&writer, "Saving the analysis", count_gaps(analysis));
        clg_write_analysis(&writer, analysis);
    }
    for (ClgGrouping grouping = 0; grouping <= CLG_GROUP_CALL_SITES; grouping++) {
        if (writer.error == NULL)
            clg_write_statistics(&writer, analysis, grouping, analyser.statistics[grouping]);
        clg_statistics_free(analyser.statistics[grouping]);
    }
    return clg_writer_close(&writer, error) ? g_steal_pointer(&analysis) : NULL;
}

bool clg_store_save_placeholder(const char *path, GError **error)
{
    ClgWriter writer;
    clg_writer_open(&writer, path, SMALL_PAGE_SIZE);
    clg_writer_execute(&writer,
                       "CREATE TABLE still_being_recorded (advice TEXT);"
                       "INSERT INTO still_being_recorded VALUES "
                       "('Once the program has ended, any clgantt command finishes this.')");
    return clg_writer_close(&writer, error);
}
