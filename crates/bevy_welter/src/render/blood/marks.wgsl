// Each mark is drawn twice: first all of their rounded rims, and then all of their flat middles. The middles cover
// the rims that lie inside other marks, so neighbours fuse into one slick.

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing}}
#import welter::blood_outline::{Outline, bounds, distance_to}
#import welter::effect_pass::{box_screen_corner, is_orthographic, ray_through, sample_distance, matte_pbr_input, scene_distance, scene_samples, value_noise, view_axes}

struct Look {
    wet: vec3<f32>,
    depth: f32,
    dry: vec3<f32>,
    count: u32,
    now: f32,
    // The seconds that a mark of radius 1 takes to dry.
    drying: f32,
    lasting: f32,
    fading: f32,
}

// A stain, pool or streak, in its plot's frame.
struct Mark {
    center: vec3<f32>,
    plot: u32,
    // The mark's normal and then the direction that it points in, as six 16-bit signed normalised numbers.
    axes: vec3<u32>,
    seed: u32,
    half_size: vec2<f32>,
    // The length of the mark's first stain, or minus the length of its streak.
    style: f32,
    wet_since: f32,
    // The nearest point of each of the two walls that cut the mark.
    walls: array<vec2<f32>, 2>,
}

// The frame of the marks on one part of a solid.
struct Plot {
    position: vec3<f32>,
    // Where the plot lies on its solid: a byte of whole metres for each axis.
    corner: u32,
    rotation: vec4<f32>,
}

@group(2) @binding(6) var<uniform> look: Look;
@group(2) @binding(7) var<storage, read> marks: array<Mark>;
@group(2) @binding(8) var<storage, read> plots: array<Plot>;

// The width of the rim, in metres.
const RIM: f32 = 0.006;

struct Quad {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat) instance: u32,
    @location(1) @interpolate(flat) center: vec3<f32>,
    @location(2) @interpolate(flat) normal: vec3<f32>,
    @location(3) @interpolate(flat) along: vec3<f32>,
    // How dry the mark is, and how much of it has not faded.
    @location(4) @interpolate(flat) state: vec2<f32>,
}

struct Output {
    @location(0) color: vec4<f32>,
#ifdef MULTISAMPLED
    @builtin(sample_mask) samples: u32,
#endif
}

