# `make bench`: one table of loading times beside the peers that are installed. docs/performance.md has the method.
#
# MODEL=helmet.glb     the textured model to measure; by default DamagedHelmet if it is beside the project, else the demo
# BENCH="loading"      only these parts of the table

MODEL ?= $(firstword $(wildcard ../shared/corpus/Models/DamagedHelmet/glTF-Binary/DamagedHelmet.glb) models/demo.glb)
SCENES := $(addprefix $(BUILD)/scenes/,city.gltf scan.glb crowd.glb city-x0.1.gltf city-x10.gltf)
BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,floors parsers primitives)

.PHONY: bench bench-inputs

bench:
	@$(setup) build $(codecs) run python
	@$(MAKE) bench-inputs
	@$(PYTHON) scripts/bench.py --build $(BUILD) --model '$(MODEL)' $(BENCH)

bench-inputs: $(BUILD)/vitrine $(BENCH_PROGRAMS) $(SCENES)

# As in city-x10.gltf: the scene, and perhaps a scale.
$(BUILD)/scenes/%: scripts/make_bench_scenes.py scripts/gltf_writer.py scripts/shapes.py
	@$(PYTHON) $< $(@D) --only $(subst -x, --scale ,$(basename $*))

# A peer that is not installed is left out, and taken in when it arrives.
peer_flags = $(shell pkg-config --exists $(1) 2>/dev/null && echo -D$(2) $$(pkg-config --libs $(1)))
PEERS.parsers = $(call peer_flags,simdjson,WITH_SIMDJSON) $(call peer_flags,assimp,WITH_ASSIMP) \
                $(and $(call codec_header,tiny_gltf.h),$(call codec_header,nlohmann/json.hpp),-DWITH_TINYGLTF)
PEERS.primitives = $(call peer_flags,tbb,WITH_TBB) $(call peer_flags,absl_flat_hash_map,WITH_ABSEIL)
settings.peers = $(PEERS.parsers) $(PEERS.primitives) $(call codec_header,glm/glm.hpp)

# The peers' headers are compiled with the same optimisation as our side, and without their assertions.
$(BUILD)/obj/bench/%.o: bench/%.cpp $(BUILD)/settings/source $(BUILD)/settings/peers
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(filter-out -fno-exceptions -fno-rtti,$(SOURCE_FLAGS)) $(CXXFLAGS) -DNDEBUG $(filter -D%,$(PEERS.$*)) \
	    -MMD -MP -c $< -o $@

# Shared peers need the shared C++ library. floors has none, and can be copied to a server as the program can.
$(BUILD)/bench/%: $(BUILD)/obj/bench/%.o $(BUILD)/libvitrine.a
	@mkdir -p $(@D)
	@$(CXX) $(if $(strip $(PEERS.$*)),$(filter-out -static-%,$(LINK_FLAGS)),$(LINK_FLAGS)) $(LDFLAGS) $(linked) \
	    $(PEERS.$*) $(LIBS) -o $@

-include $(wildcard $(BUILD)/obj/bench/*.d)
