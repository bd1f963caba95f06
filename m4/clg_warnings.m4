# CLG_WARNINGS sets WARNING_CFLAGS, and adds --enable-werror to make them errors.
AC_DEFUN([CLG_WARNINGS], [
  WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings"
  WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith"
  dnl Fields that an initializer leaves out are meant to be zero.
  WARNING_CFLAGS="$WARNING_CFLAGS -Wno-missing-field-initializers"
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
  AC_SUBST([WARNING_CFLAGS])
])