fn quat_rotate(rotation: vec4<f32>, vector: vec3<f32>) -> vec3<f32> {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Quad {
    let mark = marks[instance % look.count];
    let plot = plots[mark.plot];
    let shared_pair = unpack2x16snorm(mark.axes.y);
    let normal = quat_rotate(plot.rotation, normalize(vec3(unpack2x16snorm(mark.axes.x), shared_pair.x)));
    let along = quat_rotate(plot.rotation, normalize(vec3(shared_pair.y, unpack2x16snorm(mark.axes.z))));
    let center = plot.position + quat_rotate(plot.rotation, mark.center);

    let age = look.now - mark.wet_since;
    // A larger mark dries more slowly. Its radius squared is its first stain's, and what both of its half sizes have gained since.
    let first = select(mark.half_size.x, mark.style, mark.style > 0.0);
    let gained = max(mark.half_size.x * mark.half_size.x - first * first, 0.0);
    let drying = look.drying * sqrt(sqrt(first * sqrt(max(mark.half_size.y * mark.half_size.y - gained, 0.0)) + gained));
    let state = vec2(age / drying, saturate(1.0 - (age - drying - look.lasting) / look.fading));

    // The quad covers the mark's box on the screen, unless the mark has faded or faces away.
    let box = bounds(Outline(mark.half_size, mark.style, mark.seed));
    let size = 0.5 * (box.zw - box.xy);
    let half = abs(along) * size.x + abs(cross(normal, along)) * size.y + abs(normal) * (look.depth + 0.25 * size.y);
    let middle = center + along * 0.5 * (box.x + box.z);
    let is_shown = state.y > 0.0 && dot(normal, select(view.world_position - center, view_axes()[2], is_orthographic())) > -0.3;
    return Quad(select(vec4(0.0, 0.0, -1.0, 1.0), box_screen_corner(index, middle, half), is_shown), instance, center, normal, along, state);
}

fn scene_point(pixel: vec2<f32>) -> vec3<f32> {
    let ray = ray_through(pixel);
    return ray.origin + ray.direction * min(scene_distance(pixel, ray), 1e5);
}

// Gives the step from a point to its neighbour on the side where the surface goes straight on.
fn tangent(pixel: vec2<f32>, here: vec3<f32>, step: vec2<f32>) -> vec3<f32> {
    let ahead = scene_point(pixel + step) - here;
    let behind = here - scene_point(pixel - step);
    let bend_ahead = distance(scene_point(pixel + 2.0 * step), here + 2.0 * ahead);
    return select(behind, ahead, bend_ahead < distance(scene_point(pixel - 2.0 * step), here - 2.0 * behind));
}

@fragment
fn fragment(quad: Quad) -> Output {
    let mark = marks[quad.instance % look.count];
    let is_rim = quad.instance < look.count;
    let pixel = quad.position.xy;
    let ray = ray_through(pixel);
    let across = cross(quad.normal, quad.along);
    let facing = max(-dot(ray.direction, quad.normal), 1e-3);
    let to_plane = dot(ray.origin - quad.center, quad.normal) / facing;
    let on_plane = ray.origin + ray.direction * to_plane;
    let beside = ray_through(pixel + vec2(1.0, 0.0));
    let pixel_size = distance(on_plane, beside.origin + beside.direction * to_plane);

    // Find the samples whose surface is at the mark's plane. The surface may fall away a little, as a pillar's side does.
    let blur = f32(scene_samples() > 1) * 0.5 * pixel_size;
    let sag = min(0.25 * distance(on_plane, quad.center), 0.25 * mark.half_size.y) * f32(quad.normal.y < 0.999);
    var samples = 0u;
    var height = 0.0;
    for (var n = 0; n < scene_samples(); n++) {
        let far = sample_distance(pixel, ray, n);
        let own = (to_plane - far) * facing;
        if own < look.depth + blur && own > -look.depth - blur - sag {
            samples |= 1u << u32(n);
            height += own;
        }
    }
    if samples == 0u {
        discard;
    }
    height /= f32(countOneBits(samples));
    let world = on_plane - ray.direction * (height / facing);
    let place = vec2(dot(world - quad.center, quad.along), dot(world - quad.center, across));
    let outline = Outline(mark.half_size, mark.style, mark.seed);
    let outside = distance_to(outline, place);
    // A pixel is longer on a surface that slants away.
    let soft = max(pixel_size / sqrt(max(facing, 0.1)), 1e-4);
    let rim = min(RIM, 0.5 * mark.half_size.y);
    let is_walled = dot(place, mark.walls[0]) > dot(mark.walls[0], mark.walls[0]) || dot(place, mark.walls[1]) > dot(mark.walls[1], mark.walls[1]);
    var alpha = saturate(0.5 - (outside + select(rim, 0.0, is_rim)) / soft);
    if alpha == 0.0 || is_walled || (is_rim && outside < -rim - soft) {
        discard;
    }
    // The side of a shoe, or a riser, comes as near to the plane as the floor does, but faces another way.
    if abs(height) > 0.001 + blur {
        let first = scene_point(pixel);
        let surface = normalize(cross(tangent(pixel, first, vec2(0.0, 1.0)), tangent(pixel, first, vec2(1.0, 0.0))));
        if dot(surface, quad.normal) < 0.6 {
            discard;
        }
    }

    // Ripples and clots go by the place on the solid, so that they run on from one mark into the next.
    let plot = plots[mark.plot];
    let local = quat_rotate(plot.rotation * vec4(-1.0, -1.0, -1.0, 1.0), world - plot.position) + 255.0 * unpack4x8unorm(plot.corner).xyz;
    let grain = local.xz + local.y * vec2(0.83, 0.57);
    let clots = 0.65 * value_noise(grain * 9.0) + 0.35 * value_noise(grain * 31.0);
    let dryness = smoothstep(0.0, 1.0, quad.state.x + 0.5 * (clots - 0.5) * saturate(4.0 * quad.state.x) * saturate(2.0 - 2.0 * quad.state.x));
    let ripple = vec3(value_noise(grain * 6.0 + 5.0), value_noise(grain * 7.0 + 19.0), value_noise(grain * 5.0 + 40.0)) - 0.5;
    var normal = quad.normal + 0.09 * (ripple - quad.normal * dot(ripple, quad.normal));
    var color = mix(look.wet * (0.6 + 0.7 * clots), look.dry * (0.7 + 0.6 * clots), dryness);
    // The rim is shaded as a rounded edge, by tilting the normal along the gradient of the outline.
    if is_rim {
        let step = vec2(0.3 * rim, 0.0);
        let slope = vec2(distance_to(outline, place + step.xy), distance_to(outline, place + step.yx)) - outside;
        let steepness = saturate(1.0 + outside / rim) * saturate(1.5 * rim / soft);
        normal += (quad.along * slope.x + across * slope.y) / (length(slope) + 1e-7) * steepness * 0.9 * (1.0 - 0.8 * dryness);
        // Fresh blood is brighter where it is thin, and dry blood is darkest at its edge.
        color *= 1.0 + steepness * mix(0.35, -0.45, dryness);
    }

    var pbr = matte_pbr_input(vec4(pixel, 0.5, 1.0), world, normalize(normal), color);
    let clip = view.clip_from_world * vec4(world, 1.0);
    pbr.frag_coord.z = clip.z / clip.w;
    pbr.world_normal = quad.normal;
    pbr.V = -ray.direction;
    pbr.material.perceptual_roughness = mix(0.16, 0.85, dryness * dryness);
    pbr.material.reflectance = vec3(mix(0.42, 0.2, dryness));
    // At a low angle a slick would mirror its surroundings and pass for water, so there its gloss takes its hue.
    let hue = color / max(max(color.r, color.g), max(color.b, 1e-5));
    let tint = mix(vec3(1.0), hue, pow(1.0 - min(facing, 1.0), 2.0) * (1.0 - dryness));
    let lit = main_pass_post_lighting_processing(pbr, apply_pbr_lighting(pbr) * vec4(tint, 1.0)).rgb;
    // A fading mark wears away in patches.
    alpha *= saturate(quad.state.y * (1.0 + 1.2 * clots) - 0.3 * (1.0 - quad.state.y));

    var output: Output;
    output.color = vec4(lit, 1.0) * alpha;
#ifdef MULTISAMPLED
    output.samples = samples;
#endif
    return output;
}
