ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/common \
	-DIBS_VERSION='"$(PACKAGE_VERSION)"' \
	-DIBS_LIBEXECDIR='"$(pkglibexecdir)"'
AM_CFLAGS = -std=c11 -fvisibility=hidden $(WARNING_CFLAGS)

bin_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
CLEANFILES =
EXTRA_DIST = .ci .clang-format .clang-tidy .gitignore LICENSE README.md \
	contrib debian docs ibsweep.spec $(srcdir)/tests/bench/*.py tests/package

include common/Makefile.inc
include collectd-plugin/Makefile.inc
include telegraf-execd/Makefile.inc
include tools/Makefile.inc
include tools/probe/Makefile.inc
include tools/reference/Makefile.inc
include man/Makefile.inc
include tests/Makefile.inc
