include tests/support/Makefile.inc
include tests/fake/Makefile.inc
include tests/unit/Makefile.inc
include tests/stories/Makefile.inc
include tests/logic/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/starve/Makefile.inc
include tests/bench/Makefile.inc
