//! Tells the waters of the vessels that are under way, which leave wakes on them.

use glam::Vec3Swizzles;

use super::Buoyancy;
use super::floater::Floater;
use crate::base::Id;
use crate::water::Waters;
use crate::water::waves::WakeSource;

impl Floater {
    /// Gives the water that the body is on, and the wake that it makes there, if that can be seen.
    fn wake(&self, waters: &Waters) -> Option<(Id, WakeSource)> {
        let state = self.contact.in_water().filter(|state| state.submerged > 0.0 && state.submerged < 1.0)?;
        let (motion, entry) = (self.motion.as_ref()?, waters.entries.get(state.water)?);
        let hull = self.hull_frame(&motion.pose.basis());
        // A vessel that the game moves has no mass, and displaces what happens to be under water.
        let (center, displaced) = match motion.mass {
            Some(mass) => (mass.center, mass.mass / entry.settings.density),
            None => (self.displacement.center(), state.submerged * self.displacement.volume()),
        };
        let velocity = (state.velocity - entry.surface.current()).xz();
        // A vessel that only goes to and fro with the waves makes no wake.
        let own = ((state.velocity - state.flow).xz().length_squared() / velocity.length_squared()).min(1.0);
        let source = WakeSource {
            position: motion.pose.transform_point(center).xz()
                + velocity.try_normalize()? * (0.5 * hull.length),
            velocity,
            volume: self.drag.streamlining * displaced * own * own * own,
            length: hull.length,
            beam: hull.beam,
        };
        source.makes_waves().then_some((state.water, source))
    }
}

impl Buoyancy {
    pub(super) fn leave_wakes(&self, waters: &mut Waters) {
        for &id in &self.scratch.vessels {
            if let Some((water, source)) = self.floaters.get(id).and_then(|floater| floater.wake(waters)) {
                waters.extend_wake(water, id, source);
            }
        }
    }
}
