//! Queries about the parts of large things.

use glam::Vec3;

use super::combustible::Combustible;
use super::parts::{Part, Parts};
use super::reach::Reach;
use super::{Burn, FirePlume, Fires, unknown};
use crate::base::{Id, Result, check_point};
use crate::geometry::{Bounds, Solids};
use crate::math::{Checksum, random};

/// One part of a flammable thing. A small thing is one part, and a large one is cut into parts of about half a metre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FirePart {
    /// The middle of the box around it, in the thing's own frame.
    pub center: Vec3,
    /// Half the size of that box, in metres.
    pub half_size: Vec3,
    /// A point just off its surface, and one off its back if it has one, in the thing's frame.
    pub spots: [Vec3; 2],
    /// How it is faring.
    pub burn: Burn,
}

impl Fires {
    pub(super) fn state_of(&self, thing: &Combustible) -> Burn {
        let own = self.own_state(thing);
        let rain = self.rain.get().filter(|_| own.intensity.is_none());
        let rained = rain.map_or(0.0, |(rain, solids)| {
            thing.soaking_in(rain).unwrap_or_else(|| thing.soaking_among(rain, solids)).wetness(rain)
        });
        Burn { wetness: rained.max(own.wetness), ..own }
    }

    /// Visits, in no stated order, the things that may be within a radius of `center`. Each comes with its nearest point, and with two
    /// on its top, which may show over cover.
    pub(crate) fn visit_things_near(&self, center: Vec3, radius: f32, mut visit: impl FnMut(Id, [Vec3; 3])) {
        self.combustibles.any(&Bounds::around(center, Vec3::splat(radius)), |_, thing| {
            let nearest = |point: Vec3| {
                let part =
                    |shape: &Parts| thing.place_box(shape.list[shape.nearest(thing.local(point))].bounds);
                thing.parts.as_deref().map_or(thing.obb, part).nearest(point).move_towards(center, 0.01)
            };
            if !thing.id.is_puddle() {
                let top = thing.obb.bounds().high.y;
                visit(thing.id, [center, center.with_y(top), thing.obb.center.with_y(top)].map(nearest));
            }
            false
        });
    }

    /// A thing's state without the rain that has fallen on it.
    fn own_state(&self, thing: &Combustible) -> Burn {
        let (now, whole) = (self.clock.seconds(), thing.state(self.clock.seconds()));
        let Some((creep, shape)) = self.creeps.of(thing).zip(thing.parts.as_deref()) else { return whole };
        let wet = creep.parts.iter().zip(&shape.list).filter(|(state, _)| state.thermal.wetness > 0.0);
        let wetness = wet.fold(0.0, |sum, (state, part)| sum + state.state(thing, now).wetness * part.area)
            / shape.area;
        Burn { wetness: if thing.is_submerged { 1.0 } else { wetness.min(1.0) }, ..whole }
    }

    /// The state of the part of a fire or a flammable thing that is nearest to a point of the world.
    #[doc(alias("char", "burnt_at"))]
    pub fn burn_at(&self, id: Id, point: Vec3) -> Result<Burn> {
        check_point("point", point)?;
        let (thing, now) = (self.combustibles.get(id).ok_or(unknown(id))?, self.clock.seconds());
        let parts = self.creeps.of(thing).zip(thing.parts.as_deref());
        Ok(parts.map_or(thing.state(now), |(creep, shape)| {
            creep.parts[shape.nearest(thing.local(point))].state(thing, now)
        }))
    }

    /// The parts of a fire or a flammable thing, in an order that lasts for as long as its shape.
    pub fn parts(&self, id: Id) -> Result<impl ExactSizeIterator<Item = FirePart> + Clone> {
        let (thing, now) = (self.combustibles.get(id).ok_or(unknown(id))?, self.clock.seconds());
        let (shape, creep, whole) = (thing.parts.as_deref(), self.creeps.of(thing), thing.desc.bounds);
        Ok((0..shape.map_or(1, |shape| shape.list.len())).map(move |index| {
            let (bounds, spots) = shape
                .map_or((whole, [whole.center(); 2]), |it| (it.list[index].bounds, it.list[index].spots));
            let burn = creep.map_or_else(|| thing.state(now), |creep| creep.parts[index].state(thing, now));
            FirePart { center: bounds.center(), half_size: bounds.half(), spots, burn }
        }))
    }

