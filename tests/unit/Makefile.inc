# Each unit test is one source file, found by its name.
EXTRA_DIST += tests/unit/unit.h
EXTRA_DIST += tests/unit/plan.h
AM_DEFAULT_SOURCE_EXT = .c
LDADD = libcore.la -lcmocka -lm

unit_tests =
unit_tests += tests/unit/test_line
tests_unit_test_line_LDADD = libline.la $(LDADD)
unit_tests += tests/unit/test_options
unit_tests += tests/unit/test_codecs
unit_tests += tests/unit/test_window
unit_tests += tests/unit/test_ledger
unit_tests += tests/unit/test_ber
unit_tests += tests/unit/test_planes
unit_tests += tests/unit/test_rules
unit_tests += tests/unit/test_pace
tests_unit_test_pace_SOURCES = tests/unit/test_pace.c collectd-plugin/pace.c
unit_tests += tests/unit/test_topology_file
unit_tests += tests/unit/test_topology_forms
unit_tests += tests/unit/test_label
unit_tests += tests/unit/test_sheet_file
unit_tests += tests/unit/test_name_map
tests_unit_test_name_map_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=iconv_open
unit_tests += tests/unit/test_hostlist
unit_tests += tests/unit/test_job_text
unit_tests += tests/unit/test_date
unit_tests += tests/unit/test_peers
tests_unit_test_peers_LDADD = libprobe.la $(LDADD)
unit_tests += tests/unit/test_probe
tests_unit_test_probe_LDADD = libprobe.la $(LDADD)
unit_tests += tests/unit/test_mute_file
unit_tests += tests/unit/test_key_file
unit_tests += tests/unit/test_cabling
unit_tests += tests/unit/test_shape
unit_tests += tests/unit/test_diameter
unit_tests += tests/unit/test_sysfs
unit_tests += tests/unit/test_reader
tests_unit_test_reader_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=read,--wrap=__read_chk

if WITH_CMOCKA
check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)
endif
