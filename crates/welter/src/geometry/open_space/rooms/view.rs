//! Keeps the chunks' plans up to date, and finds bays in them.

#![expect(clippy::disallowed_types, reason = "the map is only looked up in, so its order counts for nothing")]

use std::collections::HashMap;

use glam::{DVec3, IVec3, Vec3};

use super::super::chunk::{SIDE, SPACING};
use super::super::lattice::{MAX_CHUNKS, PADDING, first_point};
use super::bay::{Bay, BayPlace};
use super::network::Network;
use super::plan::{Plan, Vent};
use super::survey::{CUT_REACH, FILTER, STEPS, Survey, level};
use crate::base::Id;
use crate::geometry::{Bounds, Solids};
use crate::math::Checksum;

/// What is more than this many metres overhead is no roof.
pub(crate) const HIGHEST_ROOF: f32 = 40.0;
/// The side of a chunk, in metres.
const SIZE: f32 = SPACING * SIDE as f32;
/// A vent is followed for this many spacings through an opening that is too low to be a room, as a window in a thick wall is.
const THICKEST_WALL: u32 = 5;
/// Memory for this many chunks is set aside, and with no more than these none is forgotten.
const FIRST_CHUNKS: usize = 16;
/// The digests of this many networks' areas are kept.
const KEPT_DIGESTS: usize = 64;

/// Names a bay by its chunk and its number there, for as long as the solids stay as they are.
pub(crate) type BayKey = ([i32; 3], u32);

/// What a vent opens on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Beyond {
    Bay(BayPlace),
    /// The first point under the sky.
    Outdoors(Vec3),
    Nothing,
}

/// Tells whether what was worked out from the solids in an area still holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Validity {
    pub area: Bounds,
    pub digest: u64,
    /// The checksum of all solids when the digest was last found true.
    pub checked: Checksum,
}

#[derive(Debug)]
pub(super) struct Entry {
    place: IVec3,
    pub plan: Plan,
    pub validity: Validity,
    /// For each bay, whether the pressures at its vents are known.
    pub draughts: Vec<Option<Validity>>,
    /// The plan before this one, which holds again when a door swings back or a game is rewound.
    former: (Plan, Option<Validity>),
}

#[derive(Debug, Default)]
pub(crate) struct Rooms {
    first_point: Vec3,
    slots: HashMap<IVec3, usize>,
    pub(super) entries: Vec<Entry>,
    /// The number of entries at which the stale ones are next forgotten.
    sweep_at: usize,
    /// Empty plans for the next few entries, each with its former one.
    spare: Vec<([Plan; 2], Vec<Option<Validity>>)>,
    survey: Survey,
    pub(super) network: Network,
    /// The digests of the last few networks' areas, which all their bays ask for.
    digests: Vec<Validity>,
}

/// The rooms among some solids.
pub(crate) struct RoomView<'a> {
    pub(super) rooms: &'a mut Rooms,
    solids: &'a Solids,
    pub(super) checksum: Checksum,
    /// A box around the areas of the chunks that have been read.
    pub(super) read: Bounds,
}

impl Rooms {
    pub fn among<'a>(&'a mut self, solids: &'a Solids, origin: DVec3) -> RoomView<'a> {
        let first = first_point(origin);
        if std::mem::replace(&mut self.first_point, first) != first || self.entries.len() >= 4 * MAX_CHUNKS {
            self.slots.clear();
            self.entries.clear();
        }
        if self.entries.len() >= self.sweep_at.max(FIRST_CHUNKS) {
            self.forget_stale(solids);
        }
        RoomView { rooms: self, solids, checksum: solids.checksum(), read: Bounds::EMPTY }
    }

    /// Sets memory aside, so that smoke comes into its first rooms with no allocation. It gives all back once the level is gone.
    pub fn fit_memory(&mut self, solids: &Solids) {
        if solids.solid_count() == 0 {
            if !self.entries.is_empty() {
                *self = Self::default();
            }
        } else if self.entries.capacity() == 0 {
            self.entries.reserve(FIRST_CHUNKS);
            self.slots.reserve(FIRST_CHUNKS);
            self.digests.reserve(KEPT_DIGESTS);
            self.spare.resize_with(FIRST_CHUNKS, || {
                ([(); 2].map(|()| Plan::preallocated()), Vec::with_capacity(Plan::BAYS))
            });
            self.survey.preallocate();
            self.network.preallocate();
        }
    }

