EXTENSION = pg_runsort
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)

# The library that loads the engine at login.  It links to nothing.
MODULES = pg_runsort_autoload
LOADER_OBJS = $(patsubst %.c,%.o,$(wildcard src/autoload/*.c))

MODULE_big = pg_runsort
OBJS = $(filter-out $(LOADER_OBJS),$(patsubst %.c,%.o,$(filter %.c,$(SOURCES))))
SOURCES := $(sort $(wildcard src/*.[ch] src/*/*.[ch] src/*/*/*.[ch] src/*/*/*.cpp))
DATA = $(wildcard sql/$(EXTENSION)--*.sql)
PG_CPPFLAGS += -Isrc -DRUNSORT_VERSION='"$(EXTVERSION)"'
PG_CPPFLAGS += -DRUNSORT_BUILD_ID=$(firstword $(shell cat $(SOURCES) | cksum))

# The headers of PostgreSQL 15 are not valid C23, which newer compilers assume.
PG_CFLAGS += -std=gnu11

REGRESS = $(sort $(basename $(notdir $(wildcard expected/*.out))))
REGRESS_OPTS = --encoding=UTF8

WITH_HIGHWAY ?= yes
PKG_CONFIG ?= pkg-config
ifeq ($(WITH_HIGHWAY),yes)
OBJS += src/engine/batch/vqsort.o
PG_CPPFLAGS += -DRUNSORT_WITH_HIGHWAY
PG_CXXFLAGS += -std=c++17 -fPIC $(shell $(PKG_CONFIG) --cflags libhwy-contrib)
SHLIB_LINK += $(shell $(PKG_CONFIG) --libs libhwy-contrib libhwy) -lstdc++
endif
EXTRA_CLEAN = src/engine/batch/vqsort.o $(LOADER_OBJS)

# JIT has nothing to inline from a sort engine, so build no bitcode.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(wildcard $(PGXS))

# $(call require,COMMAND,MESSAGE) stops the build unless the command succeeds.
require = $(if $(shell $(1) >/dev/null 2>&1 && echo found),,$(error $(2)))
compiles = $(CC) $(CPPFLAGS) -E -include postgres.h -include $(1) -x c /dev/null

ifneq ($(filter all install,$(or $(MAKECMDGOALS),all)),)
$(call require,test -f "$(PGXS)" -a -f "$(includedir_server)/postgres.h",PostgreSQL's server headers \
	were not found: install postgresql-server-dev-$(or $(MAJORVERSION),NN) (Debian) or \
	postgresql$(or $(MAJORVERSION),NN)-devel (RPM) or set PG_CONFIG)
$(call require,$(CC) --version,the C compiler "$(CC)" was not found: install gcc)
$(call require,$(call compiles,utils/pg_locale.h),ICU's headers were not found: \
	install libicu-dev (Debian) or libicu-devel (RPM))
ifeq ($(WITH_HIGHWAY),yes)
$(call require,$(CXX) --version,the C++ compiler "$(CXX)" was not found: \
	install g++ (Debian) or gcc-c++ (RPM))
$(call require,$(PKG_CONFIG) --exists libhwy-contrib,Highway was not found: install libhwy-dev and \
	pkg-config (Debian) or highway-devel (RPM) or build a slower sort with WITH_HIGHWAY=no)
endif
endif

$(OBJS) $(LOADER_OBJS): $(filter %.h,$(SOURCES))

# PGXS links each of MODULES from a single object.
pg_runsort_autoload.o: $(LOADER_OBJS)
	$(CC) $(CFLAGS) -r -nostdlib -o $@ $^

# Left from an earlier install, this script could still make a login trigger.
.PHONY: remove-old-script
install uninstall: remove-old-script
remove-old-script:
	rm -f '$(DESTDIR)$(datadir)/extension/$(EXTENSION)--0.1.0.sql'

# Parallel workers check that their library is built from the leader's sources.
src/parallel/handshake.o: $(SOURCES)

# The archive for PGXN, of what is committed.
.PHONY: dist
dist:
	git archive --prefix=$(EXTENSION)-$(EXTVERSION)/ --output=$(EXTENSION)-$(EXTVERSION).zip HEAD

# The quick tests and the long ones, on throw-away servers (docs/testing.md).
.PHONY: test test-full
test:
	test/run

test-full:
	test/full $(STEPS)

# A minute's demonstration, and the benchmarks (docs/benchmarking.md).
.PHONY: demo bench
demo:
	bench/demo

bench:
	bench/run suite $(SUITE) $(BENCH_OPTS)
