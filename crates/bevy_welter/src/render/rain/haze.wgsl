// The drops that are too far off to be told apart, as a haze that dims the scene as much as the rules say.

#import welter::effect_pass::{apply_fog_and_tonemapping, ray_through, sample_distance, scene_samples, value_noise}
#import welter::rain::{daylight, openness, rain}

// A ray is tried for cover at this many places, and the sky is this many metres off.
const STEPS: u32 = 6u;
const CLOUD: f32 = 400.0;

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let ray = ray_through(position.xy);
    // A pixel's first and last samples lie on both sides of most edges.
    let ends = vec2(sample_distance(position.xy, ray, 0), sample_distance(position.xy, ray, scene_samples() - 1));
    let lengths = min(ends, vec2(CLOUD * rain.scale));
    // The steps grow with distance, and end where the haze has hidden all.
    let marched = min(max(lengths.x, lengths.y), 30.0 + 3.0 / rain.extinction);
    // This is interleaved gradient noise (Jimenez, 2014).
    let jitter = fract(52.9829189 * fract(dot(position.xy, vec2(0.06711056, 0.00583715))));
    var wet = vec2(0.0);
    var open = 0.0;
    for (var n = 0u; n < STEPS; n++) {
        let shares = (f32(n) + vec3(0.0, 1.0, 0.1 + 0.8 * jitter)) / f32(STEPS);
        let span = marched * shares * shares;
        // A far point is raised, since the coarse cells there would put one just over a slope under it.
        open = openness(ray.origin + ray.direction * span.z + vec3(0.0, 0.03 * span.z, 0.0), vec3(0.0));
        wet += open * (clamp(lengths, span.xx, span.yy) - span.x);
    }
    wet += open * max(lengths - marched, vec2(0.0));

    // Gusts drive the rain along in sheets.
    let far = ray.origin + ray.direction * min(marched, 40.0);
    let sheets = value_noise(0.11 * (far.xz + rain.anchor - rain.velocity.xz / rain.velocity.y * far.y) + vec2(0.25, 0.0) * rain.seconds);
    let alpha = 1.0 - dot(exp(-rain.extinction * (0.85 + 0.3 * sheets) * wet), vec2(0.5));
    let color = daylight(position, vec3(0.33, 0.35, 0.375) * (1.0 - 0.25 * saturate(3.0 * ray.direction.y)));
    return vec4(apply_fog_and_tonemapping(position.xy, ray.origin, color), 1.0) * alpha;
}
