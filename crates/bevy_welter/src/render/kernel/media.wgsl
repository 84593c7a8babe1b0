// Dims a blended effect as a mesh in its place is dimmed: by distance fog, the atmosphere, volumetric fog, smoke, rain and water.
#define_import_path welter::media

#import bevy_pbr::{
    mesh_view_bindings::{lights, view},
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_VOLUMETRIC_BIT,
    shadows::{get_cascade_index, world_to_directional_light_local},
    shadow_sampling::sample_shadow_map_hardware,
}
#ifdef ATMOSPHERE
#import bevy_pbr::{lighting::sample_transmittance_lut, mesh_view_bindings::atmosphere}
#endif
#import welter::effect_pass::{
    apply_fog_and_tonemapping, layer_span, linear_sampler, opaque_distance, ray_through, ray_to, starts_submerged, value_noise, water_distance,
}
#import welter::effect_view::{ENDLESS, WaterVolume, box_span, effect_view}
#import welter::smoke_buffer::optical_depth_along
#import welter::walls::Ray

// The logarithm of the light that the atmosphere scatters toward the camera, by place on the screen and distance.
@group(2) @binding(5) var aerial_haze: texture_3d<f32>;

// Water reflects 2% head on.
const WATER_REFLECTANCE: f32 = 0.02;
const WATER_INDEX: f32 = 1.333;
// The sun's shadows are read at this many places along a ray through a volume of fog.
const FOG_TAPS: u32 = 4u;

// Gives water's Fresnel reflectance by Schlick's approximation (Schlick, 1994).
fn water_fresnel(cosine: f32) -> f32 {
    return WATER_REFLECTANCE + (1.0 - WATER_REFLECTANCE) * pow(1.0 - saturate(cosine), 5.0);
}

// What a stretch of air does to the light from behind it.
struct Haze {
    passing: vec3<f32>,
    added: vec3<f32>,
}

#ifdef ATMOSPHERE
// Reads the atmosphere's tables (Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering Technique", 2020).
fn atmosphere_haze(pixel: vec2<f32>, offset: vec3<f32>) -> Haze {
    let eye = (atmosphere.world_to_atmosphere * vec4(view.world_position, 1.0)).xyz;
    let way = (atmosphere.world_to_atmosphere * vec4(offset, 0.0)).xyz;
    let along = max(length(way), 1e-3);
    let radius = max(length(eye), atmosphere.inner_radius + 1.0);
    let rise = dot(normalize(eye), way) / along;
    let far_radius = sqrt(along * along + 2.0 * radius * rise * along + radius * radius);
    let far_rise = clamp((radius * rise + along) / far_radius, -1.0, 1.0);
    // The table has the transmittance out to space, so a stretch has the ratio of its ends' (Bruneton and Neyret, "Precomputed
    // Atmospheric Scattering", 2008). A ray that would meet the ground is read backward.
    let meets_ground = rise < 0.0 && radius * radius * (1.0 - rise * rise) <= atmosphere.inner_radius * atmosphere.inner_radius;
    let sense = select(1.0, -1.0, meets_ground);
    let near = max(sample_transmittance_lut(radius, sense * rise), vec3(1e-20));
    let far = max(sample_transmittance_lut(far_radius, sense * far_rise), vec3(1e-20));

    // A slice of the other table holds the haze up to its far side.
    let size = vec3<f32>(textureDimensions(aerial_haze));
    let slices = along / effect_view.media.aerial_distance * size.z;
    let place = vec3((pixel - effect_view.viewport.xy) / effect_view.viewport.zw * size.xy, slices - 0.5);
    let scattered = textureSampleLevel(aerial_haze, linear_sampler, clamp(place, vec3(0.5), size - 0.5) / size, 0.0).rgb;
    let passing = min(select(near / far, far / near, meets_ground), vec3(1.0));
    return Haze(mix(vec3(dot(passing, vec3(1.0 / 3.0))), passing, effect_view.media.haze_tint), exp(scattered) * saturate(slices) * view.exposure);
}
#endif

// Gives the share of a directional light that reaches a point in the air.
fn lit_share(light: u32, point: vec3<f32>) -> f32 {
    let cascade = get_cascade_index(light, (view.view_from_world * vec4(point, 1.0)).z);
    if cascade >= lights.directional_lights[light].num_cascades {
        return 0.0;
    }
    let place = world_to_directional_light_local(light, cascade, vec4(point, 1.0));
    return place.w * sample_shadow_map_hardware(place.xy, place.z, i32(lights.directional_lights[light].depth_texture_base_index + cascade));
}

