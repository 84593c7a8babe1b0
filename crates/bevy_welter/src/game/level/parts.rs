//! Gives a mesh that stands for water or fuel a child for each lake or patch.

use std::cell::LazyCell;

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use welter::{Checksum, Error, Extent, Region};

use super::bed::{Ground, depth_to_ground};
use super::built::BuiltFromMesh;
use super::components::MeshRole;
use super::frame::Frames;
use super::meshes::{MeshShape, MeshShapes};
use super::outline::{Coverage, Piece, Ring, rect_of};
use super::pools::{Pool, find_pools};
use crate::game::fire::GroundFuel;
use crate::game::kernel::{ErrorLog, WelterId};
use crate::game::water::Water;

const NO_AREA: Error =
    Error::Invalid { field: "mesh", problem: "covers no level ground, so it has no outline" };

/// On a child that a level has spawned for its mesh's lake or patch.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Clone, Debug)]
#[type_path = "bevy_welter::game::level"]
pub(crate) struct LevelPart;

/// On a mesh that has become water, which is drawn in its place.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Clone, Debug)]
#[type_path = "bevy_welter::game::level"]
pub(crate) struct WaterSheet;

/// On a mesh that has been outlined: how it lay in the frame of its parts. They follow its position and heading by
/// themselves, so they are made again only when its tilt or its scale changes this. It is left out of scene files, so that a
/// loaded level makes the parts that the file lacks.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Outlined(Mat3);

impl Outlined {
    fn of(frames: &Frames, mesh: Entity) -> Self {
        Self(frames.part_frame(mesh, Vec3::ZERO).from_world.basis * frames.world_map(mesh).basis)
    }

    pub fn fits(&self, frames: &Frames, mesh: Entity) -> bool {
        let scale = self.0.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max);
        self.0.abs_diff_eq(Self::of(frames, mesh).0, 1.0e-4 * scale)
    }
}

enum Part {
    Water(Water),
    Fuel(GroundFuel),
}

fn lake(settings: &Water, pool: Pool, depth: f32) -> Part {
    let mut water = settings.clone();
    water.extent = Extent::Lake { outline: pool.outline, depth };
    (water.position, water.direction) = (Vec3::Y * pool.level, Vec2::X);
    water.dry = (!pool.holes.is_empty()).then(|| pool.holes.into());
    Part::Water(water)
}

fn patch(settings: &GroundFuel, coverage: &Coverage, piece: &Piece) -> Part {
    let polygon = |ring: &Ring| coverage.polygons(&[ring], Region::MAX_CORNERS).remove(0);
    let mut fuel =
        settings.clone().with_bare(piece.holes.iter().take(welter::GroundFuel::MAX_BARE).map(polygon));
    fuel.outline = polygon(&piece.rim);
    // A patch that would have too many cells gets larger ones. The slack is for rounding up to whole cells.
    let size = rect_of(&fuel.outline).size();
    let by_count = (size.element_product() / welter::GroundFuel::MAX_CELLS as f32).sqrt();
    let by_side = size.max_element() / welter::GroundFuel::MAX_SIDE as f32;
    fuel.cell_size = fuel.cell_size.max(1.02 * by_count.max(by_side));
    Part::Fuel(fuel)
}

