//! The game state that a save holds, to and from its sections.

use serde::Deserialize;

use super::error::LoadError;
use super::record::{Floats, Reader};
use super::sections::{SectionReader, SectionWriter};
use crate::environment::{Environment, SavedClock, Subsystem};

#[derive(Clone, Debug)]
pub(super) struct Contents {
    /// The game state. Only the systems that are listed in `systems` count as saved.
    pub state: Environment,
    /// The saved systems, in the order of [`Subsystem::ALL`]. If the contents are whole, every system is listed.
    pub systems: Vec<Subsystem>,
    pub is_whole: bool,
}

impl Contents {
    pub fn encode(&self) -> Vec<u8> {
        let mut sections = SectionWriter::new(self.is_whole);
        for &system in &self.systems {
            sections.add(system.tag(), |writer| self.state.serialize_system(system, writer));
        }
        sections.0
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, LoadError> {
        let mut sections = SectionReader::new(bytes)?;
        // The clock's section comes first, because the other systems are made for its tick and origin.
        let clock = sections.next_section()?.filter(|&(tag, _)| tag == Subsystem::Clock.tag());
        let (_, record) = clock.ok_or(LoadError::UNDECODABLE)?;
        let clock = Reader::read(record, Floats::GameState, |reader| SavedClock::deserialize(reader))?;
        let (mut state, mut systems) = (clock.into_empty_world()?, vec![Subsystem::Clock]);

        while let Some((tag, record)) = sections.next_section()? {
            let system = Subsystem::ALL.iter().copied().find(|system| system.tag() == tag);
            let system = system.ok_or_else(|| LoadError::unknown("system", tag))?;
            if systems.contains(&system) {
                return Err(LoadError::Corrupt("it holds a system twice"));
            }
            Reader::read(record, Floats::GameState, |reader| state.deserialize_system(system, reader))??;
            systems.push(system);
        }
        // A system that a whole save lacks did not exist when it was written. It is held as empty, so a load resets it.
        if sections.is_whole {
            systems = Subsystem::ALL.to_vec();
        }
        systems.sort_unstable();
        Ok(Self { state, systems, is_whole: sections.is_whole })
    }
}
