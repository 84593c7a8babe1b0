//! What perception remembers about one actor from tick to tick.

use glam::Vec3;

use super::{Actor, Team, Teams};
use crate::base::Id;

#[derive(Clone, Debug)]
pub(super) struct ActorState {
    pub actor: Actor,
    pub lock: Option<Id>,
    /// It neither sees nor is seen. Its row is still visited in the step that parks it, and while it is revealed.
    pub is_parked: bool,
    /// The teams that see it now, and those that ever have.
    pub seen_by: Teams,
    pub known_to: Teams,
    /// Its position at the last step.
    pub last_position: Vec3,
    /// By team, for those that knew it and no longer see it.
    pub lost_at: [Vec3; Team::COUNT],
}
