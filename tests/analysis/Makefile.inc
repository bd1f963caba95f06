simulator = %D%/simulator.c %D%/simulator.h %D%/simulator-driver.c \
	%D%/simulator-objects.c %D%/simulator-private.h %D%/simulator-trace.c

check_LIBRARIES += libsimulator.a
libsimulator_a_SOURCES = $(simulator) %D%/expect.c %D%/expect.h \
	%D%/invariants.c %D%/invariants.h

check_PROGRAMS += check-invariants
check_invariants_SOURCES = %D%/check-invariants.c
check_invariants_LDADD = libsimulator.a $(TRACE_LIBS)

analysis_tests = \
	%D%/test-accounts \
	%D%/test-digest \
	%D%/test-feedback \
	%D%/test-host-costs \
	%D%/test-invariants \
	%D%/test-launches \
	%D%/test-loops \
	%D%/test-memory-lane \
	%D%/test-needless-transfers \
	%D%/test-properties \
	%D%/test-remedies \
	%D%/test-safety \
	%D%/test-serialization \
	%D%/test-setup \
	%D%/test-slow-transfers \
	%D%/test-tasks \
	%D%/test-timing-cost \
	%D%/test-verdict \
	%D%/test-waiting
check_PROGRAMS += $(analysis_tests)
TESTS += $(analysis_tests) %D%/test_gpu.py
EXTRA_DIST += %D%/gpu
%C%_test_accounts_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_digest_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_feedback_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_host_costs_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_invariants_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_launches_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_loops_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_memory_lane_LDADD = $(TRACE_LIBS)
%C%_test_needless_transfers_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_properties_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_remedies_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_safety_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_serialization_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_setup_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_slow_transfers_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_timing_cost_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_tasks_LDADD = $(TRACE_LIBS)
%C%_test_verdict_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_waiting_LDADD = libsimulator.a $(TRACE_LIBS)
%C%_test_digest_SOURCES = %D%/test-digest.c %D%/random-traces.c %D%/random-traces.h
%C%_test_invariants_SOURCES = %D%/test-invariants.c %D%/random-traces.c %D%/random-traces.h
%C%_test_properties_SOURCES = %D%/test-properties.c %D%/random-contradictions.c \
	%D%/random-traces.c %D%/random-traces.h
%C%_test_timing_cost_SOURCES = %D%/test-timing-cost.c %D%/random-contradictions.c \
	%D%/random-traces.c %D%/random-traces.h
%C%_test_safety_SOURCES = %D%/test-safety.c %D%/safety/execute.c %D%/safety/generate.c \
	%D%/safety/program.h %D%/safety/trace.c

TESTS += %D%/test_costs.py
check_PROGRAMS += analysis-costs
analysis_costs_SOURCES = %D%/costs/costs.h %D%/costs/data.c %D%/costs/launches.c \
	%D%/costs/main.c %D%/costs/setup.c
analysis_costs_CFLAGS = $(EXAMPLE_CFLAGS)
analysis_costs_LDADD = %D%/costs/costs-cl.o $(EXAMPLE_LIBS)
EXTRA_DIST += %D%/costs/costs.cl
CLEANFILES += %D%/costs/costs-cl.o

EXTRA_PROGRAMS += bench-analysis-run
CLEANFILES += bench-analysis-run
bench_analysis_run_SOURCES = tests/bench/analysis.c $(simulator)
bench_analysis_run_LDADD = $(TRACE_LIBS)

# ANALYSIS_FLAGS: the number of commands, then the shapes to run.
PHONY_TARGETS += bench-analysis
bench-analysis: bench-analysis-run
	./bench-analysis-run $(ANALYSIS_FLAGS)
