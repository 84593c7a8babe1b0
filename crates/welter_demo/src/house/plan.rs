//! The house as plain data: a parlour and a hall, a stair, and over those a bedroom and a landing. Its front faces +Z.

use welter::glam::{Quat, Vec3};
use welter::{Flammable, Pose, Shape};

use crate::building::{Block, table, wall};

/// The heights of the upper floor and of the eaves, in metres.
pub const UPSTAIRS: f32 = 3.0;
const EAVES: f32 = 5.7;
const STEPS: u32 = 15;
/// Where the candle stands, and where it lies under the curtain once it has been dropped.
pub const CANDLE: [Vec3; 2] = [Vec3::new(-4.3, 0.98, 2.72), Vec3::new(-4.3, 0.07, 3.31)];

/// What a piece is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Fabric {
    Stone,
    Plaster,
    Boards,
    Tiles,
    Glass,
    Wood,
    Curtain,
    Upholstery,
}

impl Fabric {
    /// How it burns, if it does. The shell does not, so that the house stands.
    pub fn flammable(self) -> Option<Flammable> {
        match self {
            Self::Wood => Some(Flammable::WOOD.with_fuel(70.0)),
            Self::Curtain => Some(Flammable::CLOTH.with_fuel(16.0)),
            Self::Upholstery => Some(Flammable::CLOTH.with_fuel(70.0)),
            _ => None,
        }
    }
}

/// What opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Opening {
    FrontDoor,
    ParlourDoor,
    BedroomDoor,
    Window,
    /// The window that a stone is thrown through.
    BedroomWindow,
}

/// One collider.
#[derive(Clone, Debug)]
pub struct Piece {
    /// What it is made of.
    pub fabric: Fabric,
    /// Its origin, which is the hinge of one that opens.
    pub place: Vec3,
    /// Its boxes, from that origin. The roof has none.
    pub blocks: Vec<Block>,
    /// What it is, if it opens.
    pub opening: Option<Opening>,
}

impl Piece {
    fn new(fabric: Fabric, blocks: Vec<Block>) -> Self {
        let place = blocks[0][0].midpoint(blocks[0][1]);
        Self {
            fabric,
            place,
            blocks: blocks.into_iter().map(|block| block.map(|it| it - place)).collect(),
            opening: None,
        }
    }

    /// A leaf that reaches from its hinge along X or Z.
    fn leaf(opening: Opening, place: [f32; 3], size: [f32; 3]) -> Self {
        let is_window = matches!(opening, Opening::Window | Opening::BedroomWindow);
        let fabric = if is_window { Fabric::Glass } else { Fabric::Wood };
        Self { fabric, place: place.into(), blocks: vec![[Vec3::ZERO, size.into()]], opening: Some(opening) }
    }

    /// The corners of the roof, from its origin.
    pub fn gables() -> [Vec3; 6] {
        std::array::from_fn(|n| {
            Vec3::new([-5.6, 5.6][n / 3], [0.0, 0.0, 2.6][n % 3], [-4.2, 4.2, 0.0][n % 3])
        })
    }

    /// Its collider.
    pub fn shape(&self) -> Shape {
        let part = |&[low, high]: &Block| (Pose::at(low.midpoint(high)), Shape::Cuboid { size: high - low });
        match &self.blocks[..] {
            [] => Shape::ConvexHull { points: Self::gables().into() },
            [block] if self.opening.is_none() => part(block).1,
            blocks => Shape::compound(blocks.iter().map(part)),
        }
    }

    /// Its pose when it is open by this share.
    pub fn pose(&self, open: f32) -> Pose {
        Pose::new(self.place, Quat::IDENTITY).turned(Vec3::NEG_Y * 1.7 * open)
    }

    /// Whether it is open at the start.
    pub fn starts_open(&self) -> bool {
        matches!(self.opening, Some(Opening::ParlourDoor | Opening::BedroomDoor))
    }
}

fn blocks<const N: usize>(corners: [[[f32; 3]; 2]; N]) -> Vec<Block> {
    corners.map(|block| block.map(Vec3::from)).into()
}

