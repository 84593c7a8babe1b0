// The lighting that billboards and grids of smoke share, so that one can take over from the other unseen.
#define_import_path welter::smoke_shading

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::apply_pbr_lighting}
#import welter::smoke_buffer::{FIRELIGHT, smoke_data}
#import welter::effect_pass::{ray_to, matte_pbr_input}
#import welter::effect_view::effect_view

// Gives the pixels along the sides of one texel of the smoke's picture. They are fewer if the main pass has a lower resolution.
fn texel_size() -> vec2<f32> {
    return smoke_data.pixels_per_texel * effect_view.viewport.zw / view.viewport.zw;
}

// Gives the pixel that a texel of the smoke's picture stands for.
fn pixel_of(texel: vec2<f32>) -> vec2<f32> {
    return effect_view.viewport.xy + min(floor((floor(texel) + 0.5) * texel_size()), effect_view.viewport.zw - 1.0) + 0.5;
}

// Gives Bevy's light on white smoke that gets these shares of the direct light and of the sky's.
fn daylight(world: vec3<f32>, direct: f32, sky: f32) -> vec3<f32> {
    return light_facing(world, normalize(smoke_data.sun + vec3(0.0, 1.001, 0.0)), direct, sky);
}

// The same for smoke that takes its light from one side.
fn light_facing(world: vec3<f32>, normal: vec3<f32>, direct: f32, sky: f32) -> vec3<f32> {
    let clip = view.clip_from_world * vec4(world, 1.0);
    let share = clamp(0.5 + vec2(0.5, -0.5) * clip.xy / max(clip.w, 1e-3), vec2(0.0), vec2(0.999));
    let position = vec4(view.viewport.xy + share * view.viewport.zw, 0.5, 1.0);
    var pbr = matte_pbr_input(position, world, normal, vec3(1.0));
    // Smoke scatters forward, so it is brighter against the sun.
    let facing = saturate(dot(ray_to(world).direction, smoke_data.sun));
    let lit = max(direct, 0.01) * (0.75 + 0.6 * facing * facing * facing);
    pbr.diffuse_occlusion = vec3(sky / lit);
    pbr.specular_occlusion = 0.0;
    // A lamp's light has no bound next to the lamp, so it is compressed.
    let light = apply_pbr_lighting(pbr).rgb * lit;
    return light / (1.0 + 0.2 * max(light.r, light.g));
}

// Gives what fires add to smoke of this colour. Even soot glows, with the flame behind it.
fn firelight(color: vec3<f32>, glow: f32) -> vec3<f32> {
    return FIRELIGHT * sqrt(color) * (1.3 * glow);
}
