# Only tests/fuzz/run builds these, as they need clang's libFuzzer.
EXTRA_DIST += tests/fuzz
fuzz_source = $(srcdir)/tests/fuzz/fuzz_$(FUZZ_TARGET).c
fuzz_checks = $(srcdir)/tests/fuzz/fuzz.c $(srcdir)/tests/fuzz/line_reader.c
fuzz_frontends = \
	$(srcdir)/telegraf-execd/arguments.c $(srcdir)/tools/cli/arguments.c

# The checks need no coverage of their own, and run far faster without.
fuzzer: libcore.la libfake.la libline.la libprobe.la
	$(AM_V_at)$(COMPILE) -fno-sanitize=fuzzer-no-link -c $(fuzz_checks)
	$(AM_V_GEN)$(LIBTOOL) --quiet --tag=CC --mode=link $(COMPILE) \
		-fsanitize=fuzzer $(LDFLAGS) -o fuzz_$(FUZZ_TARGET) \
		$(fuzz_source) $(fuzz_frontends) fuzz.o line_reader.o \
		libfake.la libline.la libprobe.la libcore.la
.PHONY: fuzzer
