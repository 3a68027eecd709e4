# `make portable` shows that only two folders depend on Linux. See docs/contributing/architecture.md.
PORTABLE := $(BUILD)/portable
MINGW ?= x86_64-w64-mingw32-gcc
PORTABLE_SOURCES := $(filter-out src/host/posix/% src/trace/ptrace/%,$(SOURCES))
EXPLAIN_FOLDERS := base formats facts snapshot packages rules report explain match
EXPLAIN_SOURCES := $(filter-out src/explain/here.c,$(filter $(addsuffix /%,$(EXPLAIN_FOLDERS:%=src/%)),$(SOURCES)))

.PHONY: portable portable-code portable-data portable-explain

portable: portable-code portable-data portable-explain

portable-code:
	@echo 'check $(words $(PORTABLE_SOURCES)) files with $(MINGW)'
	@$(MINGW) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only $(PORTABLE_SOURCES)

portable-data: $(BUILD)/data.c
	@mkdir -p $(PORTABLE)
	@echo 'compile $< for Windows and WebAssembly'
	@$(MINGW) -c -o $(PORTABLE)/data.obj $<
	@clang --target=wasm32 -c -o $(PORTABLE)/data.wasm $<

# Whole objects are linked, so any use of the host in these folders is an undefined symbol.
$(PORTABLE)/explain_alone: tests/portable/explain_alone.c $(EXPLAIN_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/data.o
	@mkdir -p $(@D)
	@echo 'link $@'
	@$(COMPILE) $(STATIC) $(LDFLAGS) -o $@ $^

# The log has faults, so whyload's status is 1.
portable-explain: $(PORTABLE)/explain_alone $(BUILD)/whyload
	@$(BUILD)/whyload explain <tests/portable/log.txt >$(PORTABLE)/report.txt; [ $$? -eq 1 ]
	@$< <tests/portable/log.txt | diff $(PORTABLE)/report.txt -
