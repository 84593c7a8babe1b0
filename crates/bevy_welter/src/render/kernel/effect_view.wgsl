// What all effects of one camera share. Each layer of transparent things has its own copy.
#define_import_path welter::effect_view

#import welter::effect_view_constants::{MAX_BOXES, MAX_VOLUMES}

// Stands for no end, in metres.
const ENDLESS: f32 = 1e8;

// The rows of the map that takes an offset from the camera to the cube -1..1.
struct Box {
    rows: array<vec4<f32>, 3>,
}

struct WaterVolume {
    // The corners of a box that the surface stays in, and the height at which the surface mirrors.
    low: vec3<f32>,
    level: f32,
    high: vec3<f32>,
    // How far waves break up a reflection, from 0 to 1.
    roughness: f32,
    // The absorption of red, green and blue, per metre.
    absorption: vec3<f32>,
}

struct FogVolume {
    bounds: Box,
    // The share of a light's colour that a metre of the fog scatters, and how much of that goes forward.
    scattered: vec3<f32>,
    asymmetry: f32,
    // The rates per metre at which what is behind the fog fades, and at which the fog's ambient light does.
    extinction: f32,
    ambient_extinction: f32,
}

struct Media {
    waters: array<WaterVolume, MAX_VOLUMES>,
    fogs: array<FogVolume, MAX_VOLUMES>,
    // The plane of the water's surface at the camera. A ray starts under water where its dot product with the offset from the
    // camera and 1 is negative.
    lens_surface: vec4<f32>,
    lens_absorption: vec3<f32>,
    // The world Y above which no effect is drawn.
    cutoff: f32,
    fog_ambient: vec3<f32>,
    // The distance that the atmosphere's table of haze reaches.
    aerial_distance: f32,
    // This is 1 if the atmosphere dims each colour apart. Bevy's does only on a device with dual-source blending.
    haze_tint: f32,
    // The skybox's rotation, and its brightness, which is 0 if there is none.
    sky_from_world: mat3x3<f32>,
    sky_brightness: f32,
    water_count: u32,
    fog_count: u32,
    // How much the rain dims what is seen, per metre, and the distance from which it does.
    rain: vec2<f32>,
}

struct EffectView {
    // This is also copied over Bevy's own matrix for what is drawn after TAA.
    unjittered_clip_from_world: mat4x4<f32>,
    // The corner and the size of the main pass, in pixels.
    viewport: vec4<f32>,
    media: Media,
    // The boxes of the layers that have been drawn with their effects, and then this layer's.
    boxes: array<Box, MAX_BOXES>,
    // This layer's first box, and the one past its last. The two are equal for what is in front of all layers.
    own_boxes: vec2<u32>,
    // The same for the things that may be in water, which come last.
    wet_boxes: vec2<u32>,
    // This is 1 if the fog of war will be drawn over this layer.
    is_under_fog: u32,
    // The camera's bit in a mask of the cameras that something is hidden from.
    slot: u32,
}

#ifdef WELTER_DEPTH_INPUTS
@group(0) @binding(1) var<uniform> effect_view: EffectView;
#else
@group(2) @binding(3) var<uniform> effect_view: EffectView;
#endif

// Gives the distances at which a ray enters and leaves a box. It misses if the first is the greater. `start` is the ray's
// offset from the camera.
fn box_span(bounds: Box, start: vec3<f32>, direction: vec3<f32>) -> vec2<f32> {
    let rows = mat3x4(bounds.rows[0], bounds.rows[1], bounds.rows[2]);
    let origin = vec4(start, 1.0) * rows;
    let way = vec4(direction, 0.0) * rows;
    let rate = 1.0 / select(way, vec3(1e-9), abs(way) < vec3(1e-9));
    let enters = -origin * rate - abs(rate);
    let leaves = -origin * rate + abs(rate);
    return vec2(max(enters.x, max(enters.y, enters.z)), min(leaves.x, min(leaves.y, leaves.z)));
}

// Gives the distance to the nearest side of some boxes. From inside a box that is where the ray leaves it.
fn nearest_box(range: vec2<u32>, start: vec3<f32>, direction: vec3<f32>) -> f32 {
    var nearest = ENDLESS;
    for (var n = range.x; n < range.y; n++) {
        let span = box_span(effect_view.boxes[n], start, direction);
        if span.x <= span.y && span.y > 0.0 {
            nearest = min(nearest, select(span.y, span.x, span.x > 0.0));
        }
    }
    return nearest;
}
