-- The public interface of a trace; docs/reference.md describes it. Views and columns may be added,
-- never changed or removed. It must work in SQLite 3.26.
--
-- A computed id is CAST, because SQLite builds an index for a user's join only on a column that
-- has a type. No join is a CROSS JOIN, which would also fix the order of the user's joins.

-- Four private helpers.
CREATE VIEW stored_places AS
SELECT id, function, file, module, CAST(nullif(line, 0) AS INT) AS line,
    CASE WHEN module IS NOT NULL THEN module_offset END AS module_offset,
    coalesce(full_name, function) AS full_name
FROM stored_frames;

CREATE VIEW stored_site_places AS
SELECT s.id, f.file, f.line
FROM stored_sites s
JOIN stored_stacks k ON k.id = s.stack_id
JOIN stored_places f ON f.id = k.own_frame_id;

CREATE VIEW stored_shape_texts AS
SELECT id, queue_id, kind, type, name, local_args, local_bytes,
    nullif(reach, 'unrecorded') AS reach, nullif(preferred_multiple, 0) AS preferred_multiple,
    nullif(bytes, -1) AS bytes, nullif(variant, 0) AS variant, build_id, private_bytes,
    own_local_bytes, spill_bytes,
    CAST(CASE dimensions WHEN 1 THEN global_x WHEN 2 THEN global_x || 'x' || global_y
        WHEN 3 THEN global_x || 'x' || global_y || 'x' || global_z END AS TEXT) AS global_size,
    CAST(CASE WHEN local_x = 0 THEN NULL WHEN dimensions < 2 THEN local_x
        WHEN dimensions = 2 THEN local_x || 'x' || local_y
        ELSE local_x || 'x' || local_y || 'x' || local_z END AS TEXT) AS local_size
FROM stored_shapes;

CREATE VIEW stored_span_list AS
SELECT r.id AS row_id, s.id AS slot, r.call_id + s.id AS call_id,
    r.begin_ns + CASE s.id WHEN 0 THEN 0 WHEN 1 THEN b1 WHEN 2 THEN b2 WHEN 3 THEN b3 WHEN 4 THEN b4
        WHEN 5 THEN b5 WHEN 6 THEN b6 WHEN 7 THEN b7 WHEN 8 THEN b8 WHEN 9 THEN b9 WHEN 10 THEN b10
        WHEN 11 THEN b11 WHEN 12 THEN b12 WHEN 13 THEN b13 WHEN 14 THEN b14 END AS begin_ns,
    CASE s.id WHEN 0 THEN ifnull(d0, b1) WHEN 1 THEN ifnull(d1, b2 - b1)
        WHEN 2 THEN ifnull(d2, b3 - b2) WHEN 3 THEN ifnull(d3, b4 - b3)
        WHEN 4 THEN ifnull(d4, b5 - b4) WHEN 5 THEN ifnull(d5, b6 - b5)
        WHEN 6 THEN ifnull(d6, b7 - b6) WHEN 7 THEN ifnull(d7, b8 - b7)
        WHEN 8 THEN ifnull(d8, b9 - b8) WHEN 9 THEN ifnull(d9, b10 - b9)
        WHEN 10 THEN ifnull(d10, b11 - b10) WHEN 11 THEN ifnull(d11, b12 - b11)
        WHEN 12 THEN ifnull(d12, b13 - b12) WHEN 13 THEN ifnull(d13, b14 - b13)
        WHEN 14 THEN ifnull(d14, b15 - b14) END AS duration_ns,
    CASE s.id WHEN 0 THEN w0 WHEN 1 THEN w1 WHEN 2 THEN w2 WHEN 3 THEN w3 WHEN 4 THEN w4
        WHEN 5 THEN w5 WHEN 6 THEN w6 WHEN 7 THEN w7 WHEN 8 THEN w8 WHEN 9 THEN w9 WHEN 10 THEN w10
        WHEN 11 THEN w11 WHEN 12 THEN w12 WHEN 13 THEN w13 WHEN 14 THEN w14 END AS why
FROM stored_spans r
CROSS JOIN stored_slots s;

