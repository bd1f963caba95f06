# Other systems, compilers and drivers. Each takes minutes, so none is part of `make check`.
# What they fetch and build is kept in $(SYSTEMS) for the next run.
SYSTEMS = $(abs_builddir)/systems
EXTRA_DIST += %D%/check-debian %D%/in-debian
PHONY_TARGETS += check-debian11 check-debian13 check-clang

# The tarball is built there as a user would, with ./bootstrap.
check_debian = $(srcdir)/%D%/check-debian '$(SYSTEMS)/$(@:check-%=%)'

check-debian11: dist
	$(check_debian) bullseye $(distdir).tar.gz --disable-viewer

check-debian13: dist
	$(check_debian) trixie $(distdir).tar.gz --enable-werror

check-clang:
	$(MKDIR_P) '$(SYSTEMS)/clang'
	cd '$(SYSTEMS)/clang' && unset MAKEFLAGS MAKELEVEL && \
		$(abs_srcdir)/configure --quiet --enable-werror CC=clang CXX=clang++ && \
		make --silent -j "$$(nproc)" check VERBOSE=1

check_PROGRAMS += driver-traits
driver_traits_SOURCES = %D%/traits.c libtrace/drivers/traits.c
driver_traits_CFLAGS = $(EXAMPLE_CFLAGS)
driver_traits_LDADD = $(EXAMPLE_LIBS)

# DEVICE is cpu, gpu, accelerator, an index or part of a name, as for the examples.
DEVICE = 0
DRIVER_TESTS = $(filter tests/recorder/% tests/examples/%,$(TESTS))
EXTRA_DIST += %D%/check_driver.py
PHONY_TARGETS += check-driver
check-driver: all $(check_PROGRAMS)
	$(TEST_ENVIRONMENT) EXAMPLE_DEVICE='$(DEVICE)' $(PYTHON) $(srcdir)/%D%/check_driver.py \
		$(addprefix $(srcdir)/,$(DRIVER_TESTS))
