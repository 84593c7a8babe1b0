// Lights each puff once, on its side toward the sun and on its other side, through the puffs around it.

#import welter::smoke_buffer::{is_layer, smoke_data, scattered_transmittance, optical_depth_along}
#import welter::smoke_constants::PUFFS_PER_ROW
#import welter::smoke_shading::daylight
#import welter::walls::Ray

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let texel = vec2<u32>(position.xy);
    let index = texel.y * PUFFS_PER_ROW + texel.x / 2u;
    if index >= smoke_data.count || is_layer(index) {
        return vec4(0.0);
    }
    let center = smoke_data.puffs[index].position;
    let radius = smoke_data.puffs[index].radius;
    let up = vec3(0.0, 1.0, 0.0);
    let is_lit = texel.x % 2u == 1u;
    let point = center + normalize(smoke_data.sun + up * 1.001) * radius * select(-0.25, 0.6, is_lit);
    let direct = scattered_transmittance(optical_depth_along(Ray(point, smoke_data.sun), vec2(0.0, 1e3))) * select(0.45, 1.0, is_lit);
    let sky = sqrt(scattered_transmittance(optical_depth_along(Ray(point, up), vec2(0.0, 1e3)))) * select(0.6, 1.0, is_lit);
    // The light is sampled at three places, so that the edge of a shadow crosses the puff by degrees.
    var light = vec3(0.0);
    for (var n = 0; n < 3; n++) {
        let turn = 2.094 * f32(n);
        light += daylight(center + radius * vec3(0.35 * cos(turn), 0.2 + 0.15 * f32(n), 0.35 * sin(turn)), direct, sky);
    }
    return vec4(light / 3.0, 1.0);
}
