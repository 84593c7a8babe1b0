// The bindings and functions that every lit effect can use. An effect's own bindings start at 6 in group 2.
#define_import_path welter::effect_pass

#import bevy_pbr::{
    mesh_view_bindings::view,
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    pbr_functions::main_pass_post_lighting_processing,
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
}
#import welter::effect_view::{ENDLESS, effect_view, nearest_box}
#import welter::walls::Ray

// The scene's depth with its waters, and as it was before they were drawn.
#ifdef MULTISAMPLED
@group(2) @binding(0) var depth: texture_depth_multisampled_2d;
@group(2) @binding(4) var opaque_depth: texture_depth_multisampled_2d;
#else
@group(2) @binding(0) var depth: texture_depth_2d;
@group(2) @binding(4) var opaque_depth: texture_depth_2d;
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

// Gives the metres that a pixel spans at a point.
fn pixel_span(point: vec3<f32>) -> f32 {
    let clip = view.unjittered_clip_from_world * vec4(point, 1.0);
    return 2.0 * abs(clip.w) * length(view.world_from_view[1].xyz) / (view.clip_from_view[1].y * effect_view.viewport.w);
}

fn scene_samples() -> i32 {
#ifdef MULTISAMPLED
    return i32(textureNumSamples(depth));
#else
    return 1;
#endif
}

// Gives the camera's ray through a pixel.
fn ray_through(pixel: vec2<f32>) -> Ray {
    let ndc = (2.0 * (pixel - effect_view.viewport.xy) / effect_view.viewport.zw - 1.0) * vec2(1.0, -1.0);
    if is_orthographic() {
        let near = view.view_from_clip * vec4(ndc, 1.0, 1.0);
        return Ray(view.world_position + (view.world_from_view * vec4(near.xyz / near.w, 0.0)).xyz, -view_axes()[2]);
    }
    // The near plane is not used here, because a mirror's is slanted.
    let slope = (ndc + view.clip_from_view[2].xy) / vec2(view.clip_from_view[0].x, view.clip_from_view[1].y);
    return Ray(view.world_position, normalize((view.world_from_view * vec4(slope, -1.0, 0.0)).xyz));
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

// Turns a value of the depth buffer into a distance along a ray. Clip Z and W are linear along it, under any projection.
fn depth_distance(value: f32, ray: Ray) -> f32 {
    let offset = view.view_from_world * vec4(ray.origin - view.world_position, 0.0);
    let start = (view.clip_from_view * vec4(offset.xyz, 1.0)).zw;
    let step = (view.clip_from_view * (view.view_from_world * vec4(ray.direction, 0.0))).zw;
    let along = (value * start.y - start.x) / (step.x - value * step.y);
    return select(ENDLESS, along, value > 0.0 && along > -1e-2 && along < ENDLESS);
}

fn texel_of(pixel: vec2<f32>) -> vec2<i32> {
    return clamp(vec2<i32>(pixel), vec2(0), vec2<i32>(textureDimensions(depth)) - 1);
}

// Gives how far along a pixel's ray the scene or its water is, in one of its samples.
fn sample_distance(pixel: vec2<f32>, ray: Ray, sample: i32) -> f32 {
    return depth_distance(textureLoad(depth, texel_of(pixel), sample), ray);
}

fn scene_distance(pixel: vec2<f32>, ray: Ray) -> f32 {
    return sample_distance(pixel, ray, 0);
}

// Gives the same for what lies behind any water.
fn opaque_distance(pixel: vec2<f32>, ray: Ray, sample: i32) -> f32 {
    return depth_distance(textureLoad(opaque_depth, texel_of(pixel), sample), ray);
}

// Gives the distance to the surface of the water that a pixel shows. It is `ENDLESS` if there is none.
fn water_distance(pixel: vec2<f32>, ray: Ray) -> f32 {
    let value = textureLoad(depth, texel_of(pixel), 0);
    return select(ENDLESS, depth_distance(value, ray), value > textureLoad(opaque_depth, texel_of(pixel), 0));
}

// Whether a ray crosses the camera's near plane under water.
fn starts_submerged(ray: Ray) -> bool {
    let start = ray.origin - view.world_position + ray.direction * depth_distance(1.0, ray);
    return dot(effect_view.media.lens_surface, vec4(start, 1.0)) < 0.0;
}

// Gives how far an effect can be seen along a ray. Water hides what is under it unless the effect `dives`.
fn hiding_distance(pixel: vec2<f32>, ray: Ray, sample: i32, dives: bool) -> f32 {
    if dives || starts_submerged(ray) {
        return opaque_distance(pixel, ray, sample);
    }
    return sample_distance(pixel, ray, sample);
}

// Gives the stretch of a ray that is drawn now: behind this layer's transparent things, and in front of the earlier layers'.
fn layer_span(ray: Ray) -> vec2<f32> {
    let own = effect_view.own_boxes;
    let start = ray.origin - view.world_position;
    let near = select(nearest_box(own, start, ray.direction), 0.0, own.x == own.y);
    return vec2(near, nearest_box(vec2(0u, own.x), start, ray.direction));
}

// Gives the stretch of a pixel's ray in which a volume is drawn now, which is never under water. It is empty if its start is not
// the lesser.
fn visible_span(pixel: vec2<f32>, ray: Ray) -> vec2<f32> {
    let layer = layer_span(ray);
    let start = select(depth_distance(1.0, ray), water_distance(pixel, ray), starts_submerged(ray));
    let span = vec2(max(layer.x, start), min(layer.y, hiding_distance(pixel, ray, 0, false)));
    let rise = select(ray.direction.y, 1e-6, abs(ray.direction.y) < 1e-6);
    let cutoff = (effect_view.media.cutoff - ray.origin.y) / rise;
    return select(vec2(max(span.x, cutoff), span.y), vec2(span.x, min(span.y, cutoff)), rise > 0.0);
}

// The fade of a soft particle: from 0, where the scene hides a fragment, to 1, where the scene is this many metres behind it.
// It is also 0 for a fragment that belongs to another layer, or is above the cutoff.
fn soft_depth_fade(pixel: vec2<f32>, world: vec3<f32>, metres: f32, dives: bool) -> f32 {
    let ray = ray_through(pixel);
    let along = dot(world - ray.origin, ray.direction);
    let layer = layer_span(ray);
    // A pixel's first and last samples lie on both sides of most edges.
    let scene = vec2(hiding_distance(pixel, ray, 0, dives), hiding_distance(pixel, ray, scene_samples() - 1, dives));
    let is_drawn = along > layer.x && along <= layer.y && world.y <= effect_view.media.cutoff;
    return dot(saturate((scene - along) / metres), vec2(0.5)) * f32(is_drawn);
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
