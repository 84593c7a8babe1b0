// A quad for each particle, facing the camera and stretched along its motion.

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::apply_pbr_lighting}
#import welter::media::{smoke_transmittance, through_media}
#import welter::effect_pass::{soft_depth_fade, pixel_span, matte_pbr_input, linear_sampler, opaque_distance, ray_to, view_axes}
#import welter::effect_view::effect_view
#import welter::particle::{Enclosures, Job, Particle, flipbook_of}
#import welter::particle_constants::{DOT_FADE, DOT_OPACITY, FRAMES, HIDDEN_SHIFT, IN_THE_OPEN}
#import welter::walls::wall_crossing

@group(2) @binding(6) var<uniform> job: Job;
@group(2) @binding(7) var<storage, read> particles: array<Particle>;
@group(2) @binding(8) var flipbooks: texture_2d_array<f32>;
@group(2) @binding(9) var<uniform> enclosures: Enclosures;

// A smaller particle is drawn this many pixels wide and fainter, so that it does not flicker.
const LEAST_PIXELS: f32 = 2.0;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    @location(1) uv: vec2<f32>,
    // The offset from the particle's middle to this point, in half widths.
    @location(2) bulge: vec3<f32>,
    @location(3) @interpolate(flat) color: vec4<f32>,
    // The flipbook's layer with its fraction, the glow, and the metres over which it fades into what is behind.
    @location(4) @interpolate(flat) look: vec3<f32>,
    // The particle's middle, and the slot of its walls, counted from 1.
    @location(5) @interpolate(flat) middle: vec3<f32>,
    @location(6) @interpolate(flat) walls: u32,
}

// Gives 0 for a particle whose middle is just behind a mesh, through which its quad would show.
fn clear_of_meshes(middle: vec3<f32>, size: f32) -> f32 {
    let clip = view.unjittered_clip_from_world * vec4(middle, 1.0);
    let pixel = effect_view.viewport.xy + saturate(0.5 + vec2(0.5, -0.5) * clip.xy / max(clip.w, 1e-4)) * effect_view.viewport.zw;
    let ray = ray_to(middle);
    let behind = distance(ray.origin, middle) - opaque_distance(pixel, ray, 0);
    // The depth is that of the pixel's centre, so it may be off by about a pixel's width.
    return max(saturate(-behind / pixel_span(middle) - 1.0), saturate(behind / size - 3.0));
}

fn inside_walls(quad: Quad) -> f32 {
    var is_inside = true;
    for (var n = 0u; quad.walls > 0u && n < enclosures.all[max(quad.walls, 1u) - 1u].count; n++) {
        is_inside &= wall_crossing(enclosures.all[quad.walls - 1u].walls[n], quad.middle, quad.world) > 1.0;
    }
    return f32(is_inside);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Quad {
    let particle = particles[(job.first + number) % arrayLength(&particles)];
    if particle.age >= particle.life || ((particle.flipbook_walls >> (HIDDEN_SHIFT + effect_view.slot)) & 1u) == 1u {
        var hidden = Quad();
        hidden.position = vec4(0.0, 0.0, -1.0, 1.0);
        return hidden;
    }
    let share = particle.age / particle.life;
    let wanted = dot(unpack2x16float(particle.size_growth), vec2(1.0, sqrt(share)));
    let size = max(wanted, LEAST_PIXELS * pixel_span(particle.position));

    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let turn = vec2(cos(particle.angle), sin(particle.angle));
    let turned = turn * corner.x + vec2(-turn.y, turn.x) * corner.y;
    let screen = mat2x3(view_axes()[0], view_axes()[1]);
    let style = unpack2x16float(particle.streak_glow);
    let streak = ((particle.position - particle.previous) / max(job.last_step, 1e-4) - job.deck) * style.x * screen;
    let offset = 0.5 * (turned * size + streak * dot(turned, streak) / (length(streak) + 1e-6));
    let world = particle.position + screen * offset;

    var color = vec4(unpack2x16float(particle.red_green), unpack2x16float(particle.blue_alpha));
    color.a *= wanted * wanted / (size * size) * smoke_transmittance(particle.position);
    if (particle.flipbook_walls & IN_THE_OPEN) != 0u {
        color.a *= clear_of_meshes(particle.position, size + length(streak));
    }
    let layer = f32(flipbook_of(particle) * FRAMES) + 0.999 * share * f32(FRAMES - 1u);
    let look = vec3(layer, saturate(style.y), 0.3 * wanted + 0.01);
    let position = view.unjittered_clip_from_world * vec4(world, 1.0);
    return Quad(position, world, 0.5 + 0.5 * corner, screen * turned, color, look, particle.position, particle.flipbook_walls >> 16u);
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4<f32> {
#ifdef SPARKS
    // This is the dot that `flipbooks.rs` generates.
    let body = saturate(1.0 - 4.0 * dot(quad.uv - 0.5, quad.uv - 0.5));
    let coverage = saturate(DOT_OPACITY * body * body * saturate(DOT_FADE - DOT_FADE * quad.look.x / f32(FRAMES - 1u)));
#else
    let layer = u32(quad.look.x);
    let frames = vec2(textureSample(flipbooks, linear_sampler, quad.uv, layer).x, textureSample(flipbooks, linear_sampler, quad.uv, layer + 1u).x);
    let coverage = mix(frames.x, frames.y, fract(quad.look.x));
#endif
    let shown = soft_depth_fade(quad.position.xy, quad.world, quad.look.z, true) * inside_walls(quad);
    let alpha = saturate(quad.color.a * coverage) * shown;
    if alpha < 0.002 {
        discard;
    }

    // Light is scattered through it, so it is lit as a ball that leans toward the sky.
    let pbr = matte_pbr_input(quad.position, quad.world, normalize(0.35 * quad.bulge + vec3(0.0, 1.0, 0.0)), quad.color.rgb);
    var color = quad.color.rgb;
#ifndef SPARKS
    if quad.look.y < 1.0 {
        color = mix(apply_pbr_lighting(pbr).rgb, color, quad.look.y);
    }
#endif
    return through_media(quad.position.xy, quad.world, color, 1.0 - quad.look.y) * alpha;
}
