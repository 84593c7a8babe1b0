//! One-shot events: explosions, and shots that strike the water.
//!
//! A call only lists one. The next step carries it out among the solids as they then are, and reports what came of it.

mod explosion;
pub(crate) mod facts;
mod splash;
mod system;

use glam::Vec3;

pub use explosion::{Explosion, ExplosionHit, Fireball};
pub(crate) use splash::Shot;
pub use splash::Splash;

use crate::base::{Result, Scratch, clone_in_place};
use crate::geometry::Crowds;

/// Explosions and splashes.
///
/// ```
/// # use welter::{Actor, Environment, Explosion, Pose, glam::Vec3};
/// let mut env = Environment::default();
/// let guard = env.new_id();
/// env.perception_mut().set(guard, &Actor::new(Pose::at(Vec3::X * 3.0)))?;
/// env.impacts_mut().explode(&Explosion::new(Vec3::Y, 6.0))?;
/// env.step();
/// let hit = env.impacts().hits()[0];
/// assert!(hit.target == guard && (hit.strength - 0.25).abs() < 0.01);
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Impacts {
    pub(crate) pending: Vec<Explosion>,
    pub(crate) shots: Vec<Shot>,
    fireballs: Vec<Fireball>,
    pub(crate) explosions: Vec<Explosion>,
    pub(crate) hits: Vec<ExplosionHit>,
    pub(crate) splashes: Vec<Splash>,
    crowds: Scratch<Crowds>,
}

clone_in_place!(Impacts { pending, shots, fireballs, explosions, hits, splashes, crowds });

impl Impacts {
    /// The most fireballs and scorches at once. One more ends the oldest of the region that has most.
    pub const MAX_FIREBALLS: usize = 64;

    /// Sets off an explosion in the next step. In the air it gives a fireball, heat, a push of air, smoke, scorch and noise. In or
    /// near water it throws up a column of spray.
    pub fn explode(&mut self, explosion: &Explosion) -> Result<()> {
        explosion.check().map(|()| self.pending.push(*explosion))
    }

    /// Has something of `mass` kg fly straight on from a point in the next step, and splash where it meets a water. Give it a
    /// gun's muzzle, or the point at which a bullet has been found to hit. A solid in the way stops it.
    #[doc(alias("bullet", "hitscan"))]
    pub fn splash(&mut self, position: Vec3, velocity: Vec3, mass: f32) -> Result<()> {
        let shot = Shot { position, velocity, mass };
        shot.check().map(|()| self.shots.push(shot))
    }

    /// The explosions of the last step, in the order of the calls.
    pub fn explosions(&self) -> &[Explosion] {
        &self.explosions
    }

    /// What those reached, by explosion and then in id order. Each target comes once for each.
    pub fn hits(&self) -> &[ExplosionHit] {
        &self.hits
    }

    /// The splashes of the last step's shots and explosions.
    pub fn splashes(&self) -> &[Splash] {
        &self.splashes
    }

    /// The explosions whose flames or scorch are still there, the oldest first.
    pub fn fireballs(&self) -> &[Fireball] {
        &self.fireballs
    }

    /// Takes away the scorches and the flames of all explosions, as when a level ends.
    pub fn clear_fireballs(&mut self) {
        self.fireballs.clear();
    }

    /// Whether the next step has an explosion or a shot to carry out.
    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty() || !self.shots.is_empty()
    }

    /// The fireballs that still burn.
    #[inline]
    pub(crate) fn burning(&self) -> impl Iterator<Item = &Fireball> {
        self.fireballs.iter().rev().take_while(|fireball| fireball.age < Fireball::SECONDS)
    }

    pub(crate) fn add_fireball(&mut self, explosion: Explosion) {
        self.fireballs.push(Fireball { explosion, age: 0.0 });
        if self.fireballs.len() > Self::MAX_FIREBALLS {
            self.crowds.drop_oldest(&mut self.fireballs, Self::MAX_FIREBALLS, |it| it.explosion.position);
        }
    }

    /// Forgets the last step's reports, and ages the fireballs.
    pub(crate) fn begin_step(&mut self, seconds: f32) {
        self.explosions.clear();
        self.hits.clear();
        self.splashes.clear();
        self.fireballs.retain_mut(|fireball| {
            fireball.age += seconds;
            fireball.age < Fireball::SCORCH_SECONDS
        });
    }
}
