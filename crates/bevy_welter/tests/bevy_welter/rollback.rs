#[path = "../../examples/two_players/game.rs"]
mod game;

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ggrs::ggrs::UdpNonBlockingSocket;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{ConfirmedFrameCount, LocalInputs, LocalPlayers, RollbackFrameCount};
use bevy_welter::ggrs::Snapshots;
use bevy_welter::prelude::*;
use bevy_welter::welter::{Checksum, Checksums, random};
use game::{Config, KNIFE, Player, TORCH, Torch};

const FRAMES: u64 = 900;

#[derive(Resource, Default)]
struct Record {
    /// As last run.
    checksums: BTreeMap<u64, Checksums>,
    replays: u32,
    mismatches: u32,
    /// Splashes, ignitions, fires put out, stains, changes of sight and plumes, in ticks that were no replay.
    seen: [usize; 6],
}

fn record(welter: Welter, mut record: ResMut<Record>) {
    let env = welter.environment();
    record.checksums.insert(env.tick(), env.checksums());
    record.replays += u32::from(welter.is_replaying());
    let fires = |change| env.fires().events().iter().filter(|event| event.change == change).count();
    let now = [
        env.buoyancy().events().len(),
        fires(bevy_welter::welter::FireChange::Ignited),
        fires(bevy_welter::welter::FireChange::Extinguished),
        env.blood().stains().len(),
        env.perception().events().len(),
        env.blood().plumes().len(),
    ];
    if !welter.is_replaying() {
        record.seen.iter_mut().zip(now).for_each(|(sum, count)| *sum += count);
    }
}

fn mash_keys(mut commands: Commands, local: Res<LocalPlayers>, frame: Res<RollbackFrameCount>) {
    let keys = |&player: &usize| {
        let draw =
            |period: u32, count: f32| (random((player, [frame.0 as u32 / period, period])) * count) as u8;
        (
            player,
            [0, 1, 2, 4, 8, 5, 10][usize::from(draw(23, 7.0))] | [0, TORCH, KNIFE][usize::from(draw(7, 3.0))],
        )
    };
    commands.insert_resource(LocalInputs::<Config>(local.0.iter().map(keys).collect()));
}

fn app(session: Session<Config>) -> App {
    crate::log::start();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, game::plugin))
        .insert_resource(session)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)))
        .init_resource::<Record>()
        .add_systems(ReadInputs, mash_keys)
        .add_systems(GgrsSchedule, record.after(WelterSystems::Publish))
        .add_observer(|_: On<SyncTestMismatch>, mut record: ResMut<Record>| record.mismatches += 1);
    app
}

fn builder() -> SessionBuilder<Config> {
    SessionBuilder::new().with_input_delay(1)
}

fn sync_test(distance: usize, extend: impl FnOnce(&mut App)) -> App {
    let builder = builder().with_check_distance(distance);
    let mut app = app(Session::SyncTest(builder.start_synctest_session().unwrap()));
    extend(&mut app);
    (0..FRAMES + 3).for_each(|_| app.update());
    app
}

#[test]
fn a_sync_test_finds_no_mismatch_and_ends_as_a_game_with_no_rollback_does() {
    let [plain, rolled] = [0, 7].map(|distance| sync_test(distance, |_| {}));
    let [plain, record] = [&plain, &rolled].map(|app| app.world().resource::<Record>());
    assert_eq!((record.mismatches, plain.replays), (0, 0));
    assert!(
        record.replays > 6000 && record.seen.iter().all(|&count| count >= 3),
        "{} {:?}",
        record.replays,
        record.seen
    );
    assert_eq!((record.checksums[&FRAMES], record.seen), (plain.checksums[&FRAMES], plain.seen));

    let (snapshots, frame) =
        (rolled.world().resource::<Snapshots>(), rolled.world().resource::<RollbackFrameCount>().0);
    assert_eq!(snapshots.checksums(frame - 3), Some(record.checksums[&(frame as u64 - 3)]));
    assert_eq!((0..frame).filter_map(|frame| snapshots.checksums(frame)).count().max(10), 10);
}

#[test]
fn a_sync_test_catches_state_that_is_not_rolled_back() {
    let cheat = |mut wind: ResMut<Wind>, mut runs: Local<f32>| {
        *runs += 0.001;
        wind.velocity.z = *runs;
    };
    let app = sync_test(3, |app| _ = app.add_systems(GgrsSchedule, cheat.after(record)));
    assert!(app.world().resource::<Record>().mismatches > 0);
}

