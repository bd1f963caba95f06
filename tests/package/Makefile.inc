TESTS += %D%/test_command_line.py %D%/test_layers.py
EXTRA_DIST += %D%/installs.py

# Three whole builds, so not part of `make check`. The clone has only what is committed.
PHONY_TARGETS += check-package
check-package: all dist
	$(TEST_ENVIRONMENT) CLGANTT_TARBALL='$(abs_builddir)/$(distdir).tar.gz' \
		$(PYTHON) -m unittest discover -v -s $(srcdir)/%D% -p installs.py
