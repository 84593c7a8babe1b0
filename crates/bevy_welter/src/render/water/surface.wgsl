// The water's surface, from above and from below.

#import bevy_pbr::{
    mesh_view_bindings::{lights, view},
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
    pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT,
}
#import welter::waves::slope_normal
#import welter::water::{Surface, Vertex, is_dry, place_vertex, water}
#import welter::effect_view::effect_view
#import welter::rain_rings::rain_rings
#import welter::water_constants::PERIOD
#import welter::water_sky::{has_environment_map, indoor_light, is_uncovered, sky_light, sky_openness, sun_color}
#import welter::water_texture::{Facet, facet_at, foam_coverage, sample_detail}
#import welter::water_optics::{FAR, bed_light, from_eye, pbr_input_at, underwater_color, scene_color, scene_depth, scene_depths, sun_visibility, to_pixel, window_distance}

// Water reflects 2% head on. Bevy's reflectance is sqrt(F0 / 0.16).
const F0: f32 = 0.02;
const REFRACTIVE_INDEX: f32 = 1.333;
const FOAM_COLOR: vec3<f32> = vec3(0.84, 0.87, 0.88);
// The water fades in over this many metres, so that it meets the shore with no line.
const FILM: f32 = 0.04;
// Glints are squeezed to under this, so that bloom does not flood the picture.
const BRIGHTEST: f32 = 14.0;

@vertex
fn vertex(vertex: Vertex) -> Surface {
    return place_vertex(vertex);
}

// Gives the Fresnel reflectance by Schlick's approximation (Schlick, 1994).
fn fresnel(cosine: f32) -> f32 {
    return F0 + (1.0 - F0) * pow(1.0 - saturate(cosine), 5.0);
}

// What lies behind the surface at some pixel.
struct SceneHit {
    pixel: vec2<f32>,
    // The vector from the water's surface to the point that was hit.
    offset: vec3<f32>,
}

fn scene_hit(surface: Surface, pixel: vec2<f32>, depth: f32) -> SceneHit {
    let offset = from_eye(pixel, depth) - from_eye(surface.position.xy, surface.position.z);
    let onward = normalize(from_eye(pixel, 0.5) - from_eye(pixel, 1.0));
    return SceneHit(pixel, select(onward * FAR, offset, depth > 0.0));
}

// The bed as the waves bend it. A pixel that shows anything above the water is not taken.
fn refracted(surface: Surface, straight: SceneHit, slope: vec2<f32>) -> SceneHit {
    let bend = slope * 0.4 * min(length(straight.offset), 2.0);
    let pixel = to_pixel(surface.world + vec3(bend.x, 0.0, bend.y)).xy;
    let depths = scene_depths(pixel);
    if depths.y < surface.position.z && scene_hit(surface, pixel, depths.y).offset.y < -0.02 {
        return scene_hit(surface, pixel, depths.x);
    }
    return straight;
}

// Marches a reflected ray through the depth buffer, and gives the colour that it hits and the confidence in that hit.
fn screen_space_reflection(surface: Surface, ray: vec3<f32>) -> vec4<f32> {
    let growth = pow(400.0, 1.0 / f32(max(water.ssr_steps, 1u)));
    var span = vec2(0.0, 0.1 + 0.004 * distance(surface.world, view.world_position));
    var is_behind = false;
    for (var step = 0u; step < water.ssr_steps && !is_behind; step++) {
        span = vec2(span.y, span.y * growth);
        let at = to_pixel(surface.world + ray * span.y);
        is_behind = scene_depth(at.xy) > at.z;
    }
    if !is_behind {
        return vec4(0.0);
    }
    for (var halving = 0u; halving < 4u; halving++) {
        let middle = 0.5 * (span.x + span.y);
        let at = to_pixel(surface.world + ray * middle);
        span = select(vec2(middle, span.y), vec2(span.x, middle), scene_depth(at.xy) > at.z);
    }
    let pixel = to_pixel(surface.world + ray * span.y).xy;
    let hit = scene_hit(surface, pixel, scene_depth(pixel)).offset;
    // The ray may only have passed behind something.
    let sure = (1.0 - smoothstep(0.5, 1.0, distance(hit, ray * span.y) / (0.25 + 0.2 * span.y))) * saturate(20.0 * hit.y);
    let inside = 0.5 - abs((pixel - effect_view.viewport.xy) / effect_view.viewport.zw - 0.5);
    // Waves scatter the image of something distant into specks.
    let whole = exp(-0.13 * span.y * saturate(4.0 * surface.gain * water.waves.reach));
    return vec4(scene_color(pixel), sure * whole * smoothstep(0.0, 0.05, min(inside.x, inside.y)));
}

