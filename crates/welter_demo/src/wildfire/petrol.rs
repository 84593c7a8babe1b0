//! A can lays a trail of petrol from a barrel to the campfire. The fire runs back along it, and the barrel explodes.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::FireChange;

use super::camp::{BARREL, CAMP, Prop};

/// The can takes this many ticks, and pours this many litres in each.
const TICKS: u32 = 240;
const LITRES: f32 = 0.03;
/// The barrel does harm this many metres round.
const BLAST_RADIUS: f32 = 8.0;

/// For how many ticks the can has poured, while it does.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pouring(pub(super) Option<u32>);

impl Pouring {
    /// Where the can's spout is. It goes along a curve of the third degree.
    pub(super) fn spout(self) -> Option<Vec3> {
        let points = [BARREL, Vec3::new(-8.5, 0.0, 9.0), Vec3::new(-5.5, 0.0, 3.5), CAMP + Vec3::Z * 0.4];
        let share = self.0? as f32 / TICKS as f32;
        let [a, b, c] = [0, 1, 2].map(|n| points[n] + (points[n + 1] - points[n]) * share);
        let [a, b] = [a + (b - a) * share, b + (c - b) * share];
        Some((a + (b - a) * share).with_y(0.7))
    }
}

pub(super) fn pour(mut commands: Commands, mut pouring: ResMut<Pouring>) {
    if let Some(spout) = pouring.spout() {
        commands.pour_fuel(spout, LITRES);
        pouring.0 = pouring.0.map(|ticks| ticks + 1).filter(|&ticks| ticks <= TICKS);
    }
}

/// It reads the last tick's events from game state, since a save holds those, and no messages.
pub(super) fn burst_barrel(
    mut commands: Commands,
    state: Res<WelterState>,
    props: Query<(Entity, &WelterId, &Prop)>,
) {
    for event in state.fires().events().iter().filter(|event| event.change == FireChange::BurntOut) {
        for (barrel, ..) in props.iter().filter(|&(_, id, &prop)| prop == Prop::Barrel && id.0 == event.id) {
            commands.entity(barrel).explode(BLAST_RADIUS);
        }
    }
}
