libclgtrace_a_SOURCES += %D%/analysis.h %D%/statistics.h

libclgtrace_a_SOURCES += %D%/analysis.c %D%/words.c
libclgtrace_a_SOURCES += %D%/statistics.c
