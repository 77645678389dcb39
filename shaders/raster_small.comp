#version 460
#include "raster_small.glsl"
