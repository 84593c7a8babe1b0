// Shades a layer of smoke under a ceiling. It has the rules' density, and billows that hang under its underside as far as they
// reach up into it.
#define_import_path welter::smoke_layers

#import welter::effect_pass::{linear_sampler, ray_through, visible_span}
#import welter::media::through_media
#import welter::smoke_buffer::{bay_span, glow_at, share_left_by_holes, smoke_data}
#import welter::smoke_shading::{firelight, light_facing}
#import welter::walls::clip_span

// The billows reach this many metres to each side of the underside.
const ROLL: f32 = 0.3;
const STEPS: u32 = 8u;

// Large billows with smaller ones on them. They are the world's, so that they run on from one bay to the next.
fn heaps(billows: texture_3d<f32>, point: vec3<f32>, age: f32) -> f32 {
    let large = textureSampleLevel(billows, linear_sampler, 0.17 * point + age * vec3(0.015, 0.025, 0.01), 0.0).x;
    let small = textureSampleLevel(billows, linear_sampler, 0.41 * point.zyx + age * vec3(-0.03, 0.04, 0.02), 0.0).x;
    return 0.68 * large + 0.32 * small;
}

fn shade_layer(index: u32, pixel: vec2<f32>, billows: texture_3d<f32>) -> vec4<f32> {
    let ray = ray_through(pixel);
    let underside = smoke_data.puffs[index].underside;
    let half = smoke_data.puffs[index].half_size.y;
    let over = ray.origin.y - smoke_data.puffs[index].position.y - underside;
    // A thin layer has small billows, and one that has reached the floor has none.
    let roll = clamp(min(half - underside, half + underside), 0.002, ROLL);
    let span = bay_span(index, ray, clip_span(visible_span(pixel, ray), over + roll, ray.direction.y));
    if span.x >= span.y {
        return vec4(0.0);
    }

    // The stretch among the billows is marched, and the rest is one step, before it or after.
    let cut = clamp((roll - over) / select(ray.direction.y, 1e-6, abs(ray.direction.y) < 1e-6), span.x, span.y);
    let is_rising = ray.direction.y > -1e-6;
    let band = select(vec2(cut, span.y), vec2(span.x, cut), is_rising);
    let density = smoke_data.puffs[index].density * share_left_by_holes(index, ray, span);
    let age = smoke_data.puffs[index].age;
    let core = density * (span.y - span.x - band.y + band.x);
    let stride = (band.y - band.x) / f32(STEPS);
    var depth = select(core, 0.0, is_rising);
    // The sum of the distances, weighted by how much light each stops.
    let inside = min(0.5 * core, 0.7) / (density + 1e-6);
    var seen = (1.0 - exp(-depth)) * (span.x + inside);
    for (var n = 0u; n < STEPS && stride > 0.0; n++) {
        let along = band.x + (f32(n) + 0.5) * stride;
        let bump = smoothstep(0.25, 0.75, heaps(billows, ray.origin + ray.direction * along, age));
        let step = density * stride * smoothstep(-0.35, 0.35, (over + ray.direction.y * along) / roll + 1.3 * (bump - 0.5));
        seen += exp(-depth) * (1.0 - exp(-step)) * along;
        depth += step;
    }
    if is_rising {
        seen += exp(-depth) * (1.0 - exp(-core)) * (cut + inside);
        depth += core;
    }
    let alpha = 1.0 - exp(-depth);
    if alpha < 0.002 {
        return vec4(0.0);
    }

    // Its light comes from the room under it, and the billows that hang lowest get most.
    let world = ray.origin + ray.direction * (seen / alpha);
    let bump = heaps(billows, world, age);
    let relief = smoothstep(0.2, 0.8, bump);
    let lit = light_facing(world, normalize(vec3(0.0, -1.001, 0.0) - ray.direction), 0.2 + 0.5 * relief, 0.45 + 0.55 * relief);
    // A fire glows on the smoke that it has warmed, and not on that of the next room. Very hot smoke glows by itself.
    let heat = smoke_data.puffs[index].lift;
    let glow = (glow_at(world) * heat / (heat + 1.0) + 0.8 * smoothstep(12.0, 70.0, heat)) * (0.1 + 0.9 * relief * relief);
    let color = smoke_data.puffs[index].color;
    return through_media(pixel, world, color * lit + firelight(color, glow), 1.0) * alpha;
}
