#version 460
#include "raster_large.glsl"
