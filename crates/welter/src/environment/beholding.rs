//! Which teams perceive a fact, and so may be told it.

use glam::Vec3;

use super::illumination::lit_world_of;
use super::systems::Environment;
use super::veils::veils_of;
use crate::base::Id;
use crate::fact::{Showing, Topic};
use crate::geometry::{SolidFilter, Stops};
use crate::math::random;
use crate::sight::{LEAST_TRANSMITTANCE, Lookout, Lookouts, Team, Teams};

/// Smoke behind other smoke adds nothing to a picture once less than this share of its light gets through.
const FAINTEST: f32 = 0.01;

/// The teams' senses at one tick.
#[derive(Clone, Copy)]
pub(crate) struct Beholders<'a> {
    pub env: &'a Environment,
    pub lookouts: &'a Lookouts,
    /// The number of the update, by which the points that are looked for change.
    pub update: u64,
}

impl Beholders<'_> {
    /// The teams that perceive a topic with no line of sight to its box.
    fn told(&self, topic: &Topic) -> Teams {
        let perception = &self.env.perception;
        let seeing = |actor| perception.seen_by(actor).unwrap_or_default();
        match topic.showing {
            Showing::Everywhere => Teams::ALL,
            Showing::InSight(carrier) => {
                carrier.map_or(Teams::NONE, seeing) | self.lookouts.scanning(topic.bounds.center())
            }
            Showing::WithActor(actor) => seeing(actor),
            Showing::ToAlliesOf(actor) => {
                perception.alliances().of(perception.get(actor).ok().and_then(|it| it.team))
            }
            Showing::ToTeam(team) => Team(team).into(),
        }
    }

    /// The teams that may perceive a topic. It casts no ray.
    #[inline]
    pub fn in_range(&self, topic: &Topic) -> Teams {
        let mut all = self.told(topic);
        if matches!(topic.showing, Showing::InSight(_)) {
            self.lookouts.visit_near(topic.bounds, topic.reach, |_, teams, _| all |= teams);
        }
        all
    }

    pub fn perceives(&self, team: Team, topic: &Topic) -> bool {
        let mut is_seen = self.told(topic).contains(team);
        if !is_seen && matches!(topic.showing, Showing::InSight(_)) {
            self.lookouts.visit_near(topic.bounds, topic.reach, |lookout, teams, _| {
                is_seen = is_seen || (teams.contains(team) && self.sees(lookout, topic));
            });
        }
        is_seen
    }

    /// How far a topic is from the nearest eye of a team, or 0 if it has no place.
    pub fn distance(&self, team: Team, topic: &Topic) -> f32 {
        let mut nearest = None::<f32>;
        if matches!(topic.showing, Showing::InSight(_)) {
            self.lookouts.visit_near(topic.bounds, f32::MAX, |_, teams, distance| {
                nearest =
                    nearest.into_iter().chain(teams.contains(team).then_some(distance)).reduce(f32::min);
            });
        }
        nearest.unwrap_or(0.0)
    }

    /// Looks for the middle of the box's top and for one more point of it. That is the nearest and a random one of the top in turn,
    /// so in time any part is found that shows.
    fn sees(&self, lookout: &Lookout, topic: &Topic) -> bool {
        let (eye, range, bounds) = (lookout.eye(), lookout.range().min(topic.reach), topic.bounds);
        let (low, high) = (bounds.low.max(eye - range), bounds.high.min(eye + range));
        let draw = |axis: u32| random((topic.turns.draw(self.update), axis));
        let other = if draw(0) < 0.5 {
            eye.max(low).min(high)
        } else {
            low + (high - low) * Vec3::new(draw(1), 1.0, draw(2))
        };
        let top = low.midpoint(high).with_y(high.y);
        let points = [
            Some(top),
            Some(other).filter(|&other| other != top),
            Some(eye).filter(|&eye| eye.max(low).min(high) == eye),
        ];
        points
            .into_iter()
            .flatten()
            .any(|point| lookout.covers(point, [range, topic.glow]) && self.shows(lookout, topic, point))
    }

    fn shows(&self, lookout: &Lookout, topic: &Topic, point: Vec3) -> bool {
        let (env, eye) = (self.env, lookout.eye());
        let filter = env.perception.filter().with_ignore([Some(lookout.actor()), topic.solid]);
        let walls = SolidFilter::new(Stops::SIGHT).with_ignore([topic.solid, None]);
        let is_parted = |core: Vec3| core != point && env.solids.separates(core, point, &walls);
        if (eye != point && env.solids.blocks(eye, point, &filter)) || topic.core.is_some_and(is_parted) {
            return false;
        }
        let light = if topic.is_screen {
            veils_of!(env).down_to(eye, point, &env.solids, FAINTEST) / FAINTEST
        } else {
            veils_of!(env).sight(eye, point, &env.solids) / LEAST_TRANSMITTANCE
        };
        let is_lit = || {
            let dark = |lighting: &crate::light::Lighting| {
                (1.0 - lighting.dark_range) * (1.0 - lit_world_of!(env).level_of(Id::NOBODY, point))
            };
            eye.distance(point) <= lookout.range() * (1.0 - env.lights.lighting().map_or(0.0, dark))
        };
        light * env.solids.dimming(eye, point, &filter) >= 1.0 && (!topic.needs_light || is_lit())
    }
}
