//! What games do to cameras, time and looks, with every effect in the picture.

use std::time::Duration;

use bevy::camera::{Hdr, RenderTarget, Viewport};
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::world::CommandQueue;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render::SmokeGrids;

use crate::checks::Checks;
use crate::drawn::mean;
use crate::particles::spark;
use crate::stage::{Stage, unlike};

const FRAME: Duration = Duration::from_millis(100);

/// Carried out at the very end of the next frame, after all of Welter's systems.
#[derive(Resource, Default)]
struct Late(CommandQueue);

struct Scene {
    stage: Checks,
    viewer: Entity,
    /// The picture of the moment at which the game is paused.
    still: Vec<Vec3>,
}

impl Scene {
    fn new() -> Self {
        let late = |mut commands: Commands, mut late: ResMut<Late>| commands.append(&mut late.0);
        let mut stage = Stage::with(default(), |app| _ = app.init_resource::<Late>().add_systems(Last, late));
        stage.app.insert_resource(Budget::pinned(Tier::Balanced));
        // The focus keeps the simulations going while a picture is read back.
        stage.app.world_mut().spawn((SmokeFocus, RippleFocus));
        let viewer = stage.app.world_mut().spawn(Self::viewer()).id();
        stage.edit(stage.camera).insert((Hdr, FogOfWar::of(viewer)));
        stage.show_everything();
        // Bevy's shadows change with a camera's scale.
        let world = stage.app.world_mut();
        world.query::<&mut DirectionalLight>().single_mut(world).unwrap().shadow_maps_enabled = false;
        let mut scene = Self { stage: Checks::on(stage), viewer, still: Vec::new() };
        scene.world().resource_mut::<Ripples>().splat(Splat::new(Vec3::Z * 5.0, 0.5, 3.0).with_foam(1.0));
        let spark = spark(Vec3::new(0.0, 4.0, 2.0), LinearRgba::GREEN);
        scene.world().resource_mut::<Particles>().emit(spark);
        scene.play("everything");
        scene
    }

    fn viewer() -> impl Bundle {
        (Sight::new(14.0), Team(0), Transform::from_xyz(0.0, 1.0, 2.0))
    }

    fn world(&mut self) -> &mut World {
        self.stage.app.world_mut()
    }

