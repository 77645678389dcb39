// For compute shaders that run over a list.
#ifndef LISTS_GLSL
#define LISTS_GLSL

#include "common.glsl"

layout(local_size_x = GROUP) in;

uint list_group() { return gl_WorkGroupID.y * GROUPS_PER_ROW + gl_WorkGroupID.x; }
uint list_index() { return list_group() * GROUP + gl_LocalInvocationIndex; }

#endif
