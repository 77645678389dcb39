// Where a program's own shader meets ours. include/vitrine/material.h has the side that programs see.
#ifndef VT_SHARED_CUSTOM_H
#define VT_SHARED_CUSTOM_H

#include "types.h"

SHARED_BEGIN

SHARED_CONST uint SET_CUSTOM = 3; // the program's set 0, but for an effect's picture and depth

SHARED_CONST uint CUSTOM_PARAMETERS = 0;
SHARED_CONST uint CUSTOM_STORAGE = 1;
SHARED_CONST uint CUSTOM_TEXTURES = 2;
SHARED_CONST uint CUSTOM_TEXTURE_COUNT = 4;
SHARED_CONST uint CUSTOM_PICTURE = 6; // these two become the first of SET_TEXTURES, since lavapipe has 32 samplers
SHARED_CONST uint CUSTOM_DEPTH = 7;

// The members of the block in ports.glsl.
SHARED_CONST uint PORT_FRAG_COORD = 0;
SHARED_CONST uint PORT_FRONT_FACING = 1;
SHARED_CONST uint PORT_OUTPUTS = 2; // these two plus the program's location
SHARED_CONST uint PORT_INPUTS = 6;
SHARED_CONST uint PORT_COUNT = 16;

SHARED_CONST uint CALL_LOCATION = 7;

SHARED_END

#endif
