//! Blood as a server tells of it. A client throws the droplets of the wounds that it knows, and is told the marks one by one.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::plot::CLEARANCE;
use super::{Blood, BloodPlume, BloodSettings, Mark, Pool, Stain, Wound, WoundKind};
use crate::base::{Id, Result};
use crate::fact::{
    Bf16, Client, Direction, Fact, Keeping, Kind, Memo, PackedId, Point, Progress, Share, Showing, Sink,
    Topic, Turns, Urgency, coarse, relative,
};
use crate::geometry::{Bounds, Solids};
use crate::math::Checksum;

/// A mark is seen from this many times its radius, where it is about a pixel wide.
const MARK_REACH: f32 = 3000.0;
/// For this many seconds a mark may still run or fill, and is looked at more often.
const GROWING: f32 = 3.0;
/// A wound that a client learns of within this many seconds still throws the blood of its hit.
const LATEST_HIT: f32 = 0.7;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SettingsFact(BloodSettings);

/// A hit, without the body that it is on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SpatterFact {
    kind: WoundKind,
    point: Point,
    direction: Direction,
    area: Bf16,
    severity: Bf16,
}

/// A wound and its age.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WoundFact(PackedId, SpatterFact, Bf16);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct MarkFact {
    solid: Option<PackedId>,
    /// Its centre and its normal in its solid's frame, and its direction about that normal in 256ths of a turn.
    center: Point,
    normal: Direction,
    turn: u8,
    /// Its wetted area, its extent, and the radius of its first stain.
    sizes: [Bf16; 3],
    aspect: Share,
    streak: Option<Bf16>,
    /// The seconds since it began to dry, and the tenths of a second from its shedding to then.
    age: Bf16,
    staleness: i8,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PlumeFact {
    water: PackedId,
    position: Point,
    seed: u32,
    /// Its age, its wetted area, and the seconds since it was shed.
    numbers: [Bf16; 3],
}

impl SpatterFact {
    fn new(wound: &Wound, origin: DVec3) -> Self {
        Self {
            kind: wound.kind,
            point: Point::new(wound.point, origin),
            direction: Direction::new(wound.direction),
            area: Bf16::new(wound.area),
            severity: Bf16::new(wound.severity),
        }
    }

    fn get(self, origin: DVec3) -> Wound {
        let (kind, area, severity) = (self.kind, self.area.get(), self.severity.get());
        Wound { kind, area, severity, ..Wound::shot(self.point.get(origin), self.direction.get()) }
    }
}

/// A wound shows with its body, if that is an actor, and otherwise where it is.
fn topic_of(key: Id, wound: &Wound, is_actor: impl Fn(Id) -> bool) -> Topic {
    let topic = Topic::within(key, Bounds::around(wound.point, Vec3::splat(0.1)), Turns::new(key, [2, 2]));
    let showing = wound.body.filter(|&body| is_actor(body)).map_or(topic.showing, Showing::WithActor);
    Topic { showing, solid: wound.body, needs_light: true, ..topic }
}

impl Blood {
    pub(crate) fn list_facts(&self, solids: &Solids, is_actor: impl Fn(Id) -> bool, sink: &mut impl Sink) {
        let (origin, interval, now) = (sink.origin(), sink.interval(), self.now);
        sink.offer(Topic::of(0_u32, Showing::Everywhere), || self.settings, || SettingsFact(self.settings));
        for (id, state) in self.wounds.active().filter(|(_, it)| self.settings.flow(it.age as f32) > 0.0) {
            let (hit, age) = (SpatterFact::new(&state.wound, origin), state.age as f32);
            let topic = Topic { is_new: age <= interval, ..topic_of(id, &state.wound, &is_actor) };
            let digest = || (hit.point, coarse(now - state.age, 0.25));
            sink.offer(topic, digest, || WoundFact(PackedId::new(id), hit, Bf16::new(age)));
        }
        for mark in self.marks.list.iter() {
            let (turns, age) = (Turns::new(mark.pool.seed, [16, 16]), (now - mark.wet_since) as f32);
            let is_new =
                age <= interval || (age < GROWING && sink.is_due(Turns::new(mark.pool.seed, [4, 4])));
            if (is_new || sink.is_due(turns)) && !mark.is_washed_away() {
                self.offer_mark(mark, (turns, is_new), solids, sink);
            }
        }
        for plume in &self.plumes.list {
            let bounds = Bounds::around(
                plume.position + Vec3::Y * 0.3,
                Vec3::new(1.0, 0.0, 1.0) * 0.5 * plume.radius(),
            );
            let topic = Topic::within((plume.seed, plume.water), bounds, Turns::new(plume.seed, [4, 8]));
            let fact = || PlumeFact {
                water: PackedId::new(plume.water),
                position: Point::new(plume.position, origin),
                seed: plume.seed,
                numbers: [plume.age, plume.wetted, (now - plume.shed) as f32].map(Bf16::new),
            };
            sink.offer(Topic { needs_light: true, drifts: true, ..topic }, || relative(plume.wetted), fact);
        }
    }

