//! Files of version 2 from an earlier release, which lack something, and from a later one, which hold something more.

#![expect(non_camel_case_types, reason = "`record!` names each field's type after the field")]

use serde::Serialize;
use welter::glam::Vec3;
use welter::{Couplings, Environment, Id, LoadError, Save, Settings, Subsystem, Water, to_record};

use crate::forgery::sealed;
use crate::old_saves;
use crate::rollback::played;
use crate::saves::loaded;

/// The contents of a file, taken apart as the format's description says.
#[derive(Clone)]
pub struct Sections {
    is_whole: bool,
    pub list: Vec<(String, Vec<u8>)>,
}

impl Sections {
    pub fn of(file: &[u8]) -> Self {
        let (is_whole, mut rest) = postcard::take_from_bytes(old_saves::contents(file)).unwrap();
        let mut list = Vec::new();
        while !rest.is_empty() {
            let section;
            (section, rest) = postcard::take_from_bytes(rest).unwrap();
            list.push(section);
        }
        Self { is_whole, list }
    }

    pub fn to_file(&self) -> Vec<u8> {
        let sections = self.list.iter().flat_map(|section| postcard::to_allocvec(section).unwrap());
        sealed(2, &Vec::from_iter([self.is_whole.into()].into_iter().chain(sections)))
    }

    /// Replaces a section's record, or adds the section.
    pub fn with(mut self, tag: &str, record: Vec<u8>) -> Self {
        match self.list.iter_mut().find(|section| section.0 == tag) {
            Some(section) => section.1 = record,
            None => self.list.push((tag.into(), record)),
        }
        self
    }

    fn without(mut self, tag: &str) -> Self {
        self.list.retain(|section| section.0 != tag);
        self
    }
}

/// The bytes, with the first `old` among them replaced.
pub fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

/// A whole save in which every system is in use.
fn everything() -> Sections {
    let mut all = Sections::of(&old_saves::read("v2/pending.welter"));
    let newer = Sections::of(&Save::new(&played(460).env).to_bytes()).list.split_off(all.list.len());
    all.list.extend(newer);
    all
}

fn refusal(file: &[u8]) -> String {
    Save::from_bytes(file).unwrap_err().to_string()
}

/// A struct with only these fields, as an earlier release might have had it.
macro_rules! record {
    ($($field:ident: $value:expr),*) => {{
        #[derive(Serialize)]
        struct Record<$($field),*> { $($field: $field),* }
        Record { $($field: $value),* }
    }};
}

#[test]
fn a_field_that_a_file_lacks_takes_its_default_at_any_depth_and_the_file_stays_whole() {
    let clock = record!(tick: 7_u64, rate: 30.0_f32, epoch: (0_u64, 0.0));
    let clock =
        record!(clock: clock, ids_given: 0_u64, origin: [0.0; 3], couplings: record!(smoke_hides: false));
    let blend = record!(waves: Vec::<u8>::new(), times: [0.0; 2]);
    let settings = record!(density: 900.0_f32, level: 2.0_f32);
    let water = record!(settings: settings, blend: blend, paused_seconds: 0.0, seconds: 0.0);
    let table = record!(ids: vec![Id::from_key(1)], rows: vec![water], capacity: 4_u64, refused: 0_u64);
    let file = everything()
        .with("clock", to_record(&clock).unwrap())
        .with("water", to_record(&record!(entries: table, changed: false)).unwrap())
        .to_file();

    let (env, mut couplings) = (loaded(&file), Couplings::default());
    couplings.smoke_hides = false;
    assert_eq!((env.tick(), env.couplings()), (7, &couplings));
    assert_eq!(env.waters().get(Id::from_key(1)), Ok(&Water::default().with_level(2.0).with_density(900.0)));
    assert!(Save::from_bytes(&file).unwrap().is_whole());
}

#[test]
fn a_missing_field_with_no_default_is_named() {
    let file = everything().with("water", to_record(&record!(changed: false)).unwrap()).to_file();
    assert_eq!(refusal(&file), "the save is corrupt: `entries` is missing");
}

