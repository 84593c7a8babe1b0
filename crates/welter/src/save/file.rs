//! A save, and its way to and from bytes and files.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use super::contents::Contents;
use super::error::LoadError;
use super::version::VERSION;
use super::{header, migrate};
use crate::base::Tick;
use crate::environment::{Environment, Subsystem};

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
#[doc(alias("savegame", "checkpoint", "persistence", "serialization"))]
pub struct Save {
    contents: Contents,
    extra: Vec<u8>,
}

impl Save {
    /// The version of the format that this release writes. It reads every one up to this.
    pub const VERSION: u32 = VERSION;

    /// Makes a save of all game state.
    pub fn new(env: &Environment) -> Self {
        Self::of(env, Subsystem::ALL)
    }

    /// The clock and some systems, as for a client that only draws them.
    #[doc(alias("partial", "replicate"))]
    pub fn of(env: &Environment, systems: &[Subsystem]) -> Self {
        let held =
            Subsystem::ALL.iter().filter(|&system| *system == Subsystem::Clock || systems.contains(system));
        let systems: Vec<_> = held.copied().collect();
        let is_whole = systems == Subsystem::ALL;
        Self { contents: Contents { state: env.clone(), systems, is_whole }, extra: Vec::new() }
    }

    /// Adds bytes of the game's own, which are stored and checked with the rest. [`to_record`](crate::to_record)
    /// makes bytes that a later version of the game can read.
    #[doc(alias("user_data", "metadata"))]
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
        self.contents.state.tick()
    }

    /// The systems that loading it replaces.
    pub fn systems(&self) -> &[Subsystem] {
        &self.contents.systems
    }

    /// Whether it was taken of all game state. A whole save of an earlier release stays whole: it holds the systems that
    /// were added since as empty, with their default settings.
    #[doc(alias("complete", "full"))]
    pub fn is_whole(&self) -> bool {
        self.contents.is_whole
    }

    /// Encodes the save.
    #[doc(alias = "serialize")]
    pub fn to_bytes(&self) -> Vec<u8> {
        header::write(&self.contents.encode(), &self.extra)
    }

    /// Decodes and checks a save of this release or any earlier one.
    #[doc(alias = "deserialize")]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::read(bytes)
    }

    /// Reads and checks a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::read(File::open(path)?)
    }

    fn read(source: impl io::Read) -> Result<Self, LoadError> {
        let header::Body { version, contents, extra } = header::read(source)?;
        let contents = match version {
            1 => migrate::from_v1(&contents)?,
            _ => contents,
        };
        Ok(Self { contents: Contents::decode(&contents)?, extra })
    }

    /// Writes a file. Whatever happens meanwhile, the path then has either the old file or all of the new one.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        // If the path is a symbolic link, its target is replaced and the link stays.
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
}

impl Environment {
    /// Takes a save's tick, its origin and the systems that it holds. The other systems stay, and go on from that tick.
    /// A [whole](Save::is_whole) save replaces every system.
    #[doc(alias("restore", "load_game"))]
    pub fn load(&mut self, save: &Save) {
        let Contents { state, systems, is_whole } = &save.contents;
        self.copy_systems(state, systems, *is_whole);
    }
}
