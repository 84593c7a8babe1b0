// Colours the pixels whose rays start under water. `underwater.rs` says when it is drawn.

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::main_pass_post_lighting_processing}
#import welter::effect_view::effect_view
#import welter::waves::{NEWTON_STEPS, improve_shift}
#import welter::water::{is_dry, displace, own_submersion, particle_at, water}
#import welter::water_constants::IN_THIS_WATER
#import welter::water_optics::{FAR, bed_light, from_eye, pbr_input_at, underwater_color, scene_color, scene_depths, to_pixel, window_distance}

// Half the width of the dark line where the surface crosses the lens, as a share of the picture's height.
const MENISCUS: f32 = 0.005;

struct Overlay {
    @builtin(position) position: vec4<f32>,
    // Where the ray starts, on the near plane.
    @location(0) world: vec3<f32>,
    // How far under the surface the ray starts.
    @location(1) depth: f32,
}

// Gives the height of the drawn triangle over a point. At the lens a millimetre is many pixels, so the formula will not do.
fn mesh_height(point: vec2<f32>) -> f32 {
    var shift = vec2(0.0);
    for (var step = 0u; step < NEWTON_STEPS; step++) {
        shift = improve_shift(particle_at(point + shift, water.cell), shift);
    }
    let cells = (point + shift) / water.cell;
    let corner = floor(cells);
    let side = select(vec2(0.0, 1.0), vec2(1.0, 0.0), cells.x - corner.x > cells.y - corner.y);
    let first = displace(corner * water.cell, water.cell).world;
    let normal = cross(
        displace((corner + side) * water.cell, water.cell).world - first,
        displace((corner + 1.0) * water.cell, water.cell).world - first,
    );
    return first.y - dot(normal.xz, point - first.xz) / normal.y;
}

@vertex
fn vertex(@location(0) place: vec3<f32>) -> Overlay {
    let clip = vec4(place.xz, 1.0, 1.0);
    let seen = view.view_from_clip * clip;
    let world = (view.world_from_view * vec4(seen.xyz / seen.w, 1.0)).xyz;
    let camera = own_submersion();
    if camera.state == IN_THIS_WATER {
        let on_river = camera.height + dot(camera.slope, world.xz - camera.eye.xz);
        return Overlay(clip, world, select(mesh_height(world.xz), on_river, camera.is_river != 0u) - world.y);
    }
    return Overlay(vec4(0.0, 0.0, -1.0, 1.0), world, 0.0);
}

struct Output {
    @location(0) color: vec4<f32>,
#ifdef ATMOSPHERE
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn fragment(overlay: Overlay) -> Output {
    let from_line = overlay.depth / (fwidth(overlay.depth) * MENISCUS * effect_view.viewport.w + 1e-9);
    let offset = from_eye(overlay.position.xy, scene_depths(overlay.position.xy).x) - from_eye(overlay.position.xy, 1.0);
    let spacing = min(length(fwidth(offset)), 0.004 * length(offset));
    // From inside a dry hull the water begins at a window.
    var dry = 0.0;
    if is_dry(overlay.world) {
        dry = window_distance(overlay.position.xy, overlay.world);
    }
    if from_line < -1.0 || dry == FAR || normalize(offset).y * dry > max(overlay.depth, 0.0) {
        discard;
    }
    let bed = bed_light(overlay.position.xy, overlay.world + offset, overlay.depth - offset.y, spacing);
    let passing = exp(-water.absorption * (length(offset) - dry));
    let scattered = underwater_color(overlay.position, normalize(offset), overlay.depth) * (1.0 - passing);
    let lit = main_pass_post_lighting_processing(pbr_input_at(overlay.position, overlay.world), vec4(scattered, 1.0)).rgb;
    let scene = scene_color(overlay.position.xy);
    let color = mix(scene, lit + scene * passing * bed, smoothstep(-1.0, -0.3, from_line));
    var output: Output;
    output.color = vec4(color * mix(0.55, 1.0, saturate(abs(from_line))), 1.0);
#ifdef ATMOSPHERE
    // The atmosphere draws its sky and its haze by depth. So the depth ends where the water hides all that is beyond.
    let limit = 6.0 / max(min(water.absorption.r, min(water.absorption.g, water.absorption.b)), 0.01);
    output.depth = max(scene_depths(overlay.position.xy).y, to_pixel(overlay.world + normalize(offset) * (dry + limit)).z);
#endif
    return output;
}
