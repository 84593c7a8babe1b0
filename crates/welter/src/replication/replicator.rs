//! The server's side of replication.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;

use glam::{DVec3, Vec3};

use super::knowledge::{Knowledge, Offer, key_of, write_fact};
use super::link::Link;
use super::wire::{MAX_UPDATE, MIN_BUDGET, UpdateError, open, take};
use crate::base::{Clock, Error, OriginShift, Result, check_count, check_point, check_range};
use crate::environment::{Beholders, Environment};
use crate::fact::{Fact, Keeping, Sink, Topic, Turns};
use crate::fire::Kindled;
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable};
use crate::sight::{Lookouts, Team, Teams};

/// How often a server sends updates, and how long they may be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReplicationSettings {
    /// The updates in a second, from 1 to 240. There is at most one in a tick.
    pub rate: f32,
    /// The most bytes in one update, from 256 to 65,000. What does not fit waits for the next.
    pub budget: usize,
}

impl Default for ReplicationSettings {
    fn default() -> Self {
        Self { rate: 20.0, budget: 1200 }
    }
}

impl ReplicationSettings {
    /// Sets [`rate`](Self::rate).
    #[must_use]
    pub const fn with_rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    /// Sets [`budget`](Self::budget).
    #[must_use]
    pub const fn with_budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }
}

/// What a client is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// What this team and its allies perceive.
    Team(Team),
    /// Everything.
    Spectator,
}

/// Makes the updates that keep each client's [`Replica`](crate::Replica) in step with a server. It reads game state and is no part of it.
///
/// ```
/// # use welter::{Audience, Environment, Fire, Replica, Replicator, glam::Vec3};
/// let (mut server, mut replicator) = (Environment::default(), Replicator::default());
/// let (mut client, mut replica) = (Environment::default(), Replica::default());
/// replicator.set_client(7, Audience::Spectator)?;
/// let camp = server.new_id();
/// server.fires_mut().set_source(camp, &Fire::campfire(), Vec3::ZERO)?;
/// for _ in 0..10 {
///     server.step();
///     for (_, update) in replicator.follow(&server) {
///         replica.receive(update)?;
///     }
///     replica.step(&mut client);
///     replicator.acknowledge(7, replica.acknowledgement())?;
/// }
/// assert!(client.heat(Vec3::Y)? > 10.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
#[doc(alias("server", "netcode", "interest management", "delta"))]
pub struct Replicator {
    settings: ReplicationSettings,
    links: BTreeMap<u64, Link>,
    /// Some may have no client any more. A team remembers what it has seen while its players are away.
    audiences: Vec<Knowledge>,
    lookouts: Lookouts,
    kindled: Kindled,
    /// The clock and the origin at the last step that was followed.
    last: Option<(Clock, DVec3)>,
    /// The number of the last update, and its game time.
    update: (u64, f64),
}

impl fmt::Debug for Replicator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Replicator")
            .field("settings", &self.settings)
            .field("clients", &self.links.keys())
            .finish()
    }
}

impl Replicator {
    /// One with no clients.
    pub fn new(settings: ReplicationSettings) -> Result<Self> {
        check_range("rate", settings.rate, 1.0..=240.0)?;
        check_count("budget", settings.budget, MIN_BUDGET..=MAX_UPDATE)?;
        Ok(Self { settings, ..Self::default() })
    }

    /// Adds a client under a number of the game's own, or changes what it is told. It then forgets what its old team knew.
    pub fn set_client(&mut self, client: u64, audience: Audience) -> Result<()> {
        let team = if let Audience::Team(team) = audience { Some(team) } else { None };
        team.map_or(Ok(()), Team::check)?;
        let index = self.audiences.iter().position(|it| it.team == team).unwrap_or_else(|| {
            self.audiences.push(Knowledge::new(team));
            self.audiences.len() - 1
        });
        let link = self.links.entry(client).or_insert_with(|| Link::new(index));
        if std::mem::replace(&mut link.knowledge, index) != index {
            link.start_over();
        }
        Ok(())
    }

    /// Removes a client, and says whether there was one.
    pub fn remove_client(&mut self, client: u64) -> bool {
        self.links.remove(&client).is_some()
    }

    /// Says where a client's player is, so that what is near there is sent first. With `None` that is what is near any of its team.
    pub fn set_focus(&mut self, client: u64, focus: Option<Vec3>) -> Result<()> {
        check_point("focus", focus.unwrap_or_default())?;
        let link = self
            .links
            .get_mut(&client)
            .ok_or(Error::Invalid { field: "client", problem: "has not been added" })?;
        link.focus = focus;
        Ok(())
    }

    /// Takes a client's [`acknowledgement`](crate::Replica::acknowledgement). Those may be lost, repeated or late.
    pub fn acknowledge(&mut self, client: u64, bytes: &[u8]) -> Result<(), UpdateError> {
        let link = self.links.get_mut(&client).ok_or(UpdateError::UnknownClient(client))?;
        link.acknowledge(take(&mut open(bytes)?)?);
        Ok(())
    }

