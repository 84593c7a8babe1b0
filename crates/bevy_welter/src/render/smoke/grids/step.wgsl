// One step of a smoke grid (Fedkiw, Stam and Jensen, "Visual Simulation of Smoke", 2001). Each velocity lies on
// its cell's low face. The game's puffs feed the smoke and steer the air, so that neither strays far from them.

#import welter::smoke_buffer::{smoke_data, glow_at, hole_distance, scattered_transmittance}
#import welter::smoke_grid::Grid
#import welter::smoke_grid_constants::{MAX_PUFFS, TILE}
#import welter::walls::{wall_crossing, wall_normal}
#import welter::wind::wind_at

@group(0) @binding(2) var<uniform> grid: Grid;
// A bit for each cell that a solid touches.
@group(0) @binding(3) var<storage, read> obstacles: array<u32>;
// Each cell's pressure and divergence.
@group(0) @binding(4) var<storage, read_write> cells: array<vec2<f32>>;
@group(0) @binding(5) var linear_sampler: sampler;
@group(0) @binding(6) var billows: texture_3d<f32>;
// The velocity in m/s, and the heat as the acceleration that it gives.
@group(0) @binding(7) var air: texture_3d<f32>;
// The simulated density, and the rules'.
@group(0) @binding(8) var smoke: texture_3d<f32>;
@group(0) @binding(9) var curls: texture_3d<f32>;
@group(0) @binding(10) var result: texture_storage_3d<rgba16float, write>;
@group(0) @binding(11) var tint: texture_storage_3d<rgba8unorm, write>;

const X: vec3<i32> = vec3(1, 0, 0);
const Y: vec3<i32> = vec3(0, 1, 0);
const Z: vec3<i32> = vec3(0, 0, 1);
// Rates per second at which the air takes up its puffs' velocity or the wind's, and the smoke its puffs' density.
const STEERING: f32 = 1.6;
const WIND_RATE: f32 = 0.35;
const FEEDING: f32 = 0.9;
const CONFINEMENT: f32 = 5.0;
const STIRRING: f32 = 9.0;
const OVER_RELAXATION: f32 = 1.7;
const FASTEST: f32 = 15.0;

// A bit for each puff that reaches this workgroup's cells.
var<workgroup> near: array<atomic<u32>, MAX_PUFFS / 32u>;

fn clamped(cell: vec3<i32>) -> vec3<i32> {
    return clamp(cell, vec3(0), vec3(i32(grid.side) - 1));
}

fn index_of(cell: vec3<i32>) -> u32 {
    let side = i32(grid.side);
    return u32(dot(clamped(cell), vec3(1, side, side * side)));
}

// Gives 0 in a solid, and 1 in the air.
fn open(cell: vec3<i32>) -> f32 {
    let index = index_of(cell);
    return f32(~(obstacles[index / 32u] >> (index % 32u)) & 1u);
}

// Gives the same for the faces between a cell and its three neighbours on one side.
fn open_faces(cell: vec3<i32>, side: i32) -> vec3<f32> {
    return open(cell) * vec3(open(cell + side * X), open(cell + side * Y), open(cell + side * Z));
}

fn air_at(cell: vec3<i32>) -> vec4<f32> {
    return textureLoad(air, clamped(cell), 0);
}

fn high_faces(cell: vec3<i32>) -> vec3<f32> {
    return vec3(air_at(cell + X).x, air_at(cell + Y).y, air_at(cell + Z).z);
}

fn world_of(cell: vec3<i32>) -> vec3<f32> {
    return grid.corner + (vec3<f32>(cell) + 0.5) * grid.cell;
}

fn inside(place: vec3<f32>) -> vec3<f32> {
    return clamp(place, vec3(0.5), vec3(grid.side - 0.5)) / grid.side;
}

// Traces a cell back along the flow by one step, for semi-Lagrangian advection.
fn upstream(cell: vec3<i32>) -> vec3<f32> {
    return inside(vec3<f32>(cell) + 0.5 - 0.5 * (air_at(cell).xyz + high_faces(cell)) * (grid.seconds / grid.cell));
}

fn billow(place: vec3<f32>) -> f32 {
    return textureSampleLevel(billows, linear_sampler, place, 0.0).x;
}

// The game's puffs in one cell: their density, and their means weighted by it.
struct PuffSample {
    density: f32,
    lift: f32,
    velocity: vec3<f32>,
    color: vec3<f32>,
    // This falls to 0 inside a hole that cuts the puffs.
    kept: f32,
}

