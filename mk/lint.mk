# `make lint`. clang-tidy looks again only at files whose objects were rebuilt.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy

LINT_CHECKS := lint-format lint-layers lint-header lint-python lint-warnings lint-tidy
SOURCE_OBJECTS := $(call objects,$(LIB_SOURCES) $(APP_SOURCES))
TIDY_STAMPS := $(patsubst %.cpp,$(BUILD)/tidy/%.ok,$(TEST_SOURCES) $(LIB_SOURCES) $(APP_SOURCES) \
                                                  $(wildcard fuzz/*.cpp tools/*.cpp bench/*.cpp))

.PHONY: lint $(LINT_CHECKS)

lint:
	@$(setup) build $(codecs) lint
	@$(MAKE) --keep-going --output-sync $(LINT_CHECKS)
	@echo "lint found nothing"

lint-format:
	@find $(wildcard src tests tools bench examples fuzz packaging) -path tests/abi -prune -o -name '*.[ch]' -print \
	    -o -name '*.cpp' -print | \
	    xargs $(CLANG_FORMAT) --dry-run -Werror $(wildcard include/vitrine/*.h shaders/*.* shaders/shared/*.h)

lint-layers:
	@$(PYTHON) scripts/check_layers.py

lint-header:
	@$(CXX) -Iinclude -std=c99 -pedantic-errors -Wall -Wextra -Werror -fsyntax-only \
	    $(addprefix -x c ,$(wildcard include/vitrine/*.h))

lint-python:
	@mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy scripts examples fuzz tests/batch

lint-warnings: $(SOURCE_OBJECTS)
	@! grep -h . $(SOURCE_OBJECTS:.o=.warnings)

lint-tidy: $(TIDY_STAMPS)

$(BUILD)/tidy/%.ok: TIDY_FLAGS = $(filter-out -fno-exceptions,$(SOURCE_FLAGS))
$(BUILD)/tidy/tests/%.ok: TIDY_FLAGS = $(TEST_FLAGS)
$(BUILD)/tidy/%.ok: %.cpp $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@echo "tidy $<"
	@$(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS) -w -fno-caret-diagnostics
	@touch $@
