# `make` needs only a C compiler. See the README for the other targets.
BUILD ?= build
CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/whyload

# A static binary still runs where library loading is broken. musl makes the smallest and quickest one.
links_statically = $(shell echo 'int main(void) { return 0; }' | $(1) -static -x c - -o /dev/null 2>/dev/null && echo yes)
ifdef SANITIZE
  MODE_FLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -DWHYLOAD_SANITIZE
  # With the runtimes linked in, as clang has them anyway, each start takes a third less time.
  LDFLAGS += $(if $(findstring clang,$(shell $(CC) --version)),,-static-libasan -static-libubsan)
else
  ifeq ($(origin CC) $(call links_statically,musl-gcc),default yes)
    CC := musl-gcc
  endif
  STATIC := $(if $(call links_statically,$(CC)),-static)
endif

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers $(if $(WERROR),-Werror)
LANGUAGE := -std=c11 -pthread -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc
COMPILE := $(CC) $(LANGUAGE) $(WARNINGS) $(MODE_FLAGS) $(CPPFLAGS) $(CFLAGS)

# Compressed GPU code is read with the system's libzstd, if that links. `make ZSTD=` builds without it. musl-gcc does
# not search the system's folders, but the static library there needs nothing that musl lacks.
ZSTD_SOURCE := src/formats/unzstd_libzstd.c
ZSTD_INCLUDE := -idirafter /usr/include
links_zstd = $(shell echo 'int main(void) { return 0; }' | $(1) $(LANGUAGE) $(CPPFLAGS) $(ZSTD_INCLUDE) $(LDFLAGS) \
	$(ZSTD_SOURCE) -x c - -x none $(2) -o /dev/null 2>/dev/null && echo $(2))
ZSTD := $(call links_zstd,$(CC) $(STATIC),$(if $(STATIC),$(shell $(CC) -print-file-name=libzstd.a),-lzstd))
with_zstd = $(1:src/formats/unzstd_none.c=$(ZSTD_SOURCE))

WEB_SOURCES := $(sort $(wildcard src/web/*.c))
ALL_SOURCES := $(filter-out $(ZSTD_SOURCE) $(WEB_SOURCES),$(sort $(shell find src -name '*.c')))
LINUX_ONLY := src/host/posix/% src/trace/ptrace/%
WINDOWS_ONLY := src/host/win32/% src/trace/untraced/% tests/windows/odd_files.c
SOURCES := $(filter-out $(WINDOWS_ONLY),$(ALL_SOURCES))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(if $(ZSTD),$(call with_zstd,$(SOURCES)),$(SOURCES))) $(BUILD)/data.o
C_FILES := $(ALL_SOURCES) $(WEB_SOURCES) $(ZSTD_SOURCE) $(sort $(shell find src -name '*.h') $(shell find tests -name '*.c' 2>/dev/null))
VENV := $(CACHE)/venv
PYTEST := WHYLOAD=$(abspath $(BUILD)/whyload) WHYLOAD_CACHE=$(CACHE) $(VENV)/bin/python -m pytest

.PHONY: all run demo tools python-tools test test-real lint format clean FORCE

all: $(BUILD)/whyload

$(BUILD)/whyload: $(OBJECTS)
	@echo 'link $@'
	@$(COMPILE) $(STATIC) $(LDFLAGS) -o $@ $^ $(ZSTD)
	$(if $(STATIC)$(SANITIZE),,@echo 'Notice: there is no static C library here, so whyload is linked dynamically.')

$(BUILD)/%.o: %.c $(BUILD)/compiler
	@mkdir -p $(@D)
	@echo 'compile $<'
	@$(COMPILE) $(if $(filter $(ZSTD_SOURCE),$<),$(ZSTD_INCLUDE)) -MMD -MP -c -o $@ $<

# Objects built for one C library must not be linked with another.
$(BUILD)/compiler: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(ZSTD)' | cmp -s - $@ || echo '$(COMPILE) $(ZSTD)' >$@

# The files of data/, as C strings.
EMBEDDING := $(shell grep -l '^EMBED' $(SOURCES))
DATA_SOURCES := packaging/embed.sh $(EMBEDDING) $(shell find data -type f)
EMBED_DATA = @mkdir -p $(@D) && sh packaging/embed.sh $(EMBEDDING) >$@.partial && mv $@.partial $@

$(BUILD)/data.c: $(DATA_SOURCES)
	$(EMBED_DATA)

$(BUILD)/data.o: $(BUILD)/data.c $(BUILD)/compiler
	@echo 'compile $<'
	@$(COMPILE) -c -o $@ $<

$(BUILD)/json_echo: tests/support/json_echo.c $(filter $(BUILD)/src/base/%,$(OBJECTS))
	@echo 'link $@'
	@$(COMPILE) $(STATIC) $(LDFLAGS) -o $@ $^

# A broken machine is a result here, not a failure of make.
run: all
	@$(BUILD)/whyload || [ $$? -ne 2 ]

demo: all
	@sh tests/demo/run.sh $(abspath $(BUILD))

tools:
	@sh tests/setup/install.sh '$(CACHE)'

python-tools:
	@sh tests/setup/install_python.sh '$(CACHE)'

# The tools come first, since they may bring musl.
test: tools
	@$(MAKE) --no-print-directory all $(BUILD)/json_echo $(BUILD)/parse $(BUILD)/loader_calls windows-if-possible $(if $(SANITIZE),,web-if-possible)
	$(PYTEST) -n auto --dist worksteal --ignore tests/real $(PYTEST_FLAGS)

test-real: tools
	@$(MAKE) --no-print-directory all windows-if-possible
	$(PYTEST) --no-isolation tests/real $(PYTEST_FLAGS)

lint: tools
	clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter-out $(WINDOWS_ONLY),$(filter %.c,$(C_FILES))) | xargs -P "$$(nproc)" -I{} \
		sh tests/setup/tidy.sh '$(CACHE)' {} $(LANGUAGE) $(WARNINGS) -Wno-missing-prototypes
	printf '%s\n' $(filter $(WINDOWS_ONLY),$(filter %.c,$(C_FILES))) | xargs -P "$$(nproc)" -I{} \
		sh tests/setup/tidy.sh '$(CACHE)' {} --target=x86_64-w64-mingw32 $(WINDOWS_LANGUAGE) $(WARNINGS) \
		-Wno-ignored-attributes
	$(VENV)/bin/ruff check --no-cache .
	$(VENV)/bin/ruff format --no-cache --check .
	$(VENV)/bin/mypy --cache-dir $(BUILD)/mypy

format: tools
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format --no-cache .

clean:
	rm -rf $(BUILD)

-include $(wildcard bench/*.mk packaging/*.mk tests/*/*.mk) $(OBJECTS:.o=.d)
