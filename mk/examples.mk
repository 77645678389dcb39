# `make examples`: each examples/NAME.c as build/examples/NAME. They see only the public headers.

EXAMPLE_SOURCES := $(wildcard examples/*.c)
EXAMPLES := $(EXAMPLE_SOURCES:examples/%.c=$(BUILD)/examples/%)
EXAMPLE_FLAGS := -std=c99 -pedantic-errors -Iinclude $(WARNINGS) -Wno-unused-parameter $(SANITIZER)

.PHONY: examples lint-examples lint-reference

examples: $(EXAMPLES)

$(BUILD)/obj/examples/%.o: examples/%.c $(BUILD)/settings/source
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) -x c $(EXAMPLE_FLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/examples/%: $(BUILD)/obj/examples/%.o $(BUILD)/libvitrine.a
	@mkdir -p $(@D)
	@$(CXX) $(LINK_FLAGS) $(LDFLAGS) $(linked) $(LIBS) -o $@

$(BUILD)/tests/examples: $(EXAMPLES)

# ---- Lint ------------------------------------------------------------------------------------------------------------

lint-header: lint-reference
lint-warnings: lint-examples
lint-tidy: $(EXAMPLE_SOURCES:%.c=$(BUILD)/tidy/%.ok)

lint-reference:
	@$(PYTHON) scripts/make_api_reference.py --check

lint-examples:
	@$(CXX) $(EXAMPLE_FLAGS) -Werror -fsyntax-only $(addprefix -x c ,$(EXAMPLE_SOURCES))

$(BUILD)/tidy/examples/%.ok: examples/%.c $(BUILD)/obj/examples/%.o .clang-tidy
	@mkdir -p $(@D)
	@echo "tidy $<"
	@$(CLANG_TIDY) --quiet $< -- $(EXAMPLE_FLAGS) -w -fno-caret-diagnostics
	@touch $@

-include $(wildcard $(BUILD)/obj/examples/*.d)