// Integrates one of Bevy's volumes of fog along a ray, as if its density were even.
fn volume_haze(index: u32, ray: Ray, along: f32) -> Haze {
    let fog = effect_view.media.fogs[index];
    let span = clamp(box_span(fog.bounds, ray.origin - view.world_position, ray.direction), vec2(0.0), vec2(along));
    // Bevy measures the way through a volume along the camera's axis.
    let length = (span.y - span.x) * abs(dot(ray.direction, normalize(view.world_from_view[2].xyz)));
    if length <= 0.0 {
        return Haze(vec3(1.0), vec3(0.0));
    }
    var added = effect_view.media.fog_ambient * exp(-fog.ambient_extinction * length);
    // Bevy lists the volumetric lights first.
    if lights.n_directional_lights > 0u && (lights.directional_lights[0].flags & DIRECTIONAL_LIGHT_FLAGS_VOLUMETRIC_BIT) != 0u {
        // The phase function is that of Henyey and Greenstein (1941).
        let forward = fog.asymmetry;
        let spread = 1.0 + forward * forward - 2.0 * forward * dot(lights.directional_lights[0].direction_to_light, ray.direction);
        let phase = 0.0795775 * (1.0 - forward * forward) / (spread * sqrt(spread));
        let step = length / f32(FOG_TAPS);
        let step_light = (1.0 - exp(-fog.extinction * step)) / max(fog.extinction, 1e-6);
        var sum = 0.0;
        for (var tap = 0.0; tap < f32(FOG_TAPS); tap += 1.0) {
            sum += exp(-fog.extinction * step * tap) * lit_share(0u, ray.origin + ray.direction * (span.x + (tap + 0.5) * step));
        }
        added += fog.scattered * lights.directional_lights[0].color.rgb * (view.exposure * phase * step_light * sum);
    }
    return Haze(vec3(exp(-fog.extinction * length)), added);
}

// Gives the water in view that is nearest to a point.
fn water_near(point: vec3<f32>) -> WaterVolume {
    var nearest = vec2(ENDLESS, 0.0);
    for (var n = 0u; n < effect_view.media.water_count; n++) {
        let gap = distance(point, clamp(point, effect_view.media.waters[n].low, effect_view.media.waters[n].high));
        nearest = select(nearest, vec2(gap, f32(n)), gap < nearest.x);
    }
    return effect_view.media.waters[u32(nearest.y)];
}

// Gives the share of the light from a point on a pixel's ray that water lets reach the camera. It takes the surface to be level,
// and otherwise agrees with what the water's own shaders do to the opaque scene.
fn water_transmittance(pixel: vec2<f32>, ray: Ray, along: f32) -> vec3<f32> {
    if effect_view.media.water_count == 0u {
        return vec3(1.0);
    }
    let surface = water_distance(pixel, ray);
    if starts_submerged(ray) {
        // What is above the water shows only inside Snell's window.
        let leaving = 1.0 - WATER_INDEX * WATER_INDEX * (1.0 - ray.direction.y * ray.direction.y);
        let escaping = select(1.0, 1.0 - water_fresnel(sqrt(max(leaving, 0.0))), along > surface);
        let end = ray.origin - view.world_position + ray.direction * min(along, surface);
        let depth = max(-dot(effect_view.media.lens_surface, vec4(end, 1.0)), 0.0);
        return escaping * exp(-effect_view.media.lens_absorption * (min(along, surface) + depth));
    }
    if along <= surface {
        return vec3(1.0);
    }
    // The light goes down to the point and comes back up, more steeply than the ray since it is refracted.
    let depth = (along - surface) * max(-ray.direction.y, 0.0);
    let path = mix(along - surface, depth, 0.35 * saturate(-10.0 * ray.direction.y));
    let absorption = water_near(ray.origin + ray.direction * surface).absorption;
    return (1.0 - water_fresnel(-ray.direction.y)) * exp(-absorption * (path + depth));
}

