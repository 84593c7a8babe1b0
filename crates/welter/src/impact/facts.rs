//! Explosions and splashes as a server tells of them. It does not tell who caused them.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Explosion, Fireball, Impacts, Splash};
use crate::base::Result;
use crate::fact::{
    Bf16, Client, Fact, Keeping, Kind, Memo, PackedId, Point, Progress, Sink, Topic, Turns, Urgency,
};
use crate::geometry::Bounds;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ExplosionFact {
    position: Point,
    radius: f32,
    ignites: bool,
}

/// The flames of an explosion or its scorch, with their age.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FireballFact(ExplosionFact, Bf16);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SplashFact {
    water: PackedId,
    position: Point,
    height: Bf16,
}

impl ExplosionFact {
    fn new(&Explosion { position, radius, ignites, .. }: &Explosion, origin: DVec3) -> Self {
        Self { position: Point::new(position, origin), radius, ignites }
    }

    fn get(self, origin: DVec3) -> Result<Explosion> {
        let explosion =
            Explosion { ignites: self.ignites, ..Explosion::new(self.position.get(origin), self.radius) };
        explosion.check().map(|()| explosion)
    }
}

fn flames_of(explosion: &Explosion) -> Bounds {
    Bounds::around(explosion.position, Vec3::splat(0.4 * explosion.radius))
}

impl Impacts {
    pub(crate) fn list_facts(&self, sink: &mut impl Sink) {
        for &Fireball { ref explosion, age } in &self.fireballs {
            let fact = ExplosionFact::new(explosion, sink.origin());
            // Explosions in one place are told apart by their ticks.
            let tick = sink.clock().tick().wrapping_sub((age * sink.clock().rate() + 0.5) as u64);
            let topic = Topic {
                is_new: age <= sink.interval(),
                needs_light: age > Fireball::SECONDS,
                seconds_left: Fireball::SCORCH_SECONDS - age,
                ..Topic::within(
                    (fact.position, tick),
                    flames_of(explosion),
                    Turns::new(fact.position, [8, 8]),
                )
            };
            sink.offer(topic, || 0_u32, || FireballFact(fact, Bf16::new(age)));
        }
    }

    pub(crate) fn list_events(&self, sink: &mut impl Sink) {
        let origin = sink.origin();
        for explosion in &self.explosions {
            sink.offer(
                Topic::event(flames_of(explosion)),
                || 0_u32,
                || ExplosionFact::new(explosion, origin),
            );
        }
        for &Splash { water, position, height, .. } in &self.splashes {
            let fact = || SplashFact {
                water: PackedId::new(water),
                position: Point::new(position, origin),
                height: Bf16::new(height),
            };
            sink.offer(Topic::event(Bounds::of(&[position, position + Vec3::Y * height])), || 0_u32, fact);
        }
    }

    /// A client's step, in which only the server sets anything off.
    pub(crate) fn step_replica(&mut self, seconds: f32) {
        self.begin_step(seconds);
        self.pending.clear();
        self.shots.clear();
    }
}

impl Fact for ExplosionFact {
    type System = Impacts;
    const KIND: Kind = Kind::Explosion;
    const KEEPING: Keeping = Keeping::Event;
    const URGENCY: Urgency = Urgency::High;

    fn apply(&self, impacts: &mut Impacts, client: &Client, _: &mut Memo) -> Result<Progress> {
        impacts.explosions.push(self.get(client.origin)?);
        Ok(Progress::Done)
    }
}

impl Fact for FireballFact {
    type System = Impacts;
    const KIND: Kind = Kind::Fireball;
    const KEEPING: Keeping = Keeping::Always;
    const URGENCY: Urgency = Urgency::High;

    fn apply(&self, impacts: &mut Impacts, client: &Client, _: &mut Memo) -> Result<Progress> {
        let (explosion, age) = (self.0.get(client.origin)?, self.1.within(0.0, 1.0e3) + client.elapsed());
        if age < Fireball::SCORCH_SECONDS {
            impacts.add_fireball(explosion);
            impacts.fireballs.last_mut().into_iter().for_each(|fireball| fireball.age = age);
            impacts.fireballs.sort_by(|a, b| b.age.total_cmp(&a.age));
        }
        Ok(Progress::Done)
    }

    fn withdraw(&self, impacts: &mut Impacts, client: &Client, _: &Memo) {
        let (position, age) = (self.0.position.get(client.origin), self.1.get() + client.elapsed());
        impacts
            .fireballs
            .retain(|it| it.explosion.position.distance(position) > 0.01 || (it.age - age).abs() > 1.0);
    }
}

impl Fact for SplashFact {
    type System = Impacts;
    const KIND: Kind = Kind::Splash;
    const KEEPING: Keeping = Keeping::Event;

    fn apply(&self, impacts: &mut Impacts, client: &Client, _: &mut Memo) -> Result<Progress> {
        let (position, height) = (self.position.get(client.origin), self.height.within(0.0, 100.0));
        impacts.splashes.push(Splash {
            water: self.water.get(),
            position,
            height,
            tick: client.event_tick(),
        });
        Ok(Progress::Done)
    }
}
