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
    clg_write_model(&writer, model);
    uint32_t calls_page = clg_store_root_page(writer.database, "stored_calls");
    uint32_t links_page = clg_store_root_page(writer.database, "stored_links");
    uint32_t gaps_page = clg_store_root_page(writer.database, "stored_gaps");
    clg_writer_disconnect(&writer);
    clg_write_calls(&writer, calls_page, model);
    clg_write_links(&writer, links_page, model);

    await_analysis(&analyser, &writer);
    g_thread_join(thread);
    g_autoptr(ClgAnalysis) analysis = analyser.analysis;
    clg_write_gaps(&writer, gaps_page, analysis);
    clg_writer_connect(&writer);
    if (writer.error == NULL)
        clg_write_analysis(&writer, analysis);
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
