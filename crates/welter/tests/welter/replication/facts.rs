//! What a client has of each system.

use welter::glam::{Vec2, Vec3};
use welter::*;

use super::{BAD, Match, PLAYER, THING, US, add_box, add_crate, is_lit};

const AHEAD: Vec3 = Vec3::new(10.0, 0.0, 0.0);

#[test]
fn a_client_has_the_server_s_waves_through_a_change_of_sea_and_a_shift_of_the_origin() {
    let mut game = Match::new(|_| {});
    (0..1000).for_each(|_| game.server.step());
    let sea = |sea| Water::ocean(sea).with_level(-5.0).with_blend_seconds(4.0);
    game.server.waters_mut().set(THING, &sea(SeaState::CALM)).unwrap();
    game.run(1.0);
    game.server.waters_mut().set(THING, &sea(SeaState::STORM)).unwrap();
    game.server.shift_origin(Vec3::X * 64.0).unwrap();
    game.run(2.0);
    let late = (game.client.clock().seconds() - game.server.clock().seconds()) as f32;
    assert!((-0.1..=0.0).contains(&late));
    let theirs =
        game.server.waters().surface_after(THING, late).unwrap().height(Vec2::new(-60.0, 3.0)).unwrap();
    let own = game.client.waters().surface(THING).unwrap().height(Vec2::new(4.0, 3.0)).unwrap();
    assert!((theirs - own).abs() < 1.0e-3 && (own + 5.0).abs() > 0.01, "{theirs} and {own}");
}

#[test]
fn a_long_river_comes_in_pieces_and_a_lake_that_is_seen_to_go_goes() {
    let (mut game, river) = (Match::new(|_| {}), Id::from_key(3));
    game.quality = BAD;
    let path = (0..200).map(|n| RiverPoint::new(Vec3::new(20.0 + n as f32 * 4.0, 0.5, 0.0), 3.0, 1.0));
    game.server.waters_mut().set(river, &Water::river(path)).unwrap();
    game.server.waters_mut().set(THING, &Water::lake(Region::circle(4.0), 1.0).with_position(AHEAD)).unwrap();
    game.run(3.0);
    assert!(game.client.waters().iter().eq(game.server.waters().iter()));
    game.server.waters_mut().remove(THING).unwrap();
    game.run(2.0);
    assert_eq!(Vec::from_iter(game.client.waters().iter().map(|(id, _)| id)), [river]);
    assert!(game.sent.iter().all(|update| update.len() <= 1200));
}

#[test]
fn a_bonfire_leans_alike_in_every_tick_between_updates() {
    let mut game = Match::new(|_| {});
    game.server.winds_mut().set_wind(&Wind::new(Vec3::X * 8.0)).unwrap();
    game.server.fires_mut().set_source(THING, &Fire::bonfire(), AHEAD).unwrap();
    game.run(1.0);
    let mut winds = Vec::new();
    for _ in 0..120 {
        game.tick();
        game.assert_near(0.12, |env| env.fires().plumes().next().unwrap().rise.normalize().x);
        winds.push((game.server.tick(), game.server.winds().in_the_open(AHEAD).unwrap()));
        let then = winds.iter().find(|(tick, _)| *tick == game.client.tick());
        assert!(then.is_none_or(|(_, wind)| wind.distance(game.client.winds().in_the_open(AHEAD).unwrap()) < 0.01));
    }
}

#[test]
fn a_screen_of_smoke_hides_as_much_on_a_client_and_on_one_that_joins_late() {
    for joins_at in [0.0, 4.0] {
        let mut game = Match::new(|_| {});
        game.server.winds_mut().set_wind(&Wind::new(Vec3::Z)).unwrap();
        game.server.smokes_mut().set_source(THING, &Smoke::grenade(), AHEAD).unwrap();
        (0..(60.0 * joins_at) as usize).for_each(|_| game.server.step());
        game.run(6.0 - joins_at);
        let mut hidden = 0;
        for z in -8..24 {
            let [server, client] =
                game.both(|env| env.transmittance(Vec3::Y * 1.6, Vec3::new(25.0, 1.6, z as f32)).unwrap());
            assert!((server - client).abs() < 0.07, "{server} and {client} at {z}");
            hidden += usize::from(server < 0.02);
        }
        assert!(hidden > 4);
        game.server.smokes_mut().remove(THING).unwrap();
        game.run(30.0);
        assert!(game.client.smokes().is_clear());
    }
}

