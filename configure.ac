AC_PREREQ([2.69])
AC_INIT([clgantt], [0.2.0])
AC_CONFIG_SRCDIR([libtrace/model/model.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])
CLG_WARNINGS

PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing])])

CLG_REQUIRE_CODE([a compiler for C11 with GNU extensions], [gcc], [gcc],
  [#include <stdatomic.h>
   _Thread_local _Atomic __typeof__(int) count;])
CLG_REQUIRE_CODE([glibc 2.28], [libc6-dev], [glibc-devel],
  [#include <features.h>
   _Static_assert(__GLIBC_PREREQ(2, 28), "too old");])
AC_SEARCH_LIBS([dlopen], [dl])

CLG_REQUIRE([OPENCL], [OpenCL], [ocl-icd-opencl-dev], [ocl-icd-devel])
CLG_REQUIRE_CODE([OpenCL 3.0 headers], [opencl-c-headers], [opencl-headers],
  [#define CL_TARGET_OPENCL_VERSION 300
   #include <CL/cl_icd.h>
   cl_mem_properties properties;], [$OPENCL_CFLAGS])
AC_DEFINE([CL_TARGET_OPENCL_VERSION], [300], [The OpenCL API to declare.])
dnl Only its header is used: the recorder links no library but libc.
CLG_REQUIRE([XXHASH], [libxxhash >= 0.8], [libxxhash-dev], [xxhash-devel])
CLG_REQUIRE([CORE], [glib-2.0 >= 2.66], [libglib2.0-dev], [glib2-devel])
CLG_REQUIRE([CORE], [json-glib-1.0 >= 1.6], [libjson-glib-dev], [json-glib-devel])
CLG_REQUIRE([CORE], [sqlite3 >= 3.34], [libsqlite3-dev], [sqlite-devel])
CLG_REQUIRE([CORE], [libdw >= 0.183 libelf], [libdw-dev], [elfutils-devel])
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_66], [The GLib API to keep to.])
AH_VERBATIM([GLIB_VERSION_MAX_ALLOWED], [#ifndef GLIB_VERSION_MAX_ALLOWED
#define GLIB_VERSION_MAX_ALLOWED GLIB_VERSION_2_66
#endif])

AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [demangle_header=$ac_header; break])
AC_CHECK_LIB([iberty], [cplus_demangle], [:], [demangle_header=])
AS_IF([test -z "$demangle_header"], [CLG_MISSING([libiberty], [libiberty-dev], [binutils-devel])])
AC_DEFINE_UNQUOTED([DEMANGLE_HEADER], [<$demangle_header>], [Where libiberty's demangler is.])

CLG_OCLGRIND

AC_ARG_ENABLE([viewer],
  [AS_HELP_STRING([--disable-viewer], [build without GTK and cairo: no view, no render])],
  [], [enable_viewer=yes])
AS_IF([test "$enable_viewer" != no], [
  clg_unless=", or --disable-viewer"
  CLG_REQUIRE([TIMELINE], [cairo >= 1.16], [libcairo2-dev], [cairo-devel])
  CLG_REQUIRE([TIMELINE], [pangocairo >= 1.50], [libpango1.0-dev], [pango-devel])
  CLG_REQUIRE([VIEWER], [gtk4 >= 4.8 glib-2.0 >= 2.74], [libgtk-4-dev], [gtk4-devel])
  CLG_REQUIRE([VIEWER], [libadwaita-1 >= 1.2], [libadwaita-1-dev], [libadwaita-devel])
  CLG_REQUIRE([VIEWER], [gtksourceview-5], [libgtksourceview-5-dev], [gtksourceview5-devel])
  PKG_CHECK_VAR([GLIB_COMPILE_RESOURCES], [gio-2.0], [glib_compile_resources])
  AC_DEFINE([HAVE_VIEWER], [1], [Define if the viewer is built.])
])
AM_CONDITIONAL([VIEWER], [test "$enable_viewer" != no])

CLG_STOP_IF_MISSING

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
