//! The suite on Avian.

use avian3d::parry::shape::{self as parry, HeightFieldCellStatus as Status, SharedShape};
use avian3d::parry::utils::Array2;
use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::physics::BodyKind;
use bevy_welter::physics::conformance::{
    self, Adapter, BodyState, Change, ColliderDesc, Supported, Unsupported,
};
use bevy_welter::prelude::*;
use bevy_welter::welter::{HeightCell, HeightField, Pose};

struct AvianAdapter;

#[test]
fn avian_conforms() {
    conformance::run(&AvianAdapter).assert_conforms(&[]);
}

fn rigid_body(kind: BodyKind) -> RigidBody {
    match kind {
        BodyKind::Dynamic => RigidBody::Dynamic,
        BodyKind::Kinematic => RigidBody::Kinematic,
        BodyKind::Static => RigidBody::Static,
    }
}

fn height_field(field: &HeightField) -> Collider {
    let (nodes, size) = (field.nodes(), field.size());
    let at = |row: usize, column: usize| UVec2::new(column as u32, row as u32);
    let height = |row, column| field.height(at(row, column)).unwrap();
    let heights = Array2::from_fn(nodes.y as usize, nodes.x as usize, height);
    let mut made = parry::HeightField::new(heights, Vec3::new(size.x, 1.0, size.y));
    for (row, column) in (0..made.nrows()).flat_map(|row| (0..nodes.x as usize - 1).map(move |it| (row, it)))
    {
        let is_this_cell = |status: &Status| {
            let has = [Status::LEFT_TRIANGLE_REMOVED, Status::RIGHT_TRIANGLE_REMOVED]
                .map(|it| !status.contains(it));
            field.cell(at(row, column))
                == Some(HeightCell::new(status.contains(Status::ZIGZAG_SUBDIVISION), has))
        };
        made.set_cell_status(row, column, (0..8).map(Status::from_bits_truncate).find(is_this_cell).unwrap());
    }
    SharedShape::new(made).into()
}

fn collider(shape: &Shape) -> Collider {
    match shape {
        Shape::Cuboid { size } => Collider::cuboid(size.x, size.y, size.z),
        Shape::Sphere { radius } => Collider::sphere(*radius),
        Shape::Capsule { radius, length } => Collider::capsule(*radius, *length),
        Shape::Cylinder { radius, height } => Collider::cylinder(*radius, *height),
        Shape::Cone { radius, height } => Collider::cone(*radius, *height),
        Shape::ConvexHull { points } => Collider::convex_hull(points.to_vec()).unwrap(),
        Shape::Mesh { vertices, triangles } => match vertices[..] {
            [a, b, c] => Collider::triangle(a, b, c),
            _ => Collider::trimesh(vertices.to_vec(), triangles.to_vec()),
        },
        Shape::HeightField(field) => height_field(field),
        Shape::Voxels(voxels) => Collider::voxels(voxels.cell_size(), &voxels.cells().collect::<Vec<_>>()),
        Shape::HalfSpace { normal } => Collider::half_space(*normal),
        Shape::Rounded { shape, radius } => {
            let Shape::Cuboid { size } = **shape else { unreachable!("only a box is rounded") };
            Collider::round_cuboid(size.x, size.y, size.z, *radius)
        }
        Shape::Compound { parts } => Collider::compound(
            parts.iter().map(|(pose, part)| (pose.position, pose.rotation, collider(part))).collect(),
        ),
        _ => unreachable!("the suite has no {shape:?}"),
    }
}

fn set_marker<C: Component + Default>(entity: &mut EntityWorldMut, is_on: bool) {
    if is_on {
        entity.insert(C::default())
    } else {
        entity.remove::<C>()
    };
}

impl Adapter for AvianAdapter {
    fn app(&self) -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default())).init_asset::<Mesh>();
        app.add_plugins((WelterPlugins::default(), PhysicsPlugins::default()));
        app
    }

    fn insert_body(&self, entity: &mut EntityWorldMut, kind: BodyKind) -> Supported {
        entity.insert(rigid_body(kind));
        Ok(())
    }

    fn insert_collider(&self, entity: &mut EntityWorldMut, desc: &ColliderDesc) -> Supported {
        entity.insert((collider(&desc.shape), ColliderDensity(desc.density)));
        Ok(())
    }

    fn body_state(&self, world: &mut World, body: Entity) -> BodyState {
        let (position, rotation, linear, angular, mass) =
            world
                .entity(body)
                .components::<(&Position, &Rotation, &LinearVelocity, &AngularVelocity, &ComputedMass)>();
        BodyState::new(Pose::new(position.0, rotation.0), linear.0, angular.0, mass.value())
    }

    fn cast_ray(&self, world: &mut World, ray: Ray3d, reach: f32) -> Supported<Option<f32>> {
        fn cast(In((ray, reach)): In<(Ray3d, f32)>, avian: SpatialQuery) -> Option<f32> {
            // Parry misses a heightfield when rounding leaves the ray's entry just outside its box. So the same line is cast
            // from several starts, which round differently.
            let from = |start: f32| {
                Some(
                    start
                        + avian
                            .cast_ray(ray.get_point(start), ray.direction, reach - start, true, &default())?
                            .distance,
                )
            };
            [0.0, 0.37, 0.81, 1.3].into_iter().filter_map(from).reduce(f32::min)
        }
        Ok(world.run_system_cached_with(cast, (ray, reach)).unwrap())
    }

    fn change(&self, world: &mut World, entity: Entity, change: Change) -> Supported {
        let mut edited = world.entity_mut(entity);
        match change {
            Change::Velocity { linear, angular } => {
                _ = edited.insert((LinearVelocity(linear), AngularVelocity(angular)))
            }
            Change::Sensor(is_on) => set_marker::<Sensor>(&mut edited, is_on),
            Change::ColliderEnabled(is_on) => set_marker::<ColliderDisabled>(&mut edited, !is_on),
            Change::BodyEnabled(is_on) => set_marker::<RigidBodyDisabled>(&mut edited, !is_on),
            Change::Layer(layer) => _ = edited.insert(CollisionLayers::new(1 << layer, u32::MAX)),
            Change::NoLayers => _ = edited.insert(CollisionLayers::NONE),
            Change::LockedAxes { translation, rotation } => {
                // Avian's bits run from the translation along X, which is the highest, to the rotation about Z.
                let locks = [translation, rotation].into_iter().flat_map(<[bool; 3]>::from);
                edited.insert(LockedAxes::from_bits(locks.fold(0, |bits, it| bits << 1 | u8::from(it))));
            }
            Change::Mass(mass) => _ = edited.insert(Mass(mass)),
            Change::GravityScale(scale) => _ = edited.insert(GravityScale(scale)),
            Change::Kind(kind) => _ = edited.insert(rigid_body(kind)),
            Change::Paused(true) => world.resource_mut::<Time<Physics>>().pause(),
            Change::Paused(false) => world.resource_mut::<Time<Physics>>().unpause(),
            Change::Joint { other, length } => {
                _ = world.spawn(DistanceJoint::new(entity, other).with_limits(length, length))
            }
            _ => return Err(Unsupported("the adapter does not know this change")),
        }
        Ok(())
    }
}
