-- Lets today's views read a trace of format 1, which stays as it is. These temporary objects hide
-- the file's own tables; what the format lacks is empty or NULL.

CREATE TEMP TABLE stored_stops (id, process_id, begin_ns, end_ns, is_pause);
CREATE TEMP TABLE stored_host_samples (id, thread_id, at_ns, end_ns, state, stack_id, on_timer);
CREATE TEMP TABLE stored_ranges (id, thread_id, begin_ns, end_ns, depth, kind, name, domain);
CREATE TEMP TABLE stored_kernels (id, build_id, name);
CREATE TEMP TABLE stored_build_logs (id, call_id, text);
CREATE TEMP TABLE stored_summary (id, verdict, flaw, idle_ns, span_ns, peak_bytes, not_sampled);
CREATE TEMP TABLE stored_buffers (id, call_id, count, bytes, up_bytes, down_bytes, mapped_bytes);
CREATE TEMP TABLE stored_leads (
    id, rule, frame_id, typical_call_id, count, message, advice, evidence, condition, number,
    cost_ns, cost, burst_begin_ns, burst_end_ns);
CREATE TEMP TABLE stored_doings (id, name);
CREATE TEMP TABLE stored_idle_code (
    id, frame_id, stack_id, site_before_id, site_after_id, thread_id, state, paces, idle_ns);
CREATE TEMP TABLE stored_functions (id, parent_id, depth, frame_id, wall_ns, device_ns, idle_ns);
CREATE TEMP TABLE stored_loops (
    id, thread_id, parent_id, frame_id, steps, warm_up_steps, slow_steps, total_ns, median_ns, p95_ns,
    is_main);
CREATE TEMP TABLE stored_steps (loop_id, number, begin_ns, duration_ns);
CREATE TEMP TABLE stored_range_calls (id, first_call_id, last_call_id);
CREATE TEMP TABLE stored_range_groups (
    id, range_id, count, commands, total_ns, median_ns, max_ns, device_ns);

CREATE TEMP VIEW stored_frames AS SELECT *, NULL AS full_name FROM main.stored_frames;

CREATE TEMP VIEW stored_gaps AS SELECT *, NULL AS detail_id FROM main.stored_gaps;

-- A NULL condition would call the fix safe.
CREATE TEMP VIEW stored_findings AS
SELECT *, 'It is not known whether this fix is safe; clgantt report judges it afresh.' AS condition,
    id AS number, NULL AS alone_ns, NULL AS alone_low_ns, NULL AS alone_high_ns,
    NULL AS burst_begin_ns, NULL AS burst_end_ns
FROM main.stored_findings;

CREATE TEMP VIEW stored_calls AS
SELECT *, NULL AS arguments, NULL AS host_address, NULL AS offset, NULL AS host_memory,
    NULL AS glimpse, NULL AS content, NULL AS host_bytes
FROM main.stored_calls;

CREATE TEMP VIEW stored_processes AS
SELECT *, NULL AS recorder_ns, NULL AS vanished, 0 AS sampled, 0 AS ran_on, 0 AS unrecorded_before_ns
FROM main.stored_processes;

CREATE TEMP VIEW stored_cpu_samples AS SELECT *, NULL AS runnable_ns FROM main.stored_cpu_samples;

CREATE TEMP VIEW stored_devices AS SELECT *, NULL AS memory_bytes FROM main.stored_devices;

CREATE TEMP VIEW stored_sites AS
SELECT *, NULL AS unreleased, 0 AS follows_unrecorded FROM main.stored_sites;

CREATE TEMP VIEW stored_shapes AS
SELECT *, NULL AS reach, NULL AS preferred_multiple, 0 AS variant FROM main.stored_shapes;

CREATE TEMP VIEW stored_queue_activity AS
SELECT *, 0 AS estimated, 0 AS unrecorded_ns FROM main.stored_queue_activity;

CREATE TEMP VIEW stored_device_activity AS
SELECT *, 0 AS estimated, 0 AS unrecorded_ns FROM main.stored_device_activity;

-- Format 1 kept a bandwidth for maps, and a split of blocked time where there were no device times.
CREATE TEMP VIEW stored_groups AS
SELECT g.id, g.subject, g.example_id, g.count, g.timed, g.bytes, g.total_ns, g.min_ns, g.median_ns,
    g.p95_ns, g.max_ns,
    iif(g.subject = 'transfers' AND h.kind IN ('read', 'write', 'copy', 'fill'),
        CAST(1e9 * nullif(g.timed_bytes, 0) / g.total_ns AS INT), NULL) AS bytes_per_s,
    iif(t.has_times, g.earlier_work_ns, NULL) AS earlier_work_ns,
    iif(t.has_times, g.own_transfer_ns, NULL) AS own_transfer_ns,
    iif(t.has_times, g.wake_up_ns, NULL) AS wake_up_ns, 0 AS estimated
FROM main.stored_groups g
LEFT JOIN main.stored_shapes h ON h.id = g.example_id
JOIN (SELECT 2 * total(timed) >= total(count) AS has_times
    FROM main.stored_groups WHERE subject != 'calls') t
UNION ALL
SELECT min(g.id), 'kernel-names', min(g.example_id), sum(g.count), sum(g.timed), 0, sum(g.total_ns),
    min(g.min_ns), NULL, NULL, max(g.max_ns), NULL, NULL, NULL, NULL, 0
FROM main.stored_groups g
JOIN main.stored_shapes h ON h.id = g.example_id
WHERE g.subject = 'kernels'
GROUP BY coalesce(h.name, h.type);

-- An empty table would say that nothing failed. Of the probes, this knows only the common ones.
CREATE TEMP VIEW stored_failures AS
SELECT min(c.id) AS id, min(c.id) AS call_id, iif(s.result != 0, s.result, c.object) AS result,
    NULL AS result_name, count(*) AS count, s.result IS 0 AS of_command, h.name, NULL AS build_log
FROM main.stored_calls c
JOIN main.stored_sites s ON s.id = c.site_id
JOIN main.stored_stacks k ON k.id = s.stack_id
LEFT JOIN main.stored_frames f ON f.id = k.own_frame_id
LEFT JOIN main.stored_shapes h ON h.id = c.shape_id
WHERE c.state = 3 OR (s.result NOT IN (0, -1) AND s.function NOT GLOB 'clGet*')
GROUP BY s.function, f.file, f.line, 3, 6, h.name;

CREATE TEMP VIEW stored_memory_use AS
SELECT c.id, m.context_id, c.begin_ns AS at_ns,
    sum(iif(s.kind = 'create-memory', m.size, -m.size))
        OVER (PARTITION BY m.context_id ORDER BY c.id) AS bytes
FROM main.stored_calls c
JOIN main.stored_sites s ON s.id = c.site_id
JOIN main.stored_memories m ON m.id = c.object + 1
WHERE s.kind IN ('create-memory', 'release-memory') AND m.parent_id IS NULL;
