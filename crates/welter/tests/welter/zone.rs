//! The active zone.

use welter::glam::Vec3;
use welter::{
    Actor, Environment, Fire, GroundFuel, Id, Pose, Region, SeaState, Settings, Sight, SightChange, Smoke,
    Team, Water, Wound, ZoneVolume,
};

use crate::engine::World;
use crate::{draw, draw_vector};

const PLAYER: Id = Id::from_key(1);
const FAR: Vec3 = Vec3::new(500.0, 0.0, 0.0);

fn stand(env: &mut Environment, place: Vec3) {
    env.zone_mut().set_anchor(PLAYER, &ZoneVolume::sphere(50.0), place).unwrap();
}

fn run(env: &mut Environment, ticks: u32) {
    (0..ticks).for_each(|_| env.step());
}

fn viewer(env: &mut Environment, id: Id, team: u8, place: Vec3) {
    let mut actor = Actor::new(Pose::at(place));
    (actor.sight, actor.team) = (Some(Sight::new(30.0)), Some(Team(team)));
    env.perception_mut().set(id, &actor).unwrap();
}

/// One of each kind, with an id each.
fn populate(world: &mut World, number: usize, place: Vec3) {
    world.add_box(Vec3::ONE, 400.0, Pose::at(place));
    let (env, [fire, smoke, wound, actor]) = {
        let ids = [(); 4].map(|()| world.env.new_id());
        (&mut world.env, ids)
    };
    env.fires_mut().set_source(fire, &Fire::torch(), place + Vec3::Y * 3.0).unwrap();
    if number.is_multiple_of(10) {
        env.smokes_mut().set_source(smoke, &Smoke::chimney(), place).unwrap();
        env.blood_mut().set_wound(wound, &Wound::cut(place + Vec3::Y, Vec3::X)).unwrap();
    }
    viewer(env, actor, (number % 2) as u8, place);
}

#[test]
fn ten_thousand_bodies_fires_and_viewers_outside_add_nothing_to_what_a_step_visits() {
    let [mut alone, mut crowded] = [0, 10_000].map(|crowd| {
        let mut world = World::new(Settings::default(), &Water::ocean(SeaState::MODERATE));
        (0..20).for_each(|n| populate(&mut world, n, 20.0 * draw_vector(n, 0).with_y(0.0)));
        for n in 0..crowd {
            let way = draw_vector(n, 1).with_y(0.0).normalize();
            populate(&mut world, n, way * (400.0 + 320.0 * draw(n, 2)));
        }
        stand(&mut world.env, Vec3::ZERO);
        world.step();
        world
    });
    assert_eq!(crowded.env.zone().parked().count(), 32_000);
    for tick in 0..120 {
        for world in [&mut alone, &mut crowded] {
            stand(&mut world.env, Vec3::X * 0.05 * tick as f32);
            world.step();
        }
        assert_eq!(crowded.env.visits(), alone.env.visits());
    }
    let visits = alone.env.visits();
    assert!(
        [visits.buoyancy, visits.fire, visits.smoke, visits.blood, visits.sight]
            .iter()
            .all(|&count| count > 1)
    );
    assert!(alone.bodies.iter().zip(&crowded.bodies).all(|(a, b)| a.pose == b.pose));

    crowded.env.zone_mut().remove(PLAYER).unwrap();
    crowded.env.step();
    assert_eq!((crowded.env.zone().parked().count(), crowded.env.visits().fire), (0, 10_020));
}

#[test]
fn a_body_comes_back_as_it_lay_whatever_the_waves_have_done() {
    for (trial, size) in
        [Vec3::new(2.0, 0.8, 2.0), Vec3::new(10.0, 0.3, 1.5)].into_iter().cycle().take(12).enumerate()
    {
        let mut world = World::new(Settings::default(), &Water::ocean(SeaState::ROUGH));
        let (id, mut lifts) = (world.add_box(size, 400.0, Pose::IDENTITY).id, Vec::new());
        world.run(12.0 + trial as f32);
        let extremes = |world: &mut World, seconds: u32| {
            (0..60 * seconds).fold([1.0_f32, 0.0], |[least, most], _| {
                world.step();
                assert_eq!(world.env.buoyancy().events(), []);
                [least.min(world.submerged(0)), most.max(world.submerged(0))]
            })
        };
        let [least, most] = extremes(&mut world, 20);
        for _ in 0..4 {
            stand(&mut world.env, FAR);
            world.step();
            let parked = world.bodies[0].pose;
            world.run(2.3 + 0.4 * trial as f32);
            assert!(world.env.zone().is_parked(id) && world.bodies[0].pose == parked);
            stand(&mut world.env, Vec3::ZERO);
            world.step();
            lifts.push((world.bodies[0].pose.position.y - parked.position.y).abs());
            let [low, high] = extremes(&mut world, 2);
            assert!(
                low > least - 0.1 && high < most + 0.1,
                "trial {trial}: {low}..{high} against {least}..{most}"
            );
        }
        assert!(lifts.iter().any(|&lift| lift > 0.3), "the waves were where they had been: {lifts:?}");
    }
}

