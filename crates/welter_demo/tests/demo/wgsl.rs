//! The generated WGSL, run through wgpu alone.

use bevy::math::{DVec3, Vec2, Vec3};
use bevy::tasks::block_on;
use welter::{Environment, SeaState, Surface, Water, Wave, WaveUniform, Wind, WindUniform, WindVolume};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::stage::{dispatch, read_back, take_gpu};

const POINTS: u32 = 10_000;

/// Replaces each point with its height, normal and velocity.
const SAMPLER: &str = "
@group(0) @binding(0) var<uniform> sea: Waves;
@group(0) @binding(1) var<storage, read_write> samples: array<array<vec4<f32>, 2>>;

fn particle_at(rest: vec2<f32>) -> Particle {
    var particle = Particle();
    for (var index = 0u; index < sea.count; index++) {
        particle = add_wave(particle, sea.waves[index], rest, 1.0);
    }
    return particle;
}

@compute @workgroup_size(50)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let point = samples[id.x][0].xy;
    var shift = vec2(0.0);
    for (var step = 0u; step < NEWTON_STEPS; step++) {
        shift = improve_shift(particle_at(point + shift), shift);
    }
    let particle = particle_at(point + shift);
    samples[id.x][0] = vec4(sea.level + particle.offset.y, slope_normal(particle_slope(particle)));
    samples[id.x][1] = vec4(particle.velocity + sea.current, 0.0);
}";

/// Runs a shader with a uniform over `POINTS` records of eight floats, and gives them back.
fn run(wgsl: &str, uniform: &[u8], records: &[[f32; 8]]) -> Vec<f32> {
    let _turn = take_gpu();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
    let buffer =
        |contents, usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let buffers = [
        buffer(uniform, wgpu::BufferUsages::UNIFORM),
        buffer(bytemuck::cast_slice(records), wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC),
    ];
    println!("on {}:", adapter.get_info().name);
    read_back(&device, &queue, 8 * POINTS, |encoder, out| {
        let bound = buffers.each_ref().map(wgpu::Buffer::as_entire_binding);
        dispatch(&device, encoder, wgsl, bound, [POINTS / 50, 1].into());
        encoder.copy_buffer_to_buffer(&buffers[1], 0, out, 0, None);
    })
}

#[test]
fn the_gpu_s_wind_is_the_game_s() {
    const READER: &str = "
        @group(0) @binding(1) var<storage, read_write> samples: array<array<vec4<f32>, 2>>;
        @compute @workgroup_size(50) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
            samples[id.x][1] = vec4(wind_at(samples[id.x][0].xyz), 0.0);
        }";
    let mut env = Environment::default();
    env.winds_mut().set_wind(&Wind::new(Vec3::new(9.0, 0.0, -4.0))).unwrap();
    for volume in
        [WindVolume::fan(6.0, 20.0, 7.0), WindVolume::updraught(4.0, 9.0, 5.0), WindVolume::shelter(9.0)]
    {
        let id = env.new_id();
        env.winds_mut().set_volume(id, &volume).unwrap();
    }
    (0..1000).for_each(|_| env.step());
    env.blast(Vec3::X * 5.0, 4.0).unwrap();
    env.step();
    let point = |n: u32| Vec3::from([0, 1, 2].map(|axis| welter::random([n, axis]) - 0.5)) * 40.0;
    let records: Vec<_> =
        (0..POINTS).map(point).map(|it| [it.x, it.y, it.z, 0.0, 0.0, 0.0, 0.0, 0.0]).collect();
    let uniform = WindUniform::new(env.winds(), Vec3::ZERO);
    for record in run(&(WindUniform::wgsl(0, 0) + READER), bytemuck::bytes_of(&uniform), &records).chunks(8) {
        let cpu = env.winds().at(Vec3::from_slice(record)).unwrap();
        assert!(cpu.abs_diff_eq(Vec3::from_slice(&record[4..]), 0.01), "{record:?} against {cpu}");
    }
}

#[test]
fn the_gpu_agrees_with_the_cpu_within_a_centimetre_at_ten_thousand_points() {
    // A spiral out to 4 km.
    let points: Vec<Vec2> = (0..POINTS).map(|n| Vec2::from_angle(2.4 * n as f32) * 0.4 * n as f32).collect();
    let inputs: Vec<[f32; 8]> =
        points.iter().map(|point| [point.x, point.y, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]).collect();
    let steep = SeaState::from_waves([Wave::new(Vec2::new(3.0, 1.0), 30.0, 9.0)]);
    for sea in [SeaState::MODERATE, SeaState::STORM.with_wave_count(16), steep] {
        let water = Water::ocean(sea).with_level(-3.0).with_current(Vec3::new(1.0, 0.0, 2.0));
        let surface = Surface::new(&water, 30.0 * 86_400.0, DVec3::new(1.0e5, 0.0, -4.0e4)).unwrap();

        let results = run(&(WaveUniform::wgsl() + SAMPLER), WaveUniform::new(&surface).as_bytes(), &inputs);
        let mut worst = 0.0_f32;
        for (&point, gpu) in points.iter().zip(results.chunks(8)) {
            let cpu = surface.sample(point).unwrap();
            assert!((gpu[0] - cpu.height).abs() < 0.01, "{gpu:?} against {cpu:?} at {point}");
            assert!(cpu.normal.abs_diff_eq(Vec3::from_slice(&gpu[1..]), 0.01), "{gpu:?} against {cpu:?}");
            assert!(cpu.velocity.abs_diff_eq(Vec3::from_slice(&gpu[4..]), 0.01), "{gpu:?} against {cpu:?}");
            worst = worst.max((gpu[0] - cpu.height).abs());
        }
        println!("worst height: {:.2} mm", 1e3 * worst);
    }
}
