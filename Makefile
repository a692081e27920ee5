# `make && make install` builds and installs the extension with PGXS.
# The targets in SELF_CONTAINED first install what they need; CONTRIBUTING.md describes them.

PG_CONFIG ?= pg_config
export PG_CONFIG

SELF_CONTAINED = demo psql test test-integration test-versions fuzz fixtures lint bench deb dist

ifneq ($(filter $(SELF_CONTAINED),$(MAKECMDGOALS)),)

# PGXS may not be installed yet, so these must not include it.
.PHONY: $(SELF_CONTAINED)
.NOTPARALLEL:
$(SELF_CONTAINED):
	@scripts/setup.sh $@
	@scripts/$@.sh $(ONLY)

# Any other goal beside them, as in `make clean demo`, goes to a make of its own.
OTHER_GOALS = $(filter-out $(SELF_CONTAINED),$(MAKECMDGOALS))
.PHONY: $(OTHER_GOALS)
$(OTHER_GOALS):
	@scripts/setup.sh $@
	@$(MAKE) --no-print-directory $@

else

EXTENSION = attrib
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" attrib.control)
MODULE_big = attrib
SOURCES := $(sort $(wildcard src/*/*.c))
OBJS = $(SOURCES:.c=.o)
DATA_built = sql/attrib--$(EXTVERSION).sql
REGRESS := $(sort $(basename $(notdir $(wildcard expected/*.out))))
REGRESS_OPTS = --load-extension=attrib
EXTRA_CLEAN = build $(OBJS:.o=.d)

# Without -fno-math-errno, loops over exp and log cannot be vectorised.
ATTRIB_CFLAGS = -std=gnu11 -fopenmp-simd -fno-math-errno -Wno-declaration-after-statement
PG_CPPFLAGS = -Isrc
PG_CFLAGS = $(ATTRIB_CFLAGS) -MMD -MP -fno-semantic-interposition

# A backend must start no threads, so this is OpenBLAS's serial build, linked in and hidden.
OPENBLAS ?= /usr/lib/$(shell $(CC) -print-multiarch)/openblas-serial/libopenblas.a
SHLIB_LINK = $(OPENBLAS) -Wl,--version-script=src/exports.map -lm

# The server's JIT gains nothing from our bitcode, which would need clang.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(DATA_built): $(sort $(wildcard sql/extension/*.sql))
	cat $^ > $@

# The flags may have changed.
$(OBJS): Makefile

-include $(OBJS:.o=.d)
include test/unit/unit.mk test/fuzz/fuzz.mk

endif
