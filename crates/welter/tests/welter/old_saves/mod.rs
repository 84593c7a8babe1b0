//! Every release must load the files that earlier ones wrote.
//!
//! The first release wrote those in `saves/v1/`, and the text beside each was read from the game that it saved. The files
//! and their `.facts.txt` never change. A `.run-on.txt` changes only with the simulation, and for a stated reason.
//! `saves/v2/` has the same games as the first release of version 2 wrote them. It also has a file of the newer shapes.

mod coverage;
mod facts;
mod shapes;
// It compiles here, outside its crate, only because it imports no live type.
#[path = "../../../src/save/v1/mod.rs"]
mod v1;

use welter::{Droplet, Hole, Save, Water, from_ron};

use crate::forgery::HEADER;
use crate::rollback::played;
use crate::saves::loaded;

/// The whole world just after a step; the same with calls waiting for the next step and a shifted origin; its wind and
/// fire alone; and its clock alone.
const NAMES: [&str; 4] = ["stepped", "pending", "partial", "clock"];

pub fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/saves/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read_text(path: &str) -> String {
    String::from_utf8(read(path)).unwrap()
}

/// The bytes between the header and the game's own.
pub fn contents(file: &[u8]) -> &[u8] {
    &file[HEADER..][..u64::from_le_bytes(file[12..20].try_into().unwrap()) as usize]
}

fn files() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    NAMES
        .into_iter()
        .flat_map(|name| ["v1", "v2"].map(|folder| (name, read(&format!("{folder}/{name}.welter")))))
}

#[test]
fn old_files_hold_what_their_games_held() {
    for (name, file) in files() {
        let found = facts::facts(&Save::from_bytes(&file).unwrap(), &loaded(&file));
        assert_eq!(found, read_text(&format!("v1/{name}.facts.txt")), "{name}");
    }
}

#[test]
fn old_files_run_on_to_their_pinned_checksums() {
    for (name, file) in files() {
        assert_eq!(facts::run_on(&loaded(&file)), read_text(&format!("v1/{name}.run-on.txt")), "{name}");
    }
}

/// The running game uses every system, including any that is newer than the files.
#[test]
fn a_whole_old_file_leaves_nothing_of_the_running_game() {
    let mut running = played(460).env;
    (0..9).for_each(|_| _ = running.new_id());
    for (name, file) in files().chain([("the large one", read("version-1.welter"))]) {
        let (save, mut env) = (Save::from_bytes(&file).unwrap(), running.clone());
        env.load(&save);
        let is_whole = !["partial", "clock"].contains(&name);
        assert_eq!(save.is_whole(), is_whole, "{name}");
        assert_eq!(env.checksums() == loaded(&file).checksums(), is_whole, "{name}");
        assert_eq!(Save::from_bytes(&save.to_bytes()).unwrap().is_whole(), is_whole, "{name}");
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

#[test]
fn text_with_the_names_of_the_first_release_still_reads() {
    let water: Water =
        from_ron("Water(depth_map: Soundings(depths: [1, 2, 3, 4], columns: 2, size: (8, 6)))").unwrap();
    assert_eq!(water.depth_map.unwrap().size().to_array(), [8.0, 6.0]);
    let hole: Hole = from_ron("(position: (1, 2, 3), widest: 2, age: 0, seconds: 3)").unwrap();
    assert_eq!(hole.position.y, 2.0);
    let droplet = "(start: (0, 1, 0), velocity: (0, 0, 0), diameter: 0.5, launched: 0, seed: 1, drag: 1, \
        position: (0, 1, 0), body: None, staleness: 0, is_spray: true)";
    assert_eq!(from_ron::<Droplet>(droplet).unwrap().diameter, 0.5);
}
