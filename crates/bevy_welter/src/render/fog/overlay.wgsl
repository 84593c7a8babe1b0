// The fog of war. `FogStyle` in the core has the formula for the ground. Points are offsets from the camera. With `FADE` it fades a
// layer of transparent things by the fog that they stand in.

#import welter::effect_view::{ENDLESS, effect_view, nearest_box}
#import welter::fog_constants::{
    CHEST, FLOOR_TOLERANCE, HEAD, LEAST_HEIGHT, MAX_SCANS, MAX_VIEWERS, MIDDLE_SLOPE, ROWS, SCAN_CLEAR_SHARE, SPREAD_FROM,
}

struct Viewer {
    eye: vec3<f32>,
    range: f32,
    // The direction that it faces, and the cosine of its cone's half angle.
    forward: vec3<f32>,
    cosine: f32,
    // This is 1 if the camera looks through this eye. No wall is then between the eye and what is drawn.
    is_camera: u32,
}

struct Fog {
    // This takes clip space to the world, less the camera's position.
    offset_from_clip: mat4x4<f32>,
    viewers: array<Viewer, MAX_VIEWERS>,
    // The centre and the radius of each scan, and of the spot around each enemy that is seen outside the fans.
    scans: array<vec4<f32>, MAX_SCANS>,
    grid_corner: vec3<f32>,
    grid_height: f32,
    color: vec3<f32>,
    opacity: f32,
    // The weights of the blur across rays, from the middle tap outward.
    weights: vec3<f32>,
    unexplored_opacity: f32,
    cell_size: f32,
    clear_share: f32,
    wall_strength: f32,
    wall_softness: f32,
    spread: f32,
    rays: u32,
    viewer_count: u32,
    scan_count: u32,
    // This is 1 if some viewers have no fan, and then the grid clears the fog for them.
    is_crowded: u32,
}

#ifdef MULTISAMPLED
@group(0) @binding(0) var depth: texture_depth_multisampled_2d;
#else
@group(0) @binding(0) var depth: texture_depth_2d;
#endif
@group(0) @binding(2) var<uniform> fog: Fog;
// Each ray of each viewer has a row of depths. A texel holds one depth and the next, as shares of the range.
@group(0) @binding(3) var fans: texture_2d<u32>;

const TAU: f32 = 6.2831853;
// A surface whose normal has at least this Y is ground.
const LEAST_GROUND: f32 = 0.5;
// A point on the side of something is as clear as the one this many metres over it, since a man is seen whole if his head is.
const SIDE_LIFT: f32 = 1.4;

// Gives how far a point is in a viewer's shadows, from 0 to 1. `polar` is its distance out and its angle in turns, `up` its height over
// the eye, and `facing` the unit direction out and up that is tested against the cone. It counts as `nearer` metres nearer.
fn shadow_at(index: u32, polar: vec2<f32>, up: f32, facing: vec2<f32>, nearer: f32, softness: f32) -> f32 {
    let viewer = fog.viewers[index];
    let rays = f32(fog.rays);
    let row = (1.0 + up / (abs(up) + MIDDLE_SLOPE * polar.x + 1e-9)) * f32(ROWS / 2u);
    let reach = vec2(max(polar.x, abs(up)) - nearer);
    let spacing = max(fog.spread / max(polar.x, SPREAD_FROM), 1.0 / rays);
    // Five taps across the rays soften the edge of a shadow, and each blends the rays and the rows on either side of it.
    var shadow = 0.0;
    for (var n = 0; n < 10; n++) {
        let tap = n / 2 - 2;
        let place = (polar.y + f32(tap) * spacing) * rays;
        let ray = (u32(place) + u32(n & 1)) % fog.rays;
        var shares = vec2(1.0);
        if viewer.is_camera == 0u {
            shares = unpack2x16unorm(textureLoad(fans, vec2(min(u32(row), ROWS - 1u), index * fog.rays + ray), 0).x);
        }
        if viewer.cosine > -1.0 {
            let angle = TAU * f32(ray) / rays;
            shares *= f32(dot(viewer.forward, vec3(cos(angle) * facing.x, facing.y, sin(angle) * facing.x)) >= viewer.cosine);
        }
        let hits = shares * viewer.range;
        let shadows = select(smoothstep(hits - softness, hits + softness, reach), vec2(0.0), shares >= vec2(1.0));
        let weight = fog.weights[abs(tap)] * select(1.0 - fract(place), fract(place), (n & 1) == 1);
        shadow += weight * mix(shadows.x, shadows.y, fract(row));
    }
    return shadow;
}

