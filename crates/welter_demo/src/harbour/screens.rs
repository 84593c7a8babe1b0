//! The harbour's buttons, hints and menus.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::input::{Action, STICK_REACH, Stick};
use super::missiles::Kind;
use super::quay::{CANAL, HEALTH};
use super::{Outcome, Progress, Screen};
use crate::actors::hound::Hound;
use crate::actors::{Health, Player};
use crate::hud::is_touch;

const INK: Color = Color::srgba(0.04, 0.05, 0.08, 0.7);
const CREAM: Color = Color::srgb(1.0, 0.93, 0.8);
const CONTROLS: &str = "\
Walk, steer   WASD, or drag a finger
Smoke         Q, left click, or its button
Torch         E, right click, or its button
Menu          Esc";

/// Says in which state of the game a node is shown.
#[derive(Component, Clone, Copy, PartialEq)]
enum Layer {
    Play,
    Menu,
    End(Outcome),
}

/// A text that follows the game.
#[derive(Component)]
enum Caption {
    Hint,
    Stock(Kind),
}

/// A mark of the health bar, shown while the player has more health than this.
#[derive(Component)]
struct HealthPip(i32);

/// A ring of the joystick, drawn this share of the way from where its finger came down to where that is now.
#[derive(Component)]
struct StickRing(f32);

pub fn plugin(app: &mut App) {
    // The world runs on behind the title, and stands still in a pause.
    let pause = |mut time: ResMut<Time<Virtual>>, state: Res<WelterState>| {
        if state.tick() > 0 {
            time.pause();
        }
    };
    app.add_systems(Startup, spawn)
        .add_systems(Update, (show_layers, write_captions, follow_stick))
        .add_systems(OnEnter(Screen::Menu), pause)
        .add_systems(OnExit(Screen::Menu), |mut time: ResMut<Time<Virtual>>| time.unpause());
}

fn styled_text(text: &str, size: f32) -> impl Bundle + use<> {
    let size = if is_touch() { FontSize::Px(4.3 * size) } else { FontSize::VMin(size) };
    (Text::new(text), TextFont::from_font_size(size), TextColor(CREAM))
}

fn with_key_hint(label: &str, key: &str) -> String {
    if is_touch() { label.into() } else { format!("{label} ({key})") }
}

fn panel() -> (Node, BackgroundColor) {
    let padding = UiRect::axes(vmin(2.4), vmin(1.4));
    (
        Node {
            padding,
            align_items: AlignItems::Center,
            border_radius: BorderRadius::all(vmin(1.2)),
            ..default()
        },
        INK.with_alpha(0.9).into(),
    )
}

fn button(action: Action, label: impl Bundle) -> impl Bundle {
    let node = Node { min_height: px(44), border: UiRect::all(px(1)), ..panel().0 };
    (action, node, panel().1, BorderColor::all(CREAM.with_alpha(0.35)), children![label])
}

fn row() -> Node {
    Node { column_gap: vmin(2), align_items: AlignItems::Center, ..default() }
}

fn page(layer: Layer, title: &str, text: &str, buttons: impl Bundle) -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        flex_direction: FlexDirection::Column,
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        row_gap: vmin(4),
        ..default()
    };
    (
        layer,
        node,
        Visibility::Hidden,
        BackgroundColor(INK),
        children![styled_text(title, 9.0), styled_text(text, 3.2), (row(), buttons)],
    )
}

