// Soot, ash and dying embers on whatever lies at the height of a patch's burnt ground.

#import welter::effect_pass::{box_screen_corner, apply_fog_and_tonemapping, ray_through, scene_distance, value_noise}

struct Decal {
    corner: vec3<f32>,
    seconds: f32,
    // An offset in the world's X and Z, dotted with these, gives a column and a row of the page.
    column_axis: vec2<f32>,
    row_axis: vec2<f32>,
    // The box around what is scorched.
    center: vec3<f32>,
    burn_seconds: f32,
    half_size: vec3<f32>,
    // The width of a texel, and where the first one is in the whole patch, counted in those.
    cell_size: f32,
    first: vec2<f32>,
    // This many texels all round are a neighbouring page's to draw.
    border: f32,
    // How many metres more the ground may differ from a texel's height, since that stands for many cells.
    slack: f32,
    regrow_seconds: f32,
}

@group(2) @binding(6) var<uniform> decal: Decal;
// The ground's height over the corner, and the time at which it was lit.
@group(2) @binding(7) var cells: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return box_screen_corner(index, decal.center, decal.half_size);
}

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let ray = ray_through(position.xy);
    let distance = min(scene_distance(position.xy, ray), 1e5);
    let world = ray.origin + ray.direction * distance;
    let offset = world - decal.corner;
    let place = vec2(dot(offset.xz, decal.column_axis), dot(offset.xz, decal.row_axis));
    let whole = place + decal.first;
    let metres = whole * decal.cell_size;
    // Grain that is finer than a pixel fades out.
    let fine = saturate(1.5 - 18.0 * length(fwidth(metres)));

    let bent = place - 0.5 + 0.9 * (vec2(value_noise(whole * 1.1), value_noise(whole * 1.1 + 40.0)) - 0.5);
    var lit = 0.0;
    var black = 0.0;
    var height = 0.0;
    var glow = 0.0;
    for (var n = 0; n < 4; n++) {
        let cell = vec2<i32>(floor(bent)) + vec2(n & 1, n >> 1u);
        if all(vec2<u32>(cell) < textureDimensions(cells)) {
            let texel = textureLoad(cells, cell, 0).xy;
            let age = (decal.seconds - texel.y) / decal.burn_seconds;
            let shares = 1.0 - abs(bent - vec2<f32>(cell));
            let weight = shares.x * shares.y * f32(age > 0.0);
            lit += weight;
            height += weight * texel.x;
            // The soot fades through the second half of the time that the fuel takes to grow back.
            black += weight * saturate(3.0 * age) * saturate(2.0 - 2.0 * (decal.seconds - texel.y) / decal.regrow_seconds);
            glow += weight * saturate(5.0 * age) * exp(-0.6 * max(age - 0.4, 0.0));
        }
    }
    let above = abs(offset.y - height / max(lit, 1e-4));
    let near = 1.0 - smoothstep(0.12, 0.3, above - decal.slack - decal.cell_size * 0.5 * (1.0 - lit));
    let is_own = decal.border == 0.0 || (all(place >= vec2(decal.border)) && all(place < vec2<f32>(textureDimensions(cells)) - decal.border));
    let coarse = value_noise(metres * 2.3);
    let grain = mix(0.5, 0.6 * value_noise(metres * 9.0) + 0.4 * value_noise(metres * 23.0), fine);
    let alpha = near * smoothstep(0.15, 0.7, black + 0.3 * (grain - 0.5)) * (0.86 - 0.38 * smoothstep(0.45, 0.8, 0.5 * (coarse + grain)));
    if alpha < 0.003 || !is_own {
        discard;
    }
    let coals = smoothstep(0.0, 0.5, glow * 0.62 + 0.7 * grain + 0.3 * coarse - 0.86 + 0.1 * (1.0 - fine)) * saturate(8.0 * glow);
    let color = vec3(1.0, 0.09 + 0.14 * coals, 0.008) * 2.2 * coals * coals;
    return vec4(apply_fog_and_tonemapping(position.xy, world, color), 1.0) * alpha;
}
