libclgtrace_a_SOURCES += \
	%D%/call-tree.c %D%/call-tree.h \
	%D%/claim.c %D%/claim.h \
	%D%/estimates.c %D%/estimates.h \
	%D%/failures.c %D%/failures.h \
	%D%/host-words.c %D%/host-words.h \
	%D%/loops.c %D%/loops.h \
	%D%/memory.c %D%/memory.h \
	%D%/mishaps.c %D%/mishaps.h \
	%D%/parts.c %D%/parts.h \
	%D%/ranges.c %D%/ranges.h \
	%D%/selection.c %D%/selection.h \
	%D%/steps.c %D%/steps.h \
	%D%/statistics.c %D%/statistics.h \
	%D%/summary.c %D%/summary.h \
	%D%/validity.c %D%/validity.h \
	%D%/verdict.c %D%/verdict.h