    fn offer_mark(&self, mark: &Mark, (turns, is_new): (Turns, bool), solids: &Solids, sink: &mut impl Sink) {
        let plot = &self.marks.plots.list[mark.plot as usize];
        let spot = plot.pose.transform_point(mark.pool.center + mark.normal * CLEARANCE);
        let solid = plot.solid.and_then(|id| solids.get(id).ok());
        let (wearer, is_carried) =
            (solid.and_then(|it| it.owner), solid.is_some_and(|it| it.owner.or(it.body).is_some()));
        let topic = Topic {
            showing: wearer.map_or(Showing::InSight(None), Showing::WithActor),
            is_carried,
            core: is_carried.then_some(spot),
            reach: MARK_REACH * mark.extent,
            needs_light: true,
            is_new,
            ..Topic::within(mark.number, Bounds::of(&[spot]), turns)
        };
        let digest = || {
            let sizes = [mark.pool.wetted, mark.streak.unwrap_or(0.0)];
            (sizes.map(|size| relative(size) >> 2), coarse(mark.wet_since, 5.0))
        };
        let fact = || {
            let normal = Direction::new(mark.normal);
            let (x, y) = normal.get().any_orthonormal_pair();
            MarkFact {
                solid: plot.solid.map(PackedId::new),
                center: Point::new(mark.pool.center, plot.exact_corner()),
                normal,
                turn: libm::roundf(libm::atan2f(mark.along.dot(y), mark.along.dot(x)) * (256.0 / TAU)) as i32
                    as u8,
                sizes: [mark.pool.wetted, mark.extent, mark.first[0]].map(Bf16::new),
                aspect: Share::new(mark.first[1]),
                streak: mark.streak.map(Bf16::new),
                age: Bf16::new((self.now - mark.wet_since) as f32),
                staleness: (10.0 * (mark.wet_since - mark.shed)) as i8,
            }
        };
        sink.offer(topic, digest, fact);
    }

    pub(crate) fn list_events(&self, is_actor: impl Fn(Id) -> bool, sink: &mut impl Sink) {
        let origin = sink.origin();
        for wound in &self.spatters[1] {
            let topic = Topic { turns: Turns::ALWAYS, ..topic_of(Id::NOBODY, wound, &is_actor) };
            sink.offer(topic, || 0_u32, || SpatterFact::new(wound, origin));
        }
    }

    /// Brings what follows from the plumes up to date, once a tick's facts have been applied.
    pub(crate) fn finish_replica(&mut self) {
        self.plumes.index();
    }
}

impl Fact for SettingsFact {
    type System = Blood;
    const KIND: Kind = Kind::BloodSettings;
    const KEEPING: Keeping = Keeping::Always;

    fn apply(&self, blood: &mut Blood, _: &Client, _: &mut Memo) -> Result<Progress> {
        blood.set_settings(&self.0).map(|()| Progress::Done)
    }
}

impl Fact for SpatterFact {
    type System = Blood;
    const KIND: Kind = Kind::Spatter;
    const KEEPING: Keeping = Keeping::Event;

    fn apply(&self, blood: &mut Blood, client: &Client, _: &mut Memo) -> Result<Progress> {
        if client.age < LATEST_HIT {
            blood.spatter(&self.get(client.origin))?;
        }
        Ok(Progress::Done)
    }
}

impl Fact for WoundFact {
    type System = Blood;
    const KIND: Kind = Kind::Wound;
    const KEEPING: Keeping = Keeping::InSight;

    fn subject(&self) -> Option<Id> {
        Some(self.0.get())
    }

