libclgtrace_a_SOURCES += \
	libtrace/spool/output-name.c libtrace/spool/output-name.h libtrace/spool/spool.h \
	libtrace/spool/control.c libtrace/spool/control.h \
	%D%/clock-fit.c %D%/clock-fit.h \
	%D%/clocks.c %D%/clocks.h \
	%D%/code-index.c %D%/code-index.h \
	%D%/edges.c \
	%D%/host-sampler.c %D%/host-sampler.h \
	%D%/id-map.h \
	%D%/install-paths.c %D%/install-paths.h \
	%D%/process-probe.c %D%/process-probe.h \
	%D%/read-calls.c \
	%D%/read-definitions.c \
	%D%/read-host-samples.c \
	%D%/read-process.c \
	%D%/read-ranges.c \
	%D%/read-stops.c \
	%D%/read-transfers.c \
	%D%/reader-private.h \
	%D%/sample-file.c %D%/sample-file.h \
	%D%/sampler.c %D%/sampler.h \
	%D%/spool-folder.c %D%/spool-folder.h \
	%D%/spool-reader.c %D%/spool-reader.h \
	%D%/spool-scan.c %D%/spool-scan.h \
	%D%/stretches.c %D%/stretches.h \
	%D%/symbols.c %D%/symbols.h \
	%D%/wrappers.c %D%/wrappers.h