#[test]
fn fire_smoke_and_wounds_take_up_where_they_left_off() {
    let (mut paused, [fire, grass, smoke, wound]) = (Environment::default(), [2, 3, 4, 5].map(Id::from_key));
    paused.fires_mut().set_source(fire, &Fire::campfire().with_fuel(20.0), Vec3::Z * 15.0).unwrap();
    paused.fires_mut().set_patch(grass, &GroundFuel::grass(Region::circle(6.0)), Pose::IDENTITY).unwrap();
    paused.fires_mut().ignite(grass).unwrap();
    paused.smokes_mut().set_source(smoke, &Smoke::grenade(), Vec3::Z * -15.0).unwrap();
    paused.blood_mut().set_wound(wound, &Wound::cut(Vec3::new(15.0, 1.0, 0.0), Vec3::X)).unwrap();
    stand(&mut paused, Vec3::ZERO);
    run(&mut paused, 240);
    let mut straight = paused.clone();

    stand(&mut paused, FAR);
    run(&mut paused, 3600);
    assert_eq!(paused.zone().parked().collect::<Vec<_>>(), [fire, grass, smoke, wound]);
    assert_eq!((paused.visits(), paused.heat(Vec3::Z * 15.0)), (Default::default(), Ok(0.0)));
    stand(&mut paused, Vec3::ZERO);
    let state = |env: &mut Environment| {
        run(env, 60);
        let burnt = [fire, grass].map(|id| env.fires().burn(id).unwrap());
        (burnt, env.smoke(Vec3::new(0.0, 1.0, -15.0)).unwrap(), env.blood().flow(wound).unwrap())
    };
    let expected = state(&mut straight);
    assert!(expected.0.iter().all(|burn| burn.intensity.is_some()) && expected.1 > 0.1 && expected.2 > 0.1);
    assert_eq!(state(&mut paused), expected);
}

#[test]
fn a_parked_actor_neither_sees_nor_is_seen_until_it_walks_in_or_is_revealed() {
    let (mut env, guard) = (Environment::default(), Id::from_key(2));
    stand(&mut env, Vec3::ZERO);
    viewer(&mut env, PLAYER, 0, Vec3::X * 45.0);
    let walk = |env: &mut Environment, x: f32| {
        viewer(env, guard, 1, Vec3::X * x);
        env.step();
        let change =
            env.perception().events().iter().find(|event| event.target == guard).map(|event| event.change);
        assert_eq!(env.perception().sees(guard, PLAYER), !env.zone().is_parked(guard));
        (env.zone().is_parked(guard), change)
    };
    let seen = [49.0, 51.5, 52.5, 51.0, 49.9, 60.0].map(|x| walk(&mut env, x));
    let (gained, lost) = (Some(SightChange::Gained), Some(SightChange::Lost));
    assert_eq!(
        seen,
        [(false, gained), (false, None), (true, lost), (true, None), (false, gained), (true, lost)]
    );

    env.perception_mut().reveal(guard, Team(0), 2.0 / 60.0).unwrap();
    assert_eq!(walk(&mut env, 60.0), (true, gained));
    assert_eq!(env.perception().visible_enemies(Team(0)).collect::<Vec<_>>(), [guard]);
    assert_eq!([(); 2].map(|()| walk(&mut env, 60.0)), [(true, None), (true, lost)]);
    env.perception_mut().remove(guard).unwrap();
    env.step();
    assert_eq!(env.zone().parked().count(), 0);
}

