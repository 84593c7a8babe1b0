//! Finds the solids that belong to an actor.

use glam::{Mat3, Vec3};

use super::Solids;
use super::solid::Listing;
use crate::base::Id;

/// A box in any orientation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OrientedBox {
    pub center: Vec3,
    /// The box's unit axes, as columns.
    pub basis: Mat3,
    pub half: Vec3,
}

impl OrientedBox {
    /// Gives the point in the box that is nearest to another.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.center
            + self.basis * self.basis.mul_transpose_vec3(point - self.center).clamp(-self.half, self.half)
    }

    /// Gives how far the box reaches from its middle along a unit direction.
    pub fn reach(&self, direction: Vec3) -> f32 {
        self.basis.mul_transpose_vec3(direction).abs().dot(self.half)
    }

    /// Gives the distance along a ray at which it has come between all three pairs of the box's faces.
    pub fn entry(&self, from: Vec3, direction: Vec3) -> f32 {
        let [start, rate] = [from - self.center, direction].map(|it| self.basis.mul_transpose_vec3(it));
        let crossing = |axis: usize| (-self.half[axis].copysign(rate[axis]) - start[axis]) / rate[axis];
        (0..3).filter(|&axis| rate[axis].abs() > 1.0e-3).map(crossing).fold(0.0, f32::max)
    }
}

impl Solids {
    /// Keeps the caches true when a solid comes, changes or goes.
    pub(super) fn list(&mut self, id: Id, old: Option<Listing>, new: Option<Listing>) {
        let [old, new] = [old, new].map(Option::unwrap_or_default);
        self.dimmers = self.dimmers + usize::from(new.dims_sight) - usize::from(old.dims_sight);
        if old.owner != new.owner {
            let owned = self.owned.make_mut();
            if let Some(Ok(place)) = old.owner.map(|owner| owned.binary_search(&(owner, id))) {
                owned.remove(place);
            }
            if let Some(entry) = new.owner.map(|owner| (owner, id)) {
                owned.insert(owned.partition_point(|other| *other < entry), entry);
            }
        }
    }

    /// Gives the box of each enabled solid that an actor owns, in id order.
    #[inline]
    pub(crate) fn boxes_of(&self, owner: Id) -> impl Iterator<Item = OrientedBox> + Clone {
        let rest = &self.owned[self.owned.partition_point(|entry| entry.0 < owner)..];
        rest.iter().take_while(move |entry| entry.0 == owner).filter_map(|&(_, id)| {
            let (_, instance) = self.find(id).filter(|(_, instance)| instance.solid.enabled)?;
            let (basis, bounds) = (instance.frame.inverse.transpose(), instance.own_bounds);
            Some(OrientedBox {
                center: instance.frame.origin + basis * bounds.center(),
                basis,
                half: bounds.half(),
            })
        })
    }
}
