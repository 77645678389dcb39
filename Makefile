# make           build/vitrine; installs nothing
# make demo      installs what is missing, builds, and shows models/demo.glb
# make test      installs what is missing, builds, and runs the tests
# make lint      installs what is missing, and checks format, warnings, types and layers
# make install   the program, the libraries and the desktop's files, under PREFIX and DESTDIR; `make uninstall` undoes it
# make dist      tarballs and a .deb, in build/dist; `make test-package` tests these and the installed files
# make bench     generates large scenes, and times loading beside the peers that are installed
# make fuzz      installs what is missing, and runs libFuzzer on each reader of files; see mk/fuzz.mk
#
# MINIMAL=1            without the optional codecs
# SANITIZE=thread      (or address,undefined) an instrumented build in its own folder
# SUITES="os jobs"     test only these folders of tests/
# LAYERS="base os"     put only these folders of src/ in the library

comma := ,
BUILD ?= build$(if $(MINIMAL),-minimal)$(if $(SANITIZE),-$(subst $(comma),-,$(SANITIZE)))
GLSLC ?= glslc
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
CXXFLAGS ?= -O2 -g1

.DEFAULT_GOAL := all
.PHONY: all demo test run-tests check-tools clean FORCE
.SECONDEXPANSION:
.SECONDARY:
.DELETE_ON_ERROR:

# The goals above use every core unless -j says otherwise.
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifeq ($(MAKELEVEL)$(filter-out all demo test lint bench fuzz install dist test-package,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

include mk/codecs.mk

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wno-missing-field-initializers
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMMON_FLAGS := -std=c++20 -pthread -Iinclude -Isrc -Ishaders -I$(BUILD)/generated $(CODEC_FLAGS) $(SANITIZER)
SOURCE_FLAGS := $(COMMON_FLAGS) $(WARNINGS) -fno-exceptions -fno-rtti -fno-math-errno -ffp-contract=off \
                -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
TEST_FLAGS := $(COMMON_FLAGS) -Itests -O1 -Wall -Wno-missing-field-initializers
LINK_FLAGS := -pthread $(SANITIZER) -Wl,--gc-sections $(if $(SANITIZE),,-static-libstdc++ -static-libgcc)
LIBS := $(CODEC_LIBS) -ldl -lm

LAYERS ?= $(filter-out app,$(notdir $(wildcard src/*)))
SUITES ?= $(filter-out support,$(sort $(notdir $(patsubst %/,%,$(dir $(wildcard tests/*/*.cpp))))))
APP_SOURCES := $(wildcard src/app/*.cpp)
LIB_SOURCES := $(wildcard $(LAYERS:%=src/%/*.cpp))
TEST_SOURCES := $(wildcard tests/*/*.cpp)

objects = $(patsubst %.cpp,$(BUILD)/obj/%.o,$(1))
linked = $(filter %.o,$^) $(filter %.a,$^)
setup = CXX='$(CXX)' GLSLC='$(GLSLC)' PYTHON='$(PYTHON)' scripts/setup.sh
codecs = $(if $(MINIMAL),,codecs)

# ---- Goals. Those that install go on in a second make, which finds the codecs that have just arrived. ----------------

all: $(BUILD)/vitrine

demo:
	@$(setup) build $(codecs) run
	@$(MAKE) all
	@scripts/demo.sh $(BUILD)

test:
	@$(setup) build $(codecs) run test
	@$(MAKE) run-tests

run-tests: $(SUITES:%=$(BUILD)/tests/%)
	@$(PYTHON) scripts/run_tests.py $^

check-tools:
	@$(setup) --check build

clean:
	rm -rf build build-*

# ---- Settings: each file is rewritten only when its text changes, which rebuilds what depends on it. -----------------

settings.source = $(CXX) $(SOURCE_FLAGS) $(CXXFLAGS)
settings.test = $(CXX) $(TEST_FLAGS)
settings.link = $(LINK_FLAGS) $(LDFLAGS) $(LIBS) $(APP_SOURCES) $(LIB_SOURCES) $(TEST_SOURCES)

$(BUILD)/settings/%: export SETTINGS = $(settings.$*)
$(BUILD)/settings/%: FORCE | check-tools
	@mkdir -p $(@D)
	@printf '%s\n' "$$SETTINGS" | cmp -s - $@ || printf '%s\n' "$$SETTINGS" > $@

# ---- The library and the program -------------------------------------------------------------------------------------

$(BUILD)/vitrine: $(call objects,$(APP_SOURCES)) $(BUILD)/libvitrine.a
	@echo "link $@"
	@$(CXX) $(LINK_FLAGS) $(LDFLAGS) $(linked) $(LIBS) -o $@

$(BUILD)/libvitrine.a: $(call objects,$(LIB_SOURCES))
$(BUILD)/libapp.a: $(call objects,$(filter-out src/app/main.cpp,$(APP_SOURCES)))
$(BUILD)/libsupport.a: $(call objects,$(wildcard tests/support/*.cpp))

$(BUILD)/%.a: $(BUILD)/settings/link
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)

# Warnings are shown and also kept, so that `make lint` can fail on them without compiling everything again.
$(BUILD)/obj/src/%.o: src/%.cpp $(BUILD)/settings/source
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(SOURCE_FLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@ 2> $(@:.o=.warnings); \
	    status=$$?; cat $(@:.o=.warnings) >&2; exit $$status

# Tools run once, so they are not optimised.
$(BUILD)/obj/tools/%.o: tools/%.cpp $(BUILD)/settings/source
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(SOURCE_FLAGS) -MMD -MP -c $< -o $@

# ---- Tests: one program for each folder of tests/, with tests/support linked into all of them ------------------------

$(BUILD)/tests/%: $$(call objects,$$(wildcard tests/$$*/*.cpp)) $$(if $$(filter app,$$*),$(BUILD)/libapp.a) \
                  $(BUILD)/libsupport.a $(BUILD)/libvitrine.a
	@mkdir -p $(@D)
	@$(CXX) $(LINK_FLAGS) $(LDFLAGS) $(linked) -lgtest_main -lgtest $(LIBS) -o $@

$(addprefix $(BUILD)/tests/,app batch tools viewer): $(BUILD)/vitrine
$(addprefix $(BUILD)/tests/,app batch viewer): $(BUILD)/tests/shim/libvulkan.so.1
$(BUILD)/tests/steady: private LINK_FLAGS += $(addprefix -Wl$(comma)--wrap=,malloc calloc realloc aligned_alloc mmap)
$(BUILD)/tests/faults: private LINK_FLAGS += $(addprefix -Wl$(comma)--wrap=, \
    $(shell awk -F', *' '/^WRAP/ { print $$2 }' tests/faults/faults.cpp))

$(BUILD)/tests/shim/libvulkan.so.1: tests/support/shim/loader.cpp $(BUILD)/settings/test
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(TEST_FLAGS) -shared -fPIC $< -ldl -o $@

$(BUILD)/obj/tests/%.o: tests/%.cpp $(BUILD)/settings/test
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(TEST_FLAGS) -MMD -MP -c $< -o $@

include mk/shaders.mk
include mk/baked.mk
include mk/cooker.mk

include mk/lint.mk
include mk/bench.mk
include mk/install.mk
include mk/examples.mk
include mk/fuzz.mk

ifneq ($(SANITIZE),)
$(BUILD)/vitrine $(SUITES:%=$(BUILD)/tests/%) $(EXAMPLES): $(call objects,tools/sanitizers.cpp)
endif

-include $(wildcard $(BUILD)/obj/*/*/*.d $(BUILD)/obj/tools/*.d)
