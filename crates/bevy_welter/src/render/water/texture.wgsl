// The surface at one pixel: its slope, its roughness and its foam. `detail.rs` describes the textures.
#define_import_path welter::water_texture

#import bevy_pbr::mesh_view_bindings::view
#import welter::waves::{Particle, add_wave, particle_slope}
#import welter::water::{Surface, band_limit, complex_mul, water, water_globals}
#import welter::water_constants::{CHOP_SIZES, MAX_WINDOWS, PERIOD, SLOPE_RANGE}

@group(#{MATERIAL_BIND_GROUP}) @binding(3) var detail: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var tiling: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var ripples: texture_2d_array<f32>;

const TAU: f32 = 6.2831853;
// The least slope variance, which gives the sun's glint a size on flat water.
const POLISH: f32 = 0.00006;
// Gentle ripples are drawn this much steeper than they are, to stand out from the chop.
const RIPPLE_RELIEF: f32 = 2.2;
// How much is left of the foam from each of the moments in `Breaking`.
const FOAM_LEFT: vec4<f32> = vec4(1.0, 0.72, 0.5, 0.32);

struct Facet {
    slope: vec2<f32>,
    // The slope of the sea's own waves alone.
    swell: vec2<f32>,
    // The slope variance of what is too fine for this pixel. It becomes roughness.
    variance: f32,
    // How thick the foam is, from 0 to 1, before its pattern.
    foam: f32,
    // Slow patches, from 0 to 1.
    gust: f32,
}

// `tiles` and `speed` are whole numbers per PERIOD. `pixel` holds the steps to the next pixels.
fn sample_detail(layer: u32, spot: vec2<f32>, pixel: mat2x2<f32>, tiles: vec2<f32>, speed: vec2<f32>) -> vec4<f32> {
    let scale = tiles / PERIOD;
    let uv = complex_mul(spot + water.shift, scale) + fract(speed * water.clock);
    // Two taps along the longer step, as hardware anisotropy takes minutes a frame on Mesa's software driver.
    let lengths = vec2(length(pixel[0]), length(pixel[1]));
    let along = 0.25 * complex_mul(select(pixel[0], pixel[1], lengths.y > lengths.x), scale);
    let width = max(min(lengths.x, lengths.y), 0.45 * max(lengths.x, lengths.y));
    let level = log2(width * length(scale) * f32(textureDimensions(detail).x) + 1e-6);
    return 0.5 * (textureSampleLevel(detail, tiling, uv - along, layer, level) + textureSampleLevel(detail, tiling, uv + along, layer, level));
}

// The ripples' slope, and their foam.
fn ripples_at(place: vec2<f32>, spacing: f32) -> vec3<f32> {
    var best = vec2(0.0);
    var layer = 0u;
    var weight = 0.0;
    for (var index = 0u; index < MAX_WINDOWS; index++) {
        let window = water_globals.windows[index];
        let uv = (place - window.corner) / max(window.side, 1e-6);
        let inside = smoothstep(0.0, 0.12, 0.5 - max(abs(uv.x - 0.5), abs(uv.y - 0.5)));
        if window.side > 0.0 && inside > weight {
            best = uv;
            layer = index;
            weight = inside;
        }
    }
    if weight * water.animate == 0.0 {
        return vec3(0.0);
    }
    let window = water_globals.windows[layer];
    let step = max(0.75 / f32(textureDimensions(ripples).x), 0.5 * spacing / window.side);
    var found = vec3(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        let side = vec2(f32(tap & 1u), f32(tap >> 1u)) * 2.0 - 1.0;
        let state = textureSampleLevel(ripples, tiling, best + side * step, layer, 0.0);
        found += 0.25 * vec3(side * mix(state.w, state.x, window.blend) / (step * window.side), state.z);
    }
    return weight * vec3(found.xy * RIPPLE_RELIEF / (1.0 + 5.0 * length(found.xy)), found.z);
}

// Call it before any branch or discard, as it takes derivatives.
fn facet_at(surface: Surface) -> Facet {
    let plan = mat2x2(dpdx(surface.world.xz), dpdy(surface.world.xz));
    let pixel = mat2x2(dpdx(surface.spot), dpdy(surface.spot));
    let longest = max(length(plan[0]), length(plan[1])) + 1e-5;
    let spacing = max(sqrt(abs(determinant(plan))), 0.25 * longest);
    let gusts = vec2(
        sample_detail(1u, surface.spot, pixel, vec2(7.0, 3.0), vec2(9.0, 4.0)).y,
        sample_detail(1u, surface.spot, pixel, vec2(-1.0, 2.0), vec2(-2.0, 3.0)).y,
    );
    let far = smoothstep(2.0, 9.0, distance(surface.world, view.world_position) / (water.wavelength + 8.0));

    var particle = Particle();
    var variance = POLISH;
    var breaking = vec4(0.0);
    for (var index = 0u; index < water.waves.count; index++) {
        let wave = water.waves.waves[index];
        let held = band_limit(wave.wavelength, length(wave.direction * plan) + 1e-5);
        // Far off, each wave comes and goes in patches of its own, which hides the sea's period.
        var patches = 1.0;
        if far > 0.0 {
            patches = 0.55 + 0.45 * sin(TAU * dot(gusts, complex_mul(wave.direction, vec2(cos(wave.wavelength), sin(wave.wavelength)))));
        }
        let own = add_wave(Particle(), wave, surface.rest, held * mix(1.0, patches, far));
        particle.pinch += own.pinch * surface.gain;
        particle.tilt += own.tilt * surface.gain;
        let steepness = surface.gain * TAU * wave.amplitude / wave.wavelength;
        variance += 0.5 * steepness * steepness * (1.0 - held * held);
        breaking += own.offset.y * water.breaking[index].cosines + dot(own.offset.xz, wave.direction) * water.breaking[index].sines;
    }
    var swell = particle_slope(particle) + clamp(surface.wake.xy, vec2(-1.0), vec2(1.0));

    var downstream = vec2(1.0, 0.0);
    var churn = 0.0;
    var pace = 1.0;
#ifdef VERTEX_NORMALS
    downstream = normalize(surface.flow.xz);
    swell = downstream * surface.flow.y / length(surface.flow.xz);
    pace = 0.16 + 0.84 * smoothstep(0.3, 1.8, length(surface.flow));
    churn = saturate(-2.2 * surface.flow.y + 0.04 * length(surface.flow) - 0.05);
#endif

    var chop = vec2(0.0);
    let strength = pace * (0.55 + 0.6 * gusts.x + 0.3 * gusts.y + churn) * (0.45 + 0.55 * surface.gain);
    for (var size = 0u; size < CHOP_SIZES; size++) {
        let band = water.chop[size];
        // Long chop, like the waves, dies in the shallows.
        let slope = strength * mix(band.near_slope, band.far_slope, far) * mix(1.0, surface.gain, saturate(0.3 * band.wavelength));
        let held = select(0.0, saturate(0.3 * band.wavelength / spacing - 0.5), size < water.sizes_drawn);
        variance += 0.5 * slope * slope * (1.0 - held * held);
        if held * slope > 0.0 {
            let waves = (sample_detail(0u, surface.spot, pixel, band.tiles, vec2(0.0)) - 0.5) * SLOPE_RANGE;
            let back = normalize(band.tiles) * vec2(1.0, -1.0);
            chop += complex_mul(waves.xy * band.phase.x + waves.zw * band.phase.y, back) * slope * held;
        }
    }

    // Crests break where they stand out by enough standard deviations, and sooner in the surf.
    let surf = saturate(4.0 * water.waves.reach) * (1.0 - smoothstep(0.25, 0.75, surface.gain));
    let threshold = mix(mix(3.6, 1.05, water.whitecaps) + 1.3 * (0.5 - gusts.x), 0.3 + 0.9 * gusts.x, surf);
    let broken = FOAM_LEFT * smoothstep(vec4(threshold), vec4(threshold + 1.3), breaking);
    let stirred = ripples_at(surface.world.xz, spacing);
    var cap = max(max(broken.x, broken.y), max(broken.z, broken.w));
    if cap > 0.0 {
        // A long wave breaks over tens of metres, which must be torn up on that scale too.
        cap *= 0.3 + 0.75 * sample_detail(1u, surface.spot, pixel, vec2(19.0, 11.0), vec2(0.0)).x;
    }
    let foam = cap + max(stirred.z, saturate(surface.wake.z) * (0.75 + 0.4 * gusts.x)) + 0.68 * churn;
    return Facet(swell + complex_mul(chop, downstream) + stirred.xy, swell, variance, foam, gusts.x);
}

// The share of a pixel that foam of some thickness covers. Thin foam is lace, and thick foam has holes.
fn foam_coverage(spot: vec2<f32>, pixel: mat2x2<f32>, thickness: f32) -> f32 {
    if thickness < 0.01 {
        return 0.0;
    }
    let fine = sample_detail(1u, spot, pixel, vec2(310.0, 170.0), vec2(7.0, -5.0)).x;
    let coarse = sample_detail(1u, spot, pixel, vec2(-41.0, 83.0), vec2(-3.0, 4.0)).x;
    let lace = mix(fine, coarse, 0.33);
    let sharp = saturate((lace + 0.9 * min(thickness, 1.1) - 0.9) * 1.7) * (0.72 + 0.28 * lace);
    // Where the pattern has blurred to grey, a threshold would give all or nothing.
    let blurred = saturate(1.2 * sqrt(abs(determinant(pixel))) - 0.15);
    return mix(sharp, saturate(thickness * thickness), blurred) * saturate(5.0 * thickness);
}
