//! Marks the ceilings and the walls of the meshes near a water in its [`SkyCover`], a few in each frame.

use bevy::camera::primitives::Aabb;
use bevy::ecs::system::SystemParam;
use bevy::light::NotShadowCaster;
use bevy::math::{Affine3A, DVec3, Vec3A};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use super::drawn::{DrawnWater, bounds};
use super::sky_cover::{CEILING, CELLS, SIDE, SkyCover, WALL, Window};
use crate::game::{InWater, WelterState};
use crate::render::kernel::CameraViews;

/// A ceiling lies between these heights over the waves, in metres.
const CEILINGS: [f32; 2] = [0.15, 60.0];
/// A mesh whose box has less than this many m² in its largest side hides nothing.
const LEAST_AREA: f32 = 0.9;
/// About this many meshes and triangles are gone through in a frame: for a water's first survey, just after meshes have come or
/// gone, and otherwise.
const WORK: [usize; 3] = [100_000, 3000, 300];

/// The meshes that can hide the sky.
#[derive(SystemParam)]
pub(super) struct Casters<'w, 's> {
    all: Query<'w, 's, Entity, (With<Mesh3d>, With<Aabb>, Without<NotShadowCaster>)>,
    each: Query<
        'w,
        's,
        (
            &'static Mesh3d,
            &'static GlobalTransform,
            &'static Aabb,
            &'static InheritedVisibility,
            Option<&'static MeshMaterial3d<StandardMaterial>>,
        ),
    >,
    /// What floats is left out, since it would have moved on by the end of a survey.
    afloat: Query<'w, 's, (), With<InWater>>,
    parents: Query<'w, 's, &'static ChildOf>,
    meshes: Res<'w, Assets<Mesh>>,
    materials: Res<'w, Assets<StandardMaterial>>,
}

/// One pass over all meshes, for one water.
pub(super) struct Survey {
    water: Entity,
    window: Window,
    /// The absolute height of the water's crests.
    top: f64,
    marks: Box<[u8; CELLS]>,
    /// The meshes that are still to be gone through, from the last, and the next triangle of that one.
    waiting: Vec<Entity>,
    triangle: usize,
    /// The frames so far, the count of meshes in the last, and the frame in which that last changed.
    frame: u32,
    mesh_count: usize,
    changed: u32,
}

impl Default for Survey {
    fn default() -> Self {
        let (water, marks) = (Entity::PLACEHOLDER, Box::new([0; CELLS]));
        Self {
            water,
            window: default(),
            top: 0.0,
            marks,
            waiting: Vec::new(),
            triangle: 0,
            frame: 0,
            mesh_count: 0,
            changed: 0,
        }
    }
}

impl Survey {
    fn start(&mut self, water: Entity, window: Window, top: f64, casters: &Casters) {
        (self.water, self.window, self.top, self.triangle) = (water, window, top, 0);
        self.marks.fill(0);
        self.waiting.clear();
        self.waiting.extend(&casters.all);
    }

    /// Goes on for about `work` meshes and triangles, and gives whether the survey has ended.
    fn advance(&mut self, mut work: usize, casters: &Casters, origin: DVec3) -> bool {
        // The grid's frame counts in cells along X and Z, and in metres over the crests along Y.
        let corner = (DVec3::new(self.window.corner.x, self.top, self.window.corner.y) - origin).as_vec3();
        let grid_from_world = Affine3A::from_scale(Vec3::new(1.0, self.window.cell, 1.0) / self.window.cell)
            * Affine3A::from_translation(-corner);
        while let Some(&entity) = self.waiting.last().filter(|_| work > 0) {
            work -= 1;
            if self.mark_mesh(entity, casters, &grid_from_world, &mut work).is_none_or(|is_done| is_done) {
                self.triangle = 0;
                self.waiting.pop();
            }
        }
        self.waiting.is_empty()
    }

