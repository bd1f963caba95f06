check_PROGRAMS += bench-workload
bench_workload_SOURCES = tests/bench/workload.c
bench_workload_CFLAGS = $(EXAMPLE_CFLAGS)
bench_workload_LDADD = $(EXAMPLE_LIBS)

EXTRA_DIST += tests/bench/record.py
PHONY_TARGETS += bench-record
bench-record: clgantt libclgantt.so bench-workload
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/record.py $(BENCH_FLAGS)

check_PROGRAMS += recorder-reach
recorder_reach_SOURCES = %D%/reach.c %D%/small-job.c %D%/small-job.h
recorder_reach_CFLAGS = $(EXAMPLE_CFLAGS) -DBY_DLSYM

check_PROGRAMS += libsmall-job.so
libsmall_job_so_SOURCES = %D%/small-job.c
libsmall_job_so_CFLAGS = $(EXAMPLE_CFLAGS) -fPIC
libsmall_job_so_LDFLAGS = $(AM_LDFLAGS) -shared
libsmall_job_so_LDADD = $(OPENCL_LIBS)