    /// Forgets the chunks whose solids have changed or that have none, so that memory follows the world as it is now.
    fn forget_stale(&mut self, solids: &Solids) {
        self.entries.retain(|Entry { validity, .. }| {
            validity.digest != 0 && solids.digest_in(validity.area, &FILTER) == validity.digest
        });
        self.slots.clear();
        self.slots.extend(self.entries.iter().enumerate().map(|(slot, entry)| (entry.place, slot)));
        self.sweep_at = 2 * self.entries.len() + FIRST_CHUNKS;
    }
}

impl RoomView<'_> {
    pub fn bay(&self, BayPlace { slot, index }: BayPlace) -> &Bay {
        &self.rooms.entries[slot].plan.bays[index].bay
    }

    pub fn vents(&self, BayPlace { slot, index }: BayPlace) -> &[Vent] {
        let plan = &self.rooms.entries[slot].plan;
        &plan.vents[plan.bays[index].vents.clone()]
    }

    /// A solid of a bay's ceiling.
    pub fn roof(&self, BayPlace { slot, index }: BayPlace) -> Option<Id> {
        self.rooms.entries[slot].plan.bays[index].roof
    }

    pub fn key(&self, BayPlace { slot, index }: BayPlace) -> BayKey {
        (self.rooms.entries[slot].place.to_array(), index as u32)
    }

    pub fn find(&mut self, (place, index): BayKey) -> Option<BayPlace> {
        let (slot, index) = (self.require(place.into()), index as usize);
        (index < self.rooms.entries[slot].plan.bays.len()).then_some(BayPlace { slot, index })
    }

    /// The bay that a point is in.
    pub fn locate(&mut self, point: Vec3) -> Option<BayPlace> {
        // A bay reaches on to its walls, which may stand in the next chunk.
        let shifts = [
            [0.0, 0.0],
            [1.0, 0.0],
            [-1.0, 0.0],
            [0.0, 1.0],
            [0.0, -1.0],
            [1.0, 1.0],
            [1.0, -1.0],
            [-1.0, 1.0],
            [-1.0, -1.0],
        ];
        shifts.into_iter().find_map(|[x, z]| {
            let shift = Vec3::new(x, 0.0, z) * (CUT_REACH - 0.5 * SPACING);
            let crossed = self.chunk_of(point + shift) - self.chunk_of(point);
            (crossed.as_vec3() == Vec3::new(x, 0.0, z)).then(|| self.look_from(point, shift).ok())?
        })
    }

    /// The same, or else a bay that smoke would rise to, as from a gap behind furniture or from the floor of a very high hall.
    pub fn locate_near(&mut self, point: Vec3) -> Option<BayPlace> {
        self.locate(point).or_else(|| {
            let solids = self.solids;
            let top = solids.entry(point, point + Vec3::Y * HIGHEST_ROOF, &FILTER)?.point - Vec3::Y * PADDING;
            let steps =
                [1.0, 2.0, 4.0].into_iter().flat_map(|count| STEPS.map(|step| level(step) * count * SPACING));
            let around = steps.flat_map(|step| [top, point].map(|from| (from, from + step)));
            let reached = around.filter(|&(from, to)| !solids.blocks(from, to, &FILTER)).map(|(_, to)| to);
            std::iter::once(top).chain(reached).find_map(|place| self.locate(place))
        })
    }

    /// What a bay's vent opens on.
    pub fn beyond(&mut self, from: BayPlace, vent: usize) -> Beyond {
        let Vent { target, way, .. } = self.vents(from)[vent];
        for point in (0..THICKEST_WALL).map(|step| target + way * SPACING * step as f32) {
            match self.look_from(point, Vec3::ZERO) {
                Ok(place) if place == from => break,
                Ok(place) => return Beyond::Bay(place),
                Err(IsRoofed(false)) => return Beyond::Outdoors(point),
                Err(_) if self.solids.blocks(point, point + way * SPACING, &FILTER) => break,
                Err(_) => {}
            }
        }
        Beyond::Nothing
    }

    fn chunk_of(&self, point: Vec3) -> IVec3 {
        let offset = point - self.rooms.first_point + Vec3::new(0.5, 0.01, 0.5) * SPACING;
        (offset / SIZE).map(libm::floorf).as_ivec3()
    }

    /// Looks for a point's bay in the chunks over and at a point near it.
    fn look_from(&mut self, point: Vec3, shift: Vec3) -> Result<BayPlace, IsRoofed> {
        let own = self.chunk_of(point + shift);
        let found = self.look_in(own, point);
        found.map_or_else(
            || {
                let roof = self
                    .solids
                    .entry(point, point + Vec3::Y * HIGHEST_ROOF, &FILTER)
                    .ok_or(IsRoofed(false))?;
                // What is overhead may be only a table.
                let heights = [self.chunk_of(roof.point - Vec3::Y * PADDING).y, own.y + 1];
                heights.into_iter().find_map(|y| self.look_in(own.with_y(y), point)).ok_or(IsRoofed(true))
            },
            Ok,
        )
    }

    fn look_in(&mut self, place: IVec3, point: Vec3) -> Option<BayPlace> {
        let slot = self.require(place);
        let index = self.rooms.entries[slot].plan.bays.iter().position(|it| it.bay.holds(point, 0.003))?;
        Some(BayPlace { slot, index })
    }

    pub(super) fn digest(&mut self, area: Bounds) -> u64 {
        let (digests, checked) = (&mut self.rooms.digests, self.checksum);
        if digests.len() == KEPT_DIGESTS || digests.last().is_some_and(|it| it.checked != checked) {
            digests.clear();
        }
        digests.iter().find(|it| it.area == area).map(|it| it.digest).unwrap_or_else(|| {
            let digest = self.solids.digest_in(area, &FILTER);
            digests.push(Validity { area, digest, checked });
            digest
        })
    }

    pub(super) fn is_true(&mut self, validity: &mut Validity) -> bool {
        std::mem::replace(&mut validity.checked, self.checksum) == self.checksum
            || self.digest(validity.area) == validity.digest
    }

    /// Gives the slot of a chunk's plan, which it makes if it has to.
    #[inline]
    fn require(&mut self, place: IVec3) -> usize {
        let known = self.rooms.slots.get(&place).copied();
        let slot = known.filter(|&slot| self.rooms.entries[slot].validity.checked == self.checksum);
        let slot = slot.unwrap_or_else(|| self.renew(place, known));
        self.read = self.read.union(self.rooms.entries[slot].validity.area);
        slot
    }

    fn renew(&mut self, place: IVec3, known: Option<usize>) -> usize {
        let (Rooms { first_point, slots, entries, spare, survey, .. }, solids) =
            (&mut *self.rooms, self.solids);
        let checked = self.checksum;
        let confirm = |it: Validity| {
            (solids.digest_in(it.area, &FILTER) == it.digest).then_some(Validity { checked, ..it })
        };
        if let Some((slot, validity)) = known.and_then(|slot| Some((slot, confirm(entries[slot].validity)?)))
        {
            entries[slot].validity = validity;
            return slot;
        }
        let slot = known.unwrap_or_else(|| {
            let validity = Validity { area: Bounds::EMPTY, digest: 0, checked };
            slots.insert(place, entries.len());
            let ([plan, former], draughts) = spare.pop().unwrap_or_default();
            entries.push(Entry { place, plan, validity, draughts, former: (former, None) });
            entries.len() - 1
        });
        let Entry { plan, validity, draughts, former, .. } = &mut entries[slot];
        std::mem::swap(plan, &mut former.0);
        *validity = std::mem::replace(&mut former.1, known.map(|_| *validity))
            .and_then(confirm)
            .unwrap_or_else(|| {
                let corner = *first_point + place.as_vec3() * SIZE;
                let reach =
                    |low| Bounds { low, high: corner + SIZE - SPACING }.grown(1.5 * CUT_REACH).padded();
                let mut area = reach(corner);
                // Open air has no ceiling to survey, so it costs the same whether or not it had been forgotten.
                if solids.digest_in(area, &FILTER) == 0 {
                    plan.clear();
                } else {
                    area = reach(corner.with_y(survey.run(solids, corner)));
                    plan.fill(survey, solids);
                }
                Validity { area, digest: solids.digest_in(area, &FILTER), checked }
            });
        draughts.clear();
        draughts.resize(plan.bays.len(), None);
        slot
    }
}

/// Says of a point that is in no bay whether anything is over it.
struct IsRoofed(bool);
