//! The suite on Rapier.

use bevy::prelude::*;
use bevy_rapier3d::parry::query::{Ray, RayCast};
use bevy_rapier3d::parry::shape::HeightFieldCellStatus as Status;
use bevy_rapier3d::prelude::*;
use bevy_welter::physics::BodyKind;
use bevy_welter::physics::conformance::{
    self, Adapter, BodyState, Change, ColliderDesc, Supported, Unsupported,
};
use bevy_welter::prelude::*;
use bevy_welter::welter::{HeightCell, HeightField, Pose};

use crate::harness::Engine;

struct RapierAdapter;

#[test]
fn rapier_conforms() {
    conformance::run(&RapierAdapter).assert_conforms(&[
        "*/cuboid|rounded|compound|heightfield|voxels/mirrored|nested-mirrored",
        "mass/triangle|half-space/mirrored",
    ]);
}

fn terrain(field: &HeightField) -> Collider {
    let (nodes, size) = (field.nodes(), field.size().extend(1.0).xzy());
    let grid = |count: UVec2| (0..count.x).flat_map(move |x| (0..count.y).map(move |z| UVec2::new(x, z)));
    let heights = grid(nodes).map(|node| field.height(node).unwrap()).collect();
    let mut made = Collider::heightfield(heights, nodes.y as usize, nodes.x as usize, size);
    for place in grid(nodes - 1) {
        // The three bits flip the cell's diagonal, and remove its two triangles.
        let cell = |bits: &u8| HeightCell::new(bits & 1 != 0, [bits & 2 == 0, bits & 4 == 0]);
        let status =
            Status::from_bits_truncate((0..8).find(|it| field.cell(place) == Some(cell(it))).unwrap());
        made.as_heightfield_mut().unwrap().raw.set_cell_status(place.y as usize, place.x as usize, status);
    }
    // Rapier scales the shape that a collider was made with, and not one that was edited since.
    made.raw.into()
}

fn collider(shape: &Shape) -> Collider {
    match *shape {
        Shape::Cuboid { size } => Collider::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
        Shape::Sphere { radius } => Collider::ball(radius),
        Shape::Capsule { radius, length } => Collider::capsule_y(0.5 * length, radius),
        Shape::Cylinder { radius, height } => Collider::cylinder(0.5 * height, radius),
        Shape::Cone { radius, height } => Collider::cone(0.5 * height, radius),
        Shape::HalfSpace { normal } => Collider::halfspace(normal).unwrap(),
        Shape::ConvexHull { ref points } => Collider::convex_hull(points).unwrap(),
        Shape::Mesh { ref vertices, .. } if vertices.len() == 3 => {
            Collider::triangle(vertices[0], vertices[1], vertices[2])
        }
        Shape::Mesh { ref vertices, ref triangles } => {
            Collider::trimesh(vertices.to_vec(), triangles.to_vec()).unwrap()
        }
        Shape::HeightField(ref field) => terrain(field),
        Shape::Voxels(ref grid) => Collider::voxels(grid.cell_size(), &Vec::from_iter(grid.cells())),
        Shape::Rounded { ref shape, radius } => {
            let half = collider(shape).as_cuboid().expect("only a box is rounded").half_extents();
            Collider::round_cuboid(half.x, half.y, half.z, radius)
        }
        Shape::Compound { ref parts } => Collider::compound(
            parts.iter().map(|(at, it)| (at.position, at.rotation, collider(it))).collect(),
        ),
        _ => unreachable!("the suite has no {shape:?}"),
    }
}

