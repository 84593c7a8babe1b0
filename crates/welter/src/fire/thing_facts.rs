//! Fires and flammable things as a server tells of them. Nothing is told of a thing that has never burnt.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::combustible::{Combustible, FlameState};
use super::creep::Creep;
use super::parts::Parts;
use super::puddle::Spills;
use super::thermal::Thermal;
use super::{Fire, FireChange, FireEvent, Fires, Flame, Puddle};
use crate::base::{Id, Result, require};
use crate::fact::{
    Bf16, Client, Direction, Fact, Keeping, Kind, Memo, PackedId, Point, Progress, Share, Showing, Sink,
    Topic, Turns, Urgency, coarse, relative,
};
use crate::geometry::{Bounds, Solids};
use crate::math::Checksum;

/// A flame's light shows for this many times its height.
const GLOW: f32 = 15.0;

/// The state of a small thing, or of a fire.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ThingFact {
    id: PackedId,
    /// How far its flames have grown, if it has any.
    grown: Option<Share>,
    /// The share of its fuel that is gone, in 65,535ths.
    burnt: u16,
    wetness: Share,
}

/// A fire, which a client need not have: its state, and what it takes to make it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SourceFact {
    state: ThingFact,
    position: Point,
    /// Its [`numbers_of`], unless it is a torch. A carried one is sent in every update.
    numbers: Option<[Bf16; 6]>,
    is_enclosed: bool,
}

