//! The orders of the player, of the enemy, and of the script that plays off screen.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::battle::Battle;
use super::land::{SIDE, on_ground};
use super::units::{Kind, Unit, rank};
use crate::actors::{GUARDS, PLAYERS};
use crate::saves::Slot;

/// A scan's radius in metres and its length in seconds, and the ticks until the next may be made.
const SCAN: [f32; 2] = [20.0, 4.0];
const SCAN_TICKS: u64 = 600;
/// At these ticks the enemy takes its forward hut down, and sends a raid over the bridge.
const HUT_TICK: u64 = 900;
const RAID_TICK: u64 = 1000;

/// Those whom the player orders about together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Squad {
    /// All the soldiers.
    #[default]
    Army,
    /// The two scouts.
    Scouts,
}

/// An order of the player's, with a place along X and Z.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// Sends a squad there.
    March(Squad, Vec2),
    /// Shows what is there for a few seconds.
    Scan(Vec2),
}

/// The player's input, until a tick has acted on it.
#[derive(Resource, Debug, Default)]
pub struct Orders {
    /// The orders that have been given.
    pub given: Vec<Order>,
    /// Whether to start again.
    pub restart: bool,
}

pub(super) fn obey(
    mut commands: Commands,
    (mut orders, mut battle, state): (ResMut<Orders>, ResMut<Battle>, Res<WelterState>),
    mut units: Query<(&Slot, &Team, &mut Unit)>,
) {
    for order in orders.given.drain(..) {
        match order {
            Order::March(squad, place) => {
                let kind = if squad == Squad::Army { Kind::Soldier } else { Kind::Scout };
                for (&slot, _, mut unit) in
                    units.iter_mut().filter(|(_, team, unit)| **team == PLAYERS && unit.kind == kind)
                {
                    unit.goal =
                        (place + rank(slot)).clamp(Vec2::splat(-0.48 * SIDE), Vec2::splat(0.48 * SIDE));
                }
            }
            Order::Scan(place) if state.tick() >= battle.next_scan => {
                battle.next_scan = state.tick() + SCAN_TICKS;
                commands.scan(PLAYERS, on_ground(place), SCAN[0], SCAN[1]);
            }
            Order::Scan(_) => {}
        }
    }
}

/// The enemy knows only what its team sees. Its soldiers close on an intruder that comes near.
pub(super) fn command_enemy(welter: Welter, units: Query<(Entity, &Slot, &Team, &Transform, &mut Unit)>) {
    let tick = welter.environment().tick();
    for (entity, &slot, _, placed, mut unit) in units.into_iter().filter(|unit| *unit.2 == GUARDS) {
        let here = placed.translation;
        let intruder =
            welter.nearest_target(entity).and_then(|target| welter.last_known_position(GUARDS, target));
        match (unit.kind, intruder.filter(|place| place.distance(here) < 20.0)) {
            (Kind::Hut, _) if tick == HUT_TICK && here.x < 40.0 => unit.health = 0,
            (Kind::Soldier | Kind::Spy, Some(place)) => unit.goal = place.xz() + 0.5 * rank(slot),
            (Kind::Soldier | Kind::Spy, None) if tick >= RAID_TICK && slot.0 % 3 == 0 => {
                unit.goal = Vec2::new(-56.0, 0.0) + rank(slot)
            }
            _ => {}
        }
    }
}

/// Scouts the near hut and comes back, scans the keep, and then attacks.
pub(super) fn autopilot(state: Res<WelterState>, mut orders: ResMut<Orders>) {
    orders.given.extend(match state.tick() {
        10 => Some(Order::March(Squad::Scouts, Vec2::new(14.0, -22.0))),
        200 => Some(Order::March(Squad::Army, Vec2::new(-26.0, 0.0))),
        580 => Some(Order::March(Squad::Scouts, Vec2::new(-34.0, 0.0))),
        960 => Some(Order::Scan(Vec2::new(64.0, 2.0))),
        1700 => Some(Order::March(Squad::Army, Vec2::new(62.0, 2.0))),
        1900 => Some(Order::March(Squad::Scouts, Vec2::new(24.0, 2.0))),
        2700 => Some(Order::March(Squad::Scouts, Vec2::new(50.0, 2.0))),
        _ => None,
    });
}
