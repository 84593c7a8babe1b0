// A strip for each tongue of flame, which rises from its fuel and bends over in the wind.

#import bevy_pbr::mesh_view_bindings::view
#import welter::cover::smoke_before
#import welter::painter::{clearance, finished, ray_to, smoothly, view_axes}

struct Book {
    frames: vec2<f32>,
    has_colors: f32,
    brightness: f32,
}

struct Tongue {
    foot: vec3<f32>,
    height: f32,
    // Where its tip would be if it were one metre high.
    lean: vec3<f32>,
    width: f32,
    // Its place in the flipbook's loop.
    phase: f32,
    heat: f32,
    brightness: f32,
    mirror: f32,
}

@group(2) @binding(3) var<uniform> book: Book;
@group(2) @binding(4) var<storage, read> tongues: array<Tongue>;
@group(2) @binding(5) var flipbook: texture_2d<f32>;

const JOINTS: u32 = 5u;

struct Strip {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) uv: vec2<f32>,
    // What the smoke in front and the fog of war leave of it.
    @location(2) shown: f32,
    // Its phase, its heat, and the metres over which it fades into what is behind.
    @location(3) @interpolate(flat) look: vec3<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Strip {
    let tongue = tongues[number];
    let uv = vec2(f32(index & 1u), f32(index >> 1u) / f32(JOINTS - 1u));
    let gaze = ray_to(tongue.foot).direction;
    // Seen from its tip a strip would be a line, so there it turns up the screen.
    let end_on = dot(normalize(tongue.lean + vec3(0.0, 0.5, 0.0)), gaze);
    let raised = view_axes()[1] * 0.6 * end_on * end_on * end_on * end_on;
    let upright = vec3(0.0, length(tongue.lean), 0.0);
    let spine = (mix(upright, tongue.lean, 0.35 + 0.55 * uv.y) + raised) * uv.y;
    let side = cross(gaze, mix(upright, tongue.lean, 0.35 + 0.5 * uv.y) + raised);
    // It stands a little toward the camera, so that it wraps its fuel and does not cut into it.
    let middle = tongue.foot + spine * tongue.height - gaze * 0.2 * tongue.width;
    let world = middle + side / (length(side) + 1e-4) * (uv.x - 0.5) * tongue.width * tongue.mirror;

    let shown = tongue.brightness * exp(-smoke_before(ray_to(world), world));
    let look = vec3(tongue.phase, tongue.heat, 0.22 * tongue.width);
    return Strip(view.unjittered_clip_from_world * vec4(world, 1.0), world, vec2(uv.x, 1.0 - uv.y), shown, look);
}

fn frame(number: f32, uv: vec2<f32>) -> vec4<f32> {
    let looped = number % (book.frames.x * book.frames.y);
    let cell = vec2(looped % book.frames.x, floor(looped / book.frames.x));
    let margin = 0.5 * book.frames / vec2<f32>(textureDimensions(flipbook));
    return textureSample(flipbook, smoothly, (cell + clamp(uv, margin, 1.0 - margin)) / book.frames);
}

// Soot goes from dull red through orange to yellow as it gets hotter, and brighter much faster.
fn glowing(heat: f32) -> vec4<f32> {
    let square = heat * heat;
    let color = vec3(1.0, 0.14 + 0.4 * square, 0.003 + 0.1 * square * square) * (0.5 + 1.7 * square + 2.6 * square * square);
    // It hides only part of what is behind it, so that many tongues add up to a hot core.
    return vec4(color * (0.6 + 0.55 * heat), 0.56 + 0.2 * heat) * smoothstep(0.03, 0.3, heat);
}

@fragment
fn fragment(strip: Strip) -> @location(0) vec4<f32> {
    let place = strip.look.x * book.frames.x * book.frames.y;
    let texel = mix(frame(floor(place), strip.uv), frame(floor(place) + 1.0, strip.uv), fract(place));
    let clear = clearance(strip.position, strip.look.z);
    var flame = glowing(texel.x * strip.look.y * (0.6 + 0.4 * clear));
    if book.has_colors > 0.0 {
        flame = vec4(3.0 * texel.rgb, 0.8) * texel.a;
    }
    let alpha = flame.a * clear * strip.shown;
    if alpha < 0.001 {
        discard;
    }
    return vec4(finished(strip.position.xy, strip.world, book.brightness * flame.rgb / flame.a), 1.0) * alpha;
}
