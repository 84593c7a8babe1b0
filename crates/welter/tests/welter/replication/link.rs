//! Loss, jitter, budgets and bad bytes.

use welter::glam::Vec3;
use welter::*;

use super::forgery::{self, receive_forged};
use super::{BAD, CLIENT, GOOD, Match, Quality, THING, add_crate, is_lit};
use crate::last_stand::{LastStand, level, team_of};

fn ring(n: u64, radius: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(n as f32 * std::f32::consts::TAU / 60.0);
    Vec3::new(cos, 0.0, sin) * radius
}

#[test]
fn sixty_ignitions_are_each_heard_once_over_a_bad_link() {
    let ids = Vec::from_iter((0..60).map(|n| Id::from_key(200 + n)));
    let mut game = Match::new(|env| (0..).zip(&ids).for_each(|(n, &id)| add_crate(env, id, ring(n, 70.0))));
    game.quality = BAD;
    game.run(0.5);
    let mut events = Vec::<FireEvent>::new();
    for &id in &ids {
        game.server.fires_mut().ignite(id).unwrap();
        (0..2).for_each(|_| (game.tick(), events.extend(game.server.fires().events())).1);
    }
    game.run(3.0);
    let listed = |events: &[FireEvent]| Vec::from_iter(events.iter().map(|it| (it.id, it.change, it.tick)));
    game.fire_events.sort_by_key(|event| event.id);
    assert_eq!((events.len(), listed(&game.fire_events)), (60, listed(&events)));
}

#[test]
fn a_late_update_neither_sets_the_clock_back_nor_lights_a_doused_fire() {
    let mut game = Match::new(|env| add_crate(env, THING, Vec3::X * 5.0));
    game.server.fires_mut().ignite(THING).unwrap();
    game.run(2.0);
    game.server.fires_mut().douse(THING).unwrap();
    game.run(1.0);
    for update in game.sent.clone() {
        let before = game.client.tick();
        game.replica.receive(&update).unwrap();
        game.tick();
        assert!(game.client.tick() == before + 1 && !is_lit(&game.client, THING));
    }
    assert_eq!(game.fire_events.len(), 2);
}

#[test]
fn a_client_s_clock_and_a_carried_torch_move_smoothly_though_its_ticks_are_too_slow_or_too_fast() {
    for (skipped, extra) in [(0, 0), (50, 0), (0, 50)] {
        let mut game = Match::new(|_| {});
        (game.quality, game.now) = (Quality { loss: 0.05, ..BAD }, 1);
        let mut last = None::<(u64, f32)>;
        for tick in 1..1800_u32 {
            game.server
                .fires_mut()
                .set_source(THING, &Fire::torch(), Vec3::new(-45.0 + 0.05 * tick as f32, 1.5, 9.0))
                .unwrap();
            if tick.is_multiple_of(skipped) {
                game.server.step();
                game.replicator.follow(&game.server).for_each(drop);
            }
            if tick.is_multiple_of(extra) {
                game.replica.step(&mut game.client);
                last = None;
            }
            game.tick();
            let now = game.client.fires().plumes().next().map(|plume| (game.client.tick(), plume.center().x));
            if let Some((last, now)) = last.zip(now).filter(|_| tick > 60) {
                assert!(
                    (0..=2).contains(&(now.0 - last.0)) && (0.0..0.25).contains(&(now.1 - last.1)),
                    "{last:?} to {now:?}"
                );
            }
            last = now;
        }
        assert!(game.server.tick().abs_diff(game.client.tick()) < 12 && game.replica.has_made(THING));
    }
}

