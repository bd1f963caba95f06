# Other systems, compilers and drivers. Each takes minutes, so none is part of `make check`.
# What they fetch and build is kept in $(SYSTEMS) for the next run.
SYSTEMS = $(abs_builddir)/systems
run_tests = $(PYTHON) $(srcdir)/%D%/run_tests.py
EXTRA_DIST += %D%/check-arm64 %D%/check-debian %D%/emulated-clone.c \
	%D%/in-debian %D%/old-pocl.c %D%/run_tests.py
PHONY_TARGETS += check-debian11 check-debian13 check-clang check-arm64

# The tarball is built there as a user would, with ./bootstrap.
check_debian = $(srcdir)/%D%/check-debian '$(SYSTEMS)/$(@:check-%=%)'

check-debian11: dist
	$(check_debian) bullseye $(distdir).tar.gz --disable-viewer

check-debian13: dist
	$(check_debian) trixie $(distdir).tar.gz --enable-werror

# Emulated, PoCL takes seconds to start. So of the recorder's and the analysis's scenarios, only those
# run that depend on the processor; ARM64_TESTS may name more.
ARM64_TESTS = $(filter tests/store/% tests/analysis/test-%,$(TESTS)) \
	$(patsubst %,tests/recorder/test_%.py,callers commands layer_only reach sites)
check-arm64: dist
	$(srcdir)/%D%/check-arm64 '$(SYSTEMS)/arm64' $(distdir).tar.gz $(ARM64_TESTS)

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
# The recorder's other tests are about the host's side, or bring their own driver.
DRIVER_TESTS = $(filter tests/examples/%,$(TESTS)) $(patsubst %,tests/recorder/test_%.py, \
	callers clocks commands crashes objects processes sampled sampled_truth sharing transfers unseen)
PHONY_TARGETS += check-driver
check-driver: all $(check_PROGRAMS)
	export $(TEST_ENVIRONMENT) EXAMPLE_DEVICE='$(DEVICE)'; \
	./driver-traits --features >/dev/null || exit; \
	./driver-traits; traits=$$?; echo; \
	$(run_tests) $(DRIVER_TESTS) && exit $$traits

EXTRA_DIST += %D%/old_sqlite.py %D%/portable.py
PHONY_TARGETS += check-old-sqlite check-portable
check-old-sqlite: all tests/store/make-sample
	test -d '$(SYSTEMS)/sqlite-3.26' || micromamba create --quiet --yes \
		--prefix '$(SYSTEMS)/sqlite-3.26' --channel conda-forge sqlite=3.26 python=3.7.1
	$(TEST_ENVIRONMENT) CLGANTT_OLD_SQLITE='$(SYSTEMS)/sqlite-3.26' $(run_tests) %D%/old_sqlite.py

check-portable: portable
	$(TEST_ENVIRONMENT) CLGANTT_SYSTEMS='$(SYSTEMS)' CLGANTT_TARBALL='$(PORTABLE).tar.xz' \
		$(run_tests) %D%/portable.py
