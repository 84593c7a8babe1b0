// Mixes a layer of transparent things with the picture from before it was drawn, by the share of their light that gets through
// the water. The first draw multiplies by that share, and the second adds the rest.

#import bevy_pbr::mesh_view_bindings::view
#import welter::effect_pass::ray_through
#import welter::effect_view::{ENDLESS, effect_view, nearest_box}
#import welter::media::water_transmittance

@group(2) @binding(6) var before: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    // A pixel on a thing's outline may miss its box by its middle, so its corners are tried too.
    var ray = ray_through(position.xy);
    var along = nearest_box(effect_view.own_boxes, ray.origin - view.world_position, ray.direction);
    for (var corner = 0u; corner < 4u && along == ENDLESS; corner++) {
        ray = ray_through(position.xy + vec2(f32(corner & 1u), f32(corner >> 1u)) - 0.5);
        along = nearest_box(effect_view.own_boxes, ray.origin - view.world_position, ray.direction);
    }
    if along == ENDLESS {
        discard;
    }
    let passing = water_transmittance(position.xy, ray, along);
#ifdef ADD_WATER
    return vec4(textureLoad(before, vec2<i32>(position.xy), 0).rgb * (1.0 - passing), 0.0);
#else
    return vec4(passing, 1.0);
#endif
}
