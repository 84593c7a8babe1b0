//! The status line at the bottom of the screen, and the budget panel.

use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use bevy_welter::prelude::*;
use bevy_welter::render::{BudgetPanel, BudgetPanelPlugin};

use crate::physics::{ActiveEngine, Bodies};

/// Moving averages of the time of a tick's step and of a frame, in seconds.
#[derive(Resource, Default)]
struct Timings {
    started: Option<Instant>,
    tick: f32,
    frame: f32,
}

pub fn plugin(app: &mut App) {
    let start = |mut timings: ResMut<Timings>| timings.started = Some(Instant::now());
    let stop = |mut timings: ResMut<Timings>| {
        let spent = timings.started.map_or(0.0, |started| started.elapsed().as_secs_f32());
        timings.tick += 0.05 * (spent - timings.tick);
    };
    app.init_resource::<Timings>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(status_line()))
        .add_systems(Update, write_status_line)
        .add_systems(
            FixedPostUpdate,
            (
                start.after(WelterSystems::Report).before(WelterSystems::Step),
                stop.after(WelterSystems::Step).before(WelterSystems::Publish),
            ),
        );
}

/// Welter's budget panel, which F3 shows and hides.
pub fn panel(is_shown: bool) -> impl Plugin {
    move |app: &mut App| {
        let show = move |keys: Res<ButtonInput<KeyCode>>,
                         mut panel: Single<&mut Visibility, With<BudgetPanel>>,
                         mut is_flipped: Local<bool>| {
            *is_flipped ^= keys.just_pressed(KeyCode::F3);
            panel.set_if_neq(if is_shown != *is_flipped {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            });
        };
        app.add_plugins(BudgetPanelPlugin).add_systems(PreUpdate, show.after(bevy::input::InputSystems));
    }
}

#[derive(Component)]
pub struct StatusLine;

/// Whether this is a browser on a touch screen.
pub fn is_touch() -> bool {
    #[cfg(target_arch = "wasm32")]
    return crate::browser::has("touch");
    #[cfg(not(target_arch = "wasm32"))]
    false
}

/// Gives the help on keys as the start of the status line, or nothing on a touch screen.
pub fn help(keys: &str) -> String {
    if is_touch() { String::new() } else { format!("{keys}   |   ") }
}

/// An empty line of text along the bottom of the screen.
pub fn status_line() -> impl Bundle {
    (
        StatusLine,
        Text::default(),
        TextFont::from_font_size(if cfg!(target_arch = "wasm32") {
            FontSize::Px(12.0)
        } else {
            FontSize::Vw(0.95)
        }),
        BackgroundColor(Color::BLACK.with_alpha(0.6)),
        Node {
            position_type: PositionType::Absolute,
            bottom: px(0),
            width: percent(100),
            padding: UiRect::axes(px(10), px(4)),
            ..default()
        },
    )
}

fn write_status_line(
    mut text: Single<&mut Text, With<StatusLine>>,
    (state, running, bodies): (Res<WelterState>, Res<ActiveEngine>, Res<Bodies>),
    (budget, used): (Res<Budget>, Res<BudgetUse>),
    (time, mut timings): (Res<Time<Real>>, ResMut<Timings>),
    (wet, boats): (Query<(), (With<InWater>, Without<WaterSensor>)>, Query<(), With<Boat>>),
    window: Query<(), With<PrimaryWindow>>,
) {
    timings.frame += 0.1 * (time.delta_secs() - timings.frame);
    // Off screen, time is stepped by hand and says nothing of speed.
    let fps = if window.is_empty() {
        String::new()
    } else {
        format!("   {:.0} fps", timings.frame.max(1e-4).recip())
    };
    text.0 = format!(
        "{}{}, {}   {}/{} wet   step {:.2} ms   {} {:.1} MB{fps}",
        help(&[if boats.is_empty() { "" } else { crate::coast::HELP }, crate::controls::HELP].concat()),
        running.name(),
        state.simd().name(),
        wet.count(),
        bodies.0.len(),
        1.0e3 * timings.tick,
        budget.tier.name(),
        used.gpu_memory.total() as f32 / 1.0e6,
    );
}
