AC_PREREQ([2.69])
AC_INIT([ibsweep], [0.2.0])
AC_CONFIG_SRCDIR([common/ibsweep.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

dnl collectd's header defines PACKAGE_* too, so nothing includes this one: it
dnl only keeps those macros off the command line. As config.h it would hide that
dnl of a collectd source tree.
AC_CONFIG_HEADERS([build-aux/unused.h:build-aux/config.h.in])

AC_PROG_CC
AC_PROG_SED
AM_PROG_AR
LT_INIT([disable-static])

IBS_WARNINGS
IBS_RDMA_LIBRARY([ibumad], [umad_open_port], [umad.h])
IBS_RDMA_LIBRARY([ibmad], [mad_get_field], [mad.h])
IBS_RDMA_LIBRARY([ibnetdisc], [ibnd_discover_fabric], [ibnetdisc.h])
IBS_PROBE
IBS_COLLECTD
IBS_CMOCKA

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([collectd plugin: $ibs_collectd; latency probe: $ibs_probe; unit tests: $ibs_cmocka])
