//! What a team's own characters suffer, as a server tells of it.

use serde::{Deserialize, Serialize};

use super::{Body, Exposure, ExposureChange, ExposureEvent, Exposures};
use crate::base::{Id, Result};
use crate::fact::{
    Client, Fact, Keeping, Kind, Memo, PackedId, Progress, Showing, Sink, Topic, Turns, Urgency, coarse,
};
use crate::geometry::Solids;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ExposureFact(PackedId, Exposure);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ExposureEventFact(PackedId, ExposureChange);

impl Exposures {
    pub(crate) fn list_facts(&self, sink: &mut impl Sink) {
        for (id, &Body { exposure: it, .. }) in self.bodies.iter() {
            let topic = Topic { turns: Turns::new(id, [4, 4]), ..Topic::of(id, Showing::ToAlliesOf(id)) };
            let digest = || {
                let levels =
                    [it.heat, it.heat_taken, it.smoke, it.smoke_breathed, it.wetness, it.seconds_under];
                (levels.map(|level| coarse(level, 0.02)), it.is_head_under)
            };
            sink.offer(topic, digest, || ExposureFact(PackedId::new(id), it));
        }
    }

    pub(crate) fn list_events(&self, sink: &mut impl Sink) {
        for &ExposureEvent { id, change, .. } in &self.events {
            let fact = || ExposureEventFact(PackedId::new(id), change);
            sink.offer(Topic::of(0_u32, Showing::ToAlliesOf(id)), || 0_u32, fact);
        }
    }

    /// A client's step, which measures nothing itself.
    pub(crate) fn step_replica(&mut self) {
        self.events.clear();
    }
}

impl Fact for ExposureFact {
    type System = Exposures;
    const KIND: Kind = Kind::Exposure;
    const KEEPING: Keeping = Keeping::InSight;

    fn subject(&self) -> Option<Id> {
        Some(self.0.get())
    }

    fn can_apply(&self, exposures: &Exposures, _: &Solids) -> bool {
        exposures.bodies.get(self.0.get()).is_some()
    }

    fn apply(&self, exposures: &mut Exposures, _: &Client, _: &mut Memo) -> Result<Progress> {
        if let Some(body) = exposures.bodies.get_mut(self.0.get()) {
            Body { exposure: self.1, ..*body }.check()?;
            body.exposure = self.1;
        }
        Ok(Progress::Done)
    }
}

impl Fact for ExposureEventFact {
    type System = Exposures;
    const KIND: Kind = Kind::ExposureEvent;
    const KEEPING: Keeping = Keeping::Event;
    const URGENCY: Urgency = Urgency::High;

    fn apply(&self, exposures: &mut Exposures, client: &Client, _: &mut Memo) -> Result<Progress> {
        exposures.events.push(ExposureEvent { id: self.0.get(), change: self.1, tick: client.event_tick() });
        Ok(Progress::Done)
    }
}