// Sums the puffs in a cell. The workgroup first culls them together, so every thread must call this.
fn sample_puffs(cell: vec3<i32>, thread: u32) -> PuffSample {
    let half = 0.5 * f32(TILE) * grid.cell;
    let middle = grid.corner + vec3<f32>(cell / i32(TILE)) * 2.0 * half + half;
    for (var n = thread; n < smoke_data.count; n += TILE * TILE * TILE) {
        if distance(middle, smoke_data.puffs[n].position) < smoke_data.puffs[n].radius + 1.74 * half {
            atomicOr(&near[n / 32u], 1u << (n % 32u));
        }
    }
    workgroupBarrier();

    let world = world_of(cell);
    var sum = PuffSample(0.0, 0.0, vec3(0.0), grid.color * 1e-3, 1.0);
    for (var word = 0u; word < MAX_PUFFS / 32u; word++) {
        for (var bits = atomicLoad(&near[word]); bits != 0u; bits &= bits - 1u) {
            let n = 32u * word + firstTrailingBit(bits);
            let offset = (world - smoke_data.puffs[n].position) / smoke_data.puffs[n].radius;
            let within = max(1.0 - dot(offset, offset), 0.0);
            var density = smoke_data.puffs[n].density * smoke_data.puffs[n].share * within * within;
            // A cell counts if it is a little clear of each wall, so that less of its smoke is filtered to the other side. A
            // floor is left to the depth buffer, or the smoke would float over it.
            for (var side = 0u; side < smoke_data.puffs[n].walls.count; side++) {
                let wall = smoke_data.puffs[n].walls.walls[side];
                let normal = wall_normal(wall, smoke_data.puffs[n].position);
                let margin = grid.cell * select(-0.2, 1.0, normal.y > 0.7);
                density *= f32(wall_crossing(wall, smoke_data.puffs[n].position, world + normal * margin) > 1.0);
            }
            for (var holes = smoke_data.puffs[n].holes; holes != 0u; holes &= holes - 1u) {
                let hole = smoke_data.holes[firstTrailingBit(holes)];
                let kept = saturate((hole_distance(hole, world) - hole.radius) / grid.cell + 0.5);
                density *= kept;
                sum.kept = min(sum.kept, kept);
            }
            sum.density += density;
            sum.lift += density * smoke_data.puffs[n].lift;
            sum.velocity += density * smoke_data.puffs[n].velocity;
            sum.color += density * smoke_data.puffs[n].color;
        }
    }
    let whole = sum.density + 1e-3;
    return PuffSample(sum.density, sum.lift / whole, sum.velocity / whole, sum.color / whole, sum.kept);
}

// Stores the curl of the velocity and its length, for vorticity confinement.
@compute @workgroup_size(TILE, TILE, TILE)
fn curl(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = vec3<i32>(id);
    let dx = air_at(cell + X) - air_at(cell - X);
    let dy = air_at(cell + Y) - air_at(cell - Y);
    let dz = air_at(cell + Z) - air_at(cell - Z);
    let spin = vec3(dy.z - dz.y, dz.x - dx.z, dx.y - dy.x) / (2.0 * grid.cell);
    textureStore(result, cell, vec4(spin, length(spin)));
}

fn curl_at(cell: vec3<i32>) -> vec4<f32> {
    return textureLoad(curls, clamped(cell), 0);
}

// Advects the air, and adds buoyancy, vorticity confinement and the pull of the puffs and the wind.
@compute @workgroup_size(TILE, TILE, TILE)
fn advect_air(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let cell = vec3<i32>(id);
    let puffs = sample_puffs(cell, thread);
    let world = world_of(cell);
    let presence = 1.0 - exp(-4.0 * puffs.density);
    let wanted = mix(0.5 * grid.wind_share * wind_at(world), puffs.velocity, presence);
    var moved = vec4(wanted, 0.0);
    if grid.seconds > 0.0 {
        moved = textureSampleLevel(air, linear_sampler, upstream(cell), 0.0);
    }

    let place = 0.13 * (world - grid.corner - grid.drift) + 0.04 * grid.age;
    let eddy = vec3(billow(place), billow(place.yzx + 0.37), billow(place.zxy + 0.71)) - 0.5;
    let heat = mix(moved.w, presence * puffs.lift * (1.0 + 3.0 * eddy.y), 1.0 - exp(-1.5 * grid.seconds));
    let slope = vec3(curl_at(cell + X).w - curl_at(cell - X).w, curl_at(cell + Y).w - curl_at(cell - Y).w, curl_at(cell + Z).w - curl_at(cell - Z).w);
    let swirl = CONFINEMENT * grid.cell * cross(slope / (length(slope) + 1e-3), curl_at(cell).xyz);
    let weight = 0.05 * min(textureLoad(smoke, cell, 0).x, 4.0);
    let force = vec3(0.0, heat - weight, 0.0) + swirl * (0.25 + 0.75 * presence) + eddy * STIRRING * presence;
    let velocity = mix(moved.xyz, wanted, 1.0 - exp(-mix(WIND_RATE, STEERING, presence) * grid.seconds)) + force * grid.seconds;
    textureStore(result, cell, vec4(clamp(velocity, vec3(-FASTEST), vec3(FASTEST)) * open_faces(cell, -1), heat));
}

