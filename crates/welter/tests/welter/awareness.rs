//! How suspicion fills and drains.

use welter::glam::Vec3;
use welter::{Alertness, Alertness::*, Awareness, Cue, Hearing, Id, Lighting, Noise, Sight, Team};

use crate::draw;
use crate::level::{ENEMIES, Level, PLAYERS};

/// A guard at the origin who faces -Z.
fn post(level: &mut Level) -> Id {
    let guard = level.actor(ENEMIES, Sight::new(20.0).with_cone(1.0), [0.0, 0.0]);
    level.0.suspicions_mut().set(guard, &Awareness::default()).unwrap();
    level.0.sounds_mut().set_listener(guard, &Hearing::default(), Vec3::Y).unwrap();
    guard
}

/// Runs for some seconds, and gives each change of alertness with its time.
fn watch(
    level: &mut Level,
    seconds: f32,
    mut each_tick: impl FnMut(&mut Level, f32),
) -> Vec<(Alertness, f32)> {
    let (rate, mut changes) = (level.0.clock().rate(), Vec::new());
    for now in (1..=(seconds * rate) as u32).map(|tick| tick as f32 / rate) {
        each_tick(level, now);
        level.0.step();
        changes.extend(level.0.suspicions().events().iter().map(|event| (event.suspicion.alertness, now)));
    }
    changes
}

fn seconds_to_alert(place: [f32; 2], speed: f32, prepare: impl FnOnce(&mut Level)) -> f32 {
    let mut level = Level::default();
    let (_, thief) = (post(&mut level), level.player(place));
    prepare(&mut level);
    let pace = |level: &mut Level, _| {
        let offset = (level.0.tick() % 2) as f32 * speed / 60.0;
        level.change_actor(thief, |actor| actor.pose.position.x = place[0] + offset);
    };
    watch(&mut level, 30.0, pace)
        .iter()
        .find(|change| change.0 == Alerted)
        .map_or(f32::INFINITY, |change| change.1)
}

#[test]
fn distance_light_cover_stillness_and_the_corner_of_the_eye_each_slow_it() {
    // At half the range the distance's factor is 0.1 + 0.9 / 4. The wall leaves 0.68 m of a man of 1.8, to the nearest sixteenth.
    let plain = seconds_to_alert([0.0, -10.0], 4.0, |_| {});
    assert!((plain - 0.3 / 0.325).abs() < 0.03, "{plain}");
    for (slowed, factor) in [
        (seconds_to_alert([0.0, -19.9], 4.0, |_| {}), 0.1 / 0.325),
        (seconds_to_alert([0.0, -10.0], 0.0, |_| {}), 0.4),
        (seconds_to_alert([4.794, -8.776], 4.0, |_| {}), 0.65),
        (
            seconds_to_alert([0.0, -10.0], 4.0, |level| _ = level.block([-3.0, -9.3], [3.0, -9.0], 1.12)),
            6.0 / 16.0,
        ),
        (
            seconds_to_alert([0.0, -10.0], 4.0, |level| {
                level.0.lights_mut().set_lighting(Some(&Lighting::DARK.with_ambient(0.5))).unwrap()
            }),
            0.625,
        ),
    ] {
        assert!((plain / slowed / factor - 1.0).abs() < 0.06, "{slowed} s for a factor of {factor}");
    }
    assert_eq!(seconds_to_alert([0.0, 3.0], 4.0, |_| {}), f32::INFINITY);
}

