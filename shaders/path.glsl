// Follows a ray through the scene, bounce after bounce, until it reaches the environment or its light is spent.
#ifndef PATH_GLSL
#define PATH_GLSL

#include "brdf.glsl"
#include "environment.glsl"
#include "hit.glsl"
#include "lights.glsl"

const uint MAX_PATH_STEPS = 12;
const float SURVIVAL = 0.25;     // a path that carries less than this is ended by chance, and the rest make up for it
const float BOUNCED_BLUR = 0.45; // the roughness through which a diffuse bounce sees the environment: no fireflies

uint random_state;

// PCG (O'Neill 2014).
float random() {
    random_state = random_state * 747796405u + 2891336453u;
    uint word = ((random_state >> ((random_state >> 28) + 4u)) ^ random_state) * 277803737u;
    return float((word >> 22 ^ word) >> 8) * (1.0 / 16777216.0);
}

vec3 cosine_sample(vec2 u) {
    float angle = 2.0 * PI * u.x;
    return vec3(sqrt(u.y) * vec2(cos(angle), sin(angle)), sqrt(1.0 - u.y));
}

// Clears the rounding of both the position and the triangles around it.
vec3 lift(vec3 position, vec3 normal) { return position + normal * (1e-5 * frame.scene_radius + 2e-6 * max3(abs(position))); }

BvhHit trace_ray(vec3 origin, vec3 direction, bool any_hit) {
    return bvh_trace(frame.tracing.cells, origin, direction, 0.0, 1e30, any_hit, has_option(OPTION_INSTANCED));
}

// From one punctual light, picked at random. The shadow maps may not reach here, so a ray stands in for them.
vec3 sampled_irradiance(vec3 position, Hit hit) {
    if (!has_option(OPTION_LIGHTS)) return vec3(0);
    PunctualLight light = PunctualLights(frame.lights).at[min(uint(random() * float(frame.light_count)), frame.light_count - 1)];
    vec3 to_light;
    vec3 irradiance = light_irradiance(light, position, to_light);
    float cosine = dot(hit.normal, to_light);
    if (cosine <= 0.0) return vec3(0);
    if (light.cascade_count != 0 && trace_ray(lift(position, hit.face_normal), to_light, true).placement != NONE) return vec3(0);
    return irradiance * (cosine * float(frame.light_count));
}

struct PathEnd {
    vec3 open;    // the share of the environment that arrives straight along the first ray
    vec3 bounced; // all other radiance
};

// `is_occlusion_only` ends the path where it would first scatter.
PathEnd follow_path(vec3 origin, vec3 direction, bool is_occlusion_only) {
    PathEnd end = PathEnd(vec3(0), vec3(0));
    vec3 carried = vec3(1);
    float blur = -1.0; // until the path has scattered
    for (uint step = 0; step < MAX_PATH_STEPS; step++) {
        BvhHit found = trace_ray(origin, direction, false);
        if (found.placement == NONE) break;
        Hit hit = read_hit(found, direction);
        vec3 position = origin + direction * found.t;
        origin = lift(position, -hit.face_normal);
        if (random() >= hit.coverage) continue;

        // The albedo of the specular lobe, as Schlick's term blunted by roughness. What it leaves goes to the others.
        float cos_view = saturate(-dot(direction, hit.normal));
        float grazing = schlick_weight(cos_view) * square(1.0 - hit.roughness) * saturate(50.0 * max3(hit.f0));
        vec3 specular = mix(hit.f0, vec3(1), grazing);
        float passed = 1.0 - max3(specular);
        vec3 diffuse = hit.diffuse * passed, transmission = hit.transmission * passed;
        if (!is_occlusion_only) {
            vec3 matte = diffuse + specular * hit.roughness;
            end.bounced += carried * (hit.emission + matte * sampled_irradiance(position, hit) / PI);
        }

        vec3 chances = vec3(max3(transmission), max3(diffuse), max3(specular));
        float total = chances.x + chances.y + chances.z, pick = random() * total;
        if (total <= 0.0) return end;
        if (pick < chances.x) {
            carried *= transmission * (total / chances.x);
            continue;
        }
        if (is_occlusion_only) return end;
        mat3 basis = basis_around(hit.normal);
        vec2 u = vec2(random(), random());
        if (pick < chances.x + chances.y) {
            carried *= diffuse * (total / chances.y);
            direction = basis * cosine_sample(u);
            blur = BOUNCED_BLUR;
        } else {
            carried *= specular * (total / max(chances.z, 1e-9));
            vec2 alpha = vec2(max(square(hit.roughness), 1e-4));
            direction = reflect(direction, basis * ggx_sample(-direction * basis, alpha, u));
            blur = max(blur, min(0.7 * hit.roughness + 0.05, BOUNCED_BLUR));
        }
        // A direction under the surface would scatter again off it; it comes back out instead.
        direction -= hit.face_normal * (2.0 * min(dot(direction, hit.face_normal), 0.0));
        origin = lift(position, hit.face_normal);

        float survival = min(max3(carried) / SURVIVAL, 1.0);
        if (random() >= survival) return end;
        carried /= survival;
        if (step + 1 == MAX_PATH_STEPS) return end;
    }
    if (blur < 0.0)
        end.open = carried;
    else
        end.bounced += carried * environment_specular(direction, blur);
    return end;
}

#endif
