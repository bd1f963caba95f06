libclgtrace_a_SOURCES += %D%/btree.h %D%/btree-read.c %D%/btree-write.c %D%/call-rows.c \
	%D%/load.c %D%/merge.c %D%/merge.h %D%/merge-align.c %D%/merge-private.h %D%/merge-sort.c \
	%D%/open.c %D%/save.c %D%/store.h %D%/store-private.h %D%/tables.c %D%/tables.h \
	%D%/validate.c %D%/write-analysis.c %D%/write-model.c %D%/write-statistics.c %D%/writer.c

schema_files = %D%/tables.sql %D%/views.sql %D%/queries.sql
nodist_libclgtrace_a_SOURCES = %D%/schema.c
EXTRA_DIST += $(schema_files)
CLEANFILES += %D%/schema.c

%D%/schema.c: $(schema_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { echo 'const char clg_schema_sql[] ='; \
		sed -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $^; echo ';'; } >$@.tmp && mv $@.tmp $@
