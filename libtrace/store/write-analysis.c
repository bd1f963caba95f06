/* The results of analysis as rows. They are there for SQL, and are never loaded again. */
#include "libtrace/analysis/findings/burst.h"
#include "libtrace/store/store-private.h"
#include "libtrace/summary/claim.h"

static void put_cause(ClgInsertion *row, ClgIndex index, G_GNUC_UNUSED const void *data)
{
    clg_insertion_put_text(row, clg_cause_name(index));
}

#define SHARED_COLUMNS                                                                             \
    "rule, frame_id, typical_call_id, count, message, advice, evidence, condition, number, "       \
    "burst_begin_ns, burst_end_ns"

static void put_shared_columns(ClgInsertion *row, const ClgAnalysis *analysis,
                               const ClgFinding *finding)
{
    g_autofree char *evidence = g_strjoinv("\n", finding->evidence);
    clg_insertion_put_text(row, finding->rule);
    clg_insertion_put_id(row, finding->frame);
    clg_insertion_put_id(row, finding->count > 0 ? finding->instances[finding->typical] : CLG_NONE);
    clg_insertion_put(row, finding->count);
    clg_insertion_put_text(row, finding->message);
    clg_insertion_put_text(row, finding->advice);
    clg_insertion_put_text(row, evidence);
    clg_insertion_put_text(row, finding->condition);
    clg_insertion_put(row, clg_finding_number(analysis, finding));
    ClgSpan burst = clg_burst_of(analysis->model, finding);
    clg_insertion_put(row, burst.begin_ns);
    clg_insertion_put(row, burst.end_ns);
}

static void put_finding(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgFinding *finding = &((const ClgAnalysis *)data)->findings[index];
    put_shared_columns(row, data, finding);
    clg_insertion_put(row, finding->saving_ns);
    clg_insertion_put(row, finding->saving_low_ns);
    clg_insertion_put(row, finding->saving_high_ns);
    clg_insertion_put(row, finding->alone_ns);
    clg_insertion_put(row, finding->alone_low_ns);
    clg_insertion_put(row, finding->alone_high_ns);
}

static void put_lead(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgFinding *lead = &clg_analysis_leads(data)[index];
    put_shared_columns(row, data, lead);
    clg_insertion_put(row, lead->cost_ns);
    clg_insertion_put_text(row, lead->cost);
}

static void put_part(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgAnalysis *analysis = data;
    clg_insertion_put_text(row, clg_part_name(index));
    clg_insertion_put(row, analysis->part_ns[index]);
    clg_insertion_put(row, analysis->critical_path.part_ns[index]);
}

static void put_process_part(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgAnalysis *analysis = data;
    clg_insertion_put_id(row, index / CLG_N_PARTS);
    clg_insertion_put_id(row, index % CLG_N_PARTS);
    clg_insertion_put(row, analysis->process_part_ns[index / CLG_N_PARTS][index % CLG_N_PARTS]);
}

typedef struct {
    const ClgActivity *activities;
    const uint32_t *n_estimated;
} ActivitySource;

static void put_activity(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ActivitySource *source = data;
    const ClgActivity *activity = &source->activities[index];
    bool timed = clg_activity_span(activity) > 0;
    clg_insertion_put(row, activity->n_commands);
    clg_insertion_put(row, source->n_estimated[index]);
    clg_insertion_put(row, timed ? activity->begin_ns : CLG_NO_TIME);
    clg_insertion_put(row, timed ? activity->end_ns : CLG_NO_TIME);
    clg_insertion_put(row, timed ? activity->busy_ns : CLG_NO_TIME);
    clg_insertion_put(row, timed ? activity->overlapped_ns : CLG_NO_TIME);
    clg_insertion_put(row, timed ? activity->most_at_once : CLG_NO_TIME);
    clg_insertion_put(row, activity->blank_ns);
}

static void put_idle(ClgInsertion *row, ClgIndex index, const void *data)
{
    ClgIndex queue = index / CLG_N_CAUSES;
    ClgCause cause = index % CLG_N_CAUSES;
    const ClgActivity *activity = &((const ClgAnalysis *)data)->queues[queue];
    clg_insertion_put_id(row, queue);
    clg_insertion_put_id(row, cause);
    clg_insertion_put(row, activity->n_gaps_by_cause[cause]);
    clg_insertion_put(row, activity->idle_ns[cause]);
    clg_insertion_put(row, activity->longest_gap_ns[cause]);
}

static void put_overlap(ClgInsertion *row, ClgIndex index, const void *data)
{
    const ClgQueueOverlap *overlap = &((const ClgAnalysis *)data)->overlaps[index];
    clg_insertion_put_id(row, overlap->first_queue);
    clg_insertion_put_id(row, overlap->second_queue);
    clg_insertion_put(row, overlap->overlapped_ns);
}

void clg_write_analysis(ClgStoreWriter *writer, const ClgSummary *summary)
{
    static const char activity_columns[] = "commands, estimated, begin_ns, end_ns, busy_ns, "
                                           "overlapped_ns, most_at_once, unrecorded_ns";
    const ClgAnalysis *analysis = summary->analysis;
    const ClgModel *model = analysis->model;
    clg_store_writer_insert(writer, "causes", "name", CLG_N_CAUSES, put_cause, NULL);
    clg_store_writer_insert(writer, "findings",
                            SHARED_COLUMNS ", saving_ns, saving_low_ns, saving_high_ns, alone_ns, "
                                           "alone_low_ns, alone_high_ns",
                            analysis->n_findings, put_finding, analysis);
    clg_store_writer_insert(writer, "leads", SHARED_COLUMNS ", cost_ns, cost", analysis->n_leads,
                            put_lead, analysis);
    clg_store_writer_insert(writer, "parts", "name, duration_ns, critical_ns", CLG_N_PARTS,
                            put_part, analysis);
    clg_store_writer_insert(writer, "process_parts", "process_id, part_id, duration_ns",
                            model->n_processes * CLG_N_PARTS, put_process_part, analysis);
    clg_store_writer_insert(writer, "queue_activity", activity_columns, model->n_queues,
                            put_activity,
                            &(ActivitySource){analysis->queues, summary->estimates.by_queue});
    clg_store_writer_insert(writer, "device_activity", activity_columns, model->n_devices,
                            put_activity,
                            &(ActivitySource){analysis->devices, summary->estimates.by_device});
    clg_store_writer_insert(writer, "idle", "queue_id, cause_id, count, total_ns, max_ns",
                            model->n_queues * CLG_N_CAUSES, put_idle, analysis);
    clg_store_writer_insert(writer, "overlaps", "first_queue_id, second_queue_id, overlapped_ns",
                            analysis->n_overlaps, put_overlap, analysis);
}
