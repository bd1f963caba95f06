libclgtrace_a_SOURCES += \
	%D%/host-sampler.c %D%/host-sampler.h \
	%D%/sample-file.c %D%/sample-file.h \
	%D%/sampler.c %D%/sampler.h
