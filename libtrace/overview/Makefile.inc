libclgtrace_a_SOURCES += \
	%D%/active-span.c %D%/active-span.h \
	%D%/glimpses.c %D%/glimpses.h \
	%D%/legend.c %D%/legend.h \
	%D%/losses.c %D%/losses.h \
	%D%/memory-lane.c %D%/memory-lane.h \
	%D%/overview.c %D%/overview.h \
	%D%/track.c %D%/track.h \
	%D%/workload.c %D%/workload.h