/// Makes the parts of the `fresh` meshes, and of each lake whose ground is among those.
pub(super) fn build_parts(
    In(fresh): In<EntityHashSet>,
    mut commands: Commands,
    meshes: Query<(Entity, &Mesh3d, &BuiltFromMesh), Allow<Disabled>>,
    sheets: Query<Entity, (With<WaterSheet>, Allow<Disabled>)>,
    (shapes, frames, mut errors): (Res<MeshShapes>, Frames, ErrorLog),
) {
    let loaded = |entity: Entity| {
        let (_, mesh, built) = meshes.get(entity).ok()?;
        Some((shapes.shape(mesh.id())?, &built.role))
    };
    let ground_of = |entity: Entity| {
        let (mesh, _) = loaded(entity).filter(|(_, role)| role.stops().is_some())?;
        Some(Ground { mesh, to_world: frames.world_map(entity) })
    };
    let grounds =
        LazyCell::new(|| meshes.iter().filter_map(|(entity, ..)| ground_of(entity)).collect::<Vec<_>>());
    let footprint = |entity: Entity, mesh: &MeshShape| frames.world_map(entity).footprint(mesh.bounds);
    let new_ground: Vec<_> = fresh
        .iter()
        .filter_map(|&it| ground_of(it))
        .map(|it| it.to_world.footprint(it.mesh.bounds))
        .collect();
    let has_new_ground = |&sheet: &Entity| {
        let Some((mesh, MeshRole::Water { depth: None, .. })) = loaded(sheet) else { return false };
        let area = footprint(sheet, mesh);
        !fresh.contains(&sheet) && new_ground.iter().any(|ground| !ground.intersect(area).is_empty())
    };

    for entity in sheets.iter().filter(has_new_ground).chain(fresh.iter().copied()) {
        let Some((mesh, role)) = loaded(entity).filter(|(_, role)| role.needs_outline()) else { continue };
        let frame = frames.part_frame(entity, mesh.bounds[0].midpoint(mesh.bounds[1]));
        let map = frame.from_world.after(&frames.world_map(entity));
        let triangles: Vec<_> =
            mesh.triangles().map(|corners| corners.map(|corner| map.place(corner))).collect();
        let found: Vec<_> = match role {
            MeshRole::Water { settings, depth } => {
                let lake = |pool: Pool| {
                    let given = depth.or(pool.bottom.map(|bottom| pool.level - bottom));
                    let depth = given.unwrap_or_else(|| depth_to_ground(&pool, &frame.from_world, &grounds));
                    lake(settings, pool, depth)
                };
                find_pools(&triangles).into_iter().map(|pool| pool.map(lake)).collect()
            }
            MeshRole::GroundFuel(settings) => {
                let coverage = Coverage::new(triangles.iter().map(|corners| corners.map(Vec3::xz)));
                coverage.pieces().iter().map(|piece| Ok(patch(settings, &coverage, piece))).collect()
            }
            _ => continue,
        };
        if found.is_empty() {
            errors.log(entity, "outline", &NO_AREA);
        }
        let parts = found.into_iter().filter_map(|part| errors.check_part(entity, part)).collect();
        let outlined = Outlined::of(&frames, entity);
        commands.entity(entity).queue_silenced(move |mut mesh: EntityWorldMut| {
            write_parts(mesh.insert(outlined), parts, frame.transform);
        });
    }
}

fn children_that(mesh: &EntityWorldMut, matches: impl Fn(EntityRef) -> bool) -> Vec<Entity> {
    let children = mesh.get::<Children>().into_iter().flatten().copied();
    children.filter(|&child| mesh.world().get_entity(child).is_ok_and(&matches)).collect()
}

/// Makes a mesh's children match `parts`. One that is there already keeps its settings, and gets the new outline.
fn write_parts(mesh: &mut EntityWorldMut, mut parts: Vec<Part>, transform: Transform) {
    let is_water = matches!(parts[..], [Part::Water(_), ..]);
    // The game may have put its own there, or may have loaded a file that holds the parts and not their markers.
    let is_games_own = |child: EntityRef| {
        !child.contains::<LevelPart>()
            && if is_water { child.contains::<Water>() } else { child.contains::<GroundFuel>() }
    };
    if !children_that(mesh, is_games_own).is_empty() || (!is_water && mesh.contains::<GroundFuel>()) {
        parts.clear();
    }
    let mut old = children_that(mesh, |child| child.contains::<LevelPart>()).into_iter();
    let (parent, parent_id) = (mesh.id(), mesh.get::<WelterId>().map(|id| id.0));
    mesh.world_scope(|world| {
        for (index, part) in parts.into_iter().enumerate() {
            let child = old.next().unwrap_or_else(|| world.spawn((LevelPart, ChildOf(parent))).id());
            let mut child = world.entity_mut(child);
            child.insert((transform, WelterId::from_key(Checksum::of((parent_id, index)).to_bits())));
            write_part(&mut child, part);
        }
        old.for_each(|child| _ = world.try_despawn(child));
    });
    if is_water {
        mesh.insert(WaterSheet);
    } else {
        mesh.remove::<WaterSheet>();
    }
}

fn write_part(child: &mut EntityWorldMut, part: Part) {
    match part {
        Part::Water(Water(new)) => match child.get_mut::<Water>() {
            Some(mut old) => (old.0.extent, old.0.position, old.0.dry) = (new.extent, new.position, new.dry),
            None => _ = child.insert(Water(new)),
        },
        Part::Fuel(GroundFuel(new)) => match child.get_mut::<GroundFuel>() {
            Some(mut old) => {
                (old.0.outline, old.0.bare, old.0.cell_size) = (new.outline, new.bare, new.cell_size)
            }
            None => _ = child.insert(GroundFuel(new)),
        },
    }
}

pub(super) fn remove_parts(mesh: &mut EntityWorldMut) {
    let parts = children_that(mesh, |child| child.contains::<LevelPart>());
    mesh.remove::<(Outlined, WaterSheet)>();
    mesh.world_scope(|world| parts.into_iter().for_each(|part| _ = world.try_despawn(part)));
}
