/* The gaps of the queues and then the steps of the loops, as rows of stored_spans, and back. A step
 * passes through here as a gap that has no cause. tables.sql describes a row. */
#include "libtrace/store/store-private.h"

enum {
    IN_ROW = 15,
    AT_BEGIN = 1,
    AT_NEXT, /* when the next span of the row begins, or else when this one ends */
    AT_LENGTH = AT_NEXT + IN_ROW,
    AT_CALL = AT_LENGTH + IN_ROW,
    AT_WHY,
    N_COLUMNS = AT_WHY + IN_ROW,
    DIGIT = 16, /* of a `why`, which has a cause, a detail and a distance between calls */
};

G_STATIC_ASSERT((int)N_COLUMNS <= CLG_TREE_MAX_COLUMNS);
G_STATIC_ASSERT((int)CLG_N_CAUSES < DIGIT && (int)CLG_N_DOINGS < DIGIT);

typedef struct {
    ClgTreeWriter *tree;
    int64_t row[N_COLUMNS];
    int slot; /* of the next span */
} Rows;

static void end_row(Rows *rows)
{
    if (rows->slot > 0)
        clg_tree_writer_add(rows->tree, rows->row);
    for (int column = AT_BEGIN; column < N_COLUMNS; column++)
        rows->row[column] = CLG_TREE_NULL;
    rows->row[0]++;
    rows->slot = 0;
}

static void add_span(Rows *rows, ClgSpan span)
{
    if (rows->slot == IN_ROW)
        end_row(rows);
    int64_t *row = rows->row;
    int slot = rows->slot++;
    if (slot == 0) {
        row[AT_BEGIN] = span.begin_ns;
    } else if (row[AT_NEXT + slot - 1] != span.begin_ns - row[AT_BEGIN]) {
        row[AT_LENGTH + slot - 1] =
            row[AT_NEXT + slot - 1] - (slot > 1 ? row[AT_NEXT + slot - 2] : 0);
        row[AT_NEXT + slot - 1] = span.begin_ns - row[AT_BEGIN];
    }
    row[AT_NEXT + slot] = span.end_ns - row[AT_BEGIN];
}

static void add_gap(Rows *rows, const ClgGap *gap)
{
    add_span(rows, (ClgSpan){gap->begin_ns, gap->end_ns});
    int slot = rows->slot - 1;
    int64_t call_id = (ClgIndex)(gap->call + 1);
    if (slot == 0)
        rows->row[AT_CALL] = call_id;
    int64_t detail_id = gap->detail != CLG_DOING_UNKNOWN ? clg_id_of(gap->detail) : 0;
    rows->row[AT_WHY + slot] =
        ((call_id - rows->row[AT_CALL] - slot) * DIGIT + detail_id) * DIGIT + clg_id_of(gap->cause);
}

void clg_write_spans(ClgStoreWriter *writer, uint32_t root_page, const ClgSummary *summary)
{
    if (writer->error != NULL)
        return;
    Rows rows = {
        .tree = clg_tree_writer_new((ClgTree){writer->descriptor, root_page, true, N_COLUMNS})};
    end_row(&rows);
    for (ClgIndex queue = 0; queue < summary->model->n_queues; queue++) {
        const ClgActivity *activity = &summary->analysis->queues[queue];
        for (uint32_t i = 0; i < activity->n_gaps; i++)
            add_gap(&rows, &activity->gaps[i]);
    }
    const ClgLoops *loops = clg_summary_loops(summary);
    for (const ClgLoop *loop = loops->loops; loop < loops->loops + loops->n_loops; loop++) {
        for (uint32_t i = 0; i < loop->n_steps; i++)
            add_span(&rows, loop->steps[i]);
    }
    end_row(&rows);
    clg_store_writer_finish_tree(writer, rows.tree);
}

typedef struct {
    uint64_t next;
    uint64_t past;
    ClgGap *gap;
} Request;

/* The sums are unsigned, since a file can hold any number. */
static bool take_row(const int64_t *values, void *data)
{
    Request *request = data;
    const uint64_t *row = (const uint64_t *)values;
    if (request->next == request->past || row[0] != request->next / IN_ROW + 1)
        return false;
    for (; request->next < MIN(request->past, row[0] * IN_ROW); request->next++) {
        uint64_t slot = request->next % IN_ROW;
        uint64_t begin = row[AT_BEGIN] + (slot > 0 ? row[AT_NEXT + slot - 1] : 0);
        uint64_t end = values[AT_LENGTH + slot] != CLG_TREE_NULL
                           ? begin + row[AT_LENGTH + slot]
                           : row[AT_BEGIN] + row[AT_NEXT + slot];
        uint64_t why = row[AT_WHY + slot];
        uint8_t detail_id = why / DIGIT % DIGIT;
        if (begin > end || end > CLG_MAX_TIME)
            return false;
        *request->gap++ = (ClgGap){
            (ClgTime)begin, (ClgTime)end, (ClgIndex)(row[AT_CALL] + slot + why / DIGIT / DIGIT - 1),
            (uint8_t)(why % DIGIT - 1), detail_id > 0 ? detail_id - 1 : CLG_DOING_UNKNOWN};
    }
    return true;
}

bool clg_load_spans(int descriptor, uint32_t root_page, uint64_t first, uint32_t count,
                    ClgGap *gaps)
{
    ClgTree tree = {descriptor, root_page, true, N_COLUMNS};
    Request request = {first, first + count, gaps};
    return clg_tree_read_some(tree, first / IN_ROW + 1, (request.past - 1) / IN_ROW + 1, take_row,
                              &request) &&
           request.next == request.past;
}
