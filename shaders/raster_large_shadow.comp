#version 460
#define SHADOW_MAP
#include "raster_large.glsl"
