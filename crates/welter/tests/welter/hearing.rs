//! Noises, and the ways by which they are heard.

use welter::glam::Vec3;
use welter::{
    BodyMotion, Displacement, Fire, Hearing, HearingEvent, Id, Noise, NoiseKind, Pose, RiverPoint, SeaState,
    Shape, Water, WaterDrag,
};

use crate::draw;
use crate::level::Level;

const GUARD: Id = Id::from_key(1);

fn hear(level: &mut Level, ear: Vec3, noise: Noise) -> Option<HearingEvent> {
    level.0.sounds_mut().set_listener(GUARD, &Hearing::default(), ear).unwrap();
    level.0.sounds_mut().make(&noise).unwrap();
    level.0.step();
    level.0.sounds().heard_by(GUARD).first().copied()
}

/// A closed room of 10 × 3 × 10 m around the origin of `frame`, with walls this thick and a doorway of 0.8 m in the one toward +X,
/// at Z = 3. It gives the door.
fn room(level: &mut Level, frame: Pose, thickness: f32) -> Id {
    let mut slab = |[x0, y0, z0]: [f32; 3], [x1, y1, z1]: [f32; 3]| {
        let (low, high) = (Vec3::new(x0, y0, z0), Vec3::new(x1, y1, z1));
        level.solid(&Shape::Cuboid { size: high - low }, frame.transform_pose(Pose::at(low.midpoint(high))))
    };
    let out = 5.0 + thickness;
    slab([-30.0, -1.0, -30.0], [30.0, 0.0, 30.0]);
    slab([-out, 3.0, -out], [out, 3.0 + thickness, out]);
    slab([-out, 0.0, -out], [-5.0, 3.0, out]);
    slab([-out, 0.0, -out], [out, 3.0, -5.0]);
    slab([-out, 0.0, 5.0], [out, 3.0, out]);
    slab([5.0, 0.0, -out], [out, 3.0, 2.6]);
    slab([5.0, 0.0, 3.4], [out, 3.0, out]);
    slab([5.0, 2.0, 2.6], [out, 3.0, 3.4]);
    slab([5.0, 0.0, 2.61], [5.04, 1.99, 3.39])
}

#[test]
fn in_the_open_a_noise_loses_six_decibels_for_each_doubling_and_lasts_one_step() {
    let mut level = Level::default();
    for (x, expected) in [(1.0, Some(60.0)), (2.0, Some(53.98)), (31.0, Some(30.17)), (32.0, None)] {
        let heard = hear(&mut level, Vec3::ZERO, Noise::new(Vec3::X * x, 60.0));
        assert_eq!(
            heard.map(|it| ((it.level * 100.0).round() / 100.0, it.direction)),
            expected.map(|level| (level, Vec3::X))
        );
        level.0.step();
        assert_eq!(level.0.sounds().events(), []);
    }
    assert_eq!(hear(&mut level, Vec3::ZERO, Noise::new(Vec3::X, 60.0).with_source(GUARD)), None);
    assert_eq!(hear(&mut level, Vec3::ZERO, Noise::new(Vec3::X * 101.0, Noise::SHOT)), None);
    assert_eq!(level.0.sounds_mut().make(&Noise::new(Vec3::ZERO, f32::NAN)).unwrap_err().field(), "loudness");
}

#[test]
fn a_noise_comes_from_the_doorway_while_it_is_open_and_muffled_through_the_wall_once_it_is_shut() {
    for n in 0..40 {
        let frame = Pose::at(20.0 * crate::draw_vector(n, 0)).turned(Vec3::Y * 3.0 * draw(n, 1));
        let (mut level, thickness) = (Level::default(), if n % 2 == 0 { 0.3 } else { 0.15 });
        let door = room(&mut level, frame, thickness);
        let [inside, outside, doorway] =
            [Vec3::new(1.0, 1.5, -2.0), Vec3::new(10.0, 1.5, -2.0), Vec3::new(5.1, 1.5, 2.7)]
                .map(|it| frame.transform_point(it));
        for (ear, place) in [(inside, outside), (outside, inside)] {
            let noise = Noise::new(place, Noise::SHOUT);
            level.change_solid(door, |door| door.enabled = true);
            let shut = hear(&mut level, ear, noise).unwrap();
            // By the mass law a wall takes 20 log(thickness / 1 cm).
            let expected = Noise::SHOUT - 20.0 * libm::log10f(9.0 * thickness / 0.01);
            assert!(shut.is_muffled && (shut.level - expected).abs() < 0.1, "{n}: {shut:?}");
            assert!(shut.direction.dot((place - ear).normalize()) > 0.999);

            level.change_solid(door, |door| door.enabled = false);
            let open = hear(&mut level, ear, noise).unwrap();
            let length = ear.distance(doorway) + doorway.distance(place);
            assert!(
                !open.is_muffled && (open.distance / length - 1.0).abs() < 0.12,
                "{n}: {length} m, {open:?}"
            );
            assert!(
                open.direction.dot((doorway - ear).normalize()) > 0.97 && open.level > shut.level + 8.0,
                "{n}: {open:?}"
            );
        }
    }
}

