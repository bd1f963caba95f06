libclgtrace_a_SOURCES += \
	%D%/archive.c %D%/archive.h \
	%D%/digest.c %D%/digest.h \
	%D%/of-analysis.c \
	%D%/of-overview.c \
	%D%/of-summary.c \
	%D%/packing.c %D%/packing.h

stamped_sources = $(sort $(filter libtrace/model/% libtrace/drivers/% libtrace/analysis/% \
	libtrace/summary/% libtrace/overview/% %D%/%,$(libclgtrace_a_SOURCES)))
nodist_libclgtrace_a_SOURCES = %D%/stamp.c
CLEANFILES += %D%/stamp.c

%D%/stamp.c: $(stamped_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		echo "const char clg_digest_stamp[] = \"$$(cat $^ | sha256sum | cut -c-32)\";" >$@
