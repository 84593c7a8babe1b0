// The streaks of the falling drops, and their splashes on the ground. Neither has any state: each follows from its number and the time.

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::apply_pbr_lighting}
#import welter::effect_pass::{is_orthographic, matte_pbr_input, pixel_span, quad_corner, ray_to, soft_depth_fade, view_axes}
#import welter::media::{smoke_transmittance, through_media}
#import welter::rain::{cascade_at, cell_size, cells_at, daylight, openness, rain}
#import welter::rain_constants::{CASCADES, PERIOD}
#import welter::rain_rings::random4

// A streak shows this many seconds of a drop's fall, and is this many metres wide. A narrower one than this many pixels would flicker.
const EXPOSURE: f32 = 0.04;
const WIDTH: f32 = 0.005;
const LEAST_PIXELS: f32 = 1.5;
// A splash lasts this many seconds, and is this many metres wide. They fall on a square of this side.
const SPLASH_SECONDS: f32 = 0.25;
const SPLASH_WIDTH: f32 = 0.16;
const SPLASH_FIELD: f32 = 16.0;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) corner: vec2<f32>,
    // Its opacity, a splash's age from 0 to 1 or a streak's -1, and a random number.
    @location(2) @interpolate(flat) look: vec3<f32>,
}

fn finish(world: vec3<f32>, corner: vec2<f32>, look: vec3<f32>) -> Quad {
    let position = select(vec4(0.0, 0.0, -1.0, 1.0), view.unjittered_clip_from_world * vec4(world, 1.0), look.x > 0.004);
    return Quad(position, world, corner, look);
}

fn streak(number: u32, corner: vec2<f32>) -> Quad {
    let layer = number % 2u;
    let cube = rain.cubes[layer];
    let shift = rain.shifts[layer].xyz;
    // Each time that a drop wraps round to the top, it falls somewhere else.
    let fallen = random4(vec2(number, 0u)).x + shift.y;
    let chance = random4(vec2(number, 1u + u32(fallen % PERIOD)));
    let offset = fract(vec3(chance.x + shift.x, fallen, chance.y + shift.z)) - 0.5;
    let middle = cube.xyz + offset * cube.w;

    let ray = ray_to(middle);
    let size = select(1.0, 0.7 * rain.scale, is_orthographic()) * (0.6 + 0.5 * chance.z + 0.5 * rain.heaviness) * (1.0 + 0.5 * f32(layer));
    let way = rain.velocity * (0.5 * EXPOSURE * size);
    let width = max(WIDTH * size, LEAST_PIXELS * pixel_span(middle));
    let side = normalize(cross(way, ray.direction) + 1e-6) * (0.5 * width);
    // It fades toward the sides of its cube, and right at the lens.
    let fade = saturate(6.0 - 12.0 * length(offset)) * smoothstep(0.4, 1.2, distance(middle, ray.origin));
    let opacity = rain.opacity * (0.18 + 0.3 * chance.w) * fade * pow(WIDTH * size / width, 0.6);
    return finish(middle + way * corner.y + side * corner.x, corner, vec3(opacity * smoke_transmittance(middle), -1.0, 0.0));
}

fn splash(number: u32, corner: vec2<f32>) -> Quad {
    let time = rain.seconds / SPLASH_SECONDS + random4(vec2(number, 0u)).x;
    let chance = random4(vec2(number + 0x100000u, u32(time)));
    // The field wraps round, so that a splash keeps its place as the camera moves.
    let side = SPLASH_FIELD * rain.scale;
    let offset = fract(chance.xy - rain.cover.middle / side) - 0.5;
    let place = rain.cover.middle + offset * side;
    let cascade = min(cascade_at(place), CASCADES - 1u);
    let cells = cells_at(place, cascade);
    let height = dot(cells.heights, cells.weights);
    let is_even = all(abs(cells.heights - height) < vec4(0.8 * cell_size(cascade))) && all(cells.solid > vec4(0.5));
    let plan = place - rain.cover.base + rain.cover.pivot.xz + rain.cover.slope * (height - rain.cover.pivot.y);
    let foot = vec3(plan.x, height + 0.005, plan.y);

    let width = SPLASH_WIDTH * (0.5 + 0.4 * chance.z + 0.4 * rain.heaviness) * sqrt(rain.scale);
    let world = foot + (view_axes()[0] * corner.x + view_axes()[1] * (0.6 + 0.6 * corner.y)) * 0.5 * width;
    let fade = saturate(4.0 - 8.0 * length(offset)) * saturate(width / pixel_span(foot) / 12.0) * f32(is_even);
    return finish(world, corner, vec3(0.5 * rain.splash_opacity * fade * smoke_transmittance(foot), fract(time), chance.w));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Quad {
    if number < rain.streak_count {
        return streak(number, quad_corner(index));
    }
    return splash(number - rain.streak_count, quad_corner(index));
}

// Gives how much of a pixel a crown of droplets covers, which fly out on arcs from the middle of the quad's foot.
fn crown(corner: vec2<f32>, age: f32, seed: f32, blur: f32) -> f32 {
    let point = vec2(corner.x, 0.6 + 0.6 * corner.y);
    let radius = max(0.05, blur);
    var cover = 0.0;
    for (var n = 0.0; n < 6.0; n += 1.0) {
        let turn = 1.047 * n + 6.3 * seed;
        let high = 0.45 + 0.55 * fract(0.618 * n + 7.0 * seed);
        let drop = vec2(0.9 * cos(turn) * age, high * 4.0 * age * (1.0 - 0.85 * age) * 0.9);
        cover += saturate(1.5 - 1.5 * distance(point, drop) / radius);
    }
    let stem = saturate(1.0 - length(point / vec2(0.12 + 0.9 * age, 0.1 + 0.5 * age))) * saturate(1.0 - 3.0 * age);
    return saturate(cover * sqrt(0.05 / radius) + 1.5 * stem) * saturate(3.0 - 3.0 * age);
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4<f32> {
    let blur = length(fwidth(quad.corner)) * 0.6;
    var alpha = quad.look.x * soft_depth_fade(quad.position.xy, quad.world, 0.02, false);
    if quad.look.y < 0.0 {
        alpha *= (1.0 - quad.corner.x * quad.corner.x) * saturate(1.6 - 1.6 * abs(quad.corner.y)) * openness(quad.world, vec3(0.0));
    } else {
        alpha *= crown(quad.corner, quad.look.y, quad.look.z, blur);
    }
    if alpha < 0.003 {
        discard;
    }
    // A drop gathers the light from all round it, so it is lit from above and from the side that a lamp may be on.
    let white = vec3(0.8, 0.86, 0.92);
    let color = apply_pbr_lighting(matte_pbr_input(quad.position, quad.world, normalize(vec3(0.0, 1.0, 0.0) + 0.5 * ray_to(quad.world).direction), white)).rgb;
    return through_media(quad.position.xy, quad.world, max(1.3 * color, daylight(quad.position, 0.8 * white)), 1.0) * saturate(alpha);
}
