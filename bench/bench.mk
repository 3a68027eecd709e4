# `make bench` runs every row, and `make bench ROWS='tree scan'` some of them.
.PHONY: bench

bench: all tools windows-if-possible
	@WHYLOAD=$(abspath $(BUILD)/whyload) WHYLOAD_CACHE=$(CACHE) PYTHONPATH=tests $(VENV)/bin/python -B -m bench $(ROWS)
