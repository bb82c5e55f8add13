SHELL := bash
WITH_TOOLS := . .tools/env.sh &&

.PHONY: demo setup test lint images

demo: setup
	$(WITH_TOOLS) nextflow run . -profile test --outdir results

setup:
	@scripts/setup.sh

test:
	@scripts/setup.sh --tests
	@$(MAKE) --no-print-directory lint
	$(WITH_TOOLS) pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint:
	$(WITH_TOOLS) ruff check . && ruff format --check . && mypy
	$(WITH_TOOLS) nextflow lint -o concise *.nf *.config conf modules workflows

images:
	@scripts/images.sh
