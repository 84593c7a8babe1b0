// Flat bands of colour by height, and white where the water is squeezed into a crest.

#import welter::water::{Surface, is_dry, water}
#import welter::waves::{Particle, add_wave}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> trough: vec4<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<uniform> crest: vec4<f32>;

@fragment
fn fragment(surface: Surface) -> @location(0) vec4<f32> {
    var particle = Particle();
    for (var index = 0u; index < water.waves.count; index++) {
        particle = add_wave(particle, water.waves.waves[index], surface.rest, surface.gain);
    }
    // Bands that are finer than a pixel fade into their mean.
    let sharp = saturate(1.5 - length(fwidth(surface.rest)));
    if is_dry(surface.world) {
        discard;
    }
    let band = round(3.0 * particle.offset.y / (water.waves.reach + 0.01)) / 4.0;
    let white = step(0.04, particle.pinch.x + particle.pinch.z);
    return mix(mix(trough, crest, 0.5 + band * sharp), vec4(1.0), white * sharp);
}
