//! Lists the facts of all systems on a server, and hands each to its system on a client.

use serde::{Deserialize, Serialize};

use super::couplings::Couplings;
use super::lending::wind_of;
use super::systems::Environment;
use crate::base::{Clock, Id, Result, Tick};
use crate::fact::{Client, Fact, Keeping, Kind, Memo, Point, Progress, Showing, Sink, Topic, Turns, Urgency};
use crate::fire::Kindled;
use crate::{blood, exposure, fire, impact, light, rain, smoke, sound, water, wind};

/// The rate of the clock and the couplings. A client applies nothing before it has these.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RulesFact {
    clock: Clock,
    couplings: Couplings,
}

impl RulesFact {
    /// The server's clock at a tick.
    pub fn clock_at(&self, tick: Tick) -> Result<Clock> {
        let clock = self.clock.at(tick);
        clock.check().map(|()| clock)
    }
}

impl Fact for RulesFact {
    type System = Couplings;
    const KIND: Kind = Kind::Rules;
    const KEEPING: Keeping = Keeping::Always;
    const URGENCY: Urgency = Urgency::High;

    fn apply(&self, couplings: &mut Couplings, _: &Client, _: &mut Memo) -> Result<Progress> {
        self.couplings.check().map(|()| *couplings = self.couplings).map(|()| Progress::Done)
    }
}

/// Where an enemy is on radar. It stays with the replica, since it is of no actor.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BlipFact(pub Point);

impl Fact for BlipFact {
    type System = Couplings;
    const KIND: Kind = Kind::Blip;
    const KEEPING: Keeping = Keeping::InSight;

    fn apply(&self, _: &mut Couplings, _: &Client, _: &mut Memo) -> Result<Progress> {
        Ok(Progress::Done)
    }
}

/// When a fact was so, and whether the server has started over since.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    pub tick: Tick,
    pub starts_over: bool,
}

/// Makes the [`Client`] of an environment. The wind is left out for the facts that change the wind or the couplings.
macro_rules! client_of {
    ($env:expr, $stamp:expr, $wind:expr) => {
        Client {
            solids: &$env.solids,
            origin: $env.origin,
            clock: &$env.clock,
            wind: $wind,
            age: ($env.clock.tick() as f64 - $stamp.tick as f64) as f32 / $env.clock.rate(),
            starts_over: $stamp.starts_over,
        }
    };
}

/// Declares `AnyFact` from the kinds, each with its type and the field of its system.
macro_rules! declare_facts {
    ($($kind:ident: $type:ty => $field:ident $(in $wind:ident)?,)*) => {
        #[derive(Debug)]
        pub(crate) enum AnyFact {
            $($kind(Box<$type>),)*
        }

        impl AnyFact {
            /// Reads a fact that fills all of some bytes.
            pub fn decode(bytes: &[u8]) -> Option<Self> {
                let (kind, bytes) = postcard::take_from_bytes(bytes).ok()?;
                let (fact, rest) = match kind {
                    $(Kind::$kind => postcard::take_from_bytes(bytes).map(|(it, rest)| (Self::$kind(it), rest)),)*
                }
                .ok()?;
                rest.is_empty().then_some(fact)
            }

            /// Its kind, how it is kept, and its subject.
            pub fn identity(&self) -> (Kind, Keeping, Option<Id>) {
                match self {
                    $(Self::$kind(fact) => (<$type>::KIND, <$type>::KEEPING, fact.subject()),)*
                }
            }

            pub fn can_apply(&self, env: &Environment) -> bool {
                match self {
                    $(Self::$kind(fact) => fact.can_apply(&env.$field, &env.solids),)*
                }
            }

            pub fn apply(&self, env: &mut Environment, stamp: Stamp, memo: &mut Memo) -> Result<Progress> {
                match self {
                    $(Self::$kind(fact) => {
                        let wind = declare_facts!(@wind env $($wind)?);
                        fact.apply(&mut env.$field, &client_of!(env, stamp, &wind), memo)
                    })*
                }
            }

            pub fn withdraw(&self, env: &mut Environment, stamp: Stamp, memo: &Memo) {
                match self {
                    $(Self::$kind(fact) => {
                        fact.withdraw(&mut env.$field, &client_of!(env, stamp, &|_| glam::Vec3::ZERO), memo)
                    })*
                }
            }
        }
    };
    (@wind $env:ident wind) => { wind_of!($env) };
    (@wind $env:ident) => { |_| glam::Vec3::ZERO };
}