// Gives 1 where the scene meets the surface, falling to 0 where the water is well over `width` metres deep. It samples
// places scattered around this one, since otherwise foam would take the outline of whatever lies under it.
fn shore_proximity(surface: Surface, pixel: mat2x2<f32>, width: f32) -> f32 {
    let scatter = sample_detail(1u, surface.spot, pixel, vec2(370.0, -230.0), vec2(11.0, 6.0)).xy;
    var step = (0.06 + 0.22 * scatter.x) * vec2(cos(4.0 * scatter.y), sin(4.0 * scatter.y));
    var sum = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let there = to_pixel(surface.world + vec3(step.x, 0.0, step.y)).xy;
        let offset = scene_hit(surface, there, scene_depth(there)).offset;
        sum += exp(-max(abs(offset.y), 0.14 * length(offset)) / width);
        step = vec2(-step.y, step.x);
    }
    // A body covers only some of the places, and gets much less than a shore.
    return 0.25 * sum * (0.55 + 0.11 * sum);
}

// How far blood hides what is under the surface, from 0 to 1. Eddies that drift with the water pull each plume out of round.
fn blood_opacity(surface: Surface, pixel: mat2x2<f32>) -> f32 {
    var is_near = false;
    for (var index = 0u; index < water.plume_count; index++) {
        is_near |= distance(surface.rest, water.plumes[index].center) < 2.2 * water.plumes[index].radius;
    }
    if !is_near {
        return 0.0;
    }
    let coarse = sample_detail(1u, surface.spot, pixel, vec2(23.0, 9.0), vec2(2.0, -1.0)).xy - 0.5;
    let fine = sample_detail(1u, surface.spot + 0.9 * coarse, pixel, vec2(-41.0, 67.0), vec2(-3.0, 4.0)).xy - 0.5;
    var depth = 0.0;
    for (var index = 0u; index < water.plume_count; index++) {
        let plume = water.plumes[index];
        let offset = (surface.rest - plume.center) / plume.radius + 0.8 * coarse + 0.5 * fine;
        let inside = saturate(1.0 - 0.55 * dot(offset, offset));
        depth += plume.strength * inside * inside;
    }
    return 1.0 - exp(-6.0 * depth * saturate(0.8 + 1.5 * fine.x));
}

