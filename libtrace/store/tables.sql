-- How a trace is stored. Only the views of views.sql and queries.sql are public.
--
-- Ids count from 1 without holes. First come the arrays of the model; arrays.c pairs their
-- columns with its fields.

CREATE TABLE stored_trace (id INTEGER PRIMARY KEY, end_ns INT, written_by TEXT);

-- One row for each call. An enqueue that succeeded has its command in the same row, from shape_id
-- on. Times are differences, since SQLite stores a small number in fewer bytes.
CREATE TABLE stored_calls (
    id INTEGER PRIMARY KEY, begin_ns INT, duration_ns INT, site_id INT,
    object INT, -- ClgCall.object, so an index and not an id; for a command, its error
    shape_id INT, use_set_id INT,
    state INT, -- ClgCommandState
    to_queued_ns INT, to_submit_ns INT, to_start_ns INT, -- from begin_ns
    run_ns INT,
    -- A ClgTransfer. host_bytes is NULL where it equals the shape's bytes.
    host_address INT, offset INT, host_memory INT, glimpse INT, content INT, host_bytes INT);

-- The call named the event made by the call with the id call_id + to_source.
CREATE TABLE stored_links (call_id INT, to_source INT, PRIMARY KEY (call_id, to_source))
    WITHOUT ROWID;

CREATE TABLE stored_call_blocks (id INTEGER PRIMARY KEY, begin_ns INT, reach_ns INT);

CREATE TABLE stored_processes (
    id INTEGER PRIMARY KEY, pid INT, parent_pid INT, rank INT, exit_status INT, host TEXT,
    command_line TEXT, boot_id TEXT, monotonic_origin_ns INT, realtime_origin_ns INT,
    begin_ns INT, end_ns INT, host_only INT, lost_calls INT, stop_reason TEXT,
    recorder_ns INT, vanished INT, sampled INT, ran_on INT, unrecorded_before_ns INT,
    unsampled_ns INT, stackless_ns INT);
CREATE TABLE stored_stops (
    id INTEGER PRIMARY KEY, process_id INT, begin_ns INT, end_ns INT, is_pause INT);

CREATE TABLE stored_threads (
    id INTEGER PRIMARY KEY, process_id INT, tid INT, name TEXT, of_runtime INT);

CREATE TABLE stored_cpu_samples (
    id INTEGER PRIMARY KEY, thread_id INT, at_ns INT, cpu_ns INT, runnable_ns INT);

CREATE TABLE stored_host_samples (
    id INTEGER PRIMARY KEY, thread_id INT, at_ns INT, end_ns INT, state TEXT, stack_id INT,
    on_timer INT);

CREATE TABLE stored_ranges (
    id INTEGER PRIMARY KEY, thread_id INT, begin_ns INT, end_ns INT, depth INT, kind TEXT,
    name TEXT, domain TEXT);

CREATE TABLE stored_devices (
    id INTEGER PRIMARY KEY, process_id INT, type TEXT, name TEXT, platform TEXT,
    driver_version TEXT, compute_units INT, clock_error_ns INT, memory_bytes INT,
    shares_host_memory INT);

CREATE TABLE stored_offered_devices (
    id INTEGER PRIMARY KEY, process_id INT, type TEXT, name TEXT, platform TEXT, compute_units INT);

CREATE TABLE stored_clocks (
    id INTEGER PRIMARY KEY, device_id INT, first_command_id INT, origin_raw INT, origin_ns INT,
    drift_ppb INT, error_ns INT);
CREATE INDEX stored_clocks_by_command ON stored_clocks (device_id, first_command_id);

CREATE TABLE stored_rejected_times (
    id INTEGER PRIMARY KEY, command_id INT, queued_raw INT, submit_raw INT, start_raw INT,
    end_raw INT);

CREATE TABLE stored_contexts (id INTEGER PRIMARY KEY, process_id INT);

CREATE TABLE stored_queues (
    id INTEGER PRIMARY KEY, process_id INT, device_id INT, context_id INT, out_of_order INT,
    profiled_by_program INT);

CREATE TABLE stored_memories (
    id INTEGER PRIMARY KEY, context_id INT, kind TEXT, flags INT, size INT, host_address INT,
    parent_id INT, origin INT, held_from_ns INT, held_until_ns INT);

CREATE TABLE stored_flag_names (flags INTEGER PRIMARY KEY, names TEXT);

CREATE TABLE stored_uses (id INTEGER PRIMARY KEY, memory_id INT, access INT);

-- A use set is a run of uses, and a stack a run of frames: ids skipped + 1 to skipped + count.
CREATE TABLE stored_use_sets (id INTEGER PRIMARY KEY, skipped INT, count INT);
CREATE TABLE stored_stacks (id INTEGER PRIMARY KEY, skipped INT, count INT, own_frame_id INT);