declare_facts! {
    Rules: RulesFact => couplings,
    Wind: wind::facts::WindFact => winds,
    WindVolume: wind::facts::VolumeFact => winds,
    Blast: wind::facts::BlastFact => winds,
    Weather: rain::facts::WeatherFact => weather,
    Lighting: light::facts::LightingFact => lights,
    Lamp: light::facts::LampFact => lights,
    Water: water::facts::WaterFact => waters,
    Flood: water::facts::FloodFact => waters,
    Thing: fire::thing_facts::ThingFact => fires,
    FireSource: fire::thing_facts::SourceFact => fires,
    Parts: fire::thing_facts::PartsFact => fires,
    Puddle: fire::thing_facts::PuddleFact => fires,
    GroundFlames: fire::ground_facts::FlamesFact => fires in wind,
    Scorch: fire::ground_facts::ScorchFact => fires,
    FireEvent: fire::thing_facts::EventFact => fires,
    Puff: smoke::facts::PuffFact => smokes in wind,
    Layer: smoke::facts::LayerFact => smokes,
    Hole: smoke::facts::HoleFact => smokes,
    BloodSettings: blood::facts::SettingsFact => blood,
    Wound: blood::facts::WoundFact => blood,
    Spatter: blood::facts::SpatterFact => blood,
    Mark: blood::facts::MarkFact => blood,
    Plume: blood::facts::PlumeFact => blood,
    Fireball: impact::facts::FireballFact => impacts,
    Explosion: impact::facts::ExplosionFact => impacts,
    Splash: impact::facts::SplashFact => impacts,
    Hearing: sound::facts::HearingFact => sounds,
    Exposure: exposure::facts::ExposureFact => exposures,
    ExposureEvent: exposure::facts::ExposureEventFact => exposures,
    Blip: BlipFact => couplings,
}

impl Environment {
    /// Lists how everything is now. Call it for each update.
    pub(crate) fn list_facts(&self, kindled: &mut Kindled, sink: &mut impl Sink) {
        let Self { clock, couplings, .. } = *self;
        let digest = || (couplings, (clock.rate(), clock.at(0).seconds()));
        sink.offer(Topic::of(0_u32, Showing::Everywhere), digest, || RulesFact { clock, couplings });
        self.winds.list_facts(sink);
        self.weather.list_facts(sink);
        self.lights.list_facts(sink);
        self.waters.list_facts(sink);
        self.fires.list_facts(kindled, sink);
        self.smokes.list_facts(sink);
        self.blood.list_facts(&self.solids, |id| self.perception.get(id).is_ok(), sink);
        self.impacts.list_facts(sink);
        self.exposures.list_facts(sink);
        self.perception.visit_blips(|team, id, position| {
            let place = Point::new(position, self.origin);
            let topic = Topic::of((id, team), Showing::ToTeam(team.0));
            sink.offer(Topic { turns: Turns::new(0_u32, [4, 4]), ..topic }, || place, || BlipFact(place));
        });
    }

    /// Lists what has happened in the last step. Call it after each.
    pub(crate) fn list_events(&self, sink: &mut impl Sink) {
        self.winds.list_events(sink);
        self.fires.list_events(sink);
        self.blood.list_events(|id| self.perception.get(id).is_ok(), sink);
        self.impacts.list_events(sink);
        self.sounds.list_events(sink);
        self.exposures.list_events(sink);
    }
}
