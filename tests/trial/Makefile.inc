# These two export their kernels to the fake driver, and nanosleep.
check_PROGRAMS += trial-subject
trial_subject_SOURCES = %D%/simulated-time.c %D%/simulated-time.h \
	%D%/subject/commands.c %D%/subject/main.c \
	%D%/subject/memory.c %D%/subject/subject.h %D%/subject/waits.c
trial_subject_CFLAGS = $(EXAMPLE_CFLAGS)
trial_subject_LDFLAGS = $(AM_LDFLAGS) -rdynamic
trial_subject_LDADD = $(EXAMPLE_LIBS)

check_PROGRAMS += trial-generated
trial_generated_SOURCES = %D%/generated/calls.c %D%/generated/calls.h \
	%D%/generated/client.c %D%/generated/received.c \
	%D%/generated/received.h %D%/simulated-time.c \
	tests/analysis/safety/execute.c tests/analysis/safety/generate.c
trial_generated_CFLAGS = $(EXAMPLE_CFLAGS)
trial_generated_LDFLAGS = $(AM_LDFLAGS) -rdynamic
trial_generated_LDADD = $(EXAMPLE_LIBS) $(CORE_LIBS)

check_PROGRAMS += test-measurement test-expected-text
test_measurement_SOURCES = %D%/test-measurement.c
test_measurement_LDADD = $(TRACE_LIBS)
test_expected_text_SOURCES = %D%/test-expected-text.c cli/try/expected-text.c
test_expected_text_LDADD = $(TRACE_LIBS)

TESTS += test-measurement test-expected-text %D%/test_command.py %D%/test_generated.py \
	%D%/test_remedies.py %D%/test_results.py %D%/test_running.py %D%/test_watch.py
EXTRA_DIST += %D%/trying.py
