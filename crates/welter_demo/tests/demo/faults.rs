//! A lost device, and frames that are not as usual.

use std::time::Duration;

use bevy::camera::{Hdr, RenderTarget};
use bevy::prelude::*;
use bevy::render::render_resource::PollType;
use bevy::render::renderer::RenderDevice;
use bevy::window::{WindowRef, WindowResized};
use bevy_welter::prelude::*;
use welter_demo::offscreen;

use crate::stage::{Stage, unlike};

fn scene(tier: Tier) -> Stage {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(tier));
    stage.edit(stage.camera).insert(Hdr);
    stage.show_everything();
    stage
}

fn game(stage: &Stage) -> (u64, welter::Checksum) {
    (stage.state().tick(), stage.state().checksum())
}

#[test]
fn a_destroyed_device_recovers_to_a_matching_picture_and_the_same_checksum() {
    // What is simulated on the GPU starts again: embers on both tiers, and the smoke's swirls on the second.
    for (tier, gap) in [(Tier::Performance, 0.01), (Tier::Balanced, 0.15)] {
        let mut stage = scene(tier);
        let viewer = stage.app.world_mut().spawn((Sight::new(14.0), Transform::from_xyz(0.0, 1.0, 2.0))).id();
        stage.edit(stage.camera).insert(FogOfWar::of(viewer));
        stage.run(0.5);
        let (before, state, held) = (stage.colors(), game(&stage), stage.used().gpu_memory.total());
        for _ in 0..2 {
            let made = |stage: &Stage| stage.app.world().resource_ref::<RenderDevice>().last_changed();
            let (lost, since) = (stage.app.world().resource::<RenderDevice>().clone(), made(&stage));
            lost.wgpu_device().destroy();
            lost.poll(PollType::wait_indefinitely()).ok();
            assert!((0..100).any(|_| {
                stage.app.update();
                made(&stage) != since
            }));
            stage.frames(3, Duration::ZERO);
            let differs = unlike(&before, &stage.colors(), gap);
            assert!(differs < 0.005, "{tier:?}: {differs}");
            assert_eq!((game(&stage), stage.used().gpu_memory.total()), (state, held));
        }
    }
}

#[test]
fn a_stall_a_zero_step_a_pause_a_minimised_window_and_a_resize_leave_things_sane() {
    let mut stage = scene(Tier::Balanced);
    stage.app.world_mut().resource_mut::<Ripples>().splat(Splat::new(Vec3::Z * 5.0, 0.5, 2.0));
    stage.frames(8, Duration::from_millis(60));
    let (before, state) = (stage.colors(), game(&stage));
    stage.frames(6, Duration::ZERO);
    assert!(stage.colors() == before && game(&stage) == state, "a zero step");

    // The lights flicker by game time, and fade by real time.
    stage.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    stage.frames(6, Duration::from_millis(200));
    assert!(stage.colors() == before && game(&stage) == state, "a pause");
    stage.app.world_mut().resource_mut::<Time<Virtual>>().unpause();

    let minimised = Window { resolution: UVec2::ZERO.into(), ..default() };
    let window = stage.app.world_mut().spawn(minimised).id();
    stage.edit(stage.camera).insert(RenderTarget::Window(WindowRef::Entity(window)));
    stage.app.world_mut().write_message(WindowResized { window, width: 0.0, height: 0.0 });
    stage.frames(3, Duration::ZERO);
    assert!(!stage.used().shows_effects);
    offscreen::aim_at_image(stage.app.world_mut(), stage.camera, Stage::SIZE);
    stage.frames(3, Duration::ZERO);
    assert!(unlike(&before, &stage.colors(), 0.01) == 0.0, "minimised");

    for size in [UVec2::ONE, UVec2::new(333, 17), UVec2::new(90, 700), Stage::SIZE] {
        offscreen::aim_at_image(stage.app.world_mut(), stage.camera, size);
        stage.frames(3, Duration::ZERO);
    }
    assert!(unlike(&before, &stage.colors(), 0.01) == 0.0, "a resize");

    // Bevy gives a stalled frame a quarter of a second.
    stage.app.insert_resource(Budget::up_to(Tier::Balanced));
    stage.frames(1, Duration::from_secs(5));
    let after = stage.colors();
    assert_eq!((game(&stage).0, stage.app.world().resource::<Budget>().tier), (state.0 + 15, Tier::Balanced));
    assert!(crate::drawn::mean(&after).abs_diff_eq(crate::drawn::mean(&before), 0.02) && after != before);
    assert!(
        unlike(&before, &after, 0.3) < 0.03
            && stage.used().exceeded.iter().all(|&name| name == "cpu_milliseconds")
    );
}
