# The host for Windows, driven call by call, for test_host.py.
HOST_CALLS_SOURCES := tests/windows/host_calls.c $(filter src/base/% src/host/%,$(WINDOWS_SOURCES))

$(WINDOWS)/host_calls.exe: $(HOST_CALLS_SOURCES:%.c=$(WINDOWS)/%.o)
	@echo 'link $@'
	@$(WINDOWS_COMPILE) $(WINDOWS_LINK) -o $@ $^ -lsetupapi

# For test_odd_files.py.
$(WINDOWS)/odd_files.exe: $(WINDOWS)/tests/windows/odd_files.o $(WINDOWS_OBJECTS)
	@echo 'link $@'
	@$(WINDOWS_COMPILE) $(WINDOWS_LINK) -o $@ $^ -lsetupapi

windows-if-possible: $(if $(HAS_MINGW),$(WINDOWS)/host_calls.exe $(WINDOWS)/odd_files.exe)

-include $(WINDOWS)/tests/windows/host_calls.d
