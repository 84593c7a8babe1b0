//! Drawn smoke, judged on pixels against what the rules say, and its grids.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy_welter::prelude::*;
use bevy_welter::render::{SmokeGridTextures, SmokeGrids};
use welter_demo::offscreen;

use crate::drawn::sun;
use crate::stage::Stage;

const EYE: Vec3 = Vec3::new(0.0, 1.6, 11.0);
/// The plane of a board that fills the view.
const BOARD_Z: f32 = -7.0;

struct Range {
    stage: Stage,
    board: Handle<StandardMaterial>,
}

impl Range {
    /// A grenade at the origin, between the camera and the board.
    fn new(tier: Tier, build: impl FnOnce(&mut Stage)) -> Self {
        let mut stage = Stage::new(default()).flat();
        stage.app.insert_resource(Budget::pinned(tier));
        sun(&mut stage);
        stage.edit(stage.camera).insert(Projection::default());
        stage.look(EYE, Vec3::NEG_Z);
        let board = stage.block(Vec3::new(90.0, 90.0, 0.01), Vec3::Z * BOARD_Z, Stage::unlit(Color::WHITE));
        let board = stage.edit(board).get::<MeshMaterial3d<StandardMaterial>>().unwrap().0.clone();
        build(&mut stage);
        stage.app.world_mut().spawn((Smoke::grenade(), SmokeFocus));
        stage.run(0.2);
        // A camera draws a grid once it has compiled the shader for that.
        stage.colors();
        Self { stage, board }
    }

    /// In the longest steps that a grid takes, since a software driver needs about a second for one at 64³.
    fn run(&mut self, seconds: f32) {
        self.stage.app.world_mut().flush();
        offscreen::run_ticks(&mut self.stage.app, (60.0 * seconds) as u64, 10).unwrap();
    }

    /// For each pixel, the share of the board's contrast that is left on screen, and by the rules.
    fn contrasts(&mut self) -> Vec<(f32, f32)> {
        let [white, black] = [0.5, 0.0].map(|light| {
            let mut materials = self.stage.app.world_mut().resource_mut::<Assets<StandardMaterial>>();
            materials.get_mut(&self.board).unwrap().base_color = LinearRgba::gray(light).into();
            self.stage.colors().into_iter().map(|color| Srgba::gamma_function(color.y))
        });
        let points = self.stage.points(Duration::ZERO);
        let state = self.stage.app.world().resource::<WelterState>();
        let ruled =
            points.iter().map(|(ray, point)| state.transmittance(ray.origin, point.unwrap()).unwrap());
        white.zip(black).map(|(white, black)| 2.0 * (white - black)).zip(ruled).collect()
    }

    fn grids(&self) -> &SmokeGrids {
        self.stage.app.world().resource()
    }
}

/// The mean and the greatest contrast on screen where the rules' is in a range, and the count of those pixels.
fn where_ruled(contrasts: &[(f32, f32)], range: std::ops::RangeInclusive<f32>) -> (f32, f32, usize) {
    let seen: Vec<_> =
        contrasts.iter().filter(|(_, ruled)| range.contains(ruled)).map(|(seen, _)| *seen).collect();
    (seen.iter().sum::<f32>() / seen.len() as f32, seen.iter().copied().fold(0.0, f32::max), seen.len())
}

#[test]
fn a_target_behind_opaque_smoke_leaves_the_same_small_contrast_on_every_tier() {
    let halves = Tier::ALL.map(|tier| {
        let mut range = Range::new(tier, |_| {});
        range.run(2.5);
        let contrasts = range.contrasts();
        assert_eq!(range.grids().boxes().iter().flatten().count(), usize::from(tier != Tier::Performance));
        let [opaque, half, clear] = [0.0..=0.01, 0.2..=0.8, 1.0..=1.0].map(|it| where_ruled(&contrasts, it));
        println!("{}: opaque {opaque:.4?}, half {half:.3?}, clear {clear:.3?}", tier.name());
        assert!(opaque.2 > 4000 && opaque.0 < 0.005 && opaque.1 < 0.06, "{tier:?}: {opaque:?}");
        assert!(clear.2 > 4000 && clear.0 > 0.96, "{tier:?}: {clear:?}");
        let ruled: Vec<_> = contrasts.iter().map(|&(_, ruled)| (ruled, ruled)).collect();
        half.0 - where_ruled(&ruled, 0.2..=0.8).0
    });
    assert!(halves.iter().all(|excess| excess.abs() < 0.12), "{halves:?}");
    println!("through thin smoke, the contrast over the rules' is {halves:.3?}");
}

