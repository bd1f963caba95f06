libclgtrace_a_SOURCES += \
	%D%/statistics.c %D%/statistics.h \
	%D%/summary.c %D%/summary.h \
	%D%/validity.c %D%/validity.h \
	%D%/verdict.c %D%/verdict.h
