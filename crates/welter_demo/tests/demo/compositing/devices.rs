//! Devices that cannot run every effect.

use bevy::prelude::*;
use bevy::render::settings::WgpuLimits;
use bevy_welter::prelude::*;

use crate::log;
use crate::stage::Stage;

/// Draws every effect within some limits, and checks that these are turned off with one message each and that the sea is still
/// there. It gives the count of the flames' pixels.
fn draw_everything(limit: impl FnOnce(&mut WgpuLimits), turned_off: &[&str]) -> usize {
    log::start();
    let mut stage = Stage::on_device(|settings| limit(&mut settings.limits));
    stage.show_everything();
    stage.app.world_mut().resource_mut::<Particles>().emit(Burst::new(Vec3::Y * 3.0, 50));
    stage.frames(3, std::time::Duration::from_millis(30));
    let picture = stage.picture();
    let sea = picture.around(Vec2::new(128.0, 180.0), 6);
    assert!(sea.z > 0.02, "{sea}");
    let counts: Vec<_> =
        turned_off.iter().map(|effect| log::lines_with(&format!("turns off {effect},")).len()).collect();
    assert!(counts.iter().all(|&count| count == 1), "{:?}", log::lines_with(""));
    picture.0.iter().filter(|color| color.x > 0.6 && color.x > 2.0 * color.z).count()
}

#[test]
fn without_storage_textures_only_the_grids_are_off() {
    let flames = draw_everything(
        |limits| limits.max_storage_textures_per_shader_stage = 0,
        &["ripples", "volumetric smoke"],
    );
    assert!(flames > 200 && log::lines_with("turns off").len() == 2, "{flames}");
}

#[test]
fn within_webgl2s_limits_the_game_goes_on_with_its_water() {
    draw_everything(
        |limits| *limits = WgpuLimits::downlevel_webgl2_defaults(),
        &["ripples", "particles", "flames", "smoke"],
    );
}
