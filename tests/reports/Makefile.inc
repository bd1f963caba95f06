check_PROGRAMS += test-statistics
test_statistics_SOURCES = %D%/test-statistics.c
test_statistics_LDADD = $(TRACE_LIBS)
TESTS += test-statistics
