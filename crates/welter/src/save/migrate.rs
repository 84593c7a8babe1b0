//! Turns the contents of version 1 into those of version 2.
//!
//! The result is what the first release of version 2 would have written. Later releases read that as they read any older
//! file of version 2, so a change to game state never touches this file.

use serde::Serialize;

use super::error::LoadError;
use super::sections::SectionWriter;
use super::v1;

pub(super) fn from_v1(contents: &[u8]) -> Result<Vec<u8>, LoadError> {
    let v1::Contents { clock, water, buoyancy, solids, wind, fire, smoke, blood, sight, zone } =
        v1::Contents::decode(contents).ok_or(LoadError::UNDECODABLE)?;
    macro_rules! sections {
        ($($system:ident),*) => {{
            // Version 1 did not record whether a save was whole. It was if it held all nine of that version's systems.
            let mut sections = SectionWriter::new($($system.is_some())&&*);
            sections.add("clock", |writer| clock.serialize(writer));
            $(if let Some(record) = $system {
                sections.add(stringify!($system), |writer| record.serialize(writer));
            })*
            sections.0
        }};
    }
    Ok(sections!(water, buoyancy, solids, wind, fire, smoke, blood, sight, zone))
}

#[cfg(test)]
mod tests {
    use super::super::header;

    /// The tests of older files of version 2 therefore speak for version 1 too, and the reverse.
    #[test]
    fn each_file_of_version_1_migrates_to_its_twin_of_version_2() {
        for name in ["stepped", "pending", "partial", "clock"] {
            let [old, new] = ["v1", "v2"].map(|folder| {
                let path = format!("{}/tests/saves/{folder}/{name}.welter", env!("CARGO_MANIFEST_DIR"));
                header::read(std::fs::File::open(path).unwrap()).unwrap()
            });
            assert_eq!((old.version, new.version), (1, 2));
            assert!(super::from_v1(&old.contents).unwrap() == new.contents, "{name}");
        }
    }
}
