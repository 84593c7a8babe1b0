//! A team is told only what it perceives.

use welter::glam::Vec3;
use welter::*;

use super::{BAD, CLIENT, Match, THING, add_box, add_crate, is_lit};

const GRASS: Id = Id::from_key(3);
const POND: Id = Id::from_key(4);
const ENEMY: Team = Team(1);

/// A sealed store stands 20 m from the player, with a crate, grass and a pond in it. A wall of 3 m stands 20 m to his other side.
fn yard() -> Match {
    Match::new(|env| {
        let walls = [
            [[20.0, 0.0, -15.0], [20.5, 6.0, 15.0]],
            [[50.0, 0.0, -15.0], [50.5, 6.0, 15.0]],
            [[20.0, 0.0, -15.5], [50.5, 6.0, -15.0]],
            [[20.0, 0.0, 15.0], [50.5, 6.0, 15.5]],
            [[20.0, 6.0, -15.5], [50.5, 6.5, 15.5]],
            [[-20.5, 0.0, -15.0], [-20.0, 3.0, 15.0]],
        ];
        (10..).zip(walls).for_each(|(key, corners)| add_box(env, key, corners));
        add_crate(env, THING, Vec3::new(22.0, 0.0, 0.0));
        env.fires_mut()
            .set_patch(GRASS, &GroundFuel::grass(Region::circle(3.0)), Pose::at(Vec3::new(30.0, 0.0, -8.0)))
            .unwrap();
        env.waters_mut()
            .set(POND, &Water::lake(Region::circle(3.0), 1.0).with_position(Vec3::new(40.0, 0.3, 8.0)))
            .unwrap();
    })
}

/// An enemy who carries a torch and a lamp, bleeds, and throws smoke, petrol and a bomb.
fn rampage(env: &mut Environment, ids: [Id; 5], place: Vec3, tick: usize) {
    let ([man, torch, wound, grenade, lamp], place) = (ids, place + Vec3::Z * 0.005 * tick as f32);
    env.perception_mut()
        .set(man, &Actor::new(Pose::at(place)).with_team(ENEMY).with_sight(Sight::new(100.0)))
        .unwrap();
    env.fires_mut().set_source(torch, &Fire::torch(), place + Vec3::Y * 1.5).unwrap();
    env.fires_mut().set_bearer(torch, Some(man)).unwrap();
    env.lights_mut().set_lamp(lamp, &Lamp::default(), Pose::at(place + Vec3::Y)).unwrap();
    env.blood_mut().set_wound(wound, &Wound::shot(place + Vec3::Y * 1.3, Vec3::Z)).unwrap();
    env.exposures_mut().set(man, place, place + Vec3::Y * 1.7).unwrap();
    if tick == 100 {
        env.smokes_mut().set_source(grenade, &Smoke::grenade(), place).unwrap();
        env.fires_mut().pour(place + Vec3::Y, 2.0).unwrap();
        env.impacts_mut().explode(&Explosion::new(place + Vec3::Y, 2.0)).unwrap();
    }
}

#[test]
fn two_worlds_that_differ_only_in_what_a_team_cannot_perceive_give_it_the_same_bytes() {
    let sent = [false, true].map(|has_secrets| {
        let mut game = yard();
        game.quality = BAD;
        let hidden =
            [(); 3].map(|()| [(); 5].map(|()| if has_secrets { game.server.new_id() } else { THING }));
        for tick in 0..900 {
            let server = &mut game.server;
            rampage(server, [50, 51, 52, 53, 54].map(Id::from_key), Vec3::new(0.0, 0.0, 12.0), tick);
            if has_secrets {
                let places =
                    [Vec3::new(24.0, 0.0, 3.0), Vec3::new(35.0, 0.0, 0.0), Vec3::new(0.0, 0.0, -200.0)];
                hidden.into_iter().zip(places).for_each(|(ids, place)| rampage(server, ids, place, tick));
            }
            if has_secrets && tick == 50 {
                [THING, GRASS].into_iter().for_each(|id| _ = server.fires_mut().ignite(id).unwrap());
                server.waters_mut().remove(POND).unwrap();
            }
            game.tick();
        }
        assert!(game.client.blood().marks().len() > 30 && game.client.smokes().puffs().len() > 10);
        assert_eq!(game.server.fires().patch(GRASS).unwrap().scorched_cells() > 20, has_secrets);
        game.sent
    });
    assert_eq!(sent[0].iter().zip(&sent[1]).position(|(a, b)| a != b), None);
}

#[test]
fn what_becomes_of_things_once_they_are_out_of_sight_changes_no_byte() {
    let torch = Id::from_key(5);
    let sent = [0, 1, 2].map(|fate| {
        let mut game = yard();
        game.walk_to(Vec3::new(26.0, 0.0, 4.0));
        game.server.fires_mut().ignite(THING).unwrap();
        game.server.fires_mut().set_source(torch, &Fire::torch(), Vec3::new(30.0, 1.0, 0.0)).unwrap();
        game.server.blood_mut().pour(Vec3::new(28.0, 0.5, 4.0), 0.2, 0.0).unwrap();
        game.run(1.0);
        assert!(
            is_lit(&game.client, THING)
                && is_lit(&game.client, torch)
                && game.client.blood().marks().len() == 1
        );
        game.walk_to(Vec3::ZERO);
        let server = &mut game.server;
        match fate {
            1 => {
                server.fires_mut().douse(THING).and(server.fires_mut().remove(torch)).unwrap();
                server
                    .blood_mut()
                    .clean_at(Vec3::ZERO, 100.0)
                    .and(server.waters_mut().remove(POND).map(|()| 0))
                    .unwrap();
            }
            2 => server.fires_mut().set_source(torch, &Fire::torch(), Vec3::new(40.0, 1.0, 0.0)).unwrap(),
            _ => {}
        }
        game.run(8.0);
        // The client goes by what it last saw, but a torch may have been carried anywhere.
        assert!(is_lit(&game.client, THING) && game.client.fires().burn(torch).is_err());
        let sent = game.sent.clone();
        game.walk_to(Vec3::new(26.0, 0.0, 4.0));
        game.run(2.0);
        assert_eq!([is_lit(&game.client, THING), game.client.waters().get(POND).is_ok()], [fate != 1; 2]);
        sent
    });
    assert_eq!([1, 2].map(|fate| sent[0].iter().zip(&sent[fate]).position(|(a, b)| a != b)), [None; 2]);
}