#[test]
fn a_step_is_heard_round_a_corner_and_up_a_stairwell_and_not_through_the_floor() {
    let mut level = Level::default();
    level.block([-30.0, -30.0], [0.0, 0.0], 30.0);
    let heard =
        hear(&mut level, Vec3::new(1.0, 1.5, -4.0), Noise::new(Vec3::new(-4.0, 0.0, 1.0), Noise::RUN))
            .unwrap();
    assert!(
        !heard.is_muffled && heard.direction.z > 0.85 && (8.3..9.3).contains(&heard.distance),
        "{heard:?}"
    );

    let mut level = Level::default();
    level.solid(&Shape::cuboid(60.0, 0.3, 120.0), Pose::at(Vec3::new(-27.0, 3.0, 0.0)));
    let [below, above] = [Vec3::Y * 1.5, Vec3::Y * 3.15];
    let heard = hear(&mut level, below, Noise::new(above, Noise::RUN)).unwrap();
    assert!(!heard.is_muffled && heard.direction.x > 0.8, "{heard:?}");
    level.solid(&Shape::cuboid(60.0, 0.3, 120.0), Pose::at(Vec3::new(33.0, 3.0, 0.0)));
    assert_eq!(hear(&mut level, below, Noise::new(above, Noise::RUN)), None);
}

#[test]
fn a_fire_or_a_river_masks_a_step_unless_that_is_switched_off() {
    let river = Water::river([-50.0, 50.0].map(|z| RiverPoint::new(Vec3::new(-6.0, 0.0, z), 8.0, 1.5)));
    for is_fire in [true, false] {
        let (mut level, step) = (Level::default(), Noise::new(Vec3::X * 5.0, Noise::STEP));
        assert!(hear(&mut level, Vec3::Y, step).is_some());
        if is_fire {
            level.0.fires_mut().set_source(Id::from_key(2), &Fire::campfire(), Vec3::X * -2.0).unwrap();
        } else {
            level.0.waters_mut().set(Id::from_key(2), &river).unwrap();
        }
        level.run(3.0);
        assert!(
            (42.0..54.0).contains(&level.0.background_noise(Vec3::Y).unwrap()),
            "{:?}",
            level.0.background_noise(Vec3::Y)
        );
        assert!(
            hear(&mut level, Vec3::Y, step).is_none()
                && hear(&mut level, Vec3::Y, Noise::new(step.position, Noise::SHOUT)).is_some()
        );
        let mut walled = level.clone();
        walled.wall(-1.0);
        assert!(hear(&mut walled, Vec3::Y, step).is_some());
        level.0.set_couplings(&welter::Couplings::NONE).unwrap();
        assert!(hear(&mut level, Vec3::Y, step).is_some());
    }
}

#[test]
fn splashes_and_blasts_make_noise_by_themselves() {
    let (mut level, diver) = (Level::default(), Id::from_key(3));
    level.0.waters_mut().set(Id::from_key(2), &Water::ocean(SeaState::STILL)).unwrap();
    level.0.sounds_mut().set_listener(GUARD, &Hearing::default(), Vec3::new(30.0, 2.0, 0.0)).unwrap();
    level
        .0
        .buoyancy_mut()
        .set(diver, &Displacement::new(&Shape::sphere(0.25)).unwrap(), WaterDrag::DEFAULT)
        .unwrap();
    let mut heard = Vec::new();
    for tick in 0..30 {
        level
            .0
            .buoyancy_mut()
            .report(diver, &BodyMotion::sensor(Pose::at(Vec3::Y * (2.0 - 0.1 * tick as f32))))
            .unwrap();
        if tick == 25 {
            level.0.blast(Vec3::X * 90.0, 3.0).unwrap();
        }
        level.0.step();
        heard.extend(
            level
                .0
                .sounds()
                .events()
                .iter()
                .map(|it| (it.noise.kind, it.noise.source, it.direction.x.signum())),
        );
    }
    assert_eq!(heard, [(NoiseKind::Splash, Some(diver), -1.0), (NoiseKind::Blast, None, 1.0)]);
}

#[test]
fn what_is_heard_does_not_depend_on_what_was_heard_before_or_on_the_origin() {
    let mut level = Level::default();
    let door = room(&mut level, Pose::IDENTITY, 0.3);
    for n in 0..60 {
        level.change_solid(door, |door| door.pose.position.z = 3.0 + (n % 3) as f32 * 0.5);
        let [ear, place] =
            [0, 1].map(|what| crate::draw_vector(n, what) * Vec3::new(9.0, 1.0, 9.0) + Vec3::Y * 1.2);
        let (mut fresh, mut shifted, shift) = (level.clone(), level.clone(), Vec3::new(101.5, 3.25, -77.0));
        shifted.0.shift_origin(shift).unwrap();
        let heard = hear(&mut level, ear, Noise::new(place, 120.0)).unwrap();
        assert_eq!(Some(heard), hear(&mut fresh, ear, Noise::new(place, 120.0)));
        assert!(
            (hear(&mut shifted, ear - shift, Noise::new(place - shift, 120.0)).unwrap().level - heard.level)
                .abs()
                < 0.1
        );
    }
}

#[test]
fn a_noise_on_the_face_of_a_wall_is_on_its_own_side() {
    for turn in [0.0, 0.3, 1.1] {
        let (mut level, frame) = (Level::default(), Pose::IDENTITY.turned(Vec3::Y * turn));
        room(&mut level, frame, 0.4);
        let [inner, outer, ear] = [5.0, 5.4, 2.0].map(|x| frame.transform_point(Vec3::new(x, 1.5, -1.0)));
        let muffled = [inner, outer]
            .map(|place| hear(&mut level, ear, Noise::new(place, Noise::SHOUT)).unwrap().is_muffled);
        assert_eq!(muffled, [false, true], "{turn}");
    }
}
