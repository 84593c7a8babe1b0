//! What perception remembers about one actor from tick to tick.

use glam::Vec3;

use super::{Actor, Team, Teams};
use crate::base::Id;
use crate::math::{Checksum, Hashable};

#[derive(Clone, Debug)]
pub(super) struct ActorState {
    pub actor: Actor,
    pub lock: Option<Id>,
    /// Whether the zone has parked the actor, which then sees nothing and is not searched for. Its row is
    /// still visited in the step that parks it, and while it is revealed.
    pub is_parked: bool,
    /// The teams that see the actor now.
    pub seen_by: Teams,
    /// The teams that have ever seen the actor.
    pub known_to: Teams,
    /// The actor's position at the last step.
    pub last_position: Vec3,
    /// Where each team last saw the actor. An entry counts only for a team that has seen the actor and does
    /// not see it now.
    pub lost_at: [Vec3; Team::COUNT],
}

impl Hashable for ActorState {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.actor, ((self.lock, self.last_position), [self.seen_by, self.known_to])));
        self.known_to
            .without(self.seen_by)
            .iter()
            .for_each(|team| sum.add(self.lost_at[usize::from(team.0)]));
    }
}
