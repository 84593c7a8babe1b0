// Upsamples the smoke's small picture over the camera's. Each pixel favours the texels that lie at its own depth,
// so that smoke keeps the edges of what stands in front of it (Kopf and others, "Joint Bilateral Upsampling", 2007).

#import welter::effect_pass::{hiding_distance, layer_span, quad_corner, ray_through, scene_samples}
#import welter::effect_view::{ENDLESS, effect_view}
#import welter::smoke_shading::{pixel_of, texel_size}

@group(2) @binding(6) var picture: texture_2d<f32>;

// Gives the stretch of a pixel's ray that this layer's smoke lies in.
fn layer_at(pixel: vec2<f32>) -> vec2<f32> {
    if effect_view.own_boxes.y == 0u {
        return vec2(0.0, ENDLESS);
    }
    return layer_span(ray_through(pixel));
}

// Gives how far some distances are from another, in tolerances.
fn gap(own: vec2<f32>, other: f32) -> vec2<f32> {
    return min(abs(own - other) / (0.03 * min(abs(own), vec2(abs(other))) + 0.02), vec2(1e3));
}

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let place = (position.xy - effect_view.viewport.xy - 0.5 - floor(0.5 * texel_size())) / texel_size();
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
    let ray = ray_through(position.xy);
    let layer = layer_at(position.xy);
    let scene = vec2(hiding_distance(position.xy, ray, 0, false), hiding_distance(position.xy, ray, scene_samples() - 1, false));
    let own = min(scene, layer.yy);
    if layer.x >= max(own.x, own.y) {
        discard;
    }
    var sums = mat2x4(vec4(0.0), vec4(0.0));
    var weights = vec2(0.0);
    for (var n = 0u; n < 4u; n++) {
        let near = max(1.0 - abs(place - texels[n]), vec2(0.02));
        let pixel = pixel_of(texels[n]);
        let other = layer_at(pixel);
        let gaps = gap(own, min(hiding_distance(pixel, ray, 0, false), other.y)) + gap(layer.xx, other.x);
        let weight = near.x * near.y / (1.0 + gaps * gaps);
        sums += mat2x4(smoke[n] * weight.x, smoke[n] * weight.y);
        weights += weight;
    }
    return sums * (0.5 / weights);
}
