libclgtrace_a_SOURCES += \
	%D%/clock-fit.c %D%/clock-fit.h \
	%D%/clocks.c %D%/clocks.h \
	%D%/code-index.c %D%/code-index.h \
	%D%/edges.c \
	%D%/id-map.h \
	%D%/read-calls.c \
	%D%/read-definitions.c \
	%D%/read-details.c \
	%D%/read-host-samples.c \
	%D%/read-process.c \
	%D%/read-ranges.c \
	%D%/read-stops.c \
	%D%/read-transfers.c \
	%D%/reader-private.h \
	%D%/sampled-stacks.c %D%/sampled-stacks.h \
	%D%/settle-commands.c \
	%D%/sharing.c %D%/sharing.h \
	%D%/spool-reader.c %D%/spool-reader.h \
	%D%/spool-scan.c %D%/spool-scan.h \
	%D%/symbols.c %D%/symbols.h
