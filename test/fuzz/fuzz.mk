# The fuzzers: each test/fuzz/*_fuzzer.c with libFuzzer, the core and the host of the C tests.

FUZZ_CFLAGS = $(ATTRIB_CFLAGS) -D_GNU_SOURCE -Isrc -gline-tables-only -O1 -MMD -MP -Wno-pass-failed \
	-fsanitize=address,undefined,fuzzer -fno-sanitize-recover=all
FUZZERS := $(wildcard test/fuzz/*_fuzzer.c)
FUZZ_SUPPORT := $(UNIT_SUPPORT) $(filter-out $(FUZZERS),$(wildcard test/fuzz/*.c))
FUZZ_OBJS = $(FUZZ_SUPPORT:%.c=build/fuzz/objects/%.o)

build/fuzz/objects/%.o: %.c
	@mkdir -p $(@D)
	clang $(FUZZ_CFLAGS) -c -o $@ $<

build/fuzz/%_fuzzer: build/fuzz/objects/test/fuzz/%_fuzzer.o $(FUZZ_OBJS)
	clang $(FUZZ_CFLAGS) -o $@ $^ $(OPENBLAS) -lm

.PRECIOUS: build/fuzz/objects/%.o
-include $(FUZZ_OBJS:.o=.d) $(FUZZERS:%.c=build/fuzz/objects/%.d)
