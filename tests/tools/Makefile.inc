EXTRA_DIST += bootstrap .ci/run .clang-format .clang-tidy %D%/lint %D%/sanitize %D%/tsan-suppressions
PHONY_TARGETS += lint check-asan check-tsan

lint: $(BUILT_SOURCES)
	$(srcdir)/%D%/lint $(srcdir) -std=c11 $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) \
		$(LLVM_CPPFLAGS) \
		$(call system_headers,$(TIMELINE_CFLAGS) $(VIEWER_CFLAGS) $(shell $(PKG_CONFIG) --cflags python3))

# Sanitizers refuse RTLD_DEEPBIND, and do not mix with each other.
SANITIZED_TESTS = $(filter-out %/test_layer_only.py,$(TESTS))
# ThreadSanitizer runs signal handlers late and with no signal frame, unlinks a file as it starts,
# and cannot be loaded into Python as part of a layer.
THREAD_TESTS = $(filter-out %/test_callers.py %/test_endings.py %/test_keeping.py, \
	$(filter tests/recorder/%,$(SANITIZED_TESTS)))

check-asan:
	$(srcdir)/%D%/sanitize $(srcdir) address,undefined TESTS='$(SANITIZED_TESTS)'

check-tsan:
	$(srcdir)/%D%/sanitize $(srcdir) thread TESTS='$(THREAD_TESTS)'

distclean-local:
	rm -rf sanitize-address sanitize-thread fuzzing
