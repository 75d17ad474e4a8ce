EXTENSION = pg_runsort
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)

MODULE_big = pg_runsort
OBJS = $(patsubst %.c,%.o,$(wildcard src/*.c src/*/*.c))
SOURCES = $(sort $(wildcard src/*.[ch] src/*/*.[ch] src/*/*.cpp))
DATA = $(wildcard sql/$(EXTENSION)--*.sql)
PG_CPPFLAGS += -Isrc -DRUNSORT_VERSION='"$(EXTVERSION)"'
PG_CPPFLAGS += -DRUNSORT_BUILD_ID=$(firstword $(shell cat $(SOURCES) | cksum))

REGRESS = $(sort $(basename $(notdir $(wildcard expected/*.out))))
REGRESS_OPTS = --encoding=UTF8

WITH_HIGHWAY ?= yes
ifeq ($(WITH_HIGHWAY),yes)
OBJS += src/engine/vqsort.o
PG_CPPFLAGS += -DRUNSORT_WITH_HIGHWAY
PG_CXXFLAGS += -std=c++17 -fPIC $(shell pkg-config --cflags libhwy-contrib)
SHLIB_LINK += $(shell pkg-config --libs libhwy-contrib libhwy) -lstdc++
endif
EXTRA_CLEAN = src/engine/vqsort.o

# JIT has nothing to inline from a sort engine, so build no bitcode.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS): $(wildcard src/*.h src/*/*.h)

# Parallel workers check that their library is built from the leader's sources.
src/btree/parallel.o: $(SOURCES)

# All the tests, on a throw-away server.
.PHONY: test
test:
	test/run

# A minute's demonstration, and the benchmarks (docs/benchmarking.md).
.PHONY: demo bench
demo:
	bench/demo

bench:
	bench/run suite $(SUITE) $(BENCH_OPTS)
