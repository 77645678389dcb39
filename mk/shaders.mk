# The built-in shaders: their SPIR-V, and a table of them with the flags and the hashes that a reload needs.
GLSLC_FLAGS := --target-env=vulkan1.2 -O -Werror
SHADERS := $(sort $(wildcard shaders/*.vert shaders/*.frag shaders/*.comp))
SPIRV := $(SHADERS:shaders/%=$(BUILD)/generated/spirv/%.inc)

settings.shaders = $(GLSLC_FLAGS) $(SHADERS) $(sort $(wildcard shaders/shared/*.h))

$(BUILD)/generated/spirv/%.inc: shaders/% | check-tools
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(GLSLC) $(GLSLC_FLAGS) -mfmt=num -MD -MF $@.d $< -o $@

$(BUILD)/tools/embed_shaders: $(call objects,tools/embed_shaders.cpp src/render/shader_sources.cpp \
                                             $(wildcard src/base/*.cpp src/os/*.cpp))
	@mkdir -p $(@D)
	@$(CXX) $(LINK_FLAGS) $(LDFLAGS) $^ -ldl -lm -o $@

$(BUILD)/generated/shaders.inc: $(BUILD)/tools/embed_shaders $(SHADERS) $(wildcard shaders/*.glsl shaders/shared/*.h) \
                                $(BUILD)/settings/shaders
	@mkdir -p $(@D)
	@$< shaders '$(GLSLC_FLAGS)' $(notdir $(SHADERS)) > $@

$(BUILD)/obj/src/render/shaders.o: $(SPIRV) $(BUILD)/generated/shaders.inc

# A shader file that has been removed must not stop the build.
shaders/%.glsl: ;
-include $(wildcard $(SPIRV:=.d))
