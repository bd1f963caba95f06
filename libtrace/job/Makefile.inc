libclgtrace_a_SOURCES += \
	libtrace/spool/output-name.c libtrace/spool/output-name.h libtrace/spool/spool.h \
	libtrace/spool/control.c libtrace/spool/control.h libtrace/spool/admission.h \
	%D%/endings.c %D%/endings.h \
	%D%/helper-process.c %D%/helper-process.h \
	%D%/liveness.c %D%/liveness.h \
	%D%/spool-folder.c %D%/spool-folder.h \
	%D%/stretches.c %D%/stretches.h