CREATE VIEW trace_info AS
SELECT t.end_ns AS wall_ns, t.written_by, s.verdict, s.flaw,
    1.0 * s.idle_ns / s.span_ns AS idle_share, s.peak_bytes AS peak_memory_bytes,
    EXISTS (SELECT 1 FROM stored_processes WHERE sampled) AS sampled,
    coalesce(s.not_sampled, 0) AS not_sampled_commands
FROM stored_trace t
LEFT JOIN stored_summary s;

CREATE VIEW processes AS
SELECT id, pid, host, command_line, exit_status, rank, nullif(parent_pid, 0) AS parent_pid,
    begin_ns, end_ns, host_only, lost_calls, stop_reason,
    -- With the quarter, an SQLite that rounds and one that truncates give the same millisecond.
    strftime('%Y-%m-%dT%H:%M:%fZ',
        ((realtime_origin_ns + begin_ns + 500000) / 1000000 + 0.25) / 1e3, 'unixepoch') AS started_at,
    recorder_ns, vanished, sampled, ran_on, unrecorded_before_ns, unsampled_ns, stackless_ns
FROM stored_processes;

CREATE VIEW stops AS SELECT process_id, begin_ns, end_ns FROM stored_stops WHERE NOT is_pause;

CREATE VIEW pauses AS SELECT process_id, begin_ns, end_ns FROM stored_stops WHERE is_pause;

CREATE VIEW threads AS
SELECT id, process_id, tid, CAST(nullif(name, '') AS TEXT) AS name, of_runtime FROM stored_threads;

CREATE VIEW devices AS
SELECT id, process_id, name, type, clock_error_ns, platform, driver_version,
    nullif(compute_units, 0) AS compute_units, nullif(memory_bytes, 0) AS memory_bytes
FROM stored_devices;

CREATE VIEW offered_devices AS
SELECT process_id, name, type, platform, nullif(compute_units, 0) AS compute_units
FROM stored_offered_devices;

CREATE VIEW builds AS
SELECT b.id, b.process_id, b.function, b.options, f.file, f.line, b.stack_id
FROM stored_builds b
JOIN stored_stacks k ON k.id = b.stack_id
LEFT JOIN stored_places f ON f.id = k.own_frame_id;

CREATE VIEW contexts AS SELECT id, process_id FROM stored_contexts;

CREATE VIEW queues AS
SELECT id, process_id, device_id, context_id, out_of_order, profiled_by_program FROM stored_queues;

CREATE VIEW calls AS
SELECT c.id, t.process_id, s.thread_id, s.function, c.begin_ns,
    c.begin_ns + c.duration_ns AS end_ns, s.blocking, s.result, f.file, f.line,
    c.duration_ns, s.kind, f.function AS caller, f.module, f.module_offset, s.stack_id,
    CASE WHEN s.kind = 'poll' THEN c.object END AS polls,
    CAST(CASE WHEN c.shape_id IS NOT NULL
        THEN (SELECT queue_id FROM stored_shapes WHERE id = c.shape_id)
        WHEN s.kind IN ('finish', 'flush', 'create-queue', 'release-queue') THEN c.object + 1
    END AS INT) AS queue_id,
    CAST(CASE WHEN s.kind IN ('create-memory', 'release-memory') THEN c.object + 1 END
        AS INT) AS memory_id,
    CAST(CASE WHEN s.kind IN ('create-context', 'release-context') THEN c.object + 1 END
        AS INT) AS context_id,
    s.unreleased, s.follows_unrecorded
FROM stored_calls c
JOIN stored_sites s ON s.id = c.site_id
LEFT JOIN stored_threads t ON t.id = s.thread_id
LEFT JOIN stored_stacks k ON k.id = s.stack_id
LEFT JOIN stored_places f ON f.id = k.own_frame_id;