// Shades water that is seen from the air. `foaminess` is 0 for water that lies against a window.
fn from_above(surface: Surface, facet: Facet, pixel: mat2x2<f32>, foaminess: f32) -> vec3<f32> {
    var pbr = pbr_input_at(surface.position, surface.world);
    pbr.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    // At a grazing angle only the facets that lean toward the eye are seen, so the mean one leans too.
    let lean = 0.6 * sqrt(facet.variance) * pow(1.0 - abs(pbr.V.y), 4.0);
    let normal = normalize(slope_normal(facet.slope) + pbr.V * lean);
    // A ray that bounced downward would meet more water, and in the end the sky.
    var ray = reflect(-pbr.V, normal);
    ray = normalize(vec3(ray.x, 0.5 * (ray.y + sqrt(ray.y * ray.y + 0.02)), ray.z));
    pbr.N = normalize(ray + pbr.V);
    let reflected = fresnel(dot(pbr.N, pbr.V));

    // The copy of the scene is resolved, so an edge holds the colour of its farthest sample too.
    let straight = scene_hit(surface, surface.position.xy, scene_depths(surface.position.xy).x);
    let bed = refracted(surface, straight, facet.slope);
    let depth = max(-bed.offset.y, 0.0);
    // Refraction steepens the way down, so a shallow bed shows even at a grazing angle.
    let path = mix(length(bed.offset), depth, 0.35 * saturate(10.0 * pbr.V.y));
    let blood = blood_opacity(surface, pixel);
    let hue = water.blood / max(max(water.blood.r, water.blood.g), max(water.blood.b, 1e-4));
    let passing = exp(-water.absorption * path) * mix(vec3(1.0), 0.45 * hue, blood * saturate(12.0 * depth));
    pbr.material.flags |= STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    // The water's own colour gets the distance fog that lies in front of it, so that is taken out of what it shows of the scene.
    var haze = vec3(0.0);
#ifdef DISTANCE_FOG
    haze = main_pass_post_lighting_processing(pbr, vec4(0.0, 0.0, 0.0, 1.0)).rgb;
#endif
    var seen = vec3(0.0);
    if max(passing.r, passing.g) > 0.004 {
        let spacing = sqrt(abs(determinant(pixel)));
        seen = max(scene_color(bed.pixel) - haze, vec3(0.0)) * passing * bed_light(surface.position.xy, surface.world + bed.offset, depth, spacing);
    }

    // Foam gathers where the water is shallow or something stands in it, and comes in with the waves.
    let rise = (surface.world.y - water.waves.level) / (surface.gain * water.waves.reach + 0.02);
    let shoal = max(-straight.offset.y, 0.12 * length(straight.offset));
    // Water aboard, which has no ripples, slops against the walls and the cargo.
    let slop = 0.4 * f32(water.owner != 0u && water.animate == 0.0);
    let lively = saturate(0.08 + slop + 1.4 * sqrt(water.waves.reach) + 0.07 * length(surface.flow));
    let edge = lively * shore_proximity(surface, pixel, 0.02 + (0.1 + 0.16 * facet.gust) * lively);
    let thickness = foaminess * (facet.foam + 1.35 * edge);
    let foam = foam_coverage(surface.spot + 0.25 * facet.slope, pixel, thickness);

    // Looking into the face of a wave, the eye sees deep down, where it is dark. Bubbles make it pale.
    let facing = dot(normal, pbr.V) - abs(pbr.V.y);
    let glow = exp(-water.absorption / max(water.absorption.g, 1e-4)) * (0.06 + 2.0 * water.color.g);
    let clean = water.color * exp2(-1.6 * facing) * (1.0 - passing) + 0.9 * glow * saturate(thickness);
    let body = mix(clean, 0.42 * water.blood, blood);
    pbr.material.base_color = vec4(mix(body * (1.0 - reflected), FOAM_COLOR * mix(vec3(1.0), hue, 0.6 * blood), foam), 1.0);
    pbr.material.perceptual_roughness = mix(sqrt(sqrt(1.6 * facet.variance)), 0.8, foam);
    pbr.material.reflectance = vec3(sqrt(F0 / 0.16));

    var mirror = vec4(0.0);
    if reflected > 0.03 && facet.variance < 0.03 {
        // A calmer ray than the sky's, since the scene has no mips to blur it with.
        let calm = reflect(-pbr.V, slope_normal(0.6 * facet.swell + 0.22 * (facet.slope - facet.swell)));
        mirror = screen_space_reflection(surface, normalize(vec3(calm.x, max(abs(calm.y), 0.02), calm.z)));
        mirror.a *= water.ssr_strength * smoothstep(0.03, 0.045, reflected) * (1.0 - smoothstep(0.015, 0.03, facet.variance));
    }
    let open = sky_openness(surface.world.xz);
    pbr.specular_occlusion = (1.0 - mirror.a) * open;
    var color = apply_pbr_lighting(pbr).rgb;
    var around = indoor_light() * (1.0 - open);
    if !has_environment_map() {
        around += open * sky_light(ray, pbr.material.perceptual_roughness);
        color += 0.2 * open * pbr.material.base_color.rgb * sky_light(pbr.N, 1.0);
    }
    color += reflected * (1.0 - foam) * (1.0 - mirror.a) * around;

    // Sunlight comes through a crest that stands between it and the eye.
    let sun = lights.directional_lights[0];
    let against = pow(saturate(0.5 - 0.5 * dot(pbr.V, normalize(sun.direction_to_light * vec3(1.0, 0.4, 1.0)))), 3.0);
    let thin = saturate(0.25 + 1.1 * rise) * saturate(0.1 - 3.5 * dot(facet.swell, pbr.V.xz)) * saturate(surface.gain * water.waves.reach);
    if thin * against > 0.002 {
        let light = sun_color(0u) * view.exposure * saturate(8.0 * sun.direction_to_light.y) * sun_visibility(surface.position.xy, surface.world);
        color += 0.45 * glow * light * thin * against * (1.0 - foam) * (1.0 - reflected);
    }
    color /= 1.0 + max(color.r, max(color.g, color.b)) / BRIGHTEST;

    // What comes from the scene is fogged, and without HDR tone mapped, already.
    let lit = main_pass_post_lighting_processing(pbr, vec4(color, 1.0)).rgb;
    let whole = lit + (seen * (1.0 - reflected) + max(mirror.rgb - haze, vec3(0.0)) * mirror.a * reflected) * (1.0 - foam);
    return mix(scene_color(surface.position.xy), whole, smoothstep(0.0, FILM, shoal));
}

