//! Welter's components in Bevy's scene files.

use std::any::TypeId;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::reflect::array::DynamicArray;
use bevy::reflect::enums::{DynamicEnum, DynamicVariant, VariantInfo};
use bevy::reflect::list::DynamicList;
use bevy::reflect::map::DynamicMap;
use bevy::reflect::set::DynamicSet;
use bevy::reflect::structs::DynamicStruct;
use bevy::reflect::tuple::DynamicTuple;
use bevy::reflect::{NamedField, TypeInfo, TypeRegistration, TypeRegistry, UnnamedField};
use bevy::world_serialization::DynamicEntity;
use bevy::world_serialization::serde::WorldDeserializer;
use bevy_welter::prelude::*;
use bevy_welter::welter::{self, HeightField, Pose, Voxels};
use serde::de::DeserializeSeed;

use crate::harness::{ENGINES, Engine, Game, assert_near};

fn is_welters(path: &str) -> bool {
    // These tests' own crate has the same name as the library.
    path.contains("bevy_welter::") && !path.starts_with(module_path!())
}

pub fn read_scene(world: &World, text: &str) -> DynamicWorld {
    try_read_scene(world, text).unwrap()
}

fn try_read_scene(world: &World, text: &str) -> Result<DynamicWorld> {
    let (registry, mut assets) =
        (world.resource::<AppTypeRegistry>().read(), world.resource::<AssetServer>().clone());
    let reader = WorldDeserializer { type_registry: &registry, load_from_path: &mut assets };
    Ok(reader.deserialize(&mut ron::Deserializer::from_str(text)?)?)
}

/// How many values of each type are tried. The nth has the nth variant of each enum in it, counted round.
const ROUNDS: usize = 12;

/// Makes up a value of any reflected type, with something in each of its lists.
struct Sampler<'a> {
    registry: &'a TypeRegistry,
    round: usize,
}

impl Sampler<'_> {
    /// A value of a type that reflection cannot see into.
    fn given(&self, ty: TypeId) -> Option<Box<dyn PartialReflect>> {
        let shapes = [
            Shape::cone(1.0, 2.0).rounded(0.1),
            Shape::mesh(Vec3::AXES, [[0, 1, 2]]).scaled(Vec3::NEG_ONE),
            Shape::compound([(Pose::at(Vec3::X), Shape::half_space(Vec3::Y))]),
            Shape::height_field(&[0.0, 1.0, 2.0, 3.0], 2, Vec2::ONE).unwrap(),
            Shape::Voxels(Voxels::new(Vec3::ONE, [IVec3::NEG_X]).unwrap()),
        ];
        let (region, bed) =
            (Region::polygon([Vec2::ZERO, Vec2::X, Vec2::Y]), DepthMap::new(&[1.0; 4], 2, Vec2::ONE));
        let values: [Box<dyn Reflect>; 10] = [
            Box::new(Handle::<Image>::default()),
            Box::new([1.5, f32::INFINITY][self.round % 2]),
            Box::new(u64::MAX),
            Box::new(true),
            Box::new(String::from("A \"name\"")),
            Box::new(Entity::from_raw_u32(7).unwrap()),
            Box::new(shapes[self.round % shapes.len()].clone()),
            Box::new(welter::GroundFuel::oil(region.clone()).with_bare([region.clone()])),
            Box::new(
                welter::Water::lake(region.clone(), 2.0)
                    .with_dry([region.clone()])
                    .with_depth_map(bed.unwrap()),
            ),
            Box::new(region),
        ];
        values
            .into_iter()
            .find(|value| value.reflect_type_info().type_id() == ty)
            .map(|it| it.into_partial_reflect())
    }

    fn named<'a>(&self, mut fields: impl Iterator<Item = &'a NamedField>) -> Result<DynamicStruct> {
        fields.try_fold(DynamicStruct::default(), |mut all, field| {
            all.insert_boxed(field.name(), self.sample(field.type_id())?);
            Ok(all)
        })
    }

    fn unnamed<'a>(&self, fields: impl Iterator<Item = &'a UnnamedField>) -> Result<DynamicTuple> {
        fields.map(|field| self.sample(field.type_id())).collect()
    }

    fn sample(&self, ty: TypeId) -> Result<Box<dyn PartialReflect>> {
        if let Some(given) = self.given(ty) {
            return Ok(given);
        }
        let registration = self.registry.get(ty).ok_or("it holds a type that is not registered")?;
        Ok(match registration.type_info() {
            TypeInfo::Opaque(it) => {
                let problem = format!("`given` needs a value of {}", it.type_path());
                registration.data::<ReflectDefault>().ok_or(problem)?.default().into_partial_reflect()
            }
            TypeInfo::Struct(it) => Box::new(self.named(it.iter())?),
            TypeInfo::TupleStruct(it) => {
                Box::new(bevy::reflect::tuple_struct::DynamicTupleStruct::from(self.unnamed(it.iter())?))
            }
            TypeInfo::Tuple(it) => Box::new(self.unnamed(it.iter())?),
            TypeInfo::List(it) => Box::new(DynamicList::from_iter([self.sample(it.item_ty().id())?])),
            TypeInfo::Set(it) => Box::new(DynamicSet::from_iter([self.sample(it.value_ty().id())?])),
            TypeInfo::Array(it) => {
                let items = (0..it.capacity()).map(|_| self.sample(it.item_ty().id()));
                Box::new(items.collect::<Result<DynamicArray>>()?)
            }
            TypeInfo::Map(it) => Box::new(DynamicMap::from_iter([(
                self.sample(it.key_ty().id())?,
                self.sample(it.value_ty().id())?,
            )])),
            TypeInfo::Enum(it) => {
                let variant = it.variant_at(self.round % it.variant_len()).unwrap();
                let fields = match variant {
                    VariantInfo::Struct(it) => DynamicVariant::Struct(self.named(it.iter())?),
                    VariantInfo::Tuple(it) => DynamicVariant::Tuple(self.unnamed(it.iter())?),
                    VariantInfo::Unit(_) => DynamicVariant::Unit,
                };
                Box::new(DynamicEnum::new(variant.name(), fields))
            }
        })
    }
}

