// Writes motion vectors: each point of the surface, less where the same formula put it one frame earlier.

#import bevy_pbr::{mesh_view_bindings::view, prepass_bindings::previous_view_uniforms}
#import welter::waves::{Particle, add_wave}
#import welter::water::{Vertex, clipmap_node, is_dry, place_vertex, band_limit, water}

struct Moved {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) earlier: vec3<f32>,
}

@vertex
fn vertex(vertex: Vertex) -> Moved {
    let surface = place_vertex(vertex);
    var moved = (surface.flow * water.animate + water.waves.current * vec3(1.0, 0.0, 1.0)) * water.frame_seconds;
#ifndef VERTEX_NORMALS
    let node = clipmap_node(vertex);
    var now = Particle();
    var earlier = Particle();
    for (var index = 0u; index < water.waves.count; index++) {
        let gain = band_limit(water.waves.waves[index].wavelength, node.z);
        now = add_wave(now, water.waves.waves[index], node.xy, gain);
        earlier = add_wave(earlier, water.earlier.waves[index], node.xy, gain);
    }
    moved += surface.gain * (now.offset - earlier.offset);
#endif
    return Moved(surface.position, surface.world, surface.world - moved);
}

@fragment
fn fragment(moved: Moved) -> @location(0) vec2<f32> {
    if is_dry(moved.world) {
        discard;
    }
    let now = view.unjittered_clip_from_world * vec4(moved.world, 1.0);
    let earlier = previous_view_uniforms.clip_from_world * vec4(moved.earlier, 1.0);
    return (now.xy / now.w - earlier.xy / earlier.w) * vec2(0.5, -0.5);
}
