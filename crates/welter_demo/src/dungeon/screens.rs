//! The dungeon's status line, and the screens that stop play.

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_welter::prelude::*;
use welter::Exploration;

use super::{Health, Mode, PLAYERS, Player, Stage, Telemetry, input::HELP};
use crate::actors::Floor;

#[derive(Component)]
struct StatusText;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, |mut commands: Commands| {
        _ = commands.spawn((crate::hud::status_line(), StatusText))
    })
    .add_systems(Update, write_status)
    .add_systems(OnEnter(Mode::Inventory), open_inventory)
    .add_systems(OnEnter(Mode::Menu), |mut commands: Commands| {
        let keys = match (crate::hud::is_touch(), cfg!(target_arch = "wasm32")) {
            (true, _) => "Menu: play on",
            (_, true) => "Esc: play on",
            _ => "Esc: play on\nQ: quit",
        };
        commands.spawn(screen(Mode::Menu, format!("Paused\n\n{keys}")));
    })
    .add_systems(OnEnter(Mode::Transition), |mut commands: Commands, stage: Res<Stage>| {
        let next = stage.leaving.map_or(stage.number, |(next, _)| next);
        let words =
            if next == stage.number { "The guards got you".into() } else { format!("Stage {}", next + 1) };
        commands.spawn(screen(Mode::Transition, words));
    });
}

fn screen(mode: Mode, words: String) -> impl Bundle {
    let node = Node {
        width: percent(100),
        height: percent(100),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        column_gap: vw(4),
        ..default()
    };
    let size = if crate::hud::is_touch() { FontSize::Px(14.0) } else { FontSize::Vw(2.2) };
    let text = (Text(words), TextFont::from_font_size(size));
    (DespawnOnExit(mode), node, BackgroundColor(Color::BLACK.with_alpha(0.9)), children![text])
}

fn open_inventory(
    mut commands: Commands,
    (welter, floor): (Welter, Res<Floor>),
    player: Single<(&Health, &Transform), With<Player>>,
    mut images: ResMut<Assets<Image>>,
) {
    let words = format!(
        "Inventory\n\nHealth {}\nThrowing knives\nA map, as far as\nyou have drawn it\n\nI: close",
        player.0.0
    );
    let mut screen = commands.spawn(screen(Mode::Inventory, words));
    let Some(grid) = welter.team_grid(PLAYERS) else { return };
    let (cells, cell_size) = (grid.settings().cells, grid.settings().cell_size);
    let texels = grid.cells().zip(0..).flat_map(|(cell, n): (_, u32)| {
        let place = (UVec2::new(n % cells.x, n / cells.x).as_vec2() + 0.5) * cell_size;
        // A wall is drawn where the floor beside it is known.
        let is_known = |step: Vec3| {
            let beside = Vec3::new(place.x, 0.0, place.y) + step * cell_size;
            grid.at(beside) != Exploration::Unexplored && !floor.is_built_on(beside.xz())
        };
        match cell {
            _ if place.distance(player.1.translation.xz()) < 0.7 => [20, 140, 230, 255],
            _ if floor.is_built_on(place) => {
                if [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].into_iter().any(is_known) {
                    [150, 70, 30, 255]
                } else {
                    [14, 16, 22, 255]
                }
            }
            Exploration::Unexplored => [14, 16, 22, 255],
            Exploration::Explored => [120, 110, 90, 255],
            Exploration::Visible => [222, 204, 160, 255],
        }
    });
    let size = Extent3d { width: cells.x, height: cells.y, depth_or_array_layers: 1 };
    let map = Image::new(
        size,
        TextureDimension::D2,
        texels.collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    );
    let map = images.add(Image { sampler: ImageSampler::nearest(), ..map });
    screen.with_child((ImageNode::new(map), Node { width: vw(45), ..default() }));
}

fn write_status(
    line: Single<(&mut Text, &mut Visibility), With<StatusText>>,
    (telemetry, mode): (Res<Telemetry>, Res<State<Mode>>),
    health: Single<&Health, With<Player>>,
) {
    let (mut text, mut visibility) = line.into_inner();
    visibility.set_if_neq(if *mode.get() == Mode::Playing {
        Visibility::Inherited
    } else {
        Visibility::Hidden
    });
    let locked = telemetry.target.as_ref().filter(|target| target.locked);
    let locked = locked.map(|target| format!("  locked {:.1} m", target.distance)).unwrap_or_default();
    text.0 = format!(
        "{}health {}  in sight {}  {} rays{locked}",
        crate::hud::help(HELP),
        health.0,
        telemetry.visible_enemies,
        telemetry.rays
    );
}
