//! The waters and the flooding of compartments, as a server tells of them.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Entry, Waters};
use crate::base::{Id, Result, check_range};
use crate::fact::{
    Client, Fact, Keeping, Kind, Memo, PackedId, Progress, Showing, Sink, Topic, Turns, Urgency, coarse,
};
use crate::geometry::{Bounds, Solids};
use crate::water::waves::SavedBlend;
use crate::water::{Extent, Water};

/// A water with its live waves, which a client has to the last bit. The depth map is left out, since that comes with the level.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WaterFact {
    id: PackedId,
    /// Its position from the first origin, in place of that in the settings.
    position: DVec3,
    settings: Water,
    blend: SavedBlend,
    /// How long it has stood still in all, or if it stands still now, its own time.
    time: f64,
}

/// The m³ of water in a compartment. A client lets that run on through the openings that its game has.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FloodFact(PackedId, f32);

impl Entry {
    fn topic(&self, id: Id) -> Topic {
        if matches!(self.settings.extent, Extent::Ocean) {
            return Topic::of(id, Showing::Everywhere);
        }
        // The top of the box is a little over the water, so that its banks do not hide it.
        let top = self.settings.position.y + self.settings.level;
        let Bounds { low, high } = self.volume();
        let top = if self.surface.river().is_empty() { top } else { high.y } + 0.3;
        let bounds = Bounds { low: low.with_y(low.y.clamp(top - 50.0, top)), high: high.with_y(top) };
        Topic { core: None, ..Topic::within(id, bounds, Turns::new(id, [2, 4])) }
    }
}

impl Waters {
    pub(crate) fn list_facts(&self, sink: &mut impl Sink) {
        for (id, entry) in self.entries.iter() {
            let position = entry.settings.position.as_dvec3() + self.origin;
            let time = if entry.settings.animate { entry.paused_seconds } else { entry.surface.seconds() };
            let settings = || Water { position: Vec3::ZERO, depth_map: None, ..entry.settings.clone() };
            let digest = || ((&entry.settings, &entry.blend), time);
            let fact = || WaterFact {
                id: PackedId::new(id),
                position,
                settings: settings(),
                blend: entry.blend.saved(),
                time,
            };
            sink.offer(entry.topic(id), digest, fact);
        }
        let refresh = sink.refresh(2.0);
        for (id, space) in
            self.compartments.iter().flat_map(|all| all.iter()).filter(|(_, it)| it.can_flood())
        {
            let Ok(flooding) = self.flooding(id) else { continue };
            let (topic, volume) =
                (Topic::within(id, space.bounds(), Turns::new(id, [4, 8])), flooding.volume);
            let digest = || (coarse(volume / flooding.capacity, 0.002), refresh);
            sink.offer(topic, digest, || FloodFact(PackedId::new(id), volume));
        }
    }
}

impl Fact for WaterFact {
    type System = Waters;
    const KIND: Kind = Kind::Water;
    const KEEPING: Keeping = Keeping::Always;
    const URGENCY: Urgency = Urgency::High;

    fn subject(&self) -> Option<Id> {
        Some(self.id.get())
    }

    fn apply(&self, waters: &mut Waters, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let (id, blend) = (self.id.get(), self.blend.clone().into_live()?);
        check_range("seconds", self.time as f32, -1.0e15..=1.0e15)?;
        let old = waters.entries.get(id);
        let is_new = old.is_none();
        let depth_map = old.and_then(|entry| entry.settings.depth_map.clone());
        let position = (self.position - client.origin).as_vec3();
        waters.set(id, &Water { position, depth_map, ..self.settings.clone() })?;
        memo.is_made |= is_new;
        if let Some(entry) = waters.entries.get_mut(id) {
            entry.blend = blend;
            entry.paused_seconds = if self.settings.animate { self.time } else { waters.seconds - self.time };
            entry.place_waves(waters.seconds, waters.origin);
            Waters::note_lively(&mut waters.lively, id);
        }
        Ok(Progress::Done)
    }

    fn withdraw(&self, waters: &mut Waters, client: &Client, memo: &Memo) {
        if memo.is_made || !client.starts_over {
            waters.remove(self.id.get()).ok();
        }
    }
}

impl Fact for FloodFact {
    type System = Waters;
    const KIND: Kind = Kind::Flood;
    const KEEPING: Keeping = Keeping::InSight;

    fn subject(&self) -> Option<Id> {
        Some(self.0.get())
    }

    fn can_apply(&self, waters: &Waters, _: &Solids) -> bool {
        waters.compartment(self.0.get()).is_ok()
    }

    fn apply(&self, waters: &mut Waters, client: &Client, _: &mut Memo) -> Result<Progress> {
        let own = waters.flooding(self.0.get())?;
        waters
            .pour(self.0.get(), self.1 + own.inflow * client.elapsed().min(1.0) - own.volume)
            .map(|_| Progress::Done)
    }
}