CREATE VIEW commands AS
SELECT c.id, q.process_id, h.queue_id, c.id AS call_id, h.type, h.name, h.bytes, h.global_size,
    h.local_size,
    c.begin_ns + c.to_queued_ns AS queued_ns, c.begin_ns + c.to_submit_ns AS submit_ns,
    c.begin_ns + c.to_start_ns AS start_ns, c.begin_ns + c.to_start_ns + c.run_ns AS end_ns,
    CASE WHEN c.state IN (0, 1, 2, 5) THEN 0 WHEN c.state = 3 THEN c.object END AS status,
    c.run_ns AS duration_ns,
    CASE c.state WHEN 0 THEN 'complete' WHEN 1 THEN 'untimed' WHEN 2 THEN 'bad-times'
        WHEN 3 THEN 'failed' WHEN 5 THEN 'not-sampled' ELSE 'unfinished' END AS state,
    h.kind, q.device_id, s.thread_id, h.local_args,
    CASE WHEN h.kind = 'kernel' THEN h.local_bytes END AS local_bytes,
    f.file, f.line, h.reach, h.preferred_multiple, h.variant, h.build_id, h.private_bytes,
    h.own_local_bytes, h.spill_bytes
FROM stored_calls c
JOIN stored_shape_texts h ON h.id = c.shape_id
LEFT JOIN stored_queues q ON q.id = h.queue_id
LEFT JOIN stored_sites s ON s.id = c.site_id
LEFT JOIN stored_stacks k ON k.id = s.stack_id
LEFT JOIN stored_places f ON f.id = k.own_frame_id;

CREATE VIEW transfers AS
SELECT c.id AS command_id, nullif(c.offset, -1) AS memory_offset, c.host_address AS host_begin,
    c.host_address + coalesce(c.host_bytes, h.bytes) AS host_end,
    CASE c.host_memory WHEN 1 THEN 'pageable' WHEN 2 THEN 'untouched' WHEN 3 THEN 'pinned' END
        AS host_memory,
    c.content AS content_id
FROM stored_calls c
JOIN stored_shapes h ON h.id = c.shape_id
WHERE c.host_address IS NOT NULL;

CREATE VIEW dependencies AS
SELECT l.call_id AS command_id, e.id AS depends_on_id
FROM stored_links l
JOIN stored_calls c ON c.id = l.call_id
JOIN stored_calls e ON e.id = l.call_id + l.to_source
WHERE c.shape_id IS NOT NULL AND e.shape_id IS NOT NULL;

CREATE VIEW call_events AS
SELECT l.call_id, CAST(CASE WHEN e.shape_id IS NOT NULL THEN e.id END AS INT) AS command_id,
    CAST(CASE WHEN s.kind = 'create-user-event' THEN e.id END AS INT) AS user_event_id
FROM stored_links l
JOIN stored_calls e ON e.id = l.call_id + l.to_source
JOIN stored_sites s ON s.id = e.site_id;

CREATE VIEW user_events AS
WITH settings AS (
    SELECT CAST(l.call_id + l.to_source AS INT) AS event_id, min(c.id) AS call_id, c.begin_ns,
        c.object
    FROM stored_links l
    JOIN stored_calls c ON c.id = l.call_id
    WHERE c.site_id IN (SELECT id FROM stored_sites WHERE kind = 'set-user-event' AND result = 0)
    GROUP BY 1)
SELECT c.id, c.process_id, c.end_ns AS created_ns, s.call_id AS set_call_id, s.begin_ns AS set_ns,
    -s.object AS status
FROM calls c
LEFT JOIN settings s ON s.event_id = c.id
WHERE c.kind = 'create-user-event' AND c.result = 0;

CREATE VIEW memory_objects AS
SELECT m.id, x.process_id, m.context_id, m.kind, m.size AS bytes, m.flags, n.names AS flag_names,
    nullif(m.host_address, 0) AS host_begin, nullif(m.host_address, 0) + m.size AS host_end,
    m.parent_id, CASE WHEN m.parent_id IS NOT NULL THEN m.origin END AS origin
FROM stored_memories m
LEFT JOIN stored_contexts x ON x.id = m.context_id
LEFT JOIN stored_flag_names n ON n.flags = m.flags;

-- In these two, the casts keep SQLite from indexing a column for a user's filter or join. It would
-- then try each matching row with every run, where the ids of the run find its rows at once.
CREATE VIEW command_memory AS
SELECT c.id AS command_id, CAST(u.memory_id AS INT) AS memory_id, u.access & 1 AS may_read,
    u.access >> 1 AS may_write
FROM stored_calls c
JOIN stored_use_sets s ON s.id = c.use_set_id
JOIN stored_uses u ON u.id > s.skipped AND u.id <= s.skipped + s.count;

