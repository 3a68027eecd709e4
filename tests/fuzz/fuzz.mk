# `make fuzz` runs each libFuzzer target under ASan and UBSan. See docs/contributing/tests.md.
FUZZ := $(BUILD)/fuzz
FUZZ_PARSERS := elf ld_cache fatbin pe json requirement secrets packaging python hostlist
FUZZ_COMMANDS := shell metadata imports logs records
FUZZ_TARGETS ?= $(FUZZ_PARSERS) bundles kfd output installs snapshots $(FUZZ_COMMANDS)
FUZZ_SECONDS ?= 600
FUZZ_LIMITS := -max_len=32768 -timeout=20 -rss_limit_mb=2048 -malloc_limit_mb=256 -close_fd_mask=3

FUZZ_COMPILE := clang $(LANGUAGE) $(WARNINGS) -O1 -gline-tables-only -fno-omit-frame-pointer -DWHYLOAD_SANITIZE \
	-fsanitize=address,undefined -fno-sanitize-recover=all
fuzz_objects = $(patsubst %.c,$(FUZZ)/%.o,$(1) tests/fuzz/harness.c)
FUZZ_PARSER_SOURCES := $(filter src/base/% src/formats/%,$(SOURCES)) src/facts/package_plan.c src/packages/operand.c
FUZZ_COMMAND_SOURCES := tests/fuzz/run.c $(filter-out src/cli/main.c,$(SOURCES)) $(BUILD)/data.c
FUZZ_LINK = @mkdir -p $(@D) && echo 'link $@' && $(FUZZ_COMPILE) -fsanitize=fuzzer -o $@ $^

.PHONY: fuzz fuzzers $(FUZZ_TARGETS:%=fuzz-%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%)
fuzzers: $(FUZZ_TARGETS:%=$(FUZZ)/bin/%) $(FUZZ)/seeds

# The corpus is kept for the next run. An input that fails is saved beside it, under the target's name.
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(FUZZ)/bin/% $(FUZZ)/seeds
	@mkdir -p $(FUZZ)/corpus/$*
	@cd $(FUZZ) && bin/$* $(FUZZ_LIMITS) -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$*- $(FUZZ_FLAGS) \
		corpus/$* seeds/$* >$*.log 2>&1 || { tail -n 60 $*.log; exit 1; }
	@printf 'fuzz %-9s %s\n' $* "$$(grep -a DONE $(FUZZ)/$*.log)"

$(FUZZ_PARSERS:%=$(FUZZ)/bin/%): $(FUZZ)/bin/%: $(call fuzz_objects,tests/fuzz/%.c $(FUZZ_PARSER_SOURCES))
	$(FUZZ_LINK)

$(FUZZ)/bin/bundles: $(call fuzz_objects,tests/fuzz/bundles.c $(call with_zstd,$(FUZZ_PARSER_SOURCES)))
	$(FUZZ_LINK) -lzstd

$(FUZZ)/bin/kfd $(FUZZ)/bin/output $(FUZZ)/bin/installs: $(FUZZ)/bin/%: $(call fuzz_objects,tests/fuzz/%.c $(filter-out src/cli/main.c,$(SOURCES)) $(BUILD)/data.c)
	$(FUZZ_LINK)

$(FUZZ)/bin/snapshots: $(call fuzz_objects,tests/fuzz/snapshots.c $(FUZZ_COMMAND_SOURCES))
	$(FUZZ_LINK) -Wl,--wrap=vsnprintf

$(FUZZ)/commands: $(call fuzz_objects,tests/fuzz/commands.c $(FUZZ_COMMAND_SOURCES))
	$(FUZZ_LINK)

$(FUZZ_COMMANDS:%=$(FUZZ)/bin/%): $(FUZZ)/commands
	@mkdir -p $(@D) && ln -f $< $@

$(FUZZ)/%.o: %.c
	@mkdir -p $(@D)
	@echo 'compile $< for fuzzing'
	@$(FUZZ_COMPILE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZ)/seeds: $(wildcard tests/fuzz/*.py tests/support/*.py) $(BUILD)/whyload | tools
	@rm -rf $(addprefix $(FUZZ)/,seeds roots sound cases)
	@echo 'make $@'
	@WHYLOAD=$(abspath $(BUILD)/whyload) WHYLOAD_CACHE=$(CACHE) PYTHONPATH=tests $(VENV)/bin/python -m fuzz.seeds $(FUZZ)

-include $(patsubst %.c,$(FUZZ)/%.d,$(SOURCES) $(wildcard tests/fuzz/*.c))
