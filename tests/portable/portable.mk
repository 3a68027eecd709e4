# `make portable` shows that `explain` and `match` need no system. See docs/contributing/architecture.md.
PORTABLE := $(BUILD)/portable

.PHONY: portable portable-data portable-web

portable: portable-data portable-web

portable-data: $(BUILD)/data.c
	@mkdir -p $(PORTABLE)
	@echo 'compile $< for WebAssembly'
	@clang --target=wasm32 -c -o $(PORTABLE)/data.wasm $<

# Whole objects are linked, so any use of the host in these folders is an undefined symbol.
portable-web: $(patsubst %.c,$(BUILD)/%.o,$(WEB_SOURCES) $(HOSTLESS_SOURCES)) $(BUILD)/data.o
	@mkdir -p $(PORTABLE)
	@echo 'link $(PORTABLE)/web'
	@$(COMPILE) $(STATIC) $(LDFLAGS) -o $(PORTABLE)/web $^

-include $(WEB_SOURCES:%.c=$(BUILD)/%.d)