#[test]
fn a_whole_file_resets_a_system_that_it_lacks_and_a_partial_file_leaves_it() {
    // The running game has the file's origin and tick, so that what stays keeps its checksum.
    let mut running = played(460).env;
    running.load(&Save::of(&loaded(&everything().to_file()), &[]));
    (0..9).for_each(|_| _ = running.new_id());
    let saved = loaded(&everything().to_file());
    let mut empty = Environment::new(Settings::default()).unwrap();
    empty.load(&Save::of(&saved, &[]));

    for ((tag, _), &system) in everything().list.iter().zip(Subsystem::ALL).skip(1) {
        for is_whole in [true, false] {
            let save =
                Save::from_bytes(&Sections { is_whole, ..everything().without(tag) }.to_file()).unwrap();
            assert_eq!((save.is_whole(), save.systems().contains(&system)), (is_whole, is_whole), "{tag}");
            let mut env = running.clone();
            env.load(&save);

            let sum = |env: &Environment| env.checksums().of(system);
            assert_eq!(sum(&env) == sum(&running), !is_whole, "{tag}");
            let used = |env: &Environment| env.pools().map(|pool| pool.used);
            let mut expected = saved.clone();
            expected.load(&Save::of(if is_whole { &empty } else { &running }, &[system]));
            assert_eq!(used(&env), used(&expected), "{tag}");
            // Only a whole save takes the count of ids back.
            assert_eq!(env.new_id() == saved.clone().new_id(), is_whole, "{tag}");
        }
    }
}

#[test]
fn a_system_that_is_reset_works_at_the_file_s_origin() {
    let mut reset = loaded(&everything().without("water").to_file());
    let mut emptied = loaded(&everything().to_file());
    emptied.waters_mut().retain(|_| false);
    assert_ne!(reset.origin().as_vec3(), Vec3::ZERO);
    let [reset, emptied] = [&mut reset, &mut emptied].map(|env| {
        env.waters_mut().set(Id::from_key(0), &Water::ocean(welter::SeaState::ROUGH)).unwrap();
        env.waters().sample(Vec3::NEG_Y * 9.0).unwrap().unwrap().height
    });
    assert_eq!(reset, emptied);
}

#[test]
fn being_whole_is_recorded_and_not_counted() {
    let all_sections = Sections { is_whole: false, ..everything() };
    assert!(!Save::from_bytes(&all_sections.to_file()).unwrap().is_whole());
    let env = Environment::default();
    for (save, is_whole) in [(Save::new(&env), true), (Save::of(&env, &Subsystem::ALL[..9]), false)] {
        assert_eq!(Sections::of(&save.to_bytes()).is_whole, is_whole);
    }
}

#[test]
fn what_only_a_later_release_knows_is_refused_by_name() {
    let file = everything().to_file();
    let renamed = |old: &str, new: &str| {
        sealed(2, &replaced(old_saves::contents(&file), old.as_bytes(), new.as_bytes()))
    };
    for (file, what) in [
        (everything().with("lava", vec![0, 0]).to_file(), "system `lava`"),
        (everything().with("two\nlines", vec![0, 0]).to_file(), "system `two\\nlines`"),
        (renamed("smoke_hides", "lava_lights"), "field `lava_lights`"),
        (renamed("walled_in", "is_flying"), "field `is_flying`"),
        (renamed("Steam", "Frost"), "variant `Frost`"),
    ] {
        assert!(matches!(Save::from_bytes(&file), Err(LoadError::Unknown { .. })));
        assert_eq!(refusal(&file), format!("the save holds the {what}, which this release does not know"));
    }
}

#[test]
fn the_clock_comes_first_and_no_section_comes_twice() {
    assert_eq!(
        refusal(&everything().without("clock").to_file()),
        "the save is corrupt: its contents cannot be decoded"
    );
    for repeated in [0, 4] {
        let mut sections = everything();
        sections.list.push(sections.list[repeated].clone());
        assert_eq!(refusal(&sections.to_file()), "the save is corrupt: it holds a system twice");
    }
    let mut shuffled = everything();
    shuffled.list[1..].reverse();
    assert_eq!(loaded(&shuffled.to_file()).checksums(), loaded(&everything().to_file()).checksums());
}

#[test]
fn a_save_is_within_a_tenth_of_its_size_in_version_1() {
    let old = old_saves::read("version-1.welter");
    let new = Save::from_bytes(&old).unwrap().to_bytes();
    assert!(new.len() < old.len() + old.len() / 10, "{} {}", new.len(), old.len());
}
