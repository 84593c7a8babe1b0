// Char and glowing coals on whatever lies in the box of a burnt part.

#import welter::effect_pass::{apply_fog_and_tonemapping, box_screen_corner, pixel_span, ray_through, scene_distance, value_noise}

struct Mark {
    // The box, in the frame of its thing.
    center: vec3<f32>,
    black: f32,
    half_size: vec3<f32>,
    glow: f32,
    // The thing's pose.
    rotation: vec4<f32>,
    position: vec3<f32>,
}

@group(2) @binding(6) var<storage, read> marks: array<Mark>;

// A mark's ragged edge reaches this many metres out of its box.
const FRINGE: f32 = 0.16;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) index: u32,
}

fn rotate(by: vec4<f32>, point: vec3<f32>) -> vec3<f32> {
    return point + 2.0 * cross(by.xyz, cross(by.xyz, point) + by.w * point);
}

@vertex
fn vertex(@builtin(vertex_index) number: u32, @builtin(instance_index) index: u32) -> Quad {
    let mark = marks[index];
    let half = mark.half_size + FRINGE;
    let sides = abs(rotate(mark.rotation, vec3(half.x, 0.0, 0.0))) + abs(rotate(mark.rotation, vec3(0.0, half.y, 0.0)))
        + abs(rotate(mark.rotation, vec3(0.0, 0.0, half.z)));
    return Quad(box_screen_corner(number, mark.position + rotate(mark.rotation, mark.center), sides), index);
}

// Gives noise in space from two slanting planes of it, so that no face has it in stripes.
fn noise(point: vec3<f32>) -> f32 {
    return 0.5 * (value_noise(point.xy + vec2(0.71, 0.43) * point.z) + value_noise(point.zy + vec2(-0.62, 0.37) * point.x + 17.0));
}

@fragment
fn fragment(quad: Quad) -> @location(0) vec4<f32> {
    let mark = marks[quad.index];
    let ray = ray_through(quad.position.xy);
    let world = ray.origin + ray.direction * min(scene_distance(quad.position.xy, ray), 1e5);
    let own = rotate(vec4(-mark.rotation.xyz, mark.rotation.w), world - mark.position);
    let outside = length(max(abs(own - mark.center) - mark.half_size, vec3(0.0))) / FRINGE;
    if outside >= 1.0 {
        discard;
    }
    // Grain that is finer than a pixel fades out.
    let fine = saturate(1.5 - 30.0 * pixel_span(world));
    let coarse = noise(own * 3.7);
    let grain = mix(0.5, 0.6 * noise(own * 13.0) + 0.4 * noise(own * 31.0), fine);
    let cover = sqrt(mark.black) * (1.0 - outside);
    let black = smoothstep(0.0, 0.3, cover - 1.1 * saturate(coarse - 0.25) - 0.3 * grain + 0.15) * saturate(6.0 * cover);
    // Only a mark's own box glows, or the fringes would add up to a lattice.
    let glow = mark.glow * f32(outside < 0.25);
    let coals = smoothstep(0.0, 0.3, 0.4 * glow + 0.75 * grain + 0.35 * coarse - 0.93 + 0.08 * (1.0 - fine)) * saturate(8.0 * glow);
    let color = vec3(1.0, 0.09 + 0.14 * coals, 0.008) * 2.2 * coals * coals;
    return vec4(apply_fog_and_tonemapping(quad.position.xy, world, color), 1.0) * black * (0.97 - 0.1 * grain);
}