// Gives the share of the full opacity that one viewer leaves at a point of a surface.
fn thickness(index: u32, point: vec3<f32>, normal: vec3<f32>) -> f32 {
    let toward = point - fog.viewers[index].eye;
    let is_ground = normal.y >= LEAST_GROUND;
    // The heights over the eye that are looked at, from the highest down. The last is only for ground that is raised.
    var ups = toward.y + vec3(HEAD, CHEST, max(-toward.y, LEAST_HEIGHT));
    var count = 2 + i32(-toward.y < CHEST - LEAST_HEIGHT);
    var nearer = 0.0;
    if !is_ground {
        ups = toward.y + vec3(select(SIDE_LIFT, -CHEST, normal.y < -LEAST_GROUND), 0.0, 0.0);
        count = 2;
        // The face that stops a ray is seen, so the shadow starts behind it.
        nearer = fog.wall_softness * f32(dot(normal, toward) < 0.0);
    }
    let line = vec2(length(toward.xz), clamp(0.0, min(ups.x, ups.y), max(ups.x, ups.y)));
    let range = fog.viewers[index].range;
    if length(line) >= range {
        return 1.0;
    }
    // Some GPUs give no angle where X is zero.
    let turns = atan2(toward.z, select(toward.x, 1e-9, toward.x == 0.0)) / TAU + 1.0;
    var shadow = 1.0;
    for (var n = 0; n < count && shadow > 0.0; n++) {
        let softness = select(fog.wall_softness, min(fog.wall_softness, LEAST_HEIGHT), n == 2);
        shadow = min(shadow, shadow_at(index, vec2(line.x, turns), ups[n], normalize(line + vec2(1e-9, 0.0)), nearer, softness));
    }
    return max(smoothstep(fog.clear_share * range, range, length(line)), fog.wall_strength * shadow);
}

#ifdef GRID
// `TeamGrid::write_floors` in the core describes a texel.
@group(0) @binding(4) var grid: texture_2d<u32>;

// Gives how explored and how visible the floor under a point is. A cubic B-spline over the cells rounds off their corners.
fn exploration(point: vec3<f32>) -> vec2<f32> {
    let size = vec2<f32>(textureDimensions(grid));
    let at = clamp((point - fog.grid_corner).xz / fog.cell_size - 0.5, vec2(-3.0), size + 3.0);
    let level = min((point.y + FLOOR_TOLERANCE - fog.grid_corner.y) / fog.grid_height * 254.0, 254.0);
    var sum = vec2(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let cell = floor(at) + vec2(f32(tap % 4 - 1), f32(tap / 4 - 1));
        let outer = 2.0 - abs(cell - at);
        let inner = max(outer - 1.0, vec2(0.0));
        let weight = (outer * outer * outer - 4.0 * inner * inner * inner) / 6.0;
        if all(cell >= vec2(0.0)) && all(cell < size) {
            let texel = textureLoad(grid, vec2<u32>(cell), 0).x;
            let is_under = vec3<f32>((vec3(texel) >> vec3(8u, 16u, 24u)) & vec3(255u)) <= vec3(level);
            let first = 2u * dot(vec3<u32>(is_under), vec3(1u));
            sum += weight.x * weight.y * vec2<f32>((vec2(texel) >> vec2(first, first + 1u)) & vec2(1u));
        }
    }
    return smoothstep(vec2(0.1), vec2(0.9), sum);
}
#endif