    /// Whether a client has acknowledged all that its team knew at the last update.
    pub fn is_up_to_date(&self, client: u64) -> bool {
        self.links.get(&client).is_some_and(Link::is_up_to_date)
    }

    /// Has every client forget all and be told it anew. Call it after a load. A clock that has gone back does the same.
    pub fn start_over(&mut self) {
        self.audiences.iter_mut().for_each(|knowledge| *knowledge = Knowledge::new(knowledge.team));
        self.links.values_mut().for_each(Link::start_over);
        self.last = None;
    }

    /// Call this after each step. In a tick in which updates are due it gives each client's number and bytes, to send unreliably.
    pub fn follow(&mut self, env: &Environment) -> impl Iterator<Item = (u64, &[u8])> + use<'_> {
        let is_due = self.last.is_none_or(|(last, _)| last.tick() != env.tick()) && self.observe(env);
        self.links.iter().filter(move |_| is_due).map(|(&client, link)| (client, &link.bytes[..]))
    }

    /// Takes note of a step, and says whether it has made updates.
    fn observe(&mut self, env: &Environment) -> bool {
        let clock = *env.clock();
        if self.last.is_some_and(|(last, _)| last.tick() > clock.tick()) {
            self.start_over();
        }
        let last = self.last.replace((clock, env.origin()));
        match last.filter(|(last, _)| last.tick() + 1 == clock.tick()) {
            Some(_) => self.kindled.follow(env.fires()),
            None => self.kindled = Kindled::of(env.fires()),
        }
        if let Some((_, origin)) = last.filter(|&(_, origin)| origin != env.origin()) {
            let shift = OriginShift((env.origin() - origin).as_vec3());
            self.audiences.iter_mut().for_each(|knowledge| knowledge.shift_origin(shift));
        }
        let count = |seconds: f64| (seconds * f64::from(self.settings.rate) + 1.0e-4) as u64;
        let is_due = last.is_none() || count(clock.seconds()) != count(self.update.1);
        let interval = (clock.seconds() - self.update.1) as f32 + 0.5 * clock.step_seconds();
        if is_due {
            self.update = (self.update.0 + 1, clock.seconds());
        }

        let teams =
            self.audiences.iter().filter_map(|it| it.team).fold(Teams::NONE, |all, team| all | team.into());
        self.lookouts.refill(env.perception(), teams);
        let senses = Beholders { env, lookouts: &self.lookouts, update: self.update.0 };
        let has_spectator = self.audiences.iter().any(|it| it.team.is_none());
        let mut sink = Audiences { senses, all: &mut self.audiences, teams, has_spectator, interval };
        env.list_events(&mut sink);
        if is_due {
            env.list_facts(&mut self.kindled, &mut sink);
            self.audiences.iter_mut().for_each(|knowledge| knowledge.drop_outdated(&senses));
            for link in self.links.values_mut() {
                link.write_update(
                    &self.audiences[link.knowledge],
                    (self.update.0, clock.tick()),
                    self.settings.budget,
                );
            }
            self.audiences.iter_mut().for_each(|knowledge| knowledge.changed.clear());
        }
        is_due
    }
}

/// Hands each fact that is listed to the teams that are in range of it.
struct Audiences<'a> {
    senses: Beholders<'a>,
    all: &'a mut [Knowledge],
    teams: Teams,
    has_spectator: bool,
    interval: f32,
}

impl Sink for Audiences<'_> {
    fn clock(&self) -> &Clock {
        self.senses.env.clock()
    }

    fn origin(&self) -> DVec3 {
        self.senses.env.origin()
    }

    fn interval(&self) -> f32 {
        self.interval
    }

    #[inline]
    fn is_due(&self, turns: Turns) -> bool {
        turns.is_checked(self.senses.update)
    }

    fn is_in_range(&self, bounds: Bounds) -> bool {
        self.has_spectator || self.senses.in_range(&Topic::event(bounds)).intersects(self.teams)
    }

    fn offer<F: Fact, D: Hashable>(&mut self, topic: Topic, digest: impl Fn() -> D, fact: impl Fn() -> F) {
        if !topic.is_new && !self.is_due(topic.turns) {
            return;
        }
        let near = self.senses.in_range(&topic);
        if !self.has_spectator && !near.intersects(self.teams) {
            return;
        }
        let (kept_digest, kept_fact) = (OnceCell::new(), OnceCell::new());
        let offer = Offer {
            topic: &topic,
            key: key_of(F::KIND, &topic),
            keeping: if topic.is_carried { Keeping::InSight } else { F::KEEPING },
            urgency: F::URGENCY,
            digest: &|| *kept_digest.get_or_init(|| Checksum::of(digest())),
            write: &|bytes| write_fact(bytes, kept_fact.get_or_init(&fact)),
        };
        let reached = self.all.iter_mut().filter(|it| it.team.is_none_or(|team| near.contains(team)));
        reached.for_each(|knowledge| knowledge.consider(&offer, &self.senses));
    }
}
