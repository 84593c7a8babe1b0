// The formula of `Winds::in_the_open`. `shader.rs` fills its struct.

struct WindVolume {
    position: vec3<f32>,
    radius: f32,
    axis: vec3<f32>,
    shelter: f32,
    velocity: vec3<f32>,
    outward: f32,
}

struct Wind {
    velocity: vec3<f32>,
    volume_count: f32,
    // Turns per metre, and the phase in turns.
    gust_waves: array<vec4<f32>, GUSTS>,
    gust_velocities: array<vec4<f32>, GUSTS>,
    volumes: array<WindVolume, MAX_WIND_VOLUMES>,
}

fn wind_at(point: vec3<f32>) -> vec3<f32> {
    var open = wind.velocity;
    for (var n = 0u; n < GUSTS; n++) {
        let turns = fract(dot(wind.gust_waves[n], vec4(point, 1.0)));
        open += wind.gust_velocities[n].xyz * sin(6.2831853 * turns);
    }
    var local = vec3(0.0);
    for (var n = 0u; n < u32(wind.volume_count); n++) {
        let volume = wind.volumes[n];
        let from_start = point - volume.position;
        let offset = from_start - volume.axis * saturate(dot(from_start, volume.axis) / (dot(volume.axis, volume.axis) + 1e-12));
        let share = smoothstep(0.0, 1.0, 2.0 - 2.0 * length(offset) / volume.radius);
        open *= 1.0 - volume.shelter * share;
        local += (volume.velocity + offset * (volume.outward / (length(offset) + 1e-3))) * share;
    }
    return open + local;
}
