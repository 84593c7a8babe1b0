// A water's data, and where its surface is. `clipmap.rs` and `river_mesh.rs` describe the meshes.
// Every vec2 is X and Z, in the world unless it says otherwise.
#define_import_path welter::water

#import bevy_pbr::mesh_view_bindings::view
#import welter::waves::{Particle, WakeSource, Waves, add_wave, shore_gain, wake_rise}
#import welter::water_constants::{
    CHOP_SIZES, MAP_FADE, MAX_CORNERS, MAX_SUBMERGED, MAX_FACES, MAX_PLUMES, MAX_REGIONS, MAX_VOLUMES, MAX_WAVES, MAX_WINDOWS,
    IN_OTHER_WATER, MAX_WAKE_NODES, SKY_WORDS, SLACK_CELLS, WAKE_GROUP, WAKE_GROUPS,
}

// What a wave's rise, now and a quarter turn on, adds to how near the water was to breaking at four moments.
struct Breaking {
    cosines: vec4<f32>,
    sines: vec4<f32>,
}

// One size of chop: how its texture is laid down, and the cosine and sine of its phase.
struct Chop {
    tiles: vec2<f32>,
    phase: vec2<f32>,
    // Root mean square slopes near the camera and far from it.
    near_slope: f32,
    far_slope: f32,
    wavelength: f32,
}

// A rectangle, circle or polygon in the water's frame.
struct Region {
    // The corners of a box around the region.
    low: vec2<f32>,
    high: vec2<f32>,
    // A polygon's first edge, and the one past its last.
    first_edge: u32,
    end_edge: u32,
    is_round: u32,
    // This is 1 for a lake's outline, and 0 for a dry region.
    is_wet: u32,
}

struct Edge {
    start: vec2<f32>,
    end: vec2<f32>,
}

// A plume of blood.
struct Plume {
    center: vec2<f32>,
    radius: f32,
    strength: f32,
}

// A camera at or under the surface.
struct SubmergedCamera {
    eye: vec3<f32>,
    // This is IN_THIS_WATER, IN_OTHER_WATER, or 0 for an entry that is not in use.
    state: u32,
    // The slope and the height of the surface over the camera.
    slope: vec2<f32>,
    height: f32,
    is_river: u32,
}

// How open the water is to the sky, in a square grid.
struct SkyCover {
    // A byte for each cell. Under half of its range is darkness.
    cells: array<vec4<u32>, SKY_WORDS>,
    corner: vec2<f32>,
    // The side of a cell, which is 0 if nothing covers the water.
    cell: f32,
    // The share of the grid's rim that is open.
    beyond: f32,
}

// One place on a vessel's track. The fields with no comment are those of a `WakeSource`.
struct WakeNode {
    // Where the bow passed, and the same for the node before.
    position: vec2<f32>,
    before: vec2<f32>,
    direction: vec2<f32>,
    gaps: vec2<f32>,
    speed: f32,
    age: f32,
    amplitude: f32,
    length: f32,
    beam: f32,
    // How much foam is left, from 0 to 1.
    foam: f32,
    // The ring that its waves lie in, whose centre is one radius ahead, and half of its width.
    ring_radius: f32,
    ring_width: f32,
}

struct Wakes {
    nodes: array<WakeNode, MAX_WAKE_NODES>,
    // The least and the greatest corner of a box round each WAKE_GROUP nodes.
    groups: array<vec4<f32>, WAKE_GROUPS>,
    count: u32,
    // A trail widens by this share of the beam for each root of a second.
    spreading: f32,
}

struct Water {
    waves: Waves,
    // The waves one frame earlier.
    earlier: Waves,
    breaking: array<Breaking, MAX_WAVES>,
    chop: array<Chop, CHOP_SIZES>,
    regions: array<Region, MAX_REGIONS>,
    edges: array<Edge, MAX_CORNERS>,
    submerged: array<SubmergedCamera, MAX_SUBMERGED>,
    plumes: array<Plume, MAX_PLUMES>,
    sky: SkyCover,
    // The colour of the plumes.
    blood: vec3<f32>,
    plume_count: u32,
    // The origin and the X axis of the water's frame.
    origin: vec2<f32>,
    x_axis: vec2<f32>,
    // The corners of a box around the water.
    low: vec2<f32>,
    high: vec2<f32>,
    color: vec3<f32>,
    foam: f32,
    // The absorption of red, green and blue, per metre.
    absorption: vec3<f32>,
    caustics: f32,
    // The size of the depth map, which is zero if there is none.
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
    // The mean wavelength.
    wavelength: f32,
    // How readily crests break, from 0 to 1.
    whitecaps: f32,
    animate: f32,
    region_count: u32,
    sizes_drawn: u32,
    // The steps and the strength of screen-space reflections.
    ssr_steps: u32,
    ssr_strength: f32,
    // From 0 for no rain to 1 for a downpour.
    rain: f32,
    // The owner of the volumes that a compartment's water is in. It is 0 for any other water, which is in none.
    owner: u32,
}