impl Adapter for RapierAdapter {
    fn app(&self) -> App {
        let (mut app, rapier) = (App::new(), RapierPhysicsPlugin::<NoUserData>::default());
        app.insert_resource(TimestepMode::Fixed { dt: 1.0 / 60.0, substeps: 1 })
            .add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default()))
            .add_plugins((rapier.in_schedule(FixedPostUpdate), WelterPlugins::default()));
        app
    }

    fn insert_body(&self, entity: &mut EntityWorldMut, kind: BodyKind) -> Supported {
        Engine::Rapier.insert_body(entity, kind);
        Ok(())
    }

    fn insert_collider(&self, entity: &mut EntityWorldMut, desc: &ColliderDesc) -> Supported {
        use Shape::{Compound, Cuboid, HeightField, Rounded, Voxels};
        let has_signed_size = matches!(
            desc.shape,
            Cuboid { .. } | Rounded { .. } | Compound { .. } | HeightField(_) | Voxels(_)
        );
        if has_signed_size && desc.scale.min_element() < 0.0 {
            return Err(Unsupported(
                "Rapier mirrors this shape to a negative size, which its own rays and masses get wrong",
            ));
        }
        entity.insert((collider(&desc.shape), ColliderMassProperties::Density(desc.density)));
        Ok(())
    }

    fn body_state(&self, world: &mut World, body: Entity) -> BodyState {
        let (context, handle) =
            world.entity(body).components::<(&RapierContextEntityLink, &RapierRigidBodyHandle)>();
        let body = &world.get::<RapierRigidBodySet>(context.0).unwrap().bodies[handle.0];
        BodyState::new(
            Pose::new(body.translation(), *body.rotation()),
            body.linvel(),
            body.angvel(),
            body.mass(),
        )
    }

    fn cast_ray(&self, world: &mut World, ray: Ray3d, reach: f32) -> Supported<Option<f32>> {
        let cast = |In((ray, reach)): In<(Ray3d, f32)>, rapier: ReadRapierContext| {
            let hit = rapier.single().unwrap().cast_ray(ray.origin, *ray.direction, reach, true, default());
            hit.map(|(_, distance)| distance)
        };
        let hit = world.run_system_cached_with(cast, (ray, reach)).unwrap();

        // Parry's walk over a heightfield's cells can lose a ray, so its triangles are asked one by one too.
        let ray = Ray::new(ray.origin, *ray.direction);
        let all = &world.query::<&RapierContextColliders>().single(world).unwrap().colliders;
        let fields =
            all.iter_enabled().filter_map(|(_, it)| Some((it.position(), it.shape().as_heightfield()?)));
        let hits = fields.flat_map(|(pose, field)| {
            field.triangles().filter_map(move |it| it.cast_ray(pose, &ray, reach, true))
        });
        Ok(hits.chain(hit).reduce(f32::min))
    }

    fn change(&self, world: &mut World, entity: Entity, change: Change) -> Supported {
        if let Change::Paused(is_paused) = change {
            let mut config = world.query::<&mut RapierConfiguration>().single_mut(world).unwrap();
            config.physics_pipeline_active = !is_paused;
            return Ok(());
        }
        let mut it = world.entity_mut(entity);
        match change {
            Change::Velocity { linear, angular } => it.insert(Velocity { linear, angular }),
            Change::Sensor(true) => it.insert(Sensor),
            Change::Sensor(false) => it.remove::<Sensor>(),
            Change::ColliderEnabled(true) => it.remove::<ColliderDisabled>(),
            Change::ColliderEnabled(false) => it.insert(ColliderDisabled),
            Change::BodyEnabled(true) => it.remove::<RigidBodyDisabled>(),
            Change::BodyEnabled(false) => it.insert(RigidBodyDisabled),
            Change::Layer(layer) => {
                it.insert(CollisionGroups::new(Group::from_bits_retain(1 << layer), Group::ALL))
            }
            Change::NoLayers => it.insert(CollisionGroups::new(Group::NONE, Group::NONE)),
            Change::LockedAxes { translation, rotation } => it.insert(LockedAxes::from_bits_retain(
                (translation.bitmask() | rotation.bitmask() << 3) as u8,
            )),
            Change::Mass(mass) => it.insert(ColliderMassProperties::Mass(mass)),
            Change::GravityScale(scale) => it.insert(GravityScale(scale)),
            Change::Kind(kind) => return self.insert_body(&mut it, kind),
            // Rapier has no rod, so a rope that can be no shorter stands for one.
            Change::Joint { other, length } => {
                let mut rod = RopeJointBuilder::new(length).build();
                rod.data.set_limits(JointAxis::LinX, [length; 2]);
                it.insert(ImpulseJoint::new(other, rod))
            }
            _ => return Err(Unsupported("the adapter does not know this change")),
        };
        Ok(())
    }
}
