//! The air that the wind drives through the rooms.

use glam::{Vec2, Vec3};

use super::bay::BayPlace;
use super::network::{Link, Network, outside_pressure};
use super::plan::Vent;
use super::view::{Beyond, HIGHEST_ROOF, RoomView, Validity};
use crate::geometry::Bounds;

/// A network has at most this many bays. Those beyond count as shut.
const MAX_BAYS: usize = 160;
/// Air that blows in at an opening keeps at most this share of the wind's speed. It has that once the flow through a bay is as
/// much as would pass at the wind's speed through this many m².
const JET_SHARE: f32 = 0.7;
const JET_AREA: f32 = 1.0;

impl Vent {
    /// The speed out through the vent, as a share of that of a wind that blows along a unit direction.
    pub fn outflow(&self, wind: Vec2) -> f32 {
        let drop = self.drop.dot(wind);
        drop.abs().sqrt().copysign(drop)
    }
}

impl RoomView<'_> {
    /// Gives the air's velocity at a point of a bay, in a wind of 1 m/s along a unit direction, and the share of that wind's speed which
    /// a point has that is in line with an opening.
    pub fn draught(&mut self, place: BayPlace, point: Vec3, wind: Vec2) -> (Vec3, f32) {
        self.find_draught(place);
        let (bay, vents) = (self.bay(place), self.vents(place));
        let (mut mean, mut flow, mut near) = (Vec3::ZERO, 0.0, (0.0, Vec3::ZERO));
        for vent in vents {
            let (speed, area) = (vent.outflow(wind), vent.area());
            // By the divergence theorem, this sums to the mean velocity in the bay.
            mean += (vent.center() - bay.bounds().center()).with_y(0.0) * (speed * area / bay.capacity());
            flow += 0.5 * (speed * area).abs();
            let nearness = area / (area + 2.0 * point.distance_squared(vent.center()) + 1.0e-6);
            if nearness * speed.abs() > near.0 * near.1.length() {
                near = (nearness, vent.way * speed);
            }
        }
        (mean.clamp_length_max(1.0).lerp(near.1, near.0), (flow / JET_AREA).min(JET_SHARE))
    }

    /// Makes the [`outflow`](Vent::outflow) of a bay's vents true.
    pub fn find_draught(&mut self, start: BayPlace) {
        let mut known = self.rooms.entries[start.slot].draughts[start.index];
        if known.as_mut().is_some_and(|known| self.is_true(known)) {
            self.rooms.entries[start.slot].draughts[start.index] = known;
            return;
        }
        let mut network = std::mem::take(&mut self.rooms.network);
        self.read = self.rooms.entries[start.slot].validity.area;
        let is_whole = self.trace(start, &mut network);
        network.solve(|link| self.vents(link.0)[link.1]);

        // The bays from which the start can be reached would find the same network, so the result is theirs too.
        let mut shares = [false; MAX_BAYS];
        network.bays.iter().zip(&mut shares).for_each(|(&bay, shares)| *shares = bay == start);
        let mut has_grown = is_whole;
        while std::mem::take(&mut has_grown) {
            for link in network.links.iter().chain(network.links.iter().rev()) {
                has_grown |=
                    link.to.is_some_and(|to| shares[to]) && !std::mem::replace(&mut shares[link.from], true);
            }
        }
        let area = Bounds { high: self.read.high + Vec3::Y * HIGHEST_ROOF, ..self.read }.grown(2.0);
        let validity = Validity { area, digest: self.digest(area), checked: self.checksum };
        for (bay, _) in network.bays.iter().zip(shares).filter(|&(_, shares)| shares) {
            let entry = &mut self.rooms.entries[bay.slot];
            entry.draughts[bay.index] = Some(validity);
            entry.plan.vents[entry.plan.bays[bay.index].vents.clone()]
                .iter_mut()
                .for_each(|vent| vent.drop = Vec2::ZERO);
        }
        for link in network.links.iter().filter(|link| shares[link.from]) {
            let BayPlace { slot, index } = network.bays[link.from];
            let plan = &mut self.rooms.entries[slot].plan;
            let vent = &mut plan.vents[plan.bays[index].vents.start + link.vent];
            let beyond = link.to.map_or_else(|| outside_pressure(vent), |to| network.pressures[to]);
            // What rounding leaves where no air moves is dropped, since its root would show.
            let drop = (network.pressures[link.from] - beyond).as_vec2();
            vent.drop = if drop.length() > 1.0e-7 { drop } else { Vec2::ZERO };
        }
        self.rooms.network = network;
    }

    /// Lists the bays that air reaches from one, in the order of their keys, and their links. It says whether that is all of them.
    fn trace(&mut self, start: BayPlace, network: &mut Network) -> bool {
        let (Network { bays, ends, links, .. }, mut is_whole, mut next) = (network, true, 0);
        bays.clear();
        ends.clear();
        bays.push(start);
        while let Some(&bay) = bays.get(next) {
            next += 1;
            for vent in 0..self.vents(bay).len() {
                match self.beyond(bay, vent) {
                    Beyond::Outdoors(_) => ends.push((bay, vent, None)),
                    Beyond::Bay(other) if bays.contains(&other) => ends.push((bay, vent, Some(other))),
                    Beyond::Bay(_) if bays.len() == MAX_BAYS => is_whole = false,
                    Beyond::Bay(other) => {
                        bays.push(other);
                        ends.push((bay, vent, Some(other)));
                    }
                    Beyond::Nothing => {}
                }
            }
        }
        bays.sort_unstable_by_key(|&bay| self.key(bay));
        let index_of = |bay: BayPlace| bays.iter().position(|&other| other == bay).unwrap_or_default();
        links.clear();
        links.extend(ends.iter().map(|&(from, vent, to)| Link {
            from: index_of(from),
            vent,
            to: to.map(index_of),
        }));
        links.sort_unstable_by_key(|link| (link.from, link.vent));
        is_whole
    }
}
