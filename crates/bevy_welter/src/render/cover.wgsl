// The game's puffs of smoke, with the same density that its rules read.
#define_import_path welter::cover

#import welter::cover_constants::{MAX_GLOWS, MAX_HOLES, MAX_WALLS}

struct Puff {
    position: vec3<f32>,
    radius: f32,
    color: vec3<f32>,
    density: f32,
    velocity: vec3<f32>,
    // The heat that it still has, as the speed at which that would raise it.
    lift: f32,
    // It lies where `dot(wall, vec4(point, 1))` is positive for each.
    walls: array<vec4<f32>, MAX_WALLS>,
    holes: u32,
    seed: f32,
    age: f32,
    // How much of it is this camera's to draw as a particle, or this grid's to simulate.
    share: f32,
}

struct Cover {
    // The way to the strongest directional light.
    sun: vec3<f32>,
    count: u32,
    // What the fog of war leaves of each grid.
    grid_brightness: vec2<f32>,
    // The pixels along a side of one texel of the smoke's picture.
    coarseness: f32,
    // Balls. Each list ends at a radius of 0.
    holes: array<vec4<f32>, MAX_HOLES>,
    glows: array<vec4<f32>, MAX_GLOWS>,
    // A camera's are sorted from far to near.
    puffs: array<Puff>,
}

#ifdef WELTER_PAINTER
@group(2) @binding(1) var<storage, read> cover: Cover;
#else
@group(0) @binding(1) var<storage, read> cover: Cover;
#endif

struct Ray {
    origin: vec3<f32>,
    direction: vec3<f32>,
}

const FIRELIGHT: vec3<f32> = vec3(1.0, 0.3, 0.055);

// The middle of a ray's chord through a ball, and the square of half that chord, which is negative for a miss.
fn chord(ray: Ray, center: vec3<f32>, radius: f32) -> vec2<f32> {
    let middle = dot(center - ray.origin, ray.direction);
    let miss = center - ray.origin - ray.direction * middle;
    return vec2(middle, radius * radius - dot(miss, miss));
}

// The integral of (square - u²)² between two places along a chord.
fn kernel_integral(span: vec2<f32>, through: vec2<f32>) -> f32 {
    let u = span - through.x;
    let ends = u * (through.y * through.y - u * u * (through.y * (2.0 / 3.0) - u * u * 0.2));
    return max(ends.y - ends.x, 0.0);
}

// The optical depth along a ray up to `far` of one puff that has been given this radius, and where its smoke starts.
fn through_puff(index: u32, radius: f32, ray: Ray, far: f32) -> vec2<f32> {
    let through = chord(ray, cover.puffs[index].position, radius);
    if through.y <= 0.0 {
        return vec2(0.0, through.x);
    }
    var span = clamp(through.x + vec2(-1.0, 1.0) * sqrt(through.y), vec2(0.0), vec2(far));
    for (var n = 0u; n < MAX_WALLS; n++) {
        let wall = cover.puffs[index].walls[n];
        let rate = dot(wall.xyz, ray.direction);
        let crossing = -dot(wall, vec4(ray.origin, 1.0)) / select(rate, 1e-6, abs(rate) < 1e-6);
        span = select(vec2(max(span.x, crossing), span.y), vec2(span.x, min(span.y, crossing)), rate <= -1e-6);
    }
    span.y = max(span.x, span.y);
    let whole = kernel_integral(span, through);
    var left = whole;
    for (var holes = cover.puffs[index].holes; holes != 0u; holes &= holes - 1u) {
        let hole = cover.holes[firstTrailingBit(holes)];
        let cut = chord(ray, hole.xyz, hole.w);
        let gap = clamp(cut.x + vec2(-1.0, 1.0) * sqrt(max(cut.y, 0.0)), span.xx, span.yy);
        left *= saturate(1.0 - kernel_integral(gap, through) / (whole + 1e-12));
    }
    return vec2(left * cover.puffs[index].density / (radius * radius * radius * radius), span.x);
}

// The optical depth of all the smoke along a ray, until nothing can be seen through it.
fn smoke_along(ray: Ray, far: f32) -> f32 {
    var depth = 0.0;
    for (var n = cover.count; n > 0u && depth < 12.0; n--) {
        depth += through_puff(n - 1u, cover.puffs[n - 1u].radius, ray, far).x;
    }
    return depth;
}

fn smoke_before(ray: Ray, point: vec3<f32>) -> f32 {
    return smoke_along(ray, distance(ray.origin, point));
}

// How much light comes through this optical depth. Much of what is scattered on the way arrives all the same.
fn shaded(depth: f32) -> f32 {
    return 0.45 * exp(-depth) + 0.55 / (1.0 + 0.3 * depth);
}

// How brightly the fires light the smoke at a point.
fn glow_at(point: vec3<f32>) -> f32 {
    var glow = 0.0;
    for (var n = 0u; n < MAX_GLOWS && cover.glows[n].w > 0.0; n++) {
        let offset = (point - cover.glows[n].xyz) / cover.glows[n].w;
        let falloff = 1.0 / (1.0 + dot(offset, offset));
        glow += falloff * falloff;
    }
    return glow / (1.0 + glow);
}
