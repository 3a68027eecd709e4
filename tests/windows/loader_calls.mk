# The model of Windows's loader, driven call by call, for test_random_dlls.py.
$(BUILD)/loader_calls: tests/windows/loader_calls.c $(filter-out $(BUILD)/src/cli/%,$(OBJECTS))
	@echo 'link $@'
	@$(COMPILE) $(STATIC) $(LDFLAGS) -o $@ $^ $(ZSTD)
