# A front for CMake. Each goal first installs what it lacks; see CONTRIBUTING.md.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Tests spend half of their time waiting.
TEST_JOBS ?= $(shell expr 2 \* $(JOBS))
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
DEMO_FLAGS ?=
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?=

sources = $(shell find $(1) -type f \( $(foreach suffix,$(2),-name '*.$(suffix)' -o) -false \))
C_FILES = $(call sources,src include tests examples bench,c h cpp)
PYTHON_FILES = $(call sources,tools examples bench,py) tools/clickhouse-cluster
THREADED_TESTS = base_symbol store_conformance store_embedded sdk_points command_readers \
	command_model command_receive command_serve_limits command_api command_continuous \
	command_run command_hunt command_fleet
space = $() $()

# $(call cmake_configure,FOLDER,FLAGS). A folder that exists keeps its generator; if that is make,
# it must not inherit this one's flags.
cmake_configure = CMAKE_GENERATOR=Ninja cmake -S . -B $(1) --log-level=WARNING $(2) $(CMAKE_FLAGS)
cmake_build = MAKEFLAGS=--no-print-directory cmake --build $(1) --parallel $(JOBS)
clang_tidy = clang-tidy --quiet --extra-arg=-fno-caret-diagnostics
ctest = ctest --test-dir $(1) --output-on-failure --no-tests=error --parallel $(TEST_JOBS) $(CTEST_FLAGS)

.PHONY: all test sanitize sanitize-threads fuzz demo bench lint format install deb clean
.NOTPARALLEL:

all:
	@tools/install-deps build
	$(call cmake_configure,$(BUILD),-DBUILD_TESTING=OFF)
	$(call cmake_build,$(BUILD))

test:
	@tools/install-deps build test
	$(call cmake_configure,$(BUILD),-DBUILD_TESTING=ON)
	$(call cmake_build,$(BUILD))
	$(call ctest,$(BUILD))

sanitize:
	$(MAKE) test BUILD=$(BUILD)-sanitize CMAKE_FLAGS='$(CMAKE_FLAGS) -DPYTHIA_SANITIZE=ON'

sanitize-threads:
	TSAN_OPTIONS=halt_on_error=1 $(MAKE) test BUILD=$(BUILD)-threads \
		CMAKE_FLAGS='$(CMAKE_FLAGS) -DPYTHIA_SANITIZE_THREADS=ON' \
		CTEST_FLAGS='-R "^($(subst $(space),|,$(THREADED_TESTS)))$$$$" $(CTEST_FLAGS)'

fuzz:
	@tools/install-deps build test fuzz
	CC=clang CXX=clang++ $(call cmake_configure,$(BUILD)-fuzz,-DBUILD_TESTING=ON \
		-DPYTHIA_WEB=OFF -DPYTHIA_SANITIZE=ON -DPYTHIA_FUZZ=ON)
	$(call cmake_build,$(BUILD)-fuzz) --target fuzz
	tools/fuzz $(BUILD)-fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

demo: all
	$(BUILD)/pythia run --duration 25s --html $(BUILD)/demo.html -- \
		$(BUILD)/examples/openstack/openstack $(DEMO_FLAGS)

bench: all
	@tools/install-deps bench
	bench/run-all $(BUILD)

lint:
	@tools/install-deps build test lint
	$(call cmake_configure,$(BUILD),-DBUILD_TESTING=ON)
	python3 -B tools/check_layers.py
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	@echo clang-tidy; printf '%s\n' $(filter-out %.h %.bpf.c,$(C_FILES)) | \
		xargs -n 1 -P $(JOBS) $(clang_tidy) -p $(BUILD)
	@$(clang_tidy) $(filter %.bpf.c,$(C_FILES)) -- \
		-target bpf -idirafter /usr/include/$(shell $(CC) -print-multiarch)
	$(call cmake_build,$(BUILD)) --target web_page
	npm --prefix web run --silent lint
	flake8 . tools/clickhouse-cluster
	mypy --strict $(PYTHON_FILES)
	shellcheck .ci/run bench/run-all tools/fuzz tools/install-deps

format:
	@tools/install-deps lint
	@clang-format -i $(C_FILES)
	@npm --prefix web run --silent format

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)
	@if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" -eq 0 ]; then ldconfig; fi

deb: all
	@tools/install-deps package
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize $(BUILD)-threads $(BUILD)-fuzz
