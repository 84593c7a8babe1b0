//! Sight, sound and scent feed each viewer's suspicions.

use glam::Vec3;

use super::lending::wind_of;
use super::systems::Environment;
use super::visibility::{SightMedium, medium_of};
use crate::awareness::{Cue, Glimpse, Watcher};
use crate::base::{Clock, Id};
use crate::sight::{Actor, Perception, Turns};
use crate::sound::HearingEvent;

/// A target of which only a sliver shows counts as this much exposed.
const LEAST_EXPOSURE: f32 = 1.0 / 16.0;

/// One viewer in one step.
struct Senses<'a> {
    viewer: Id,
    actor: &'a Actor,
    perception: &'a Perception,
    medium: &'a SightMedium<'a>,
    clock: &'a Clock,
}

impl Senses<'_> {
    fn enemy(&self, id: Id) -> Option<&Actor> {
        self.perception.get(id).ok().filter(|other| self.perception.are_enemies(self.actor.team, other.team))
    }

    /// Looks at a target for some seconds.
    fn look(&self, target: Id, seconds: f32, watcher: &mut Watcher) -> Option<()> {
        let (other, world) = (self.enemy(target)?, &self.medium.world);
        let look = self
            .perception
            .look(world.solids, self.medium, self.viewer, target)
            .ok()
            .filter(|look| look.visible)?;
        let [angle, widest] =
            Perception::gaze(self.actor, other.focus()).map(|cosine| libm::acosf(cosine.clamp(-1.0, 1.0)));
        let glimpse = Glimpse::new(
            [look.distance / self.actor.sight?.range.max(1.0e-3), angle / widest.max(1.0e-3)],
            world.level_of(target, other.focus()),
            look.exposure.max(LEAST_EXPOSURE) * look.transmittance,
            self.perception.stride(target) * self.clock.rate(),
        );
        watcher.notice((Some(target), other.pose.position), Cue::Sight(glimpse), seconds, self.clock);
        Some(())
    }

    /// The noises of the viewer's own side are expected.
    fn hear(&self, HearingEvent { noise, margin, .. }: &HearingEvent, watcher: &mut Watcher) {
        let maker = noise.source.and_then(|id| Some((id, self.perception.get(id).ok()?.team?)));
        if maker.is_none_or(|(id, _)| self.enemy(id).is_some()) {
            watcher.notice((maker.map(|(id, _)| id), noise.position), Cue::Sound(*margin), 0.0, self.clock);
        }
    }
}

impl Environment {
    pub(super) fn step_suspicions(&mut self) {
        let (perception, clock, medium) = (&self.perception, &self.clock, &medium_of!(self));
        let (turns, active) = (Turns::new(clock), perception.actors().map(|(id, ..)| id));
        let wind = wind_of!(self);
        self.suspicions.step((perception.active_count(), active), clock, |viewer, watcher| {
            let Some(actor) = perception.active(viewer) else { return false };
            let senses = Senses { viewer, actor, perception, medium, clock };
            // The surest sense comes last, so that its place is the one to search.
            let turn = Some(turns.period as f32 * clock.step_seconds()).filter(|_| turns.is_due(viewer));
            if let Some(seconds) = turn.filter(|_| watcher.awareness.scent_gain > 0.0) {
                let wind = if self.couplings.wind_carries_scent { wind(actor.head()) } else { Vec3::ZERO };
                let rain = self.weather.drops().filter(|_| self.couplings.rain_masks);
                if let Some(scent) = self.blood.smell(actor.head(), wind, rain, &self.solids) {
                    watcher.notice((None, scent.source), Cue::Scent(scent.strength), seconds, clock);
                }
            }
            self.sounds.heard_by(viewer).iter().for_each(|heard| senses.hear(heard, watcher));
            // In a busy place a viewer watches only the nearest enemy, and takes turns with the others.
            let nearest = turn.and_then(|seconds| Some((perception.nearest_busy_target(viewer)?, seconds)));
            let listed = perception.listed_targets(viewer).map(|target| (target, clock.step_seconds()));
            listed.chain(nearest).for_each(|(target, seconds)| _ = senses.look(target, seconds, watcher));
            true
        });
    }
}