#[test]
fn exactly_what_is_outside_is_parked_through_moves_removals_shifts_and_snapshots() {
    let (mut env, mut places) = (Environment::default(), [None; 60]);
    let mut anchors =
        [(ZoneVolume::sphere(40.0), Vec3::ZERO), (ZoneVolume::cuboid(90.0, 200.0, 20.0), Vec3::ZERO)];
    for tick in 0..2000 {
        for (n, (volume, center)) in anchors.iter_mut().enumerate() {
            *center = (*center + 6.0 * draw_vector(tick, n as u32)).clamp_length_max(60.0);
            env.zone_mut().set_anchor(Id::from_key(100 + n as u64), volume, *center).unwrap();
        }
        let which = (30.0 + 29.9 * draw(tick, 5)) as usize;
        places[which] = (draw(tick, 6) > -0.6).then(|| 70.0 * draw_vector(tick, 7));
        match places[which] {
            Some(place) => viewer(&mut env, Id::from_key(which as u64), (which % 2) as u8, place),
            None => _ = env.perception_mut().remove(Id::from_key(which as u64)),
        }
        if tick % 97 == 0 {
            let shift = Vec3::new(8.0, 0.0, -4.0);
            env.shift_origin(shift).unwrap();
            places
                .iter_mut()
                .flatten()
                .chain(anchors.iter_mut().map(|it| &mut it.1))
                .for_each(|it| *it -= shift);
        }
        let mut snapshot = env.clone();
        env.step();
        snapshot.step();
        assert_eq!(snapshot.checksum(), env.checksum());
        for (n, place) in places.iter().enumerate() {
            let gap = place.map_or(0.0, |place| {
                let outside_box =
                    ((place - anchors[1].1).abs() - Vec3::new(45.0, 100.0, 10.0)).max(Vec3::ZERO);
                (place.distance(anchors[0].1) - 40.0).min(outside_box.length())
            });
            let is_parked = env.zone().is_parked(Id::from_key(n as u64));
            assert!(if is_parked { gap > 0.0 } else { gap < 2.001 }, "tick {tick}: {n} is {gap} m outside");
        }
    }
    assert!((5..45).contains(&env.zone().parked().count()));
}

#[test]
fn a_parked_fire_that_is_moved_and_then_given_eyes_is_resumed_at_its_new_place() {
    let (mut env, torch) = (Environment::default(), Id::from_key(1));
    let [old, new] = [Vec3::X, Vec3::Z].map(|way| 500.0 * way);
    env.fires_mut().set_source(torch, &Fire::campfire(), old).unwrap();
    stand(&mut env, Vec3::ZERO);
    env.step();
    env.zone_mut().place(torch, new).unwrap();
    viewer(&mut env, torch, 0, new);
    env.step();
    assert!(env.zone().is_parked(torch));
    stand(&mut env, new);
    env.step();
    assert_eq!(env.zone().resumed(), [torch]);
}

#[test]
fn an_anchor_that_makes_no_sense_or_does_not_fit_is_refused() {
    let mut env = Environment::new(Settings::default().with_max_anchors(1)).unwrap();
    let before = env.checksum();
    let mut field = |key, volume, place| {
        env.zone_mut().set_anchor(Id::from_key(key), &volume, place).map_err(|it| it.field())
    };
    assert_eq!(field(1, ZoneVolume::sphere(-1.0), FAR), Err("radius"));
    assert_eq!(field(1, ZoneVolume::cuboid(1.0, f32::NAN, 1.0), FAR), Err("size"));
    assert_eq!(field(1, ZoneVolume::sphere(1.0), Vec3::NAN), Err("position"));
    assert!(env.checksum() == before && env.zone().contains(FAR));
    stand(&mut env, Vec3::ZERO);
    assert!(env.zone_mut().set_anchor(Id::from_key(2), &ZoneVolume::sphere(1.0), FAR).is_err());
    let pool = env.pools().into_iter().find(|pool| pool.setting == "max_anchors").unwrap();
    assert!(env.checksum() != before && !env.zone().contains(FAR) && (pool.used, pool.refused) == (1, 1));
}

#[test]
fn what_is_joined_is_parked_and_resumed_as_one_even_after_a_load() {
    let mut env = Environment::default();
    let chain = [0.0, 200.0, 400.0].map(|x| {
        let id = env.new_id();
        viewer(&mut env, id, 0, Vec3::X * x);
        id
    });
    env.zone_mut().set_joints(&[[chain[2], chain[1]], [chain[0], chain[1]]]);
    for (x, parked) in [(0.0, 0), (-200.0, 3), (400.0, 0), (100.0, 3), (200.0, 0)] {
        let save = welter::Save::from_bytes(&welter::Save::new(&env).to_bytes()).unwrap();
        env = Environment::default();
        env.load(&save);
        stand(&mut env, Vec3::X * x);
        env.step();
        assert_eq!(env.zone().parked().count(), parked, "{x}");
    }
    env.zone_mut().set_joints(&[[chain[0], chain[1]]]);
    env.step();
    assert_eq!(env.zone().parked().collect::<Vec<_>>(), [chain[2]]);
}
