//! Smoke as a server tells of it: each puff that shows, and not what made it.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::layer::Gas;
use super::layers::id_of;
use super::puff::LEG_SECONDS;
use super::{Hole, Puff, PuffKind, SmokeLayer, Smokes, Wet};
use crate::base::{Clock, Id, Result};
use crate::fact::{
    Bf16, Client, Fact, Keeping, Kind, Memo, PackedId, Point, Progress, Share, Sink, Topic, Turns, coarse,
    relative,
};
use crate::geometry::{Bay, BayKey, Bounds, Solids};

/// A client's own source makes puffs for this many seconds. The server's have the same seeds, and take their places as they come.
const PREDICTION_SECONDS: f64 = 5.0;
/// A hole is told in pieces of this many metres, and of no more than the second number.
const HOLE_PIECE: f32 = 4.0;
const MAX_HOLE_PIECES: u32 = 250;
/// A puff or a layer with this optical depth is a screen.
const SCREEN_DEPTH: f32 = 0.1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PuffFact {
    /// Where its present leg began.
    start: Point,
    velocity: [Bf16; 3],
    deck: Option<[Bf16; 3]>,
    kind: PuffKind,
    seed: [u8; 4],
    /// How many legs it has finished, and how much of this one.
    age: (u16, Share),
    /// Its life, its amount, its first and last radius, and its rise.
    numbers: [Bf16; 5],
    drift: Share,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LayerFact {
    key: BayKey,
    /// The bay's corner is left out. Under a moving ceiling it is told from that solid's position.
    bay: Bay,
    corner: Point,
    carrier: Option<PackedId>,
    /// Its volume, its amount, its soot and its heat.
    gas: [Bf16; 4],
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct HoleFact {
    ends: [Point; 2],
    /// Its greatest radius, the seconds that it lasts, and its age.
    numbers: [Bf16; 3],
}

impl Smokes {
    pub(crate) fn list_facts(&self, sink: &mut impl Sink) {
        let (origin, interval) = (sink.origin(), sink.interval());
        for puff in &self.puffs {
            let (turns, is_new) = (Turns::new(puff.seed, [4, 8]), puff.age <= interval);
            if !is_new && !sink.is_due(turns) {
                continue;
            }
            let topic = Topic {
                is_new,
                drifts: true,
                is_screen: puff.amount() > SCREEN_DEPTH * puff.radius * puff.radius,
                seconds_left: puff.life - puff.age,
                ..Topic::within(
                    puff.number,
                    Bounds::around(puff.position, Vec3::splat(0.5 * puff.radius)),
                    turns,
                )
            };
            let fact = || PuffFact {
                start: Point::new(puff.start, origin),
                velocity: Bf16::of_vector(puff.velocity),
                deck: (puff.deck != Vec3::ZERO).then(|| Bf16::of_vector(puff.deck)),
                kind: puff.kind,
                seed: puff.seed.to_le_bytes(),
                age: (puff.legs as u16, Share::new(puff.age / LEG_SECONDS - puff.legs as f32)),
                numbers: [puff.life, puff.amount, puff.radii[0], puff.radii[1], puff.rise].map(Bf16::new),
                drift: Share::new(puff.drift),
            };
            sink.offer(topic, || (puff.radii, relative(puff.amount)), fact);
        }
        self.layers.all.iter().for_each(|(id, layer)| layer.offer(id, sink));
        self.holes.iter().for_each(|hole| self.offer_hole(hole, sink));
    }

    /// A bullet's tunnel starts at a gun that may be hidden. So it is told in pieces, as each shows in the smoke, and the ends of
    /// those lie on a lattice.
    fn offer_hole(&self, hole: &Hole, sink: &mut impl Sink) {
        let (origin, (way, length)) = (sink.origin(), hole.axis.normalize_and_length());
        let way = if length > 0.0 { way } else { Vec3::ZERO };
        let lead =
            (hole.position.as_dvec3() + origin).dot(way.as_dvec3()).rem_euclid(HOLE_PIECE.into()) as f32;
        for piece in 0..=(((lead + length) / HOLE_PIECE) as u32).min(MAX_HOLE_PIECES) {
            let ends =
                [piece, piece + 1].map(|n| hole.position + way * (n as f32 * HOLE_PIECE - lead).min(length));
            let bounds = Bounds::of(&ends).grown(hole.max_radius);
            let mut has_smoke = self.index.any_near(bounds);
            self.layers.visit(&bounds, |layer| has_smoke |= layer.bounds().overlaps(bounds));
            if has_smoke {
                let places = ends.map(|end| Point::new(end, origin));
                let bounds = Bounds::around(bounds.center(), Vec3::splat(0.5 * hole.max_radius));
                let topic = Topic::within(places, bounds, Turns::ALWAYS);
                let fact = || HoleFact {
                    ends: places,
                    numbers: [hole.max_radius, hole.seconds, hole.age].map(Bf16::new),
                };
                sink.offer(Topic { seconds_left: hole.seconds - hole.age, ..topic }, || 0_u32, fact);
            }
        }
    }

    /// A client's step. The puffs drift on, and all that is new comes from the server, but for the client's own predictions.
    pub(crate) fn step_replica(
        &mut self,
        (solids, wet): (&Solids, Option<&Wet>),
        clock: &Clock,
        (wind, deck): (impl Fn(Vec3) -> Vec3, impl Fn(Vec3) -> Vec3),
    ) {
        self.emit_from_sources(solids, clock, PREDICTION_SECONDS, (&wind, &deck));
        self.emit_bursts(solids, clock, (&wind, &deck));
        self.age_holes(clock.step_seconds());
        self.layers.follow_carriers(solids);
        self.move_puffs(clock.step_seconds(), solids, wet, wind);
    }

    /// Brings what follows from the puffs up to date, once a tick's facts have been applied.
    pub(crate) fn finish_replica(&mut self, solids: &Solids) {
        self.index.follow(&self.puffs, self.capacity);
        self.cut_holes(solids);
    }
}

impl SmokeLayer {
    fn offer(&self, id: Id, sink: &mut impl Sink) {
        let (origin, bounds) = (sink.origin(), self.bounds());
        let corner = match self.carrier {
            Some((_, pose)) => Point::new(self.bay.corner - pose.position, DVec3::ZERO),
            None => Point::new(self.bay.corner, origin),
        };
        let Gas { volume, amount, soot, heat, .. } = self.gas;
        let fact = || {
            let (mut bay, carrier) = (self.bay, self.carrier.map(|(id, _)| PackedId::new(id)));
            bay.corner = Vec3::ZERO;
            LayerFact {
                key: self.key,
                bay,
                corner,
                carrier,
                gas: [volume, amount, soot, heat].map(Bf16::new),
            }
        };
        let digest = || {
            ((self.bay.size, coarse(self.height, 0.03)), [self.density(), self.gas.warmth()].map(relative))
        };
        // Under a slanting roof only the lower part of the box is in the bay.
        let core = Some(bounds.center().with_y(bounds.low.y));
        let is_screen = self.density() * self.bay.size.max_element() > SCREEN_DEPTH;
        // All layers have one turn, so that those of a room that has changed are replaced in one update.
        let topic = Topic::within(id, bounds, Turns::new(0_u32, [4, 4]));
        sink.offer(Topic { core, is_screen, is_carried: self.carrier.is_some(), ..topic }, digest, fact);
    }
}

impl Fact for PuffFact {
    type System = Smokes;
    const KIND: Kind = Kind::Puff;
    const KEEPING: Keeping = Keeping::InRange;

    fn apply(&self, smokes: &mut Smokes, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let [life, amount, first, last, rise] = self.numbers;
        let (seed, start, life) =
            (u32::from_le_bytes(self.seed), self.start.get(client.origin), life.within(0.01, 3600.0));
        let mut puff = Puff {
            velocity: Bf16::vector(self.velocity),
            deck: self.deck.map_or(Vec3::ZERO, Bf16::vector),
            amount: amount.within(0.0, 1.0e5),
            radii: [first, last].map(|it| it.within(0.01, 100.0)),
            rise: rise.within(-100.0, 100.0),
            drift: self.drift.get(),
            legs: self.age.0.into(),
            ..Puff::blank(
                (self.kind, seed),
                start,
                [((f32::from(self.age.0) + self.age.1.get()) * LEG_SECONDS).min(life), life],
            )
        };
        puff.catch_up(client.elapsed(), client.solids, client.wind);
        puff.check()?;
        // The puff that the handle stood for ends, unless it is this one. One that the client has predicted goes on as it is.
        let known = smokes.puffs.iter().position(|it| it.number == memo.number);
        let predicted = || smokes.puffs.iter().position(|it| it.seed == seed && it.source != Id::NOBODY);
        match (known.filter(|&row| smokes.puffs[row].seed == seed), predicted()) {
            (Some(row), _) => smokes.puffs[row] = Puff { number: memo.number, ..puff },
            (None, Some(row)) => {
                (smokes.puffs[row].source, memo.number) = (Id::NOBODY, smokes.puffs[row].number);
                known.into_iter().for_each(|row| _ = smokes.puffs.remove(row));
            }
            (None, None) => {
                known.into_iter().for_each(|row| _ = smokes.puffs.remove(row));
                if puff.age < puff.life && smokes.make_room(client.solids, client.wind) {
                    memo.number = smokes.made;
                    smokes.puffs.push(Puff { number: memo.number, ..puff });
                }
            }
        }
        Ok(Progress::Done)
    }

    fn withdraw(&self, smokes: &mut Smokes, _: &Client, memo: &Memo) {
        smokes.puffs.retain(|puff| puff.number != memo.number);
    }
}

impl Fact for LayerFact {
    type System = Smokes;
    const KIND: Kind = Kind::Layer;
    const KEEPING: Keeping = Keeping::InRange;

    fn subject(&self) -> Option<Id> {
        Some(id_of(self.key))
    }

    fn can_apply(&self, _: &Smokes, solids: &Solids) -> bool {
        self.carrier.is_none_or(|id| solids.get(id.get()).is_ok())
    }

    fn apply(&self, smokes: &mut Smokes, client: &Client, _: &mut Memo) -> Result<Progress> {
        let carrier =
            self.carrier.map(|id| client.solids.get(id.get()).map(|it| (id.get(), it.pose))).transpose()?;
        let mut bay = self.bay;
        bay.corner = match carrier {
            Some((_, pose)) => pose.position + self.corner.get(DVec3::ZERO),
            None => self.corner.get(client.origin),
        };
        bay.check()?;
        let (mut layer, [volume, amount, soot, heat]) =
            (SmokeLayer::new(self.key, bay, carrier), self.gas.map(|it| it.within(0.0, 1.0e12)));
        layer.gas = Gas { amount, soot: soot.min(amount), ..Gas::hot(volume, heat) };
        layer.level();
        layer.check().and_then(|()| smokes.layers.put(layer)).map(|()| Progress::Done)
    }

    fn withdraw(&self, smokes: &mut Smokes, _: &Client, _: &Memo) {
        smokes.layers.remove(id_of(self.key));
    }
}

impl Fact for HoleFact {
    type System = Smokes;
    const KIND: Kind = Kind::Hole;
    const KEEPING: Keeping = Keeping::InRange;

    fn apply(&self, smokes: &mut Smokes, client: &Client, _: &mut Memo) -> Result<Progress> {
        let ([from, to], [radius, seconds, age]) =
            (self.ends.map(|end| end.get(client.origin)), self.numbers);
        let (seconds, age) = (seconds.within(0.1, 3600.0), age.within(0.0, 3600.0) + client.elapsed());
        if age < seconds {
            smokes.clear_along(from, to, radius.within(0.01, 1.0e4), seconds)?;
            smokes.holes.last_mut().into_iter().for_each(|hole| hole.age = age.min(hole.seconds));
        }
        Ok(Progress::Done)
    }
}
