# The quick tests need no root and no downloaded loaders. See docs/contributing/tests.md.
QUICK := WHYLOAD=$(abspath $(BUILD)/whyload) PYTHONPATH=tests $(VENV)/bin/python -B -m quick

.PHONY: test-quick expected harvest

$(BUILD)/parse: tests/quick/parse.c $(filter-out $(BUILD)/src/cli/%,$(OBJECTS))
	@echo 'link $@'
	@$(COMPILE) $(STATIC) $(LDFLAGS) -o $@ $^ $(ZSTD)

test-quick: python-tools all $(BUILD)/parse
	$(PYTEST) -q tests/quick $(PYTEST_FLAGS)

# Rewrites the expected reports. Read the difference before you commit it.
expected: python-tools all
	@$(QUICK).stored

# Chooses the stored snapshots again, from those that the tests of these folders and files make.
# With TESTS=FILE, it runs only those tests, and adds the snapshots that give a new wording.
HARVESTED := cli loader repair rules snapshot windows/test_dll_rules.py windows/test_dll_search.py
harvest: $(if $(TESTS),python-tools,tools)
	@$(MAKE) --no-print-directory all $(BUILD)/json_echo
	@rm -rf $(BUILD)/harvest && mkdir $(BUILD)/harvest
	WHYLOAD_HARVEST=$(abspath $(BUILD)/harvest) $(PYTEST) -q $(or $(TESTS),-n auto $(HARVESTED:%=tests/%)) -k 'not ld_so_list'
	@$(QUICK).choose $(BUILD)/harvest $(if $(TESTS),--add)
	@$(QUICK).stored
