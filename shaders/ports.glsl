// What every host of a program's own shader has; it defines INPUT_PORTS first. A host is drawn with only once it has
// been linked. Its ports are a buffer and its call is a store to an output, since an optimiser keeps every access to
// those, and in order. The linker makes both private, and adds the real call.
#ifndef PORTS_GLSL
#define PORTS_GLSL

#include "shared/custom.h"

layout(set = SET_CUSTOM, binding = 0) buffer Ports {
    vec4 port_frag_coord;
    uint port_front_facing;
    vec4 taken_color;
    vec2 taken_metallic_roughness;
    vec3 taken_normal;
    vec3 taken_emissive;
    INPUT_PORTS
};

layout(location = CALL_LOCATION) out uint call;

// It may discard, and derivatives mean nothing after that.
void call_guest(bool is_front) {
    port_frag_coord = gl_FragCoord;
    port_front_facing = uint(is_front);
    call = 1;
}

#endif