#[test]
fn a_camera_inside_it_sees_smoke_until_a_blast_clears_its_view() {
    for tier in Tier::ALL {
        let mut range = Range::new(tier, |_| {});
        range.run(2.5);
        range.stage.look(Vec3::new(0.0, 1.3, 0.5), Vec3::NEG_Z);
        let inside = where_ruled(&range.contrasts(), 0.0..=0.02);
        assert!(inside.2 > 40_000 && inside.1 < 0.06, "{tier:?}: {inside:?}");
        assert!(range.stage.colors().iter().all(|color| color.min_element() > 0.1), "{tier:?}");
        range.stage.app.world_mut().commands().blast(Vec3::new(0.0, 1.3, -2.0), 5.0);
        range.run(0.4);
        let cleared = where_ruled(&range.contrasts(), 0.95..=1.0);
        assert!(cleared.2 > 30_000 && cleared.0 > 0.9, "{tier:?}: {cleared:?}");
    }
}

#[test]
fn none_is_drawn_beyond_a_wall_that_holds_it_back() {
    for tier in Tier::ALL {
        // The wall is not drawn, and the camera looks along it.
        let wall = (Solid::new(Shape::cuboid(0.4, 40.0, 40.0)), Transform::from_xyz(0.7, 0.0, 0.0));
        let mut range = Range::new(tier, |stage| _ = stage.app.world_mut().spawn(wall));
        range.stage.look(EYE.with_x(0.7), Vec3::NEG_Z);
        range.run(2.5);
        let contrasts = range.contrasts();
        let least = |side: f32| {
            let columns = (0..contrasts.len()).filter(|&n| Stage::place(n).x * side > 0.3);
            columns.map(|n| contrasts[n].0).fold(1.0, f32::min)
        };
        assert!(least(-1.0) < 0.01 && least(1.0) > 0.95, "{tier:?}: {} and {}", least(-1.0), least(1.0));
    }
}

#[test]
fn a_camera_in_a_small_sealed_hut_sees_none_of_the_smoke_around_it() {
    for tier in Tier::ALL {
        let mut range = Range::new(tier, |stage| {
            let middle = Vec3::new(0.0, 1.3, 2.3);
            for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let (size, center) = (3.0 - 2.8 * way.abs(), middle + 1.4 * way);
                let side = stage.block(size, center, Stage::unlit(Color::BLACK));
                stage.edit(side).insert(Solid::new(Shape::Cuboid { size }));
            }
            stage.look(middle + Vec3::Z, Vec3::NEG_Z);
        });
        range.run(2.5);
        let outside =
            range.stage.app.world().resource::<WelterState>().smoke(Vec3::new(0.0, 1.3, 0.0)).unwrap();
        let haze = crate::drawn::mean(&range.stage.colors());
        assert!(outside > 1.0 && haze.max_element() < 0.03, "{tier:?}: {outside}, {haze}");
    }
}

#[test]
fn a_grid_takes_over_from_the_particles_and_hands_back_without_a_jump() {
    let mut range = Range::new(Tier::Performance, |_| {});
    range.run(2.5);
    let step = |range: &mut Range| {
        let picture = offscreen::capture_frame(&mut range.stage.app, Duration::from_millis(50)).unwrap();
        crate::stage::colors(&picture)
    };
    let change = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f32>();
    let (first, mut last) = (step(&mut range), step(&mut range));
    let drift = change(&first, &last);
    range.stage.app.insert_resource(Budget::pinned(Tier::Balanced));
    for (frames, grids) in [(30, 1), (30, 0)] {
        for frame in 0..frames {
            let next = step(&mut range);
            assert!(
                change(&last, &next) < 3.0 * drift,
                "frame {frame}: {} against {drift}",
                change(&last, &next)
            );
            last = next;
        }
        assert_eq!(range.grids().running(), grids);
        let world = range.stage.app.world_mut();
        let focus = world.query_filtered::<Entity, With<SmokeFocus>>().single(world).unwrap();
        world.entity_mut(focus).remove::<SmokeFocus>();
        world.spawn((SmokeFocus, Transform::from_xyz(500.0, 0.0, 0.0)));
    }
}