CREATE VIEW stack_frames AS
SELECT s.id AS stack_id, f.id - s.skipped - 1 AS depth, CAST(f.function AS TEXT) AS function,
    CAST(f.file AS TEXT) AS file, f.line, CAST(f.module AS TEXT) AS module, f.module_offset,
    f.id IS s.own_frame_id AS blamed, f.full_name
FROM stored_stacks s
JOIN stored_places f ON f.id > s.skipped AND f.id <= s.skipped + s.count;

CREATE VIEW cpu_samples AS SELECT thread_id, at_ns, cpu_ns, runnable_ns FROM stored_cpu_samples;

CREATE VIEW host_samples AS
SELECT thread_id, at_ns, state, stack_id, end_ns - at_ns AS duration_ns, on_timer
FROM stored_host_samples;

CREATE VIEW ranges AS
SELECT id, thread_id, name, begin_ns, end_ns, depth, kind, domain FROM stored_ranges;

CREATE VIEW clocks AS
SELECT device_id, first_command_id, origin_raw, origin_ns, drift_ppb, error_ns FROM stored_clocks;

-- Undoes the clock fit. Only the small correction for drift goes through floating point.
CREATE VIEW raw_times AS
SELECT id AS command_id,
    origin + queued - CAST(round(queued * slowing) AS INT) AS queued_raw,
    origin + submit - CAST(round(submit * slowing) AS INT) AS submit_raw,
    origin + started - CAST(round(started * slowing) AS INT) AS start_raw,
    origin + ended - CAST(round(ended * slowing) AS INT) AS end_raw,
    0 AS rejected
FROM (
    SELECT c.id, k.origin_raw AS origin, k.drift_ppb / (1e9 + k.drift_ppb) AS slowing,
        c.queued_ns - k.origin_ns AS queued, c.submit_ns - k.origin_ns AS submit,
        c.start_ns - k.origin_ns AS started, c.end_ns - k.origin_ns AS ended
    FROM commands c
    JOIN stored_clocks k ON k.id = (
        SELECT id FROM stored_clocks WHERE device_id = c.device_id AND first_command_id <= c.id
        ORDER BY first_command_id DESC LIMIT 1)
    WHERE c.state = 'complete' AND c.id NOT IN (SELECT command_id FROM stored_rejected_times))
UNION ALL
SELECT command_id, queued_raw, submit_raw, start_raw, end_raw, 1 FROM stored_rejected_times;

CREATE VIEW trials AS
SELECT t.id, t.rule, p.file, p.line, t.change, t.outcome, t.results, t.rounds, t.baseline_ns,
    t.saving_ns, t.saving_low_ns, t.saving_high_ns, t.remark, t.run_ns, t.run_saving_ns,
    t.run_saving_low_ns, t.run_saving_high_ns
FROM stored_trials t
LEFT JOIN stored_site_places p ON p.id = t.site_id;

CREATE VIEW examined_kernels AS
SELECT e.id, e.name, h.variant, h.global_size, h.local_size, e.median_ns, e.efficiency, e.obstacle,
    e.work_items
FROM stored_examinations e
JOIN stored_shape_texts h ON h.id = e.shape_id;

CREATE VIEW kernel_lines AS
SELECT examination_id AS kernel_id, file, line, text, per_mille / 1000.0 AS share, instructions,
    doubles, loads, stores, atomics, local_accesses, private_accesses, used_bytes, moved_bytes
FROM stored_kernel_lines;

CREATE VIEW local_sizes AS
SELECT examination_id AS kernel_id, local_x AS x, nullif(local_y, 0) AS y, nullif(local_z, 0) AS z,
    duration_ns
FROM stored_size_timings;

CREATE VIEW notes AS SELECT process_id, topic, text FROM stored_notes;

-- With the LIMIT, SQLite unpacks the gaps once for a user's join, and indexes them.
CREATE VIEW gaps AS
SELECT queue_id, begin_ns, begin_ns + duration_ns AS end_ns,
    (SELECT name FROM stored_causes WHERE id = why & 15) AS cause, call_id, duration_ns,
    (SELECT name FROM stored_doings WHERE id = why >> 4 & 15) AS detail
