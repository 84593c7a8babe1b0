use welter::glam::Vec3;
use welter::{
    Actor, Checksum, Environment, Exploration, Fire, GridSettings, Id, LoadError, Pose, Save, Settings,
    Shape, Sight, Solid, SolidShape, Subsystem, Team,
};

use crate::counting::LARGEST;
use crate::forgery::{HEADER, sealed, try_contents};
use crate::rollback::played;
use crate::save_growth::{Sections, replaced};
use crate::{draw, old_saves, pinned};

const VERSION_1: &[u8] = include_bytes!("../saves/version-1.welter");

pub fn loaded(bytes: &[u8]) -> Environment {
    let mut env = Environment::default();
    env.load(&Save::from_bytes(bytes).unwrap());
    env
}

fn pick(trial: usize, what: u32, count: usize) -> usize {
    ((0.5 + 0.5 * draw(trial, what)) * count as f32) as usize % count
}

#[test]
fn a_game_loaded_at_any_tick_runs_on_as_the_one_that_was_saved() {
    let mut world = played(0);
    for ticks in [0, 1, 99, 7, 110, 35, 50, 51, 50, 30, 70] {
        (0..ticks).for_each(|_| pinned::play(&mut world));
        // These wait for the next step.
        let mut first = world.clone();
        pinned::move_actors(&mut first.env, 7);
        first.env.fires_mut().ignite_at(Vec3::new(9.0, 1.0, -9.0), 2.0).unwrap();
        first.env.blood_mut().pour(Vec3::Y * 9.0, 0.3, 0.0).unwrap();

        let (bytes, mut second) = (Save::new(&first.env).to_bytes(), first.clone());
        second.env = loaded(&bytes);
        assert!(Save::new(&second.env).to_bytes() == bytes);
        for tick in 0..300 {
            let differences: Vec<_> = first.env.checksums().differences(&second.env.checksums()).collect();
            assert_eq!(differences, [], "{tick} ticks after {}", world.env.tick() - pinned::START);
            [&mut first, &mut second].into_iter().for_each(pinned::play);
        }
        let seen = |env: &Environment| {
            let pools: Vec<_> =
                env.blood().marks().iter().map(|mark| (mark.pool, env.blood().center_of(mark))).collect();
            (env.perception().grid(Team(0)).unwrap().cells().collect::<Vec<_>>(), pools)
        };
        assert!(seen(&first.env) == seen(&second.env));
    }
}

/// The numbers were read from the game that wrote the file.
fn summary(env: &Environment) -> String {
    let grid = || env.perception().grid(Team(0)).unwrap().cells();
    let count = |state| grid().filter(|&cell| cell == state).count();
    let pools: Vec<_> =
        env.blood().marks().iter().map(|mark| (env.blood().center_of(mark), mark.pool.radius)).collect();
    let near = Vec3::new(-8.0, 2.0, 4.0) - env.origin().as_vec3();
    // The pools that are newer than the file are empty.
    let used = env.pools().into_iter().filter(|pool| pool.used > 0);
    let used = used.map(|pool| format!("{} {}", pool.setting, pool.used)).collect::<Vec<_>>().join("\n");
    format!(
        "tick {}\norigin {}\n{used}\nparked {}\nplumes {}\nexplored {}\nvisible {}\nscorched {}\npools {}\nheat {:.2}\nsmoke {:.3}\nwind {:.2}\nwater {:.3}\n",
        env.tick(),
        env.origin(),
        env.zone().parked().count(),
        env.blood().plumes().len(),
        count(Exploration::Explored),
        count(Exploration::Visible),
        env.fires().patch(Id::from_key(301)).unwrap().scorched_cells(),
        Checksum::of(&pools[..]),
        env.heat(near).unwrap(),
        env.smoke(near + Vec3::X * 8.0).unwrap(),
        env.winds().at(near).unwrap(),
        env.waters().sample(Vec3::ZERO).unwrap().unwrap().height,
    )
}

#[test]
fn the_file_of_version_1_loads_whole() {
    let mut env = loaded(VERSION_1);
    assert_eq!(summary(&env), include_str!("../saves/version-1.txt"));
    assert_eq!(Save::from_bytes(VERSION_1).unwrap().extra(), b"the game's own");
    (0..60).for_each(|_| env.step());
    assert!(env.fires().plumes().count() > 10);
}

