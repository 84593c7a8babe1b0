//! What happens in the house besides the fire: the candle falls, doors and windows swing, panes break, and it rains.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

use super::plan::{CANDLE, Fabric, Opening, Piece, garden, pieces};
use crate::physics::spawn_static;
use crate::saves::Slot;

/// The candle is knocked over at the first tick, a stone breaks the bedroom's window at the second, and rain sets in at the third.
const SCRIPT: [u64; 3] = [240, 3000, 1500];
/// The candle falls for this many ticks.
const FALL: f32 = 26.0;
/// A leaf swings by this share in a tick.
const SWING: f32 = 1.0 / 32.0;
/// A pane breaks once it has had this many kJ/m².
const BREAKING_DOSE: f32 = 1500.0;

/// What the player can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    /// Opens or shuts the doors or the windows of this kind.
    Swing(Opening),
    /// Throws water over the parlour and its sill.
    Douse,
    /// Starts heavy rain, or stops it.
    Rain,
    /// Starts again.
    Restart,
}

/// What the player has asked for, until a tick has done it.
#[derive(Resource, Debug, Default)]
pub struct Deeds(pub Vec<Deed>);

impl Deeds {
    pub(super) fn take(&mut self, deed: Deed) -> bool {
        self.0.extract_if(.., |other| *other == deed).count() > 0
    }
}

#[derive(Component, Deref)]
pub(super) struct Built(Piece);

#[derive(Component)]
pub(super) struct Candle;

/// How a door or a window stands.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leaf {
    is_opening: bool,
    open: f32,
    /// The heat that it has had, in kJ/m².
    dose: f32,
}

impl Leaf {
    /// Whether it is a pane that has fallen out.
    pub fn is_broken(&self) -> bool {
        self.dose >= BREAKING_DOSE
    }

    fn transform(&self, piece: &Piece) -> Transform {
        let fallen =
            || Pose::at(Vec3::new(piece.place.x, 0.03, 4.2)).turned(Vec3::X * std::f32::consts::FRAC_PI_2);
        let pose = if self.is_broken() { fallen() } else { piece.pose(self.open) };
        Transform::from_translation(pose.position).with_rotation(pose.rotation)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Saved(Vec<(Slot, Leaf)>);

impl Saved {
    pub fn of(world: &mut World) -> Option<Self> {
        let leaves = world.query::<(&Slot, &Leaf)>().iter(world).map(|(&slot, &leaf)| (slot, leaf)).collect();
        world.contains_resource::<Deeds>().then_some(Self(leaves))
    }

    pub fn restore(&self, world: &mut World) {
        for (slot, mut leaf) in world.query::<(&Slot, &mut Leaf)>().iter_mut(world) {
            self.0.iter().filter(|saved| saved.0 == *slot).for_each(|saved| *leaf = saved.1);
        }
    }
}

pub(super) fn spawn(world: &mut World) {
    spawn_static(world, &Shape::cuboid(120.0, 1.0, 120.0), Vec3::NEG_Y * 0.5).insert(Slot(0));
    world.spawn((Slot(1), Candle, Fire::candle(), Transform::from_translation(CANDLE[0])));
    for (piece, slot) in pieces().into_iter().chain(garden()).zip(2..) {
        let mut entity = spawn_static(world, &piece.shape(), piece.place);
        if let Some(flammable) = piece.fabric.flammable() {
            entity.insert(Flammable(flammable));
        }
        if piece.opening.is_some() {
            let leaf = Leaf { is_opening: piece.starts_open(), open: piece.starts_open().into(), dose: 0.0 };
            entity.insert((leaf, leaf.transform(&piece)));
        }
        entity.insert((Slot(slot), Built(piece)));
    }
}

pub(super) fn act(
    mut commands: Commands,
    (welter, state, time): (Welter, Res<WelterState>, Res<Time>),
    (mut deeds, mut rain, mut leaves): (ResMut<Deeds>, ResMut<Rain>, Query<(&Built, &mut Leaf)>),
) {
    if deeds.take(Deed::Douse) {
        commands.douse_at(Vec3::new(-2.0, 1.5, 0.5), 6.0);
        commands.douse_at(Vec3::new(-3.5, 1.5, 4.5), 2.0);
    }
    if deeds.take(Deed::Rain) || (state.tick() == SCRIPT[2] && rain.rate == 0.0) {
        *rain = if rain.rate > 0.0 { Rain::NONE } else { Rain::HEAVY };
    }
    for (piece, mut leaf) in &mut leaves {
        leaf.is_opening ^= piece.opening.is_some_and(|opening| deeds.0.contains(&Deed::Swing(opening)));
        leaf.open = (leaf.open + if leaf.is_opening { SWING } else { -SWING }).clamp(0.0, 1.0);
        if piece.fabric == Fabric::Glass && !leaf.is_broken() {
            let is_stoned = piece.opening == Some(Opening::BedroomWindow) && state.tick() == SCRIPT[1];
            let heat = welter.heat(piece.place + Vec3::new(0.65, 1.0, -0.25));
            leaf.dose += if is_stoned { BREAKING_DOSE } else { heat * time.delta_secs() };
        }
    }
    deeds.0.retain(|&deed| deed == Deed::Restart);
}

pub(super) fn move_leaves(leaves: Query<(&Built, &Leaf, &mut Transform)>) {
    for (piece, leaf, mut transform) in leaves {
        transform.set_if_neq(leaf.transform(piece));
    }
}

pub(super) fn drop_candle(state: Res<WelterState>, mut candle: Single<&mut Transform, With<Candle>>) {
    let share = (state.tick().saturating_sub(SCRIPT[0]) as f32 / FALL).min(1.0);
    let place = CANDLE[0] + (CANDLE[1] - CANDLE[0]) * Vec3::new(share, share * share, share);
    let pose = Pose::at(place).turned(Vec3::X * 1.5 * share);
    candle.set_if_neq(Transform::from_translation(pose.position).with_rotation(pose.rotation));
}
