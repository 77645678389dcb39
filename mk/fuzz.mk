# `make fuzz`: libFuzzer on each reader in turn, under ASan and UBSan. docs/architecture.md has the method.
#
# SECONDS=600             for each target
# TARGETS="gltf cache"    only these
# FUZZ_FLAGS=-fork=8      more flags for libFuzzer

SECONDS ?= 600
TARGETS ?= json cameras gltf cache ktx2 image meshopt spirv
CLANG ?= clang++

FUZZ := $(BUILD)/fuzz
FUZZ_SOURCES := $(wildcard fuzz/*.cpp)
FUZZ_TARGET_OBJECTS := $(call objects,fuzz/formats.cpp fuzz/models.cpp src/app/camera_file.cpp)

.PHONY: fuzz run-fuzzers

fuzz:
	@CLANG='$(CLANG)' $(setup) build $(codecs) fuzz
	@$(MAKE) run-fuzzers BUILD=build-fuzz$(if $(MINIMAL),-minimal) CXX='$(CLANG)' SANITIZE=address,undefined \
	    CXXFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link' LAYERS='base os jobs formats asset scene'

# A finding ends its own target's run, and the others go on.
run-fuzzers: $(FUZZ)/fuzzer $(FUZZ)/cooked.ok
	@status=0; for target in $(TARGETS); do \
	    mkdir -p $(FUZZ)/corpus/$$target $(FUZZ)/findings; \
	    dictionary=$(FUZZ)/seeds/$$target.dict; log=$(FUZZ)/$$target.log; \
	    UBSAN_OPTIONS=print_stacktrace=1 $< --target=$$target -max_total_time=$(SECONDS) -timeout=10 -max_len=16384 \
	        -print_final_stats=1 -artifact_prefix=$(FUZZ)/findings/$$target- \
	        $$([ ! -f $$dictionary ] || echo -dict=$$dictionary) $(FUZZ_FLAGS) \
	        $(FUZZ)/corpus/$$target $(FUZZ)/seeds/$$target > $$log 2>&1 && \
	        echo "$$target: nothing found. $$(grep '^Done' $$log)" || \
	        { status=1; echo "$$target: FAILED, see $$log"; grep -E '^SUMMARY|Test unit written' $$log; }; \
	done; exit $$status

$(FUZZ)/fuzzer: $(call objects,$(FUZZ_SOURCES)) $(FUZZ_TARGET_OBJECTS) $(BUILD)/libvitrine.a
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CXX) $(LINK_FLAGS) -fsanitize=fuzzer $(LDFLAGS) $(linked) $(LIBS) -o $@

$(BUILD)/obj/fuzz/%.o: fuzz/%.cpp $(BUILD)/settings/source
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(SOURCE_FLAGS) $(CXXFLAGS) $(if $(SANITIZE),,-O0) -MMD -MP -c $< -o $@

$(BUILD)/obj/fuzz/formats.o: $(addprefix $(BUILD)/generated/spirv/,custom_caster.frag.inc effect.frag.inc)

$(FUZZ)/seeds.ok: fuzz/seeds.py fuzz/seed_models.py scripts/gltf_writer.py \
                  $(wildcard fuzz/*.frag examples/*.frag tests/codecs/data/* src/formats/gltf_read*.cpp)
	@rm -rf $(FUZZ)/seeds
	@PYTHONPATH=scripts $(PYTHON) $< $(FUZZ)/seeds '$(GLSLC)' $(CODEC_FLAGS)
	@touch $@

$(FUZZ)/cooked.ok: $(FUZZ)/fuzzer $(FUZZ)/seeds.ok
	@$< --cook=$(FUZZ)/seeds/cache $(FUZZ)/seeds/gltf/*
	@touch $@

# ---- Tests -----------------------------------------------------------------------------------------------------------

$(BUILD)/tests/fuzz: $(FUZZ_TARGET_OBJECTS) $(FUZZ)/seeds.ok
$(BUILD)/obj/tests/fuzz/%.o $(BUILD)/tidy/tests/fuzz/%.ok: private TEST_FLAGS += -Ifuzz -DFUZZ_SEEDS='"$(FUZZ)/seeds"'

# The JSON tests take simdjson's opinion where it is installed. It is a shared library, and needs the shared C++ one.
settings.simdjson = $(call codec_header,simdjson.h)
$(BUILD)/obj/tests/formats/json_test.o: $(BUILD)/settings/simdjson
ifneq ($(settings.simdjson),)
$(BUILD)/obj/tests/formats/json_test.o: private TEST_FLAGS += -DWITH_SIMDJSON
$(BUILD)/tests/formats: private LIBS += -lsimdjson
$(BUILD)/tests/formats: private LINK_FLAGS := $(filter-out -static-%,$(LINK_FLAGS))
endif

-include $(wildcard $(BUILD)/obj/fuzz/*.d)
