// One camera's rain, and where that reaches. `cover.rs` describes the map.
#define_import_path welter::rain

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::apply_pbr_lighting}
#import welter::effect_pass::matte_pbr_input
#import welter::rain_constants::{CASCADES, GROWTH, SIDE}

struct Cover {
    // The column through this point is at `base` on the map.
    pivot: vec3<f32>,
    // The width of the finest cells.
    cell: f32,
    base: vec2<f32>,
    // How far a column moves along X and Z for each metre up.
    slope: vec2<f32>,
    // The place on the map that the cascades are around.
    middle: vec2<f32>,
    // How open all is that lies off the map.
    beyond: f32,
}

struct Rain {
    cover: Cover,
    // The middle and the width of each cube of streaks, and how many widths its drops have gone past that middle.
    cubes: array<vec4<f32>, 2>,
    shifts: array<vec4<f32>, 2>,
    velocity: vec3<f32>,
    // The game time, which wraps round.
    seconds: f32,
    // The point that the splashes are around, and how many times as large as usual the map is.
    focus: vec3<f32>,
    scale: f32,
    // Added to a place, it gives one that a shift of the origin does not change.
    anchor: vec2<f32>,
    // From 0 for no rain to 1 for a downpour.
    heaviness: f32,
    extinction: f32,
    wetness: f32,
    opacity: f32,
    splash_opacity: f32,
    // The instances after these are splashes.
    streak_count: u32,
}

@group(2) @binding(6) var<uniform> rain: Rain;
// The world Y at which the rain ends, and 1 if that is on a solid.
@group(2) @binding(7) var cover_map: texture_2d<f32>;

fn map_place(point: vec3<f32>) -> vec2<f32> {
    let offset = point - rain.cover.pivot;
    return rain.cover.base + offset.xz - rain.cover.slope * offset.y;
}

// Gives the finest cascade that holds a place with some cells to spare. It is `CASCADES` off the map.
fn cascade_at(place: vec2<f32>) -> u32 {
    let away = abs(place - rain.cover.middle) / (rain.cover.cell * (0.5 * f32(SIDE) - 4.0));
    return u32(clamp(ceil(log2(max(max(away.x, away.y), 1e-3)) / log2(GROWTH)), 0.0, f32(CASCADES)));
}

fn cell_size(cascade: u32) -> f32 {
    return rain.cover.cell * pow(GROWTH, f32(cascade));
}

// The four cells around a place, and their bilinear weights.
struct Cells {
    heights: vec4<f32>,
    solid: vec4<f32>,
    weights: vec4<f32>,
}

fn cells_at(place: vec2<f32>, cascade: u32) -> Cells {
    let at = place / cell_size(cascade) - 0.5;
    var cells = Cells();
    for (var n = 0u; n < 4u; n++) {
        let step = vec2(n & 1u, n >> 1u);
        let cell = (bitcast<vec2<u32>>(vec2<i32>(floor(at))) + step) % SIDE;
        let texel = textureLoad(cover_map, cell + vec2(0u, cascade * SIDE), 0);
        let shares = 1.0 - abs(fract(at) - vec2<f32>(step));
        cells.heights[n] = texel.x;
        cells.solid[n] = texel.y;
        cells.weights[n] = shares.x * shares.y;
    }
    return cells;
}

// Gives how open to the rain a point is, from 0 to 1. A point on a surface is given that surface's normal, and is tested a little way
// off it. The result leans to dry, so that no rain gets through a wall that is thinner than a cell.
fn openness(point: vec3<f32>, normal: vec3<f32>) -> f32 {
    let cascade = cascade_at(map_place(point));
    if cascade >= CASCADES {
        return rain.cover.beyond;
    }
    let size = cell_size(cascade);
    // Level ground needs next to no room, so the ground under a low table stays dry.
    let steepness = length(normal.xz);
    let off = point + normal * size * (0.15 + 1.5 * steepness);
    let cells = cells_at(map_place(off), cascade);
    let slack = size * length(normal) * (0.25 + steepness);
    return smoothstep(0.62, 1.0, dot(cells.weights, step(cells.heights, vec4(off.y + slack))));
}

// Gives the light of the sky and the sun on a matt thing of some colour, with no shadows and no lamps. Clouds make it greyer.
fn daylight(position: vec4<f32>, color: vec3<f32>) -> vec3<f32> {
    var pbr = matte_pbr_input(position, view.world_position + vec3(0.0, 500.0, 0.0), vec3(0.0, 1.0, 0.0), color);
    pbr.flags = 0u;
    let clear = apply_pbr_lighting(pbr).rgb;
    return mix(clear, color * dot(clear, vec3(0.25, 0.6, 0.15)) / color.g, 0.65);
}