fn spawn(mut commands: Commands) {
    let labelled = |action, text: &str| button(action, styled_text(text, 3.0));
    let corner = |top, bottom, left, right| {
        (Layer::Play, Node { position_type: PositionType::Absolute, top, bottom, left, right, ..row() })
    };
    let (gap, free) = (vmin(2), Val::Auto);
    let pip = |n| {
        (
            HealthPip(n),
            Node {
                width: vmin(2.6),
                height: vmin(2.6),
                margin: UiRect::all(vmin(0.4)),
                border_radius: BorderRadius::MAX,
                ..default()
            },
        )
    };
    commands.spawn((
        corner(gap, free, gap, if is_touch() { px(72) } else { vmin(24) }),
        children![
            (panel(), Children::spawn(SpawnIter((0..HEALTH).map(pip)))),
            (panel(), children![(Caption::Hint, styled_text("", 2.5))])
        ],
    ));
    commands.spawn((corner(gap, free, free, gap), children![labelled(Action::ToggleMenu, "Menu")]));
    let throw = |kind| button(Action::Throw(kind), (Caption::Stock(kind), styled_text("", 3.0)));
    commands.spawn((corner(free, gap, free, gap), children![throw(Kind::SmokePot), throw(Kind::Torch)]));

    let again = || labelled(Action::Restart, &with_key_hint("Restart", "R"));
    commands.spawn(page(
        Layer::Menu,
        "Harbour",
        &format!(
            "Reach the boat, and leave\nby the lighthouse.\n\n{}",
            if is_touch() { "WaterDrag to walk and to steer." } else { CONTROLS }
        ),
        Children::spawn((
            Spawn(labelled(Action::ToggleMenu, &with_key_hint("Play", "Enter"))),
            Spawn(again()),
            SpawnIter(cfg!(not(target_arch = "wasm32")).then(|| labelled(Action::Quit, "Quit")).into_iter()),
        )),
    ));
    commands.spawn(page(
        Layer::End(Outcome::Won),
        "You got away",
        "The open sea is ahead.",
        children![again()],
    ));
    commands.spawn(page(
        Layer::End(Outcome::Lost),
        "You fell",
        "Smoke hides you, fire draws guards,\nand water breaks a trail.",
        children![again()],
    ));
    for (share, size) in [(0.0, 2.0 * STICK_REACH), (1.0, STICK_REACH)] {
        let node = Node {
            position_type: PositionType::Absolute,
            width: px(size),
            height: px(size),
            margin: UiRect::all(px(-0.5 * size)),
            border_radius: BorderRadius::MAX,
            ..default()
        };
        commands.spawn((StickRing(share), node, BackgroundColor(CREAM.with_alpha(0.2)), Visibility::Hidden));
    }
}

fn shown(is_shown: bool) -> Visibility {
    if is_shown { Visibility::Inherited } else { Visibility::Hidden }
}

fn show_layers(
    screen: Res<State<Screen>>,
    progress: Res<Progress>,
    layers: Query<(&Layer, &mut Visibility)>,
) {
    let top = if *screen.get() == Screen::Menu {
        Layer::Menu
    } else {
        progress.outcome.map_or(Layer::Play, Layer::End)
    };
    layers.into_iter().for_each(|(&layer, mut visibility)| _ = visibility.set_if_neq(shown(layer == top)));
}

fn write_captions(
    progress: Res<Progress>,
    (player, hound): (Single<(&Health, &Transform), With<Player>>, Single<&Hound>),
    captions: Query<(&Caption, &mut Text)>,
    pips: Query<(&HealthPip, &mut BackgroundColor)>,
) {
    let (health, at) = *player;
    let hint = match at.translation.x - CANAL[0] {
        _ if progress.is_aboard => "Steer out past the lighthouse",
        past if past > CANAL[1] => "Burn the cargo to draw the guard off the jetty",
        _ if hound.is_tracking => "The hound has your scent. Lose it in the canal",
        _ => "Head right, to the boat. Smoke hides you",
    };
    for (caption, mut text) in captions {
        text.set_if_neq(Text(match caption {
            Caption::Hint => hint.into(),
            Caption::Stock(Kind::SmokePot) => {
                format!("{} {}", with_key_hint("Smoke", "Q"), progress.smoke_pots)
            }
            Caption::Stock(Kind::Torch) => format!("{} {}", with_key_hint("Torch", "E"), progress.torches),
        }));
    }
    for (pip, mut color) in pips {
        color.set_if_neq(
            if health.0 > pip.0 { Color::srgb(0.85, 0.15, 0.12) } else { CREAM.with_alpha(0.12) }.into(),
        );
    }
}

fn follow_stick(
    stick: Res<Stick>,
    touches: Res<Touches>,
    rings: Query<(&StickRing, &mut Node, &mut Visibility)>,
) {
    let finger = stick.0.and_then(|finger| touches.get_pressed(finger));
    for (ring, mut node, mut visibility) in rings {
        visibility.set_if_neq(shown(finger.is_some()));
        if let Some(finger) = finger {
            let place = finger.start_position() + ring.0 * finger.distance().clamp_length_max(STICK_REACH);
            (node.left, node.top) = (px(place.x), px(place.y));
        }
    }
}
