dnl IBS_WARNINGS: sets WARNING_CFLAGS to the flags that this compiler knows.
AC_DEFUN([IBS_WARNINGS], [
AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
ibs_saved=$CFLAGS
for ibs_flag in -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla \
    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings \
    -Wno-format-truncation -Wno-missing-field-initializers; do
  CFLAGS="$ibs_saved -Werror $ibs_flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int probe;]])],
    [WARNING_CFLAGS="$WARNING_CFLAGS $ibs_flag"])
done
CFLAGS=$ibs_saved
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
])

dnl IBS_RDMA_LIBRARY(NAME, FUNCTION, HEADER): requires one rdma-core library.
AC_DEFUN([IBS_RDMA_LIBRARY], [
ibs_found=no
AC_CHECK_HEADER([infiniband/$3], [AC_CHECK_LIB([$1], [$2], [ibs_found=yes])])
AS_IF([test $ibs_found = no], [AC_MSG_ERROR(
[lib$1 is missing: install lib$1-dev (Debian, Ubuntu) or rdma-core-devel (RHEL, SUSE)])])
])

dnl IBS_PROBE: only ibsweep-probe needs verbs, and all else works without it.
AC_DEFUN([IBS_PROBE], [
AC_ARG_WITH([probe],
  [AS_HELP_STRING([--without-probe],
    [leave out ibsweep-probe, which needs libibverbs and librdmacm])],
  [], [with_probe=check])
ibs_advice="install libibverbs-dev and librdmacm-dev (Debian, Ubuntu) or rdma-core-devel (RHEL, SUSE)"
ibs_probe=no
AS_IF([test "$with_probe" != no], [
  AC_CHECK_HEADER([rdma/rdma_cma.h],
    [AC_CHECK_LIB([ibverbs], [ibv_create_ah_from_wc],
      [AC_CHECK_LIB([rdmacm], [rdma_create_id], [ibs_probe=yes])])])
  AS_IF([test $ibs_probe = yes], [],
    [test "$with_probe" = check], [ibs_probe="no ($ibs_advice)"],
    [AC_MSG_ERROR([the latency probe cannot be built: $ibs_advice, or pass --without-probe])])])
AM_CONDITIONAL([WITH_PROBE], [test "$ibs_probe" = yes])
])

dnl IBS_COLLECTD_HEADERS(DIR): sets COLLECTD_CPPFLAGS, or else ibs_trouble.
AC_DEFUN([IBS_COLLECTD_HEADERS], [
ibs_trouble=
ibs_dir=`cd "$1" 2>/dev/null && pwd` || ibs_dir=$1
AS_IF([test -f "$ibs_dir/core/daemon/plugin.h"], [
    ibs_top=$ibs_dir/core
    COLLECTD_CPPFLAGS="-isystem $ibs_top/daemon -isystem $ibs_top -isystem $ibs_dir"
    dnl Debian's headers include each other as collectd/core/...
    AS_IF([test "$ibs_dir" != /usr/include/collectd],
      [COLLECTD_CPPFLAGS="$COLLECTD_CPPFLAGS -isystem ${ibs_dir%/*}"])],
  [test -f "$ibs_dir/src/daemon/plugin.h"], [
    ibs_top=$ibs_dir/src
    COLLECTD_CPPFLAGS="-isystem $ibs_top/daemon -isystem $ibs_top"],
  [ibs_trouble="no collectd headers in $ibs_dir: install collectd-dev, or name a collectd source tree with --with-collectd=DIR"])

dnl config.h has the length of names, on which collectd's structures depend.
AS_IF([test -n "$ibs_trouble"], [],
  [test ! -f "$ibs_top/config.h"],
  [ibs_trouble="the collectd source in $ibs_dir is not configured: run ./configure --disable-all-plugins there (in a git clone, ./build.sh first)"],
  [ibs_version=`$SED -n 's/^.define PACKAGE_VERSION "\(.*\)"/\1/p' "$ibs_top/config.h"`
   AS_CASE([$ibs_version], [5.9.*|5.[[1-9]][[0-9]].*], [],
     [ibs_trouble="$ibs_dir has collectd $ibs_version: name the headers of 5.9 or a later 5.x"])])
])

dnl IBS_COLLECTD: finds collectd's headers, which have no pkg-config file.
AC_DEFUN([IBS_COLLECTD], [
AC_ARG_WITH([collectd],
  [AS_HELP_STRING([--with-collectd=DIR],
    [collectd's headers @<:@/usr/include/collectd@:>@, or its configured source
     tree; --without-collectd leaves the plugin out])],
  [], [with_collectd=check])
AC_ARG_WITH([collectd-plugindir],
  [AS_HELP_STRING([--with-collectd-plugindir=DIR],
    [where to install ibsweep.so @<:@LIBDIR/collectd@:>@])],
  [], [with_collectd_plugindir='${libdir}/collectd'])
AC_SUBST([collectdplugindir], [$with_collectd_plugindir])

AS_CASE([$with_collectd],
  [yes|check], [ibs_named=/usr/include/collectd], [ibs_named=$with_collectd])
ibs_collectd=no
AS_IF([test "$with_collectd" != no], [
  IBS_COLLECTD_HEADERS([$ibs_named])
  AS_IF([test -z "$ibs_trouble"], [ibs_collectd=yes],
    [test "$with_collectd" = check], [ibs_collectd="no ($ibs_trouble)"],
    [AC_MSG_ERROR([$ibs_trouble, or pass --without-collectd])])])
AC_SUBST([COLLECTD_CPPFLAGS])
AM_CONDITIONAL([WITH_COLLECTD], [test "$ibs_collectd" = yes])
])

dnl IBS_CMOCKA: only "make check" needs it.
AC_DEFUN([IBS_CMOCKA], [
AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [ibs_cmocka=yes],
  [ibs_cmocka="no (install libcmocka-dev or libcmocka-devel)"])
AM_CONDITIONAL([WITH_CMOCKA], [test "$ibs_cmocka" = yes])
])