#[test]
fn a_room_fills_with_smoke_for_one_who_is_in_it() {
    let mut game = Match::new(|env| {
        let walls = [
            [[-4.2, 0.0, -3.0], [-4.0, 3.0, 3.0]],
            [[4.0, 0.0, -3.0], [4.2, 3.0, 3.0]],
            [[-4.2, 0.0, -3.2], [4.2, 3.0, -3.0]],
            [[-4.2, 0.0, 3.0], [4.2, 3.0, 3.2]],
            [[-4.2, 3.0, -3.2], [4.2, 3.2, 3.2]],
        ];
        (10..).zip(walls).for_each(|(key, corners)| add_box(env, key, corners));
        add_crate(env, THING, Vec3::X * 3.0);
    });
    game.server.fires_mut().ignite(THING).unwrap();
    game.run(12.0);
    game.assert_near(0.05, |env| {
        1.0 - env.transmittance(Vec3::new(-3.5, 2.8, 0.0), Vec3::new(0.0, 2.8, 0.0)).unwrap()
    });
}

#[test]
fn fire_spreads_along_crates_and_a_fence_on_a_client_as_on_the_server() {
    let (fence, crates) = (Id::from_key(3), [20, 21, 22].map(Id::from_key));
    let mut game = Match::new(|env| {
        (0..3).for_each(|n| add_crate(env, crates[n], AHEAD + Vec3::Z * 1.3 * n as f32));
        let shape = FireShape::new(&Shape::cuboid(0.1, 1.5, 12.0)).unwrap();
        env.fires_mut()
            .set_flammable(fence, &Flammable::WOOD, &shape, Pose::at(Vec3::new(-10.0, 0.75, 0.0)))
            .unwrap();
    });
    game.quality = BAD;
    game.server.fires_mut().ignite(crates[0]).unwrap();
    game.server.fires_mut().ignite_at(Vec3::new(-10.0, 0.5, -6.0), 0.5).unwrap();
    for _ in 0..4 {
        game.run(12.0);
        for id in crates.into_iter().chain([fence]) {
            let [server, client] = game.both(|env| env.fires().burn(id).unwrap().burnt);
            assert!((server - client).abs() < 0.04, "{id}: {server} and {client}");
        }
    }
    game.assert_near(0.04, |env| env.fires().burn(crates[2]).unwrap().burnt);
    game.assert_near(0.04, |env| env.fires().burn(fence).unwrap().burnt);
    game.server.fires_mut().douse(fence).unwrap();
    game.run(2.0);
    assert!(!is_lit(&game.client, fence));
}

#[test]
fn a_grass_fire_burns_the_same_cells_and_goes_out_when_it_is_doused() {
    let mut game = Match::new(|env| {
        env.fires_mut()
            .set_patch(THING, &GroundFuel::grass(Region::rectangle(60.0, 60.0)), Pose::at(AHEAD * 4.0))
            .unwrap();
    });
    game.server.fires_mut().ignite_at(AHEAD * 4.0, 1.0).unwrap();
    game.run(25.0);
    let flames = game.server.fires().plumes().count() as f32;
    game.assert_near(0.12 * flames, |env| env.fires().plumes().count() as f32);
    game.server.fires_mut().douse(THING).unwrap();
    game.run(0.5);
    assert_eq!(game.client.fires().plumes().count(), 0);
    game.run(7.0);
    let scorched = |env: &Environment| {
        Vec::from_iter(env.fires().patch(THING).unwrap().scorched().iter().map(Option::is_some))
    };
    assert!(
        scorched(&game.server) == scorched(&game.client)
            && game.client.fires().patch(THING).unwrap().scorched_area() > 50.0
    );
}

