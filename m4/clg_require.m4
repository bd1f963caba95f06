# These note what is missing, with its package on Debian and on Fedora, so that one run of configure
# names all of it.

# CLG_MISSING(WHAT, DEBIAN-PACKAGE, FEDORA-PACKAGE)
AC_DEFUN([CLG_MISSING], [clg_missing="$clg_missing
  $1: $2 on Debian, $3 on Fedora and RHEL$clg_unless"])

# CLG_REQUIRE(PREFIX, MODULES, DEBIAN-PACKAGE, FEDORA-PACKAGE) adds to PREFIX_CFLAGS and PREFIX_LIBS.
AC_DEFUN([CLG_REQUIRE], [
  AC_MSG_CHECKING([for $2])
  PKG_CHECK_EXISTS([$2],
    [AC_MSG_RESULT([yes])
     $1_CFLAGS="$[]$1_CFLAGS $($PKG_CONFIG --cflags '$2')"
     $1_LIBS="$[]$1_LIBS $($PKG_CONFIG --libs '$2')"],
    [AC_MSG_RESULT([no])
     CLG_MISSING([$2], [$3], [$4])])
  AC_SUBST([$1_CFLAGS])
  AC_SUBST([$1_LIBS])
])

# CLG_REQUIRE_CODE(WHAT, DEBIAN-PACKAGE, FEDORA-PACKAGE, CODE, [FLAGS]) needs CODE to compile.
AC_DEFUN([CLG_REQUIRE_CODE], [
  AC_MSG_CHECKING([for $1])
  clg_cppflags=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $5"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[$4]])], [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     CLG_MISSING([$1], [$2], [$3])])
  CPPFLAGS=$clg_cppflags
])

AC_DEFUN([CLG_STOP_IF_MISSING],
  [AS_IF([test -n "$clg_missing"], [AC_MSG_ERROR([these are missing or too old:$clg_missing])])])
