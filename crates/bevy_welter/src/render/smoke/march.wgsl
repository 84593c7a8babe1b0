// Marches a ray through one grid, as far as the scene.

#import welter::smoke_buffer::smoke_data
#import welter::effect_pass::{box_screen_corner, linear_sampler, ray_through, visible_span}
#import welter::media::through_media
#import welter::smoke_grid::Grid
#import welter::smoke_shading::{daylight, firelight, pixel_of}

@group(2) @binding(6) var billows: texture_3d<f32>;
@group(2) @binding(7) var<uniform> grid: Grid;
// The simulated density, the rules' density, and the shares of the sun's and the sky's light.
@group(2) @binding(8) var smoke: texture_3d<f32>;
// The root of the colour, and the fires' glow.
@group(2) @binding(9) var tint: texture_3d<f32>;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) slot: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Quad {
    let half = 0.5 * grid.cell * grid.side;
    return Quad(box_screen_corner(index, grid.corner + half, vec3(half)), slot);
}

fn billow(place: vec3<f32>) -> f32 {
    return textureSampleLevel(billows, linear_sampler, place, 0.0).x;
}

// Large billows with smaller ones on them, which roll slowly upward.
fn heaps(place: vec3<f32>) -> f32 {
    return 0.66 * billow(0.12 * place) + 0.34 * billow(0.27 * place.zyx - vec3(0.0, 0.06 * grid.age, 0.0));
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4<f32> {
    let pixel = pixel_of(quad.position.xy);
    let ray = ray_through(pixel);
    let start = (ray.origin - grid.corner) / grid.cell;
    let inverse = grid.cell / select(ray.direction, vec3(1e-6), abs(ray.direction) < vec3(1e-6));
    let low = min((0.5 - start) * inverse, (grid.side - 0.5 - start) * inverse);
    let high = max((0.5 - start) * inverse, (grid.side - 0.5 - start) * inverse);
    let span = visible_span(pixel, ray);
    let enter = max(max(low.x, low.y), max(low.z, span.x));
    let exit = min(min(high.x, high.y), min(high.z, span.y));

    // Interleaved gradient noise (Jimenez, 2014) hides the steps.
    let jitter = fract(52.982918 * fract(dot(floor(quad.position.xy), vec2(0.06711056, 0.00583715))));
    let stride = min(grid.cell, 0.22);
    let toward = normalize(smoke_data.sun + vec3(0.0, 0.6, 1e-3));
    var depths = vec2(0.0);
    var total = 0.0;
    // Weighted sums of the colour, and of the distance, the two shares of light and the glow.
    var color = vec3(0.0);
    var shading = vec4(0.0);
    for (var along = enter; along < exit && min(depths.x, depths.y) < 7.0; along += stride) {
        let length = min(stride, exit - along);
        let distance = along + jitter * length;
        let cells = start + ray.direction * (distance / grid.cell);
        let here = textureSampleLevel(smoke, linear_sampler, cells / grid.side, 0.0);
        if here.x + here.y < 0.003 {
            continue;
        }
        let place = cells * grid.cell - grid.drift;
        let bump = heaps(place);
        // Detail finer than a cell gathers the smoke into billows, and keeps its mean.
        let density = here.x * (0.04 + 2.5 * smoothstep(0.42, 0.68, bump));
        let step = vec2(density, here.y) * (length * grid.fade);
        let weight = exp(-depths.x) * (1.0 - exp(-step.x - 0.02 * step.y));
        let relief = clamp(0.8 + 5.0 * (bump - heaps(place + 0.3 * toward)), 0.15, 1.5);
        let dye = textureSampleLevel(tint, linear_sampler, cells / grid.side, 0.0);
        color += weight * dye.rgb * dye.rgb;
        shading += weight * vec4(distance, here.z * sqrt(here.z) * relief, here.w * here.w * (0.4 + 0.6 * relief), dye.a * dye.a * (0.35 + 1.3 * bump));
        total += weight;
        depths += step;
    }
    if total < 1e-5 {
        discard;
    }
    // However the simulation swirls, it hides what the rules hide, and little that they do not.
    let ruled = depths.y / grid.fade;
    let depth = clamp(depths.x, depths.y * mix(0.45, 1.0, smoothstep(0.3, 2.5, ruled)), 1.5 * depths.y + 0.15 * grid.fade);
    color *= smoke_data.grid_brightness[quad.slot] / total;
    shading /= total;
    let world = ray.origin + ray.direction * shading.x;
    let lit = color * daylight(world, shading.y, shading.z) + firelight(color, shading.w);
    return through_media(pixel, world, lit, 1.0) * (1.0 - exp(-depth));
}
