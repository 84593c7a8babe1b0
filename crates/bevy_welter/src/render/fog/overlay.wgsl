// The fog of war. `FogStyle` in the core has the formula. Places are world X and Z less the camera's. With `FADE` it
// fades a layer of transparent things by the fog that they stand in.

#import welter::effect_view::{ENDLESS, effect_view, nearest_box}
#import welter::fog_constants::MAX_VIEWERS

struct Viewer {
    position: vec2<f32>,
    range: f32,
}

struct Fog {
    // This takes clip space to the world, less the camera's position.
    offset_from_clip: mat4x4<f32>,
    viewers: array<Viewer, MAX_VIEWERS>,
    grid_corner: vec2<f32>,
    grid_size: vec2<f32>,
    color: vec3<f32>,
    opacity: f32,
    // The weights of the blur across rays, from the middle tap outward.
    weights: vec3<f32>,
    unexplored_opacity: f32,
    clear_share: f32,
    wall_strength: f32,
    wall_softness: f32,
    spread: f32,
    spread_from: f32,
    rays: u32,
    viewer_count: u32,
    // This is 1 if some viewers have no fan, and then the grid clears the fog for them.
    is_crowded: u32,
}

#ifdef MULTISAMPLED
@group(0) @binding(0) var depth: texture_depth_multisampled_2d;
#else
@group(0) @binding(0) var depth: texture_depth_2d;
#endif
@group(0) @binding(2) var<uniform> fog: Fog;
// Each viewer has a row of hit distances.
@group(0) @binding(3) var fans: texture_2d<f32>;

const TAU: f32 = 6.2831853;

// Gives how far a point on one ray is in the shadow of what the ray hit, from 0 to 1.
fn shadow_along(viewer: u32, ray: u32, distance: f32) -> f32 {
    let hit = textureLoad(fans, vec2(ray % fog.rays, viewer), 0).x;
    let shadow = smoothstep(hit - fog.wall_softness, hit + fog.wall_softness, distance);
    return select(shadow, 0.0, hit >= fog.viewers[viewer].range);
}

// Gives the share of the full opacity that one viewer leaves at a place.
fn thickness(viewer: u32, place: vec2<f32>) -> f32 {
    let toward = place - fog.viewers[viewer].position;
    let distance = length(toward);
    let range = fog.viewers[viewer].range;
    if distance >= range {
        return 1.0;
    }
    let rays = f32(fog.rays);
    // Some GPUs give no angle where X is zero.
    let turns = atan2(toward.y, select(toward.x, 1e-9, toward.x == 0.0)) / TAU + 1.0;
    let spacing = max(fog.spread / max(distance, fog.spread_from), 1.0 / rays);
    // Five taps across the rays soften the edge of a shadow.
    var shadow = 0.0;
    for (var tap = -2; tap <= 2; tap++) {
        let ray = (turns + f32(tap) * spacing) * rays;
        let pair = vec2(shadow_along(viewer, u32(ray), distance), shadow_along(viewer, u32(ray) + 1u, distance));
        shadow += fog.weights[abs(tap)] * mix(pair.x, pair.y, fract(ray));
    }
    return max(smoothstep(fog.clear_share * range, range, distance), fog.wall_strength * shadow);
}

#ifdef GRID
@group(0) @binding(4) var grid: texture_2d<f32>;

// Gives how explored and how visible a place is. A cubic B-spline over the cells rounds off their corners.
fn exploration(place: vec2<f32>) -> vec2<f32> {
    let size = vec2<f32>(textureDimensions(grid));
    let at = clamp((place - fog.grid_corner) / fog.grid_size * size - 0.5, vec2(-3.0), size + 3.0);
    var sum = vec2(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let cell = floor(at) + vec2(f32(tap % 4 - 1), f32(tap / 4 - 1));
        let outer = 2.0 - abs(cell - at);
        let inner = max(outer - 1.0, vec2(0.0));
        let weight = (outer * outer * outer - 4.0 * inner * inner * inner) / 6.0;
        if all(cell >= vec2(0.0)) && all(cell < size) {
            sum += weight.x * weight.y * textureLoad(grid, vec2<u32>(cell), 0).xy;
        }
    }
    return smoothstep(vec2(0.1), vec2(0.9), sum);
}
#endif

fn opacity_at(place: vec2<f32>) -> f32 {
    var least = 1.0;
    for (var viewer = 0u; viewer < fog.viewer_count && least > 0.0; viewer++) {
        least = min(least, thickness(viewer, place));
    }
    var opacity = fog.opacity;
#ifdef GRID
    let known = exploration(place);
    least = min(least, 1.0 - known.y * f32(fog.is_crowded));
    opacity = mix(fog.unexplored_opacity, opacity, known.x);
#endif
    return opacity * least;
}

// Gives the offset from the camera to what a pixel shows at a depth.
fn offset_at(pixel: vec2<f32>, z: f32) -> vec3<f32> {
    let ndc = (2.0 * (pixel - effect_view.viewport.xy) / effect_view.viewport.zw - 1.0) * vec2(1.0, -1.0);
    let offset = fog.offset_from_clip * vec4(ndc, z, 1.0);
    return offset.xyz / offset.w;
}

fn scene_opacity(pixel: vec2<f32>, sample: u32) -> f32 {
    let z = textureLoad(depth, vec2<u32>(pixel), i32(sample));
    // A pixel where nothing was drawn is out of everyone's sight.
    return opacity_at(select(vec2(1e9), offset_at(pixel, z).xz, z > 0.0));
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
            passing = saturate((1.0001 - opacity_at((start + way * along).xz)) / (1.0001 - to_come));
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