FROM (
    SELECT q.id AS queue_id, CAST(s.begin_ns AS INT) AS begin_ns,
        CAST(s.duration_ns AS INT) AS duration_ns,
        CAST(nullif(s.call_id + (s.why >> 8), 0) AS INT) AS call_id, s.why
    FROM stored_queue_gaps q
    CROSS JOIN stored_span_list s ON s.row_id BETWEEN q.skipped / 15 + 1
        AND (q.skipped + q.count) / 15 + 1
    WHERE (s.row_id - 1) * 15 + s.slot - q.skipped BETWEEN 0 AND q.count - 1
    LIMIT -1)
WHERE duration_ns > 0;

CREATE VIEW idle_by_code AS
SELECT f.function, f.file, f.line, i.state, i.idle_ns, f.module, i.thread_id, i.stack_id, i.paces,
    a.file AS after_file, a.line AS after_line, b.file AS before_file, b.line AS before_line,
    i.part, i.callee
FROM stored_idle_code i
LEFT JOIN stored_places f ON f.id = i.frame_id
LEFT JOIN stored_site_places a ON a.id = i.site_before_id
LEFT JOIN stored_site_places b ON b.id = i.site_after_id
ORDER BY i.id;

CREATE VIEW call_tree AS
SELECT n.id, n.parent_id, n.depth, f.full_name AS function, f.file, f.module, n.wall_ns, n.device_ns,
    n.idle_ns
FROM stored_functions n
JOIN stored_places f ON f.id = n.frame_id;

CREATE VIEW loops AS
SELECT l.id, l.thread_id, f.file, f.line, l.steps, l.median_ns, l.p95_ns, f.function, l.parent_id,
    l.is_main, l.warm_up_steps, l.slow_steps, l.total_ns
FROM stored_loops l
LEFT JOIN stored_places f ON f.id = l.frame_id;

-- A step has at least one call, so the ids of the calls can number the steps, with an index.
CREATE VIEW steps AS
SELECT l.id AS loop_id, n.id AS number, CAST(s.begin_ns AS INT) AS begin_ns,
    s.begin_ns + s.duration_ns AS end_ns, CAST(s.duration_ns AS INT) AS duration_ns
FROM stored_loops l
CROSS JOIN stored_calls n ON n.id <= l.steps
CROSS JOIN stored_span_list s
    ON s.row_id = (l.skipped + n.id - 1) / 15 + 1 AND s.slot = (l.skipped + n.id - 1) % 15;

-- Without the unary pluses, SQLite would pair each range with every command of its thread.
CREATE VIEW command_ranges AS
SELECT c.id AS command_id, r.id AS range_id
FROM stored_calls c
JOIN stored_sites s ON s.id = +c.site_id
JOIN stored_range_classes k ON k.thread_id = +s.thread_id
JOIN stored_range_calls r ON r.thread_id = k.thread_id AND r.most_calls = k.most_calls
    AND r.first_call_id BETWEEN c.id - k.most_calls AND c.id
WHERE c.shape_id IS NOT NULL AND c.id BETWEEN r.first_call_id AND r.last_call_id;

CREATE VIEW findings AS
SELECT n.id, n.rule, f.file, f.line, n.count, n.saving_ns, n.saving_low_ns,
    n.saving_high_ns, n.message, n.advice, n.evidence, n.typical_call_id, n.condition,
    n.alone_ns, n.alone_low_ns, n.alone_high_ns, n.number, n.burst_begin_ns, n.burst_end_ns
FROM stored_findings n
LEFT JOIN stored_places f ON f.id = n.frame_id;

CREATE VIEW leads AS
SELECT n.id, n.rule, f.file, f.line, n.count, n.cost_ns, n.message, n.advice, n.evidence, n.cost,
    n.typical_call_id, n.condition, n.number, n.burst_begin_ns, n.burst_end_ns
FROM stored_leads n
LEFT JOIN stored_places f ON f.id = n.frame_id;

CREATE VIEW failed_calls AS
SELECT c.function, f.result, f.result_name, c.file, c.line, f.count, f.of_command, f.name,
    f.build_log, f.call_id AS first_call_id, f.is_probe
FROM stored_failures f
JOIN calls c ON c.id = f.call_id
ORDER BY f.id;

CREATE VIEW memory_use AS SELECT context_id, at_ns, bytes FROM stored_memory_use ORDER BY id;
