check_PROGRAMS += test-statistics
test_statistics_SOURCES = %D%/test-statistics.c
test_statistics_LDADD = $(TRACE_LIBS)
TESTS += test-statistics

check_PROGRAMS += test-limit
test_limit_SOURCES = %D%/test-limit.c cli/check/limit.c
test_limit_LDADD = $(TRACE_LIBS)
TESTS += test-limit

check_PROGRAMS += test-hiding
test_hiding_SOURCES = %D%/test-hiding.c cli/check/reading.c tests/analysis/random-traces.c
test_hiding_LDADD = libsimulator.a $(TRACE_LIBS)
TESTS += test-hiding

check_PROGRAMS += test-noise
test_noise_SOURCES = %D%/test-noise.c libtrace/compare/noise.c
test_noise_LDADD = $(TRACE_LIBS)
TESTS += test-noise

TESTS += %D%/test_agreement.py %D%/test_report.py %D%/test_diff_check.py %D%/test_export.py \
	%D%/test_long_runs.py \
	%D%/test_bad_runs.py %D%/test_leads.py %D%/test_memory.py %D%/test_sampled.py
EXTRA_DIST += %D%/first-sample.c %D%/mishap.c %D%/subject.c %D%/subjects.py
