libclgtrace_a_SOURCES += \
	%D%/build-options.c %D%/build-options.h \
	%D%/traits.c %D%/traits.h
