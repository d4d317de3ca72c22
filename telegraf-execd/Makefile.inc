# The encoder is a library for the tests, the fuzzer and the benchmark.
noinst_LTLIBRARIES += libline.la
libline_la_SOURCES = telegraf-execd/line.c telegraf-execd/line.h

bin_PROGRAMS += ibsweep-execd
ibsweep_execd_LDADD = libline.la libcore.la
ibsweep_execd_SOURCES = \
	telegraf-execd/arguments.c \
	telegraf-execd/arguments.h \
	telegraf-execd/main.c \
	telegraf-execd/sink.c \
	telegraf-execd/sink.h \
	telegraf-execd/triggers.c \
	telegraf-execd/triggers.h
