libclgtrace_a_SOURCES += \
	%D%/install-paths.c %D%/install-paths.h \
	%D%/database.c %D%/database.h \
	%D%/libraries.c %D%/libraries.h \
	%D%/open.c %D%/open.h \
	%D%/recover.c %D%/recover.h \
	%D%/replace-spool.c %D%/replace-spool.h \
	%D%/save.c %D%/save.h \
	%D%/scratch.c %D%/scratch.h
