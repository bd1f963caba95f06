#include "libtrace/record/recording/writer.h"

#include "libtrace/record/base/per-thread.h"
#include "libtrace/record/base/proc-file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ClgRetiredChunk {
    ClgChunk *chunk;
    ClgRetiredChunk *next;
};

CLG_THREAD_LOCAL ClgWriter *clg_thread_writer;

CLG_PER_PROCESS static ClgBlockPool idle_writers;

static void name_thread(ClgWriter *writer)
{
    ClgThreadRecord *record = clg_writer_reserve(writer, sizeof *record);
    if (record != NULL) {
        /* Sandboxes often forbid prctl, which would be quicker. The name ends with a newline. */
        size_t size =
            clg_read_proc_file("/proc/thread-self/comm", record->name, sizeof record->name);
        record->name[size > 0 ? size - 1 : 0] = '\0';
        clg_record_commit(record, CLG_RECORD_THREAD, (ClgSpoolId)writer->tid);
    }
}

static void retire_chunk(ClgWriter *writer)
{
    writer->polls.record = NULL;
    if (writer->open_calls == 0) {
        clg_chunk_end(writer->chunk);
        return;
    }
    ClgRetiredChunk *retired = clg_allocate(NULL, sizeof *retired);
    if (retired != NULL) {
        *retired = (ClgRetiredChunk){writer->chunk, writer->retired};
        writer->retired = retired;
    }
}

bool clg_writer_start_chunk(ClgWriter *writer)
{
    ClgChunkSize size = writer->chunk == NULL ? CLG_SMALL_CHUNK : CLG_LARGE_CHUNK;
    ClgChunk *chunk = clg_chunk_begin(size);
    if (chunk == NULL)
        return false;
    if (writer->chunk != NULL)
        retire_chunk(writer);
    writer->n_chunks++;
    writer->chunk = chunk;
    writer->cursor = (char *)(chunk + 1);
    writer->end = (char *)chunk + size;
    name_thread(writer);
    return true;
}

ClgSpoolId clg_write_record(ClgRecordKind kind, ClgSpoolId id, const void *record, size_t size)
{
    ClgWriter *writer = clg_writer_get();
    if (writer == NULL || !clg_writer_make_room(writer, clg_record_padded(size)))
        return 0;
    clg_record_commit(clg_record_place_copy(&writer->cursor, record, size, 0), kind, id);
    return id;
}

void clg_writer_end_retired(ClgWriter *writer)
{
    while (writer->retired != NULL) {
        ClgRetiredChunk *retired = writer->retired;
        writer->retired = retired->next;
        clg_chunk_end(retired->chunk);
        free(retired);
    }
}

/* The program may have started this thread while another was setting OpenCL up. */
static void ask_for_host_samples(pid_t tid)
{
    ClgSpoolHeader *header = clg_session.header;
    for (uint32_t i = 0; i < header->n_runtime_threads && i < CLG_MAX_RUNTIME_THREADS; i++) {
        if (header->runtime_threads[i] == tid)
            header->runtime_threads[i] = 0;
    }
}

ClgWriter *clg_writer_attach(void)
{
    ClgWriter *writer = clg_thread_block_take(&idle_writers, &clg_thread_writer, sizeof *writer);
    if (writer == NULL)
        return NULL;
    writer->tid = clg_thread_id();
    /* Its last thread may have been cancelled inside a call. */
    writer->open_calls = 0;
    writer->polls.record = NULL;
    if (writer->chunk != NULL)
        name_thread(writer);
    ask_for_host_samples(writer->tid);
    return writer;
}
