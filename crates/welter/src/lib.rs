//! Water, wind, rain, fire, smoke, blood and senses that a game's rules can read. They are deterministic, and need
//! no engine and no GPU.
//!
//! All game state is one [`Environment`], which moves in whole ticks. Units are SI: every position and
//! size is in metres, every time in seconds and every angle in radians. Y is up.
//! `bevy_welter` draws it and floats Bevy's bodies; `welter_jolt` floats those of a Jolt world.
//!
//! ```
//! use welter::{BodyMotion, Displacement, WaterDrag, Environment, Pose, SeaState, Shape, Water};
//! use welter::glam::{Vec2, Vec3};
//!
//! let mut env = Environment::default();
//! let (ocean, swimmer) = (env.new_id(), env.new_id());
//! env.waters_mut().set(ocean, &Water::ocean(SeaState::MODERATE))?;
//! env.buoyancy_mut().set(swimmer, &Displacement::new(&Shape::capsule(0.3, 1.2))?, WaterDrag::DEFAULT)?;
//!
//! // Each tick: say where things are, step, and read the answers.
//! let height = env.waters().surface(ocean)?.height(Vec2::new(4.0, 2.0))?;
//! let pose = Pose::at(Vec3::new(4.0, height, 2.0));
//! env.buoyancy_mut().report(swimmer, &BodyMotion::sensor(pose))?;
//! env.step();
//! assert!(env.buoyancy().in_water(swimmer)?.is_some_and(|state| state.depth > 0.8));
//! # Ok::<(), welter::Error>(())
//! ```
//!
//! # Where to look
//!
//! | To | Start at |
//! |---|---|
//! | Make oceans, lakes and rivers, and ask for the height of the waves | [`Water`], [`Waters`], [`Surface`] |
//! | Float bodies and boats, or learn when something enters the water | [`Buoyancy`], [`Displacement`], [`Hull`] |
//! | Give Welter the level's walls, and cast rays against them | [`Solids`], [`Shape`], [`HeightField`], [`Voxels`] |
//! | Blow on smoke, flames and sails | [`Winds`], [`Environment::shelter`] |
//! | Light fires, let them spread, and ask how hot a point is | [`Fires`], [`Environment::heat`] |
//! | Make smoke that hides what is behind it | [`Smokes`], [`Environment::transmittance`] |
//! | Make it rain | [`Weather`], [`Environment::rain_at`] |
//! | Set off an explosion, or shoot into water | [`Impacts`] |
//! | Learn what a character suffers from heat, smoke and water | [`Exposures`] |
//! | Spill blood, and follow its trail | [`Blood`], [`Environment::scent`] |
//! | Find out who sees whom, and keep a fog of war | [`Perception`], [`TeamGrid`], [`Fan`] |
//! | Hide in the dark, make a noise, and raise a guard's suspicion | [`Lights`], [`Sounds`], [`Suspicions`] |
//! | Stop simulating what is far from every player | [`Zone`] |
//! | Run a server that tells each client only what its team perceives | [`Replicator`], [`Replica`] |
//! | Save, rewind, or find a desync | [`Save`], [`Environment`], [`Checksums`] |
//!
//! # Bad input
//!
//! A value that makes no sense gets an [`Error`] that names its field, and the call changes nothing.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod awareness;
mod base;
mod blood;
mod budget;
mod environment;
mod exposure;
mod fact;
mod fire;
mod geometry;
mod impact;
mod light;
mod math;
mod rain;
mod replication;
mod save;
mod sight;
mod smoke;
mod sound;
mod system;
mod water;
mod wind;

pub use glam;

pub use awareness::{AlertEvent, Alertness, Awareness, Cue, Glimpse, Suspicion, Suspicions};
pub use base::{
    Clock, Error, Id, MAX_DISTANCE, PoolUse, Result, RonError, TICK_RATES, Threads, Tick, from_ron,
};
pub use blood::{
    Blood, BloodContact, BloodPlume, BloodSettings, Droplet, Mark, Plot, Pool, PoolRules, Scent, Stain,
    Wound, WoundKind,
};
pub use budget::{FrameTime, Governor, GovernorSettings, GpuMemory, Limits, Tier};
pub use environment::{Checksums, Couplings, Environment, History, Settings, Subsystem, Visits};
pub use exposure::{Exposure, ExposureChange, ExposureEvent, Exposures};
pub use fire::{
    Burn, Fire, FireChange, FireEvent, FireOrder, FirePart, FirePlume, FireShape, Fires, Flame, Flammable,
    FuelMask, GroundFuel, Patch, Puddle, Scorch, ScorchTile,
};
#[cfg(feature = "test-support")]
#[doc(hidden)]
pub use geometry::tests_near_origin;
pub use geometry::{
    BodyMotion, HeightCell, HeightField, Leaf, MassProperties, Region, Shape, Solid, SolidEntry, SolidFilter,
    SolidHit, SolidShape, Solids, Stops, Voxels, Zone, ZoneVolume,
};
pub use impact::{Explosion, ExplosionHit, Fireball, Impacts, Splash};
pub use light::{Illumination, Lamp, Lighting, Lights};
pub use math::{Checksum, Hashable, Pose, SimdLevel, random};
pub use rain::{Rain, Weather};
pub use replication::{Audience, Replica, ReplicationSettings, Replicator, UpdateError};
pub use save::{LoadError, Save, from_record, to_record};
pub use sight::{
    Actor, Alliances, Exploration, Fan, FogGrid, FogStyle, GridSettings, Look, Memory, Perception, Scan,
    Sight, SightChange, SightEvent, Team, TeamGrid, Teams, Unseen,
};
pub use smoke::{Hole, Puff, PuffKind, Smoke, SmokeLayer, Smokes};
pub use sound::{Hearing, HearingEvent, Noise, NoiseKind, Sounds};
pub use water::{
    Boat, Buoyancy, Compartment, CompartmentKind, DepthBaker, DepthMap, Displacement, Extent, Flooding, Hull,
    InWater, Opening, OpeningKind, Pump, Push, RiverPoint, RiverSection, SeaState, Submerged, Surface,
    SurfaceSample, Wake, WakeNode, Water, WaterChange, WaterDrag, WaterEvent, WaterHit, WaterSample, Waters,
    Wave, WaveUniform,
};
pub use wind::{Sail, Shelter, Wind, WindLoad, WindUniform, WindVolume, Windage, Winds};
