// A water's data, and where its surface is. `grid.rs` and `strip.rs` describe the meshes.
// Every vec2 is X and Z, in the world unless it says otherwise.
#define_import_path welter::water

#import bevy_pbr::mesh_view_bindings::view
#import welter::waves::{Particle, Waves, add_wave, shore_gain}
#import welter::water_constants::{
    CHOP_SIZES, MAP_FADE, MAX_CORNERS, MAX_DIVES, MAX_FACES, MAX_PLUMES, MAX_REGIONS, MAX_VOLUMES, MAX_WAVES, MAX_WINDOWS,
    SLACK_CELLS,
}

// What a wave's rise, now and a quarter turn on, adds to how near the water was to breaking at four moments.
struct Breaking {
    cosines: vec4<f32>,
    sines: vec4<f32>,
}

struct Chop {
    tiles: vec2<f32>,
    phase: vec2<f32>,
    // Root mean square slopes near the camera and far from it.
    slopes: vec2<f32>,
    wavelength: f32,
}

// In the water's frame.
struct Region {
    bounds: vec4<f32>,
    // A polygon's first edge, and the one past its last.
    edges: vec2<f32>,
    is_round: f32,
    is_wet: f32,
}

// A camera at or under the surface.
struct Dive {
    eye: vec3<f32>,
    // 1, or -1 if it is under another water.
    in_use: f32,
    // The surface's height over it, its slope, and 1 on a river.
    plane: vec4<f32>,
}

struct Water {
    waves: Waves,
    // One frame earlier.
    earlier: Waves,
    breaking: array<Breaking, MAX_WAVES>,
    chop: array<Chop, CHOP_SIZES>,
    regions: array<Region, MAX_REGIONS>,
    edges: array<vec4<f32>, MAX_CORNERS>,
    dives: array<Dive, MAX_DIVES>,
    // Of blood: the middle, the radius and the strength of each.
    plumes: array<vec4<f32>, MAX_PLUMES>,
    blood: vec3<f32>,
    plume_count: u32,
    // The origin and the X axis of the water's frame.
    frame: vec4<f32>,
    bounds: vec4<f32>,
    color: vec3<f32>,
    foam: f32,
    // Per metre.
    absorption: vec3<f32>,
    caustics: f32,
    // Zero if there is no depth map.
    map_size: vec2<f32>,
    // How much deeper the water is than its map says.
    map_rise: f32,
    // The side of the mesh's smallest cells.
    cell: f32,
    // Added to a place, it gives a point of the patterns, which drift with the current.
    shift: vec2<f32>,
    // The water's own time, in PERIODs.
    clock: f32,
    frame_seconds: f32,
    // A mean of the waves'.
    wavelength: f32,
    // How readily crests break, from 0 to 1.
    whitecaps: f32,
    animate: f32,
    region_count: u32,
    sizes_drawn: u32,
    mirror_steps: u32,
    mirror: f32,
}

struct Exclusions {
    spheres: array<vec4<f32>, MAX_VOLUMES>,
    spans: array<vec4<u32>, MAX_VOLUMES>,
    faces: array<vec4<f32>, MAX_FACES>,
    count: u32,
}

