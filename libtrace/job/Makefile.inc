libclgtrace_a_SOURCES += \
	libtrace/spool/output-name.c libtrace/spool/output-name.h libtrace/spool/spool.h \
	libtrace/spool/control.c libtrace/spool/control.h \
	%D%/spool-folder.c %D%/spool-folder.h \
	%D%/stretches.c %D%/stretches.h