    fn apply(&self, blood: &mut Blood, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let (id, wound, age) =
            (self.0.get(), self.1.get(client.origin), self.2.within(0.0, 1.0e6) + client.elapsed());
        // One that is much older than the server's is of an earlier hit with the same id.
        if memo.is_made && blood.wounds.get(id).is_some_and(|old| old.age as f32 > age + LATEST_HIT) {
            blood.wounds.remove(id);
        }
        let old = blood.wounds.get(id).map(|state| state.wound.point);
        memo.is_made |= old.is_none();
        if !memo.is_made {
            return Ok(Progress::Done);
        }
        let (point, progress) = client.ease(old, wound.point);
        blood.set_wound(id, &Wound { point, ..wound })?;
        if let Some(state) = blood.wounds.get_mut(id).filter(|_| old.is_none() && age > LATEST_HIT) {
            state.skip_to(age.into());
        }
        Ok(progress)
    }

    fn withdraw(&self, blood: &mut Blood, _: &Client, memo: &Memo) {
        if memo.is_made {
            blood.remove(self.0.get()).ok();
        }
    }
}

impl Fact for MarkFact {
    type System = Blood;
    const KIND: Kind = Kind::Mark;
    const KEEPING: Keeping = Keeping::InRange;
    const URGENCY: Urgency = Urgency::Low;

    fn can_apply(&self, _: &Blood, solids: &Solids) -> bool {
        self.solid.is_none_or(|id| solids.get(id.get()).is_ok())
    }

    fn apply(&self, blood: &mut Blood, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let solid = self.solid.map(PackedId::get);
        let position = match solid {
            Some(id) => client.solids.get(id)?.pose.transform_point(self.center.get(DVec3::ZERO)),
            None => self.center.get(client.origin),
        };
        let [wetted, extent, first] = self.sizes.map(|size| size.within(1.0e-12, 1.0e3));
        let wet_since = client.then() - f64::from(self.age.within(0.0, 1.0e9));
        let (shed, streak) =
            (wet_since - 0.1 * f64::from(self.staleness), self.streak.map(|it| it.within(0.0, 1.0e3)));
        let (normal, (sin, cos)) = (self.normal.get(), libm::sincosf(f32::from(self.turn) * (TAU / 256.0)));
        let (x, y) = normal.any_orthonormal_pair();
        let (along, seed) = (x * cos + y * sin, Checksum::of(self.center).to_bits() as u32);
        let stain = Stain { solid, ..Stain::new(position, first, seed) };
        let describe = |mark: &mut Mark| {
            let (pool, first) = (Pool { wetted, radius: extent, ..mark.pool }, [first, self.aspect.get()]);
            *mark = Mark { pool, normal, along, extent, first, streak, wet_since, shed, ..*mark };
        };
        memo.number = blood.marks.put((memo.number, stain), client.solids, &blood.settings, describe);
        Ok(Progress::Done)
    }

    fn withdraw(&self, blood: &mut Blood, _: &Client, memo: &Memo) {
        blood.marks.wipe(memo.number);
    }
}

impl Fact for PlumeFact {
    type System = Blood;
    const KIND: Kind = Kind::Plume;
    const KEEPING: Keeping = Keeping::InRange;
    const URGENCY: Urgency = Urgency::Low;

    fn subject(&self) -> Option<Id> {
        Some(Id::from_key(self.seed.into()))
    }

    fn apply(&self, blood: &mut Blood, client: &Client, _: &mut Memo) -> Result<Progress> {
        let ([age, wetted, shed], seed) = (self.numbers.map(|it| it.within(0.0, 1.0e9)), self.seed);
        let (water, position, shed) =
            (self.water.get(), self.position.get(client.origin), client.then() - f64::from(shed));
        let plume = BloodPlume {
            water,
            position,
            velocity: Vec3::ZERO,
            age: age + client.elapsed(),
            seed,
            wetted,
            shed,
        };
        // One that has ended on the way is refused here.
        if plume.check().is_ok() {
            match blood.plumes.list.iter_mut().find(|it| it.seed == seed) {
                Some(old) => (old.wetted, old.shed) = (wetted, shed),
                None => blood.plumes.add(plume),
            }
        }
        Ok(Progress::Done)
    }

    fn withdraw(&self, blood: &mut Blood, _: &Client, _: &Memo) {
        blood.plumes.list.retain(|plume| plume.seed != self.seed);
    }
}