// A convex shape that keeps out every water but its owner's.
struct Volume {
    // A sphere around the shape.
    center: vec3<f32>,
    radius: f32,
    // The shape's first face, and the one past its last.
    first_face: u32,
    end_face: u32,
    owner: u32,
    // The volumes are sorted by this, and the first that holds a point counts there.
    rank: f32,
}

// A point is inside a face if its offset from the volume's centre, dotted with the normal, is under `offset`.
struct Face {
    normal: vec3<f32>,
    offset: f32,
}

struct Exclusions {
    volumes: array<Volume, MAX_VOLUMES>,
    faces: array<Face, MAX_FACES>,
    count: u32,
}

struct RippleWindow {
    corner: vec2<f32>,
    // The side is 0 while the window is calm.
    side: f32,
    // How far the frame is between the window's last two steps.
    blend: f32,
}

// What is the same for every water.
struct Globals {
    windows: array<RippleWindow, MAX_WINDOWS>,
    exclusions: Exclusions,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> water: Water;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var<uniform> water_globals: Globals;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var depth_map: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(6) var<uniform> wakes: Wakes;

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
    // The slope that the wakes add, and the thickness of their foam.
    @location(5) wake: vec3<f32>,
    // With MSAA `world` can lie far outside a triangle that is seen edge on. This is a point that the triangle covers.
    @location(6) @interpolate(perspective, centroid) covered: vec3<f32>,
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// Multiplies two complex numbers.
fn complex_mul(point: vec2<f32>, by: vec2<f32>) -> vec2<f32> {
    return vec2(by.x * point.x - by.y * point.y, by.y * point.x + by.x * point.y);
}

fn in_frame(point: vec2<f32>) -> vec2<f32> {
    return complex_mul(point - water.origin, water.x_axis * vec2(1.0, -1.0));
}

// Gives how much of a wave survives when it is sampled every `spacing` metres.
fn band_limit(wavelength: f32, spacing: f32) -> f32 {
    return saturate(0.5 * wavelength / spacing - 1.0);
}

// Gives the share of their height that the shallows leave the waves, from a bilinear read of the depth map.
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

// Sums the waves that a mesh with cells of this `spacing` can hold.
fn particle_at(rest: vec2<f32>, spacing: f32) -> Particle {
    var particle = Particle();
    for (var index = 0u; index < water.waves.count; index++) {
        let wave = water.waves.waves[index];
        particle = add_wave(particle, wave, rest, band_limit(wave.wavelength, spacing));
    }
    return particle;
}

// Gives the thickness of the foam that a vessel has left between a node and the one before, at an offset from the node.
fn trail_foam(node: WakeNode, offset: vec2<f32>, spacing: f32) -> f32 {
    let back = node.before - node.position;
    let along = saturate(dot(offset, back) / (dot(back, back) + 1e-6));
    let age = max(node.age + along * node.gaps.x, 0.0);
    // The trail opens from the bow to the hull's width, and then spreads. One that is narrower than the mesh's cells is blurred.
    let hulls = age * node.speed / node.length;
    let width = node.beam * (0.25 + 0.4 * saturate(3.0 * hulls) + wakes.spreading * sqrt(age));
    let blurred = max(width, min(spacing, 1.5 * width));
    let across = length(offset - along * back) / blurred;
    // It is white behind the stern, and thins into two lanes of lace along its edges.
    let lanes = mix(1.0, 0.62 + 0.38 * smoothstep(0.1, 0.6, across), saturate(0.4 * hulls - 0.5));
    let fresh = 0.5 + 0.5 * exp(-0.12 * age);
    return node.foam * fresh * lanes * (1.0 - smoothstep(0.55, 1.0, across)) * sqrt(width / blurred);
}

// Gives the rise of the wakes at a point, their slope, and the thickness of their foam.
fn wakes_at(point: vec2<f32>, spacing: f32) -> vec4<f32> {
    var sum = vec4(0.0);
    var crests = 0.0;
    for (var first = 0u; first < wakes.count; first += WAKE_GROUP) {
        let group = wakes.groups[first / WAKE_GROUP];
        if any(point < group.xy) || any(point > group.zw) {
            continue;
        }
        for (var index = first; index < min(first + WAKE_GROUP, wakes.count); index++) {
            let node = wakes.nodes[index];
            let offset = point - node.position;
            sum.w = max(sum.w, trail_foam(node, offset, spacing));
            if node.amplitude > 0.0 && abs(distance(offset, node.direction * node.ring_radius) - node.ring_radius) < node.ring_width {
                let source = WakeSource(node.direction, node.gaps, node.speed, node.age, node.amplitude, node.length, node.beam);
                // Near the camera the short waves are kept, so that the surface is the game's. Far off they would alias.
                let rise = wake_rise(source, offset, spacing * clamp(4.0 * spacing, 1.0, 2.0));
                sum += vec4(rise, 0.0);
                // The young crests break.
                crests += node.foam * rise.x / (node.amplitude + 0.05) * exp(-0.45 * max(node.age, 0.0));
            }
        }
    }
    return vec4(sum.xyz, max(sum.w, min(crests - 0.1, 0.9)));
}

// Moves a point at rest to where the waves put it.
fn displace(rest: vec2<f32>, spacing: f32) -> Surface {
    let offset = particle_at(rest, spacing).offset;
    let plan = rest + offset.xz;
    let gain = gain_at(plan);
    let wake = wakes_at(plan, spacing);
    let world = vec3(plan.x, water.waves.level + gain * (offset.y + wake.x), plan.y);
    // The mesh sways in the shallows as it does in the deep, and patterns must not.
    return Surface(vec4(0.0), world, rest, plan - gain * offset.xz, vec3(0.0), gain, vec3(gain * wake.yz, wake.w), world);
}

// Gives a clipmap vertex's rest position, and the spacing of its neighbours.
fn clipmap_node(vertex: Vertex) -> vec3<f32> {
    // The mesh is densest under the camera, or where an orthographic one looks.
    var focus = view.world_position.xz;
    if is_orthographic() {
        let forward = -normalize(view.world_from_view[2].xyz);
        focus += forward.xz * (view.world_position.y - water.waves.level) / max(-forward.y, 0.05);
    }
    // What follows is in cells of this ring. Those are whole numbers, so rings agree exactly where they meet.
    let cell = vertex.position.y;
    let eye = focus / cell;
    let hole = round(eye / 4.0) * 4.0;
    let node = clamp(round(eye / 2.0) * 2.0 + vertex.position.xz, hole - vertex.uv.y, hole + vertex.uv.y);
    let away = max(abs(node.x - eye.x), abs(node.y - eye.y));
    let slide = saturate((away - vertex.uv.x) / (vertex.uv.y - SLACK_CELLS - 0.01 - vertex.uv.x));
    let rest = (node - 2.0 * fract(node / 2.0) * slide) * cell;
    return vec3(rest, cell * (1.0 + slide));
}

// Gives this view's entry among the submerged cameras, or one that is not in use.
fn own_submersion() -> SubmergedCamera {
    for (var index = 0u; index < MAX_SUBMERGED; index++) {
        if distance(water.submerged[index].eye, view.world_position) < 0.01 {
            return water.submerged[index];
        }
    }
    return SubmergedCamera();
}

fn place_vertex(vertex: Vertex) -> Surface {
#ifdef VERTEX_NORMALS
    let plan = water.origin + complex_mul(vertex.position.xz, water.x_axis);
    let flow = complex_mul(vertex.flow.xz, water.x_axis);
    let world = vec3(plan.x, water.waves.level + vertex.position.y, plan.y);
    var surface = Surface(vec4(0.0), world, plan, vertex.uv, vec3(flow.x, vertex.flow.y, flow.y), 1.0, vec3(0.0), world);
#else
    let node = clipmap_node(vertex);
    // A triangle that is far outside a lake goes behind the far plane. One that is partly so is folded onto a box.
    let inside = clamp(node.xy, water.low - 0.5, water.high + 0.5);
    if distance(inside, node.xy) > 4.0 * node.z {
        let folded = view.clip_from_world * vec4(inside.x, water.waves.level, inside.y, 1.0);
        let level = vec3(inside.x, water.waves.level, inside.y);
        return Surface(vec4(folded.xy, -1.0, folded.w), level, inside, inside, vec3(0.0), 0.0, vec3(0.0), level);
    }
    var surface = displace(inside, node.z);
#endif
    surface.position = view.clip_from_world * vec4(surface.world, 1.0);
    if own_submersion().state == IN_OTHER_WATER {
        surface.position.z = -1.0;
    }
    return surface;
}

fn is_in_region(region: Region, place: vec2<f32>) -> bool {
    if any(place < region.low) || any(place > region.high) {
        return false;
    }
    if region.is_round != 0u {
        return distance(2.0 * place, region.low + region.high) <= region.high.x - region.low.x;
    }
    // A region with no edges is its box. A polygon is tested by the even-odd rule.
    var inside = region.first_edge == region.end_edge;
    for (var index = region.first_edge; index < region.end_edge; index++) {
        let a = water.edges[index].start;
        let b = water.edges[index].end;
        if (a.y > place.y) != (b.y > place.y) && place.x < mix(a.x, b.x, (place.y - a.y) / (b.y - a.y)) {
            inside = !inside;
        }
    }
    return inside;
}

// Whether a point is past the water's edge, in a dry region, or in a space that is not its own. Discard such a fragment.
fn is_dry(world: vec3<f32>) -> bool {
    let place = in_frame(world.xz);
    for (var index = 0u; index < water.region_count; index++) {
        if is_in_region(water.regions[index], place) != (water.regions[index].is_wet != 0u) {
            return true;
        }
    }
    for (var index = 0u; index < water_globals.exclusions.count; index++) {
        let volume = water_globals.exclusions.volumes[index];
        let offset = world - volume.center;
        var inside = dot(offset, offset) < volume.radius * volume.radius;
        for (var n = volume.first_face; inside && n < volume.end_face; n++) {
            let face = water_globals.exclusions.faces[n];
            inside = dot(face.normal, offset) < face.offset;
        }
        if inside {
            return volume.owner != water.owner;
        }
    }
    return water.owner != 0u;
}
