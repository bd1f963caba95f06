libclgtrace_a_SOURCES += \
	%D%/cpu-sampler.c %D%/cpu-sampler.h \
	%D%/host-sampler.c %D%/host-sampler.h \
	%D%/sample-file.c %D%/sample-file.h \
	%D%/sampler-process.c %D%/sampler-process.h \
	%D%/sampler.c %D%/sampler.h \
	%D%/stop-watch.c %D%/stop-watch.h \
	%D%/watched-process.c %D%/watched-process.h