struct Around {
    // Each ripple window's corner, its side (0 if it is calm), and how far the frame is between its last two steps.
    windows: array<vec4<f32>, MAX_WINDOWS>,
    exclusions: Exclusions,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> water: Water;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var<uniform> around: Around;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var depth_map: texture_2d<f32>;

// Only a river's mesh has normals.
struct Vertex {
    @location(0) position: vec3<f32>,
#ifdef VERTEX_NORMALS
    @location(1) flow: vec3<f32>,
#endif
    @location(2) uv: vec2<f32>,
}

// What a water's fragment shader gets.
struct Surface {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    // Where this bit of water would be without waves. Pass it to `add_wave`.
    @location(1) rest: vec2<f32>,
    // A place in metres that moves with the water, for patterns. On a river X runs downstream.
    @location(2) spot: vec2<f32>,
    // A river's own flow, and zero on other waters.
    @location(3) flow: vec3<f32>,
    // The share of their height that the shallows leave the waves.
    @location(4) gain: f32,
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// Multiplies two complex numbers.
fn turned(point: vec2<f32>, by: vec2<f32>) -> vec2<f32> {
    return vec2(by.x * point.x - by.y * point.y, by.y * point.x + by.x * point.y);
}

fn in_frame(point: vec2<f32>) -> vec2<f32> {
    return turned(point - water.frame.xy, water.frame.zw * vec2(1.0, -1.0));
}

// How much of a wave survives when it is sampled every `spacing` metres.
fn resolved(wavelength: f32, spacing: f32) -> f32 {
    return saturate(0.5 * wavelength / spacing - 1.0);
}

fn gain_at(point: vec2<f32>) -> f32 {
    if water.map_size.x == 0.0 {
        return 1.0;
    }
    let place = in_frame(point);
    let cells = vec2<f32>(textureDimensions(depth_map) - 1u);
    let at = clamp((place / water.map_size + 0.5) * cells, vec2(0.0), cells);
    let cell = vec2<u32>(min(at, cells - 1.0));
    let share = at - vec2<f32>(cell);
    let left = vec2(textureLoad(depth_map, cell, 0).x, textureLoad(depth_map, cell + vec2(0u, 1u), 0).x);
    let right = vec2(textureLoad(depth_map, cell + vec2(1u, 0u), 0).x, textureLoad(depth_map, cell + 1u, 0).x);
    let rows = mix(left, right, share.x);
    let outside = length(max(abs(place) - 0.5 * water.map_size, vec2(0.0)));
    return shore_gain(mix(rows.x, rows.y, share.y) + water.map_rise, water.waves.reach, saturate(1.0 - outside / MAP_FADE));
}

// The waves that a mesh with cells of this `spacing` can hold.
fn particle_at(rest: vec2<f32>, spacing: f32) -> Particle {
    var particle = Particle();
    for (var index = 0u; index < water.waves.count; index++) {
        let wave = water.waves.waves[index];
        particle = add_wave(particle, wave, rest, resolved(wave.wavelength, spacing));
    }
    return particle;
}

fn lifted(rest: vec2<f32>, spacing: f32) -> Surface {
    let offset = particle_at(rest, spacing).offset;
    let plan = rest + offset.xz;
    let gain = gain_at(plan);
    let world = vec3(plan.x, water.waves.level + gain * offset.y, plan.y);
    // The mesh sways in the shallows as it does in the deep, and patterns must not.
    return Surface(vec4(0.0), world, rest, plan - gain * offset.xz, vec3(0.0), gain);
}

// A grid vertex's rest position, and the spacing of its neighbours.
fn grid_node(vertex: Vertex) -> vec3<f32> {
    // The mesh is densest under the camera, or where an orthographic one looks.
    var focus = view.world_position.xz;
    if is_orthographic() {
        let forward = -normalize(view.world_from_view[2].xyz);
        focus += forward.xz * (view.world_position.y - water.waves.level) / max(-forward.y, 0.05);
    }
    // In cells of this ring. They are whole numbers, so rings agree exactly where they meet.
    let cell = vertex.position.y;
    let eye = focus / cell;
    let hole = round(eye / 4.0) * 4.0;
    let node = clamp(round(eye / 2.0) * 2.0 + vertex.position.xz, hole - vertex.uv.y, hole + vertex.uv.y);
    let away = max(abs(node.x - eye.x), abs(node.y - eye.y));
    let slide = saturate((away - vertex.uv.x) / (vertex.uv.y - SLACK_CELLS - 0.01 - vertex.uv.x));
    let rest = (node - 2.0 * fract(node / 2.0) * slide) * cell;
    return vec3(rest, cell * (1.0 + slide));
}

// This view's, or one that is not in use.
fn own_dive() -> Dive {
    for (var index = 0u; index < MAX_DIVES; index++) {
        if distance(water.dives[index].eye, view.world_position) < 0.01 {
            return water.dives[index];
        }
    }
    return Dive();
}

fn place_vertex(vertex: Vertex) -> Surface {
#ifdef VERTEX_NORMALS
    let plan = water.frame.xy + turned(vertex.position.xz, water.frame.zw);
    let flow = turned(vertex.flow.xz, water.frame.zw);
    let world = vec3(plan.x, water.waves.level + vertex.position.y, plan.y);
    var surface = Surface(vec4(0.0), world, plan, vertex.uv, vec3(flow.x, vertex.flow.y, flow.y), 1.0);
#else
    let node = grid_node(vertex);
    // A triangle that far outside a lake goes behind the far plane. One that is partly so is folded onto a box.
    let inside = clamp(node.xy, water.bounds.xy - 0.5, water.bounds.zw + 0.5);
    if distance(inside, node.xy) > 4.0 * node.z {
        let folded = view.clip_from_world * vec4(inside.x, water.waves.level, inside.y, 1.0);
        return Surface(vec4(folded.xy, -1.0, folded.w), vec3(inside.x, water.waves.level, inside.y), inside, inside, vec3(0.0), 0.0);
    }
    var surface = lifted(inside, node.z);
#endif
    surface.position = view.clip_from_world * vec4(surface.world, 1.0);
    if own_dive().in_use < 0.0 {
        surface.position.z = -1.0;
    }
    return surface;
}

fn is_in_region(region: Region, place: vec2<f32>) -> bool {
    if any(place < region.bounds.xy) || any(place > region.bounds.zw) {
        return false;
    }
    if region.is_round > 0.0 {
        return distance(2.0 * place, region.bounds.xy + region.bounds.zw) <= region.bounds.z - region.bounds.x;
    }
    var inside = region.edges.x == region.edges.y;
    for (var index = u32(region.edges.x); index < u32(region.edges.y); index++) {
        let edge = water.edges[index];
        if (edge.y > place.y) != (edge.w > place.y) && place.x < mix(edge.x, edge.z, (place.y - edge.y) / (edge.w - edge.y)) {
            inside = !inside;
        }
    }
    return inside;
}

// Whether a point is past the water's edge, in a dry region or in an exclusion shape. Discard such a fragment.
fn is_dry(world: vec3<f32>) -> bool {
    let place = in_frame(world.xz);
    for (var index = 0u; index < water.region_count; index++) {
        if is_in_region(water.regions[index], place) != (water.regions[index].is_wet > 0.0) {
            return true;
        }
    }
    for (var index = 0u; index < around.exclusions.count; index++) {
        let sphere = around.exclusions.spheres[index];
        let offset = world - sphere.xyz;
        var inside = dot(offset, offset) < sphere.w * sphere.w;
        let span = around.exclusions.spans[index];
        for (var face = span.x; inside && face < span.y; face++) {
            inside = dot(around.exclusions.faces[face].xyz, offset) < around.exclusions.faces[face].w;
        }
        if inside {
            return true;
        }
    }
    return false;
}