fn opacity_at(point: vec3<f32>, normal: vec3<f32>) -> f32 {
    var least = 1.0;
    var opacity = fog.opacity;
#ifdef GRID
    let known = exploration(point);
    least -= known.y * f32(fog.is_crowded);
    opacity = mix(fog.unexplored_opacity, opacity, known.x);
#endif
    for (var n = 0u; n < fog.scan_count; n++) {
        let share = distance(point.xz, fog.scans[n].xz) / max(fog.scans[n].w, 1e-3);
        least = min(least, saturate((share - SCAN_CLEAR_SHARE) / (1.0 - SCAN_CLEAR_SHARE)));
    }
    for (var viewer = 0u; viewer < fog.viewer_count && least > 0.0; viewer++) {
        least = min(least, thickness(viewer, point, normal));
    }
    return opacity * least;
}

// Gives the offset from the camera to what a pixel shows at a depth.
fn offset_at(pixel: vec2<f32>, z: f32) -> vec3<f32> {
    let ndc = (2.0 * (pixel - effect_view.viewport.xy) / effect_view.viewport.zw - 1.0) * vec2(1.0, -1.0);
    let offset = fog.offset_from_clip * vec4(ndc, z, 1.0);
    return offset.xyz / offset.w;
}

// Gives a pixel's depth, or one that no surface goes on to if it is outside the viewport.
fn depth_at(pixel: vec2<f32>, sample: u32) -> f32 {
    let is_inside = all(pixel > effect_view.viewport.xy) && all(pixel < effect_view.viewport.xy + effect_view.viewport.zw);
    return select(-9.0, textureLoad(depth, vec2<u32>(max(pixel, vec2(0.0))), i32(sample)), is_inside);
}

// Gives the change of a surface's depth over a step of one pixel, from the side on which it changes less.
fn depth_slope(pixel: vec2<f32>, z: f32, step: vec2<f32>, sample: u32) -> f32 {
    let slopes = vec2(depth_at(pixel + step, sample) - z, z - depth_at(pixel - step, sample));
    return select(slopes.y, slopes.x, abs(slopes.x) < abs(slopes.y));
}

fn scene_opacity(pixel: vec2<f32>, sample: u32) -> f32 {
    let z = depth_at(pixel, sample);
    if z <= 0.0 {
        // A pixel where nothing was drawn is out of everyone's sight.
        return fog.unexplored_opacity;
    }
    let point = offset_at(pixel, z);
    let right = offset_at(pixel + vec2(1.0, 0.0), z + depth_slope(pixel, z, vec2(1.0, 0.0), sample)) - point;
    let down = offset_at(pixel + vec2(0.0, 1.0), z + depth_slope(pixel, z, vec2(0.0, 1.0), sample)) - point;
    let across = cross(down, right);
    // A mirror's camera swaps the sides, so the normal is turned toward the near plane.
    let normal = across * sign(dot(across, offset_at(pixel, 1.0) - point)) / max(length(across), 1e-20);
    return opacity_at(point, normal);
}

#ifdef FADE
#ifdef GRID
@group(0) @binding(5) var before: texture_2d<f32>;
#else
@group(0) @binding(4) var before: texture_2d<f32>;
#endif

@fragment
fn fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    var passing = 1.0;
    // A pixel on a thing's outline may miss its box at some of its corners.
    for (var corner = 0u; corner < 4u; corner++) {
        let through = pixel.xy + vec2(f32(corner & 1u), f32(corner >> 1u)) - 0.5;
        let start = offset_at(through, 1.0);
        let way = normalize(offset_at(through, 0.75) - start);
        let along = nearest_box(effect_view.own_boxes, start, way);
        if along < ENDLESS {
            let to_come = select(0.0, scene_opacity(pixel.xy, 0u), effect_view.is_under_fog != 0u);
            passing = saturate((1.0001 - opacity_at(start + way * along, vec3(0.0, 1.0, 0.0))) / (1.0001 - to_come));
            break;
        }
    }
    if passing == 1.0 {
        discard;
    }
#ifdef ADD
    return vec4(textureLoad(before, vec2<i32>(pixel.xy), 0).rgb * (1.0 - passing), 0.0);
#else
    return vec4(passing);
#endif
}
#else
@fragment
fn fragment(
    @builtin(position) pixel: vec4<f32>,
#ifdef MULTISAMPLED
    @builtin(sample_index) sample: u32,
#endif
) -> @location(0) vec4<f32> {
#ifndef MULTISAMPLED
    let sample = 0u;
#endif
    return vec4(fog.color, scene_opacity(pixel.xy, sample));
}
#endif