#[test]
fn no_update_is_over_the_budget_and_what_is_near_comes_first() {
    let ids = Vec::from_iter((0..120).map(|n| Id::from_key(200 + n)));
    let mut game = Match::new(|env| {
        (0..).zip(&ids).for_each(|(n, &id)| add_crate(env, id, ring(n, if n < 60 { 90.0 } else { 50.0 })));
    });
    ids.iter().for_each(|&id| _ = game.server.fires_mut().ignite(id));
    game.server.step();
    game.server.step();
    game.replicator = Replicator::new(ReplicationSettings::default().with_budget(256)).unwrap();
    game.replicator.set_client(CLIENT, Audience::Spectator).unwrap();
    game.replicator.set_focus(CLIENT, Some(Vec3::ZERO)).unwrap();
    let lit = |game: &Match, ids: &[Id]| ids.iter().filter(|&&id| is_lit(&game.client, id)).count();
    while lit(&game, &ids[60..]) < 40 {
        game.tick();
    }
    assert_eq!(lit(&game, &ids[..60]), 0);
    game.run(5.0);
    assert!(lit(&game, &ids) == 120 && game.sent.iter().all(|update| update.len() <= 256));
}

#[test]
fn a_client_that_was_cut_off_catches_up_and_is_then_sent_next_to_nothing() {
    let mut game = Match::new(|env| add_crate(env, THING, Vec3::X * 5.0));
    game.run(1.0);
    game.quality = Quality { loss: 1.0, ..BAD };
    game.server.fires_mut().ignite(THING).unwrap();
    game.run(15.0);
    game.server.fires_mut().douse(THING).unwrap();
    game.run(15.0);
    assert!(!game.replicator.is_up_to_date(CLIENT));
    game.quality = GOOD;
    game.run(3.0);
    game.assert_near(0.001, |env| env.fires().burn(THING).unwrap().burnt);
    assert!(game.replicator.is_up_to_date(CLIENT) && game.sent.last().unwrap().len() < 12);
}

#[test]
fn a_server_that_goes_back_to_a_snapshot_takes_its_clients_along() {
    let mut game = Match::new(|env| add_crate(env, THING, Vec3::X * 5.0));
    game.run(1.0);
    let snapshot = game.server.clone();
    game.server.fires_mut().ignite(THING).unwrap();
    game.run(5.0);
    (game.server, game.quality) = (snapshot, BAD);
    game.run(1.0);
    assert_eq!(game.client.fires().burn(THING), Ok(Burn::default()));
    assert!(game.client.smokes().is_clear() && game.server.tick().abs_diff(game.client.tick()) < 15);
}

#[test]
fn a_client_that_is_removed_and_added_again_is_told_all_anew() {
    let mut game = Match::new(|env| add_crate(env, THING, Vec3::X * 5.0));
    game.run(5.0);
    assert!(game.replicator.remove_client(CLIENT));
    game.server.fires_mut().ignite(THING).unwrap();
    (0..60).for_each(|_| (game.server.step(), game.replicator.follow(&game.server).for_each(drop)).0);
    game.replicator.set_client(CLIENT, Audience::Team(super::US)).unwrap();
    game.quality = BAD;
    game.run(2.0);
    assert!(is_lit(&game.client, THING) && game.fire_events.is_empty());
}

fn busy_match() -> Match {
    let mut game = Match::new(|env| {
        add_crate(env, THING, Vec3::X * 5.0);
        env.fires_mut()
            .set_patch(Id::from_key(3), &GroundFuel::grass(Region::circle(9.0)), Pose::at(Vec3::X * 9.0))
            .unwrap();
    });
    let server = &mut game.server;
    server.waters_mut().set(Id::from_key(4), &Water::ocean(SeaState::CALM).with_level(-3.0)).unwrap();
    server.fires_mut().set_source(Id::from_key(5), &Fire::torch(), Vec3::ONE).unwrap();
    server.fires_mut().pour(Vec3::new(5.0, 1.0, 1.0), 1.0).unwrap();
    server.blood_mut().set_wound(Id::from_key(6), &Wound::shot(Vec3::new(0.0, 1.0, 3.0), Vec3::Z)).unwrap();
    server
        .lights_mut()
        .set_lamp(Id::from_key(7), &Lamp::default().with_cone(0.5), Pose::at(Vec3::Y * 3.0))
        .unwrap();
    server.winds_mut().set_volume(Id::from_key(8), &WindVolume::updraught(2.0, 5.0, 3.0)).unwrap();
    server.impacts_mut().explode(&Explosion::new(Vec3::new(6.0, 1.0, 0.0), 3.0)).unwrap();
    game.run(7.0);
    game
}

