// Colours the pixels whose rays start under water. `veil.rs` says when it is drawn.

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::main_pass_post_lighting_processing}
#import welter::waves::{NEWTON_STEPS, improve_shift}
#import welter::water::{is_dry, lifted, own_dive, particle_at, water}
#import welter::water_optics::{bed_light, from_eye, lit_at, murk, scene_color, scene_depths}

// Half the width of the dark line where the surface crosses the lens, as a share of the picture's height.
const MENISCUS: f32 = 0.005;

struct Veil {
    @builtin(position) position: vec4<f32>,
    // Where the ray starts, on the near plane.
    @location(0) world: vec3<f32>,
    @location(1) depth: f32,
}

// The height of the drawn triangle over a point. At the lens a millimetre is many pixels, so the formula will not do.
fn mesh_height(point: vec2<f32>) -> f32 {
    var shift = vec2(0.0);
    for (var step = 0u; step < NEWTON_STEPS; step++) {
        shift = improve_shift(particle_at(point + shift, water.cell), shift);
    }
    let cells = (point + shift) / water.cell;
    let corner = floor(cells);
    let side = select(vec2(0.0, 1.0), vec2(1.0, 0.0), cells.x - corner.x > cells.y - corner.y);
    let first = lifted(corner * water.cell, water.cell).world;
    let normal = cross(
        lifted((corner + side) * water.cell, water.cell).world - first,
        lifted((corner + 1.0) * water.cell, water.cell).world - first,
    );
    return first.y - dot(normal.xz, point - first.xz) / normal.y;
}

@vertex
fn vertex(@location(0) place: vec3<f32>) -> Veil {
    let clip = vec4(place.xz, 1.0, 1.0);
    let seen = view.view_from_clip * clip;
    let world = (view.world_from_view * vec4(seen.xyz / seen.w, 1.0)).xyz;
    let dive = own_dive();
    if dive.in_use > 0.0 {
        let on_river = dive.plane.x + dot(dive.plane.yz, world.xz - dive.eye.xz);
        return Veil(clip, world, select(mesh_height(world.xz), on_river, dive.plane.w > 0.0) - world.y);
    }
    return Veil(vec4(0.0, 0.0, -1.0, 1.0), world, 0.0);
}

@fragment
fn fragment(veil: Veil) -> @location(0) vec4<f32> {
    let from_line = veil.depth / (fwidth(veil.depth) * MENISCUS * view.viewport.w + 1e-9);
    let offset = from_eye(veil.position.xy, scene_depths(veil.position.xy).x) - from_eye(veil.position.xy, 1.0);
    let spacing = min(length(fwidth(offset)), 0.004 * length(offset));
    if from_line < -1.0 || is_dry(veil.world) {
        discard;
    }
    let bed = bed_light(veil.position.xy, veil.world + offset, veil.depth - offset.y, spacing);
    let passing = exp(-water.absorption * length(offset));
    let scattered = murk(veil.position, normalize(offset), veil.depth) * (1.0 - passing);
    let lit = main_pass_post_lighting_processing(lit_at(veil.position, veil.world), vec4(scattered, 1.0)).rgb;
    let scene = scene_color(veil.position.xy);
    let color = mix(scene, lit + scene * passing * bed, smoothstep(-1.0, -0.3, from_line));
    return vec4(color * mix(0.55, 1.0, saturate(abs(from_line))), 1.0);
}
