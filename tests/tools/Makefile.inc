EXTRA_DIST += bootstrap .ci/run .clang-format .clang-tidy %D%/lint %D%/sanitize
PHONY_TARGETS += lint check-asan check-tsan

lint: $(BUILT_SOURCES)
	$(srcdir)/%D%/lint $(srcdir) -std=c11 $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) \
		$(call system_headers,$(TIMELINE_CFLAGS) $(VIEWER_CFLAGS))

check-asan:
	$(srcdir)/%D%/sanitize $(srcdir) address,undefined

check-tsan:
	$(srcdir)/%D%/sanitize $(srcdir) thread TESTS='$(filter tests/recorder/%,$(TESTS))'

distclean-local:
	rm -rf sanitize-address sanitize-thread fuzzing
