// An explosion's fireball: a ball of billows that swells, rises, and cools to soot from the outside in.

#import bevy_pbr::pbr_functions::apply_pbr_lighting
#import welter::effect_pass::{box_screen_corner, matte_pbr_input, ray_through, value_noise, visible_span}
#import welter::fireball_constants::{MAX_FIREBALLS, REACH}
#import welter::media::{smoke_transmittance, through_media}
#import welter::walls::{Walls, wall_crossing}

struct Fireball {
    center: vec3<f32>,
    radius: f32,
    // From 0 to 1 over its life.
    age: f32,
    seed: f32,
    brightness: f32,
    opacity: f32,
    walls: Walls,
}

@group(2) @binding(6) var<uniform> fireballs: array<Fireball, MAX_FIREBALLS>;

const STEPS: u32 = 28u;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) index: u32,
}

@vertex
fn vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) index: u32) -> Quad {
    return Quad(box_screen_corner(number, fireballs[index].center, vec3(REACH * fireballs[index].radius)), index);
}

// Gives smooth noise in space, from two slices of flat noise.
fn noise(point: vec3<f32>) -> f32 {
    let slice = point.xz + floor(point.y) * vec2(37.0, 17.0);
    return mix(value_noise(slice), value_noise(slice + vec2(37.0, 17.0)), smoothstep(0.0, 1.0, fract(point.y)));
}

// Gives round lumps with sharp creases between them, from 0 in a crease to about 1. Each octave is turned, and bent by the one before,
// so that no crease runs along the noise's lattice.
fn billows(point: vec3<f32>) -> f32 {
    let turn = mat3x3(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);
    let bend = noise(1.3 * turn * point + 5.0) - 0.5;
    let large = turn * turn * point + vec3(0.7, -0.6, 0.5) * bend;
    let octaves = vec3(noise(large), noise(2.2 * turn * large + 11.0), noise(4.9 * turn * point + 23.0));
    return dot(abs(2.0 * octaves - 1.0), vec3(0.85, 0.65, 0.4));
}

fn is_walled_off(index: u32, point: vec3<f32>) -> bool {
    var is_behind = false;
    for (var n = 0u; n < fireballs[index].walls.count; n++) {
        is_behind |= wall_crossing(fireballs[index].walls.walls[n], fireballs[index].center, point) <= 1.0;
    }
    return is_behind;
}

// Soot goes from black through red and orange to yellow as it gets hotter.
fn glow(heat: f32) -> vec3<f32> {
    let square = heat * heat;
    return vec3(1.0, 0.08 + 0.42 * square, 0.002 + 0.1 * square * square) * (1.6 * square + 4.5 * square * square);
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4<f32> {
    let age = fireballs[quad.index].age;
    let radius = fireballs[quad.index].radius * (0.3 + 0.62 * (1.0 - exp(-14.0 * age)) + 0.18 * age);
    let center = fireballs[quad.index].center + vec3(0.0, fireballs[quad.index].radius * 0.42 * age, 0.0);
    let ray = ray_through(quad.position.xy);
    let closest = dot(center - ray.origin, ray.direction);
    let miss = distance(ray.origin + ray.direction * closest, center);
    let half = sqrt(max(1.32 * radius * radius - miss * miss, 0.0));
    let visible = visible_span(quad.position.xy, ray);
    let span = vec2(max(closest - half, visible.x), min(closest + half, visible.y));
    if span.x >= span.y {
        discard;
    }

    let front = ray.origin + ray.direction * span.x;
    let bulge = normalize(normalize(front - center + 1e-6) + vec3(0.0, 1.1, 0.0));
    let soot = apply_pbr_lighting(matte_pbr_input(quad.position, front, bulge, vec3(0.05, 0.045, 0.04))).rgb;
    var sum = vec4(0.0);
    var along = span.x;
    for (var n = 0u; n < STEPS && along < span.y && sum.a < 0.98; n++) {
        let point = ray.origin + ray.direction * along;
        let own = (point - center) / radius;
        // The billows roll outward and upward.
        let lumps = billows(own * (2.7 - 0.8 * age) + fireballs[quad.index].seed - vec3(0.0, 0.9 * age, 0.0));
        let depth = 0.62 + 0.42 * min(lumps, 1.2) - length(own);
        // Steps are long through the clear air, and short at the surface.
        let stride = max(0.045, -0.55 * depth);
        along += stride * radius;
        if depth > 0.0 && !is_walled_off(quad.index, point) {
            // As it cools it thins, and its edge softens.
            let density = 26.0 * saturate(depth * (10.0 - 9.0 * sqrt(age))) * pow(saturate(1.3 - 1.3 * age), 3.0);
            let alpha = (1.0 - sum.a) * (1.0 - exp(-density * stride));
            // The creases keep their heat longest.
            let heat = saturate(1.28 - 1.2 * age - (0.45 + 0.55 * age) * lumps + 0.8 * depth);
            sum += vec4(glow(heat) * fireballs[quad.index].brightness + soot * (0.3 + lumps), 1.0) * alpha;
        }
    }
    // Its own smoke is made inside it, and would hide it, so only what lies well in front counts.
    let clear = smoke_transmittance(front - ray.direction * min(0.6 * radius, span.x));
    if sum.a < 0.003 {
        discard;
    }
    return through_media(quad.position.xy, front, sum.rgb / sum.a, 1.0) * (sum.a * clear * fireballs[quad.index].opacity);
}
