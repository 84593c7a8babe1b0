//! The stages: their maps, their solids, and the way from one to the next.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{ENEMY_RANGE, Enemy, GUARDS, Health, Hound, Mode, PLAYER_RANGE, PLAYERS, Player};
use crate::actors::{Floor, Footprint, face};
use crate::saves::Slot;

/// `#` is a wall, `o` a pillar, `=` low cover, `G` the gate, `P` the player and `>` the way out. A guard
/// starts on a small letter and patrols to its capital. `H` is the hound, and `x` an old pool of blood.
const MAPS: [&[&str]; 2] = [
    &[
        "##########################",
        "#.......#................#",
        "#..o....#...o....o....o..#",
        "#.......#.............b..#",
        "#.P.....G.........==.....#",
        "#.......#................#",
        "#..==...#...o....o....B..#",
        "#.....o.#................#",
        "#.......#####..####..#####",
        "#.......#................#",
        "#..o....#..==.....o......#",
        "#......x..........A....a.#",
        "#.......#....o.......=...#",
        "#.......#..H...........>.#",
        "##########################",
    ],
    &[
        "######################",
        "#.P..#.........#...>.#",
        "#....#..o...o..#.....#",
        "#..............G..c..#",
        "#....#..a...A..#.....#",
        "#.=..#.........#..C..#",
        "#....###..######.o...#",
        "#..o.....==....#.....#",
        "#....B.......b.#.....#",
        "######################",
    ],
];

/// The side of a map's square, in metres.
pub const TILE: f32 = 2.0;
const WALL_HEIGHT: f32 = 2.4;
const TRANSITION_TICKS: u32 = 45;

/// The stage in play.
#[derive(Resource, Clone, Debug, Default)]
pub struct Stage {
    /// The stage's number, from 0. The maps repeat.
    pub number: usize,
    /// The size of its floor, in metres.
    pub size: Vec2,
    /// Where its way out is.
    pub exit: Vec2,
    /// During a transition: the next stage's number, and the ticks until it starts.
    pub(super) leaving: Option<(usize, u32)>,
}

/// The gate. Its [`Solid`] is off while it is open.
#[derive(Component, Clone, Copy, Debug)]
pub struct Gate;

/// What a solid is drawn as.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum Masonry {
    Wall,
    Pillar,
    Cover,
    Gate,
}

/// Marks an entity that is despawned when the stage ends.
#[derive(Component)]
pub(super) struct StageEntity;

pub(super) fn spawn_stage(
    mut commands: Commands,
    (mut stage, mut floor): (ResMut<Stage>, ResMut<Floor>),
    old: Query<Entity, With<StageEntity>>,
) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    commands.clean_blood_at(Vec3::ZERO, f32::INFINITY);
    let map = MAPS[stage.number % MAPS.len()];
    let tiles = || {
        let squares = map
            .iter()
            .enumerate()
            .flat_map(|(z, row)| row.chars().enumerate().map(move |(x, sign)| (sign, x, z)));
        squares.map(|(sign, x, z)| (sign, Vec2::new(x as f32 + 0.5, z as f32 + 0.5) * TILE))
    };
    let size = Vec2::new(map[0].len() as f32, map.len() as f32) * TILE;
    *stage = Stage { number: stage.number, size, ..default() };
    floor.footprints.clear();
    let mut slots = 0..;
    let mut on_stage = || (StageEntity, Slot(slots.next().unwrap_or_default()));

    commands.spawn((
        on_stage(),
        TeamGrid::new(PLAYERS, GridSettings::new(Vec3::ZERO, Vec3::new(size.x, WALL_HEIGHT, size.y), 0.5)),
    ));
    for (sign, center) in tiles() {
        let at = |y: f32| Transform::from_xyz(center.x, y, center.y);
        let (masonry, size) = match sign {
            '#' => (Masonry::Wall, Vec3::new(TILE, WALL_HEIGHT, TILE)),
            'o' => (Masonry::Pillar, Vec3::new(1.3, WALL_HEIGHT + 0.4, 1.3)),
            '=' => (Masonry::Cover, Vec3::new(TILE, 0.8, 0.9)),
            'G' => (Masonry::Gate, Vec3::new(0.3, WALL_HEIGHT, TILE)),
            '>' => {
                stage.exit = center;
                continue;
            }
            'x' => {
                commands.pour_blood(at(1.0).translation, 0.8, 30.0);
                continue;
            }
            'H' => {
                commands.spawn((on_stage(), Hound::default(), Health(2), GUARDS, at(0.0)));
                continue;
            }
            'P' => {
                commands.spawn((
                    on_stage(),
                    Player::default(),
                    Health(5),
                    Sight::new(PLAYER_RANGE),
                    PLAYERS,
                    at(0.0),
                ));
                continue;
            }
            'a'..='f' => {
                let end = tiles()
                    .find(|&(other, _)| other == sign.to_ascii_uppercase())
                    .map_or(center, |(_, end)| end);
                let sight = Sight::new(ENEMY_RANGE).with_cone(70_f32.to_radians());
                let mut placed = at(0.0);
                face(&mut placed, end - center);
                commands.spawn((
                    on_stage(),
                    Name::new(format!("guard {sign}")),
                    Enemy::new([center, end]),
                    Health(2),
                    sight,
                    GUARDS,
                    placed,
                ));
                continue;
            }
            _ => continue,
        };
        let (shape, half, radius) = match masonry {
            Masonry::Pillar => (Shape::cylinder(0.5 * size.x, size.y), Vec2::ZERO, 0.5 * size.x),
            _ => (Shape::Cuboid { size }, 0.5 * size.xz(), 0.0),
        };
        let entity = commands
            .spawn((on_stage(), masonry, Solid::new(shape), at(0.5 * size.y)))
            .insert_if(Gate, || sign == 'G')
            .id();
        floor.footprints.push(Footprint { solid: Some(entity), center, half, radius });
    }
}

/// Starts a transition to the next stage when the player reaches the exit, or to the same one when the player dies.
pub(super) fn end_stage(
    mut stage: ResMut<Stage>,
    mut mode: ResMut<NextState<Mode>>,
    player: Single<(&Transform, &Health), With<Player>>,
) {
    let (transform, health) = *player;
    let escaped = transform.translation.xz().distance(stage.exit) < 0.5 * TILE;
    if escaped || health.0 <= 0 {
        stage.leaving = Some((stage.number + usize::from(escaped), TRANSITION_TICKS));
        mode.set(Mode::Transition);
    }
}

pub(super) fn run_transition(
    mut commands: Commands,
    mut stage: ResMut<Stage>,
    mut mode: ResMut<NextState<Mode>>,
    grids: Query<Entity, With<TeamGrid>>,
) {
    // Removing the team's grid makes it forget what it had explored.
    grids.iter().filter(|_| stage.leaving.is_some()).for_each(|grid| commands.entity(grid).despawn());
    match &mut stage.leaving {
        Some((next, 0)) => {
            stage.number = *next;
            stage.leaving = None;
            commands.run_system_cached(spawn_stage);
            mode.set(Mode::Playing);
        }
        Some((_, ticks)) => *ticks -= 1,
        None => {}
    }
}
