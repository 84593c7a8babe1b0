// Half a step of the damped wave equation, by symplectic Euler. Lengths across the grid are in cells.
// A texel holds the height, its rate of change, the foam, and the height one step earlier.

#import welter::ripple_constants::{MAX_SPLATS, MAX_WINDOWS, TILE}

// What one window does in this frame.
struct Step {
    // Added to a cell, this gives the same place before the window moved.
    scroll: vec2<i32>,
    layer: u32,
    first_splat: u32,
    splat_count: u32,
    seconds: f32,
    // The square of the ripples' speed.
    stiffness: f32,
    // Whether the window takes part in a frame's extra steps.
    repeats: u32,
}

struct Splat {
    start: vec2<f32>,
    end: vec2<f32>,
    radius: f32,
    speed: f32,
    foam: f32,
}

// A window's corner and the size of its cells after a change of lattice, in the old lattice's cells. The scale is 0
// for a window that is calm.
struct Resampling {
    offset: vec2<f32>,
    scale: f32,
}

struct Job {
    // `resamplings` is indexed by texture layer, and `steps` by the dispatch's Z.
    resamplings: array<Resampling, MAX_WINDOWS>,
    steps: array<Step, MAX_WINDOWS>,
    splats: array<Splat, MAX_WINDOWS * MAX_SPLATS>,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var before: texture_2d_array<f32>;
@group(0) @binding(2) var after: texture_storage_2d_array<rgba16float, write>;

// These three rates, per second, say how fast ripples die, how fast the finest ripples die, and how fast foam fades.
const DAMPING: f32 = 0.8;
const VISCOSITY: f32 = 0.4;
const FOAM_FADING: f32 = 0.42;
// Water that rises or falls faster than this, in m/s, breaks into thin foam.
const BREAKING_RATE: f32 = 0.3;
// Pulls the water back to its level, per second squared.
const SPRING: f32 = 2.0;
// The most height in metres, rate in m/s, and foam.
const LIMITS: vec3<f32> = vec3(0.5, 4.0, 1.3);
// A splat pushes down inside its radius, and up in a ring out to this many radii.
const SPLAT_REACH: f32 = 2.5;

// One bit for each splat that touches this workgroup's tile.
var<workgroup> touching: array<atomic<u32>, MAX_SPLATS / 32u>;

fn state_at(cell: vec2<i32>, layer: u32) -> vec4<f32> {
    let inside = all(cell >= vec2(0)) && all(cell < vec2<i32>(textureDimensions(before)));
    return select(vec4(0.0), textureLoad(before, select(vec2(0), cell, inside), layer, 0), inside);
}

fn advanced(cell: vec2<i32>, scroll: vec2<i32>, step: Step) -> vec4<f32> {
    let old = state_at(cell + scroll, step.layer);
    // The nine-point Laplacian, with which rings stay round.
    var laplacian = old.xyz * (-20.0 / 6.0);
    for (var side = 0; side < 4; side++) {
        let along = vec2(side & 1, 1 - (side & 1)) * ((side & 2) - 1);
        laplacian += state_at(cell + scroll + along, step.layer).xyz * (4.0 / 6.0);
        laplacian += state_at(cell + scroll + along + vec2(along.y, -along.x), step.layer).xyz / 6.0;
    }
    // The rim soaks ripples up, so that none comes back from it.
    let inside = min(cell, vec2<i32>(textureDimensions(before)) - 1 - cell);
    let damping = DAMPING + 12.0 * saturate(1.0 - f32(min(inside.x, inside.y)) / 12.0);
    let rate = (old.y + step.seconds * (step.stiffness * laplacian.x + VISCOSITY * laplacian.y - SPRING * old.x)) / (1.0 + damping * step.seconds);
    let broken = 2.0 * max(abs(rate) - BREAKING_RATE, 0.0) * saturate(1.0 - 2.0 * old.z);
    let foam = old.z + step.seconds * (3.0 * laplacian.z + broken - FOAM_FADING * old.z - 0.01);
    return vec4(old.x + step.seconds * rate, rate, foam, old.w);
}

fn store(cell: vec2<u32>, step: Step, state: vec4<f32>) {
    textureStore(after, cell, step.layer, vec4(clamp(state.xyz, vec3(-LIMITS.xy, 0.0), LIMITS), state.w));
}

fn distance_to(splat: Splat, point: vec2<f32>) -> f32 {
    let along = splat.end - splat.start;
    return distance(point, splat.start + along * saturate(dot(point - splat.start, along) / (dot(along, along) + 1e-6)));
}

// The first half of a frame's first step also scrolls the window and applies its splats, which each workgroup culls.
@compute @workgroup_size(TILE, TILE)
fn first_half(@builtin(global_invocation_id) id: vec3<u32>, @builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let step = job.steps[id.z];
    if thread < step.splat_count {
        let splat = job.splats[step.first_splat + thread];
        if distance_to(splat, (vec2<f32>(tile.xy) + 0.5) * f32(TILE)) < SPLAT_REACH * splat.radius + 0.71 * f32(TILE) {
            atomicOr(&touching[thread / 32u], 1u << (thread % 32u));
        }
    }
    workgroupBarrier();

    var state = advanced(vec2<i32>(id.xy), step.scroll, step);
    state.w = state_at(vec2<i32>(id.xy) + step.scroll, step.layer).x;
    for (var word = 0u; word * 32u < step.splat_count; word++) {
        for (var bits = atomicLoad(&touching[word]); bits != 0u; bits &= bits - 1u) {
            let splat = job.splats[step.first_splat + word * 32u + firstTrailingBit(bits)];
            let away = distance_to(splat, vec2<f32>(id.xy) + 0.5) / splat.radius;
            let bell = exp(-away * away) * saturate(2.0 * (SPLAT_REACH - away));
            // A splat raises as much water around itself as it pushes down in its middle.
            state.y -= splat.speed * bell * (1.0 - away * away);
            state.z += splat.foam * bell;
        }
    }
    store(id.xy, step, state);
}

@compute @workgroup_size(TILE, TILE)
fn second_half(@builtin(global_invocation_id) id: vec3<u32>) {
    store(id.xy, job.steps[id.z], advanced(vec2<i32>(id.xy), vec2(0), job.steps[id.z]));
}

// Either half of each step after a frame's first.
@compute @workgroup_size(TILE, TILE)
fn extra_half(@builtin(global_invocation_id) id: vec3<u32>) {
    if job.steps[id.z].repeats != 0u {
        store(id.xy, job.steps[id.z], advanced(vec2<i32>(id.xy), vec2(0), job.steps[id.z]));
    }
}

// Copies the old lattice's ripples to the new one, with bilinear filtering.
@compute @workgroup_size(TILE, TILE)
fn resample(@builtin(global_invocation_id) id: vec3<u32>) {
    let resampling = job.resamplings[id.z];
    if resampling.scale > 0.0 {
        let place = resampling.offset + (vec2<f32>(id.xy) + 0.5) * resampling.scale - 0.5;
        let cell = vec2<i32>(floor(place));
        let near = mix(state_at(cell, id.z), state_at(cell + vec2(1, 0), id.z), fract(place.x));
        let far = mix(state_at(cell + vec2(0, 1), id.z), state_at(cell + vec2(1, 1), id.z), fract(place.x));
        textureStore(after, id.xy, id.z, mix(near, far, fract(place.y)));
    }
}
