// The game's puffs of smoke, with the same density that its rules read.
#define_import_path welter::smoke_buffer

#import welter::smoke_buffer_constants::{MAX_GLOWS, MAX_HOLES}
#import welter::walls::{Ray, Walls, wall_shadow}

struct Sphere {
    center: vec3<f32>,
    radius: f32,
}

struct Puff {
    position: vec3<f32>,
    radius: f32,
    color: vec3<f32>,
    density: f32,
    velocity: vec3<f32>,
    // The heat that the puff still has, as the speed at which that would raise it.
    lift: f32,
    // The puff lies only where none of these hides its middle.
    walls: Walls,
    // A bit for each of the buffer's holes that cuts the puff.
    holes: u32,
    seed: f32,
    age: f32,
    // How much of the puff is this camera's to draw as a billboard, or this grid's to simulate.
    share: f32,
}

struct SmokeBuffer {
    // The direction to the strongest directional light.
    sun: vec3<f32>,
    count: u32,
    // The share of each grid's light that the fog of war lets through.
    grid_brightness: vec2<f32>,
    // The pixels along a side of one texel of the smoke's picture.
    pixels_per_texel: f32,
    // The holes that blasts have cut, and the fires that light the smoke. Each list ends at a radius of 0.
    holes: array<Sphere, MAX_HOLES>,
    glows: array<Sphere, MAX_GLOWS>,
    // A camera's puffs are sorted from far to near.
    puffs: array<Puff>,
}

#ifdef WELTER_EFFECT_PASS
@group(2) @binding(1) var<storage, read> smoke_data: SmokeBuffer;
#else
@group(0) @binding(1) var<storage, read> smoke_data: SmokeBuffer;
#endif

const FIRELIGHT: vec3<f32> = vec3(1.0, 0.3, 0.055);

// Gives the distance along a ray to the middle of its chord through a sphere, and the square of half that chord, which
// is negative for a miss.
fn sphere_chord(ray: Ray, center: vec3<f32>, radius: f32) -> vec2<f32> {
    let middle = dot(center - ray.origin, ray.direction);
    let miss = center - ray.origin - ray.direction * middle;
    return vec2(middle, radius * radius - dot(miss, miss));
}

// Integrates a puff's density kernel, (half chord² - u²)², over a span of a chord from `sphere_chord`.
fn kernel_integral(span: vec2<f32>, through: vec2<f32>) -> f32 {
    let u = span - through.x;
    let ends = u * (through.y * through.y - u * u * (through.y * (2.0 / 3.0) - u * u * 0.2));
    return max(ends.y - ends.x, 0.0);
}

// Takes the shadows of a puff's walls off both ends of a span of its chord. It gives what is left, and how much of the kernel's
// integral the other shadows hide.
fn clip_by_walls(index: u32, ray: Ray, through: vec2<f32>, chord: vec2<f32>) -> vec3<f32> {
    var span = chord;
    var hidden = 0.0;
    // A shadow in the middle may come to lie at an end once another has been taken off, so then all are tried once more.
    for (var round = 0u; round == 0u || (round == 1u && hidden > 0.0); round++) {
        hidden = 0.0;
        for (var n = 0u; n < smoke_data.puffs[index].walls.count; n++) {
            let shadow = wall_shadow(smoke_data.puffs[index].walls.walls[n], smoke_data.puffs[index].position, ray, span);
            if shadow.x >= shadow.y {
                continue;
            } else if shadow.x <= span.x {
                span.x = shadow.y;
            } else if shadow.y >= span.y {
                span.y = shadow.x;
            } else {
                hidden += kernel_integral(shadow, through);
            }
        }
    }
    return vec3(span, hidden);
}

// Gives one puff's optical depth along a span of a ray, as if it had this radius.
fn puff_optical_depth(index: u32, radius: f32, ray: Ray, limits: vec2<f32>) -> f32 {
    let through = sphere_chord(ray, smoke_data.puffs[index].position, radius);
    if through.y <= 0.0 {
        return 0.0;
    }
    let chord = clamp(through.x + vec2(-1.0, 1.0) * sqrt(through.y), limits.xx, max(limits.xx, limits.yy));
    let clipped = clip_by_walls(index, ray, through, chord);
    let span = clipped.xy;
    let whole = kernel_integral(span, through);
    var left = max(whole - clipped.z, 0.0);
    // A ray that comes in through the puff's walls and at once meets the scene has crossed a corner that sticks out of a dome.
    if span.x > chord.x && span.y >= limits.y {
        left *= smoothstep(0.35, 0.7, span.y - span.x);
    }
    // Each hole takes away its share of what is left.
    for (var holes = smoke_data.puffs[index].holes; holes != 0u; holes &= holes - 1u) {
        let hole = smoke_data.holes[firstTrailingBit(holes)];
        let cut = sphere_chord(ray, hole.center, hole.radius);
        let gap = clamp(cut.x + vec2(-1.0, 1.0) * sqrt(max(cut.y, 0.0)), span.xx, span.yy);
        left *= saturate(1.0 - kernel_integral(gap, through) / (whole + 1e-12));
    }
    return left * smoke_data.puffs[index].density / (radius * radius * radius * radius);
}

// Sums the optical depth of all the puffs along a span of a ray, and stops once nothing can be seen through them.
fn optical_depth_along(ray: Ray, limits: vec2<f32>) -> f32 {
    var depth = 0.0;
    for (var n = smoke_data.count; n > 0u && depth < 12.0; n--) {
        depth += puff_optical_depth(n - 1u, smoke_data.puffs[n - 1u].radius, ray, limits);
    }
    return depth;
}

// Gives the light that comes through an optical depth: Beer-Lambert, plus a term for multiple scattering.
fn scattered_transmittance(depth: f32) -> f32 {
    return 0.45 * exp(-depth) + 0.55 / (1.0 + 0.3 * depth);
}

// Gives how brightly the fires light the smoke at a point, from 0 to 1.
fn glow_at(point: vec3<f32>) -> f32 {
    var glow = 0.0;
    for (var n = 0u; n < MAX_GLOWS && smoke_data.glows[n].radius > 0.0; n++) {
        let offset = (point - smoke_data.glows[n].center) / smoke_data.glows[n].radius;
        let falloff = 1.0 / (1.0 + dot(offset, offset));
        glow += falloff * falloff;
    }
    return glow / (1.0 + glow);
}
