# The fake driver finds the kernels of these two among their exports.
check_PROGRAMS += trial-subject
trial_subject_SOURCES = %D%/simulated-time.h %D%/subject/commands.c %D%/subject/main.c \
	%D%/subject/memory.c %D%/subject/subject.h %D%/subject/waits.c
trial_subject_CFLAGS = $(EXAMPLE_CFLAGS)
trial_subject_LDFLAGS = $(AM_LDFLAGS) -rdynamic
trial_subject_LDADD = $(EXAMPLE_LIBS)

check_PROGRAMS += trial-generated
trial_generated_SOURCES = %D%/generated/client.c %D%/generated/received.c \
	%D%/generated/received.h tests/analysis/safety/execute.c tests/analysis/safety/generate.c
trial_generated_CFLAGS = $(EXAMPLE_CFLAGS)
trial_generated_LDFLAGS = $(AM_LDFLAGS) -rdynamic
trial_generated_LDADD = $(EXAMPLE_LIBS) $(CORE_LIBS)
