// A billboard for each flame, which rises from its fuel, bends over in the wind and spreads along a ceiling. With `MIRRORED` it
// is the flame's reflection in water.

#import bevy_pbr::mesh_view_bindings::view
#import welter::effect_pass::{linear_sampler, ray_through, ray_to, soft_depth_fade, view_axes}
#import welter::effect_view::ENDLESS
#import welter::flame_constants::{MAX_FIRE_WALLS, ROWS}
#import welter::media::{mirror_at, mirror_image, mirror_strength, smoke_transmittance, through_media}
#import welter::walls::{Wall, wall_crossing, wall_normal}

struct Look {
    frames: vec2<f32>,
    has_colors: u32,
    brightness: f32,
    walls: array<Wall, MAX_FIRE_WALLS>,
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
    // The heading on which it spreads along a ceiling, and the start and the count of its walls, in 16 bits each.
    outward: f32,
    walls: u32,
}

@group(2) @binding(6) var<uniform> flame_look: Look;
@group(2) @binding(7) var<storage, read> billboards: array<Billboard>;
@group(2) @binding(8) var flipbook: texture_2d<f32>;

struct Strip {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) uv: vec2<f32>,
    // The brightness that is left after the smoke in front and the fog of war have dimmed the flame.
    @location(2) shown: f32,
    // The billboard's phase, its heat, and the metres over which it fades into what is behind it.
    @location(3) @interpolate(flat) look: vec3<f32>,
    // The point that its walls are tested from, and their range.
    @location(4) @interpolate(flat) source: vec3<f32>,
    @location(5) @interpolate(flat) walls: u32,
}

// Gives a billboard's point that lies on its fuel or just over it.
fn source_of(billboard: Billboard) -> vec3<f32> {
    return billboard.foot + vec3(0.0, 0.12 * billboard.height, 0.0);
}

// Turns the part of a flame that would go through a wall along that wall.
fn along_walls(billboard: Billboard, free: vec3<f32>) -> vec3<f32> {
    let source = source_of(billboard);
    var point = free;
    for (var n = 0u; n < (billboard.walls & 0xffffu); n++) {
        let wall = flame_look.walls[(billboard.walls >> 16u) + n];
        let normal = wall_normal(wall, source);
        // The flame's middle keeps a little way off the wall.
        let margin = normal * min(0.12 * billboard.width, 0.5 * dot(source - wall.center, normal));
        let share = wall_crossing(wall, source - margin, point - margin);
        // A flame is only cut by something much narrower than it is high, such as a table.
        if share <= 1.0 && min(length(wall.across), length(wall.up)) > 0.3 * billboard.height {
            let rest = (point - source) * (1.0 - share);
            let outward = select(vec3(0.0, 1.0, 0.0), vec3(cos(billboard.outward), 0.0, sin(billboard.outward)), normal.y < -0.5);
            let wanted = rest + 0.7 * length(rest) * outward;
            let along = normalize(wanted - normal * dot(wanted, normal) + 1e-6);
            // At the wall's edge the flame goes on outward from its source, just outside what the wall hides.
            let sides = mat2x3(wall.across / dot(wall.across, wall.across), wall.up / dot(wall.up, wall.up));
            let rate = along * sides;
            let to_edges = (1.0 - (point - rest - wall.center) * sides * sign(rate)) / max(abs(rate), vec2(1e-6));
            let slide = min(length(rest), min(to_edges.x, to_edges.y) + 0.15 * billboard.width);
            let edge = point - rest + along * slide;
            point = edge + normalize(edge - source + 1e-6) * (length(rest) - slide);
        }
    }
    return point;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Strip {
    let billboard = billboards[number];
    let uv = vec2(f32(index & 1u), f32(index >> 1u) / f32(ROWS - 1u));
#ifdef MIRRORED
    let view_direction = ray_to(mirror_image(billboard.foot, source_of(billboard))).direction * vec3(1.0, -1.0, 1.0);
#else
    let view_direction = ray_to(billboard.foot).direction;
#endif
    // Seen from its tip a strip would be a line, so there it turns up the screen.
    let end_on = dot(normalize(billboard.lean + vec3(0.0, 0.5, 0.0)), view_direction);
    let raised = view_axes()[1] * 0.6 * end_on * end_on * end_on * end_on;
    let upright = vec3(0.0, length(billboard.lean), 0.0);
    let spine = (mix(upright, billboard.lean, 0.35 + 0.55 * uv.y) + raised) * uv.y * billboard.height;
    let way = (mix(upright, billboard.lean, 0.35 + 0.5 * uv.y) + raised) * 0.15 * billboard.height;
    let bent = along_walls(billboard, billboard.foot + spine);
    // A little of the free direction is kept, so that a flame which spreads straight toward the camera does not twist.
    let side = cross(view_direction, along_walls(billboard, billboard.foot + spine + way) - bent + 0.3 * way);
    // The billboard is moved a little toward the camera, so that the flame wraps its fuel and does not cut into it.
    let middle = along_walls(billboard, bent - view_direction * 0.2 * billboard.width);
    let world = middle + side / (length(side) + 1e-5) * (uv.x - 0.5) * billboard.width * billboard.mirror;
#ifdef MIRRORED
    let image = mirror_image(world, source_of(billboard));
#else
    let image = world;
#endif

    let shown = billboard.brightness * smoke_transmittance(world);
    let look = vec3(billboard.phase, billboard.heat, 0.22 * billboard.width);
    let position = view.unjittered_clip_from_world * vec4(image, 1.0);
    return Strip(position, world, vec2(uv.x, 1.0 - uv.y), shown, look, source_of(billboard), billboard.walls);
}

// Gives 0 for a point behind one of a flame's walls, and 1 for any other.
fn inside_walls(strip: Strip) -> f32 {
    var is_inside = true;
    for (var n = 0u; n < (strip.walls & 0xffffu); n++) {
        is_inside &= wall_crossing(flame_look.walls[(strip.walls >> 16u) + n], strip.source, strip.world) > 1.0;
    }
    return f32(is_inside);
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
#ifdef MIRRORED
    let mirror = mirror_at(strip.position.xy, strip.source);
    let eye = ray_through(strip.position.xy);
    let seen = eye.origin + eye.direction * (0.999 * min(mirror.distance, 1e5));
    // The billboard's width is its fade over 0.22.
    let uv = strip.uv + mirror.ripple * min(0.22 * distance(seen, strip.world) / strip.look.z, 6.0);
    let clear = 1.0;
#else
    let seen = strip.world;
    let uv = strip.uv;
    let clear = soft_depth_fade(strip.position.xy, strip.world, strip.look.z, false);
#endif
    let texel = mix(frame(floor(place), uv), frame(floor(place) + 1.0, uv), fract(place));
    var flame = flame_color(texel.x * strip.look.y * (0.6 + 0.4 * clear));
    if flame_look.has_colors != 0u {
        flame = vec4(3.0 * texel.rgb, 0.8) * texel.a;
    }
    var alpha = flame.a * clear * strip.shown * inside_walls(strip);
#ifdef MIRRORED
    if alpha >= 0.001 {
        alpha *= select(0.0, mirror_strength(mirror, strip.world), mirror.distance < ENDLESS);
    }
#endif
    if alpha < 0.001 {
        discard;
    }
    return through_media(strip.position.xy, seen, flame_look.brightness * flame.rgb / flame.a, 1.0) * alpha;
}
