check_PROGRAMS += test-statistics
test_statistics_SOURCES = %D%/test-statistics.c
test_statistics_LDADD = $(TRACE_LIBS)
TESTS += test-statistics

check_PROGRAMS += test-limit
test_limit_SOURCES = %D%/test-limit.c cli/limit.c
test_limit_LDADD = $(TRACE_LIBS)
TESTS += test-limit
