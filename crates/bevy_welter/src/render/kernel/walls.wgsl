// The rectangles that stand for the solids around a source. `prober.rs` finds them.
#define_import_path welter::walls

#import welter::wall_constants::MAX_WALLS

struct Ray {
    origin: vec3<f32>,
    direction: vec3<f32>,
}

// A rectangle's middle, and the offsets from there to two of its sides.
struct Wall {
    center: vec3<f32>,
    across: vec3<f32>,
    up: vec3<f32>,
}

struct Walls {
    walls: array<Wall, MAX_WALLS>,
    count: u32,
}

// Gives the share of the way between two points at which it crosses a wall, or 2 if it does not.
fn wall_crossing(wall: Wall, start: vec3<f32>, end: vec3<f32>) -> f32 {
    let normal = cross(wall.across, wall.up);
    let sides = vec2(dot(start - wall.center, normal), dot(end - wall.center, normal));
    if sides.x * sides.y >= 0.0 {
        return 2.0;
    }
    let share = sides.x / (sides.x - sides.y);
    let offset = mix(start - wall.center, end - wall.center, share);
    let is_inside = abs(dot(offset, wall.across)) <= dot(wall.across, wall.across) && abs(dot(offset, wall.up)) <= dot(wall.up, wall.up);
    return select(2.0, share, is_inside);
}

// Gives a wall's unit normal on the side of a point.
fn wall_normal(wall: Wall, point: vec3<f32>) -> vec3<f32> {
    let normal = normalize(cross(wall.across, wall.up));
    return select(-normal, normal, dot(point - wall.center, normal) > 0.0);
}

// Narrows a span of a ray to where `start + rate * distance` is positive.
fn clip_span(span: vec2<f32>, start: f32, rate: f32) -> vec2<f32> {
    let crossing = -start / select(rate, 1e-12, abs(rate) < 1e-12);
    return select(vec2(max(span.x, crossing), span.y), vec2(span.x, min(span.y, crossing)), rate <= -1e-12);
}

// Gives the part of a span of a ray that a wall hides from a source. It is empty if its start is not the lesser.
fn wall_shadow(wall: Wall, source: vec3<f32>, ray: Ray, span: vec2<f32>) -> vec2<f32> {
    // In the frame of the wall's sides and its offset from the source, the shadow is where z > 1, |x| < z and |y| < z.
    let offset = wall.center - source;
    let rows = mat3x3(cross(wall.up, offset), cross(offset, wall.across), cross(wall.across, wall.up));
    let volume = dot(rows[2], offset);
    let start = (ray.origin - source) * rows * sign(volume);
    let rate = ray.direction * rows * sign(volume);
    var hidden = clip_span(span, start.z - abs(volume) - 1e-9, rate.z);
    hidden = clip_span(clip_span(hidden, start.z - start.x, rate.z - rate.x), start.z + start.x, rate.z + rate.x);
    return clip_span(clip_span(hidden, start.z - start.y, rate.z - rate.y), start.z + start.y, rate.z + rate.y);
}
