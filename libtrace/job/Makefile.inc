libclgtrace_a_SOURCES += \
	libtrace/spool/output-name.c libtrace/spool/output-name.h libtrace/spool/spool.h \
	libtrace/spool/kept-modules.c libtrace/spool/kept-modules.h \
	libtrace/spool/task-id.c libtrace/spool/task-id.h \
	libtrace/spool/control.c libtrace/spool/control.h libtrace/spool/admission.h \
	%D%/endings.c %D%/endings.h \
	%D%/helper-process.c %D%/helper-process.h \
	%D%/liveness.c %D%/liveness.h \
	%D%/spool-folder.c %D%/spool-folder.h \
	%D%/stretches.c %D%/stretches.h
