// The game's puffs and layers of smoke, with the same density that its rules read.
#define_import_path welter::smoke_buffer

#import welter::smoke_buffer_constants::{MAX_GLOWS, MAX_HOLES}
#import welter::walls::{Ray, Walls, clip_span, wall_shadow}

struct Sphere {
    center: vec3<f32>,
    radius: f32,
}

// All that is within a radius of a line segment.
struct Hole {
    start: vec3<f32>,
    radius: f32,
    axis: vec3<f32>,
}

// A puff, or a layer under a ceiling.
struct Puff {
    position: vec3<f32>,
    radius: f32,
    color: vec3<f32>,
    density: f32,
    velocity: vec3<f32>,
    // The heat that the puff still has, as the speed at which that would raise it. A layer's is in kW/m².
    lift: f32,
    // A layer fills a box of this half size, which is 0 for a puff, from this height over the box's middle up.
    half_size: vec3<f32>,
    underside: f32,
    // A puff lies only where none of these hides its middle. A layer lies on the `up` side of each.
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
    holes: array<Hole, MAX_HOLES>,
    // The fires that light the smoke. The list ends at a radius of 0.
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

// Gives the distance from a point to a hole's middle line.
fn hole_distance(hole: Hole, point: vec3<f32>) -> f32 {
    let offset = point - hole.start;
    return length(offset - hole.axis * saturate(dot(offset, hole.axis) / (dot(hole.axis, hole.axis) + 1e-12)));
}

// Gives the stretch of a line on which `start + rate * distance` is no longer than a radius. It may be empty.
fn span_within(start: vec3<f32>, rate: vec3<f32>, radius: f32) -> vec2<f32> {
    let square = max(dot(rate, rate), 1e-12);
    let middle = -dot(start, rate) / square;
    let miss = start + rate * middle;
    let half = (radius * radius - dot(miss, miss)) / square;
    return select(vec2(1e9, -1e9), middle + vec2(-1.0, 1.0) * sqrt(max(half, 0.0)), half > 0.0);
}

// Gives the part of a span of a ray that is in a hole, as the rules' `Hole::span` does. Its ends are equal if there is none.
fn hole_span(hole: Hole, ray: Ray, span: vec2<f32>) -> vec2<f32> {
    let start = ray.origin - hole.start;
    let reach = length(hole.axis);
    let way = hole.axis / max(reach, 1e-6);
    let along = vec2(dot(start, way), dot(ray.direction, way));
    var tube = span_within(start - way * along.x, ray.direction - way * along.y, hole.radius);
    tube = clip_span(clip_span(tube, along.x, along.y), reach - along.x, -along.y);
    tube = select(vec2(1e9, -1e9), tube, tube.x < tube.y);
    let ends = mat2x2(span_within(start, ray.direction, hole.radius), span_within(start - hole.axis, ray.direction, hole.radius));
    let near = clamp(min(tube.x, min(ends[0].x, ends[1].x)), span.x, span.y);
    return vec2(near, clamp(max(tube.y, max(ends[0].y, ends[1].y)), near, span.y));
}

fn is_layer(index: u32) -> bool {
    return smoke_data.puffs[index].half_size.x > 0.0;
}

// Gives the part of a span of a ray that is in a layer's bay. It is empty if its start is not the lesser.
fn bay_span(index: u32, ray: Ray, limits: vec2<f32>) -> vec2<f32> {
    let start = ray.origin - smoke_data.puffs[index].position;
    let half = smoke_data.puffs[index].half_size;
    let inverse = 1.0 / select(ray.direction, vec3(1e-9), abs(ray.direction) < vec3(1e-9));
    let low = -start * inverse - half * abs(inverse);
    let high = -start * inverse + half * abs(inverse);
    var span = vec2(max(max(low.x, low.y), max(low.z, limits.x)), min(min(high.x, high.y), min(high.z, limits.y)));
    for (var n = 0u; n < smoke_data.puffs[index].walls.count; n++) {
        let wall = smoke_data.puffs[index].walls.walls[n];
        span = clip_span(span, dot(start - wall.center, wall.up), dot(ray.direction, wall.up));
    }
    return span;
}

// Gives the share of a span of a ray that the holes in a layer leave.
fn share_left_by_holes(index: u32, ray: Ray, span: vec2<f32>) -> f32 {
    var left = 1.0;
    for (var holes = smoke_data.puffs[index].holes; holes != 0u; holes &= holes - 1u) {
        let gap = hole_span(smoke_data.holes[firstTrailingBit(holes)], ray, span);
        left *= 1.0 - (gap.y - gap.x) / (span.y - span.x);
    }
    return left;
}

fn layer_optical_depth(index: u32, ray: Ray, limits: vec2<f32>) -> f32 {
    let over = ray.origin.y - smoke_data.puffs[index].position.y - smoke_data.puffs[index].underside;
    let span = bay_span(index, ray, clip_span(limits, over, ray.direction.y));
    if span.x >= span.y {
        return 0.0;
    }
    return smoke_data.puffs[index].density * (span.y - span.x) * share_left_by_holes(index, ray, span);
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
        let gap = hole_span(smoke_data.holes[firstTrailingBit(holes)], ray, vec2(span.x, max(span.x, span.y)));
        left *= saturate(1.0 - kernel_integral(gap, through) / (whole + 1e-12));
    }
    return left * smoke_data.puffs[index].density / (radius * radius * radius * radius);
}

// Sums the optical depth of all the smoke along a span of a ray, and stops once nothing can be seen through them.
fn optical_depth_along(ray: Ray, limits: vec2<f32>) -> f32 {
    var depth = 0.0;
    for (var n = smoke_data.count; n > 0u && depth < 12.0; n--) {
        if is_layer(n - 1u) {
            depth += layer_optical_depth(n - 1u, ray, limits);
        } else {
            depth += puff_optical_depth(n - 1u, smoke_data.puffs[n - 1u].radius, ray, limits);
        }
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
