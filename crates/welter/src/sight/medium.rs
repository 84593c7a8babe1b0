//! What sight needs to know about smoke, water, rain, fire and light. The environment supplies it, so that sight imports none of them.

use std::any::Any;
use std::fmt::Debug;

use glam::Vec3;

use super::actor_state::ActorState;
use super::pair::Target;
use super::{Actor, Alliances};
use crate::base::Id;
use crate::geometry::{Haze, SolidFilter, Solids};

pub(crate) trait Medium: Sync {
    /// The share of light that gets from one point to another.
    fn transmittance(&self, from: Vec3, to: Vec3) -> f32;

    /// As [`transmittance`](Self::transmittance), but faster, since it only has to be on the right side of what is enough to see by.
    fn sight_through(&self, from: Vec3, to: Vec3) -> f32;

    /// The same for a grid's cell. From the air that shows a water's surface, so the water hides nothing of it.
    fn sight_of_ground(&self, eye: Vec3, point: Vec3) -> f32;

    /// Whether [`transmittance`](Self::transmittance) could be under 1 for a line that is no longer than `range`.
    fn may_dim(&self, from: Vec3, range: f32) -> bool;

    /// Whether the air alone could hide something within `range` of an eye.
    fn may_obscure(&self, eye: Vec3, range: f32) -> bool;

    /// Shortens level rays, evenly spread around an eye, to where nothing more can be seen.
    fn clip_rays(&self, eye: Vec3, hits: &mut [f32]);

    /// Adds the air to the haze around an eye.
    fn add_haze(&self, haze: &mut Haze);

    /// Gives the factor on the range from which a target is seen. It is over 1 for an actor that is on fire, and under 1 for one in
    /// the dark.
    fn range_factor(&self, id: Id, actor: &Actor) -> f32;

    /// The air, unless nothing dims it anywhere.
    fn air(&self) -> Option<&dyn CopyAir>;
}

/// The part of a [`Medium`] that can be copied, to answer questions between steps.
pub(crate) trait Air: CopyAir + Any + Debug + Send + Sync {
    /// As [`Medium::sight_through`].
    fn sight_among(&self, solids: &Solids, from: Vec3, to: Vec3) -> f32;
}

/// What an [`Air`] can be copied from.
pub(crate) trait CopyAir {
    /// Puts a copy in `place`, in the memory of the one that is there.
    fn copy_to(&self, place: &mut Option<Box<dyn Air>>);
}

/// All that a search reads, apart from the actors.
pub(super) struct Scene<'a, M> {
    pub solids: &'a Solids,
    pub filter: SolidFilter,
    pub medium: &'a M,
    pub alliances: &'a Alliances,
}

impl<M: Medium> Scene<'_, M> {
    #[inline]
    pub fn target(&self, id: Id, state: &ActorState) -> Target {
        Target::new(id, state, self.medium.range_factor(id, &state.actor), (self.solids, self.alliances))
    }
}

/// The solids and the air as they were at the last step. They are kept only while some place is busy.
#[derive(Debug, Default)]
pub(super) struct Surroundings {
    pub solids: Option<Solids>,
    air: Option<Box<dyn Air>>,
    has_air: bool,
}

impl Surroundings {
    pub fn keep(&mut self, solids: &Solids, air: Option<&dyn CopyAir>) {
        match &mut self.solids {
            Some(own) => own.clone_from(solids),
            None => self.solids = Some(solids.clone()),
        }
        air.into_iter().for_each(|air| air.copy_to(&mut self.air));
        self.has_air = air.is_some();
    }

    pub fn air(&self) -> Option<&dyn Air> {
        self.air.as_deref().filter(|_| self.has_air)
    }
}

impl Clone for Surroundings {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        match &source.solids {
            Some(solids) => self.keep(solids, source.air().map(|air| air as &dyn CopyAir)),
            None => *self = Self::default(),
        }
    }
}
