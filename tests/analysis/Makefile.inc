check_LIBRARIES += libsimulator.a
libsimulator_a_SOURCES = %D%/simulator.c %D%/simulator.h %D%/simulator-driver.c \
	%D%/simulator-private.h

analysis_tests = %D%/test-properties
check_PROGRAMS += $(analysis_tests)
TESTS += $(analysis_tests)
%C%_test_properties_LDADD = libsimulator.a $(TRACE_LIBS)