#[test]
fn petrol_is_poured_burns_and_leaves_soot() {
    let mut game = Match::new(|_| {});
    game.server.fires_mut().pour(AHEAD + Vec3::Y, 3.0).unwrap();
    game.run(4.0);
    game.assert_near(0.01, |env| env.fires().puddles().len() as f32);
    game.server.fires_mut().ignite_at(AHEAD, 0.5).unwrap();
    game.run(3.0);
    game.assert_near(0.01, |env| env.fires().plumes().count() as f32);
    game.run(30.0);
    game.assert_near(0.01, |env| env.fires().puddles().iter().filter(|it| it.is_burnt).count() as f32);
    assert_eq!(game.client.fires().plumes().count(), 0);
}

#[test]
fn blood_flies_lands_once_and_is_cleaned_away() {
    let mut game = Match::new(|env| add_box(env, 10, [[5.0, 0.0, -3.0], [5.2, 3.0, 3.0]]));
    game.quality = BAD;
    game.run(1.0);
    game.server.blood_mut().spatter(&Wound::shot(Vec3::new(3.5, 1.4, 0.0), Vec3::X)).unwrap();
    assert!((0..60).any(|_| (game.tick(), !game.client.blood().droplets().is_empty()).1));
    game.run(8.0);
    let centers = game.both(|env| {
        Vec::from_iter(env.blood().marks().iter().map(|mark| env.blood().center_of(mark).unwrap()))
    });
    assert!(
        centers[0].len() > 30 && centers[0].len() == centers[1].len(),
        "{:?}",
        centers.map(|it| it.len())
    );
    assert!(centers[0].iter().all(|&theirs| centers[1].iter().any(|own| own.distance(theirs) < 0.003)));
    game.server.blood_mut().clean_at(Vec3::ZERO, 20.0).unwrap();
    game.run(6.0);
    assert!(game.client.blood().marks().is_empty());
}

#[test]
fn rain_light_a_flood_and_an_explosion_reach_a_client() {
    let (tank, lamp) = (Id::from_key(3), Id::from_key(4));
    let mut game = Match::new(|env| {
        let mut basin = Compartment::new(Shape::cuboid(2.0, 1.0, 2.0));
        basin.pose = Pose::at(Vec3::new(-5.0, 0.5, 0.0));
        env.waters_mut().set_compartment(tank, &basin).unwrap();
    });
    let server = &mut game.server;
    server.weather_mut().set_rain(&Rain::MODERATE).unwrap();
    server.lights_mut().set_lighting(Some(&Lighting::DARK)).unwrap();
    server.lights_mut().set_lamp(lamp, &Lamp::new(500.0), Pose::at(AHEAD + Vec3::Y * 2.0)).unwrap();
    server.waters_mut().pour(tank, 1.5).unwrap();
    game.run(1.0);
    game.server.impacts_mut().explode(&Explosion::new(AHEAD * 3.0 + Vec3::Y, 5.0)).unwrap();
    assert_eq!((0..600).map(|_| (game.tick(), game.client.impacts().explosions().len()).1).sum::<usize>(), 1);
    game.assert_near(0.01, |env| env.weather().wetness());
    game.assert_near(0.01, |env| env.light(AHEAD + Vec3::Y * 0.1).unwrap().lux);
    game.assert_near(0.01, |env| env.waters().flooding(tank).unwrap().volume);
    game.assert_near(0.1, |env| env.impacts().fireballs().iter().map(|it| it.age).sum());
}

