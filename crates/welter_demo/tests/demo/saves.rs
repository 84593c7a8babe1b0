//! `--save` and `--load`, each run in a process of its own.

use bevy::prelude::*;
use serde_json::Value;

use crate::float::{BARGE, glb};
use crate::{Scratch, numbers};

/// The reports of a run that is saved and loaded on its way, and of one that is not.
fn both(scratch: &Scratch, scene: &str, saved_at: u32) -> [Value; 2] {
    let run = |options: String| scratch.report(format!("{scene} --no-render {options}").split(' '));
    let saved = run(format!("--ticks {saved_at} --save game.welter"));
    assert_eq!(
        run("--ticks 0 --load game.welter".into())["checksum"],
        saved["checksum"],
        "{scene} at {saved_at}"
    );
    let reports = [run("--ticks 300 --load game.welter".into()), run(format!("--ticks {}", saved_at + 300))];
    assert_eq!(reports[0]["tick"], saved_at + 300);
    reports
}

#[test]
fn a_scene_with_no_contacts_runs_on_from_a_save_to_the_same_bits() {
    let scratch = Scratch::new();
    std::fs::write(scratch.0.join("barge.glb"), glb(&BARGE, "")).unwrap();
    let dungeon = [0, 100, 640, 700, 1000, 1250].map(|tick| ("dungeon", tick));
    let others = [
        ("house", 100),
        ("house", 1500),
        ("wildfire", 100),
        ("wildfire", 500),
        ("float --model barge.glb --density 500", 100),
    ];
    let senses = [("manor", 150), ("manor", 900), ("skirmish", 800), ("skirmish", 1500), ("skirmish", 3300)];
    for (scene, tick) in dungeon.into_iter().chain(others).chain(senses) {
        let [loaded, whole] = both(&scratch, scene, tick);
        assert_eq!(
            (&loaded["checksums"], &loaded["checksum"]),
            (&whole["checksums"], &whole["checksum"]),
            "{scene} at {tick}"
        );
    }
}

#[test]
fn a_lone_rapier_body_runs_on_from_a_save_to_the_same_bits() {
    let scratch = Scratch::new();
    std::fs::write(scratch.0.join("barge.glb"), glb(&BARGE, "")).unwrap();
    let [loaded, whole] = both(&scratch, "float --model barge.glb --density 500 --physics rapier", 100);
    assert_eq!((&loaded["physics"], &loaded["checksum"]), (&"rapier".into(), &whole["checksum"]));
}

/// Jolt keeps a body's centre of mass, and gives and takes only its origin, which rounds.
#[test]
fn a_jolt_body_whose_origin_is_off_its_centre_runs_on_within_a_tenth_of_a_millimetre() {
    let scratch = Scratch::new();
    std::fs::write(scratch.0.join("barge.glb"), glb(&BARGE, "")).unwrap();
    let [loaded, whole] = both(&scratch, "float --model barge.glb --density 500 --physics jolt", 100)
        .map(|report| Vec3::from(numbers(&report["bodies"][0]["position"])));
    assert!(loaded.distance(whole) < 1.0e-4, "{loaded} {whole}");
}

#[test]
fn where_bodies_touch_only_they_part_from_the_uninterrupted_run() {
    for scene in ["crates", "coast", "stress"]
        .into_iter()
        .flat_map(|it| ["avian", "jolt", "rapier"].map(|engine| format!("{it} --physics {engine}")))
    {
        let [loaded, whole] = both(&Scratch::new(), &scene, 100);
        // These two hold the bodies' poses.
        let is_apart = |system: &str| ["buoyancy", "solids"].contains(&system);
        for (system, checksum) in whole["checksums"].as_object().unwrap().iter().filter(|it| !is_apart(it.0))
        {
            assert_eq!(&loaded["checksums"][system], checksum, "{system} of {scene}");
        }
        let place = |body: &Value| Vec3::from(numbers(&body["position"]));
        let [loaded, whole] = [&loaded, &whole].map(|report| report["bodies"].as_array().unwrap());
        let mut gaps: Vec<_> = loaded.iter().zip(whole).map(|(a, b)| place(a).distance(place(b))).collect();
        gaps.sort_by(f32::total_cmp);
        println!("{scene}: median {} m, worst {} m", gaps[gaps.len() / 2], gaps[gaps.len() - 1]);
        assert!(gaps[gaps.len() / 2] < 0.01, "{scene}: {gaps:?}");
    }
}

#[test]
fn the_harbour_is_won_from_a_save_at_any_point() {
    let scratch = Scratch::new();
    for tick in [100, 700, 1000, 1400] {
        let [loaded, whole] = both(&scratch, "harbour", tick);
        for system in ["fire", "smoke", "blood"] {
            assert_eq!(loaded["checksums"][system], whole["checksums"][system], "{system} at {tick}");
        }
        assert_eq!(
            scratch.report("--no-render --load game.welter --ticks 2300".split(' '))["game"]["outcome"],
            "won"
        );
    }
}

#[test]
fn a_loaded_game_looks_like_the_saved_one_in_its_first_picture() {
    for (scene, ticks) in [("dungeon --fog memory", 700), ("wildfire", 600), ("coast", 100)] {
        let scratch = Scratch::new();
        let [saved, loaded] =
            [format!("--ticks {ticks} --save game.welter"), "--ticks 0 --load game.welter".into()].map(
                |options| {
                    scratch.report(
                        format!(
                            "{scene} {options} --tier performance --size 192x108 --fps 20 --capture it.png"
                        )
                        .split(' '),
                    );
                    let bytes = std::fs::read(scratch.0.join("it.png")).unwrap();
                    let kind = bevy::image::ImageType::Extension("png");
                    crate::stage::colors(
                        &Image::from_buffer(&bytes, kind, default(), true, default(), default()).unwrap(),
                    )
                },
            );
        let unlike = saved.iter().zip(&loaded).filter(|(a, b)| a.distance(**b) > 0.15).count();
        assert!(unlike < saved.len() / 40, "{scene}: {unlike}");
    }
}

#[test]
fn a_bad_save_gets_one_line_and_no_file_is_touched() {
    let scratch = Scratch::new();
    scratch.report("wildfire --no-render --ticks 50 --save good".split(' '));
    let good = std::fs::read(scratch.0.join("good")).unwrap();
    let changed = |at: usize| [&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat();
    let bare = welter::Save::new(&default()).to_bytes();
    for (scene, bytes, cause) in [
        ("wildfire", Vec::new(), "empty"),
        ("wildfire", good[..good.len() / 2].to_vec(), "cut short"),
        ("wildfire", changed(900), "corrupt"),
        ("wildfire", changed(8), "version 3"),
        ("wildfire", bare, "the demo did not save it"),
        ("dungeon", good.clone(), "`wildfire`"),
    ] {
        std::fs::write(scratch.0.join("bad"), bytes).unwrap();
        let output = scratch.run([scene, "--no-render", "--load", "bad", "--save", "good"]);
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && log.lines().count() == 1 && log.contains(cause), "{log}");
        assert!(std::fs::read(scratch.0.join("good")).unwrap() == good);
    }
}
