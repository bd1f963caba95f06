libclgtrace_a_SOURCES += \
	%D%/describe.c %D%/describe.h \
	%D%/error.h \
	%D%/kinds.h \
	%D%/model.c %D%/model.h \
	%D%/progress.h \
	%D%/source-file.c %D%/source-file.h
