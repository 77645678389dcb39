# make               build/vitrine; installs nothing
# make MINIMAL=1     without the optional codecs
# make SANITIZE=thread (or address,undefined)   an instrumented build in its own folder

comma := ,
BUILD ?= build$(if $(MINIMAL),-minimal)$(if $(SANITIZE),-$(subst $(comma),-,$(SANITIZE)))
GLSLC ?= glslc
CXXFLAGS ?= -O2 -g1

include mk/codecs.mk

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMMON_FLAGS := -std=c++20 -pthread -Iinclude -Isrc -Ishaders -I$(BUILD)/generated $(CODEC_FLAGS) $(SANITIZER)
SOURCE_FLAGS := $(COMMON_FLAGS) $(WARNINGS) -fno-exceptions -fno-rtti -fno-math-errno -ffp-contract=off \
                -fvisibility=hidden -ffunction-sections -fdata-sections
TEST_FLAGS := $(COMMON_FLAGS) -Itests -O1 -Wall -Wno-missing-field-initializers
LINK_FLAGS := -pthread $(SANITIZER) -Wl,--gc-sections $(if $(SANITIZE),,-static-libstdc++ -static-libgcc)
LIBS := $(CODEC_LIBS) -ldl -lm

APP_SOURCES := $(wildcard src/app/*.cpp)
LIB_SOURCES := $(filter-out $(APP_SOURCES),$(wildcard src/*/*.cpp))
TEST_SOURCES := $(wildcard tests/*/*.cpp)
TEST_SUITES := $(filter-out support,$(sort $(notdir $(patsubst %/,%,$(dir $(TEST_SOURCES))))))
SHADERS := $(wildcard shaders/*.vert shaders/*.frag shaders/*.comp)
SPIRV := $(SHADERS:shaders/%=$(BUILD)/generated/spirv/%.inc)

objects = $(patsubst %.cpp,$(BUILD)/obj/%.o,$(1))

.PHONY: all clean
.SECONDEXPANSION:
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/vitrine

$(BUILD)/vitrine: $(call objects,$(APP_SOURCES)) $(BUILD)/libvitrine.a
	$(CXX) $(LINK_FLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/libvitrine.a: $(call objects,$(LIB_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/src/%.o: src/%.cpp
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(SOURCE_FLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/src/render/shaders.o: $(SPIRV)

$(BUILD)/generated/spirv/%.inc: shaders/%
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(GLSLC) --target-env=vulkan1.2 -O -Werror -mfmt=num -MD -MF $@.d $< -o $@

# One test program for each folder of tests/; tests/support is linked into all of them.
$(BUILD)/tests/%: $$(call objects,$$(wildcard tests/$$*/*.cpp)) $(BUILD)/libsupport.a $(BUILD)/libvitrine.a
	@mkdir -p $(@D)
	@$(CXX) $(LINK_FLAGS) $(LDFLAGS) $(filter %.o %.a,$^) -lgtest_main -lgtest $(LIBS) -o $@

$(BUILD)/libsupport.a: $(call objects,$(wildcard tests/support/*.cpp))
	@mkdir -p $(@D) && rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/tests/%.o: tests/%.cpp
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(TEST_FLAGS) -MMD -MP -c $< -o $@

clean:
	rm -rf build build-*

-include $(wildcard $(BUILD)/obj/*/*/*.d $(BUILD)/generated/spirv/*.d)
