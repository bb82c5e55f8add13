SHELL := bash
WITH_TOOLS := . .tools/env.sh &&

.PHONY: demo setup test lint nf-test test-platforms images

demo: setup
	$(WITH_TOOLS) nextflow run . -profile test --outdir results

setup:
	@scripts/setup.sh

test:
	@scripts/setup.sh --tests
	@tests/platforms/build-image.sh
	@$(MAKE) --no-print-directory lint
	$(WITH_TOOLS) pytest --numprocesses auto --maxprocesses 4 --dist loadgroup
	@$(MAKE) --no-print-directory nf-test

lint:
	$(WITH_TOOLS) ruff check . && ruff format --check . && mypy
	$(WITH_TOOLS) nextflow lint -o concise *.nf *.config conf modules workflows

nf-test:
	@tests/nf/run.sh $(TESTS)

test-platforms:
	@scripts/setup.sh --tests
	$(WITH_TOOLS) tests/platforms/run.sh

images:
	@scripts/images.sh
