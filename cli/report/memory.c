/* The report on peak memory and on the traffic of each buffer. */
#include "cli/output/table.h"
#include "cli/report/sections.h"
#include "libtrace/analysis/base/support.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/own-code.h"
#include "libtrace/model/phrase.h"

static const char *place_of(const ClgModel *model, ClgIndex call)
{
    if (call == CLG_NONE)
        return "made before the recorded time";
    return clg_phrase_place(clg_stack_own_frame(model, clg_call_site(model, call)->stack));
}

/* A helper's line can make many buffers; then the line that called it tells them apart. */
static const char *caller_cell(const ClgModel *model, const ClgMemoryFigures *memory, uint32_t rows,
                               uint32_t row)
{
    enum { MOST_COMPARED = 100 };
    ClgIndex call = memory->buffers[row].call;
    if (call == CLG_NONE)
        return NULL;
    ClgIndex stack = clg_call_site(model, call)->stack;
    ClgIndex caller = clg_own_caller(model, stack, model->stacks[stack].own_frame);
    for (uint32_t other = 0; caller != CLG_NONE && other < MIN(rows, MOST_COMPARED); other++) {
        ClgIndex maker = memory->buffers[other].call;
        if (other != row && maker != CLG_NONE &&
            clg_is_same_line(clg_stack_own_frame(model, clg_call_site(model, maker)->stack),
                             clg_stack_own_frame(model, stack)))
            return clg_phrase_place(&model->frames[caller]);
    }
    return NULL;
}

static const char *traffic_cell(uint64_t bytes)
{
    return bytes > 0 ? clg_phrase_bytes(bytes) : NULL;
}

static void print_buffers(const ClgTerminal *terminal, const ClgModel *model,
                          const ClgMemoryFigures *memory, uint32_t rows)
{
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_PLACE,
                              clg_phrase_some_of("Buffers", rows, memory->n_buffers));
    clg_text_table_add_column(table, CLG_COLUMN_PLACE, "called from");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "size", "made", "to device", "to host", "mapped");
    for (uint32_t i = 0; i < rows; i++) {
        const ClgBufferTraffic *buffer = &memory->buffers[i];
        CLG_TEXT_TABLE_ADD(table, place_of(model, buffer->call),
                           caller_cell(model, memory, memory->n_buffers, i),
                           clg_phrase_bytes(buffer->size),
                           buffer->count > 1 ? clg_phrase_counted(buffer->count, "time") : NULL,
                           traffic_cell(buffer->up_bytes), traffic_cell(buffer->down_bytes),
                           traffic_cell(buffer->mapped_bytes));
    }
    clg_text_table_print(table, terminal, 2);
}

void clg_section_memory(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgModel *model = summary->model;
    const ClgMemoryFigures *memory = clg_summary_memory(summary);
    if (memory->peak_bytes == 0)
        return;
    ClgIndex call = memory->peak_call;
    const char *text = clg_phrase("a peak of %s", clg_phrase_bytes(memory->peak_bytes));
    if (call != CLG_NONE && summary->imbalance.n_callers > 1)
        text = clg_phrase("%s in %s", text,
                          clg_phrase_process(model, clg_process_of_call(model, call)));
    if (call != CLG_NONE)
        text = clg_phrase("%s, reached at %s after %s", text, place_of(model, call),
                          clg_phrase_time(clg_trace_time(model, model->calls[call].begin_ns)));
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Memory: ", clg_phrase("%s.", text), 0);
    if (amount > 1)
        print_buffers(terminal, model, memory, MIN(amount - 1, memory->n_buffers));
}