CREATE TABLE stored_frames (
    id INTEGER PRIMARY KEY, function TEXT, file TEXT, module TEXT, line INT, module_offset INT,
    full_name TEXT, owner TEXT);

CREATE TABLE stored_sites (
    id INTEGER PRIMARY KEY, thread_id INT, stack_id INT, kind TEXT, function TEXT, blocking INT,
    result INT, unreleased INT, follows_unrecorded INT, declined_event INT, key INT);

CREATE TABLE stored_shapes (
    id INTEGER PRIMARY KEY, queue_id INT, kind TEXT, type TEXT, name TEXT, bytes INT,
    dimensions INT, global_x INT, global_y INT, global_z INT, local_x INT, local_y INT,
    local_z INT, local_args TEXT, local_bytes INT, reach TEXT, preferred_multiple INT,
    largest_group INT, has_required_size INT, runs_singly INT, variant INT, build_id INT,
    private_bytes INT, own_local_bytes INT, spill_bytes INT);
CREATE TABLE stored_builds (
    id INTEGER PRIMARY KEY, process_id INT, stack_id INT, function TEXT, options TEXT);
CREATE TABLE stored_kernels (id INTEGER PRIMARY KEY, build_id INT, name TEXT);
CREATE TABLE stored_build_logs (id INTEGER PRIMARY KEY, call_id INT, text TEXT);

CREATE TABLE stored_trials (
    id INTEGER PRIMARY KEY, rule TEXT, site_id INT, change TEXT, remark TEXT, outcome TEXT,
    results TEXT, rounds INT, baseline_ns INT, saving_ns INT, saving_low_ns INT, saving_high_ns INT,
    run_ns INT, run_saving_ns INT, run_saving_low_ns INT, run_saving_high_ns INT);

CREATE TABLE stored_examinations (
    id INTEGER PRIMARY KEY, shape_id INT, name TEXT, median_ns INT, efficiency TEXT, obstacle TEXT,
    work_items INT);
CREATE TABLE stored_kernel_lines (
    id INTEGER PRIMARY KEY, examination_id INT, file TEXT, line INT, text TEXT, per_mille INT,
    instructions INT, doubles INT, loads INT, stores INT, atomics INT, local_accesses INT,
    private_accesses INT, used_bytes INT, moved_bytes INT);
CREATE TABLE stored_kernel_leads (
    id INTEGER PRIMARY KEY, rule TEXT, kernel_line_id INT, stack_id INT, per_mille INT,
    message TEXT, advice TEXT);
CREATE TABLE stored_size_timings (
    id INTEGER PRIMARY KEY, examination_id INT, local_x INT, local_y INT, local_z INT,
    duration_ns INT);

CREATE TABLE stored_notes (id INTEGER PRIMARY KEY, process_id INT, topic TEXT, text TEXT);

-- The results of analysis.

