libclgtrace_a_SOURCES += %D%/install-paths.c %D%/install-paths.h %D%/recover.c %D%/recover.h
