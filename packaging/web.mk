# `make web`: explain and match as one HTML file. It needs clang, lld, wasi-libc, clang's runtime for wasm32 and Python.
WEB := $(BUILD)/web
WASI_SYSROOT ?= /usr
WASM_CC ?= clang
WASM_COMPILE := $(WASM_CC) --target=wasm32-wasi --sysroot=$(WASI_SYSROOT) $(filter-out -pthread,$(LANGUAGE)) $(WARNINGS) \
	-mbulk-memory -ftls-model=local-exec -Os
# The stack is as large as on Linux. It comes first, so that an overflow traps and does not overwrite the tables.
WASM_LINK := -Wl,--stack-first -Wl,-z,stack-size=8388608 -Wl,--strip-all
links_wasm = $(shell echo 'int main(void) { return 0; }' | $(WASM_COMPILE) -x c - -o /dev/null 2>/dev/null && echo yes)

# What needs no host. A new file in one of these folders needs no change here.
HOSTLESS_FOLDERS := base formats facts snapshot packages rules report explain match
HOSTLESS_SOURCES := $(filter-out src/explain/here.c,$(filter $(addsuffix /%,$(HOSTLESS_FOLDERS:%=src/%)),$(SOURCES)))
WEB_OBJECTS := $(patsubst %.c,$(WEB)/%.o,$(WEB_SOURCES) $(HOSTLESS_SOURCES)) $(WEB)/data.o
WEB_FILES := $(shell find src/web -name '*.html' -o -name '*.css' -o -name '*.js')

.PHONY: web web-if-possible lint-web

web: $(WEB)/index.html

# For `make test`. Without the page, its tests are skipped.
web-if-possible:
	@$(if $(links_wasm),$(MAKE) --no-print-directory web)

$(WEB)/index.html: packaging/web_page.py $(WEB)/whyload.wasm $(WEB_FILES) LICENSE
	@echo 'write $@'
	@python3 -B $< $(VERSION) $(WEB)/whyload.wasm >$@.partial
	@mv $@.partial $@

$(WEB)/whyload.wasm: $(WEB_OBJECTS)
	@echo 'link $@'
	@$(WASM_COMPILE) $(WASM_LINK) -o $@ $^

$(WEB)/%.o: %.c $(WEB)/compiler
	@mkdir -p $(@D)
	@echo 'compile $< for WebAssembly'
	@$(WASM_COMPILE) -MMD -MP -c -o $@ $<

$(WEB)/data.o: $(BUILD)/data.c $(WEB)/compiler
	@$(WASM_COMPILE) -c -o $@ $<

$(WEB)/compiler: FORCE
	@mkdir -p $(@D)
	@[ -n '$(links_wasm)' ] || \
		{ echo 'The page needs: apt-get install clang lld wasi-libc libclang-rt-dev-wasm32' >&2; exit 1; }
	@echo '$(WASM_COMPILE)' | cmp -s - $@ || echo '$(WASM_COMPILE)' >$@

lint: lint-web

# A Node.js that is not Debian's does not look for Debian's modules by itself.
lint-web: tools
	NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 src/web
	tsc -p src/web/page
	tsc -p src/web/worker

-include $(WEB_OBJECTS:.o=.d)