fn from_below(surface: Surface, facet: Facet, pixel: mat2x2<f32>) -> vec3<f32> {
    let pbr = pbr_input_at(surface.position, surface.world);
    let normal = -slope_normal(facet.slope);
    // Outside Snell's window all light is reflected, and one sees the depths again.
    let leaving = refract(-pbr.V, normal, REFRACTIVE_INDEX);
    let escaping = (1.0 - fresnel(-dot(leaving, normal))) * f32(any(leaving != vec3(0.0)));
    var sky = to_pixel(surface.world + 0.35 * vec3(facet.slope.x, 0.0, facet.slope.y)).xy;
    sky = select(surface.position.xy, sky, scene_depth(sky) < surface.position.z);

    let foam = 0.7 * foam_coverage(surface.spot, pixel, water.foam * facet.foam);
    let stain = mix(vec3(1.0), 4.0 * water.blood, blood_opacity(surface, pixel));
    let passing = exp(-water.absorption * length(from_eye(surface.position.xy, surface.position.z)));
    // The steeper a facet is seen, the brighter the water that it mirrors.
    let reflection_gain = 0.55 + 1.3 * saturate(dot(normal, pbr.V)) + 6.0 * foam;
    let around = underwater_color(surface.position, -pbr.V, surface.world.y - view.world_position.y);
    let color = around * mix(vec3(1.0), vec3(reflection_gain * (1.0 - escaping * (1.0 - foam))), passing);
    var above = scene_color(sky);
#ifdef ATMOSPHERE
    // The atmosphere is drawn after the water, so its sky is not in the copy of the scene.
    above += sky_light(-pbr.V, 0.0) * f32(scene_depth(sky) == 0.0);
#endif
    return main_pass_post_lighting_processing(pbr, vec4(color, 1.0)).rgb + above * stain * passing * escaping * (1.0 - foam);
}

@fragment
fn fragment(interpolated: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    // The interpolated gain is clamped, because with MSAA a pixel's centre can lie outside its triangle, and far outside at
    // the horizon.
    var surface = interpolated;
    surface.gain = saturate(surface.gain);
    let pixel = mat2x2(dpdx(surface.spot), dpdy(surface.spot));
    var facet = facet_at(surface);
    if water.rain > 0.0 && is_uncovered(surface.world.xz) {
        let spacing = max(sqrt(abs(determinant(pixel))), 0.25 * max(length(pixel[0]), length(pixel[1])));
        let rings = rain_rings(surface.spot + water.shift, water.clock * PERIOD, water.rain, spacing);
        facet.slope += rings.xy;
        facet.variance += rings.z;
    }
    var foaminess = water.foam;
    if is_dry(surface.covered) {
        // Through a glass bottom the water begins at the glass, and is flat there.
        let along = window_distance(surface.position.xy, surface.world);
        let onward = normalize(from_eye(surface.position.xy, 0.5) - from_eye(surface.position.xy, 1.0));
        if along == FAR || onward.y >= 0.0 {
            discard;
        }
        surface.world += onward * along;
        surface.position.z = to_pixel(surface.world).z;
        facet = Facet();
        foaminess = 0.0;
    }
    // A mirrored camera sees every triangle's winding turned.
    let is_above = is_front == (determinant(view.world_from_view) > 0.0);
    // A camera well above the waves always shades from above, because the back face of a far wave can show at its crest.
    if is_above || view.world_position.y > surface.world.y + 2.0 * water.waves.reach + 0.2 {
        return vec4(from_above(surface, facet, pixel, foaminess), 1.0);
    }
    return vec4(from_below(surface, facet, pixel), 1.0);
}
