//! Every release of the demo must load the files that the first one wrote.
//!
//! Each file in `saves/v1/` is named after its scene, its engine and its tick. Its `.json` has the pools' counts and a part
//! of the report, from the run that saved it. Neither ever changes.
//! `run-on.txt` has the checksum 300 ticks after each is loaded, and changes only with the simulation.

// It compiles here, outside its crate, only because it imports no live type.
#[path = "../../src/saves/v1.rs"]
mod v1;

use serde_json::Value;

use crate::Scratch;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/saves/v1");

/// Each file's name, and the checksum that its game runs on to.
fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../saves/v1/run-on.txt").lines().map(|line| line.split_once(' ').unwrap())
}

fn path(name: &str) -> String {
    format!("{FOLDER}/{name}.welter")
}

/// Loads `file` into the scene that `name` gives, and then does what `options` say.
fn load(scratch: &Scratch, name: &str, file: &str, options: &str) -> Value {
    let [scene, engine, _] = name.split('-').collect::<Vec<_>>().try_into().unwrap();
    scratch.report(
        [scene, "--physics", engine, "--no-render", "--load", file].into_iter().chain(options.split(' ')),
    )
}

/// A later report may have more fields than an earlier one.
fn assert_holds(found: &Value, pinned: &Value, place: &str) {
    match pinned {
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(key, value)| assert_holds(&found[key], value, &format!("{place}.{key}")));
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{place}");
            (0..items.len()).for_each(|n| assert_holds(&found[n], &items[n], &format!("{place}[{n}]")));
        }
        _ => assert_eq!(found, pinned, "{place}"),
    }
}

#[test]
fn old_files_hold_what_their_games_held_even_once_they_are_saved_again() {
    for (name, _) in files() {
        let save = welter::Save::open(path(name)).unwrap();
        let (_, rest) = postcard::take_from_bytes::<v1::Extra>(save.extra()).unwrap();
        assert!(save.is_whole() && rest.is_empty(), "{name}");

        let pinned: Value =
            serde_json::from_slice(&std::fs::read(format!("{FOLDER}/{name}.json")).unwrap()).unwrap();
        let mut env = welter::Environment::default();
        env.load(&save);
        assert_holds(
            &env.pools().iter().map(|pool| (pool.setting, pool.used)).collect(),
            &pinned["pools"],
            name,
        );

        let scratch = Scratch::new();
        assert_holds(&load(&scratch, name, &path(name), "--ticks 0 --save again"), &pinned["report"], name);
        assert_holds(&load(&scratch, name, "again", "--ticks 0"), &pinned["report"], name);
    }
}

#[test]
fn old_files_run_on_to_their_pinned_checksums() {
    for (name, checksum) in files() {
        assert_eq!(load(&Scratch::new(), name, &path(name), "--ticks 300")["checksum"], checksum, "{name}");
    }
}

#[test]
fn the_harbour_is_won_from_an_old_file() {
    let names: Vec<_> = files().map(|(name, _)| name).filter(|name| name.starts_with("harbour")).collect();
    assert!(!names.is_empty());
    for name in names {
        assert_eq!(
            load(&Scratch::new(), name, &path(name), "--ticks 1500")["game"]["outcome"],
            "won",
            "{name}"
        );
    }
}
