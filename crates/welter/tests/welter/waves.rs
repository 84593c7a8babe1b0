//! The surface against the forward Gerstner formula, written out again here in f64.

use std::f64::consts::TAU;

use welter::glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use welter::{Environment, Id, SeaState, Settings, SimdLevel, SurfaceSample, Water, Wave};

use crate::draw;

const OCEAN: Id = Id::from_key(1);

fn ocean(settings: Settings, water: &Water) -> Environment {
    let mut env = Environment::new(settings).unwrap();
    env.waters_mut().set(OCEAN, water).unwrap();
    env
}

/// Where the particle that rests at `rest` is at a time.
fn forward(waves: &[Wave], rest: DVec2, seconds: f64) -> DVec3 {
    waves.iter().fold(DVec3::new(rest.x, 0.0, rest.y), |position, wave| {
        let (direction, k) = (wave.direction.as_dvec2().normalize(), TAU / f64::from(wave.wavelength));
        let frequency = (f64::from(9.81_f32) * k).sqrt();
        let (sin, cos) =
            libm::sincos(k * direction.dot(rest) - frequency * seconds + TAU * f64::from(wave.phase));
        position + f64::from(wave.amplitude) * DVec3::new(-direction.x * sin, cos, -direction.y * sin)
    })
}

/// A single steep wave, four within ±9°, and eight spread ones. All are at the steepness limit.
fn hard_seas() -> [SeaState; 4] {
    let wave = |degrees: f32, wavelength: f32, steepness: f32| {
        let (sin, cos) = libm::sincosf(degrees.to_radians());
        Wave::new(Vec2::new(cos, sin), wavelength, steepness * wavelength / TAU as f32)
            .with_phase(degrees / 50.0)
    };
    [
        SeaState::from_waves([wave(20.0, 30.0, 0.8)]),
        SeaState::from_waves([wave(-65.0, 150.0, 0.8)]),
        SeaState::from_waves(
            [(-9.0, 61.0), (-3.0, 37.0), (4.0, 19.0), (9.0, 7.3)].map(|(a, l)| wave(a, l, 0.2)),
        ),
        SeaState::from_waves((0..8).map(|n| wave(47.0 * n as f32, 90.0 / (1 + n * n) as f32, 0.1))),
    ]
}

/// The worst gap between the height query and the forward formula, within `reach` of the origin.
fn worst_error(env: &Environment, sea: &SeaState, reach: f32, seconds: f64) -> f64 {
    let (waves, surface, origin) = (sea.waves().unwrap(), env.waters().surface(OCEAN).unwrap(), env.origin());
    let errors = (0..4000).map(|trial| {
        let point = Vec2::new(draw(trial, 0), draw(trial, 1)) * reach;
        // Slide the particle until it is exactly over the point, which an f32 can name.
        let target = origin.xz() + point.as_dvec2();
        let mut rest = target;
        let mut particle = forward(&waves, rest, seconds);
        while particle.xz().distance(target) > 1e-6 {
            rest += target - particle.xz();
            particle = forward(&waves, rest, seconds);
        }
        (f64::from(surface.height(point).unwrap()) + origin.y - particle.y).abs()
    });
    errors.fold(0.0, f64::max)
}

#[test]
fn height_is_within_a_millimetre_out_to_four_kilometres_and_for_thirty_days() {
    for sea in hard_seas() {
        for seconds in [1, 30 * 86_400] {
            let env = ocean(Settings::default().with_start_tick(seconds * 60), &Water::ocean(sea.clone()));
            for reach in [50.0, 4000.0] {
                let error = worst_error(&env, &sea, reach, seconds as f64);
                assert!(error < 1e-3, "{error} m at {seconds} s within {reach} m of {sea:?}");
            }
        }
    }
}

#[test]
fn height_holds_at_each_tick_across_the_first_hour() {
    for sea in hard_seas() {
        let mut env = ocean(Settings::default().with_start_tick(3600 * 60 - 2), &Water::ocean(sea.clone()));
        for tick in 3600 * 60 - 2..3600 * 60 + 2 {
            let error = worst_error(&env, &sea, 4000.0, f64::from(tick) / 60.0);
            assert!(error < 1e-3, "{error} m at tick {tick} of {sea:?}");
            env.step();
        }
    }
}

#[test]
fn height_holds_across_an_origin_shift_of_a_hundred_kilometres() {
    for sea in hard_seas() {
        let mut env = ocean(Settings::default().with_start_tick(60), &Water::ocean(sea.clone()));
        let shift = Vec3::new(80_000.0, 12.0, -60_000.0);
        let before = env.waters().surface(OCEAN).unwrap().height(shift.xz() + 3.0).unwrap();
        env.shift_origin(shift).unwrap();
        let after = env.waters().surface(OCEAN).unwrap().height(Vec2::splat(3.0)).unwrap();
        assert!((after + shift.y - before).abs() < 1e-3);
        let error = worst_error(&env, &sea, 4000.0, 1.0);
        assert!(error < 1e-3, "{error} m for {sea:?}");
    }
}

