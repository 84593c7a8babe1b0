//! What holds whichever plugins an app has, and the names under which scene files know the components.

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};
use bevy::prelude::*;
use bevy::reflect::TypePath;
use bevy_welter::game::*;
use bevy_welter::physics::avian::AvianPlugin;
use bevy_welter::physics::jolt::JoltMotion;
use bevy_welter::prelude::{JoltBody, JoltCollider, JoltLink, JoltPlugin, SeaState, Shape};

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Lockstep;

const PLUGINS: [fn(&mut App); 10] = [
    |app| _ = app.add_plugins(WaterPlugin),
    |app| _ = app.add_plugins(SolidPlugin),
    |app| _ = app.add_plugins(WindPlugin),
    |app| _ = app.add_plugins(FirePlugin),
    |app| _ = app.add_plugins(SmokePlugin),
    |app| _ = app.add_plugins(BloodPlugin),
    |app| _ = app.add_plugins(SightPlugin),
    |app| _ = app.add_plugins(ZonePlugin),
    |app| _ = app.add_plugins(AvianPlugin),
    |app| _ = app.add_plugins(JoltPlugin::default()),
];

/// Runs a few ticks of a scene that uses every system. Two systems with no order between them are an error.
fn run(plugins: impl IntoIterator<Item = fn(&mut App)>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TickPlugin::new(Lockstep, default())));
    plugins.into_iter().for_each(|add| add(&mut app));
    app.edit_schedule(Lockstep, |schedule| {
        schedule
            .set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    });
    let world = app.world_mut();
    world.spawn((Water::ocean(SeaState::CALM), ZoneAnchor::sphere(30.0), WindVolume::shelter(1.0)));
    world.spawn((Sight::new(5.0), Fire::torch(), Smoke::chimney(), Wound::cut(Vec3::Y, Vec3::X)));
    world.spawn((JoltBody::DYNAMIC, JoltCollider::new(Shape::sphere(1.0)), Windage::new(1.0)));
    world.spawn((Solid::new(Shape::sphere(1.0)), Flammable::WOOD, Transform::from_xyz(500.0, 0.0, 0.0)));
    (0..40).for_each(|_| world.run_schedule(Lockstep));
    app
}

/// The names of Welter's systems, in the order that they run.
fn order(app: &App) -> Vec<String> {
    let names = app.get_schedule(Lockstep).unwrap().systems().unwrap().map(|(_, it)| it.name().to_string());
    names.filter(|name| name.contains("bevy_welter")).collect()
}

#[test]
fn the_order_of_a_tick_does_not_depend_on_the_order_of_the_plugins() {
    let [usual, reversed] = [run(PLUGINS), run(PLUGINS.into_iter().rev())];
    let [one, other] = [&usual, &reversed].map(|app| app.world().resource::<WelterState>().checksum());
    assert_eq!((order(&usual), one), (order(&reversed), other));

    let place = |name: &str| order(&usual).iter().position(|it| it.ends_with(name)).expect(name);
    let landmarks = [
        "give_ids",
        "resume_entities",
        "make_bodies",
        "reconcile_solids",
        "reconcile_waters",
        "reconcile_winds",
        "reconcile_things",
        "reconcile_sources",
        "reconcile_wounds",
        "reconcile_actors",
        "ballast_hulls",
        "place_idle",
        "::step",
        "send_crossings",
        "park_entities",
        "step_world",
    ];
    assert!(landmarks.map(place).is_sorted(), "{:#?}", order(&usual));
}

#[test]
fn any_plugin_can_be_left_out_and_the_others_keep_their_order() {
    let all = order(&run(PLUGINS));
    for left_out in 0..PLUGINS.len() {
        let app = run((0..PLUGINS.len()).filter(|&n| n != left_out).map(|n| PLUGINS[n]));
        let (some, mut rest) = (order(&app), all.iter());
        assert!(some.len() < all.len() && some.iter().all(|name| rest.any(|it| it == name)), "{some:#?}");
        assert_eq!(app.world().resource::<WelterState>().tick(), 40);
    }
}

