// The rings that raindrops make on water.
#define_import_path welter::rain_rings

// Gives four random numbers in 0..1, from the finaliser of MurmurHash3 (Appleby, 2011).
fn random4(key: vec2<u32>) -> vec4<f32> {
    var bits = ((vec4(1u, 2u, 3u, 4u) + 4u * key.x) * 0x9e3779b9u) ^ vec4(key.y * 0x27d4eb2fu);
    bits = (bits ^ (bits >> vec4(16u))) * 0x85ebca6bu;
    bits = (bits ^ (bits >> vec4(13u))) * 0xc2b2ae35u;
    return vec4<f32>((bits ^ (bits >> vec4(16u))) >> vec4(8u)) / 16777216.0;
}

// Gives the rings' slope at a place, and the variance of the slope of those that are too fine for pixels of `spacing` metres.
// `heaviness` is from 0 for no rain to 1 for a downpour. Each of four grids has at most one ring in a cell at a time.
fn rain_rings(place: vec2<f32>, seconds: f32, heaviness: f32, spacing: f32) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var grid = 0u; grid < 4u; grid++) {
        let side = 0.27 * pow(1.62, f32(grid));
        let held = saturate(0.16 * side / spacing - 0.6);
        sum.z += 0.002 * heaviness * (1.0 - held);
        let at = place / side + 0.37 * f32(grid);
        let cell = bitcast<vec2<u32>>(vec2<i32>(floor(at)));
        let key = vec2(cell.x * 4u + grid, cell.y);
        // Larger rings last longer. Each lasts a whole share of the clock's period.
        let time = seconds * (1.75 - 0.25 * f32(grid)) + random4(key).x;
        let chance = random4(vec2(key.x, key.y * 1021u + u32(time)));
        let age = fract(time);
        let offset = fract(at) - 0.5 - 0.3 * (chance.xy - 0.5);
        let away = length(offset) + 1e-5;
        let behind = (0.35 * sqrt(age) - away) / 0.085;
        let wave = sin(6.2831853 * behind) * saturate(4.0 * behind) * saturate(1.0 - 0.5 * behind);
        let strength = (1.0 - age) * held * f32(chance.z < 1.8 * heaviness + 0.1) * f32(heaviness > 0.0);
        sum += vec3(offset / away * wave * strength * 0.42, 0.0);
    }
    return sum;
}
