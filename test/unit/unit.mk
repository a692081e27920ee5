# The C tests: the core with a host made of libc, under the address and undefined-behaviour
# sanitizers. Each test/unit/*_test.c is a program that prints TAP.

UNIT_CFLAGS = $(ATTRIB_CFLAGS) -D_GNU_SOURCE -Isrc -g -O1 -Wall -Werror -MMD -MP \
	-fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_TESTS := $(wildcard test/unit/*_test.c)
UNIT_SUPPORT := $(filter-out src/pg/%,$(SOURCES)) $(filter-out $(UNIT_TESTS),$(wildcard test/unit/*.c))
UNIT_OBJS = $(UNIT_SUPPORT:%.c=build/sanitized/%.o)

build/sanitized/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(UNIT_CFLAGS) -c -o $@ $<

build/unit/%: build/sanitized/test/unit/%.o $(UNIT_OBJS)
	@mkdir -p $(@D)
	$(CC) $(UNIT_CFLAGS) -o $@ $^ $(OPENBLAS) -lm

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS:test/unit/%.c=build/unit/%)

.PRECIOUS: build/sanitized/%.o
-include $(UNIT_OBJS:.o=.d) $(UNIT_TESTS:%.c=build/sanitized/%.d)