#[test]
fn a_player_is_told_what_he_hears_suffers_and_has_on_radar_but_not_by_whom() {
    let mut game = Match::new(|env| env.exposures_mut().set(PLAYER, Vec3::ZERO, Vec3::Y * 1.7).unwrap());
    let (mut player, behind) = (*game.server.perception().get(PLAYER).unwrap(), Vec3::new(0.0, 0.0, 150.0));
    player.radar_range = 200.0;
    let server = &mut game.server;
    server.perception_mut().set(PLAYER, &player).unwrap();
    server.perception_mut().set(THING, &Actor::new(Pose::at(behind)).with_team(Team(US.0 + 1))).unwrap();
    server.sounds_mut().set_listener(PLAYER, &Hearing::default(), Vec3::Y * 1.6).unwrap();
    server.fires_mut().set_source(Id::from_key(3), &Fire::campfire(), Vec3::X * 0.7).unwrap();
    game.run(1.0);
    game.server.sounds_mut().make(&Noise::new(AHEAD + Vec3::Y, 110.0).with_source(THING)).unwrap();
    let heard = Vec::from_iter((0..30).flat_map(|_| (game.tick(), game.client.sounds().events().to_vec()).1));
    assert!(heard.len() == 1 && heard[0].direction.x > 0.9 && heard[0].noise.source.is_none());
    game.assert_near(0.5, |env| env.exposures().get(PLAYER).unwrap().heat);
    assert_eq!(Vec::from_iter(game.replica.blips(&game.client)), [behind]);
}

#[test]
fn a_client_s_own_torch_and_grenade_last_until_the_server_has_them_and_are_not_doubled() {
    let (mut game, torch, hand) = (Match::new(|_| {}), Id::from_key(3), Vec3::new(0.5, 1.4, 0.0));
    let throw = |env: &mut Environment| {
        env.fires_mut().set_source(torch, &Fire::torch(), hand).unwrap();
        env.smokes_mut().set_source(THING, &Smoke::grenade(), AHEAD).unwrap();
    };
    let screen =
        |env: &Environment| env.smokes().puffs().iter().filter(|it| it.kind == PuffKind::Smoke).count();
    game.run(1.0);
    throw(&mut game.client);
    for tick in 0..180 {
        if tick == 20 {
            throw(&mut game.server);
        }
        let before = screen(&game.client);
        game.tick();
        assert!(is_lit(&game.client, torch) && screen(&game.client) >= before.max(1), "at {tick}");
    }
    let [server, client] = game.both(screen);
    // The client threw a third of a second sooner, which is one puff.
    assert!(client <= server + 1 && 10 * client >= 8 * server, "{server} and {client}");
    // The torch stays where the client's game holds it, and goes out when the server says so.
    game.client.fires_mut().set_source(torch, &Fire::torch(), hand + Vec3::Z).unwrap();
    game.run(0.5);
    assert!(game.client.fires().plumes().next().unwrap().center().z > 0.9);
    game.server.fires_mut().douse(torch).unwrap();
    game.run(0.3);
    assert!(!is_lit(&game.client, torch) && !game.replica.has_made(torch));
}

#[test]
fn a_thing_that_a_client_streams_in_late_or_again_is_given_its_state() {
    let mut game = Match::new(|_| {});
    add_crate(&mut game.server, THING, AHEAD);
    game.server.fires_mut().ignite(THING).unwrap();
    for _ in 0..2 {
        game.run(5.0);
        add_crate(&mut game.client, THING, AHEAD);
        game.tick();
        game.assert_near(0.01, |env| env.fires().burn(THING).unwrap().burnt);
        game.client.fires_mut().remove(THING).unwrap();
    }
}

#[test]
fn a_level_s_fire_and_lamp_are_seen_to_go_out_in_the_dark_or_never_to_have_been_lit() {
    let (lamp, cold) = (Id::from_key(3), Id::from_key(4));
    let mut game = Match::new(|env| {
        env.lights_mut().set_lighting(Some(&Lighting::DARK)).unwrap();
        env.lights_mut().set_lamp(lamp, &Lamp::default(), Pose::at(Vec3::new(0.0, 2.0, 70.0))).unwrap();
        env.fires_mut().set_source(THING, &Fire::campfire(), AHEAD * 7.0).unwrap();
        env.fires_mut().set_source(cold, &Fire::torch(), Vec3::new(3.0, 1.0, 0.0)).unwrap();
    });
    game.server.fires_mut().remove(cold).unwrap();
    game.server.fires_mut().set_source(cold, &Fire::torch().unlit(), Vec3::new(3.0, 1.0, 0.0)).unwrap();
    game.run(1.0);
    let (mut off, pose) = game.server.lights().lamp(lamp).unwrap();
    off.is_on = false;
    game.server.lights_mut().set_lamp(lamp, &off, pose).and(game.server.fires_mut().douse(THING)).unwrap();
    game.run(2.0);
    assert_eq!([is_lit(&game.client, THING), is_lit(&game.client, cold)], [false; 2]);
    assert!(!game.client.lights().lamp(lamp).unwrap().0.is_on);
}