#[test]
fn a_second_match_goes_as_a_first_does_unless_a_save_was_loaded_for_it() {
    let first = sync_test(2, |_| {});
    for is_loaded in [false, true] {
        let mut app = sync_test(2, |_| {});
        let world = app.world_mut();
        world.remove_resource::<Session<Config>>();
        let ended_at = world.resource::<WelterState>().tick();
        // The level stays, and the game puts its own things back.
        let moving =
            Vec::from_iter(world.query_filtered::<Entity, Or<(With<Player>, With<Torch>)>>().iter(world));
        moving.into_iter().for_each(|entity| _ = world.despawn(entity));
        if is_loaded {
            world.load_state(Save::new(world.resource::<WelterState>()));
        }
        (0..3).for_each(|_| app.update());
        assert_eq!(app.world().resource::<WelterState>().tick(), if is_loaded { ended_at } else { 0 });
        if is_loaded {
            continue;
        }

        app.world_mut().run_system_cached(game::spawn_players).unwrap();
        let session = builder().with_check_distance(2).start_synctest_session().unwrap();
        app.insert_resource(Session::SyncTest(session)).insert_resource(Record::default());
        (0..FRAMES + 3).for_each(|_| app.update());
        let [first, second] = [&first, &app].map(|app| app.world().resource::<Record>());
        assert_eq!((second.mismatches, history(second)), (0, history(first)));
        assert!(second.seen.iter().all(|&count| count >= 3), "{:?}", second.seen);
    }
}

/// Each of the two processes is this test again.
#[test]
fn two_processes_over_loopback_end_with_equal_checksums() {
    if let Ok(role) = std::env::var("WELTER_PEER") {
        let [own, port, other] =
            role.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<u16>>().try_into().unwrap();
        return play_peer(own.into(), port, other);
    }
    let sockets = [0; 2].map(|_| std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    let ports = sockets.map(|socket| socket.local_addr().unwrap().port());
    let peers = [0, 1].map(|own| {
        Command::new(std::env::current_exe().unwrap())
            .args(["rollback::two_processes", "--nocapture"])
            .env("WELTER_PEER", format!("{own} {} {}", ports[own], ports[1 - own]))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    });
    let [first, second] = peers.map(|peer| {
        let output = String::from_utf8(peer.wait_with_output().unwrap().stdout).unwrap();
        let line = output.split_once("ended: ").expect(&output).1.lines().next().unwrap();
        let (replays, checksum) = line.split_once(' ').unwrap();
        (replays.parse::<u32>().unwrap(), checksum.to_owned())
    });
    assert!(first.0 + second.0 > 20, "hardly anything was mispredicted: {first:?} {second:?}");
    assert_eq!(first.1, second.1);
    let alone = sync_test(0, |_| {});
    assert_eq!(first.1, history(alone.world().resource()).to_string());
}

fn history(record: &Record) -> Checksum {
    Checksum::of(&record.checksums.range(..=FRAMES).map(|(_, all)| all.total()).collect::<Vec<_>>()[..])
}

fn play_peer(own: usize, port: u16, other: u16) {
    let builder = builder().with_disconnect_timeout(Duration::from_secs(60));
    let builder = builder.add_player(PlayerType::Local, own).unwrap();
    let builder = builder.add_player(PlayerType::Remote(([127, 0, 0, 1], other).into()), 1 - own).unwrap();
    let session = builder.start_p2p_session(UdpNonBlockingSocket::bind_to_port(port).unwrap()).unwrap();
    let (mut app, start) = (app(Session::P2P(session)), Instant::now());
    // It plays on past the end, so that the other's last frames are confirmed too.
    let mut ended = None;
    while ended.is_none_or(|ended: Instant| ended.elapsed() < Duration::from_secs(2)) {
        app.update();
        std::thread::sleep(Duration::from_millis(1));
        assert!(start.elapsed() < Duration::from_secs(180));
        if app.world().resource::<ConfirmedFrameCount>().0 > FRAMES as i32 + 10 {
            ended.get_or_insert_with(Instant::now);
        }
    }
    let record = app.world().resource::<Record>();
    println!("ended: {} {}", record.replays, history(record));
}
