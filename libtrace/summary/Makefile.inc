libclgtrace_a_SOURCES += \
	%D%/claim.c %D%/claim.h \
	%D%/estimates.c %D%/estimates.h \
	%D%/failures.c %D%/failures.h \
	%D%/keys.c %D%/keys.h \
	%D%/memory.c %D%/memory.h \
	%D%/mishaps.c %D%/mishaps.h \
	%D%/parts.c %D%/parts.h \
	%D%/statistics.c %D%/statistics.h \
	%D%/summary.c %D%/summary.h \
	%D%/validity.c %D%/validity.h \
	%D%/verdict.c %D%/verdict.h
