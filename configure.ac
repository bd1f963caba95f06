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

PKG_CHECK_MODULES([OPENCL], [OpenCL])
AC_DEFINE([CL_TARGET_OPENCL_VERSION], [300], [The OpenCL API to declare.])
dnl Only its header is used: the recorder links no library but libc.
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
PKG_CHECK_MODULES([CORE], [glib-2.0 >= 2.74 json-glib-1.0 sqlite3 >= 3.37 libdw libelf])
AC_CHECK_HEADER([libiberty/demangle.h], [], [AC_MSG_ERROR([libiberty is needed to demangle names])])
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_74], [The GLib API to keep to.])
AC_DEFINE([GLIB_VERSION_MAX_ALLOWED], [GLIB_VERSION_2_74], [The GLib API to keep to.])

CLG_OCLGRIND

AC_ARG_ENABLE([viewer],
  [AS_HELP_STRING([--disable-viewer], [build without GTK and cairo: no view, no render])],
  [], [enable_viewer=yes])
AS_IF([test "$enable_viewer" != no], [
  PKG_CHECK_MODULES([TIMELINE], [cairo pangocairo])
  PKG_CHECK_MODULES([VIEWER], [gtk4 >= 4.8 libadwaita-1 >= 1.2 gtksourceview-5], [],
    [AC_MSG_ERROR([the viewer needs GTK 4.8, libadwaita 1.2 and GtkSourceView 5; or use --disable-viewer])])
  PKG_CHECK_VAR([GLIB_COMPILE_RESOURCES], [gio-2.0], [glib_compile_resources])
  AC_DEFINE([HAVE_VIEWER], [1], [Define if the viewer is built.])
])
AM_CONDITIONAL([VIEWER], [test "$enable_viewer" != no])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
