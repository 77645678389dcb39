# The cooker's identity: a hash of all that decides what a cooked model holds, which is its sources, the codecs that are
# linked in, and the compiler. Cache entries carry it, so a build never reads those of a different one.
COOKER_SOURCES := $(sort $(wildcard src/base/* src/formats/* src/asset/* shaders/shared/*))
COOKER_HEADER := $(BUILD)/generated/cooker_identity.h

# The rule always runs, since a removed file or a new codec changes no timestamp, but it leaves an equal header alone.
$(COOKER_HEADER): FORCE
	@mkdir -p $(@D)
	@hash=$$({ echo '$(CODEC_FLAGS)'; $(CXX) --version; cksum $(filter %.a,$(CODEC_LIBS)) /dev/null; \
	           cat $(COOKER_SOURCES); } | sha256sum | cut -c1-32); \
	 line="inline constexpr char COOKER_IDENTITY[] = \"$$hash\";"; \
	 [ "$$(cat $@ 2>/dev/null)" = "$$line" ] || echo "$$line" > $@

$(BUILD)/obj/src/asset/sources.o: $(COOKER_HEADER)
