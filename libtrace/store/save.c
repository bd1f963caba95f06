/* Writes a trace in two steps, so that the model can be written while it is being analysed. */
#include "libtrace/store/store-private.h"

enum {
    SMALL_PAGE_SIZE = 1024, /* every table takes at least a page */
    LARGE_PAGE_SIZE = 16384,
    MOST_CALLS_ON_SMALL_PAGES = 50000,
};

struct ClgSaving {
    ClgStoreWriter writer;
    const ClgModel *model;
    uint32_t digest_page;
    uint32_t spans_page;
};

ClgSaving *clg_store_begin_saving(const char *path, const ClgModel *model,
                                  const ClgProgress *progress)
{
    ClgSaving *saving = g_new0(ClgSaving, 1);
    ClgStoreWriter *writer = &saving->writer;
    bool small = model->n_calls <= MOST_CALLS_ON_SMALL_PAGES;
    clg_store_writer_open(writer, path, small ? SMALL_PAGE_SIZE : LARGE_PAGE_SIZE);
    writer->progress = progress;
    clg_store_writer_execute(writer, clg_tables_sql);
    clg_store_writer_execute(writer, clg_views_sql);
    clg_write_model(writer, model);
    clg_write_call_blocks(writer, model);
    uint32_t calls_page = clg_store_root_page(writer->database, "stored_calls");
    uint32_t links_page = clg_store_root_page(writer->database, "stored_links");
    saving->model = model;
    saving->digest_page = clg_store_root_page(writer->database, "stored_digest_words");
    saving->spans_page = clg_store_root_page(writer->database, "stored_spans");
    clg_store_writer_disconnect(writer);
    clg_write_calls(writer, calls_page, model);
    clg_write_links(writer, links_page, model);
    return saving;
}

bool clg_store_goes_on_saving(ClgSaving *saving)
{
    return clg_store_writer_report(&saving->writer, "Saving", 1);
}

void clg_store_save_summary(ClgSaving *saving, const ClgSummary *summary)
{
    ClgStoreWriter *writer = &saving->writer;
    if (writer->error != NULL)
        return;
    clg_write_spans(writer, saving->spans_page, summary);
    clg_store_writer_connect(writer);
    clg_write_analysis(writer, summary);
    clg_write_summary(writer, summary);
    clg_write_host(writer, summary);
    clg_store_writer_disconnect(writer);
}

void clg_store_save_digest(ClgSaving *saving, const ClgSummary *summary, ClgTask *overview)
{
    if (saving->writer.error == NULL)
        clg_write_digest(&saving->writer, saving->digest_page, saving->model, summary, overview);
}

bool clg_store_finish_saving(ClgSaving *saving, GError **error)
{
    ClgStoreWriter *writer = &saving->writer;
    bool saved = clg_store_writer_close(writer, error);
    g_free(saving);
    return saved;
}

bool clg_store_save_placeholder(const char *path, GError **error)
{
    ClgStoreWriter writer;
    clg_store_writer_open(&writer, path, SMALL_PAGE_SIZE);
    writer.durable = false;
    clg_store_writer_execute(&writer,
                             "CREATE TABLE still_being_recorded (advice TEXT);"
                             "INSERT INTO still_being_recorded VALUES "
                             "('Once the program has ended, any clgantt command finishes this.')");
    return clg_store_writer_close(&writer, error);
}
