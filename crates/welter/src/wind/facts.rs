//! The wind as a server tells of it.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Wind, WindVolume, Winds};
use crate::base::{Id, Result, check_range, check_vector};
use crate::fact::{
    Bf16, Client, Fact, Keeping, Kind, Memo, PackedId, Point, Progress, Showing, Sink, Topic, Turns, Urgency,
};
use crate::geometry::Bounds;

/// The wind with the phase of its gusts.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WindFact {
    wind: Wind,
    /// Where the first origin lies in the moving air, and how far that has travelled.
    air: (DVec3, f64),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct VolumeFact {
    id: PackedId,
    position: Point,
    volume: WindVolume,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BlastFact {
    position: Point,
    radius: Bf16,
    speed: Bf16,
}

impl Winds {
    pub(crate) fn list_facts(&self, sink: &mut impl Sink) {
        let (origin, refresh) = (sink.origin(), sink.refresh(5.0));
        let fact = || WindFact { wind: self.wind, air: (self.air_offset - origin, self.air_distance) };
        sink.offer(Topic::of(0_u32, Showing::Everywhere), || (self.wind, refresh), fact);
        for (id, volume) in self.volumes.iter() {
            let (position, volume, topic) = (
                Point::new(volume.position, origin),
                WindVolume { position: Vec3::ZERO, ..*volume },
                Topic::within(id, volume.bounds(), Turns::new(id, [2, 8])),
            );
            sink.offer(
                topic,
                || (position, volume),
                || VolumeFact { id: PackedId::new(id), position, volume },
            );
        }
    }

    pub(crate) fn list_events(&self, sink: &mut impl Sink) {
        let is_new = |left: f32| left > super::BLAST_SECONDS - 1.5 * self.step_seconds;
        for (blast, _) in self.blasts.iter().filter(|(_, left)| is_new(*left)) {
            let position = Point::new(blast.position, sink.origin());
            let fact =
                || BlastFact { position, radius: Bf16::new(blast.radius), speed: Bf16::new(blast.outward) };
            sink.offer(
                Topic::event(Bounds::around(blast.position, Vec3::splat(0.5 * blast.radius))),
                || 0_u32,
                fact,
            );
        }
    }
}

impl Fact for WindFact {
    type System = Winds;
    const KIND: Kind = Kind::Wind;
    const KEEPING: Keeping = Keeping::Always;
    const URGENCY: Urgency = Urgency::High;

    /// The phase is worked out anew in each tick, since a client's clock does not always move by one.
    fn apply(&self, winds: &mut Winds, client: &Client, _: &mut Memo) -> Result<Progress> {
        let ((offset, distance), moved) = (self.air, self.wind.velocity.as_dvec3() * f64::from(client.age));
        check_vector("air", offset.as_vec3(), 1.0e18).and(check_range(
            "air",
            distance as f32,
            0.0..=1.0e18,
        ))?;
        winds.set_wind(&self.wind)?;
        winds.air_offset = offset + client.origin - moved;
        winds.air_distance = (distance + moved.length().copysign(client.age.into())).max(0.0);
        winds.place_gusts();
        Ok(Progress::Ongoing)
    }
}

impl Fact for VolumeFact {
    type System = Winds;
    const KIND: Kind = Kind::WindVolume;
    const KEEPING: Keeping = Keeping::InSight;

    fn subject(&self) -> Option<Id> {
        Some(self.id.get())
    }

    fn apply(&self, winds: &mut Winds, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let old = winds.volumes.get(self.id.get()).map(|volume| volume.position);
        memo.is_made |= old.is_none();
        let position = old.filter(|_| !memo.is_made).unwrap_or(self.position.get(client.origin));
        winds.set_volume(self.id.get(), &WindVolume { position, ..self.volume }).map(|()| Progress::Done)
    }

    fn withdraw(&self, winds: &mut Winds, _: &Client, memo: &Memo) {
        if memo.is_made {
            winds.remove(self.id.get()).ok();
        }
    }
}

impl Fact for BlastFact {
    type System = Winds;
    const KIND: Kind = Kind::Blast;
    const KEEPING: Keeping = Keeping::Event;

    fn apply(&self, winds: &mut Winds, client: &Client, _: &mut Memo) -> Result<Progress> {
        winds
            .blast(self.position.get(client.origin), self.radius.get(), self.speed.get())
            .map(|()| Progress::Done)
    }
}
