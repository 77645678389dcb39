# Optional codecs. Each one that is found is linked statically and announced to the code as VT_HAS_<NAME>=1.
CODEC_FLAGS :=
CODEC_LIBS :=
