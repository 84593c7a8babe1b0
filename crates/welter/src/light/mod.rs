//! The light that the game's rules count: that of the whole world, and lamps.
//!
//! Nothing is done in a step. A query adds up the lights in range of a point, and casts a ray to each.

pub(crate) mod facts;
mod settings;
mod sum;
mod system;

use std::f32::consts::PI;

use glam::Vec3;

pub use settings::{Lamp, Lighting};
pub use sum::Illumination;
pub(crate) use sum::{Emitter, LightSum};

use crate::base::{Error, Id, Result, clone_in_place};
use crate::geometry::{Bounds, SpatialIndex};
use crate::math::Pose;

/// A beam fades out over this share of its half angle.
const PENUMBRA: f32 = 0.2;

/// The lamps, and the light of the whole world. Ask [`Environment::light`](crate::Environment::light) how lit a point is.
///
/// ```
/// # use welter::{Environment, Lamp, Lighting, Pose, glam::Vec3};
/// let mut env = Environment::default();
/// let lantern = env.new_id();
/// env.lights_mut().set_lighting(Some(&Lighting::DARK))?;
/// env.lights_mut().set_lamp(lantern, &Lamp::new(300.0), Pose::at(Vec3::Y * 2.0))?;
/// assert!(env.light(Vec3::Y)?.level == 1.0 && env.light(Vec3::X * 30.0)?.level == 0.0);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("illumination", "stealth", "shadow"))]
#[derive(Debug)]
pub struct Lights {
    lighting: Option<Lighting>,
    lamps: SpatialIndex<(Lamp, Pose)>,
}

clone_in_place!(Lights { lighting, lamps });

fn bounds_of((lamp, pose): &(Lamp, Pose)) -> Bounds {
    Bounds::around(pose.position, Vec3::splat(lamp.range))
}

impl Lights {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { lighting: None, lamps: SpatialIndex::new("max_lamps", capacity) }
    }

    /// The light of the whole world. While it is `None`, as it is at first, darkness hides nobody.
    pub fn lighting(&self) -> Option<&Lighting> {
        self.lighting.as_ref()
    }

    /// Sets the [`lighting`](Self::lighting).
    pub fn set_lighting(&mut self, lighting: Option<&Lighting>) -> Result<()> {
        lighting.map_or(Ok(()), Lighting::check).map(|()| self.lighting = lighting.copied())
    }

    /// Adds a lamp, or moves or changes the one with this id. A solid with the same id does not shade it.
    pub fn set_lamp(&mut self, id: Id, lamp: &Lamp, pose: Pose) -> Result<()> {
        let placed = (*lamp, pose);
        if self.lamps.get(id) == Some(&placed) {
            return Ok(());
        }
        lamp.check().and(pose.check())?;
        self.lamps.set(id, placed, bounds_of(&placed)).map(drop)
    }

    /// A lamp as it was set.
    pub fn lamp(&self, id: Id) -> Result<(Lamp, Pose)> {
        self.lamps.get(id).copied().ok_or(unknown(id))
    }

    /// Removes a lamp.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.lamps.remove(id).map(drop).ok_or(unknown(id))
    }

    /// Removes every lamp for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.lamps.retain(keep);
    }

    /// How many lamps there are, lit or not.
    pub fn lamp_count(&self) -> usize {
        self.lamps.len()
    }

    /// Adds the lamps to the light at a point.
    pub(crate) fn add_lamps(&self, sum: &mut LightSum<impl Fn(Vec3, Vec3) -> f32>) {
        self.lamps.any(&Bounds::around(sum.point, Vec3::ZERO), |slot, &(lamp, pose)| {
            let beam = lamp.cone.map_or(1.0, |half| {
                let cosine = (sum.point - pose.position)
                    .try_normalize()
                    .map_or(1.0, |way| way.dot(-pose.basis().z_axis));
                ((half - libm::acosf(cosine.clamp(-1.0, 1.0))) / (PENUMBRA * half + 1.0e-6)).clamp(0.0, 1.0)
            });
            let candela = f32::from(lamp.is_on) * beam * lamp.lumens / (4.0 * PI);
            sum.add(&Emitter {
                id: self.lamps.id_at(slot),
                position: pose.position,
                candela,
                range: lamp.range,
            });
            false
        });
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "lamp", id }
}