#[test]
fn each_kind_of_bad_file_is_named() {
    let refusal = |bytes: &[u8]| Save::from_bytes(bytes).unwrap_err().to_string();
    let (empty, length) = (Save::new(&Environment::default()).to_bytes(), VERSION_1.len());
    assert_eq!(empty, sealed(2, &empty[HEADER..]));
    assert_eq!(refusal(b""), "the save is empty");
    assert_eq!(refusal(b"{\"scene\": 1}"), "it is not a Welter save");
    assert_eq!(
        refusal(&VERSION_1[..500]),
        format!("the save is cut short: it has 500 of its {length} bytes")
    );
    assert_eq!(
        refusal(&sealed(3, &empty[HEADER..])),
        "the save has format version 3, and this release reads up to version 2"
    );
    assert_eq!(refusal(&[VERSION_1, b"\n"].concat()), "the save is corrupt: more follows its end");
    for (version, file) in [(1, old_saves::read("v1/clock.welter")), (2, old_saves::read("v2/clock.welter"))]
    {
        let contents = old_saves::contents(&file);
        let undecodable = "the save is corrupt: its contents cannot be decoded";
        let with_rate =
            |rate: f32| sealed(version, &replaced(contents, &50.0_f32.to_le_bytes(), &rate.to_le_bytes()));
        assert_eq!(refusal(&sealed(version, b"garbage")), undecodable);
        assert_eq!(refusal(&sealed(version, &[contents, b"\x01"].concat())), undecodable);
        assert_eq!(
            refusal(&with_rate(5.0)),
            "the save is corrupt: `tick_rate` is 5, but must be from 20 to 240"
        );
        assert_eq!(refusal(&with_rate(f32::NAN)), undecodable);
    }
    assert!(matches!(Save::open("no such file"), Err(LoadError::Io(_))));
}

#[test]
fn every_cut_and_every_changed_bit_is_refused() {
    for trial in 0..2000 {
        let at = if trial < 200 { trial } else { pick(trial, 0, VERSION_1.len()) };
        assert!(
            matches!(Save::from_bytes(&VERSION_1[..at]), Err(LoadError::Truncated { .. } | LoadError::Empty)),
            "{at}"
        );
        let mut bytes = VERSION_1.to_vec();
        bytes[at] ^= 1 << pick(trial, 1, 8);
        assert!(Save::from_bytes(&bytes).is_err(), "{at}");
    }
}

#[test]
fn forged_contents_are_refused_or_can_be_played() {
    let (today, small) = (Save::new(&played(450).env).to_bytes(), old_saves::read("v2/pending.welter"));
    for (version, file) in [(2, &today), (2, &small), (1, &old_saves::read("v1/pending.welter"))] {
        let accepted = (0..1500).filter(|&trial| {
            let mut bytes = old_saves::contents(file).to_vec();
            let at = pick(trial, 0, bytes.len() - 9);
            match trial % 4 {
                0 => bytes[at] ^= 1 << pick(trial, 1, 8),
                1 => bytes[at] = pick(trial, 1, 256) as u8,
                2 => bytes[at..at + 4]
                    .copy_from_slice(&[f32::INFINITY, -1.0e30, 0.0][pick(trial, 1, 3)].to_le_bytes()),
                _ => _ = bytes.remove(at),
            }
            try_contents(version, &bytes)
        });
        let accepted = accepted.count();
        assert!((100..1400).contains(&accepted), "version {version}: {accepted}");
    }
}

#[test]
fn a_forged_length_takes_no_memory() {
    let mut env = Environment::default();
    let (id, shape) = (env.new_id(), SolidShape::new(&Shape::sphere(1.0)).unwrap());
    env.solids_mut().set(id, &Solid::new(&shape, Pose::IDENTITY)).unwrap();
    let (whole, old) = (Save::new(&env).to_bytes(), old_saves::read("v1/partial.welter"));
    let with_huge_lengths = |bytes: &[u8]| -> Vec<Vec<u8>> {
        let huge = [[0xff, 0xff, 0xff, 0x07], [0xff, 0xff, 0xff, 0x7f]];
        (0..bytes.len())
            .flat_map(|at| huge.map(|length| [&bytes[..at], &length, &bytes[at + 1..]].concat()))
            .collect()
    };
    let mut files: Vec<_> =
        [12, 20].map(|at| [&whole[..at], &(1_u64 << 40).to_le_bytes(), &whole[at + 8..]].concat()).into();
    for (version, file) in [(2, &whole), (1, &old)] {
        files.extend(with_huge_lengths(old_saves::contents(file)).iter().map(|bytes| sealed(version, bytes)));
    }
    // A length within a record is reached only if its section's own length is right.
    let sections = Sections::of(&whole);
    for (tag, record) in &sections.list {
        files.extend(
            with_huge_lengths(record).into_iter().map(|forged| sections.clone().with(tag, forged).to_file()),
        );
    }
    for bytes in files {
        LARGEST.set(0);
        Save::from_bytes(&bytes).ok();
        assert!((1..100_000).contains(&LARGEST.get()), "{}", LARGEST.get());
    }
}

