check_PROGRAMS += bench-workload
bench_workload_SOURCES = tests/bench/workload.c
bench_workload_CFLAGS = $(EXAMPLE_CFLAGS)
bench_workload_LDADD = $(EXAMPLE_LIBS)

EXTRA_DIST += tests/bench/record.py
PHONY_TARGETS += bench-record
bench-record: clgantt libclgantt.so bench-workload
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/record.py $(BENCH_FLAGS)
