// Darkens what the rain has wetted, and gives it a gloss. Level ground gets puddles, with rings on them.

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::apply_pbr_lighting}
#import welter::effect_pass::{apply_fog_and_tonemapping, matte_pbr_input, pixel_span, ray_through, sample_distance, scene_samples, value_noise}
#import welter::rain::{openness, rain}
#import welter::rain_rings::rain_rings

// Nothing is wet from this many metres on, where a mesh may stand for the sky.
const FARTHEST: f32 = 900.0;
// A soaked surface loses this share of its light, and one under a puddle this share.
const DARKENING: vec2<f32> = vec2(0.45, 0.6);

fn scene_offset(pixel: vec2<f32>) -> vec3<f32> {
    let ray = ray_through(pixel);
    return ray.origin - view.world_position + ray.direction * min(sample_distance(pixel, ray, 0), 1e5);
}

// Gives the step to the next pixel's point, from the side that is on the same surface.
fn tangent(pixel: vec2<f32>, own: vec3<f32>, step: vec2<f32>) -> vec3<f32> {
    let ahead = scene_offset(pixel + step) - own;
    let behind = own - scene_offset(pixel - step);
    return select(behind, ahead, dot(ahead, ahead) < dot(behind, behind));
}

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let ray = ray_through(position.xy);
    let offset = scene_offset(position.xy);
    let world = view.world_position + offset;
    let along = distance(world, ray.origin);
    if along > FARTHEST * rain.scale {
        discard;
    }
    let across = tangent(position.xy, offset, vec2(1.0, 0.0));
    let down = tangent(position.xy, offset, vec2(0.0, 1.0));
    let facing = normalize(cross(down, across) + 1e-12);
    let normal = select(facing, -facing, dot(facing, ray.direction) > 0.0);

    // An upright face is wetted in runs, and by as much as the rain slants against it.
    let place = world.xz + rain.anchor;
    let runs = value_noise(vec2(7.0 * (place.x + place.y), 0.6 * world.y));
    let struck = smoothstep(-0.25, 0.3, -dot(normal, normalize(rain.velocity)) + 0.25 * (runs - 0.5) * length(normal.xz));
    let patches = 0.65 * value_noise(0.55 * place) + 0.35 * value_noise(2.1 * place);
    // Ground that is half wet is so in patches.
    let soaked = saturate(rain.wetness * (1.0 + 1.2 * (patches - 0.5) * saturate(1.0 - rain.wetness))) * max(rain.wetness, 1.0);
    // A pixel on an edge against the sky is only partly this surface.
    let share = 0.5 + 0.5 * f32(sample_distance(position.xy, ray, scene_samples() - 1) < 2.0 * along);
    let wet = soaked * struck * share * openness(world, normal) * saturate(4.0 - 4.0 * along / (FARTHEST * rain.scale));
    if wet < 0.004 {
        discard;
    }

    let level = smoothstep(0.985, 0.999, normal.y);
    let puddle = level * smoothstep(0.0, 0.08, patches + 0.3 * saturate(rain.wetness) - 0.96);
    let spacing = max(sqrt(length(cross(across, down))), pixel_span(world));
    let slope = rain_rings(place, rain.seconds, rain.heaviness, spacing).xy * puddle + 0.12 * (vec2(value_noise(9.0 * place), value_noise(9.0 * place + 40.0)) - 0.5) * (1.0 - puddle);
    let film = normalize(mix(normal, vec3(0.0, 1.0, 0.0), level) - vec3(slope.x, 0.0, slope.y));
    var pbr = matte_pbr_input(position, world, film, vec3(0.0));
    pbr.world_normal = normal;
    pbr.V = -ray.direction;
    pbr.material.perceptual_roughness = mix(0.42, 0.16, puddle);
    // Water reflects 2% head on. Bevy's reflectance is sqrt(F0 / 0.16).
    pbr.material.reflectance = vec3(0.354);
    // The normals of fine things such as grass cannot be told from the depth, so only what faces up has a gloss.
    let gloss = min(apply_pbr_lighting(pbr).rgb, vec3(3.0)) * smoothstep(0.3, 0.8, normal.y) * mix(0.35, 1.0, puddle);
    let dark = mix(DARKENING.x, DARKENING.y, puddle);
    return vec4(apply_fog_and_tonemapping(position.xy, world, gloss / dark), 1.0) * min(dark * wet, 0.85);
}
