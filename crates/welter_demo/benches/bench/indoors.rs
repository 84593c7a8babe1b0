//! A town of the demo's houses, of which ten burn.

use welter::glam::Vec3;
use welter::{Environment, Fire, FireShape, Id, Pose, Shape, Solid, SolidShape, Wind};
use welter_demo::house::{CANDLE, Opening, Piece, pieces};

use crate::reference::Reference;
use crate::{Row, Samples};

/// Rooms move on once in six ticks and large fires once in twelve, so a sample is the mean of this many.
const TICKS: usize = 12;
/// The houses have burnt for this many ticks before they are timed, and start again from there after this many samples.
const WARM_TICKS: usize = 50 * 60;
const SAMPLES_IN_A_RUN: usize = 100;

#[derive(Clone)]
struct Town {
    env: Environment,
    /// The first house's parlour door.
    door: (Id, Piece),
}

impl Town {
    fn new(houses: u64, burning: u64) -> Self {
        let mut env = Environment::default();
        env.winds_mut().set_wind(&Wind::new(Vec3::new(2.0, 0.0, 0.5))).unwrap();
        let ground = SolidShape::new(&Shape::cuboid(6000.0, 1.0, 6000.0)).unwrap();
        env.solids_mut().set(Id::from_key(0), &Solid::new(&ground, Pose::at(Vec3::NEG_Y * 0.5))).unwrap();
        let built = |piece: Piece| {
            (SolidShape::new(&piece.shape()).unwrap(), FireShape::new(&piece.shape()).unwrap(), piece)
        };
        let (plan, mut door): (Vec<_>, _) = (pieces().into_iter().map(built).collect(), None);
        for house in 0..houses {
            let (plot, is_lit) = (
                Vec3::new((house % 20) as f32 * 17.3, 0.0, (house / 20) as f32 * 19.1),
                house % 19 == 0 && house < 19 * burning,
            );
            for ((solid, shape, piece), key) in plan.iter().zip(1000 * house + 2..) {
                // A burning house has lost the window that the scene's does.
                let open = piece.starts_open() || (is_lit && piece.opening == Some(Opening::BedroomWindow));
                let (id, pose) = (Id::from_key(key), Pose::at(plot).transform_pose(piece.pose(open.into())));
                env.solids_mut().set(id, &Solid::new(solid, pose)).unwrap();
                piece
                    .fabric
                    .flammable()
                    .iter()
                    .for_each(|it| env.fires_mut().set_flammable(id, it, shape, pose).unwrap());
                door = door.or((piece.opening == Some(Opening::ParlourDoor)).then(|| (id, piece.clone())));
            }
            if is_lit {
                env.fires_mut()
                    .set_source(Id::from_key(1000 * house + 1), &Fire::candle(), plot + CANDLE[1])
                    .unwrap();
            }
        }
        (0..WARM_TICKS).for_each(|_| env.step());
        Self { env, door: door.unwrap() }
    }

    fn run(&mut self) {
        (0..TICKS).for_each(|_| self.env.step());
    }
}

pub fn run(rounds: usize) -> Vec<Row> {
    let starts = [200, 2000].map(|houses| Town::new(houses, 10));
    let (mut towns, mut times, mut reference) =
        (starts.clone(), [(); 2].map(|()| Samples::default()), Reference::new());
    for round in 0..rounds {
        for ((town, start), times) in towns.iter_mut().zip(&starts).zip(&mut times) {
            if round % SAMPLES_IN_A_RUN == 0 {
                town.env.clone_from(&start.env);
            }
            times.time(|| town.run());
            assert!(town.env.fires().thing_plumes().count() > 50 && town.env.smokes().layers().count() > 200);
        }
        reference.sample();
    }
    let [small, large] = times.map(|times| times.map(|time| time / TICKS as f64));
    let (work, peer) = ("A tick of 200 houses, of which ten burn", "the same among 2,000 houses");
    vec![
        Row::new("indoors", (work, &small), (peer, &large))
            .with_reference(&reference.times)
            .with_goal_ns(1.0e6),
        Row::new(
            "indoors_2000",
            ("A tick of 2,000 houses, of which ten burn", &large),
            ("the same among 200", &small),
        )
        .with_goal_ratio(1.0 / 1.1),
        door(rounds),
    ]
}

/// Times a door by what it adds to the ticks after it, beside a twin whose door stays as it is.
fn door(rounds: usize) -> Row {
    let starts = [(); 2].map(|()| Town::new(1, 1));
    let ([mut swung, mut still], mut reference) = (starts.clone(), Reference::new());
    let (mut added, mut plain) = (Samples::default(), Samples::default());
    for round in 0..rounds {
        if round % SAMPLES_IN_A_RUN == 0 {
            [&mut swung, &mut still]
                .into_iter()
                .zip(&starts)
                .for_each(|(town, start)| town.env.clone_from(&start.env));
        }
        let [mut with, mut without] = [(); 2].map(|()| Samples::default());
        with.time(|| {
            swung.env.solids_mut().set_pose(swung.door.0, swung.door.1.pose((round % 2) as f32)).unwrap();
            swung.run();
        });
        without.time(|| still.run());
        added.push((with.median() - without.median()).max(1.0));
        plain.push(without.median());
        reference.sample();
    }
    let work = "What a door that opens or shuts in a burning house adds to the next twelve ticks";
    Row::new("door", (work, &added), ("those ticks with no door moved", &plain))
        .with_reference(&reference.times)
        .with_goal_ns(1.0e5)
}