#[test]
fn an_over_steep_sea_is_scaled_down_and_keeps_its_proportions() {
    let sea =
        SeaState::from_waves([Wave::new(Vec2::X, 10.0, 4.0), Wave::new(Vec2::new(9.0, 1.0), 25.0, 2.0)]);
    let waves = sea.waves().unwrap();
    let steepness: f32 = waves.iter().map(|wave| wave.amplitude * TAU as f32 / wave.wavelength).sum();
    assert!((0.7999..=0.8).contains(&steepness), "{steepness}");
    assert!((waves[0].amplitude / waves[1].amplitude - 2.0).abs() < 1e-5);
    assert!(worst_error(&ocean(Settings::default(), &Water::ocean(sea.clone())), &sea, 500.0, 0.0) < 1e-3);
}

#[test]
fn normal_and_velocity_are_the_derivatives_of_the_forward_formula() {
    let current = Vec3::new(0.5, 0.0, -0.25);
    for sea in hard_seas() {
        let env =
            ocean(Settings::default().with_start_tick(600), &Water::ocean(sea.clone()).with_current(current));
        let waves = sea.waves().unwrap();
        for trial in 0..500 {
            let rest = (Vec2::new(draw(trial, 0), draw(trial, 1)) * 100.0).as_dvec2();
            let at = |shift: DVec2, later: f64| forward(&waves, rest + shift, 10.0 + later);
            let rate = |shift: DVec2, later: f64| ((at(shift, later) - at(-shift, -later)) / 2e-4).as_vec3();
            let sample =
                env.waters().surface(OCEAN).unwrap().sample(at(DVec2::ZERO, 0.0).xz().as_vec2()).unwrap();
            let normal = rate(DVec2::Y * 1e-4, 0.0).cross(rate(DVec2::X * 1e-4, 0.0)).normalize();
            assert!(sample.normal.abs_diff_eq(normal, 1e-3), "{} against {normal}", sample.normal);
            assert!(sample.velocity.abs_diff_eq(rate(DVec2::ZERO, 1e-4) + current, 1e-3));
        }
    }
}

#[test]
fn flow_fades_with_depth_as_deep_water_theory_says() {
    let env =
        ocean(Settings::default(), &Water::ocean(SeaState::from_waves([Wave::new(Vec2::X, 40.0, 0.2)])));
    let speed = |y: f32| env.waters().surface(OCEAN).unwrap().flow(Vec3::Y * y).unwrap().length();
    let k = TAU as f32 / 40.0;
    for depth in [0.0, 2.0, 8.0, 20.0, 100.0] {
        let expected = 0.2 * (9.81 * k).sqrt() * libm::expf(-k * depth);
        assert!((speed(0.2 - depth) - expected).abs() < 0.02 * speed(5.0), "at {depth} m");
    }
}

#[test]
fn batches_give_the_bits_of_single_queries_on_every_simd_level() {
    let bits = |sample: &SurfaceSample| {
        (
            sample.height.to_bits(),
            [sample.normal, sample.velocity].map(|part| part.to_array().map(f32::to_bits)),
        )
    };
    for simd in SimdLevel::available() {
        let env =
            ocean(Settings::default().with_simd(simd).with_start_tick(777), &Water::ocean(SeaState::STORM));
        let surface = env.waters().surface(OCEAN).unwrap();
        for count in [0, 1, 7, 8, 9, 1003] {
            let points: Vec<_> = (0..count).map(|n| Vec2::new(draw(n, 0), draw(n, 1)) * 3000.0).collect();
            let (mut heights, mut samples) = (vec![0.0; count], vec![SurfaceSample::default(); count]);
            surface.heights(&points, &mut heights).unwrap();
            surface.samples(&points, &mut samples).unwrap();
            for (index, &point) in points.iter().enumerate() {
                assert_eq!(
                    heights[index].to_bits(),
                    surface.height(point).unwrap().to_bits(),
                    "{}",
                    simd.name()
                );
                assert_eq!(heights[index].to_bits(), samples[index].height.to_bits());
                assert_eq!(bits(&samples[index]), bits(&surface.sample(point).unwrap()), "{}", simd.name());
            }
        }
    }
}

#[test]
fn the_surface_a_frame_earlier_is_the_one_that_was_there() {
    let mut env = ocean(Settings::default(), &Water::ocean(SeaState::CALM));
    env.waters_mut().set(OCEAN, &Water::ocean(SeaState::ROUGH)).unwrap();
    (0..100).for_each(|_| env.step());
    let earlier = env.waters().surface(OCEAN).unwrap().clone();
    (0..3).for_each(|_| env.step());
    let recalled = env.waters().surface_after(OCEAN, -3.0 / 60.0).unwrap();
    for trial in 0..100 {
        let point = Vec2::new(draw(trial, 0), draw(trial, 1)) * 200.0;
        assert!((recalled.height(point).unwrap() - earlier.height(point).unwrap()).abs() < 1e-5);
    }
}
