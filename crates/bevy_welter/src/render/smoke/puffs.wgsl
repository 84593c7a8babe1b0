// A quad around each puff. A pixel's opacity comes from the smoke between the camera and the scene, so a puff
// meets the ground softly and the camera can stand in it. With `MIRRORED` the quad is around its reflection in water. With
// `LAYERS` the layers under ceilings are drawn too.

#import bevy_pbr::mesh_view_bindings::view
#import welter::smoke_buffer::{is_layer, sphere_chord, smoke_data, glow_at, puff_optical_depth}
#import welter::effect_pass::{box_screen_corner, is_orthographic, linear_sampler, quad_corner, ray_through, ray_to, visible_span}
#import welter::effect_view::ENDLESS
#import welter::media::{mirror_at, mirror_image, mirror_strength, through_media}
#import welter::smoke_constants::{BULGE, PUFFS_PER_ROW}
#import welter::smoke_layers::shade_layer
#import welter::smoke_shading::{firelight, pixel_of}

@group(2) @binding(6) var billows: texture_3d<f32>;
@group(2) @binding(7) var light: texture_2d<f32>;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) index: u32,
    @location(1) @interpolate(flat) shade: vec3<f32>,
    @location(2) @interpolate(flat) lit: vec3<f32>,
    // The fires' glow at its middle, and how that changes over one radius along each axis.
    @location(3) @interpolate(flat) glow: vec4<f32>,
}

// Gives the share of a puff that this draw shows. A grid's share is not mirrored by the grid, so it is here.
fn own_share(index: u32) -> f32 {
#ifdef MIRRORED
    return 1.0;
#else
    return smoke_data.puffs[index].share;
#endif
}

@vertex
fn vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) index: u32) -> Quad {
    let center = smoke_data.puffs[index].position;
    let radius = smoke_data.puffs[index].radius;
    if is_layer(index) {
        var quad = Quad(vec4(0.0, 0.0, -1.0, 1.0), index, vec3(0.0), vec3(0.0), vec4(0.0));
#ifdef LAYERS
        quad.position = box_screen_corner(number, center, smoke_data.puffs[index].half_size);
#endif
        return quad;
    }
    let corner = quad_corner(number);
#ifdef MIRRORED
    let image = mirror_image(center, center);
#else
    let image = center;
#endif
    let view_ray = ray_to(image);
    let near = select(BULGE * radius / (distance(view_ray.origin, image) + 1e-6), 0.0, is_orthographic());
    let side = normalize(cross(view_ray.direction, view.world_from_view[1].xyz) + 1e-4 * view.world_from_view[0].xyz);
    let offset = (side * corner.x + cross(side, view_ray.direction) * corner.y) * BULGE * radius / sqrt(max(1.0 - near * near, 0.01));
    let clip = view.unjittered_clip_from_world * vec4(image + offset, 1.0);
    var position = select(vec4(clip.xy, 0.5 * clip.w, clip.w), vec4(corner, 0.5, 1.0), near > 0.95);
    position = select(position, vec4(0.0, 0.0, -1.0, 1.0), own_share(index) <= 0.0);

    let texel = vec2(2u * (index % PUFFS_PER_ROW), index / PUFFS_PER_ROW);
    let step = vec2(0.4 * radius, 0.0);
    let glow = glow_at(center);
    let slope = vec3(glow_at(center + step.xyy), glow_at(center + step.yxy), glow_at(center + step.yyx)) / (glow + 1e-6);
    return Quad(
        position, index, textureLoad(light, texel, 0).rgb, textureLoad(light, texel + vec2(1u, 0u), 0).rgb,
        vec4(log2(clamp(slope, vec3(0.5), vec3(2.0))) / 0.4, glow),
    );
}

fn billow(place: vec3<f32>) -> f32 {
    return textureSampleLevel(billows, linear_sampler, place, 0.0).x;
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4<f32> {
    let center = smoke_data.puffs[quad.index].position;
    let radius = smoke_data.puffs[quad.index].radius;
    let pixel = pixel_of(quad.position.xy);
#ifdef LAYERS
    if is_layer(quad.index) {
        return shade_layer(quad.index, pixel, billows);
    }
#endif
#ifdef MIRRORED
    let mirror = mirror_at(pixel, center);
    let ray = mirror.ray;
    let span = vec2(mirror.distance, ENDLESS);
#else
    let ray = ray_through(pixel);
    let span = visible_span(pixel, ray);
#endif
    let outer = sphere_chord(ray, center, BULGE * radius);
    if outer.y <= 0.0 || max(span.x, outer.x - sqrt(outer.y)) >= min(span.y, outer.x + sqrt(outer.y)) {
        discard;
    }

    // The flipbook is read on the puff's near side. It grows with the puff, and rolls upward as that ages.
    let front = max(outer.x - 0.45 * sqrt(outer.y), 0.35 * (outer.x + sqrt(outer.y)) * f32(outer.x < sqrt(outer.y)));
    let world = ray.origin + ray.direction * clamp(front, span.x, span.y);
    let inside = (world - center) / radius;
    let seed = smoke_data.puffs[quad.index].seed;
    let played = 0.085 * sqrt(4.0 * smoke_data.puffs[quad.index].age + 1.0);
    let place = 0.26 * inside + seed * vec3(7.0, 13.0, 29.0) + played * vec3(0.4 - seed, -0.8, 0.5);
    let bump = billow(place);
    let through = puff_optical_depth(quad.index, radius * mix(0.55, BULGE, smoothstep(0.15, 0.85, bump)), ray, span);
    // Thin smoke is in wisps. No gap between billows goes deep, for smoke must hide what the rules say that it hides.
    let wisps = mix(1.0, 2.2 * smoothstep(0.3, 0.75, 0.5 * (bump + billow(1.9 * place.zxy))), 0.9 / (1.0 + through));
    let least = 0.72 * puff_optical_depth(quad.index, radius, ray, span);
    var alpha = 1.0 - exp(-max(0.7 * through * wisps, least) * own_share(quad.index));
    var seen = world;
#ifdef MIRRORED
    alpha *= mirror_strength(mirror, world);
    seen = ray_through(pixel).origin + ray_through(pixel).direction * (0.999 * mirror.distance);
#endif
    if alpha < 0.002 {
        discard;
    }

    let toward = normalize(smoke_data.sun + vec3(0.0, 0.6, 1e-3));
    let relief = bump - billow(place + 0.035 * toward);
    let lit = smoothstep(-0.9, 0.9, dot(inside, toward) + 3.2 * relief + 0.7 * (bump - 0.5));
    let glow = min(quad.glow.w * exp2(dot(quad.glow.xyz, inside) * 0.7), 1.0) * (0.35 + 1.3 * bump);
    let color = smoke_data.puffs[quad.index].color;
    return through_media(pixel, seen, color * mix(quad.shade, quad.lit, lit) + firelight(color, glow), 1.0) * alpha;
}
