// A billboard for each flame, which rises from its fuel and bends over in the wind.

#import bevy_pbr::mesh_view_bindings::view
#import welter::flame_constants::ROWS
#import welter::smoke_buffer::optical_depth_to
#import welter::effect_pass::{soft_depth_fade, apply_fog_and_tonemapping, ray_to, linear_sampler, view_axes}

struct Look {
    frames: vec2<f32>,
    has_colors: u32,
    brightness: f32,
}

struct Billboard {
    foot: vec3<f32>,
    height: f32,
    // Where the billboard's tip would be if the billboard were one metre high.
    lean: vec3<f32>,
    width: f32,
    // The billboard's place in the flipbook's loop.
    phase: f32,
    heat: f32,
    brightness: f32,
    mirror: f32,
}

@group(2) @binding(3) var<uniform> flame_look: Look;
@group(2) @binding(4) var<storage, read> billboards: array<Billboard>;
@group(2) @binding(5) var flipbook: texture_2d<f32>;

struct Strip {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) uv: vec2<f32>,
    // The brightness that is left after the smoke in front and the fog of war have dimmed the flame.
    @location(2) shown: f32,
    // The billboard's phase, its heat, and the metres over which it fades into what is behind it.
    @location(3) @interpolate(flat) look: vec3<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Strip {
    let billboard = billboards[number];
    let uv = vec2(f32(index & 1u), f32(index >> 1u) / f32(ROWS - 1u));
    let view_direction = ray_to(billboard.foot).direction;
    // Seen from its tip a strip would be a line, so there it turns up the screen.
    let end_on = dot(normalize(billboard.lean + vec3(0.0, 0.5, 0.0)), view_direction);
    let raised = view_axes()[1] * 0.6 * end_on * end_on * end_on * end_on;
    let upright = vec3(0.0, length(billboard.lean), 0.0);
    let spine = (mix(upright, billboard.lean, 0.35 + 0.55 * uv.y) + raised) * uv.y;
    let side = cross(view_direction, mix(upright, billboard.lean, 0.35 + 0.5 * uv.y) + raised);
    // The billboard is moved a little toward the camera, so that the flame wraps its fuel and does not cut into it.
    let middle = billboard.foot + spine * billboard.height - view_direction * 0.2 * billboard.width;
    let world = middle + side / (length(side) + 1e-4) * (uv.x - 0.5) * billboard.width * billboard.mirror;

    let shown = billboard.brightness * exp(-optical_depth_to(ray_to(world), world));
    let look = vec3(billboard.phase, billboard.heat, 0.22 * billboard.width);
    return Strip(view.unjittered_clip_from_world * vec4(world, 1.0), world, vec2(uv.x, 1.0 - uv.y), shown, look);
}

fn frame(number: f32, uv: vec2<f32>) -> vec4<f32> {
    let looped = number % (flame_look.frames.x * flame_look.frames.y);
    let cell = vec2(looped % flame_look.frames.x, floor(looped / flame_look.frames.x));
    let margin = 0.5 * flame_look.frames / vec2<f32>(textureDimensions(flipbook));
    return textureSample(flipbook, linear_sampler, (cell + clamp(uv, margin, 1.0 - margin)) / flame_look.frames);
}

// Soot goes from dull red through orange to yellow as it gets hotter, and brighter much faster.
fn flame_color(heat: f32) -> vec4<f32> {
    let square = heat * heat;
    let color = vec3(1.0, 0.14 + 0.4 * square, 0.003 + 0.1 * square * square) * (0.5 + 1.7 * square + 2.6 * square * square);
    // A flame hides only part of what is behind it, so that many billboards add up to a hot core.
    return vec4(color * (0.6 + 0.55 * heat), 0.56 + 0.2 * heat) * smoothstep(0.03, 0.3, heat);
}

@fragment
fn fragment(strip: Strip) -> @location(0) vec4<f32> {
    let place = strip.look.x * flame_look.frames.x * flame_look.frames.y;
    let texel = mix(frame(floor(place), strip.uv), frame(floor(place) + 1.0, strip.uv), fract(place));
    let clear = soft_depth_fade(strip.position, strip.look.z);
    var flame = flame_color(texel.x * strip.look.y * (0.6 + 0.4 * clear));
    if flame_look.has_colors != 0u {
        flame = vec4(3.0 * texel.rgb, 0.8) * texel.a;
    }
    let alpha = flame.a * clear * strip.shown;
    if alpha < 0.001 {
        discard;
    }
    return vec4(apply_fog_and_tonemapping(strip.position.xy, strip.world, flame_look.brightness * flame.rgb / flame.a), 1.0) * alpha;
}
