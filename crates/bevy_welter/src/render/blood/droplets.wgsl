// A quad for each droplet, with a round head and a tail along its flight.

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::apply_pbr_lighting}
#import welter::media::{smoke_transmittance, through_media}
#import welter::effect_pass::{soft_depth_fade, pixel_span, quad_corner, ray_to, matte_pbr_input}

struct Droplet {
    position: vec3<f32>,
    diameter: f32,
    // The offset from the droplet to the end of its streak.
    tail: vec3<f32>,
    color: vec3<f32>,
    // The share of the droplet that the fog of war lets through.
    opacity: f32,
}

@group(2) @binding(6) var<storage, read> droplets: array<Droplet>;

// At their true size droplets would not be seen, so they are drawn this much larger, and at least this many pixels wide.
const ENLARGED: f32 = 6.0;
const LEAST_PIXELS: f32 = 1.8;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) world: vec3<f32>,
    // The position from the droplet's head, in radii: toward its tail, and across.
    @location(1) place: vec2<f32>,
    @location(2) @interpolate(flat) length: f32,
    @location(3) @interpolate(flat) side: vec3<f32>,
    @location(4) @interpolate(flat) color: vec4<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Quad {
    let droplet = droplets[number];
    let wanted = 0.5 * ENLARGED * droplet.diameter;
    let radius = max(wanted, 0.5 * LEAST_PIXELS * pixel_span(droplet.position));

    let view_ray = ray_to(droplet.position);
    let tail = droplet.tail - view_ray.direction * dot(droplet.tail, view_ray.direction) + view.world_from_view[1].xyz * 1e-5;
    let side = normalize(cross(tail, view_ray.direction));
    let corner = quad_corner(index);
    let place = vec2(select(-1.0, 1.0 + length(tail) / radius, corner.x > 0.0), corner.y);
    let world = droplet.position + (normalize(tail) * place.x + side * place.y) * radius;
    let alpha = sqrt(wanted / radius) * droplet.opacity * smoke_transmittance(droplet.position);
    return Quad(view.unjittered_clip_from_world * vec4(world, 1.0), world, place, length(tail) / radius, side, vec4(droplet.color, alpha));
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4<f32> {
    // The outline is a capsule that narrows toward the tail.
    let along = clamp(quad.place.x, 0.0, quad.length);
    let offset = (quad.place - vec2(along, 0.0)) / (1.0 - 0.6 * along / (quad.length + 1.0));
    let alpha = quad.color.a * smoothstep(1.0, 0.7, length(offset)) * soft_depth_fade(quad.position.xy, quad.world, 0.01, true);
    if alpha < 0.004 {
        discard;
    }
    let toward = -ray_to(quad.world).direction;
    // Light passes through a droplet, so it is brighter than a pool, and lit from above on any side.
    var pbr = matte_pbr_input(quad.position, quad.world, normalize(0.5 * toward + 0.6 * quad.side * offset.y + vec3(0.0, 0.7, 0.0)), 1.4 * quad.color.rgb);
    pbr.V = toward;
    pbr.material.perceptual_roughness = 0.3;
    pbr.material.reflectance = vec3(0.3);
    return through_media(quad.position.xy, quad.world, apply_pbr_lighting(pbr).rgb, 1.0) * alpha;
}
