libclgtrace_a_SOURCES += \
	%D%/claim.c %D%/claim.h \
	%D%/statistics.c %D%/statistics.h \
	%D%/summary.c %D%/summary.h \
	%D%/validity.c %D%/validity.h \
	%D%/verdict.c %D%/verdict.h