/// All the pieces of the house.
pub fn pieces() -> Vec<Piece> {
    let mut all = Vec::new();
    add_shell(&mut all);
    add_furniture(&mut all);
    all
}

/// A wooden sill goes through the parlour's window, and a fence leads from there to a shed. The shed comes last.
pub fn garden() -> [Piece; 2] {
    let rails = [0.35, 0.8].map(|y| [Vec3::new(-8.0, y, 3.98), Vec3::new(-3.6, y + 0.12, 4.04)]);
    let pales = (0..18)
        .map(|n| Vec3::new(-7.95 + 0.245 * n as f32, 0.0, 4.04))
        .map(|low| [low, low + Vec3::new(0.12, 1.15, 0.03)]);
    let sill = blocks([[[-4.0, 0.85, 3.36], [-2.7, 0.91, 4.04]]]);
    let shed = [
        wall((Vec3::X, 4.3, 0.04), [-10.8, -8.0], [0.0, 2.2], &[[-10.0, -9.1, 0.0, 1.9]]),
        wall((Vec3::X, 1.7, 0.04), [-10.8, -8.0], [0.0, 2.2], &[]),
        wall((Vec3::Z, -10.76, 0.04), [1.74, 4.26], [0.0, 2.2], &[]),
        wall((Vec3::Z, -8.04, 0.04), [1.74, 4.26], [0.0, 2.2], &[]),
        blocks([[[-10.95, 2.2, 1.5], [-7.85, 2.3, 4.5]]]),
    ];
    [sill.into_iter().chain(rails).chain(pales).collect(), shed.concat()]
        .map(|it| Piece::new(Fabric::Wood, it))
}

fn add_shell(all: &mut Vec<Piece>) {
    let mut add = |fabric, blocks: Vec<Block>| {
        all.extend(blocks.into_iter().map(|block| Piece::new(fabric, vec![block])))
    };
    let (door, window) = (|left: f32| [left, left + 1.0, 0.0, 2.1], |left: f32| [left, left + 1.3, 0.9, 2.3]);
    let front = (Vec3::X, 3.65, 0.15);
    add(Fabric::Stone, wall(front, [-5.3, 5.3], [0.0, UPSTAIRS], &[window(-4.0), window(-1.4), door(1.9)]));
    add(Fabric::Stone, wall(front, [-5.3, 5.3], [UPSTAIRS, EAVES], &[-4.0, -1.4, 1.75].map(window)));
    for (line, end) in
        [((Vec3::X, -3.65, 0.15), 5.3), ((Vec3::Z, -5.15, 0.15), 3.5), ((Vec3::Z, 5.15, 0.15), 3.5)]
    {
        add(Fabric::Stone, wall(line, [-end, end], [0.0, EAVES], &[]));
    }
    for storey in [[0.0, UPSTAIRS - 0.2], [UPSTAIRS, EAVES]] {
        add(Fabric::Plaster, wall((Vec3::Z, 1.07, 0.07), [-3.5, 3.5], storey, &[door(0.6)]));
    }
    let under = UPSTAIRS - 0.2;
    add(
        Fabric::Boards,
        blocks([
            [[-5.0, -0.2, -3.5], [5.0, 0.01, 3.5]],
            [[-5.0, under, -3.5], [3.8, UPSTAIRS, 3.5]],
            [[3.8, under, -3.5], [5.0, UPSTAIRS, -2.2]],
            [[3.8, under, 1.7], [5.0, UPSTAIRS, 3.5]],
        ]),
    );
    add(Fabric::Plaster, blocks([[[-5.5, EAVES, -4.0], [5.5, EAVES + 0.1, 4.0]]]));
    let step = |n: u32| {
        [Vec3::new(3.8, 0.0, 2.0 - 0.28 * n as f32), Vec3::new(5.0, 0.2 * n as f32, 2.28 - 0.28 * n as f32)]
    };
    all.push(Piece::new(Fabric::Boards, (1..=STEPS).map(step).collect()));
    all.push(Piece {
        fabric: Fabric::Tiles,
        place: Vec3::Y * (EAVES + 0.1),
        blocks: Vec::new(),
        opening: None,
    });

    all.push(Piece::leaf(Opening::FrontDoor, [1.9, 0.01, 3.62], [1.0, 2.09, 0.06]));
    for (opening, y) in [(Opening::ParlourDoor, 0.01), (Opening::BedroomDoor, UPSTAIRS)] {
        all.push(Piece::leaf(opening, [1.0, y, 0.6], [0.05, 2.09, 1.0]));
    }
    for (x, y) in [(-4.0, 0.0), (-1.4, 0.0), (-4.0, UPSTAIRS), (-1.4, UPSTAIRS), (1.75, UPSTAIRS)] {
        let opening = if (x, y) == (-1.4, UPSTAIRS) { Opening::BedroomWindow } else { Opening::Window };
        all.push(Piece::leaf(opening, [x, y + 0.9, 3.7], [1.3, 1.4, 0.03]));
    }
}