@compute @workgroup_size(TILE, TILE, TILE)
fn divergence(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = vec3<i32>(id);
    // The last step's pressure is a good first guess.
    let pressure = select(0.0, cells[index_of(cell)].x, grid.seconds > 0.0);
    cells[index_of(cell)] = vec2(pressure, dot(high_faces(cell) - air_at(cell).xyz, vec3(1.0)));
}

fn pressures(cell: vec3<i32>, side: i32) -> vec3<f32> {
    return vec3(cells[index_of(cell + side * X)].x, cells[index_of(cell + side * Y)].x, cells[index_of(cell + side * Z)].x);
}

// Over-relaxes every other cell. The outermost keep a pressure of 0, so air passes freely through the box's sides.
fn relax(id: vec3<u32>, parity: u32) {
    let cell = vec3<i32>(vec3(2u * id.x + ((id.y + id.z + parity) & 1u), id.yz));
    let low = open_faces(cell, -1);
    let high = open_faces(cell, 1);
    let count = dot(low + high, vec3(1.0));
    let own = cells[index_of(cell)];
    let balanced = (dot(low, pressures(cell, -1)) + dot(high, pressures(cell, 1)) - own.y) / max(count, 1.0);
    let is_solved = count > 0.0 && all(cell > vec3(0)) && all(cell < vec3(i32(grid.side) - 1));
    cells[index_of(cell)].x = select(0.0, 0.9995 * mix(own.x, balanced, OVER_RELAXATION), is_solved);
}

@compute @workgroup_size(TILE, TILE, TILE)
fn relax_red(@builtin(global_invocation_id) id: vec3<u32>) {
    relax(id, 0u);
}

@compute @workgroup_size(TILE, TILE, TILE)
fn relax_black(@builtin(global_invocation_id) id: vec3<u32>) {
    relax(id, 1u);
}

// Subtracts the gradient of the pressure, which leaves the flow free of divergence.
@compute @workgroup_size(TILE, TILE, TILE)
fn project(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = vec3<i32>(id);
    let gradient = (cells[index_of(cell)].x - pressures(cell, -1)) * open_faces(cell, -1);
    textureStore(result, cell, air_at(cell) - vec4(gradient, 0.0));
}

// Advects the smoke, and feeds it from the puffs in lumps for the air to draw out.
@compute @workgroup_size(TILE, TILE, TILE)
fn advect_smoke(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let cell = vec3<i32>(id);
    let puffs = sample_puffs(cell, thread);
    let world = world_of(cell);
    let old = textureSampleLevel(smoke, linear_sampler, upstream(cell), 0.0).xy * f32(grid.seconds > 0.0);
    let lump = 2.3 * smoothstep(0.3, 0.8, billow(0.11 * (world - grid.corner - grid.drift).zxy + 0.02 * grid.age));
    let fed = mix(old.x + max(puffs.density - old.y, 0.0) * 0.6, puffs.density * lump, 1.0 - exp(-FEEDING * grid.seconds));
    // The smoke thins out before the sides of the box, so that they never show.
    let edge = min(cell, i32(grid.side) - 1 - cell);
    let room = f32(min(min(edge.x, edge.y), edge.z)) / (0.12 * grid.side);
    let most = (3.0 * puffs.density + 0.6 * saturate(room) * saturate(room)) * puffs.kept;
    textureStore(result, cell, vec4(mix(puffs.density, min(fed, most), open(cell)), puffs.density, 0.0, 0.0));
    textureStore(tint, cell, sqrt(vec4(puffs.color, glow_at(world))));
}

// Sums the optical depth from a cell along a direction, in steps that grow.
fn depth_toward(cell: vec3<i32>, direction: vec3<f32>, steps: i32, growth: f32) -> f32 {
    var depth = 0.0;
    var along = 0.3 * grid.cell;
    var stride = 0.2;
    for (var n = 0; n < steps; n++) {
        let place = vec3<f32>(cell) + 0.5 + direction * ((along + 0.5 * stride) / grid.cell);
        depth += textureSampleLevel(smoke, linear_sampler, inside(place), 0.0).x * stride;
        along += stride;
        stride *= growth;
    }
    return depth;
}

// Stores the shares of the sun's and the sky's light that reach each cell through the smoke.
@compute @workgroup_size(TILE, TILE, TILE)
fn shadow(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = vec3<i32>(id);
    let here = textureLoad(smoke, cell, 0).xy;
    var light = vec2(1.0);
    if here.x + here.y > 1e-4 {
        light = vec2(scattered_transmittance(depth_toward(cell, smoke_data.sun, 7, 1.4)), sqrt(scattered_transmittance(1.5 * depth_toward(cell, vec3(0.0, 1.0, 0.0), 4, 1.9))));
    }
    textureStore(result, cell, vec4(here, light));
}
