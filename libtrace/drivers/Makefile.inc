libclgtrace_a_SOURCES += \
	%D%/traits.c %D%/traits.h
