//! The light as a server tells of it.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Lamp, Lighting, Lights};
use crate::base::{Id, Result};
use crate::fact::{
    Client, Fact, Keeping, Kind, Memo, PackedId, Point, Progress, Showing, Sink, Topic, Turns,
};
use crate::geometry::Bounds;
use crate::math::Pose;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LightingFact(Option<Lighting>);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LampFact {
    id: PackedId,
    lamp: Lamp,
    position: Point,
    /// Only a lamp with a cone has one.
    rotation: Option<Quat>,
}

impl Lights {
    pub(crate) fn list_facts(&self, sink: &mut impl Sink) {
        let topic = Topic { turns: Turns::new(0_u32, [4, 4]), ..Topic::of(0_u32, Showing::Everywhere) };
        sink.offer(topic, || self.lighting, || LightingFact(self.lighting));
        for (id, &(lamp, pose)) in self.lamps.iter() {
            let bounds = Bounds::around(pose.position, Vec3::splat(0.1));
            let topic = Topic {
                solid: Some(id),
                needs_light: !lamp.is_on,
                ..Topic::within(id, bounds, Turns::new(id, [1, 4]))
            };
            let (position, rotation) =
                (Point::new(pose.position, sink.origin()), lamp.cone.map(|_| pose.rotation));
            let fact = || LampFact { id: PackedId::new(id), lamp, position, rotation };
            sink.offer(
                topic.glowing(f32::from(lamp.is_on) * lamp.range),
                || (lamp, (position, rotation)),
                fact,
            );
        }
    }
}

impl Fact for LightingFact {
    type System = Lights;
    const KIND: Kind = Kind::Lighting;
    const KEEPING: Keeping = Keeping::Always;

    fn apply(&self, lights: &mut Lights, _: &Client, _: &mut Memo) -> Result<Progress> {
        lights.set_lighting(self.0.as_ref()).map(|()| Progress::Done)
    }
}

impl Fact for LampFact {
    type System = Lights;
    const KIND: Kind = Kind::Lamp;
    const KEEPING: Keeping = Keeping::InSight;

    fn subject(&self) -> Option<Id> {
        Some(self.id.get())
    }

    fn apply(&self, lights: &mut Lights, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let old = lights.lamps.get(self.id.get()).map(|&(_, pose)| pose);
        memo.is_made |= old.is_none();
        let (position, progress) = client.ease(old.map(|it| it.position), self.position.get(client.origin));
        let (pose, progress) = match old.filter(|_| !memo.is_made) {
            Some(own) => (own, Progress::Done),
            None => (Pose::new(position, self.rotation.unwrap_or_default()), progress),
        };
        lights.set_lamp(self.id.get(), &self.lamp, pose).map(|()| progress)
    }

    fn withdraw(&self, lights: &mut Lights, _: &Client, memo: &Memo) {
        if memo.is_made {
            lights.remove(self.id.get()).ok();
        }
    }
}