#[test]
fn a_bonfire_behind_a_player_lights_the_ground_before_him() {
    let mut game = Match::new(|env| env.lights_mut().set_lighting(Some(&Lighting::DARK)).unwrap());
    let player = Actor::new(Pose::IDENTITY).with_team(US).with_sight(Sight::new(100.0).with_cone(1.0));
    game.server.perception_mut().set(PLAYER, &player).unwrap();
    game.server.fires_mut().set_source(THING, &Fire::bonfire(), Vec3::Z * 6.0).unwrap();
    game.run(1.0);
    assert!(is_lit(&game.client, THING));
}

#[test]
fn a_thing_that_is_seen_to_be_replaced_is_new_on_a_client_that_kept_its_own() {
    let mut game = Match::new(|env| add_crate(env, THING, AHEAD));
    game.server.fires_mut().ignite(THING).unwrap();
    game.run(3.0);
    game.server.fires_mut().remove(THING).unwrap();
    game.run(2.0);
    add_crate(&mut game.server, THING, AHEAD);
    game.run(1.0);
    assert_eq!(game.client.fires().burn(THING), Ok(Burn::default()));
}

#[test]
fn in_a_moving_cabin_the_smoke_stays_and_cleaned_blood_goes() {
    let (mut game, ship) = (Match::new(|_| {}), Id::from_key(9));
    let walls = [
        ([6.0, 0.2, 4.0], [0.0, 0.0, 0.0]),
        ([6.0, 0.2, 4.0], [0.0, 2.6, 0.0]),
        ([0.2, 2.6, 4.0], [3.0, 1.3, 0.0]),
        ([0.2, 2.6, 4.0], [-3.0, 1.3, 0.0]),
        ([6.0, 2.6, 0.2], [0.0, 1.3, 2.0]),
        ([6.0, 2.6, 0.2], [0.0, 1.3, -2.0]),
    ];
    let parts = walls.map(|([x, y, z], place)| (Pose::at(place.into()), Shape::cuboid(x, y, z)));
    let (cabin, mut thin) =
        (SolidShape::new(&Shape::Compound { parts: parts.into() }).unwrap(), Smoke::chimney());
    (thin.amount, thin.seconds) = (0.5, 3.0);
    let mut blinks = 0;
    for tick in 0..900 {
        let place = Vec3::new(8.0 * tick as f32 / 60.0, 5.0, 0.0);
        for env in [&mut game.server, &mut game.client] {
            env.solids_mut().set(ship, &Solid::new(&cabin, Pose::at(place)).with_body(Some(ship))).unwrap();
        }
        game.walk_to(place + Vec3::Y * 0.1);
        game.server.smokes_mut().set_source(THING, &thin, place + Vec3::new(2.0, 0.5, 0.0)).unwrap();
        match tick {
            60 => game.server.blood_mut().pour(place + Vec3::ONE, 0.2, 0.0).unwrap(),
            300 => assert_eq!(
                game.client.blood().marks().len(),
                game.server.blood_mut().clean_at(place, 5.0).unwrap()
            ),
            _ => {}
        }
        game.tick();
        let [server, client] = game.both(|env| env.smoke(place + Vec3::Y * 2.4).unwrap());
        blinks += usize::from(tick > 400 && client < 0.5 * server);
    }
    let [server, client] = game.both(|env| env.smokes().layers().count());
    assert!(
        server > 0 && client <= 2 * server && blinks < 10,
        "{server} and {client} layers, {blinks} blinks"
    );
    assert!(game.client.blood().marks().is_empty());
}
