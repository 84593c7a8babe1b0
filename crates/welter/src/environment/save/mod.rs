//! Game state, whole or in part, on its way to a file or to another machine. `docs/saves.md` has the format.

mod contents;
mod frame;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

pub use self::frame::LoadError;
use super::{Environment, Subsystem};
use crate::base::{OriginShift, Tick};

/// Game state that has been taken for storing or sending, or read and found sound.
///
/// ```
/// # use welter::{Environment, Save, Smoke, glam::Vec3};
/// let mut env = Environment::default();
/// let chimney = env.new_id();
/// env.smokes_mut().set_source(chimney, &Smoke::chimney(), Vec3::ZERO)?;
/// (0..100).for_each(|_| env.step());
/// let bytes = Save::new(&env).with_extra(b"the game's own".to_vec()).to_bytes();
///
/// let (mut later, save) = (Environment::default(), Save::from_bytes(&bytes)?);
/// later.load(&save);
/// assert_eq!((later.checksum(), save.extra()), (env.checksum(), &b"the game's own"[..]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Save {
    /// The systems that it does not hold count for nothing.
    state: Environment,
    systems: Vec<Subsystem>,
    extra: Vec<u8>,
}

impl Save {
    /// The version of the format that this release writes. It reads every one up to this.
    pub const VERSION: u32 = 1;

    /// All game state.
    pub fn new(env: &Environment) -> Self {
        Self::of(env, Subsystem::ALL)
    }

    /// The clock and some systems, as for a client that only draws them.
    pub fn of(env: &Environment, systems: &[Subsystem]) -> Self {
        let held =
            Subsystem::ALL.iter().filter(|&system| *system == Subsystem::Clock || systems.contains(system));
        Self { state: env.clone(), systems: held.copied().collect(), extra: Vec::new() }
    }

    /// Adds bytes of the game's own, which are stored and checked with the rest.
    #[must_use]
    pub fn with_extra(self, extra: Vec<u8>) -> Self {
        Self { extra, ..self }
    }

    /// The game's own bytes.
    pub fn extra(&self) -> &[u8] {
        &self.extra
    }

    /// The tick that it was taken at.
    pub fn tick(&self) -> Tick {
        self.state.tick()
    }

    /// What it holds.
    pub fn systems(&self) -> &[Subsystem] {
        &self.systems
    }

    /// Encodes it.
    pub fn to_bytes(&self) -> Vec<u8> {
        frame::wrap(&contents::encode(self), &self.extra)
    }

    /// Decodes and checks one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::read(bytes)
    }

    /// Reads and checks a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::read(File::open(path)?)
    }

    fn read(source: impl io::Read) -> Result<Self, LoadError> {
        let (state, extra) = frame::unwrap(source)?;
        contents::decode(&state).map(|save| save.with_extra(extra))
    }

    /// Writes a file. Whatever happens meanwhile, the path then has either the old file or all of the new one.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        // A link's target is what gets replaced.
        let path = path.as_ref().canonicalize().unwrap_or_else(|_| path.as_ref().into());
        let mut draft = path.clone().into_os_string();
        static DRAFTS: AtomicU32 = AtomicU32::new(0);
        draft.push(format!(".{}-{}.part", std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed)));
        let mut file = File::create(&draft)?;
        let written = file.write_all(&self.to_bytes()).and_then(|()| file.sync_all());
        drop(file);
        written
            .and_then(|()| std::fs::rename(&draft, &path))
            .inspect_err(|_| _ = std::fs::remove_file(&draft))
    }

    fn holds(&self, system: Subsystem) -> bool {
        self.systems.contains(&system)
    }
}

impl Environment {
    /// Takes a save's tick, its origin and the systems that it holds. The other systems stay, and go on from that tick.
    pub fn load(&mut self, save: &Save) {
        let (from, simd) = (&save.state, self.simd);
        if from.origin != self.origin {
            self.move_origin(from.origin, OriginShift((from.origin - self.origin).as_vec3()));
        }
        let is_whole = save.systems.len() == Subsystem::ALL.len();
        self.ids_given = if is_whole { from.ids_given } else { from.ids_given.max(self.ids_given) };
        (self.clock, self.couplings) = (from.clock, from.couplings);
        self.waters.advance_to(self.clock.seconds());
        self.fires.advance_to(self.clock);
        self.blood.advance_to(self.clock.seconds());
        self.perception.advance_to(self.clock.seconds());

        let are_surveyed = self.solids.changes().is_empty() && from.solids.changes().is_empty();
        let keeps_solids = !save.holds(Subsystem::Solids)
            || (self.solids.checksum() == from.solids.checksum() && are_surveyed);
        if save.holds(Subsystem::Sight) {
            let old = std::mem::replace(&mut self.perception, from.perception.clone());
            self.perception.share_heightfields(Some(&old).filter(|_| keeps_solids));
        } else if !keeps_solids {
            self.perception.invalidate_heightfields();
        }
        for system in &save.systems {
            match system {
                Subsystem::Clock | Subsystem::Sight => {}
                Subsystem::Water => self.waters.clone_from(&from.waters),
                Subsystem::Buoyancy => self.buoyancy.clone_from(&from.buoyancy),
                Subsystem::Solids => self.solids.clone_from(&from.solids),
                Subsystem::Wind => self.winds.clone_from(&from.winds),
                Subsystem::Fire => self.fires.clone_from(&from.fires),
                Subsystem::Smoke => self.smokes.clone_from(&from.smokes),
                Subsystem::Blood => self.blood.clone_from(&from.blood),
                Subsystem::Zone => self.zone.clone_from(&from.zone),
            }
        }
        self.waters.set_simd(simd);
    }
}