fn add_furniture(all: &mut Vec<Piece>) {
    let mut add = |fabric, blocks| all.push(Piece::new(fabric, blocks));
    for x in [-4.6, -2.85, -2.0, -0.25] {
        add(Fabric::Curtain, blocks([[[x, 0.08, 3.3], [x + 0.75, 2.45, 3.36]]]));
    }
    add(Fabric::Wood, blocks([[[-4.7, 2.45, 3.26], [0.6, 2.55, 3.49]]]));
    add(Fabric::Wood, table([-4.9, 0.0, 2.3], [0.8, 0.6]));
    add(Fabric::Wood, table([-2.6, 0.0, -1.6], [1.8, 1.0]));
    add(
        Fabric::Upholstery,
        blocks([
            [[-4.7, 0.05, 0.1], [-4.0, 0.5, 1.8]],
            [[-4.98, 0.05, -0.15], [-4.7, 1.0, 2.05]],
            [[-4.7, 0.05, -0.15], [-4.0, 0.72, 0.1]],
            [[-4.7, 0.05, 1.8], [-4.0, 0.72, 2.05]],
        ]),
    );
    add(Fabric::Upholstery, blocks([[[-3.9, 0.01, -2.6], [-0.4, 0.03, 1.2]]]));
    let shelves = (0..5)
        .map(|n| [-3.6, -2.0].map(|x| Vec3::new(x, 0.1 + 0.48 * n as f32, -3.45)))
        .map(|[low, high]| [low, high + Vec3::new(0.0, 0.04, 0.35)]);
    let case = blocks([
        [[-3.64, 0.0, -3.49], [-1.96, 2.06, -3.45]],
        [[-3.64, 0.0, -3.45], [-3.6, 2.06, -3.1]],
        [[-2.0, 0.0, -3.45], [-1.96, 2.06, -3.1]],
    ]);
    add(Fabric::Wood, case.into_iter().chain(shelves).collect());
    add(Fabric::Wood, blocks([[[-0.6, 0.0, -3.45], [0.6, 0.7, -2.85]]]));
    add(Fabric::Upholstery, blocks([[[-4.9, UPSTAIRS + 0.1, -2.4], [-2.9, UPSTAIRS + 0.6, -0.8]]]));
    add(Fabric::Wood, blocks([[[-1.2, UPSTAIRS, -3.45], [0.2, UPSTAIRS + 1.9, -2.85]]]));
    let posts = (0..14)
        .map(|n| Vec3::new(3.73, UPSTAIRS, -2.15 + 0.29 * n as f32))
        .map(|low| [low, low + Vec3::new(0.05, 0.9, 0.05)]);
    add(
        Fabric::Wood,
        blocks([[[3.71, UPSTAIRS + 0.9, -2.2], [3.8, UPSTAIRS + 0.97, 1.7]]])
            .into_iter()
            .chain(posts)
            .collect(),
    );
}