// Gives an effect's colour as the camera sees it, premultiplied for an alpha of 1. `cover` is 1 for an effect that hides what
// is behind it, and 0 for one that only adds light, and so has no haze of its own in front of it.
fn through_media(pixel: vec2<f32>, world: vec3<f32>, own: vec3<f32>, cover: f32) -> vec4<f32> {
    let ray = ray_through(pixel);
    let along = dot(world - ray.origin, ray.direction);
    var color = apply_fog_and_tonemapping(pixel, world, own);
#ifdef DISTANCE_FOG
    if cover < 1.0 {
        color = max(color - (1.0 - cover) * apply_fog_and_tonemapping(pixel, world, vec3(0.0)), vec3(0.0));
    }
#endif
#ifdef ATMOSPHERE
    let air = atmosphere_haze(pixel, world - view.world_position);
    color = color * air.passing + air.added * cover;
#endif
    for (var n = effect_view.media.fog_count; n > 0u; n--) {
        let haze = volume_haze(n - 1u, ray, along);
        color = color * haze.passing + haze.added * cover;
    }
    // The picture has the water's and the rain's own colours already, so an effect fades into those.
    let passing = water_transmittance(pixel, ray, along) * exp(-effect_view.media.rain.x * max(along - effect_view.media.rain.y, 0.0));
    return vec4(color * passing, cover * dot(passing, vec3(1.0 / 3.0)));
}

// Gives the share of a point's light that the smoke in front of it lets through. Smoke that is in front of this layer's
// transparent things is left out, because it is drawn over the point later.
fn smoke_transmittance(point: vec3<f32>) -> f32 {
    let ray = ray_to(point);
    let far = distance(ray.origin, point);
    let near = layer_span(ray).x;
    return exp(-optical_depth_along(ray, vec2(select(0.0, near, near < far), far)));
}

// Mirrors a point in the water that is nearest to `anchor`.
fn mirror_image(point: vec3<f32>, anchor: vec3<f32>) -> vec3<f32> {
    return vec3(point.x, 2.0 * water_near(anchor).level - point.y, point.z);
}

// Where a pixel shows the water that an effect is mirrored in.
struct Mirror {
    // The camera's ray, mirrored, and the distance along it to the surface. That is `ENDLESS` if the pixel has no such water.
    ray: Ray,
    distance: f32,
    // The offset by which ripples move the image, as a share of the way from the surface to the effect.
    ripple: vec2<f32>,
    roughness: f32,
}

fn mirror_at(pixel: vec2<f32>, anchor: vec3<f32>) -> Mirror {
    let ray = ray_through(pixel);
    let water = water_near(anchor);
    let along = water_distance(pixel, ray);
    let point = ray.origin + ray.direction * min(along, 1e5);
    let layer = layer_span(ray);
    let is_shown = along > layer.x && along <= layer.y && ray.direction.y < 0.0 && point.y > water.low.y && point.y < water.high.y;
    let flip = vec3(1.0, -1.0, 1.0);
    // The mirrored ray passes through the point on the waves, so that they bend the image.
    let mirrored = Ray(point - ray.direction * flip * min(along, 1e5), ray.direction * flip);
    let place = 2.5 * point.xz + 6.0 * point.y;
    let ripple = (vec2(value_noise(place), value_noise(place + 31.0)) - 0.5) * (0.004 + 0.1 * water.roughness);
    return Mirror(mirrored, select(ENDLESS, along, is_shown), ripple, water.roughness);
}

// Gives the share of a point's light that a mirror shows. The depth buffer is asked whether anything is in the way, so as in
// the scene's own reflection, only what is on the screen is mirrored.
fn mirror_strength(mirror: Mirror, source: vec3<f32>) -> f32 {
    let surface = mirror.ray.origin + mirror.ray.direction * mirror.distance;
    var strength = water_fresnel(mirror.ray.direction.y) * exp(-0.06 * distance(surface, source) * mirror.roughness);
    strength *= f32(source.y > surface.y && source.y <= effect_view.media.cutoff);
    for (var share = 1.0; share > 0.1; share -= 0.2) {
        let point = mix(surface, source, share);
        let clip = view.unjittered_clip_from_world * vec4(point, 1.0);
        let place = 0.5 + vec2(0.5, -0.5) * clip.xy / max(clip.w, 1e-4);
        let ray = ray_to(point);
        let scene = opaque_distance(effect_view.viewport.xy + saturate(place) * effect_view.viewport.zw, ray, 0);
        strength *= saturate(1.0 + 4.0 * (scene - distance(ray.origin, point)));
        strength *= select(1.0, smoothstep(0.0, 0.05, min(min(place.x, place.y), 1.0 - max(place.x, place.y))), share == 1.0);
    }
    return strength;
}
