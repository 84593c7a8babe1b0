// Upsamples the smoke's small picture over the camera's. Each pixel favours the texels that lie at its own depth,
// so that smoke keeps the edges of what stands in front of it (Kopf and others, "Joint Bilateral Upsampling", 2007).

#import bevy_pbr::mesh_view_bindings::view
#import welter::smoke_buffer::smoke_data
#import welter::effect_pass::{quad_corner, scene_depth, scene_depths}
#import welter::smoke_shading::pixel_of

@group(2) @binding(3) var picture: texture_2d<f32>;

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let place = (position.xy - view.viewport.xy - 0.5) / smoke_data.pixels_per_texel - floor(0.5 * smoke_data.pixels_per_texel) / smoke_data.pixels_per_texel;
    let last = vec2<f32>(textureDimensions(picture)) - 1.0;
    var texels: array<vec2<f32>, 4>;
    var smoke: array<vec4<f32>, 4>;
    var any_smoke = 0.0;
    for (var n = 0u; n < 4u; n++) {
        texels[n] = clamp(floor(place) + 0.5 + 0.5 * quad_corner(n), vec2(0.0), last);
        smoke[n] = textureLoad(picture, vec2<i32>(texels[n]), 0);
        any_smoke += smoke[n].a;
    }
    if any_smoke == 0.0 {
        discard;
    }
    // The two columns of the sums are for the pixel's first and last MSAA samples.
    let own = scene_depths(position.xy);
    var sums = mat2x4(vec4(0.0), vec4(0.0));
    var weights = vec2(0.0);
    for (var n = 0u; n < 4u; n++) {
        let near = max(1.0 - abs(place - texels[n]), vec2(0.02));
        let other = scene_depth(pixel_of(texels[n]), 0);
        let gap = abs(own - other) / (0.03 * min(abs(own), vec2(abs(other))) + 0.02);
        let weight = near.x * near.y / (1.0 + min(gap * gap, vec2(1e6)));
        sums += mat2x4(smoke[n] * weight.x, smoke[n] * weight.y);
        weights += weight;
    }
    return sums * (0.5 / weights);
}
