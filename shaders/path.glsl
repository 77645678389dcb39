// Follows a ray through the scene, bounce after bounce, until it reaches the environment or its light is spent.
#ifndef PATH_GLSL
#define PATH_GLSL

#include "brdf.glsl"
#include "environment.glsl"
#include "hit.glsl"
#include "lights.glsl"

const uint MAX_PATH_STEPS = 16;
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
vec3 lift(vec3 position, vec3 normal) {
    return position + normal * (1e-5 * frame.scene_radius + 2e-6 * max3(abs(position)));
}

// A path advances one ray at a time, so that neighbouring threads whose paths differ in length all keep tracing.
struct Path {
    vec3 origin;
    vec3 direction;
    vec3 carried;
    float blur; // negative until the path has scattered
    uint steps_left;
    bool is_occlusion_only; // it ends where it would first scatter

    // Light from a punctual light that a shadow ray has yet to confirm. The shadow maps may not reach a hit.
    vec3 unconfirmed;
    vec3 to_light;

    vec3 open;    // the share of the environment that arrives straight along the first ray
    vec3 bounced; // all other radiance
};

Path start_path(vec3 origin, vec3 direction, bool is_occlusion_only) {
    return Path(origin, direction, vec3(1), -1.0, MAX_PATH_STEPS, is_occlusion_only, vec3(0), vec3(0), vec3(0),
                vec3(0));
}

bool awaits_shadow_ray(Path path) { return has_option(OPTION_LIGHTS) && max3(path.unconfirmed) > 0.0; }
bool is_finished(Path path) { return path.steps_left == 0 && !awaits_shadow_ray(path); }

// From one punctual light, picked at random.
void gather_light(inout Path path, vec3 position, vec3 normal, vec3 albedo) {
    PunctualLight light =
        PunctualLights(frame.lights).at[min(uint(random() * float(frame.light_count)), frame.light_count - 1)];
    vec3 irradiance = light_irradiance(light, position, path.to_light) * float(frame.light_count);
    vec3 radiance = path.carried * albedo * irradiance * (max(dot(normal, path.to_light), 0.0) / PI);
    if (light.cascade_count != 0)
        path.unconfirmed = radiance;
    else
        path.bounced += radiance;
}

void reflect_path(inout Path path, Hit hit, vec3 diffuse, vec3 specular) {
    mat3 basis = basis_around(hit.normal);
    vec2 u = vec2(random(), random());
    float total = max3(diffuse) + max3(specular);
    if (random() * total < max3(diffuse)) {
        path.carried *= diffuse * (total / max3(diffuse));
        path.direction = basis * cosine_sample(u);
        path.blur = BOUNCED_BLUR;
    } else {
        path.carried *= specular * (total / max(max3(specular), 1e-9));
        vec2 alpha = vec2(max(square(hit.roughness), 1e-4));
        path.direction = reflect(path.direction, basis * ggx_sample(-path.direction * basis, alpha, u));
        path.blur = max(path.blur, min(0.7 * hit.roughness + 0.05, BOUNCED_BLUR));
    }
    // A direction under the surface would scatter off it again; it comes back out instead.
    path.direction -= hit.face_normal * (2.0 * min(dot(path.direction, hit.face_normal), 0.0));

    float survival = min(max3(path.carried) / SURVIVAL, 1.0);
    path.carried /= max(survival, 1e-9);
    if (random() >= survival) path.steps_left = 0;
}

void meet_surface(inout Path path, BvhHit found) {
    Hit hit = read_hit(found, path.direction);
    vec3 position = path.origin + path.direction * found.t;
    path.origin = lift(position, -hit.face_normal);
    if (random() >= hit.coverage) return;

    // The albedo of the specular lobe, as Schlick's term blunted by roughness. What it leaves goes to the others.
    float grazing =
        schlick_weight(-dot(path.direction, hit.normal)) * square(1.0 - hit.roughness) * saturate(50.0 * max3(hit.f0));
    vec3 specular = mix(hit.f0, vec3(1), grazing);
    vec3 diffuse = hit.diffuse * (1.0 - max3(specular)), transmission = hit.transmission * (1.0 - max3(specular));
    if (!path.is_occlusion_only) path.bounced += path.carried * hit.emission;

    float passing = max3(transmission) / max(max3(transmission) + max3(diffuse) + max3(specular), 1e-9);
    if (random() < passing) {
        path.carried *= transmission / passing;
        return;
    }
    if (path.is_occlusion_only) {
        path.steps_left = 0;
        return;
    }
    path.carried /= 1.0 - passing;
    path.origin = lift(position, hit.face_normal);
    if (has_option(OPTION_LIGHTS)) gather_light(path, position, hit.normal, diffuse + specular * hit.roughness);
    reflect_path(path, hit, diffuse, specular);
}

void advance_path(inout Path path) {
    bool is_shadow_ray = awaits_shadow_ray(path);
    BvhHit found = bvh_trace(frame.tracing.cells, path.origin, is_shadow_ray ? path.to_light : path.direction, 0.0,
                             1e30, is_shadow_ray, has_option(OPTION_INSTANCED));
    if (is_shadow_ray) {
        if (found.placement == NONE) path.bounced += path.unconfirmed;
        path.unconfirmed = vec3(0);
    } else if (found.placement != NONE) {
        path.steps_left--;
        meet_surface(path, found);
    } else {
        path.steps_left = 0;
        if (path.blur < 0.0)
            path.open = path.carried;
        else
            path.bounced += path.carried * environment_specular(path.direction, path.blur);
    }
}

#endif
