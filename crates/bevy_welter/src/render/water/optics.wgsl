// Light in water, and the scene that lies behind it.
#define_import_path welter::water_optics

#import bevy_pbr::{
    mesh_view_bindings::{depth_prepass_texture, lights, view, view_transmission_texture},
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    pbr_functions::{apply_pbr_lighting, calculate_view},
    pbr_types::{PbrInput, pbr_input_new},
    shadows::fetch_directional_shadow,
}
#import welter::water::{is_orthographic, water}
#import welter::water_texture::sample_detail

// Stands for no end, in metres.
const FAR: f32 = 1e5;

fn scene_depth(pixel: vec2<f32>) -> f32 {
#ifdef DEPTH_PREPASS
    return textureLoad(depth_prepass_texture, vec2<i32>(pixel), 0);
#else
    return 0.0;
#endif
}

// The farthest and the nearest depth in a pixel of the opaque scene.
fn scene_depths(pixel: vec2<f32>) -> vec2<f32> {
    var depths = vec2(scene_depth(pixel));
#ifdef DEPTH_PREPASS
#ifdef MULTISAMPLED
    for (var sample = 1; sample < i32(textureNumSamples(depth_prepass_texture)); sample++) {
        let depth = textureLoad(depth_prepass_texture, vec2<i32>(pixel), sample);
        depths = vec2(min(depths.x, depth), max(depths.y, depth));
    }
#endif
#endif
    return depths;
}

fn scene_color(pixel: vec2<f32>) -> vec3<f32> {
    return textureLoad(view_transmission_texture, vec2<i32>(pixel), 0).rgb;
}

// Gives the vector from the eye to what is drawn at a pixel and depth. The result stays precise far from the origin.
fn from_eye(pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let ndc = (2.0 * (pixel - view.viewport.xy) / view.viewport.zw - 1.0) * vec2(1.0, -1.0);
    let seen = view.view_from_clip * vec4(ndc, max(depth, 1e-9), 1.0);
    return (view.world_from_view * vec4(seen.xyz / seen.w, 0.0)).xyz;
}

// A world point's pixel, kept inside the viewport, and its depth.
fn to_pixel(world: vec3<f32>) -> vec3<f32> {
    let clip = view.clip_from_world * vec4(world, 1.0);
    let ndc = clip.xyz / max(clip.w, 1e-6);
    let pixel = (ndc.xy * vec2(0.5, -0.5) + 0.5) * view.viewport.zw;
    return vec3(view.viewport.xy + clamp(pixel, vec2(0.5), view.viewport.zw - 0.5), ndc.z);
}

fn pbr_input_at(frag_coord: vec4<f32>, world: vec3<f32>) -> PbrInput {
    var pbr = pbr_input_new();
    pbr.frag_coord = frag_coord;
    pbr.world_position = vec4(world, 1.0);
    pbr.is_orthographic = is_orthographic();
    pbr.V = calculate_view(pbr.world_position, pbr.is_orthographic);
    pbr.world_normal = vec3(0.0, 1.0, 0.0);
    pbr.N = pbr.world_normal;
    return pbr;
}

// The share of the first directional light that reaches a point.
fn sun_visibility(frag_coord: vec2<f32>, world: vec3<f32>) -> f32 {
    if lights.n_directional_lights == 0u {
        return 0.0;
    }
    if (lights.directional_lights[0].flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) == 0u {
        return 1.0;
    }
    let point = vec4(world, 1.0);
    return fetch_directional_shadow(0u, point, vec3(0.0, 1.0, 0.0), (view.view_from_world * point).z, frag_coord);
}

// A plain daylight sky as bright as the scene's lights, for a camera with no environment map.
fn plain_sky(direction: vec3<f32>) -> vec3<f32> {
    var light = lights.ambient_color.rgb;
    for (var index = 0u; index < lights.n_directional_lights; index++) {
        let sun = lights.directional_lights[index];
        light += 0.16 * sun.color.rgb * sqrt(saturate(sun.direction_to_light.y));
    }
    return light * view.exposure * mix(vec3(0.8, 0.92, 1.0), vec3(0.22, 0.42, 0.85), sqrt(saturate(direction.y)));
}

// What to scale the colour of the bed by, `depth` under the surface: light fades on its way down, and the
// waves gather it into caustics. `spacing` is the metres that a pixel spans there.
fn bed_light(frag_coord: vec2<f32>, bed: vec3<f32>, depth: f32, spacing: f32) -> vec3<f32> {
    let fading = exp(-water.absorption * max(depth, 0.0));
    let sun = lights.directional_lights[0].direction_to_light;
    let strength = water.caustics * smoothstep(0.03, 0.7, depth) * exp(-0.16 * depth - 3.0 * spacing) * sqrt(saturate(sun.y));
    if strength * max(fading.g, fading.r) < 0.01 {
        return fading;
    }
    // Where this light came through the surface.
    let spot = bed.xz + 0.75 * sun.xz * depth;
    let pixel = mat2x2(spacing, 0.0, 0.0, spacing);
    let first = sample_detail(1u, spot, pixel, vec2(190.0, 70.0), vec2(41.0, 23.0)).z;
    let second = sample_detail(1u, spot, pixel, vec2(-90.0, 150.0), vec2(-37.0, 31.0)).w;
    // Each has a mean of a fifth.
    let gathered = 1.4 * (first + second) + 11.0 * first * second;
    return fading * mix(1.0, gathered, min(0.42 * strength, 1.0) * sun_visibility(frag_coord, bed));
}

// The colour of endless water, seen along `direction` from `depth` under the surface.
fn underwater_color(frag_coord: vec4<f32>, direction: vec3<f32>, depth: f32) -> vec3<f32> {
    // Far overhead only the sun and the sky shine.
    var pbr = pbr_input_at(frag_coord, view.world_position + vec3(0.0, FAR, 0.0));
    // A cosine that rounds to over 1 would make Bevy's lighting NaN.
    pbr.V = 0.999 * pbr.N;
    pbr.material.reflectance = vec3(0.0);
    pbr.material.perceptual_roughness = 1.0;
    let shallows = 0.06 * exp(-water.absorption / max(water.absorption.g, 1e-4));
    let upward = 0.5 + 0.5 * direction.y;
    pbr.material.base_color = vec4(water.color * (0.7 + 1.6 * upward) + 4.0 * shallows * upward * upward, 1.0);
    return apply_pbr_lighting(pbr).rgb * exp(-0.5 * water.absorption * max(depth, 0.0));
}
