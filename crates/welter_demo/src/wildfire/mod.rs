//! A camp whose fire gets away. It jumps along the crates and runs through the grass with the wind, until a wall
//! and a path stop it. A grenade screens the door of the hut beyond. The player has rain, and a can of petrol.

mod camp;
mod petrol;
mod scenery;
mod view;

use bevy::prelude::*;
use bevy_welter::prelude::*;

pub use self::camp::{BARREL, DOOR, Prop, WALL_X};
pub(crate) use self::petrol::Pouring;
use crate::args::TimeOfDay;
use crate::scenes::{Backdrop, Orbit, Scene, SceneDefinition};

pub(crate) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules: |app, _| add_rules(app),
    add_view: |app, _, _| view::plugin(app),
    backdrop: Backdrop::sky(TimeOfDay::Dusk),
    has_point_lights: true,
    ..SceneDefinition::new(|_| Ok(scene()))
};

/// A grenade lands by the door at this tick, and again after each period.
const GRENADES: [u64; 2] = [420, 2100];

/// What the player can do.
#[derive(Clone, Copy, Debug)]
pub enum Deed {
    /// Throws a smoke grenade.
    Grenade,
    /// Blows a hole in its smoke.
    Blast,
    /// Throws water over the camp.
    Douse,
    /// Turns the wind by 45°.
    TurnWind,
    /// Starts heavy rain, or stops it.
    Rain,
    /// Pours a trail of petrol from the barrel to the campfire.
    Petrol,
    /// Lights the barrel, which explodes a moment later.
    LightBarrel,
    /// Starts again.
    Restart,
}

/// What the player has asked for, until a tick has done it.
#[derive(Resource, Debug, Default)]
pub struct Deeds(pub Vec<Deed>);

#[derive(Component)]
struct Grenade;

/// The ids of the grenades. All else that can come and go has a slot.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Saved(Vec<WelterId>);

impl Saved {
    pub fn of(world: &mut World) -> Option<Self> {
        let ids = world.query_filtered::<&WelterId, With<Grenade>>().iter(world).copied().collect();
        world.contains_resource::<Deeds>().then_some(Self(ids))
    }

    pub fn restore(&self, world: &mut World) {
        crate::saves::despawn_all::<Grenade>(world);
        self.0.iter().for_each(|&id| _ = world.spawn((id, grenade())));
    }
}

fn yard() -> Vec3 {
    DOOR.with_y(0.05) + Vec3::new(-0.6, 0.0, 1.5)
}

fn grenade() -> impl Bundle {
    (Grenade, Smoke::grenade(), Transform::from_translation(yard()))
}

fn scene() -> Scene {
    let camera = Orbit { target: Vec3::new(0.6, 2.0, 0.0), yaw: -8.0, pitch: 14.0, distance: 20.0 };
    Scene { name: "wildfire", water: None, bodies: Vec::new(), camera }
}

fn add_rules(app: &mut App) {
    app.insert_resource(Wind::new(Vec3::new(3.6, 0.0, -0.3)))
        .init_resource::<Deeds>()
        .init_resource::<Pouring>()
        .add_systems(Startup, (camp::spawn_land, camp::spawn_fuel).chain())
        .add_systems(FixedUpdate, (act, petrol::pour, petrol::burst_barrel).chain());
}

fn act(
    mut commands: Commands,
    (mut state, mut deeds, mut pouring): (ResMut<WelterState>, ResMut<Deeds>, ResMut<Pouring>),
    (mut wind, mut rain): (ResMut<Wind>, ResMut<Rain>),
    grenades: Query<(Entity, &WelterId), With<Grenade>>,
    fuel: Query<Entity, Or<(With<Flammable>, With<GroundFuel>, With<Fire>)>>,
) {
    for (grenade, _) in grenades.iter().filter(|(_, id)| state.smokes().is_spent(id.0) == Ok(true)) {
        commands.entity(grenade).despawn();
    }
    let scripted = (state.tick() % GRENADES[1] == GRENADES[0]).then_some(Deed::Grenade);
    for deed in deeds.0.drain(..).chain(scripted) {
        match deed {
            Deed::Grenade => _ = commands.spawn(grenade()),
            Deed::Blast => commands.blast(yard() + Vec3::new(0.0, 1.2, 1.2), 3.2),
            Deed::Douse => commands.douse_at(Vec3::ZERO, 8.0),
            Deed::TurnWind => {
                wind.velocity = welter::Pose::IDENTITY.turned(Vec3::Y * 0.785).transform_point(wind.velocity)
            }
            Deed::Rain => *rain = if rain.rate > 0.0 { Rain::NONE } else { Rain::HEAVY },
            Deed::Petrol => pouring.0 = Some(0),
            Deed::LightBarrel => commands.ignite_at(BARREL, 0.1),
            Deed::Restart => {
                pouring.0 = None;
                state.impacts_mut().clear_fireballs();
                commands.mop_fuel_at(Vec3::ZERO, 100.0);
                fuel.iter().for_each(|entity| commands.entity(entity).try_despawn());
                commands.run_system_cached(camp::spawn_fuel);
            }
        }
    }
}
