# Release files: for each machine a static musl build, as a tarball, a .deb and a wheel; the files of windows.mk;
# and the web page.
DIST ?= $(BUILD)/dist
MACHINES ?= x86_64 aarch64

is_native = $(filter $(1),$(shell uname -m))
musl_specs = $(CACHE)/musl/$(1)/musl-gcc.specs
musl_compiler = $(if $(call is_native,$(1)),musl-gcc,$(1)-linux-gnu-gcc -specs $(call musl_specs,$(1)))
# The usual build is the native one already, unless it was asked for with another compiler.
dist_build = $(if $(and $(call is_native,$(1)),$(filter musl-gcc,$(CC))),$(BUILD),$(BUILD)/$(1)-musl)
dist_zstd = $(call links_zstd,$(call musl_compiler,$(1)) -static,$(shell $(call musl_compiler,$(1)) -print-file-name=libzstd.a))

.PHONY: dist $(MACHINES:%=dist-%)

dist: $(MACHINES:%=dist-%) dist-windows web
	@install -D -m 644 $(WEB)/index.html '$(DIST)/whyload-$(VERSION)-web.html'
	@cd '$(DIST)' && sha256sum whyload[-_]$(VERSION)[-_]* >SHA256SUMS && ls

$(MACHINES:%=dist-%): dist-%: $(if $(filter musl-gcc,$(CC)),all)
	@[ -n '$(call links_statically,$(call musl_compiler,$*))' ] || \
		{ echo 'There is no musl compiler for $*. Run `make tools`, or leave $* out of MACHINES.' >&2; exit 1; }
	@[ $* != x86_64 ] || [ -n '$(call dist_zstd,$*)' ] || \
		{ echo 'The release for x86-64 needs a static libzstd. Run `make tools`, or install libzstd-dev.' >&2; exit 1; }
	@rm -rf $(BUILD)/stage-$*
	@$(MAKE) --no-print-directory install CC='$(call musl_compiler,$*)' SANITIZE= BUILD=$(call dist_build,$*) \
		ZSTD='$(call dist_zstd,$*)' DESTDIR=$(BUILD)/stage-$* PREFIX= ZSH_COMPLETIONS=share/zsh/site-functions >/dev/null
	@$(if $(call is_native,$*),,$*-linux-gnu-)strip $(BUILD)/stage-$*/bin/whyload
	@SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) ZSTD='$(call dist_zstd,$*)' \
		sh packaging/pack.sh $(VERSION) $* $(BUILD)/stage-$* '$(DIST)'
