//! Welter's components in Bevy's scene files.

use std::any::TypeId;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::reflect::enums::VariantInfo;
use bevy::reflect::{TypeInfo, TypeRegistry};
use bevy::world_serialization::serde::WorldDeserializer;
use bevy_welter::prelude::*;
use bevy_welter::welter::{HeightField, Voxels};
use serde::de::DeserializeSeed;

use crate::harness::{ENGINES, Engine, Game, assert_near};

fn is_welters(path: &str) -> bool {
    path.starts_with("bevy_welter::")
}

/// Adds the paths of the types in this one that Bevy's serialiser would refuse.
fn find_unwritable(registry: &TypeRegistry, ty: TypeId, found: &mut Vec<&'static str>) {
    let Some(registration) = registry.get(ty) else { return found.push("a type that is not registered") };
    if registration.contains::<ReflectSerialize>() && registration.contains::<ReflectDeserialize>() {
        return;
    }
    let inner: Vec<TypeId> = match registration.type_info() {
        TypeInfo::Struct(it) => it.iter().map(|field| field.type_id()).collect(),
        TypeInfo::TupleStruct(it) => it.iter().map(|field| field.type_id()).collect(),
        TypeInfo::Tuple(it) => it.iter().map(|field| field.type_id()).collect(),
        TypeInfo::List(it) => vec![it.item_ty().id()],
        TypeInfo::Array(it) => vec![it.item_ty().id()],
        TypeInfo::Set(it) => vec![it.value_ty().id()],
        TypeInfo::Map(it) => vec![it.key_ty().id(), it.value_ty().id()],
        // A scene writes a handle as its asset's path.
        TypeInfo::Enum(it) if it.type_path().starts_with("bevy_asset::handle::Handle") => Vec::new(),
        TypeInfo::Enum(it) => it
            .iter()
            .flat_map(|variant| match variant {
                VariantInfo::Struct(it) => it.iter().map(|field| field.type_id()).collect(),
                VariantInfo::Tuple(it) => it.iter().map(|field| field.type_id()).collect(),
                VariantInfo::Unit(_) => Vec::new(),
            })
            .collect(),
        TypeInfo::Opaque(it) => return found.push(it.type_path()),
    };
    inner.into_iter().for_each(|ty| find_unwritable(registry, ty, found));
}

#[test]
fn whatever_a_scene_takes_of_welters_can_be_written_and_read() {
    let game = Game::new(Engine::Avian);
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let (mut count, mut problems) = (0, Vec::new());
    for registration in registry.iter().filter(|it| is_welters(it.type_info().type_path())) {
        if registration.contains::<ReflectComponent>() || registration.contains::<ReflectResource>() {
            let mut found = Vec::new();
            find_unwritable(&registry, registration.type_id(), &mut found);
            problems.extend(found.into_iter().map(|inner| (registration.type_info().type_path(), inner)));
            count += 1;
        }
    }
    assert!(count > 45 && problems.is_empty(), "of {count}: {problems:#?}");
}

/// Writes these entities' transforms and Welter's components and resources as text, and spawns them in a new game.
fn through_a_file(game: &Game, entities: &[Entity]) -> (Game, Vec<Entity>) {
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(game.world(), &registry);
    let mut scene = builder.extract_entities(entities.iter().copied()).extract_resources().build();
    scene.resources.retain(|it| is_welters(it.reflect_type_path()));
    for entity in &mut scene.entities {
        entity.components.retain(|it| is_welters(it.reflect_type_path()) || it.represents::<Transform>());
    }
    let text = scene.serialize(&registry).unwrap();

    let (mut other, mut moved) = (Game::dry(game.engine), EntityHashMap::default());
    let mut assets = other.world().resource::<AssetServer>().clone();
    let reader = WorldDeserializer { type_registry: &registry, load_from_path: &mut assets };
    let scene = reader.deserialize(&mut ron::Deserializer::from_str(&text).unwrap()).unwrap();
    scene.write_to_world(other.world_mut(), &mut moved).unwrap();
    (other, entities.iter().map(|entity| moved[entity]).collect())
}

#[test]
fn a_level_in_play_goes_through_a_scene_file_and_plays_on() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        game.insert_resource(LayerStops::default().with(6, Stops::GLASS));
        let bed = DepthMap::new(&[1.0, 2.0, 3.0, 4.0], 2, Vec2::splat(40.0)).unwrap();
        let lake = Water::lake(Region::polygon([Vec2::splat(-30.0), Vec2::X * 30.0, Vec2::Y * 30.0]), 5.0)
            .with_sea(SeaState::STILL)
            .with_dry([Region::circle(1.0).moved(Vec2::splat(9.0))])
            .with_depth_map(bed);
        let hill = Shape::HeightField(HeightField::new(&[0.0, 1.0, 2.0, 3.0], 2, Vec2::splat(8.0)).unwrap());
        let blocks = Shape::Voxels(Voxels::new(Vec3::ONE, [IVec3::ONE, IVec3::NEG_X]).unwrap());
        let at = |x: f32| Transform::from_xyz(x, 0.0, 0.0);
        let level = [
            game.spawn(lake),
            game.spawn((Solid::new(hill).with_stops(Stops::GLASS), at(50.0))),
            game.spawn((Solid::new(blocks.clone()), Flammable::WOOD, FlammableShape(blocks), at(60.0))),
            game.spawn((GroundFuel::grass(Region::circle(3.0)), at(70.0))),
            game.spawn((Sight::new(20.0), Team(0), WaterSensor::default(), at(5.0))),
            game.spawn((Team(1), Wound::cut(Vec3::Y, Vec3::NEG_Y), Smoke::chimney(), at(10.0))),
            game.spawn_pontoon(0.0)
                .insert((Buoyancy::default().with_shape(Shape::cuboid(2.0, 1.0, 2.0)), Windage::new(1.0)))
                .id(),
        ];
        game.order(|commands| _ = commands.entity(level[2]).ignite());
        game.run(3.0);

        let (mut other, copies) = through_a_file(&game, &level);
        assert_eq!(other.get::<Water>(copies[0]), game.get::<Water>(level[0]));
        assert_eq!(
            [1, 2].map(|n| other.get::<Solid>(copies[n])),
            [1, 2].map(|n| game.get::<Solid>(level[n]))
        );
        assert_eq!(other.get::<GroundFuel>(copies[3]), game.get::<GroundFuel>(level[3]));
        assert_eq!(other.get::<Buoyancy>(copies[6]), game.get::<Buoyancy>(level[6]));
        assert_eq!(other.world().resource::<LayerStops>(), game.world().resource::<LayerStops>());
        other.run(8.0);
        assert_eq!(other.state().solids().solid_count(), 3);
        assert_near(other.submerged(copies[4]), 0.5, 0.01, engine);
        if engine == Engine::Jolt {
            assert_near(other.height(copies[6]), 0.2, 0.005, engine);
        }
    }
}
