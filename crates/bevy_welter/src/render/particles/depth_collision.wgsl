// Stops the particles whose last step went through a surface that the camera sees.

#import welter::effect_view::effect_view
#import welter::particle::{Job, Particle, meet_wall}
#import welter::particle_constants::{IN_THE_OPEN, WORKGROUP_SIZE}

#ifdef MULTISAMPLED
@group(0) @binding(0) var depth: texture_depth_multisampled_2d;
#else
@group(0) @binding(0) var depth: texture_depth_2d;
#endif
@group(0) @binding(2) var<uniform> job: Job;
@group(0) @binding(3) var<storage, read_write> particles: array<Particle>;

// A surface whose normal has this much Y is a deck.
const DECK_SLOPE: f32 = 0.7;

// Gives a point's pixel and depth. The depth is negative for a point that is not in view.
fn project(point: vec3<f32>) -> vec3<f32> {
    let clip = effect_view.unjittered_clip_from_world * vec4(point, 1.0);
    let pixel = effect_view.viewport.xy + (0.5 + vec2(0.5, -0.5) * clip.xy / clip.w) * effect_view.viewport.zw;
    return select(vec3(-1.0), vec3(pixel, clip.z / clip.w), all(abs(clip.xy) < clip.ww) && clip.z < clip.w);
}

fn depth_at(pixel: vec2<f32>) -> f32 {
    return textureLoad(depth, clamp(vec2<i32>(pixel), vec2(0), vec2<i32>(textureDimensions(depth)) - 1), 0);
}

// Gives the change of depth over one step from a pixel. It takes the gentler side, since the other may be across an outline.
fn depth_slope(pixel: vec2<f32>, own: f32, step: vec2<f32>) -> f32 {
    let sides = vec2(depth_at(pixel + step) - own, own - depth_at(pixel - step));
    return select(sides.y, sides.x, abs(sides.x) < abs(sides.y));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn collide(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = (job.first + id.x) % arrayLength(&particles);
    if id.x >= job.live - job.born || job.seconds <= 0.0 || particles[slot].age >= particles[slot].life {
        return;
    }
    let start = particles[slot].previous;
    let end = particles[slot].position;
    let seen = project(end);
    let own = depth_at(seen.xy);
    if seen.z < 0.0 || own <= 0.0 {
        return;
    }

    // The surface at that pixel is a plane in clip space, and so in the world too. It is positive on the camera's side.
    let pixel = floor(seen.xy) + 0.5;
    let slope = vec2(depth_slope(pixel, own, vec2(1.0, 0.0)), depth_slope(pixel, own, vec2(0.0, 1.0)));
    let scale = vec2(0.5, -0.5) * effect_view.viewport.zw;
    let middle = effect_view.viewport.xy + 0.5 * effect_view.viewport.zw;
    let plane = vec4(-slope * scale, 1.0, dot(slope, pixel - middle) - own) * effect_view.unjittered_clip_from_world;
    let sides = vec2(dot(plane, vec4(start, 1.0)), dot(plane, vec4(end, 1.0)));
    let normal = normalize(plane.xyz);
    let rises_through = normal.y > DECK_SLOPE && (particles[slot].flipbook_walls & IN_THE_OPEN) != 0u;
    if (sides.x > 0.0) == (sides.y > 0.0) || !(sides.x > 0.0 || rises_through) {
        return;
    }

    // The particle may have crossed the plane beyond the surface's edge.
    let share = sides.x / (sides.x - sides.y);
    let crossing = project(mix(start, end, share));
    if crossing.z > 0.0 && abs(depth_at(crossing.xy) - crossing.z) <= 1.5 * (abs(slope.x) + abs(slope.y)) + 1e-4 * crossing.z {
        particles[slot] = meet_wall(particles[slot], start, end, normal * sign(sides.x), share);
    }
}