#[test]
fn the_pressure_solve_cuts_divergence_tenfold_and_no_air_enters_a_solid() {
    for (tier, side) in [(Tier::Balanced, 32), (Tier::High, 64)] {
        let post = (Solid::new(Shape::cuboid(1.5, 6.0, 1.5)), Transform::from_xyz(1.5, 0.0, 0.0));
        let mut range = Range::new(tier, |stage| _ = stage.app.world_mut().spawn(post));
        range.stage.app.insert_resource(Wind::new(Vec3::X * 3.0));
        range.run(2.0);
        range.stage.run(0.2);
        let gpu = range.stage.app.sub_app(RenderApp).world().resource::<SmokeGridTextures>();
        let [before, after, _] = gpu.textures(0).unwrap().map(|texture| range.stage.texels(texture));
        assert_eq!(after.len(), side * side * side);
        // The outermost cells are open to the air around the box.
        let divergence = |air: &[[f32; 4]]| {
            let strides = [1, side, side * side];
            let inner =
                (0..air.len()).filter(|n| strides.iter().all(|by| (1..side - 1).contains(&(n / by % side))));
            let outflow =
                |n: usize| (0..3).map(|axis| air[n + strides[axis]][axis] - air[n][axis]).sum::<f32>();
            inner.map(|n| outflow(n).powi(2)).sum::<f32>().sqrt()
        };
        let factor = divergence(&before) / divergence(&after);
        println!("{side}³: the solve cuts divergence {factor:.1} times");
        assert!(factor > 10.0, "{factor}");

        let (center, half) = range.grids().boxes()[0].unwrap();
        let speed = |point: Vec3| {
            let cell = ((point - center + half) / (2.0 * half) * side as f32).as_usizevec3();
            Vec3::from_slice(&after[cell.x + side * (cell.y + side * cell.z)]).length()
        };
        assert!(speed(Vec3::new(1.5, 1.0, 0.0)) == 0.0 && speed(Vec3::new(1.5, 4.0, 0.0)) > 0.1);
    }
}

#[test]
fn a_layer_under_a_ceiling_hides_what_the_rules_say_on_every_tier_and_a_bullet_opens_it() {
    for tier in Tier::ALL {
        let mut range = Range::new(tier, |stage| {
            // The solids have no meshes, so the camera looks through them.
            for (size, place) in [
                ([40.0, 1.0, 40.0], [0.0, -0.5, 0.0]),
                ([9.0, 0.2, 5.0], [0.0, 4.1, 3.0]),
                ([9.0, 4.0, 0.2], [0.0, 2.0, 0.9]),
                ([9.0, 4.0, 0.2], [0.0, 2.0, 5.1]),
                ([0.2, 4.0, 5.0], [-4.1, 2.0, 3.0]),
                ([0.2, 4.0, 5.0], [4.1, 2.0, 3.0]),
            ] {
                stage.app.world_mut().spawn((
                    Solid::new(Shape::Cuboid { size: size.into() }),
                    Transform::from_translation(place.into()),
                ));
            }
        });
        let (world, mut smoke) = (range.stage.app.world_mut(), Smoke::chimney());
        let grenade = world.query_filtered::<Entity, With<Smoke>>().single(world).unwrap();
        (smoke.amount, smoke.seconds) = (8.0, 8.0);
        world.entity_mut(grenade).despawn();
        world.spawn((smoke, Transform::from_xyz(0.0, 0.0, 3.0)));
        range.stage.run(30.0);
        assert!(range.stage.state().smokes().puffs().is_empty());
        range.stage.colors();
        let contrasts = range.contrasts();
        let [(thick, _, hidden), (clear, _, shown)] =
            [0.0..=0.02, 0.99..=1.0].map(|ruled| where_ruled(&contrasts, ruled));
        assert!(
            thick < 0.04 && clear > 0.93 && hidden > 2000 && shown > 2000,
            "{tier:?}: {thick} {clear} {hidden} {shown}"
        );

        range.stage.app.world_mut().commands().clear_smoke_along(EYE, Vec3::new(0.0, 5.0, -2.0), 0.4, 5.0);
        range.run(0.3);
        let opened = contrasts
            .iter()
            .zip(range.contrasts())
            .filter(|(old, new)| old.1 < 0.02 && new.1 > 0.9 && new.0 > 0.7);
        assert!(opened.count() > 100, "{tier:?}");
    }
}