-- The gaps of the queues, and then the steps of the loops. Each owner has `count` of them, after
-- `skipped` of others. Span N, counted from 0, is in slot N % 15 of row N / 15 + 1. For slot i:
--   bi  when it begins, from begin_ns. The one after a row's last span says when that ends
--   di  its length, or NULL if it lasts until the next b
--   wi  of a gap: 256 * (its call's id - call_id - i) + 16 * its detail's id + its cause's id
CREATE TABLE stored_spans (
    id INTEGER PRIMARY KEY, begin_ns INT,
    b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12, b13, b14, b15,
    d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11, d12, d13, d14,
    call_id INT, w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14);
CREATE TABLE stored_slots (id INTEGER PRIMARY KEY);
INSERT INTO stored_slots VALUES
    (0), (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12), (13), (14);
CREATE TABLE stored_queue_gaps (id INTEGER PRIMARY KEY, skipped INT, count INT);

CREATE TABLE stored_summary (
    id INTEGER PRIMARY KEY, verdict TEXT, flaw TEXT, idle_ns INT, span_ns INT, peak_bytes INT,
    not_sampled INT);
CREATE TABLE stored_causes (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE stored_doings (id INTEGER PRIMARY KEY, name TEXT);

CREATE TABLE stored_idle_code (
    id INTEGER PRIMARY KEY, frame_id INT, stack_id INT, site_before_id INT, site_after_id INT,
    thread_id INT, state TEXT, paces INT, idle_ns INT, part TEXT, callee TEXT);

CREATE TABLE stored_functions (
    id INTEGER PRIMARY KEY, parent_id INT, depth INT, frame_id INT, wall_ns INT, device_ns INT,
    idle_ns INT);

CREATE TABLE stored_loops (
    id INTEGER PRIMARY KEY, thread_id INT, parent_id INT, frame_id INT, steps INT, warm_up_steps INT,
    slow_steps INT, total_ns INT, median_ns INT, p95_ns INT, is_main INT, skipped INT);

-- For each range: the calls of any thread that begin in it. `most_calls` is their number rounded
-- up, and sorts a thread's ranges into a few classes. In each class, the ranges that hold a call
-- began at most that many calls before it, so the index finds them.
CREATE TABLE stored_range_calls (
    id INTEGER PRIMARY KEY, thread_id INT, most_calls INT, first_call_id INT, last_call_id INT);
CREATE INDEX stored_range_calls_by_class
    ON stored_range_calls (thread_id, most_calls, first_call_id);
CREATE TABLE stored_range_classes (
    thread_id INT, most_calls INT, PRIMARY KEY (thread_id, most_calls)) WITHOUT ROWID;

-- Tells the query planner to go from a call to its classes, and to use all of that index.
ANALYZE sqlite_master;
INSERT INTO sqlite_stat1 VALUES
    ('stored_range_classes', 'stored_range_classes', '1000000 1 1'),
    ('stored_range_calls', 'stored_range_calls_by_class', '1000000 1000000 100 1');

CREATE TABLE stored_range_groups (
    id INTEGER PRIMARY KEY, range_id INT, count INT, commands INT, total_ns INT, median_ns INT,
    max_ns INT, device_ns INT);

CREATE TABLE stored_findings (
    id INTEGER PRIMARY KEY, rule TEXT, frame_id INT, typical_call_id INT, count INT, saving_ns INT,
    saving_low_ns INT, saving_high_ns INT, message TEXT, advice TEXT, evidence TEXT,
    condition TEXT, number INT, alone_ns INT, alone_low_ns INT, alone_high_ns INT,
    burst_begin_ns INT, burst_end_ns INT);

CREATE TABLE stored_leads (
    id INTEGER PRIMARY KEY, rule TEXT, frame_id INT, typical_call_id INT, count INT, message TEXT,
    advice TEXT, evidence TEXT, condition TEXT, number INT, cost_ns INT, cost TEXT,
    burst_begin_ns INT, burst_end_ns INT);

CREATE TABLE stored_failures (
    id INTEGER PRIMARY KEY, call_id INT, result INT, result_name TEXT, count INT, of_command INT,
    is_probe INT, name TEXT, build_log TEXT);

CREATE TABLE stored_memory_use (id INTEGER PRIMARY KEY, context_id INT, at_ns INT, bytes INT);

CREATE TABLE stored_buffers (
    id INTEGER PRIMARY KEY, call_id INT, count INT, bytes INT, up_bytes INT, down_bytes INT,
    mapped_bytes INT);

CREATE TABLE stored_parts (id INTEGER PRIMARY KEY, name TEXT, duration_ns INT, critical_ns INT);

CREATE TABLE stored_process_parts (process_id INT, part_id INT, duration_ns INT);

CREATE TABLE stored_queue_activity (
    id INTEGER PRIMARY KEY, commands INT, begin_ns INT, end_ns INT, busy_ns INT,
    overlapped_ns INT, most_at_once INT, estimated INT, unrecorded_ns INT);

CREATE TABLE stored_device_activity (
    id INTEGER PRIMARY KEY, commands INT, begin_ns INT, end_ns INT, busy_ns INT,
    overlapped_ns INT, most_at_once INT, estimated INT, unrecorded_ns INT);

CREATE TABLE stored_overlaps (first_queue_id INT, second_queue_id INT, overlapped_ns INT);

CREATE TABLE stored_idle (queue_id INT, cause_id INT, count INT, total_ns INT, max_ns INT);

-- Statistics, largest total first. The example is a shape, or a site where the subject is 'calls'.
CREATE TABLE stored_groups (
    id INTEGER PRIMARY KEY, subject TEXT, example_id INT, count INT, timed INT, bytes INT,
    bytes_per_s INT, total_ns INT, min_ns INT, median_ns INT, p95_ns INT, max_ns INT,
    earlier_work_ns INT, own_transfer_ns INT, wake_up_ns INT, estimated INT);

-- The digest of a long run (see libtrace/digest), eight bytes to a column.
CREATE TABLE stored_digest (id INTEGER PRIMARY KEY, stamp TEXT, head_offset INT, head_size INT);
CREATE TABLE stored_digest_words (
    id INTEGER PRIMARY KEY, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15, w16,
    w17, w18, w19, w20, w21, w22, w23, w24, w25, w26, w27, w28, w29, w30, w31, w32, w33, w34, w35,
    w36, w37, w38, w39, w40, w41, w42, w43, w44, w45, w46, w47);
