// The sky that a water reflects, and the sunlight on it.
#define_import_path welter::water_sky

#import bevy_pbr::mesh_view_bindings::{light_probes, lights, view}
#ifdef ATMOSPHERE
#import bevy_pbr::{lighting::sample_transmittance_lut, mesh_view_bindings::atmosphere}
#endif
#import welter::effect_view::effect_view
#import welter::water::water
#import welter::water_constants::SKY_SIDE

@group(2) @binding(2) var sky_sampler: sampler;
@group(2) @binding(4) var skybox: texture_cube<f32>;
@group(2) @binding(5) var atmosphere_sky: texture_2d<f32>;

const PI: f32 = 3.14159265;

fn cover_cell(cell: vec2<u32>) -> f32 {
    let index = cell.y * SKY_SIDE + cell.x;
    return unpack4x8unorm(water.sky.cells[index / 16u][index / 4u % 4u])[index % 4u];
}

// Gives how open to the sky the water is at a place, from 0 to 1.
fn sky_openness(place: vec2<f32>) -> f32 {
    if water.sky.cell == 0.0 {
        return 1.0;
    }
    let free = (place - water.sky.corner) / water.sky.cell - 0.5;
    let at = clamp(free, vec2(0.0), vec2(f32(SKY_SIDE) - 1.001));
    let cell = vec2<u32>(at);
    let rows = mix(vec2(cover_cell(cell), cover_cell(cell + vec2(0u, 1u))), vec2(cover_cell(cell + vec2(1u, 0u)), cover_cell(cell + 1u)), fract(at.x));
    let inside = smoothstep(0.5, 0.95, mix(rows.x, rows.y, fract(at.y)));
    return mix(inside, saturate(4.0 * water.sky.beyond), saturate(0.1 * distance(free, at)));
}

// Whether the water has nothing over it at a place.
fn is_uncovered(place: vec2<f32>) -> bool {
    let cell = (place - water.sky.corner) / max(water.sky.cell, 1e-6);
    if water.sky.cell == 0.0 || any(cell < vec2(0.0)) || any(cell >= vec2(f32(SKY_SIDE))) {
        return water.sky.cell == 0.0 || water.sky.beyond > 0.0;
    }
    return cover_cell(vec2<u32>(cell)) == 1.0;
}

// Whether the camera itself has an environment map. A reflection probe sets `ENVIRONMENT_MAP` too.
fn has_environment_map() -> bool {
#ifdef ENVIRONMENT_MAP
    return light_probes.view_cubemap_index >= 0;
#else
    return false;
#endif
}

#ifdef ATMOSPHERE
// Gives a world point's distance from the planet's centre.
fn planet_radius(point: vec3<f32>) -> f32 {
    return max(length((atmosphere.world_to_atmosphere * vec4(point, 1.0)).xyz), atmosphere.inner_radius + 1.0);
}
#endif

// Gives the colour of a directional light at the water, after any atmosphere.
fn sun_color(index: u32) -> vec3<f32> {
    let color = lights.directional_lights[index].color.rgb;
#ifdef ATMOSPHERE
    let radius = planet_radius(vec3(view.world_position.x, water.waves.level, view.world_position.z));
    return color * sample_transmittance_lut(radius, max(lights.directional_lights[index].direction_to_light.y, 0.0));
#else
    return color;
#endif
}

// Gives what water mirrors under a roof.
fn indoor_light() -> vec3<f32> {
    return 0.5 * lights.ambient_color.rgb * view.exposure;
}

// Gives the light of the camera's atmosphere or skybox from a direction, blurred by a roughness. With neither it is a plain
// daylight sky as bright as the scene's lights.
fn sky_light(direction: vec3<f32>, roughness: f32) -> vec3<f32> {
#ifdef ATMOSPHERE
    // The table's rows are spaced by the root of the angle from the horizon, and its columns go round from +Z (Hillaire, 2020).
    let dip = acos(atmosphere.inner_radius / planet_radius(view.world_position));
    let size = vec2<f32>(textureDimensions(atmosphere_sky));
    let row = 0.5 - 0.5 * sqrt(saturate((asin(saturate(direction.y)) + dip) / (0.5 * PI)));
    let place = vec2(atan2(-direction.x, direction.z + 1e-9) / (2.0 * PI) + 0.5, row);
    return textureSampleLevel(atmosphere_sky, sky_sampler, (place * size + 0.5) / (size + 1.0), 0.0).rgb * view.exposure;
#else
    if effect_view.media.sky_brightness > 0.0 {
        // Cube maps are left-handed.
        let way = effect_view.media.sky_from_world * direction * vec3(1.0, 1.0, -1.0);
        let level = log2(max(roughness * roughness * f32(textureDimensions(skybox).x), 1.0));
        return textureSampleLevel(skybox, sky_sampler, way, level).rgb * effect_view.media.sky_brightness * view.exposure;
    }
    var light = lights.ambient_color.rgb;
    for (var index = 0u; index < lights.n_directional_lights; index++) {
        let sun = lights.directional_lights[index];
        light += 0.16 * sun.color.rgb * sqrt(saturate(sun.direction_to_light.y));
    }
    return light * view.exposure * mix(vec3(0.8, 0.92, 1.0), vec3(0.22, 0.42, 0.85), sqrt(saturate(direction.y)));
#endif
}
