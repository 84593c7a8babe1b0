// The water's surface. `grid.rs` describes the mesh.

#import bevy_pbr::{
    mesh_view_bindings::{depth_prepass_texture, lights, view, view_transmission_texture},
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    pbr_functions::{apply_pbr_lighting, calculate_view, main_pass_post_lighting_processing},
    pbr_types::{pbr_input_new, STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT},
    prepass_utils,
    view_transformations::{depth_ndc_to_view_z, position_world_to_clip},
}
#import welter::waves::{Particle, Waves, add_wave, particle_slope, slope_normal}

struct Water {
    waves: Waves,
    chop: array<Waves, 2>,
    color: vec3<f32>,
    clarity: f32,
    steepness: f32,
    reach: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> water: Water;

const TAU: f32 = 6.2831853;
// Water reflects 2% head on. Bevy's reflectance is sqrt(F0 / 0.16).
const F0: f32 = 0.02;
// The least slope variance, which gives the sun's glint a size on flat water.
const POLISH: f32 = 0.0001;
// How fast red, green and blue are absorbed, per unit of clarity.
const ABSORPTION: vec3<f32> = vec3(3.2, 1.7, 1.6);

struct Surface {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) rest: vec2<f32>,
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// Where the mesh is densest: under the camera, or where an orthographic one looks.
fn focus() -> vec2<f32> {
    if !is_orthographic() {
        return view.world_position.xz;
    }
    let forward = -view.world_from_view[2].xyz;
    let travel = (view.world_position.y - water.waves.level) / max(-forward.y, 0.05);
    return view.world_position.xz + forward.xz * travel;
}

// How much of a wave survives when it is sampled every `spacing` metres.
fn resolved(wavelength: f32, spacing: f32) -> f32 {
    return saturate(0.5 * wavelength / spacing - 1.0);
}

@vertex
fn vertex(@location(0) lattice: vec3<f32>, @location(2) ring: vec2<f32>) -> Surface {
    // In cells of this ring. They are whole numbers, so rings agree exactly where they meet.
    let cell = lattice.y;
    let eye = focus() / cell;
    let hole = round(eye / 4.0) * 4.0;
    let node = clamp(round(eye / 2.0) * 2.0 + lattice.xz, hole - ring.y, hole + ring.y);

    let away = max(abs(node.x - eye.x), abs(node.y - eye.y));
    let slide = saturate((away - ring.x) / (ring.y - f32(#{SLACK_CELLS}) - 0.01 - ring.x));
    let rest = (node - 2.0 * fract(node / 2.0) * slide) * cell;

    var particle = Particle();
    for (var index = 0u; index < water.waves.count; index++) {
        let wave = water.waves.waves[index];
        particle = add_wave(particle, wave, rest, resolved(wave.wavelength, cell * (1.0 + slide)));
    }
    let world = vec3(rest.x, water.waves.level, rest.y) + particle.offset;
    return Surface(position_world_to_clip(world), world, rest);
}

struct Facet {
    slope: vec2<f32>,
    // The slope variance of the waves that are too fine for this pixel. It becomes roughness.
    variance: f32,
}

// The metres that one pixel spans along a direction.
fn footprint(direction: vec2<f32>, pixel: mat2x2<f32>) -> f32 {
    return length(direction * pixel) + 1e-5;
}

fn facet(rest: vec2<f32>, pixel: mat2x2<f32>) -> Facet {
    var particle = Particle();
    var variance = POLISH;
    // The shortest wave that matters, found smoothly so that a blend of seas does not make it jump.
    var shortness = 0.0;
    for (var index = 0u; index < water.waves.count; index++) {
        let wave = water.waves.waves[index];
        let gain = resolved(wave.wavelength, footprint(wave.direction, pixel));
        let steepness = TAU * wave.amplitude / wave.wavelength;
        particle = add_wave(particle, wave, rest, gain);
        variance += 0.5 * steepness * steepness * (1.0 - gain * gain);
        shortness += steepness / wave.wavelength;
    }
    var slope = particle_slope(particle);

    // Chop is as strong as the sea is steep, and shorter than the sea's own waves.
    let strength = 1.0 * sqrt(water.steepness);
    let typical = water.steepness / max(shortness, 1e-9);
    variance += 0.0006 * strength * strength;
    var warp = vec2(0.0);
    for (var band = 0u; band < 2u; band++) {
        for (var index = 0u; index < water.chop[band].count; index++) {
            let wave = water.chop[band].waves[index];
            let wanted = strength * saturate(1.5 - 2.0 * wave.wavelength / (typical + 1e-6));
            let gain = resolved(wave.wavelength, footprint(wave.direction, pixel));
            let steepness = wanted * TAU * wave.amplitude / wave.wavelength;
            variance += 0.5 * steepness * steepness * (1.0 - gain * gain);
            if gain > 0.0 {
                // Each ripple rides on the longer ones, which bends its crests out of straight lines.
                let ripple = add_wave(Particle(), wave, rest + warp, gain);
                slope -= TAU * ripple.tilt * wanted;
                warp += 2.2 * ripple.offset.xz;
            }
        }
    }
    return Facet(slope, variance);
}

fn fresnel(cosine: f32) -> f32 {
    return F0 + (1.0 - F0) * pow(1.0 - saturate(cosine), 5.0);
}

// A plain daylight sky as bright as the scene's lights, for a camera with no environment map.
fn plain_sky(direction: vec3<f32>) -> vec3<f32> {
    var light = lights.ambient_color.rgb;
    for (var index = 0u; index < lights.n_directional_lights; index++) {
        let sun = lights.directional_lights[index];
        light += 0.16 * sun.color.rgb * sqrt(saturate(sun.direction_to_light.y));
    }
    return light * view.exposure * mix(vec3(0.8, 0.92, 1.0), vec3(0.22, 0.42, 0.85), sqrt(saturate(direction.y)));
}

// The share of the scene behind the surface that shows through the water in between.
fn transmittance(position: vec4<f32>, world: vec3<f32>) -> vec3<f32> {
#ifdef DEPTH_PREPASS
    var behind = prepass_utils::prepass_depth(position, 0u);
#ifdef MULTISAMPLED
    // The copy of the scene is resolved, so an edge holds the colour of its farthest sample too.
    for (var sample = 1u; sample < textureNumSamples(depth_prepass_texture); sample++) {
        behind = min(behind, prepass_utils::prepass_depth(position, sample));
    }
#endif
    if behind > 0.0 {
        let here = depth_ndc_to_view_z(position.z);
        let slant = select(distance(world, view.world_position) / abs(here), 1.0, is_orthographic());
        let through = max(here - depth_ndc_to_view_z(behind), 0.0) * slant;
        // Even a film of water tints a little, which marks the waterline.
        return exp(-ABSORPTION * (0.15 + through / water.clarity));
    }
#endif
    return vec3(0.0);
}

@fragment
fn fragment(surface: Surface, @builtin(front_facing) from_above: bool) -> @location(0) vec4<f32> {
    let facet = facet(surface.rest, mat2x2(dpdx(surface.rest), dpdy(surface.rest)));

    var pbr = pbr_input_new();
    pbr.frag_coord = surface.position;
    pbr.world_position = vec4(surface.world, 1.0);
    pbr.is_orthographic = is_orthographic();
    pbr.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    pbr.V = calculate_view(pbr.world_position, pbr.is_orthographic);
    pbr.world_normal = vec3(0.0, select(-1.0, 1.0, from_above), 0.0);
    // At a grazing angle only the facets that lean toward the eye are seen, so the mean one leans too.
    let lean = 0.7 * sqrt(facet.variance) * pow(1.0 - abs(pbr.V.y), 4.0);
    let normal = normalize(slope_normal(facet.slope) * pbr.world_normal.y + pbr.V * lean);
    pbr.N = normalize(normal + pbr.V * max(0.03 - dot(normal, pbr.V), 0.0));

    let reflected = fresnel(dot(pbr.N, pbr.V));
    let clear = transmittance(surface.position, surface.world) * (1.0 - reflected);
    // Crests are thin, and pass more light than troughs.
    let crest = (surface.world.y - water.waves.level) / (water.reach + 0.3);
    // Looking into the face of a wave, the eye sees deep down, where it is dark.
    let facing = dot(normal, pbr.V) - abs(pbr.V.y);
    let body = water.color * (1.0 + crest * vec3(0.6, 0.9, 0.55)) * exp2(-2.5 * facing) * (1.0 - reflected);
    pbr.material.base_color = vec4(body * (1.0 - clear), 1.0);
    pbr.material.perceptual_roughness = sqrt(sqrt(facet.variance));
    pbr.material.reflectance = vec3(sqrt(F0 / 0.16));
    pbr.material.flags |= STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;

    var color = apply_pbr_lighting(pbr).rgb;
#ifndef ENVIRONMENT_MAP
    color += reflected * plain_sky(reflect(-pbr.V, pbr.N)) + 0.2 * pbr.material.base_color.rgb * plain_sky(pbr.N);
#endif
    // The scene behind is fogged, and without HDR tone mapped, already.
    let lit = main_pass_post_lighting_processing(pbr, vec4(color, 1.0)).rgb;
    let scene = textureLoad(view_transmission_texture, vec2<i32>(surface.position.xy), 0).rgb;
    return vec4(lit + scene * clear, 1.0);
}
