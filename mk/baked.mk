# The constants of src/render/baked.cpp, printed by a small program that is made of the code which computes them.
BAKE_SOURCES := $(wildcard src/base/*.cpp src/os/*.cpp src/jobs/*.cpp src/formats/*.cpp src/asset/environment*.cpp) \
                src/asset/cache.cpp src/render/lobe_tables.cpp

$(BUILD)/tools/bake: tools/bake.cpp $(call objects,$(BAKE_SOURCES))
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(SOURCE_FLAGS) $(CXXFLAGS) $(LINK_FLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/generated/baked.inc: $(BUILD)/tools/bake
	@mkdir -p $(@D)
	@$< > $@

$(BUILD)/obj/src/render/baked.o: $(BUILD)/generated/baked.inc
