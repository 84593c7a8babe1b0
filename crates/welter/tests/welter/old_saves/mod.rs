//! Every release must load the files that earlier ones wrote.
//!
//! The first release wrote those in `saves/v1/`, and the text beside each was read from the game that it saved. The files
//! and their `.facts.txt` never change. A `.run-on.txt` changes only with the simulation, and for a stated reason.

mod coverage;
mod facts;
// It compiles here, outside its crate, only because it imports no live type.
#[path = "../../../src/save/v1/mod.rs"]
mod v1;

use welter::Save;

use crate::forgery::HEADER;
use crate::saves::loaded;

/// The whole world just after a step; the same with calls waiting for the next step and a shifted origin; its wind and
/// fire alone; and its clock alone.
const NAMES: [&str; 4] = ["stepped", "pending", "partial", "clock"];

fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/saves/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read_text(path: &str) -> String {
    String::from_utf8(read(path)).unwrap()
}

/// The bytes between the header and the game's own.
fn contents(file: &[u8]) -> &[u8] {
    &file[HEADER..][..u64::from_le_bytes(file[12..20].try_into().unwrap()) as usize]
}

fn files() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    NAMES.into_iter().map(|name| (name, read(&format!("v1/{name}.welter"))))
}

#[test]
fn old_files_hold_what_their_games_held() {
    for (name, file) in files() {
        let found = facts::facts(&Save::from_bytes(&file).unwrap(), &loaded(&file));
        assert_eq!(found, read_text(&format!("v1/{name}.facts.txt")), "{name}");
    }
}

#[test]
fn old_files_run_on_as_their_games_did() {
    for (name, file) in files() {
        assert_eq!(facts::run_on(&loaded(&file)), read_text(&format!("v1/{name}.run-on.txt")), "{name}");
    }
}

#[test]
fn the_files_of_version_1_hold_every_variant_and_every_option_both_ways() {
    let mut coverage = coverage::Coverage::default();
    for (index, name) in NAMES.into_iter().enumerate() {
        let file = read(&format!("v1/{name}.welter"));
        assert!(v1::Contents::decode(contents(&file)).is_some());
        coverage.add::<v1::Contents>(contents(&file));
        // One file is not enough, which shows that a gap is found.
        assert!(index > 0 || coverage.missing().contains(&"FireChange Ignited"));
    }
    assert_eq!(coverage.missing(), [""; 0]);
    for choice in ["FireOrder DouseAt", "Form Hull", "PuffKind Steam", "Viewpoint.smoke_epoch Some"] {
        assert!(coverage.made().any(|made| made == choice), "{choice}");
    }
}