/// One block of a large thing: for each of its parts, how much is burnt and how far its flames have grown.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PartsFact {
    id: PackedId,
    block: u32,
    parts: Vec<[Share; 2]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PuddleFact {
    id: PackedId,
    position: Point,
    normal: Direction,
    litres: Bf16,
    is_afloat: bool,
    /// The seconds since it burnt out, if it has.
    burnt_since: Option<Bf16>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct EventFact(PackedId, FireChange, Point);

/// The things that have burnt at some time, which a server keeps a list of, since the others are far more.
#[derive(Debug, Default)]
pub(crate) struct Kindled {
    /// They are in id order, each with its turns while it is not on fire.
    all: Vec<(Id, Turns)>,
    /// Those that have caught or gone out since the last update.
    recent: Vec<Id>,
    /// Working memory for the squares of a patch that burn.
    squares: Vec<[u32; 2]>,
}

impl Kindled {
    pub fn of(fires: &Fires) -> Self {
        let has_burnt = |thing: &Combustible| thing.lit.is_some() || thing.burnt_share() > 0.0;
        let ids = fires.combustibles.iter().filter(|(_, thing)| has_burnt(thing));
        Self { all: ids.map(|(id, _)| Self::entry(id)).collect(), ..Self::default() }
    }

    fn entry(id: Id) -> (Id, Turns) {
        (id, Turns::new(id, [16, 16]))
    }

    /// Takes note of a step's events.
    pub fn follow(&mut self, fires: &Fires) {
        for &FireEvent { id, .. } in fires.events.iter().filter(|it| fires.combustibles.get(it.id).is_some())
        {
            if let Err(place) = self.all.binary_search_by_key(&id, |entry| entry.0) {
                self.all.insert(place, Self::entry(id));
            }
            self.recent.push(id);
        }
    }
}

fn numbers_of(&Fire { radius, fuel, flame, .. }: &Fire) -> [f32; 6] {
    [radius, fuel, flame.heat, flame.height, flame.reach, flame.smoke]
}

/// A thing is seen by its own box, or by the flames over that.
fn topic_of(thing: &Combustible, (bounds, is_lit): (Bounds, bool), key: u32, turns: Turns) -> Topic {
    let flames = Vec3::Y * if is_lit { 0.7 * thing.desc.settings.flame.height } else { 0.0 };
    Topic {
        showing: Showing::InSight(thing.desc.bearer.or(Some(thing.id))),
        core: Some(bounds.center()),
        solid: Some(thing.id),
        needs_light: !is_lit,
        ..Topic::within((thing.id, key), Bounds { high: bounds.high + flames, ..bounds }, turns)
    }
    .glowing(GLOW * flames.y)
}

impl Fires {
    pub(crate) fn list_facts(&self, kindled: &mut Kindled, sink: &mut impl Sink) {
        kindled.recent.sort_unstable();
        let is_new = |id| kindled.recent.binary_search(&id).is_ok();
        for &(id, slot) in &self.burning {
            self.offer_thing(self.combustibles.at(slot), Turns::new(id, [1, 4]), is_new(id), sink);
        }
        kindled.all.retain(|&(id, turns)| {
            if (is_new(id) || sink.is_due(turns)) && !self.is_burning(id) {
                let Some(thing) = self.combustibles.get(id).filter(|it| !it.desc.is_source) else {
                    return false;
                };
                self.offer_thing(thing, turns, is_new(id), sink);
            }
            true
        });
        // A fire is told of even if it has never burnt, since a client's would be lit from the start.
        for (id, turns) in self.sources.iter().map(|&id| Kindled::entry(id)) {
            if (is_new(id) || sink.is_due(turns)) && !self.is_burning(id) {
                self.combustibles
                    .get(id)
                    .into_iter()
                    .for_each(|thing| self.offer_thing(thing, turns, is_new(id), sink));
            }
        }
        kindled.recent.clear();
        self.spills.puddles.iter().for_each(|puddle| puddle.offer(sink));
        self.ground.patches.iter().for_each(|(_, patch)| patch.list_facts(&mut kindled.squares, sink));
    }

    fn offer_thing(&self, thing: &Combustible, turns: Turns, is_new: bool, sink: &mut impl Sink) {
        let (now, origin, settings) = (self.clock.seconds(), sink.origin(), &thing.desc.settings);
        let topic = Topic { is_new, ..topic_of(thing, (thing.obb.bounds(), thing.lit.is_some()), 0, turns) };
        if let Some((creep, shape)) = self.creeps.of(thing).zip(thing.parts.as_deref()) {
            return if sink.is_in_range(topic.bounds) {
                offer_parts(thing, (creep, shape), topic, sink)
            };
        }
        // A flame that burns on as it is has a fixed time at which it would go out. Rain makes that less sure.
        let refresh = sink.refresh(1.0);
        let digest = || match thing.lit {
            Some(lit) => {
                let end = now + f64::from((1.0 - thing.burnt_share()) * thing.fuel());
                (true, [coarse(end, 0.5), if lit.damping > 0.0 { refresh } else { 0 }])
            }
            None => (false, [coarse(thing.burnt_share(), 0.01), 0]),
        };
        let state = || ThingFact {
            id: PackedId::new(thing.id),
            grown: thing.lit.map(|lit| Share::new(lit.grown)),
            burnt: (thing.burnt_share() * f32::from(u16::MAX)) as u16,
            wetness: Share::new(thing.thermal.wetness(settings, now)),
        };
        if !thing.desc.is_source {
            return sink.offer(topic, digest, state);
        }
        let fire = Fire::new(thing.desc.bounds.high.x, settings.flame).with_fuel(settings.fuel);
        let (position, numbers) = (Point::new(thing.desc.pose.position, origin), numbers_of(&fire));
        let fact = || SourceFact {
            state: state(),
            position,
            numbers: (numbers != numbers_of(&Fire::torch())).then(|| numbers.map(Bf16::new)),
            is_enclosed: thing.desc.is_enclosed,
        };
        sink.offer(topic, || (digest(), (position, numbers)), fact);
    }

    pub(crate) fn list_events(&self, sink: &mut impl Sink) {
        let origin = sink.origin();
        for &FireEvent { id, change, position, .. } in &self.events {
            let spot = Bounds::around(position + Vec3::Y * 0.5, Vec3::splat(0.4));
            let topic = self.combustibles.get(id).map_or(Topic::event(spot), |thing| {
                topic_of(
                    thing,
                    (if thing.parts.is_some() { spot } else { thing.obb.bounds() }, true),
                    0,
                    Turns::ALWAYS,
                )
            });
            sink.offer(
                topic,
                || 0_u32,
                || EventFact(PackedId::new(id), change, Point::new(position, origin)),
            );
        }
    }

    /// On a client, the things whose state the server has set in the last step.
    #[doc(hidden)]
    pub fn rewritten(&self) -> &[Id] {
        &self.rewritten
    }

    /// Lists a thing as burning or not, after its state was written.
    fn follow_state(&mut self, id: Id, slot: usize) {
        self.rewritten.push(id);
        match (self.combustibles.at(slot).lit.is_some(), self.flames.get(id).is_some()) {
            (true, false) => self.add_flame(id, slot),
            (false, _) => self.forget_flame(id),
            (true, true) => {}
        }
    }

    /// A digest of where a thing is.
    fn place_digest(&self, id: Id) -> u64 {
        Checksum::of(self.combustibles.get(id).map(|thing| thing.desc.pose)).to_bits()
    }

    /// Whether a withdrawn fact means that a thing is as new. If that has moved since, the fact has only gone out of sight with it.
    fn is_renewed(&self, id: Id, client: &Client, memo: &Memo) -> bool {
        client.starts_over || memo.number == self.place_digest(id)
    }

    /// Makes a thing as it was before any fire.
    fn renew(&mut self, id: Id) {
        let Some(slot) = self.combustibles.slot_of(id) else { return };
        let thing = self.combustibles.at_mut(slot);
        *thing = Combustible::new(id, (thing.desc, thing.parts.clone()), None, self.clock.seconds());
        self.creeps.remove(id);
        self.follow_state(id, slot);
    }
}

/// Each block is perceived by itself, so a fire in a back room is not told to those who see the front of the house.
fn offer_parts(thing: &Combustible, (creep, shape): (&Creep, &Parts), whole: Topic, sink: &mut impl Sink) {
    for (block, number) in shape.blocks.iter().zip(0_u32..) {
        let turns = if thing.lit.is_some() { Turns::new((thing.id, number), [4, 8]) } else { whole.turns };
        let parts = &creep.parts[block.parts.clone()];
        if !(whole.is_new || sink.is_due(turns)) || parts.iter().all(|part| part.burnt + part.grown == 0.0) {
            continue;
        }
        let is_lit = parts.iter().any(|part| part.grown > 0.0);
        let topic = topic_of(thing, (thing.place_box(block.bounds).bounds(), is_lit), number, turns);
        // The thing's own solid hides its far side, so the box is made to stand out from that.
        let topic =
            Topic { showing: Showing::InSight(None), solid: None, bounds: topic.bounds.grown(0.03), ..topic };
        let digest = || {
            let mut sum = Checksum::of(coarse(parts[0].burnt, 0.2));
            parts.iter().for_each(|part| sum.add(part.grown > 0.0 || part.burnt >= 1.0));
            (sum, parts.iter().any(|part| part.grown == 0.0 && (1.0e-6..1.0).contains(&part.burnt)))
        };
        let states = || parts.iter().map(|part| [part.burnt, part.grown].map(Share::new)).collect();
        let fact = || PartsFact { id: PackedId::new(thing.id), block: number, parts: states() };
        sink.offer(Topic { is_new: whole.is_new, ..topic }, digest, fact);
    }
}

impl Puddle {
    fn offer(&self, sink: &mut impl Sink) {
        let (origin, age) = (sink.origin(), (sink.clock().seconds() - self.stirred_at) as f32);
        let spot = Bounds::of(&[self.position + self.normal * 0.05]);
        let topic = Topic { needs_light: true, ..Topic::within(self.id, spot, Turns::new(self.id, [4, 8])) };
        let place = self.position.as_dvec3() + origin;
        let digest =
            || (place.to_array().map(|it| coarse(it, 0.05)), (relative(self.litres) >> 2, self.is_burnt));
        let fact = || PuddleFact {
            id: PackedId::new(self.id),
            position: Point::new(self.position, origin),
            normal: Direction::new(self.normal),
            litres: Bf16::new(self.litres),
            is_afloat: self.is_afloat,
            burnt_since: self.is_burnt.then(|| Bf16::new(age)),
        };
        sink.offer(topic, digest, fact);
    }
}

impl Fact for ThingFact {
    type System = Fires;
    const KIND: Kind = Kind::Thing;
    const KEEPING: Keeping = Keeping::Always;

    fn subject(&self) -> Option<Id> {
        Some(self.id.get())
    }

    fn can_apply(&self, fires: &Fires, _: &Solids) -> bool {
        fires.combustibles.get(self.id.get()).is_some()
    }

    fn apply(&self, fires: &mut Fires, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let id = self.id.get();
        memo.number = fires.place_digest(id);
        let Some(slot) = fires.combustibles.slot_of(id) else { return Ok(Progress::Done) };
        let thing = fires.combustibles.at_mut(slot);
        let burning = if self.grown.is_some() { client.elapsed() } else { 0.0 };
        // The time that an endless fire has burnt drives its flicker, so the client's own count stays.
        if thing.fuel().is_finite() {
            thing.set_burnt_share(
                (f32::from(self.burnt) / f32::from(u16::MAX) + burning / thing.fuel()).min(1.0),
            );
        }
        thing.lit = self.grown.filter(|_| thing.has_fuel()).map(|grown| {
            let grown = (grown.get() + burning * thing.growth_rate()).min(1.0);
            FlameState { grown, ..thing.lit.unwrap_or(FlameState::new(grown, 0.0)) }
        });
        (thing.thermal, thing.is_submerged) = (Thermal::cold(self.wetness.get(), client.then()), false);
        fires.creeps.remove(id);
        fires.follow_state(id, slot);
        Ok(Progress::Done)
    }

    fn withdraw(&self, fires: &mut Fires, client: &Client, memo: &Memo) {
        if fires.is_renewed(self.id.get(), client, memo) {
            fires.renew(self.id.get());
        }
    }
}

impl Fact for SourceFact {
    type System = Fires;
    const KIND: Kind = Kind::FireSource;
    const KEEPING: Keeping = Keeping::InSight;

    fn subject(&self) -> Option<Id> {
        self.state.subject()
    }

    fn apply(&self, fires: &mut Fires, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let id = self.state.id.get();
        let old = fires.combustibles.get(id).map(|thing| thing.desc.pose.position);
        memo.is_made |= old.is_none();
        let (position, progress) =
            client.ease(old.filter(|_| memo.is_made), self.position.get(client.origin));
        if memo.is_made {
            let [radius, fuel, heat, height, reach, smoke] =
                self.numbers.map_or(numbers_of(&Fire::torch()), |numbers| numbers.map(Bf16::get));
            let (flame, is_enclosed) = (Flame::new(heat, height, reach, smoke), self.is_enclosed);
            let fire = Fire { radius, fuel, flame, is_enclosed, starts_unlit: true, ..Fire::campfire() };
            fires.set_source(id, &fire, position)?;
        }
        self.state.apply(fires, client, memo).map(|_| progress)
    }

    fn withdraw(&self, fires: &mut Fires, _: &Client, memo: &Memo) {
        if memo.is_made {
            fires.remove(self.state.id.get()).ok();
        }
    }
}

impl Fact for PartsFact {
    type System = Fires;
    const KIND: Kind = Kind::Parts;
    const KEEPING: Keeping = Keeping::Always;

    fn subject(&self) -> Option<Id> {
        Some(Id::from_key(Checksum::of((self.id.get(), self.block)).to_bits()))
    }

    fn can_apply(&self, fires: &Fires, _: &Solids) -> bool {
        fires.combustibles.get(self.id.get()).is_some_and(|thing| thing.parts.is_some())
    }

    fn apply(&self, fires: &mut Fires, client: &Client, memo: &mut Memo) -> Result<Progress> {
        let id = self.id.get();
        memo.number = fires.place_digest(id);
        let Some(slot) = fires.combustibles.slot_of(id) else { return Ok(Progress::Done) };
        let thing = fires.combustibles.at_mut(slot);
        let block = thing.parts.as_ref().and_then(|shape| shape.blocks.get(self.block as usize));
        let range = block.map_or(0..0, |block| block.parts.clone());
        require("parts", range.len() == self.parts.len())?;
        fires.creeps.change(thing, 0.0, |creep, thing, shape| {
            for (part, &[burnt, grown]) in range.zip(&self.parts) {
                let burning = if grown.get() > 0.0 { client.elapsed() } else { 0.0 };
                let burnt = (burnt.get() + burning / thing.fuel()).min(1.0);
                let grown =
                    if burnt < 1.0 { (grown.get() + burning * thing.growth_rate()).min(1.0) } else { 0.0 };
                creep.set_part(part, [burnt, grown], shape);
            }
        });
        fires.follow_state(id, slot);
        Ok(Progress::Done)
    }

    fn withdraw(&self, fires: &mut Fires, client: &Client, memo: &Memo) {
        if fires.is_renewed(self.id.get(), client, memo) && self.can_apply(fires, client.solids) {
            let blank = Self { parts: vec![[Share::new(0.0); 2]; self.parts.len()], ..*self };
            blank.apply(fires, client, &mut Memo::default()).ok();
        }
    }
}

impl Fact for PuddleFact {
    type System = Fires;
    const KIND: Kind = Kind::Puddle;
    const KEEPING: Keeping = Keeping::InRange;

    fn subject(&self) -> Option<Id> {
        Some(self.id.get())
    }

    fn apply(&self, fires: &mut Fires, client: &Client, _: &mut Memo) -> Result<Progress> {
        let (id, puddles) = (self.id.get(), &mut fires.spills.puddles);
        let puddle = Puddle {
            id,
            position: self.position.get(client.origin),
            normal: self.normal.get(),
            litres: self.litres.within(0.0, 1.0e9),
            is_afloat: self.is_afloat,
            is_burnt: self.burnt_since.is_some(),
            stirred_at: (client.then() - f64::from(self.burnt_since.map_or(0.0, |it| it.within(0.0, 1.0e6))))
                .max(0.0),
            carrier: None,
        };
        match puddles.binary_search_by_key(&id, |puddle| puddle.id) {
            Ok(place) => puddles[place] = puddle,
            Err(place) => {
                require("puddles", id.is_puddle() && puddles.len() < Spills::CAPACITY)?;
                puddles.insert(place, puddle);
            }
        }
        if puddle.is_burnt {
            fires.remove(id).ok();
        } else {
            fires.set(id, puddle.desc(), None)?;
        }
        Ok(Progress::Done)
    }

    fn withdraw(&self, fires: &mut Fires, _: &Client, _: &Memo) {
        let id = self.id.get();
        if let Ok(place) = fires.spills.puddles.binary_search_by_key(&id, |puddle| puddle.id) {
            fires.spills.puddles.remove(place);
            fires.remove(id).ok();
        }
    }
}

impl Fact for EventFact {
    type System = Fires;
    const KIND: Kind = Kind::FireEvent;
    const KEEPING: Keeping = Keeping::Event;
    const URGENCY: Urgency = Urgency::High;

    fn apply(&self, fires: &mut Fires, client: &Client, _: &mut Memo) -> Result<Progress> {
        let (tick, position) = (client.event_tick(), self.2.get(client.origin));
        fires.events.push(FireEvent { id: self.0.get(), change: self.1, tick, position });
        Ok(Progress::Done)
    }
}
