// The outline of a mark, as an approximate signed distance in metres, which is negative inside.
#define_import_path welter::blood_outline

#import welter::blood_constants::{FRINGE, LOBE_REACH}
#import welter::effect_pass::value_noise

const TAU: f32 = 6.2831853;
// A first stain that is longer than this, in metres, was poured and has no satellites.
const LONGEST_SPLASH: f32 = 0.36;

struct Outline {
    // Half the mark's length and half its width.
    half: vec2<f32>,
    // The length of the mark's first stain, or minus the length of its streak.
    style: f32,
    seed: u32,
}

// Gives four random numbers in 0..1.
fn random(seed: u32, what: u32) -> vec4<f32> {
    var bits = (seed + what) * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    return unpack4x8unorm(bits ^ (bits >> 13u) * 0xc2b2ae35u);
}

// Gives the low and the high corner of the rectangle that a mark can cover.
fn bounds(outline: Outline) -> vec4<f32> {
    if outline.style <= 0.0 {
        return vec4(-2.0, -2.5, 2.0, 2.5) * outline.half.y + vec4(0.0, 0.0, -outline.style, 0.0);
    }
    let reach = LOBE_REACH * outline.half + FRINGE * min(outline.style, LONGEST_SPLASH) * vec2(1.0, outline.half.y / outline.half.x);
    return vec4(-reach, reach);
}

// A streak wanders and narrows as it runs, and ends in a bead.
fn streak(outline: Outline, place: vec2<f32>) -> f32 {
    let along = clamp(place.x, 0.0, -outline.style);
    let row = 100.0 * random(outline.seed, 0u).x;
    let wander = 2.2 * (value_noise(vec2(along * 7.0, row)) - 0.5) * saturate(along * 12.0);
    let bead = 0.5 * smoothstep(3.0 * outline.half.y, 0.0, -outline.style - along);
    let width = 0.45 + 0.35 * value_noise(vec2(along * 16.0, row + 9.0)) + 0.5 * exp(-14.0 * along) + bead;
    return length(place - vec2(along, wander * outline.half.y)) - min(width, 1.3) * outline.half.y;
}

// A stain is an ellipse with noisy lobes, and with spines and satellite drops around it.
fn stain(outline: Outline, place: vec2<f32>) -> f32 {
    let own = random(outline.seed, 0u);
    let unit = place / outline.half;
    let radius = length(unit) + 1e-5;
    let way = unit / radius;
    // The metres that one radius is in this direction, across the edge.
    let scale = 1.0 / length(way / outline.half);
    let slant = 1.0 - outline.half.y / outline.half.x;
    // A stain's spines drown as it fills, and a large stain is a puddle that never had any.
    let splash = smoothstep(0.2, 0.04, outline.half.y) * outline.style / outline.half.x;
    let lobes = 0.62 * value_noise(way * 1.2 + 90.0 * own.xy) + 0.38 * value_noise(way * 2.9 + 90.0 * own.zw);
    let bays = (value_noise(way * 6.0 + 90.0 * own.yz) - 0.5) * (1.0 - splash);
    let body = 0.7 + 0.48 * lobes + 0.11 * bays;

    // Each sector may have one spine, and one satellite beyond that. They favour the way that it was going.
    let sectors = 9.0 + floor(8.0 * own.x);
    let turn = (atan2(way.y, way.x) / TAU + 1.5) * sectors;
    let sector = random(outline.seed, 1u + u32(turn % sectors));
    let ahead = mix(1.0, smoothstep(-0.3, 1.0, way.x), saturate(2.5 * slant));
    let off = abs(fract(turn) - 0.35 - 0.3 * sector.x) / 0.35;
    let spine = pow(saturate(1.0 - off), 2.2) * sector.y * sector.y * sector.y * 0.75 * ahead * splash;
    let edge = (radius - body - spine) * scale / (1.0 + 4.0 * spine);

    let angle = ((floor(turn) + 0.35 + 0.3 * sector.x) / sectors - 1.5) * TAU;
    let middle = vec2(cos(angle), sin(angle));
    let out = LOBE_REACH + (0.1 + 0.7 * FRINGE * sector.z) * outline.style / outline.half.x;
    let size = (0.035 + 0.11 * sector.w * sector.w) * outline.style / outline.half.x;
    let is_there = fract(7.0 * sector.w + 3.0 * sector.y) < 0.42 * mix(1.0, 1.6 * smoothstep(-0.3, 1.0, middle.x), saturate(2.5 * slant));
    let satellite = (distance(unit, middle * out) - size) * scale;
    return select(edge, min(edge, satellite), is_there && outline.style < LONGEST_SPLASH);
}

fn distance_to(outline: Outline, place: vec2<f32>) -> f32 {
    if outline.style <= 0.0 {
        return streak(outline, place);
    }
    return stain(outline, place);
}
