// A quad for each particle, facing the camera and stretched along its motion.

#import bevy_pbr::{
    mesh_view_bindings::view,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
}
#import welter::smoke_buffer::optical_depth_to
#import welter::effect_pass::{soft_depth_fade, pixel_span, ray_to, matte_pbr_input, linear_sampler, view_axes}
#import welter::particle::{Job, Particle}
#import welter::particle_constants::{DOT_FADE, DOT_OPACITY, FRAMES}

@group(2) @binding(3) var<uniform> job: Job;
@group(2) @binding(4) var<storage, read> particles: array<Particle>;
@group(2) @binding(5) var flipbooks: texture_2d_array<f32>;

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
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Quad {
    let particle = particles[(job.first + number) % arrayLength(&particles)];
    if particle.age >= particle.life {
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
    let streak = (particle.position - particle.previous) * style.x / max(job.last_step, 1e-4) * screen;
    let offset = 0.5 * (turned * size + streak * dot(turned, streak) / (length(streak) + 1e-6));
    let world = particle.position + screen * offset;

    var color = vec4(unpack2x16float(particle.red_green), unpack2x16float(particle.blue_alpha));
    color.a *= wanted * wanted / (size * size) * exp(-optical_depth_to(ray_to(particle.position), particle.position));
    let layer = f32(particle.flipbook * FRAMES) + 0.999 * share * f32(FRAMES - 1u);
    let look = vec3(layer, saturate(style.y), 0.3 * wanted + 0.01);
    return Quad(view.unjittered_clip_from_world * vec4(world, 1.0), world, 0.5 + 0.5 * corner, screen * turned, color, look);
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
    let shown = soft_depth_fade(quad.position, quad.look.z);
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
    color = main_pass_post_lighting_processing(pbr, vec4(color, 1.0)).rgb;
    return vec4(color * alpha, alpha * (1.0 - quad.look.y));
}