/// Writes values of a component or a resource as scenes, reads them, and spawns them.
fn round_trip(world: &World, registration: &TypeRegistration) -> Result {
    let shared = world.resource::<AppTypeRegistry>();
    let registry = shared.read();
    for round in 0..ROUNDS {
        let sample = Sampler { registry: &registry, round }.sample(registration.type_id())?;
        let from_reflect =
            registration.data::<ReflectFromReflect>().ok_or("it cannot be made from a scene")?;
        let value = from_reflect.from_reflect(&*sample).ok_or("it refuses its own fields")?;
        let (mut scene, values) = (DynamicWorld::default(), vec![value.into_partial_reflect()]);
        if registration.contains::<ReflectResource>() {
            scene.resources = values;
        } else {
            scene
                .entities
                .push(DynamicEntity { entity: Entity::from_raw_u32(7).unwrap(), components: values });
        }
        let text = scene.serialize(&registry)?;
        let back = try_read_scene(world, &text)?;
        let [written, read] = [&scene, &back].map(|scene| {
            let only = scene.resources.first().unwrap_or_else(|| &scene.entities[0].components[0]);
            from_reflect.from_reflect(&**only).map(|it| it.into_partial_reflect())
        });
        let is_same = written.zip(read).is_some_and(|(a, b)| a.reflect_partial_eq(&*b) != Some(false));
        if !is_same || back.serialize(&registry)? != text {
            return Err(format!("it comes back changed from {text}").into());
        }
        let mut empty = World::new();
        empty.insert_resource(shared.clone());
        back.write_to_world(&mut empty, &mut default())?;
    }
    Ok(())
}

/// Tries every type that a scene would take and whose path passes `is_tried`. It gives their count, and the names of those
/// that fail with the reasons.
fn failures(app: &mut App, is_tried: fn(&str) -> bool) -> (usize, Vec<(&'static str, String)>) {
    app.init_asset::<Image>().register_asset_reflect::<Image>();
    let registry = app.world().resource::<AppTypeRegistry>().read().iter().cloned().collect::<Vec<_>>();
    let is_taken =
        |it: &&TypeRegistration| it.contains::<ReflectComponent>() || it.contains::<ReflectResource>();
    let tried: Vec<_> =
        registry.iter().filter(is_taken).filter(|it| is_tried(it.type_info().type_path())).collect();
    let failure = |it: &&TypeRegistration| {
        Some((it.type_info().type_path_table().short_path(), round_trip(app.world(), it).err()?.to_string()))
    };
    (tried.len(), tried.iter().filter_map(failure).collect())
}

#[test]
fn whatever_a_scene_takes_of_welters_is_written_and_read_back() {
    let (count, failed) = failures(&mut Game::new(Engine::Avian), is_welters);
    assert!(count > 50 && failed.is_empty(), "of {count}: {failed:#?}");
}

#[test]
fn a_component_that_cannot_be_written_or_that_comes_back_changed_is_found() {
    #[derive(Component, Reflect)]
    #[reflect(Component)]
    struct Sound(Vec<Option<Shape>>);

    #[derive(Component, Reflect, Clone, Default)]
    #[reflect(opaque, Component, Default)]
    struct Sealed;

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    enum HidesOne {
        Fine,
        Not(Vec<Sealed>),
    }

    #[derive(Component, Reflect, serde::Serialize, serde::Deserialize)]
    #[reflect(Component, Serialize, Deserialize)]
    struct Forgetful {
        #[serde(skip)]
        lost: f32,
    }

    let mut game = Game::new(Engine::Avian);
    game.register_type::<Sound>().register_type::<HidesOne>().register_type::<Forgetful>();
    let (count, failed) = failures(&mut game, |path| path.starts_with(module_path!()));
    let mut names: Vec<_> = failed.iter().map(|it| it.0).collect();
    names.sort_unstable();
    assert_eq!((count, names), (4, vec!["Forgetful", "HidesOne", "Sealed"]));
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
    read_scene(other.world(), &text).write_to_world(other.world_mut(), &mut moved).unwrap();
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
        // Only Welter's components are in the file, and of the pontoon's colliders only Jolt's is one.
        assert_eq!(other.state().solids().solid_count(), 2 + usize::from(engine == Engine::Jolt));
        assert_near(other.submerged(copies[4]), 0.5, 0.01, engine);
        if engine == Engine::Jolt {
            assert_near(other.height(copies[6]), 0.2, 0.005, engine);
        }
    }
}