#[test]
fn a_damaged_or_oversized_message_is_refused_and_changes_nothing() {
    let mut game = busy_match();
    let (update, before) = (game.sent[0].clone(), format!("{:?}", game.replica));
    for place in 0..update.len() {
        let mut damaged = update.clone();
        damaged[place] ^= 1 << (place % 8);
        assert_eq!(
            [&damaged[..], &update[..place]].map(|it| game.replica.receive(it)),
            [Err(UpdateError::Damaged); 2]
        );
    }
    assert_eq!(game.replica.receive(&vec![0; 1 << 20]), Err(UpdateError::TooLong(1 << 20)));
    assert_eq!(
        game.replica.receive(&forgery::sealed_update(&update[4..update.len() - 1])),
        Err(UpdateError::Damaged)
    );
    assert_eq!(format!("{:?}", game.replica), before);
    assert_eq!(game.replicator.acknowledge(CLIENT, &[1, 2, 3, 4, 5, 6]), Err(UpdateError::Damaged));
    assert_eq!(
        game.replicator.acknowledge(9, game.replica.acknowledgement()),
        Err(UpdateError::UnknownClient(9))
    );
    assert_eq!(
        Replicator::new(ReplicationSettings::default().with_budget(100)).unwrap_err().field(),
        "budget"
    );
    assert_eq!(game.replicator.set_client(2, Audience::Team(Team(200))).unwrap_err().field(), "team");
}

#[test]
fn a_forged_update_makes_no_panic_and_leaves_a_state_that_can_be_saved() {
    let game = busy_match();
    let mut taken = 0;
    for trial in 0..3000_usize {
        let draw = |what: usize, count: usize| (random([trial, what]) * count as f32) as usize;
        let mut contents = game.sent[draw(0, if trial % 2 == 0 { 4 } else { game.sent.len() })][4..].to_vec();
        for change in 0..3 {
            let place = draw(1 + change, contents.len());
            contents[place] = [draw(5 + change, 256) as u8, 0x7f, 0xff, 0][draw(9 + change, 4)];
        }
        taken += usize::from(receive_forged(&game.sent[..2], &contents));
    }
    assert!(taken > 500, "{taken}");
}

#[test]
fn sixty_four_players_get_400_bytes_an_update_and_a_late_one_64_kilobytes() {
    let (mut world, mut replicator) = (LastStand::new(64), Replicator::default());
    let mut replicas = Vec::from_iter((0..65).map(|_| Replica::default()));
    (0..64).for_each(|n| replicator.set_client(n as u64, Audience::Team(team_of(n))).unwrap());
    let (mut lengths, mut acks, mut late) = (vec![Vec::new(); 65], Vec::new(), level());
    for tick in 0..4200 {
        world.tick();
        if tick == 3600 {
            replicator.set_client(64, Audience::Team(team_of(0))).unwrap();
        }
        for (client, update) in replicator.follow(&world.env) {
            replicas[client as usize].receive(update).unwrap();
            lengths[client as usize].push(update.len());
            acks.push(client);
        }
        acks.drain(..)
            .for_each(|n| replicator.acknowledge(n, replicas[n as usize].acknowledgement()).unwrap());
        if tick >= 3600 {
            replicas[64].step(&mut late);
        }
    }
    let mean = lengths[..64].iter().flat_map(|all| &all[600..1200]).sum::<usize>() / (64 * 600);
    // The late one's team stands at a fire. What it is sent beyond a teammate's updates is what it has missed.
    let [joining, teammate] = [64, 0].map(|n| &lengths[n][lengths[n].len() - 200..]);
    let missed = joining.iter().sum::<usize>() - teammate.iter().sum::<usize>();
    assert!(mean <= 400 && missed <= 64_000, "{mean} and {missed} bytes");
    assert!(joining[199].abs_diff(teammate[199]) < 10, "it has not caught up");
    assert!(late.fires().patches().any(|(_, patch)| patch.scorched_area() > 100.0));
    assert!(late.blood().marks().len() > 100);
}
