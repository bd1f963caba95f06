libclgtrace_a_SOURCES += \
	%D%/arrays.c %D%/arrays.h \
	%D%/btree-read.c \
	%D%/btree-write.c \
	%D%/btree.h \
	%D%/call-rows.c \
	%D%/digest-rows.c \
	%D%/load.c \
	%D%/merge-align.c \
	%D%/merge-private.h \
	%D%/merge.c %D%/merge.h \
	%D%/open.c \
	%D%/overlay.c \
	%D%/paged-calls.c \
	%D%/paged-tables.c \
	%D%/prepare.c \
	%D%/save.c \
	%D%/span-rows.c \
	%D%/staging.c %D%/staging.h \
	%D%/store-private.h \
	%D%/store.h \
	%D%/validate.c \
	%D%/write-analysis.c \
	%D%/write-host.c \
	%D%/write-model.c \
	%D%/write-summary.c \
	%D%/writer.c

schema_files = %D%/tables.sql %D%/views.sql %D%/queries.sql
nodist_libclgtrace_a_SOURCES += %D%/schema.c
EXTRA_DIST += $(schema_files)
CLEANFILES += %D%/schema.c

# $(call embed_sql,NAME,FILES): the files of this folder as the C string clg_NAME_sql.
embed_sql = echo 'const char clg_$(1)_sql[] ='; \
	sed -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $(addprefix $(srcdir)/%D%/,$(2)); echo ';';

%D%/schema.c: $(schema_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { $(call embed_sql,tables,tables.sql) \
		$(call embed_sql,views,views.sql queries.sql) } >$@.tmp && mv $@.tmp $@
