// Poured fuel, its soot, and the scorch of an explosion, on whatever lies there.

#import bevy_pbr::pbr_functions::apply_pbr_lighting
#import welter::effect_pass::{apply_fog_and_tonemapping, box_screen_corner, matte_pbr_input, pixel_span, ray_through, scene_distance, value_noise, water_distance}
#import welter::effect_view::ENDLESS
#import welter::stain_constants::{BLAST, FUEL, MAX_BLASTS}
#import welter::walls::{Walls, wall_crossing}

struct Stain {
    center: vec3<f32>,
    radius: f32,
    // That of the surface which a puddle lies on. It is zero on water.
    normal: vec3<f32>,
    opacity: f32,
    age: f32,
    kind: u32,
    // The index of an explosion's walls.
    walls: u32,
}

@group(2) @binding(6) var<storage, read> stains: array<Stain>;
@group(2) @binding(7) var<uniform> blast_walls: array<Walls, MAX_BLASTS>;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) ball: vec4<f32>,
    @location(1) @interpolate(flat) normal: vec3<f32>,
    // Its opacity and its age, and then its kind and its walls.
    @location(2) @interpolate(flat) look: vec2<f32>,
    @location(3) @interpolate(flat) indices: vec2<u32>,
}

@vertex
fn vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) index: u32) -> Quad {
    let stain = stains[index];
    let position = box_screen_corner(number, stain.center, vec3(stain.radius));
    return Quad(position, vec4(stain.center, stain.radius), stain.normal, vec2(stain.opacity, stain.age), vec2(stain.kind, stain.walls));
}

// Gives the colour and the cover of an explosion's scorch, which is black in the middle, and thrown out from there in rays.
fn blast(quad: Quad, world: vec3<f32>, facing: f32, grain: f32) -> vec4<f32> {
    let offset = (world - quad.ball.xyz) / quad.ball.w;
    // The point is tested a little way off its surface, which may itself be one of the walls.
    let tested = quad.ball.xyz + offset * quad.ball.w * 0.96 + vec3(0.0, 0.12, 0.0);
    var is_behind = facing < -0.15;
    for (var n = 0u; n < blast_walls[quad.indices.y].count; n++) {
        is_behind |= wall_crossing(blast_walls[quad.indices.y].walls[n], quad.ball.xyz, tested) <= 1.0;
    }
    let way = normalize(offset.xz + vec2(0.6, -0.4) * offset.y + 1e-5);
    let rays = 0.6 * value_noise(3.0 * way + quad.ball.xz) + 0.4 * value_noise(11.0 * way + quad.ball.zx);
    let inside = 1.0 - length(offset) * (1.0 + 0.75 * (1.0 - rays) * length(offset));
    let black = smoothstep(0.0, 0.6, inside + 0.35 * (grain - 0.5)) * saturate(12.0 * inside);
    let coals = smoothstep(0.0, 0.2, grain * inside * exp(-0.09 * quad.look.y) - 0.42);
    return vec4(vec3(2.2, 0.35, 0.02) * coals * coals, 0.93 * black * f32(!is_behind));
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4<f32> {
    let ray = ray_through(quad.position.xy);
    let world = ray.origin + ray.direction * min(scene_distance(quad.position.xy, ray), 1e5);
    let surface = normalize(cross(dpdy(world), dpdx(world)) + 1e-12);
    let offset = world - quad.ball.xyz;
    let is_afloat = quad.indices.x != BLAST && all(quad.normal == vec3(0.0));
    if length(offset) > quad.ball.w || (water_distance(quad.position.xy, ray) < ENDLESS) != is_afloat {
        discard;
    }
    let plan = world.xz + vec2(0.71, 0.43) * world.y;
    let grain = mix(0.5, 0.6 * value_noise(6.0 * plan) + 0.4 * value_noise(19.0 * plan), saturate(1.5 - 14.0 * pixel_span(world)));

    var stain = vec4(0.0);
    if quad.indices.x == BLAST {
        stain = blast(quad, world, dot(surface, normalize(-offset)) * sign(dot(surface, -ray.direction)), grain);
    } else {
        // The edge follows noise that is the world's, so that puddles run together.
        let normal = select(quad.normal, vec3(0.0, 1.0, 0.0), is_afloat);
        let height = dot(offset, normal);
        let inside = 1.0 - length(offset - normal * height) / quad.ball.w - 0.34 * value_noise(4.5 * plan);
        let near = select(1.0 - smoothstep(0.05, 0.12, abs(height)), 1.0, is_afloat);
        stain.a = near * 0.8 * smoothstep(0.0, 0.45, inside + 0.3 * (grain - 0.5)) * saturate(20.0 * inside);
        if quad.indices.x == FUEL {
            // A film of petrol is dark and glossy, with the colours of thin-film interference.
            var pbr = matte_pbr_input(quad.position, world, normal, vec3(0.0));
            pbr.V = -ray.direction;
            pbr.material.base_color = vec4(0.022 + 0.007 * cos(14.0 * value_noise(2.6 * plan) + vec3(0.0, 2.1, 4.2)), 1.0);
            pbr.material.perceptual_roughness = 0.18;
            pbr.material.reflectance = vec3(0.42);
            stain = vec4(min(apply_pbr_lighting(pbr).rgb, vec3(3.0)), near * select(0.3, 0.25, is_afloat) * smoothstep(0.0, 0.12, inside));
        }
    }
    return vec4(apply_fog_and_tonemapping(quad.position.xy, world, stain.rgb), 1.0) * (stain.a * quad.look.x);
}
