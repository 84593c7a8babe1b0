// Light in water, and the scene that lies behind it.
#define_import_path welter::water_optics

#import bevy_pbr::{
    mesh_view_bindings::{lights, view},
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    pbr_functions::{apply_pbr_lighting, calculate_view},
    pbr_types::{PbrInput, pbr_input_new},
    shadows::fetch_directional_shadow,
}
#import welter::effect_view::{box_span, effect_view}
#import welter::water::{is_dry, is_orthographic, water}
#import welter::water_sky::sky_openness
#import welter::water_texture::sample_detail

// The depth and the colour of the opaque scene.
#ifdef MULTISAMPLED
@group(2) @binding(0) var opaque_depth: texture_depth_multisampled_2d;
#else
@group(2) @binding(0) var opaque_depth: texture_depth_2d;
#endif
@group(2) @binding(1) var opaque_color: texture_2d<f32>;

// Stands for no end, in metres.
const FAR: f32 = 1e5;
// A window may lie this many metres inside the shape that keeps the water out of its hull.
const WINDOW_DEPTH: f32 = 0.5;

// Gives the depth buffer's value at a pixel of the opaque scene.
fn scene_depth(pixel: vec2<f32>) -> f32 {
    return textureLoad(opaque_depth, vec2<i32>(pixel), 0);
}

// The farthest and the nearest depth in a pixel of the opaque scene.
fn scene_depths(pixel: vec2<f32>) -> vec2<f32> {
    var depths = vec2(scene_depth(pixel));
#ifdef MULTISAMPLED
    for (var sample = 1; sample < i32(textureNumSamples(opaque_depth)); sample++) {
        let depth = textureLoad(opaque_depth, vec2<i32>(pixel), sample);
        depths = vec2(min(depths.x, depth), max(depths.y, depth));
    }
#endif
    return depths;
}

fn scene_color(pixel: vec2<f32>) -> vec3<f32> {
    return textureLoad(opaque_color, vec2<i32>(pixel), 0).rgb;
}

// Gives the vector from the eye to what is drawn at a pixel and depth. The result stays precise far from the origin.
fn from_eye(pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let ndc = (2.0 * (pixel - effect_view.viewport.xy) / effect_view.viewport.zw - 1.0) * vec2(1.0, -1.0);
    let seen = view.view_from_clip * vec4(ndc, max(depth, 1e-9), 1.0);
    return (view.world_from_view * vec4(seen.xyz / seen.w, 0.0)).xyz;
}

// A world point's pixel, kept inside the viewport, and its depth.
fn to_pixel(world: vec3<f32>) -> vec3<f32> {
    let clip = view.clip_from_world * vec4(world, 1.0);
    let ndc = clip.xyz / max(clip.w, 1e-6);
    let pixel = (ndc.xy * vec2(0.5, -0.5) + 0.5) * effect_view.viewport.zw;
    return vec3(effect_view.viewport.xy + clamp(pixel, vec2(0.5), effect_view.viewport.zw - 0.5), ndc.z);
}

// Finds where a pixel's ray, which is in a dry hull at `start`, goes out into the water through something transparent. It gives
// the metres from `start`, or `FAR` if the ray meets no such window.
fn window_distance(pixel: vec2<f32>, start: vec3<f32>) -> f32 {
    let offset = start - view.world_position;
    let onward = normalize(from_eye(pixel, 0.5) - from_eye(pixel, 1.0));
    var nearest = FAR;
    for (var n = effect_view.wet_boxes.x; n < effect_view.wet_boxes.y; n++) {
        let span = box_span(effect_view.boxes[n], offset, onward);
        let exit = start + onward * (span.y + WINDOW_DEPTH);
        if span.x <= span.y && span.y > 0.0 && !is_dry(exit) {
            nearest = min(nearest, span.y);
        }
    }
    return select(FAR, nearest, nearest < dot(from_eye(pixel, scene_depths(pixel).x) - offset, onward));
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
    // Under a roof there is only the ambient light, unless the sun reaches the camera all the same.
    var daylight = sky_openness(view.world_position.xz);
    if daylight < 1.0 {
        daylight = max(daylight, sun_visibility(frag_coord.xy, view.world_position - 0.12 * normalize(view.world_from_view[2].xyz)));
    }
    let indoors = pbr.material.base_color.rgb * lights.ambient_color.rgb * view.exposure;
    return mix(indoors, apply_pbr_lighting(pbr).rgb, daylight) * exp(-0.5 * water.absorption * max(depth, 0.0));
}
