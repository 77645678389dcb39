# Optional codecs. Each one that is found is linked statically, so that the binary runs where they are not installed.
# VT_HAS_<NAME> is always defined, as 0 or 1. MINIMAL=1 leaves all of them out, and WITHOUT="DRACO WEBP" those named.
CODEC_FLAGS :=
CODEC_LIBS :=

CODEC_INCLUDE_DIRS := $(shell $(CXX) $(CXXFLAGS) -xc++ -E -v /dev/null 2>&1 | sed -n 's|^ \(/[^ ]*\)$$|\1|p')
codec_header = $(wildcard $(addsuffix /$(1),$(CODEC_INCLUDE_DIRS)))
codec_archive = $(abspath $(filter /%,$(shell $(CXX) -print-file-name=$(1))))
codec_wanted = $(if $(MINIMAL),,$(filter-out $(WITHOUT),$(1)))

# Arguments: the name, a header, and the archives that would serve, the smallest first.
define find_codec
$(1)_ARCHIVE := $$(and $$(call codec_wanted,$(1)),$$(call codec_header,$(2)),$$(firstword \
                $$(foreach name,$(3),$$(call codec_archive,$$(name)))))
CODEC_FLAGS += -DVT_HAS_$(1)=$$(if $$($(1)_ARCHIVE),1,0)
CODEC_LIBS += $$($(1)_ARCHIVE)
endef

$(eval $(call find_codec,DRACO,draco/compression/decode.h,libdraco.a))
$(eval $(call find_codec,WEBP,webp/decode.h,libwebpdecoder.a libwebp.a))
$(eval $(call find_codec,ZSTD,zstd.h,libzstd.a))
$(eval $(call find_codec,LIBDEFLATE,libdeflate.h,libdeflate.a))
$(eval $(call find_codec,LIBJPEG,jpeglib.h,libjpeg.a))

# Draco reports a failed allocation by throwing, and its wrapper is the one place that catches.
$(BUILD)/obj/src/formats/draco.o: private SOURCE_FLAGS += -fexceptions
