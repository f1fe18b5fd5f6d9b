.PHONY: setup demo proofs test test-newest lint unit scenario bench reference check-sources clean
.NOTPARALLEL:

# With CORE=newest, `unit` and `scenario` run on the newest ansible-core.
TEST_TOOLS = $(if $(CORE),.venv-$(CORE)/done,.venv/dev.done)
export PATH := $(CURDIR)/$(dir $(TEST_TOOLS))bin:$(PATH)
export JETFORGE_LAB ?= /var/cache/jetforge-lab
# The lab makes containers and roots, which needs root's rights.
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo --preserve-env) env "PATH=$(PATH)"
DEMO = $(JETFORGE_LAB)/fleets/demo/hosts.yml

setup: .venv/controller.done
	@echo "Next: . .venv/bin/activate, and put your boards in inventories/fleet/hosts.yml"

demo: .venv/dev.done
	$(AS_ROOT) python -m lab up demo inventories/lab/demo.yml
	$(AS_ROOT) ansible-playbook -i "$(DEMO)" site.yml -l nanos
	$(AS_ROOT) pytest -v tests/proofs --ansible-inventory="$(DEMO)" --hosts=ansible://nanos
	@$(AS_ROOT) python -m lab logins demo

proofs: .venv/dev.done
	.venv/bin/pytest -v tests/proofs --ansible-inventory="$(or $(INVENTORY),inventories/fleet)" \
		--hosts="ansible://$(or $(LIMIT),all)" $(if $(filter-out 0 no false,$(ASK_PASS)),--ask-become-pass)

test: lint unit
	$(MAKE) scenario NAME=default

test-newest:
	$(MAKE) unit scenario NAME=default CORE=newest

lint: .venv/dev.done
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy -p ansible_collections.jetforge.jetson.plugins
	.venv/bin/mypy lab scripts roles
	.venv/bin/ansible-lint --offline

unit: $(TEST_TOOLS) $(if $(CORE),,.venv36/done)
	$(AS_ROOT) pytest
	$(if $(CORE),,$(AS_ROOT) LC_ALL=C .venv36/bin/pytest tests/unit/target)

# After a run that was killed, molecule would take the hosts for made, even if `make clean` has removed them.
scenario: $(TEST_TOOLS)
	$(AS_ROOT) molecule destroy --scenario-name $(or $(NAME),$(error Give NAME, one of: $(notdir $(patsubst %/molecule.yml,%,$(wildcard molecule/*/molecule.yml)))))
	$(AS_ROOT) molecule test --scenario-name $(NAME)

bench: .venv/dev.done
	@$(AS_ROOT) python -m tests.bench.$(or $(CASE),$(error Give CASE, one of: accel fleet image memory nccl noop store verify)) $(PART)

reference: .venv/dev.done
	.venv/bin/python -m scripts.reference
	.venv/bin/python -m scripts.support

check-sources: .venv/controller.done
	@.venv/bin/python -m scripts.check_sources $(ROLES)

clean: .venv/controller.done
	$(AS_ROOT) python -m lab clean

.venv/controller.done: requirements/controller.txt
	@scripts/make-venv .venv $< 3.12 3.11 3.10
	@touch $@

.venv/dev.done: requirements/dev.txt
	@scripts/make-venv .venv $< 3.12 3.11
	@touch $@ .venv/controller.done

.venv-newest/done: requirements/newest.txt
	@scripts/make-venv .venv-newest $< 3.13 3.14
	@touch $@

.venv36/done: requirements/python36.txt
	@scripts/make-venv .venv36 $< 3.6
	@touch $@