#[test]
fn it_rises_holds_and_drains_through_each_level_alike_at_any_tick_rate_and_keeps_the_place() {
    for rate in [20.0, 60.0, 240.0] {
        let mut level = Level::at_rate(rate);
        let (guard, thief) = (post(&mut level), level.player([0.0, -10.0]));
        let hide = |level: &mut Level, now: f32| {
            if now > 3.0 {
                level.change_actor(thief, |actor| actor.pose.position.z = 50.0);
                assert!(
                    level
                        .0
                        .suspicions()
                        .strongest(guard)
                        .is_none_or(|it| (it.place, it.target) == (Vec3::Z * -10.0, Some(thief)))
                );
            }
        };
        // A still target fills it in 2.31 s. It holds until 6 s, and drains in 15.
        let expected = [
            (Suspicious, 0.58),
            (Searching, 1.38),
            (Alerted, 2.31),
            (Searching, 12.0),
            (Suspicious, 17.25),
            (Unaware, 21.0),
        ];
        let changes = watch(&mut level, 22.0, hide);
        assert!(
            changes.len() == 6
                && changes.iter().zip(expected).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 0.11),
            "{changes:?}"
        );
        assert_eq!(level.0.suspicions().of(guard).count(), 0);
    }
}

#[test]
fn noises_and_blood_send_a_guard_searching_but_never_make_him_sure() {
    let mut level = Level::default();
    let (guard, thief, friend) = (post(&mut level), level.player([0.0, 5.0]), level.enemy([1.0, 5.0]));
    let noise = Noise::new(Vec3::Z * 5.0, Noise::RUN);
    let changes = |level: &mut Level, noise: Noise| {
        let changes = watch(level, 2.0, |level, _| level.0.sounds_mut().make(&noise).unwrap());
        changes.into_iter().map(|change| change.0).collect::<Vec<_>>()
    };
    assert_eq!(changes(&mut level, noise.with_source(friend)), []);
    assert_eq!(changes(&mut level, noise.with_source(thief)), [Suspicious, Searching]);
    assert_eq!(changes(&mut level, Noise::new(Vec3::X * 9.0, Noise::SHOUT)), [Searching]);
    let known: Vec<_> = level.0.suspicions().of(guard).map(|it| (it.target, it.place)).collect();
    assert_eq!(known, [(Some(thief), Vec3::Z * 5.0), (None, Vec3::X * 9.0)]);

    let mut level = Level::default();
    let guard = post(&mut level);
    level.0.blood_mut().pour(Vec3::Z * 1.5, 0.4, 0.0).unwrap();
    assert_eq!(
        watch(&mut level, 9.0, |_, _| {}).iter().map(|it| it.0).collect::<Vec<_>>(),
        [Suspicious, Searching]
    );
    let suspicion = level.0.suspicions().strongest(guard).unwrap();
    assert!(matches!(suspicion.cue, Cue::Scent(_)) && suspicion.place.distance(Vec3::Z * 1.5) < 0.5);
}

#[test]
fn a_guard_in_a_crowd_watches_the_nearest_enemy() {
    let mut level = Level::default();
    let (guard, thief) = (post(&mut level), level.actor(PLAYERS, Sight::new(0.0), [0.0, -2.0]));
    (0..600).for_each(|n| {
        _ = level.actor(
            Team(1 + n as u8 % 2),
            Sight::new(30.0),
            [20.0 * draw(n, 0), 30.0 + 20.0 * draw(n, 1)],
        )
    });
    level.run(1.5);
    assert_eq!(
        level.0.suspicions().strongest(guard).map(|it| (it.target, it.alertness)),
        Some((Some(thief), Alerted))
    );
    let never = Awareness::default().with_fill_seconds(0.0);
    assert_eq!(level.0.suspicions_mut().set(guard, &never).unwrap_err().field(), "fill_seconds");
}

#[test]
fn a_near_enemy_takes_the_place_of_one_of_eight_far_ones() {
    let mut level = Level::default();
    let guard = post(&mut level);
    (0..8).for_each(|n| _ = level.player([n as f32 - 3.5, -18.0]));
    level.run(20.0);
    let near = level.player([0.0, -2.0]);
    let changes: Vec<_> = watch(&mut level, 2.0, |_, _| {}).into_iter().map(|change| change.0).collect();
    assert_eq!(changes, [Unaware, Suspicious, Searching, Alerted]);
    assert_eq!(level.0.suspicions().strongest(guard).unwrap().target, Some(near));
}
