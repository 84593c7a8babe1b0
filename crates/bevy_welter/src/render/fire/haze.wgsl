// Copies the picture, and shifts what lies behind a column of hot air.

#import bevy_pbr::mesh_view_bindings::view
#import welter::haze_constants::MAX_COLUMNS
#import welter::effect_pass::{pixel_span, quad_corner, ray_through, scene_distance, linear_sampler, value_noise, view_axes, visible_span}
#import welter::effect_view::effect_view
#import welter::walls::{Walls, wall_crossing}

struct Column {
    foot: vec3<f32>,
    radius: f32,
    axis: vec3<f32>,
    // How far the column seems to move what is behind it, in metres at its own distance.
    bend: f32,
    // The hot air lies only where none of the walls hides this point.
    source: vec3<f32>,
    walls: Walls,
}

struct Haze {
    columns: array<Column, MAX_COLUMNS>,
    count: u32,
    seconds: f32,
}

@group(2) @binding(6) var<uniform> haze: Haze;
@group(2) @binding(7) var picture: texture_2d<f32>;

fn is_reached(index: u32, point: vec3<f32>) -> bool {
    var is_open = true;
    for (var n = 0u; n < haze.columns[index].walls.count; n++) {
        is_open &= wall_crossing(haze.columns[index].walls.walls[n], haze.columns[index].source, point) > 1.0;
    }
    return is_open;
}

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = position.xy;
    let ray = ray_through(pixel);
    // Hot air behind glass would bend the glass too, so it is left out.
    let span = visible_span(pixel, ray);
    let scene = span.y;
    var shift = vec2(0.0);
    var nearest = scene;
    for (var n = 0u; n < haze.count; n++) {
        // Find where the ray passes closest to the column's axis, and weigh the column by how deep inside that is.
        let column = haze.columns[n];
        let offset = column.foot - ray.origin;
        let flat_axis = column.axis - ray.direction * dot(column.axis, ray.direction);
        let up = saturate(-dot(offset, flat_axis) / (dot(flat_axis, flat_axis) + 1e-4));
        let distance = dot(offset + column.axis * up, ray.direction);
        let miss = ray.direction * distance - offset - column.axis * up;
        let inside = saturate(1.0 - dot(miss, miss) / (column.radius * column.radius));
        let weight = inside * inside * (1.0 - 0.8 * up) * saturate((scene - distance) / column.radius);
        if weight > 0.0 && distance > max(span.x, 0.1) && is_reached(n, ray.origin + ray.direction * distance) {
            // Noise that scrolls upward gives the shift, in pixels.
            let across = (miss + column.axis * up) * mat2x3(view_axes()[0], view_axes()[1]);
            let place = across * 6.0 / sqrt(column.radius) - vec2(0.0, 9.0 * haze.seconds);
            let ripple = vec2(value_noise(place), value_noise(place * 1.3 + vec2(17.0, -4.0 * haze.seconds))) - 0.5;
            shift += ripple * (2.0 * weight * column.bend / pixel_span(view.world_position - view_axes()[2] * max(distance, 1.0)));
            nearest = min(nearest, distance);
        }
    }
    let unbent = textureLoad(picture, vec2<i32>(pixel), 0);
    let source = clamp(pixel + shift, effect_view.viewport.xy + 0.5, effect_view.viewport.xy + effect_view.viewport.zw - 0.5);
    // The other cameras' parts of the picture are copied as they are.
    if all(shift == vec2(0.0)) || any(pixel < effect_view.viewport.xy) || any(pixel > effect_view.viewport.xy + effect_view.viewport.zw) {
        return unbent;
    }
    // Nothing that stands in front of the fire may be smeared into the air behind it.
    for (var n = 0u; n < 4u; n++) {
        if scene_distance(source + 0.5 * quad_corner(n), ray) < nearest {
            return unbent;
        }
    }
    return textureSampleLevel(picture, linear_sampler, source / vec2<f32>(textureDimensions(picture)), 0.0);
}
