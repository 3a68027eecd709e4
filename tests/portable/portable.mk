# `make portable` shows that only two folders depend on Linux. See docs/contributing/architecture.md.
PORTABLE := $(BUILD)/portable
MINGW ?= x86_64-w64-mingw32-gcc
PORTABLE_SOURCES := $(filter-out src/host/posix/% src/trace/ptrace/%,$(SOURCES))

.PHONY: portable portable-code portable-data portable-web

portable: portable-code portable-data portable-web

portable-code:
	@echo 'check $(words $(PORTABLE_SOURCES)) files with $(MINGW)'
	@$(MINGW) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only $(PORTABLE_SOURCES)

portable-data: $(BUILD)/data.c
	@mkdir -p $(PORTABLE)
	@echo 'compile $< for Windows and WebAssembly'
	@$(MINGW) -c -o $(PORTABLE)/data.obj $<
	@clang --target=wasm32 -c -o $(PORTABLE)/data.wasm $<

# Whole objects are linked, so any use of the host in these folders is an undefined symbol.
portable-web: $(patsubst %.c,$(BUILD)/%.o,$(WEB_SOURCES) $(HOSTLESS_SOURCES)) $(BUILD)/data.o
	@mkdir -p $(PORTABLE)
	@echo 'link $(PORTABLE)/web'
	@$(COMPILE) $(STATIC) $(LDFLAGS) -o $(PORTABLE)/web $^

-include $(WEB_SOURCES:%.c=$(BUILD)/%.d)
