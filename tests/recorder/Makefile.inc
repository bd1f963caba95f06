check_PROGRAMS += bench-workload
bench_workload_SOURCES = tests/bench/workload.c tests/bench/call-cost.c tests/bench/call-cost.h
bench_workload_CFLAGS = $(EXAMPLE_CFLAGS)
bench_workload_LDADD = $(EXAMPLE_LIBS)

check_PROGRAMS += bench-growth
bench_growth_SOURCES = tests/bench/growth.c
bench_growth_CFLAGS = $(EXAMPLE_CFLAGS)
bench_growth_LDADD = $(EXAMPLE_LIBS)

check_PROGRAMS += bench-transfers
bench_transfers_SOURCES = tests/bench/transfers.c
bench_transfers_CFLAGS = $(EXAMPLE_CFLAGS)
bench_transfers_LDADD = $(EXAMPLE_LIBS)

EXTRA_DIST += tests/bench/record.py
PHONY_TARGETS += bench-record
bench-record: clgantt libclgantt.so bench-workload bench-growth bench-transfers
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/record.py $(BENCH_FLAGS)

check_PROGRAMS += bench-shapes
bench_shapes_SOURCES = tests/bench/shapes.c
bench_shapes_CFLAGS = $(EXAMPLE_CFLAGS)
bench_shapes_LDADD = $(EXAMPLE_LIBS)

EXTRA_DIST += tests/bench/scale.py
PHONY_TARGETS += bench-scale
bench-scale: all bench-workload bench-shapes
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/scale.py $(BENCH_FLAGS)

EXTRA_DIST += tests/bench/lines.py
PHONY_TARGETS += bench-lines
bench-lines: clgantt libclgantt.so
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/lines.py

check_PROGRAMS += recorder-reach
recorder_reach_SOURCES = %D%/reach.c %D%/small-job.c %D%/small-job.h
recorder_reach_CFLAGS = $(EXAMPLE_CFLAGS) -DBY_DLSYM

check_PROGRAMS += libsmall-job.so
libsmall_job_so_SOURCES = %D%/small-job.c
libsmall_job_so_CFLAGS = $(EXAMPLE_CFLAGS) -fPIC
libsmall_job_so_LDFLAGS = $(AM_LDFLAGS) -shared
libsmall_job_so_LDADD = $(OPENCL_LIBS)

check_PROGRAMS += libother-layer.so
libother_layer_so_SOURCES = %D%/other-layer.c
libother_layer_so_CFLAGS = $(AM_CFLAGS) -fPIC
libother_layer_so_LDFLAGS = $(AM_LDFLAGS) -shared

check_PROGRAMS += libforwarder.so
libforwarder_so_SOURCES = %D%/forwarder.c
libforwarder_so_CFLAGS = $(AM_CFLAGS) -fPIC
libforwarder_so_LDFLAGS = $(AM_LDFLAGS) -shared

check_PROGRAMS += libchanging-mode.so
libchanging_mode_so_SOURCES = %D%/changing-mode.c
libchanging_mode_so_CFLAGS = $(INJECTED_CFLAGS)
libchanging_mode_so_LDFLAGS = $(INJECTED_LINK_FLAGS)
EXTRA_libchanging_mode_so_DEPENDENCIES = $(INJECTED_INPUTS)

check_PROGRAMS += recorder-client
recorder_client_SOURCES = %D%/client.c %D%/client.h %D%/client-commands.c \
	%D%/client-endings.c %D%/client-observe.c %D%/client-processes.c \
	%D%/client-callers.c %D%/client-pending.c %D%/client-sites.c \
	%D%/client-objects.c %D%/client-sharing.c %D%/client-transfers.c %D%/client-sampling.c \
	%D%/client-sandbox.c
recorder_client_CFLAGS = $(EXAMPLE_CFLAGS)
recorder_client_LDADD = $(EXAMPLE_LIBS) -lrt

check_PROGRAMS += host-subject
host_subject_SOURCES = %D%/host-subject.c
host_subject_CFLAGS = $(EXAMPLE_CFLAGS) -fno-optimize-sibling-calls
host_subject_LDADD = $(EXAMPLE_LIBS)

check_PROGRAMS += blame-subject
blame_subject_SOURCES = %D%/blame-subject.c
blame_subject_CFLAGS = $(EXAMPLE_CFLAGS) -fno-optimize-sibling-calls
blame_subject_LDADD = $(EXAMPLE_LIBS)

check_PROGRAMS += sampler-subject
sampler_subject_SOURCES = %D%/sampler-subject.c
sampler_subject_CFLAGS = $(EXAMPLE_CFLAGS) -fno-optimize-sibling-calls
sampler_subject_LDADD = $(EXAMPLE_LIBS)

check_PROGRAMS += libother-node.so
libother_node_so_SOURCES = %D%/other-node.c
libother_node_so_CFLAGS = $(AM_CFLAGS) -fPIC -U_FORTIFY_SOURCE
libother_node_so_LDFLAGS = $(AM_LDFLAGS) -shared

check_PROGRAMS += service
service_SOURCES = %D%/service.c
service_CFLAGS = $(EXAMPLE_CFLAGS)
service_LDADD = $(EXAMPLE_LIBS)

EXTRA_DIST += tests/bench/long_jobs.py
PHONY_TARGETS += bench-long-jobs
bench-long-jobs: clgantt libclgantt.so service bench-workload
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/long_jobs.py $(BENCH_FLAGS)

EXTRA_DIST += %D%/processes.py %D%/serving.py %D%/python-offsets.c %D%/many_functions.py %D%/reaching.py %D%/recording.py
TESTS += \
	%D%/test_blame.py \
	%D%/test_callers.py \
	%D%/test_clocks.py \
	%D%/test_commands.py \
	%D%/test_containers.py \
	%D%/test_crashes.py \
	%D%/test_endings.py \
	%D%/test_host.py \
	%D%/test_host_code.py \
	%D%/test_keeping.py \
	%D%/test_layer_only.py \
	%D%/test_lines.py \
	%D%/test_long_jobs.py \
	%D%/test_modes.py \
	%D%/test_nodes.py \
	%D%/test_objects.py \
	%D%/test_old_spool.py \
	%D%/test_own_time.py \
	%D%/test_pending.py \
	%D%/test_processes.py \
	%D%/test_ranges.py \
	%D%/test_reach.py \
	%D%/test_record_usage.py \
	%D%/test_sampled.py \
	%D%/test_sampled_truth.py \
	%D%/test_sandbox.py \
	%D%/test_sampler.py \
	%D%/test_sharing.py \
	%D%/test_signals.py \
	%D%/test_sites.py \
	%D%/test_stops.py \
	%D%/test_transfers.py \
	%D%/test_unseen.py

EXTRA_DIST += %D%/test_full_disk.py
PHONY_TARGETS += check-stress
check-stress:
	CLGANTT_TEST_KILLS=200 $(MAKE) check TESTS='%D%/test_crashes.py %D%/test_full_disk.py'