    /// Marks some of a mesh's triangles, and gives whether those were the last. It gives `None` if the mesh does not count.
    fn mark_mesh(
        &mut self,
        entity: Entity,
        casters: &Casters,
        grid_from_world: &Affine3A,
        work: &mut usize,
    ) -> Option<bool> {
        let (mesh, transform, aabb, visible, material) = casters.each.get(entity).ok()?;
        let grid_from_mesh = *grid_from_world * transform.affine();
        let (center, half) =
            (grid_from_mesh.transform_point3a(aabb.center), grid_from_mesh.matrix3.abs() * aabb.half_extents);
        let is_near = (center + half).cmpgt(Vec3A::new(0.0, CEILINGS[0], 0.0)).all()
            && (center - half).cmplt(Vec3A::new(SIDE as f32, CEILINGS[1], SIDE as f32)).all();
        let size = || 2.0 * half * Vec3A::new(self.window.cell, 1.0, self.window.cell);
        let is_clear = |it: &StandardMaterial| {
            it.specular_transmission > 0.0 || !matches!(it.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
        };
        if !is_near
            || !visible.get()
            || (size() * size().yzx()).max_element() < LEAST_AREA
            || material.and_then(|it| casters.materials.get(it)).is_some_and(is_clear)
            || casters.parents.iter_ancestors(entity).chain([entity]).any(|it| casters.afloat.contains(it))
        {
            return None;
        }
        let mesh = casters
            .meshes
            .get(mesh)
            .filter(|mesh| mesh.primitive_topology() == PrimitiveTopology::TriangleList)?;
        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
        let indices = mesh.try_indices_option().ok()?;
        let corner = |n: usize| {
            let index = match indices {
                Some(Indices::U16(list)) => usize::from(*list.get(n)?),
                Some(Indices::U32(list)) => *list.get(n)? as usize,
                None => n,
            };
            Some(grid_from_mesh.transform_point3((*positions.get(index)?).into()))
        };
        let handedness = grid_from_mesh.matrix3.determinant().signum();
        while *work > 0 {
            let first = 3 * self.triangle;
            let cells =
                self.mark_triangle([corner(first)?, corner(first + 1)?, corner(first + 2)?], handedness);
            (self.triangle, *work) = (self.triangle + 1, work.saturating_sub(1 + cells / 8));
        }
        Some(false)
    }

    /// Marks a triangle as a wall where it passes just over the crests, and as a ceiling if it faces down. It gives about how many
    /// cells it has tried.
    fn mark_triangle(&mut self, corners: [Vec3; 3], handedness: f32) -> usize {
        let [a, b, c] = corners;
        let edges = [(a, b), (b, c), (c, a)];
        let mut cuts = edges.iter().filter(|(from, to)| (from.y < CEILINGS[0]) != (to.y < CEILINGS[0]));
        let cut = |(from, to): &(Vec3, Vec3)| from.lerp(*to, (CEILINGS[0] - from.y) / (to.y - from.y)).xz();
        let mut tried =
            cuts.next().zip(cuts.next()).map_or(0, |(first, second)| self.mark_wall(cut(first), cut(second)));

        let normal = (b - a).cross(c - a);
        if normal.y * handedness < 0.0 && a.y.min(b.y).min(c.y) < CEILINGS[1] {
            let [low, high] = [a.min(b).min(c), a.max(b).max(c)]
                .map(|it| it.xz().round().as_uvec2().min(UVec2::splat(SIDE as u32)));
            for (x, z) in (low.y..high.y).flat_map(|z| (low.x..high.x).map(move |x| (x, z))) {
                let point = UVec2::new(x, z).as_vec2() + 0.5;
                let is_inside = edges
                    .iter()
                    .all(|(from, to)| (*to - *from).xz().perp_dot(point - from.xz()) * normal.y <= 0.0);
                let height = a.y - normal.xz().dot(point - a.xz()) / normal.y;
                let (mark, metres) =
                    (&mut self.marks[z as usize * SIDE + x as usize], (height.ceil() as u8).min(CEILING));
                if is_inside && height > CEILINGS[0] && !(1..metres).contains(&(*mark & CEILING)) {
                    *mark = *mark & WALL | metres;
                }
                tried += 1;
            }
        }
        tried
    }

    fn mark_wall(&mut self, from: Vec2, to: Vec2) -> usize {
        // Only the stretch that lies within a grid's width of the grid's middle is walked.
        let (way, length) = (to - from).normalize_and_length();
        let middle = (Vec2::splat(0.5 * SIDE as f32) - from).dot(way);
        let [start, end] =
            [middle - SIDE as f32, middle + SIDE as f32].map(|along| along.max(0.0).min(length));
        let steps = (2.0 * (end - start)).ceil() as usize;
        for step in 0..=steps {
            let cell = (from + way * (start + 0.5 * step as f32).min(end)).floor();
            if cell.cmpge(Vec2::ZERO).all() && cell.cmplt(Vec2::splat(SIDE as f32)).all() {
                self.marks[cell.y as usize * SIDE + cell.x as usize] |= WALL;
            }
        }
        steps
    }
}

/// Goes on with the survey of one water. When that has ended, it starts on the water in view that has waited longest.
pub(super) fn survey_sky(
    (state, cameras, casters): (Res<WelterState>, CameraViews, Casters),
    mut waters: Query<(Entity, &DrawnWater, &mut SkyCover)>,
    mut survey: Local<Survey>,
) {
    survey.frame += 1;
    let has_changed = std::mem::replace(&mut survey.mesh_count, casters.all.count()) != survey.mesh_count;
    survey.changed = if has_changed { survey.frame } else { survey.changed };
    if survey.waiting.is_empty() || !waters.contains(survey.water) {
        let in_view = waters.iter().filter_map(|(entity, &DrawnWater { id, inner, .. }, cover)| {
            let is_surveyed = inner.is_none_or(|it| !it.is_closed && !it.is_aboard);
            let surface = state.waters().surface(id).ok().filter(|_| is_surveyed)?;
            let is_over = |eye: Vec3| state.waters().at(eye).is_ok_and(|it| it.is_some_and(|it| it.0 == id));
            let view = cameras.main().find(|view| view.sees_water(surface) || is_over(view.eye()))?;
            Some((cover.surveyed.map(|(_, frame)| frame), entity, bounds(surface), view.eye()))
        });
        let Some((_, water, bounds, eye)) = in_view.min_by_key(|it| it.0) else { return };
        survey.start(
            water,
            Window::new(bounds, eye, state.origin()),
            f64::from(bounds[1].y) + state.origin().y,
            &casters,
        );
    }
    let Ok((.., mut cover)) = waters.get_mut(survey.water) else { return };
    // A mesh that has just come may not be placed or loaded yet, so the next survey hurries too.
    let work = cover
        .surveyed
        .map_or(WORK[0], |(_, frame)| if frame <= survey.changed + 1 { WORK[1] } else { WORK[2] });
    if survey.advance(work, &casters, state.origin()) {
        cover.finish(survey.window, &survey.marks, survey.frame);
    }
}
