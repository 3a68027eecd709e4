# `make windows` cross-compiles whyload.exe with mingw-w64. It needs only Windows' own DLLs.
WINDOWS ?= build/windows
MINGW ?= x86_64-w64-mingw32-gcc
WINDRES ?= x86_64-w64-mingw32-windres
WINDOWS_CFLAGS ?= -O2
MINGW_COPYRIGHT ?= /usr/share/doc/mingw-w64-common/copyright

HAS_MINGW := $(shell command -v $(lastword $(MINGW)))
WINDOWS_STAGE := $(BUILD)/stage-windows
WINDOWS_LANGUAGE := -std=c11 -D_GNU_SOURCE -Isrc
WINDOWS_COMPILE := $(MINGW) $(WINDOWS_LANGUAGE) $(WARNINGS) $(WINDOWS_CFLAGS)
WINDOWS_SOURCES := $(filter-out $(LINUX_ONLY),$(ALL_SOURCES))
WINDOWS_OBJECTS := $(WINDOWS_SOURCES:%.c=$(WINDOWS)/%.o) $(WINDOWS)/data.o $(WINDOWS)/resources.o
# Each thread gets the 8 MB of stack that Linux gives. With no time stamp, the same input gives the same bytes.
WINDOWS_LINK := -static -municode -s -Wl,--stack,8388608,--dynamicbase,--high-entropy-va,--nxcompat,--no-insert-timestamp

.PHONY: windows dist-windows windows-if-possible

windows: $(WINDOWS)/whyload.exe
windows-if-possible: $(if $(HAS_MINGW),windows)

# A zip and a wheel. mingw-w64's runtime is linked in, so its notice goes along.
dist-windows: windows
	@mkdir -p '$(DIST)' $(WINDOWS_STAGE)/bin $(WINDOWS_STAGE)/share/doc/whyload
	@cp $(WINDOWS)/whyload.exe $(WINDOWS_STAGE)/bin
	@{ cat LICENSE && printf '\nThis binary includes the mingw-w64 runtime:\n\n' && cat '$(MINGW_COPYRIGHT)'; } \
		>$(WINDOWS_STAGE)/share/doc/whyload/copyright
	@python3 -B packaging/whyload_build.py $(WINDOWS_STAGE) win_amd64 '$(DIST)'

$(WINDOWS)/whyload.exe: $(WINDOWS_OBJECTS)
	@echo 'link $@'
	@$(WINDOWS_COMPILE) $(WINDOWS_LINK) -o $@ $^ -lsetupapi

$(WINDOWS)/%.o: %.c $(WINDOWS)/compiler
	@mkdir -p $(@D)
	@echo 'compile $< for Windows'
	@$(WINDOWS_COMPILE) -MMD -MP -c -o $@ $<

$(WINDOWS)/compiler: FORCE
	@mkdir -p $(@D)
	@echo '$(WINDOWS_COMPILE)' | cmp -s - $@ || echo '$(WINDOWS_COMPILE)' >$@

$(WINDOWS)/data.c: $(DATA_SOURCES)
	$(EMBED_DATA)

$(WINDOWS)/data.o: $(WINDOWS)/data.c $(WINDOWS)/compiler
	@$(WINDOWS_COMPILE) -c -o $@ $<

$(WINDOWS)/resources.o: packaging/windows/whyload.rc packaging/windows/whyload.manifest src/cli/main.c
	@mkdir -p $(@D)
	@$(WINDRES) -I $(<D) -DVERSION=$(VERSION) -DNUMBERS=$$(echo $(VERSION) | tr . ,) -o $@ $<

-include $(WINDOWS_OBJECTS:.o=.d)
