//! What a team's listeners hear, as a server tells of it. They learn where a noise seems to come from, and not who made it.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{HearingEvent, Noise, NoiseKind, Sounds};
use crate::base::Result;
use crate::fact::{
    Bf16, Client, Direction, Fact, Keeping, Kind, Memo, PackedId, Point, Progress, Showing, Sink, Topic,
    Urgency,
};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct HearingFact {
    listener: PackedId,
    ear: Point,
    kind: NoiseKind,
    direction: Direction,
    /// The noise's loudness, the level and the margin at the ear, and the distance.
    numbers: [Bf16; 4],
    is_muffled: bool,
}

impl Sounds {
    pub(crate) fn list_events(&self, sink: &mut impl Sink) {
        let origin = sink.origin();
        for &HearingEvent { listener, noise, level, margin, direction, distance, is_muffled, .. } in
            &self.events
        {
            let fact = || HearingFact {
                listener: PackedId::new(listener),
                ear: Point::new(self.listeners.get(listener).map_or(Vec3::ZERO, |&(_, ear)| ear), origin),
                kind: noise.kind,
                direction: Direction::new(direction),
                numbers: [noise.loudness, level, margin, distance].map(Bf16::new),
                is_muffled,
            };
            sink.offer(Topic::of(0_u32, Showing::ToAlliesOf(listener)), || 0_u32, fact);
        }
    }

    /// A client's step, in which only what the server tells of is heard.
    pub(crate) fn step_replica(&mut self) {
        self.events.clear();
        self.pending.clear();
    }
}

impl Fact for HearingFact {
    type System = Sounds;
    const KIND: Kind = Kind::Hearing;
    const KEEPING: Keeping = Keeping::Event;
    const URGENCY: Urgency = Urgency::High;

    fn apply(&self, sounds: &mut Sounds, client: &Client, _: &mut Memo) -> Result<Progress> {
        let Self { kind, is_muffled, .. } = *self;
        let [loudness, level, margin, distance] = self.numbers.map(|it| it.within(-1.0e6, 1.0e6));
        let (listener, direction, tick) = (self.listener.get(), self.direction.get(), client.event_tick());
        let noise = Noise::new(self.ear.get(client.origin) + direction * distance, loudness).with_kind(kind);
        noise.check()?;
        let place = sounds.events.partition_point(|event| event.listener <= listener);
        let event = HearingEvent { listener, noise, level, margin, direction, distance, is_muffled, tick };
        sounds.events.insert(place, event);
        Ok(Progress::Done)
    }
}