#[test]
fn smoke_over_a_wall_is_sent_and_the_fire_under_it_is_not() {
    let (mut game, fire) = (yard(), Id::from_key(0x1234_5678_9abc));
    game.server.fires_mut().set_source(fire, &Fire::campfire(), Vec3::new(-23.0, 0.0, 0.0)).unwrap();
    game.run(10.0);
    let puffs = game.client.smokes().puffs();
    assert!(
        puffs.len() > 3
            && puffs.iter().all(|puff| puff.source != fire && puff.position.y + puff.radius > 3.0)
    );
    assert!(game.client.fires().plumes().next().is_none() && game.fire_events.is_empty());
}

#[test]
fn a_cone_smoke_and_the_dark_keep_secrets_and_allies_and_scans_tell_them() {
    let spot = Vec3::new(0.0, 0.0, 60.0);
    let is_told = |arrange: &dyn Fn(&mut Environment), eyes: Sight| {
        let mut game = yard();
        let player = Actor::new(Pose::IDENTITY).with_team(super::US).with_sight(eyes);
        game.server.perception_mut().set(super::PLAYER, &player).unwrap();
        arrange(&mut game.server);
        game.run(4.0);
        game.server.blood_mut().pour(spot + Vec3::Y, 0.3, 0.0).unwrap();
        game.run(1.0);
        !game.client.blood().marks().is_empty()
    };
    let (all_round, ahead) = (Sight::new(100.0), Sight::new(100.0).with_cone(1.0));
    assert!(is_told(&|_| {}, all_round) && !is_told(&|_| {}, ahead) && !is_told(&|_| {}, Sight::new(50.0)));
    assert!(!is_told(
        &|env| env.smokes_mut().set_source(GRASS, &Smoke::grenade(), 0.5 * spot).unwrap(),
        all_round
    ));
    assert!(!is_told(&|env| env.lights_mut().set_lighting(Some(&Lighting::DARK)).unwrap(), all_round));
    assert!(is_told(&|env| env.perception_mut().scan(super::US, spot, 5.0, 60.0).unwrap(), ahead));
    for is_allied in [false, true] {
        let scout = |env: &mut Environment| {
            let scout = Actor::new(Pose::at(spot + Vec3::X * 5.0)).with_team(ENEMY).with_sight(all_round);
            env.perception_mut().set(GRASS, &scout).unwrap();
            env.perception_mut().alliances_mut().set(super::US, ENEMY, is_allied).unwrap();
        };
        assert_eq!(is_told(&scout, ahead), is_allied);
    }
}

#[test]
fn a_spectator_is_told_all_and_forgets_it_on_joining_a_team() {
    let mut game = yard();
    game.replicator.set_client(CLIENT, Audience::Spectator).unwrap();
    game.server.fires_mut().ignite(THING).unwrap();
    game.run(3.0);
    assert!(is_lit(&game.client, THING) && !game.client.smokes().is_clear());
    game.replicator.set_client(CLIENT, Audience::Team(super::US)).unwrap();
    game.run(0.5);
    assert!(
        !is_lit(&game.client, THING)
            && game.client.smokes().is_clear()
            && game.client.waters().get(POND).is_ok()
    );
}

#[test]
fn a_bullet_s_tunnel_is_told_where_it_shows_and_does_not_lead_to_the_gun() {
    let (mut game, gun) = (yard(), Vec3::new(0.0, 1.4, 250.0));
    game.server.smokes_mut().set_source(THING, &Smoke::grenade(), Vec3::Z * 15.0).unwrap();
    game.server.smokes_mut().set_source(GRASS, &Smoke::grenade(), gun.with_y(0.0)).unwrap();
    game.run(4.0);
    game.server.smokes_mut().clear_along(gun, Vec3::Y * 1.4, 0.5, 3.0).unwrap();
    game.run(0.6);
    game.assert_near(0.05, |env| env.transmittance(Vec3::Y * 1.4, Vec3::new(0.0, 1.4, 30.0)).unwrap());
    assert!(game.client.smokes().holes().iter().all(|hole| hole.position.z < 30.0));
}

#[test]
fn a_crate_that_is_carried_out_of_sight_does_not_tell_that_it_is_doused() {
    let sent = [false, true].map(|is_doused| {
        let mut game = yard();
        add_crate(&mut game.server, THING, Vec3::X * 10.0);
        game.server.fires_mut().ignite(THING).unwrap();
        game.run(1.0);
        assert!(is_lit(&game.client, THING));
        add_crate(&mut game.server, THING, Vec3::X * 35.0);
        if is_doused {
            game.server.fires_mut().douse(THING).unwrap();
        }
        game.run(3.0);
        game.sent
    });
    assert_eq!(sent[0].iter().zip(&sent[1]).position(|(a, b)| a != b), None);
}
