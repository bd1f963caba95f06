# CLG_OCLGRIND looks for what counting a kernel's lines needs: Oclgrind with its headers, those of
# LLVM's C interface, and a C++ compiler. It sets the conditional OCLGRIND and LLVM_CPPFLAGS.
AC_DEFUN([CLG_OCLGRIND], [
  AC_REQUIRE([AC_PROG_CXX])
  AC_ARG_WITH([oclgrind],
    [AS_HELP_STRING([--without-oclgrind], [do not count what a kernel's lines do])],
    [], [with_oclgrind=check])
  clg_oclgrind_lacks="it was turned off"
  AS_IF([test "$with_oclgrind" != no], [
    clg_oclgrind_lacks=
    AC_PATH_PROG([OCLGRIND_COMMAND], [oclgrind])
    AC_PATH_PROG([LLVM_CONFIG], [llvm-config])
    AS_IF([test -n "$LLVM_CONFIG"], [LLVM_CPPFLAGS="-isystem $("$LLVM_CONFIG" --includedir)"])
    clg_oclgrind_prefix=${OCLGRIND_COMMAND%/bin/oclgrind}
    for clg_folder in lib/oclgrind lib64/oclgrind lib64 lib; do
      clg_oclgrind_runtime=$clg_oclgrind_prefix/$clg_folder/liboclgrind-rt.so
      test -f "$clg_oclgrind_runtime" && break
    done
    clg_saved_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $LLVM_CPPFLAGS $OPENCL_CFLAGS"
    AC_CHECK_HEADER([llvm-c/Core.h], [], [clg_oclgrind_lacks="LLVM's headers are missing"])
    AC_LANG_PUSH([C++])
    AC_CHECK_HEADER([oclgrind/Plugin.h], [],
      [clg_oclgrind_lacks="Oclgrind's headers or a C++ compiler are missing"], [/* alone */])
    dnl Some builds of Oclgrind have LLVM linked in, and lack its C functions.
    clg_saved_libs=$LIBS
    LIBS="-Wl,--no-as-needed,--copy-dt-needed-entries -loclgrind $LIBS"
    AC_CHECK_FUNC([LLVMIsDeclaration], [],
      [: "${clg_oclgrind_lacks:=Oclgrind does not use a shared LLVM}"])
    LIBS=$clg_saved_libs
    AC_LANG_POP([C++])
    CPPFLAGS=$clg_saved_cppflags
    test -f "$clg_oclgrind_runtime" || clg_oclgrind_lacks="Oclgrind is not installed"
  ])
  AS_IF([test -z "$clg_oclgrind_lacks"],
    [AC_DEFINE_UNQUOTED([CLG_OCLGRIND_RUNTIME], ["$clg_oclgrind_runtime"],
      [The path of Oclgrind's OpenCL library, if lines are counted.])],
    [test "$with_oclgrind" = yes], [AC_MSG_ERROR([--with-oclgrind: $clg_oclgrind_lacks])],
    [AC_MSG_NOTICE([kernels' lines will not be counted, as $clg_oclgrind_lacks])])
  AC_SUBST([LLVM_CPPFLAGS])
  AM_CONDITIONAL([OCLGRIND], [test -z "$clg_oclgrind_lacks"])
])
