libclgtrace_a_SOURCES += \
	%D%/comparison.c %D%/comparison.h \
	%D%/match.c %D%/match.h \
	%D%/measurement.c %D%/measurement.h \
	%D%/noise.c %D%/noise.h \
	%D%/other-changes.c \
	%D%/remarks.c %D%/remarks.h \
	%D%/sameness.c %D%/sameness.h
