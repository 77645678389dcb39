# `make build/bench/primitives`: the pool, the map and the math beside oneTBB, Abseil and GLM (Debian's libtbb-dev,
# libabsl-dev and libglm-dev). A peer that is not installed is left out.

peer_flags = $(shell pkg-config --exists $(1) && echo -D$(2) $$(pkg-config --libs $(1)))
PRIMITIVES_SOURCES := $(wildcard src/base/*.cpp src/os/*.cpp src/jobs/*.cpp)

# The peers are compiled in the same file and with the same optimisation as our side, and without their assertions.
$(BUILD)/bench/primitives: bench/primitives.cpp $(call objects,$(PRIMITIVES_SOURCES)) \
                           $(wildcard src/base/*.h src/os/*.h src/jobs/*.h)
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(filter-out -fno-exceptions -fno-rtti,$(SOURCE_FLAGS)) $(CXXFLAGS) -DNDEBUG $< $(filter %.o,$^) \
	    $(call peer_flags,tbb,WITH_TBB) $(call peer_flags,absl_flat_hash_map,WITH_ABSEIL) -ldl -o $@

$(BUILD)/bench/floors: bench/floors.cpp $(BUILD)/libvitrine.a
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(SOURCE_FLAGS) $(CXXFLAGS) $(LINK_FLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