#[test]
fn the_largest_capacities_reserve_little_and_grids_have_a_limit_together() {
    let mut env =
        Environment::new(Settings::default().with_max_droplets(1 << 20).with_max_marks(1 << 20)).unwrap();
    env.blood_mut().pour(Vec3::Y, 0.3, 0.0).unwrap();
    let bytes = Save::new(&env).to_bytes();
    LARGEST.set(0);
    loaded(&bytes).step();
    assert!((1..4_000_000).contains(&LARGEST.get()), "{}", LARGEST.get());

    let widest = GridSettings::new(Vec3::ZERO, Vec3::splat(4096.0), 1.0);
    let taken = [0, 1, 2].map(|team| env.perception_mut().set_grid(Team(team), Some(&widest)).is_ok());
    assert_eq!(taken, [true, true, false]);
}

#[test]
fn the_smoke_of_a_candle_and_of_a_burning_town_loads() {
    for (radius, height) in [(0.005, 0.02), (90.0, 50.0)] {
        let (mut env, mut fire) = (Environment::default(), Fire::campfire());
        (fire.radius, fire.flame.height) = (radius, height);
        env.fires_mut().set_source(Id::from_key(0), &fire, Vec3::ZERO).unwrap();
        (0..120).for_each(|_| env.step());
        assert!(!env.smokes().puffs().is_empty());
        assert_eq!(loaded(&Save::new(&env).to_bytes()).checksum(), env.checksum());
    }
}

#[test]
fn a_client_s_own_grid_follows_the_solids_that_it_is_sent() {
    let (mut server, mut client) = (Environment::default(), Environment::default());
    let wall = SolidShape::new(&Shape::cuboid(1.0, 6.0, 40.0)).unwrap();
    server.solids_mut().set(Id::from_key(0), &Solid::new(&wall, Pose::at(Vec3::X * 3.0))).unwrap();
    let viewer = Actor::new(Pose::IDENTITY).with_team(Team(0)).with_sight(Sight::new(9.0));
    client.perception_mut().set(Id::from_key(1), &viewer).unwrap();
    let grid = GridSettings::new(Vec3::new(-9.0, 0.0, -9.0), Vec3::splat(18.0), 0.5);
    client.perception_mut().set_grid(Team(0), Some(&grid)).unwrap();
    for expected in [Exploration::Unexplored, Exploration::Visible] {
        server.step();
        client.load(&Save::of(&server, &[Subsystem::Solids]));
        client.step();
        assert_eq!(client.perception().grid(Team(0)).unwrap().at(Vec3::X * 6.0), expected);
        server.solids_mut().remove(Id::from_key(0)).ok();
    }
}

#[test]
fn a_shape_is_stored_once_however_many_have_it() {
    let heights: Vec<f32> = (0..4900).map(|n| draw(n, 0)).collect();
    let field = welter::HeightField::new(&heights, 70, welter::glam::Vec2::splat(50.0)).unwrap();
    let shape = SolidShape::new(&Shape::mesh(field.vertices(), field.triangles())).unwrap();
    let [one, hundred] = [1, 100].map(|count| {
        let mut env = Environment::default();
        (0..count).for_each(|n| {
            env.solids_mut().set(Id::from_key(n), &Solid::new(&shape, Pose::IDENTITY)).unwrap()
        });
        env.step();
        Save::new(&env).to_bytes().len()
    });
    assert!(one > 100_000 && hundred < one + 6000, "{one} {hundred}");
}

#[test]
fn a_write_replaces_the_file_whole_and_one_that_fails_leaves_nothing() {
    let folder = std::env::temp_dir().join(format!("welter-saves-{}", std::process::id()));
    std::fs::create_dir_all(folder.join("taken/inside")).unwrap();
    let (path, old) = (folder.join("game.welter"), folder.join("old"));
    std::fs::write(&path, b"old").unwrap();
    std::fs::hard_link(&path, &old).unwrap();
    let save = Save::new(&played(5).env);
    save.write(&path).unwrap();
    assert_eq!(
        (Save::open(&path).unwrap().tick(), std::fs::read(&old).unwrap()),
        (save.tick(), b"old".to_vec())
    );
    assert!(save.write(folder.join("taken")).is_err());
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 3);
    std::fs::remove_dir_all(folder).unwrap();
}
