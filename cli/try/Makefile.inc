clgantt_SOURCES += \
	%D%/baseline.c %D%/baseline.h \
	%D%/check.c %D%/check.h \
	%D%/choice.c %D%/choice.h \
	%D%/expected-data.c %D%/expected-data.h \
	%D%/expected-text.c %D%/expected-text.h \
	%D%/experiment.c %D%/experiment.h \
	%D%/from-remedies.c %D%/from-remedies.h \
	%D%/hunches.c %D%/hunches.h \
	%D%/input.c %D%/input.h \
	%D%/kernels.c %D%/kernels.h \
	%D%/lanes.c %D%/lanes.h \
	%D%/methods.c %D%/methods.h \
	%D%/methods-commands.c \
	%D%/methods-objects.c \
	%D%/methods-waits.c \
	%D%/outputs.c %D%/outputs.h \
	%D%/plan-file.c %D%/plan-file.h \
	%D%/rounds.c %D%/rounds.h \
	%D%/runner.c %D%/runner.h \
	%D%/session.c %D%/session.h \
	%D%/trials.c %D%/trials.h
