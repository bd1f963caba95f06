-- Lets today's views read a trace of format 1, which stays as it is. These temporary objects hide
-- the file's own tables; what the format lacks is empty or NULL.

CREATE TEMP TABLE stored_stops (id, process_id, begin_ns, end_ns);
CREATE TEMP TABLE stored_kernels (id, build_id, name);
CREATE TEMP TABLE stored_build_logs (id, call_id, text);
CREATE TEMP TABLE stored_summary (id, verdict, flaw, idle_ns, span_ns);
CREATE TEMP TABLE stored_leads (
    id, rule, frame_id, typical_call_id, count, message, advice, evidence, condition, number,
    cost_ns, cost);

-- A NULL condition would call the fix safe.
CREATE TEMP VIEW stored_findings AS
SELECT *, 'It is not known whether this fix is safe; clgantt report judges it afresh.' AS condition,
    id AS number, NULL AS alone_ns, NULL AS alone_low_ns, NULL AS alone_high_ns
FROM main.stored_findings;

CREATE TEMP VIEW stored_calls AS
SELECT *, NULL AS arguments, NULL AS host_address, NULL AS offset, NULL AS host_memory,
    NULL AS glimpse, NULL AS content, NULL AS host_bytes
FROM main.stored_calls;

CREATE TEMP VIEW stored_processes AS
SELECT *, NULL AS recorder_ns, NULL AS vanished FROM main.stored_processes;

CREATE TEMP VIEW stored_cpu_samples AS SELECT *, NULL AS runnable_ns FROM main.stored_cpu_samples;

CREATE TEMP VIEW stored_devices AS SELECT *, NULL AS memory_bytes FROM main.stored_devices;

CREATE TEMP VIEW stored_sites AS SELECT *, NULL AS unreleased FROM main.stored_sites;

CREATE TEMP VIEW stored_shapes AS
SELECT *, NULL AS reach, NULL AS preferred_multiple FROM main.stored_shapes;

-- Format 1 kept a bandwidth for maps, and a split of blocked time where there were no device times.
CREATE TEMP VIEW stored_groups AS
SELECT g.id, g.subject, g.example_id, g.count, g.timed, g.bytes, g.total_ns, g.min_ns, g.median_ns,
    g.p95_ns, g.max_ns,
    iif(g.subject = 'transfers' AND h.kind IN ('read', 'write', 'copy', 'fill'),
        CAST(1e9 * nullif(g.timed_bytes, 0) / g.total_ns AS INT), NULL) AS bytes_per_s,
    iif(t.has_times, g.earlier_work_ns, NULL) AS earlier_work_ns,
    iif(t.has_times, g.own_transfer_ns, NULL) AS own_transfer_ns,
    iif(t.has_times, g.wake_up_ns, NULL) AS wake_up_ns
FROM main.stored_groups g
LEFT JOIN main.stored_shapes h ON h.id = g.example_id
JOIN (SELECT 2 * total(timed) >= total(count) AS has_times
    FROM main.stored_groups WHERE subject != 'calls') t;
