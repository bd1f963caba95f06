-- The named queries. They are public, like the views of views.sql, and read summaries that were
-- made when the trace was saved, so they cost the same for any number of commands. In a sampled
-- trace they include the estimates, which `commands` never holds.

CREATE VIEW top_kernels AS
SELECT coalesce(h.name, h.type) AS name, h.global_size, h.local_size, h.local_args, g.count,
    g.total_ns, g.total_ns / g.timed AS mean_ns, g.min_ns, g.median_ns, g.p95_ns, g.max_ns,
    g.estimated, h.variant, b.options, h.private_bytes, h.own_local_bytes, h.spill_bytes
FROM stored_groups g
JOIN stored_shape_texts h ON h.id = g.example_id
LEFT JOIN stored_builds b ON b.id = h.build_id
WHERE g.subject = 'kernels'
ORDER BY g.id;

CREATE VIEW kernels_by_name AS
SELECT coalesce(h.name, h.type) AS name, g.count, g.total_ns, g.total_ns / g.timed AS mean_ns,
    g.min_ns, g.median_ns, g.p95_ns, g.max_ns, g.estimated, nullif(h.variant, 0) AS variant
FROM stored_groups g
JOIN stored_shapes h ON h.id = g.example_id
WHERE g.subject = 'kernel-names'
ORDER BY g.total_ns DESC, g.id;

CREATE VIEW transfer_bandwidth AS
SELECT h.type, g.count, nullif(g.bytes, 0) AS bytes, g.total_ns, g.median_ns, g.p95_ns, g.max_ns,
    round(g.bytes_per_s / 1e9, 4) AS gb_per_s,
    CASE h.kind WHEN 'read' THEN 'to host' WHEN 'write' THEN 'to device' END AS direction,
    g.estimated
FROM stored_groups g
JOIN stored_shapes h ON h.id = g.example_id
WHERE g.subject = 'transfers'
ORDER BY g.id;

CREATE VIEW buffer_traffic AS
SELECT s.function, f.file, f.line, b.count, b.bytes, b.up_bytes, b.down_bytes, b.mapped_bytes,
    b.call_id AS first_call_id
FROM stored_buffers b
LEFT JOIN stored_calls c ON c.id = b.call_id
LEFT JOIN stored_sites s ON s.id = c.site_id
LEFT JOIN stored_stacks k ON k.id = s.stack_id
LEFT JOIN stored_places f ON f.id = k.own_frame_id
ORDER BY b.id;

CREATE VIEW calls_by_site AS
SELECT s.function, f.file, f.line, f.function AS caller, s.blocking, g.count,
    g.total_ns, g.median_ns, g.p95_ns, g.max_ns, f.module, f.module_offset
FROM stored_groups g
JOIN stored_sites s ON s.id = g.example_id
JOIN stored_stacks k ON k.id = s.stack_id
LEFT JOIN stored_places f ON f.id = k.own_frame_id
WHERE g.subject = 'calls'
ORDER BY g.id;

CREATE VIEW waits_by_site AS
SELECT s.function, f.file, f.line, f.function AS caller, g.count, g.total_ns,
    g.median_ns, g.p95_ns, g.max_ns, g.earlier_work_ns, g.own_transfer_ns, g.wake_up_ns, f.module,
    f.module_offset
FROM stored_groups g
JOIN stored_sites s ON s.id = g.example_id
JOIN stored_stacks k ON k.id = s.stack_id
LEFT JOIN stored_places f ON f.id = k.own_frame_id
WHERE g.subject = 'calls' AND s.blocking
ORDER BY g.id;

CREATE VIEW queue_utilisation AS
SELECT q.id AS queue_id, q.process_id, d.name AS device, a.commands,
    a.end_ns - a.begin_ns - a.unrecorded_ns AS span_ns, a.busy_ns,
    a.end_ns - a.begin_ns - a.unrecorded_ns - a.busy_ns AS idle_ns,
    round(100.0 * a.busy_ns / (a.end_ns - a.begin_ns - a.unrecorded_ns), 2) AS busy_percent, a.overlapped_ns,
    a.most_at_once, a.estimated
FROM stored_queue_activity a
JOIN stored_queues q ON q.id = a.id
JOIN stored_devices d ON d.id = q.device_id
ORDER BY a.id;

CREATE VIEW device_utilisation AS
SELECT d.id AS device_id, d.process_id, d.name AS device, a.commands,
    a.end_ns - a.begin_ns - a.unrecorded_ns AS span_ns, a.busy_ns,
    a.end_ns - a.begin_ns - a.unrecorded_ns - a.busy_ns AS idle_ns,
    round(100.0 * a.busy_ns / (a.end_ns - a.begin_ns - a.unrecorded_ns), 2) AS busy_percent, a.overlapped_ns,
    a.most_at_once, a.estimated
FROM stored_device_activity a
JOIN stored_devices d ON d.id = a.id
ORDER BY a.id;

CREATE VIEW gaps_by_cause AS
SELECT i.queue_id, c.name AS cause, i.count, i.total_ns, i.total_ns / i.count AS mean_ns, i.max_ns
FROM stored_idle i
JOIN stored_causes c ON c.id = i.cause_id
WHERE i.count > 0
ORDER BY i.total_ns DESC, i.queue_id, i.cause_id;

CREATE VIEW queue_overlap AS
SELECT o.first_queue_id, o.second_queue_id, o.overlapped_ns,
    round(100.0 * o.overlapped_ns / min(a.busy_ns, b.busy_ns), 2) AS percent
FROM stored_overlaps o
JOIN stored_queue_activity a ON a.id = o.first_queue_id
JOIN stored_queue_activity b ON b.id = o.second_queue_id
ORDER BY o.overlapped_ns DESC, o.first_queue_id, o.second_queue_id;

CREATE VIEW time_split AS
SELECT name AS part, duration_ns,
    round(100.0 * duration_ns / (SELECT sum(duration_ns) FROM stored_parts), 2) AS percent,
    critical_ns
FROM stored_parts;

CREATE VIEW process_time_split AS
SELECT s.process_id, p.name AS part, s.duration_ns
FROM stored_process_parts s
JOIN stored_parts p ON p.id = s.part_id;

CREATE VIEW ranges_by_name AS
SELECT r.name, r.domain, g.count, g.total_ns, g.median_ns, g.max_ns, g.commands, g.device_ns
FROM stored_range_groups g
JOIN stored_ranges r ON r.id = g.range_id
ORDER BY g.id;