#[test]
fn a_team_makes_an_actor_that_owns_its_solids_even_without_the_sight_plugin() {
    let mut app = run([PLUGINS[1]]);
    let world = app.world_mut();
    let actor = world.spawn(Team(0)).id();
    let shield = world.spawn((Solid::new(Shape::sphere(1.0)), ChildOf(actor))).id();
    let owner = |world: &mut World| {
        world.run_schedule(Lockstep);
        let id = world.get::<WelterId>(shield).unwrap().0;
        world.resource::<WelterState>().solids().get(id).unwrap().owner
    };
    assert_eq!(owner(world), Some(world.get::<WelterId>(actor).unwrap().0));
    world.entity_mut(actor).remove::<Team>();
    assert_eq!(owner(world), None);
}

#[test]
fn reflected_types_keep_the_paths_that_scene_files_hold() {
    macro_rules! assert_paths {
        ($($module:literal: $($name:ident),+;)+) => {$($(
            assert_eq!($name::type_path(), concat!("bevy_welter::", $module, "::", stringify!($name)));
        )+)+};
    }
    assert_paths! {
        "game::blood": BloodSettings, Wound, WoundCarrier, Stained;
        "game::boats": Boat, Hull;
        "game::couplings": Couplings;
        "game::fire::components": Fire, Flammable, FlammableShape, GroundFuel;
        "game::fire::publish": OnFire, Burnt, Ignited, Extinguished, BurntOut;
        "game::floaters": Buoyancy, NoBuoyancy, WaterSensor, ComputedDisplacement;
        "game::ids": WelterId;
        "game::mirrored": Mirrored;
        "game::shore": Shore;
        "game::sight::components": Sight, Team, Sightable, TeamGrid, SightSettings;
        "game::sight::publish": SeenBy, LockedTarget, GainedSight, LostSight;
        "game::smoke": Smoke;
        "game::solids": Solid;
        "game::water": Water;
        "game::wetness": InWater, EnteredWater, ExitedWater;
        "game::wind": Wind, WindVolume, Windage, Sail, ComputedWindLoad;
        "game::zone": ZoneAnchor, Parked;
        "physics::jolt::components": JoltMotion, JoltBody, JoltCollider, JoltLink;
    }
}

#[test]
fn the_reflected_types_of_the_core_keep_their_paths_too() {
    for (path, released) in [
        (welter::Burn::type_path(), "fire::thing::Burn"),
        (welter::FireChange::type_path(), "fire::FireChange"),
        (welter::FireEvent::type_path(), "fire::FireEvent"),
        (welter::GridSettings::type_path(), "sight::grid::GridSettings"),
        (welter::SightChange::type_path(), "sight::perception::SightChange"),
        (welter::SightEvent::type_path(), "sight::perception::SightEvent"),
        (welter::Stain::type_path(), "blood::droplet::Stain"),
        (welter::Subsystem::type_path(), "environment::checksums::Subsystem"),
    ] {
        assert_eq!(path, format!("welter::{released}"));
    }
}

#[test]
fn a_disabling_component_that_is_registered_after_the_plugins_hides_an_entity() {
    #[derive(Component)]
    struct Hidden;

    let checksum = |has_hidden_things: bool| {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, bevy_welter::WelterPlugins::new(Lockstep)));
        let world = app.world_mut();
        world.register_disabling_component::<Hidden>();
        world.spawn((ZoneAnchor::sphere(30.0), WelterId::from_key(1)));
        world.spawn((Solid::new(Shape::sphere(1.0)), WelterId::from_key(2)));
        if has_hidden_things {
            world.spawn((
                Hidden,
                Flammable::WOOD,
                WelterId::from_key(3),
                Transform::from_xyz(500.0, 0.0, 0.0),
            ));
        }
        (0..3).for_each(|_| world.run_schedule(Lockstep));
        world.resource::<WelterState>().checksums()
    };
    assert_eq!(checksum(true), checksum(false));
}
