# `make bench` runs every row, and `make bench ROWS='tree scan'` some of them.
.PHONY: bench

bench: all windows-if-possible
	@WHYLOAD=$(abspath $(BUILD)/whyload) WHYLOAD_CACHE=$(CACHE) PYTHONPATH=tests python3 -B -m bench $(ROWS)