    fn camera(&mut self) -> EntityWorldMut<'_> {
        let camera = self.stage.camera;
        self.stage.edit(camera)
    }

    fn sea(&mut self) -> EntityWorldMut<'_> {
        let ocean = self.stage.ocean;
        self.stage.edit(ocean)
    }

    /// Runs on for a moment, and pauses.
    fn play(&mut self, name: &str) {
        self.world().resource_mut::<Time<Virtual>>().unpause();
        self.stage.frames(4, FRAME);
        self.world().resource_mut::<Time<Virtual>>().pause();
        self.stage.frames(2, FRAME);
        self.still = self.stage.picture(name);
    }

    fn changed(&mut self, name: &str, gap: f32) -> f32 {
        unlike(&self.still, &self.stage.picture(name), gap)
    }

    fn expect_same(&mut self, name: &str) {
        let share = self.changed(name, 0.01);
        self.stage.check(name, share, |&share| share == 0.0);
    }

    fn expect_other(&mut self, name: &str) {
        let share = self.changed(name, 0.02);
        self.stage.check(name, share, |&share| share > 0.002);
    }

    fn spawn_camera(&mut self, target: RenderTarget, placed: Transform, order: isize) -> Entity {
        let (camera, fog) = (Camera { order, ..default() }, FogOfWar::of(self.viewer));
        self.world().spawn((Camera3d::default(), camera, Hdr, Msaa::Off, fog, target, placed)).id()
    }

    /// One with a picture of its own, which draws first.
    fn spawn_side_camera(&mut self, placed: Transform) -> Entity {
        let image = Image::new_target_texture(48, 32, wgpu::TextureFormat::Rgba8UnormSrgb, None);
        let image = self.world().resource_mut::<Assets<Image>>().add(image);
        self.spawn_camera(image.into(), placed, -1)
    }

    fn steps(&mut self) -> [u64; 3] {
        let world = self.world();
        [
            world.resource::<WelterState>().tick(),
            world.resource::<Ripples>().steps(),
            world.resource::<SmokeGrids>().steps(),
        ]
    }

    fn pause_and_slow(&mut self) {
        self.stage.check_drawn("water ripples particles flames scorch smoke_grid blood_marks fog_fans");
        self.stage.frames(3, 10 * FRAME);
        self.expect_same("paused");

        self.world().resource_mut::<Time<Virtual>>().set_relative_speed(0.1);
        self.world().resource_mut::<Time<Virtual>>().unpause();
        let before = self.steps();
        self.stage.frames(10, FRAME);
        let after = self.steps();
        // A tenth of a second is six ticks, and three steps of a simulation.
        self.stage.check("slowed", [0, 1, 2].map(|n| after[n] - before[n]), |&[ticks, ripples, smoke]| {
            ticks == 6 && ripples == 3 && (2..=3).contains(&smoke)
        });
        self.expect_other("slowed");
        self.world().resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
        self.play("at full speed");
    }

    fn change_looks(&mut self) {
        let mut bad = WaterLook::MURKY;
        bad.clarity = f32::NAN;
        self.sea().insert(bad);
        self.expect_same("a water's look is not a number");
        self.sea().insert(WaterLook::MURKY);
        self.expect_other("a water's look is changed");
        self.sea().remove::<WaterLook>();
        self.expect_same("a water's look is removed");
        self.sea().insert(WaterLook::TROPICAL);
        self.expect_other("a water's look is back");
        self.sea().insert(WaterLook::OCEAN);

        let mut fire = self.world().resource_mut::<FireLook>();
        (fire.brightness, fire.light, fire.haze, fire.embers) = (f32::NAN, f32::INFINITY, -1.0, f32::NAN);
        self.world().resource_mut::<BloodLook>().wet = Color::linear_rgb(f32::NAN, 0.0, f32::INFINITY);
        self.expect_same("the fire's and the blood's looks are not numbers");
        self.world().resource_mut::<BloodLook>().wet = Color::WHITE;
        let white = self.stage.picture("blood is white");
        self.world().resource_mut::<BloodLook>().wet = Color::linear_rgb(1.0e38, 1.0e38, 1.0e38);
        let share = unlike(&white, &self.stage.picture("blood is whiter than white"), 0.01);
        let shares = (unlike(&white, &self.still, 0.1), share);
        self.stage.check("blood is whiter than white", shares, |it| it.0 > 0.002 && it.1 == 0.0);
        self.world().insert_resource(BloodLook::default());
        self.world().insert_resource(FireLook::default());

        let world = self.world();
        let grenade = world.query_filtered::<Entity, With<Smoke>>().single(world).unwrap();
        self.stage.edit(grenade).insert(SmokeLook::new(Color::linear_rgb(f32::NAN, 0.0, f32::INFINITY)));
        self.expect_no_blot("a smoke's look is not a number");
        self.stage.edit(grenade).remove::<SmokeLook>();
    }

    /// A number that is not one spreads through a simulation, and comes out black.
    fn expect_no_blot(&mut self, name: &str) {
        let before = std::mem::take(&mut self.still);
        self.play(name);
        let black =
            self.still.iter().zip(&before).filter(|it| it.0.max_element() < 0.02 && it.1.x > 0.3).count();
        let drift = (mean(&self.still) - mean(&before)).abs().max_element();
        self.stage.check(name, (black, drift), |&(black, drift)| black < 50 && drift < 0.03);
    }

    fn change_fog(&mut self) {
        let viewer = self.viewer;
        self.stage.edit(viewer).despawn();
        let blind = mean(&self.stage.picture("the viewer is despawned")).element_sum();
        self.camera().remove::<FogOfWar>();
        let clear = mean(&self.stage.picture("the fog is removed")).element_sum();
        let lights = [blind, mean(&self.still).element_sum(), clear];
        self.stage.check("no viewer, one, and no fog", lights, |it| it.is_sorted_by(|a, b| a + 0.005 < *b));

        self.viewer = self.world().spawn(Self::viewer()).id();
        let (camera, fog) = (self.stage.camera, FogOfWar::of(self.viewer));
        let mut bad = fog;
        bad.style.opacity = f32::NAN;
        self.camera().insert(bad);
        let light = mean(&self.stage.picture("the fog's style is not a number")).element_sum();
        self.stage.check("the fog's style is not a number", light, |&light| light == clear);

        // The new `Camera3d` has a depth buffer that cannot be read.
        let refit = move |world: &mut World| _ = world.entity_mut(camera).insert((Camera3d::default(), fog));
        self.world().resource_mut::<Late>().0.push(refit);
        // The light of the fire that was out of sight fades in again.
        self.stage.frames(3, 4 * FRAME);
        self.expect_same("the fog comes back late in a frame");
    }

    fn change_cameras(&mut self) {
        let held = self.stage.used().gpu_memory.total();
        self.camera().get_mut::<Camera>().unwrap().is_active = false;
        self.stage.frames(3, FRAME);
        self.expect_same("the camera was off");
        self.camera().insert(DepthPrepass);
        self.expect_same("a prepass is added");
        self.camera().remove::<DepthPrepass>();
        self.expect_same("the prepass is removed");

        let placed = *self.camera().get::<Transform>().unwrap();
        // As under a scaled parent. Only Bevy's near plane moves.
        for scale in [0.5, 3.0] {
            self.camera().insert(placed.with_scale(Vec3::splat(scale)));
            let name = format!("the camera is scaled by {scale}");
            let share = self.changed(&name, 0.1);
            self.stage.check(&name, share, |&share| share < 0.005);
        }
        self.camera().insert(placed);
        // Bevy's clustering of lights takes no smaller one.
        self.camera().get_mut::<Camera>().unwrap().viewport =
            Some(Viewport { physical_size: UVec2::ONE, ..default() });
        self.stage.frames(2, FRAME);
        self.camera().get_mut::<Camera>().unwrap().viewport = None;
        self.expect_same("the viewport was one pixel");

        let side = self.spawn_side_camera(placed);
        self.stage.frames(1, FRAME);
        self.expect_same("a second camera");
        let more = self.stage.used().gpu_memory.total();
        self.stage.edit(side).despawn();
        self.expect_same("the second camera is gone");
        let after = self.stage.used().gpu_memory.total();
        self.stage.check("its memory", [held, more, after], |_| more > held && after == held);

        let target = self.camera().get::<RenderTarget>().unwrap().clone();
        self.camera().despawn();
        self.stage.frames(3, FRAME);
        let shows = self.stage.used().shows_effects;
        self.stage.check("no camera shows effects", shows, |shows| !shows);
        self.stage.camera = self.spawn_camera(target, placed, 0);
        // The fires' lights fade in again.
        self.stage.frames(2, 4 * FRAME);
        self.expect_same("a new camera");

        // The smoke's grid is let go, and its particles take over.
        self.camera().insert(placed.with_translation(Vec3::new(9.0e4, 7.0, -5.0e4)));
        self.expect_other("the camera is far away");
        self.camera().insert(placed);
        let share = self.changed("the camera is back", 0.2);
        self.stage.check("the camera is back", share, |&share| share < 0.01);

        self.play("before a lost camera");
        let lost = self.spawn_side_camera(Transform::from_translation(Vec3::NAN));
        self.expect_no_blot("a second camera is nowhere");
        self.stage.edit(lost).despawn();
    }

    fn meddle_with_the_sea(&mut self) {
        let veils = |world: &mut World| -> Vec<_> {
            let mut names = world.query::<(Entity, &Name)>();
            names.iter(world).filter(|it| it.1.as_str() == "Under water").map(|it| it.0).collect()
        };
        veils(self.world()).into_iter().for_each(|veil| self.stage.edit(veil).despawn());
        self.stage.frames(1, FRAME);
        let count = veils(self.world()).len();
        self.stage.check("the view from under water is back", count, |&count| count == 1);

        self.sea().insert(Disabled);
        self.play("the sea is disabled");
        self.sea().remove::<Disabled>();
        self.play("the sea is enabled");
        self.sea().insert(WaterLook::MURKY);
        self.expect_other("the enabled sea follows its look");
    }
}

#[test]
fn every_effect_bears_changes_of_time_looks_fog_and_cameras() {
    let mut scene = Scene::new();
    scene.pause_and_slow();
    scene.change_looks();
    scene.change_cameras();
    scene.change_fog();
    scene.meddle_with_the_sea();
}
