// The bindings and functions that every lit effect can use. An effect's own bindings start at 3 in group 2.
#define_import_path welter::effect_pass

#import bevy_pbr::{
    mesh_view_bindings::view,
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    pbr_functions::main_pass_post_lighting_processing,
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
    view_transformations::depth_ndc_to_view_z,
}
#import welter::smoke_buffer::Ray

#ifdef MULTISAMPLED
@group(2) @binding(0) var depth: texture_depth_multisampled_2d;
#else
@group(2) @binding(0) var depth: texture_depth_2d;
#endif
// This sampler is trilinear, and repeats.
@group(2) @binding(2) var linear_sampler: sampler;

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// Gives the camera's right, up and back as unit vectors. Under a scaled parent its own axes are not a metre long.
fn view_axes() -> mat3x3<f32> {
    let own = view.world_from_view;
    return mat3x3(normalize(own[0].xyz), normalize(own[1].xyz), normalize(own[2].xyz));
}

// Turns a depth buffer value into metres in front of the camera.
fn linear_depth(device_depth: f32) -> f32 {
    return -depth_ndc_to_view_z(device_depth) * length(view.world_from_view[2].xyz);
}

// Gives the metres that a pixel spans at a point.
fn pixel_span(point: vec3<f32>) -> f32 {
    let clip = view.unjittered_clip_from_world * vec4(point, 1.0);
    return 2.0 * abs(clip.w) * length(view.world_from_view[1].xyz) / (view.clip_from_view[1].y * view.viewport.w);
}

// Gives how far in front of the camera the scene is, in one of a pixel's samples.
fn scene_depth(pixel: vec2<f32>, sample: i32) -> f32 {
    let inside = clamp(vec2<i32>(pixel), vec2(0), vec2<i32>(textureDimensions(depth)) - 1);
    return linear_depth(max(textureLoad(depth, inside, sample), 1e-9));
}

fn scene_samples() -> i32 {
#ifdef MULTISAMPLED
    return i32(textureNumSamples(depth));
#else
    return 1;
#endif
}

// Gives the scene's depth in a pixel's first and last samples, which lie on both sides of most edges.
fn scene_depths(pixel: vec2<f32>) -> vec2<f32> {
    return vec2(scene_depth(pixel, 0), scene_depth(pixel, scene_samples() - 1));
}

// The fade of a soft particle: from 0, where the scene hides a fragment, to 1, where the scene is this many metres behind it.
fn soft_depth_fade(position: vec4<f32>, metres: f32) -> f32 {
    return dot(saturate((scene_depths(position.xy) - linear_depth(position.z)) / metres), vec2(0.5));
}

// Gives the camera's ray through a pixel.
fn ray_through(pixel: vec2<f32>) -> Ray {
    let share = (pixel - view.viewport.xy) / view.viewport.zw;
    let near = view.view_from_clip * vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 1.0, 1.0);
    let offset = (view.world_from_view * vec4(near.xyz / near.w, 0.0)).xyz;
    if is_orthographic() {
        return Ray(view.world_position + offset, -view_axes()[2]);
    }
    return Ray(view.world_position, normalize(offset));
}

// Gives the camera's ray toward a point.
fn ray_to(point: vec3<f32>) -> Ray {
    let offset = point - view.world_position;
    let back = view_axes()[2];
    if is_orthographic() {
        return Ray(point - back * dot(offset, back), -back);
    }
    return Ray(view.world_position, offset / (length(offset) + 1e-6));
}

// Gives how far along a pixel's ray the scene is, in one of its samples.
fn sample_distance(pixel: vec2<f32>, ray: Ray, sample: i32) -> f32 {
    let back = view_axes()[2];
    return (dot(ray.origin - view.world_position, back) + scene_depth(pixel, sample)) / -dot(ray.direction, back);
}

fn scene_distance(pixel: vec2<f32>, ray: Ray) -> f32 {
    return sample_distance(pixel, ray, 0);
}

// Gives a corner of a strip of four vertices, in -1..1.
fn quad_corner(index: u32) -> vec2<f32> {
    return vec2(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
}

// Gives a corner of the rectangle that a box covers on the screen, or of the whole screen if the box is partly behind
// the camera.
fn box_screen_corner(index: u32, center: vec3<f32>, half: vec3<f32>) -> vec4<f32> {
    var low = vec2(1.0);
    var high = vec2(-1.0);
    var behind = 0u;
    for (var n = 0u; n < 8u; n++) {
        let corner = vec3(quad_corner(n & 3u), f32(n >> 2u) * 2.0 - 1.0);
        let clip = view.unjittered_clip_from_world * vec4(center + half * corner, 1.0);
        behind += u32(clip.w < 1e-3);
        low = min(low, clip.xy / max(clip.w, 1e-3));
        high = max(high, clip.xy / max(clip.w, 1e-3));
    }
    let corner = quad_corner(index);
    let tight = clamp(select(low, high, corner > vec2(0.0)), vec2(-1.0), vec2(1.0));
    return vec4(select(corner * f32(behind < 8u), tight, behind == 0u), 0.5, 1.0);
}

// Describes a matt point in the air, for Bevy to light.
fn matte_pbr_input(position: vec4<f32>, world: vec3<f32>, normal: vec3<f32>, color: vec3<f32>) -> PbrInput {
    var pbr = pbr_input_new();
    pbr.frag_coord = position;
    pbr.world_position = vec4(world, 1.0);
    pbr.is_orthographic = is_orthographic();
    pbr.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    pbr.material.flags |= STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.world_normal = vec3(0.0, 1.0, 0.0);
    pbr.N = normal;
    // A cosine that rounds to over 1 would make Bevy's lighting NaN.
    pbr.V = 0.999 * normal;
    pbr.material.base_color = vec4(color, 1.0);
    pbr.material.perceptual_roughness = 1.0;
    pbr.material.reflectance = vec3(0.0);
    return pbr;
}

// Applies the camera's distance fog to a colour, and its tone mapping if it has no HDR.
fn apply_fog_and_tonemapping(pixel: vec2<f32>, world: vec3<f32>, color: vec3<f32>) -> vec3<f32> {
    let pbr = matte_pbr_input(vec4(pixel, 0.5, 1.0), world, vec3(0.0, 1.0, 0.0), color);
    return main_pass_post_lighting_processing(pbr, vec4(color, 1.0)).rgb;
}

// Gives smooth noise in 0..1, with one bump in each unit square.
fn value_noise(point: vec2<f32>) -> f32 {
    let cell = bitcast<vec2<u32>>(vec2<i32>(floor(point)));
    var bits = ((cell.x + vec4(0u, 1u, 0u, 1u)) * 0x9e3779b9u) ^ ((cell.y + vec4(0u, 0u, 1u, 1u)) * 0x85ebca6bu);
    bits = (bits ^ (bits >> vec4(15u))) * 0xc2b2ae35u;
    let corners = vec4<f32>(bits >> vec4(16u)) / 65535.0;
    let blend = smoothstep(vec2(0.0), vec2(1.0), fract(point));
    let rows = mix(corners.xz, corners.yw, blend.x);
    return mix(rows.x, rows.y, blend.y);
}
