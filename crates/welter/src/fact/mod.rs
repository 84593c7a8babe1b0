//! What replication needs of each system: the facts that a server can tell of it, and how a client takes them in.
//!
//! A fact says how one thing is at one tick, in a form from which a client can carry it on: a puff with its velocity, a flame with
//! the fuel that it has left. So it is sent again only when something has happened that the client could not foresee.

mod packed;
mod topic;

use glam::{DVec3, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::packed::{Bf16, Direction, PackedId, Point, Share, coarse, relative};
pub(crate) use self::topic::{Showing, Topic, Turns};
use crate::base::{Clock, Id, Result};
use crate::geometry::{Bounds, Solids};
use crate::math::Hashable;

/// The first byte of a fact, which says what type the rest is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Kind {
    Rules,
    Wind,
    WindVolume,
    Blast,
    Weather,
    Lighting,
    Lamp,
    Water,
    Flood,
    Thing,
    FireSource,
    Parts,
    Puddle,
    GroundFlames,
    Scorch,
    FireEvent,
    Puff,
    Layer,
    Hole,
    BloodSettings,
    Wound,
    Spatter,
    Mark,
    Plume,
    Fireball,
    Explosion,
    Splash,
    Hearing,
    Exposure,
    ExposureEvent,
    Blip,
}

/// How long a team knows a fact that it does not perceive any more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Keeping {
    /// It is dropped, as a torch is that may since have been carried anywhere.
    #[default]
    InSight,
    /// It is kept while its place is in range, so that it is there at once when a player turns round.
    InRange,
    /// It is kept until the team sees that it is no longer so.
    Always,
    /// It happens once.
    Event,
}

/// Where not all fits in an update, the first of these goes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Urgency {
    /// All else depends on it, or the game reacts to it.
    High,
    /// It hides, lights or hurts.
    #[default]
    Usual,
    /// It is a trace of what has been.
    Low,
}

/// Whether a fact has been taken in, or wants to be offered again in the next tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Done,
    Ongoing,
}

pub(crate) trait Fact: Serialize + DeserializeOwned {
    type System;
    const KIND: Kind;
    const KEEPING: Keeping;
    const URGENCY: Urgency = Urgency::Usual;

    /// What it is about, among the facts of its kind. With `None` it is known only by its handle.
    fn subject(&self) -> Option<Id> {
        None
    }

    /// Whether the client has the thing that it is about. If not, it waits until the game has added that.
    fn can_apply(&self, _: &Self::System, _: &Solids) -> bool {
        true
    }

    /// Makes a client's system agree with it.
    fn apply(&self, system: &mut Self::System, client: &Client, memo: &mut Memo) -> Result<Progress>;

    /// Takes back what it did, when the team no longer knows it.
    fn withdraw(&self, _: &mut Self::System, _: &Client, _: &Memo) {}
}

/// A client's surroundings, as a fact is applied or withdrawn.
pub(crate) struct Client<'a> {
    pub solids: &'a Solids,
    pub origin: DVec3,
    pub clock: &'a Clock,
    pub wind: &'a dyn Fn(Vec3) -> Vec3,
    /// How many seconds ago the fact was so. It is negative while the client's clock is behind.
    pub age: f32,
    /// Whether the server has started over, so that even what is remembered is no longer true.
    pub starts_over: bool,
}

impl Client<'_> {
    pub fn elapsed(&self) -> f32 {
        self.age.max(0.0)
    }

    /// The game time at which the fact was so.
    pub fn then(&self) -> f64 {
        self.clock.seconds() - f64::from(self.age)
    }

    /// The number of the step that made an event.
    pub fn event_tick(&self) -> u64 {
        self.clock.tick().saturating_add_signed(-1 - libm::roundf(self.age * self.clock.rate()) as i64)
    }

    /// Moves something for one tick toward where the server has it, so that it does not jump from update to update.
    pub fn ease(&self, from: Option<Vec3>, to: Vec3) -> (Vec3, Progress) {
        /// The gap shrinks to 37% in this many seconds.
        const LAG: f32 = 0.06;
        match from.filter(|from| (0.002..10.0).contains(&from.distance(to))) {
            Some(from) => (to.lerp(from, libm::expf(-self.clock.step_seconds() / LAG)), Progress::Ongoing),
            None => (to, Progress::Done),
        }
    }
}

/// What a client keeps from one fact about a subject to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    /// Whether the thing is there only because of the fact. If the game has added it, the game goes on placing it.
    pub is_made: bool,
    /// The number that the client has given the thing, or 0.
    pub number: u64,
}

/// What a system lists its facts to.
pub(crate) trait Sink {
    fn clock(&self) -> &Clock;

    fn origin(&self) -> DVec3;

    /// The seconds since the last update. What is no older is new.
    fn interval(&self) -> f32;

    /// Whether this update looks at a topic with these turns. Asking first saves making the topic.
    fn is_due(&self, turns: Turns) -> bool;

    /// Whether some team that is served could perceive anything in a box.
    fn is_in_range(&self, bounds: Bounds) -> bool;

    /// Lists a thing as it is now. `digest` changes when the fact is to be sent again, and may depend on nothing else that is hidden.
    fn offer<F: Fact, D: Hashable>(&mut self, topic: Topic, digest: impl Fn() -> D, fact: impl Fn() -> F);

    /// A count that goes up once in some seconds, for the digest of what a client can carry on only roughly.
    fn refresh(&self, seconds: f64) -> u64 {
        (self.clock().seconds() / seconds) as u64
    }
}