    /// The large things whose parts may differ, in id order, each with a digest that changes when one does.
    #[doc(hidden)]
    pub fn things_in_parts(&self) -> impl Iterator<Item = (Id, Checksum)> {
        self.creeps.all.iter().map(|(id, creep)| (*id, Checksum::of(&**creep)))
    }

    /// The burning parts in the block of a large thing that a plume stands for, each with its number and its intensity.
    fn burning_parts(
        &self,
        plume: &FirePlume,
    ) -> impl Iterator<Item = (&Combustible, u32, &Part, f32)> + use<'_> {
        let found = plume.part.and_then(|block| {
            let thing = self.combustibles.get(plume.id)?;
            Some((thing, thing.parts.as_deref()?, self.creeps.of(thing)?, block as usize))
        });
        found.into_iter().flat_map(|(thing, shape, creep, block)| {
            let parts = shape.blocks.get(block).map_or(0..0, |block| block.parts.clone());
            parts.filter_map(move |part| {
                Some((thing, part as u32, &shape.list[part], creep.parts[part].state(thing, 0.0).intensity?))
            })
        })
    }

    /// The places on that block where flames stand, each as a number, a point in the thing's frame and an intensity. A face that
    /// lies against another solid has none.
    #[doc(hidden)]
    pub fn flame_spots<'a>(
        &'a self,
        plume: &FirePlume,
        solids: &'a Solids,
    ) -> impl Iterator<Item = (u32, Vec3, f32)> + use<'a> {
        let filter = Reach::FILTER.with_ignore([Some(plume.id), None]);
        self.burning_parts(plume).flat_map(move |(thing, number, part, intensity)| {
            let spots = part
                .spots
                .into_iter()
                .zip(2 * number..)
                .take(1 + usize::from(part.spots[0] != part.spots[1]));
            let is_open = move |&(spot, _): &(Vec3, u32)| {
                let is_other = |_, bounds, _| !thing.obb.bounds().grown(0.02).contains(bounds);
                !solids.any_span([part.bounds.center(), spot].map(|it| thing.place(it)), &filter, is_other)
            };
            spots.filter(is_open).map(move |(spot, number)| (number, spot, intensity))
        })
    }

    /// The middle of the block that a plume stands for, in its thing's frame.
    #[doc(hidden)]
    pub fn block_center(&self, plume: &FirePlume) -> Option<Vec3> {
        let block = plume.part? as usize;
        Some(self.combustibles.get(plume.id)?.parts.as_ref()?.blocks.get(block)?.bounds.center())
    }

    /// Picks where the smoke of one of the [`thing_plumes`](Self::thing_plumes) or of burning ground goes: the base of its flame, a
    /// point in the open that it starts from, and one that it makes for. It gives `None` while no face that burns is in the open.
    pub(crate) fn smoke_way(&self, plume: &FirePlume, seed: u32, solids: &Solids) -> Option<[Vec3; 3]> {
        let draw = |what: u32| random((seed, what));
        if plume.part.is_none() {
            let (center, half) = (plume.center(), plume.half_size());
            let across = Vec3::new(draw(0) - 0.5, 0.6, draw(1) - 0.5) * half;
            return Some([center - Vec3::Y * half.y, center, center + across + plume.rise * 0.7]);
        }
        let thing = self.combustibles.get(plume.id)?;
        let creep = self.creeps.of(thing)?;
        let (before, after) = creep.flames.split_at((draw(0) * creep.flames.len() as f32) as usize);
        after.iter().chain(before).find_map(|flame| {
            let own = creep.plume(thing, flame)?;
            let (_, spot, _) =
                self.flame_spots(&own, solids).min_by_key(|&(number, ..)| draw(1 + number).to_bits())?;
            Some([thing.place(spot), thing.place(spot), thing.place(spot) + own.rise * 0.7])
        })
    }
}
