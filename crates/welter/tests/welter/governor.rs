//! The governor, on made-up frame times.

use welter::{FrameTime, Governor, GovernorSettings, Tier};

use crate::draw;

const REFRESH: f32 = 1.0 / 60.0;

/// Runs for some seconds, and gives each change with its time. `frame` takes the time, the tier and the frame's number.
fn run(start: Tier, seconds: f32, frame: impl Fn(f32, Tier, usize) -> FrameTime) -> Vec<(f32, Tier)> {
    let (mut governor, mut tier, mut now, mut changes) = (Governor::default(), start, 0.0_f64, Vec::new());
    for number in 0.. {
        let frame = frame(now as f32, tier, number);
        now += f64::from(frame.seconds);
        if now > f64::from(seconds) {
            break;
        }
        let next =
            governor.observe(frame, tier, Tier::Performance..=Tier::High, &GovernorSettings::default());
        if std::mem::replace(&mut tier, next.unwrap()) != tier {
            changes.push((now as f32, tier));
        }
    }
    changes
}

fn seen(seconds: f32) -> FrameTime {
    FrameTime::new(seconds, true)
}

/// The time until the first refresh after the work is done.
fn vsync(busy: f32) -> f32 {
    (busy / REFRESH).ceil() * REFRESH
}

#[test]
fn an_overload_drops_one_tier_within_two_seconds_and_not_before_a_full_window() {
    let loads: [fn(usize) -> f32; 5] = [
        |_| 0.018,
        |_| 0.033,
        |_| 0.5,
        |n| vsync(0.012 + 0.008 * (n % 2) as f32),
        |n| 0.025 + 0.012 * draw(n, 0),
    ];
    for (index, load) in loads.into_iter().enumerate() {
        let changes = run(Tier::High, 12.5, |now, tier, n| {
            seen(if now > 10.07 && tier == Tier::High { load(n) } else { REFRESH })
        });
        assert!(matches!(changes[..], [(11.0..12.07, Tier::Balanced)]), "load {index}: {changes:?}");
    }
    let hopeless = run(Tier::High, 60.0, |_, _, _| seen(0.05));
    assert!(matches!(hopeless[..], [(..2.0, Tier::Balanced), (..4.0, Tier::Performance)]), "{hopeless:?}");
}

#[test]
fn spikes_stalls_short_overloads_and_overloads_with_no_effect_in_view_drop_nothing() {
    let loads: [fn(f32, usize) -> FrameTime; 6] = [
        |_, n| seen(if n == 200 { 0.3 } else { REFRESH }),
        |_, n| seen(if n == 200 { 5.0 } else { REFRESH }),
        |_, n| seen(if n % 40 == 0 { 0.1 } else { REFRESH }),
        |now, _| seen(if now % 2.0 < 0.55 { 0.04 } else { REFRESH }),
        |_, _| FrameTime::new(0.05, false),
        |_, n| seen(if n % 2 == 0 { 0.0 } else { 1.0 / 59.94 }),
    ];
    for (index, load) in loads.into_iter().enumerate() {
        assert_eq!(run(Tier::High, 60.0, |now, _, n| load(now, n)), [], "load {index}");
    }
}

#[test]
fn a_load_on_the_threshold_changes_the_tier_a_handful_of_times_in_ten_minutes() {
    let loads: [fn(f32, Tier, usize) -> f32; 4] = [
        |_, _, n| REFRESH * (1.05 + 0.2 * draw(n, 0)),
        |_, tier, _| [0.008, 0.012, 0.018][tier as usize],
        |_, tier, n| [0.009, 0.012, 0.0176][tier as usize] + 0.002 * draw(n, 1),
        |now, tier, _| [0.008, 0.011, 0.0165][tier as usize] + 0.002 * draw((now / 7.0) as usize, 2),
    ];
    for (index, load) in loads.into_iter().enumerate() {
        let ways: [fn(f32) -> FrameTime; 3] =
            [seen, |busy| seen(vsync(busy)), |busy| seen(vsync(busy)).with_busy(Some(busy))];
        for (way, frame) in ways.into_iter().enumerate() {
            let changes = run(Tier::High, 600.0, |now, tier, n| frame(load(now, tier, n)));
            assert!((1..=5).contains(&changes.len()), "load {index}, way {way}: {changes:?}");
        }
    }
}

#[test]
fn it_recovers_under_vsync_by_busy_time_or_else_by_trial() {
    let timed = run(Tier::Performance, 60.0, |_, _, _| seen(REFRESH).with_busy(Some(0.008)));
    assert!(matches!(timed[..], [(4.0..4.5, Tier::Balanced), (8.0..9.0, Tier::High)]), "{timed:?}");
    let blind = run(Tier::Performance, 60.0, |_, _, _| seen(REFRESH));
    assert!(matches!(blind[..], [(20.0..20.5, Tier::Balanced), (40.0..41.0, Tier::High)]), "{blind:?}");

    assert_eq!(run(Tier::Performance, 600.0, |_, _, _| seen(REFRESH).with_busy(Some(0.015))), []);
    assert_eq!(
        run(Tier::Performance, 600.0, |_, _, n| seen(REFRESH * if n % 600 == 0 { 2.0 } else { 1.0 })),
        []
    );
    assert_eq!(run(Tier::Performance, 600.0, |_, _, _| FrameTime::new(0.004, false)), []);
}

#[test]
fn each_undone_raise_makes_it_wait_longer_until_one_holds() {
    let load = |now: f32, tier| {
        seen(if tier == Tier::High && !(100.0..1200.0).contains(&now) { 0.03 } else { 0.01 })
    };
    let times: Vec<_> =
        run(Tier::High, 1210.0, |now, tier, _| load(now, tier)).iter().map(|it| it.0).collect();
    let waits: Vec<_> = times.chunks_exact(2).map(|pair| (pair[1] - pair[0]).round()).collect();
    assert_eq!(waits, [4.0, 48.0, 576.0, 4.0], "{times:?}");
}

#[test]
fn it_keeps_to_the_tiers_allowed_and_refuses_nonsense() {
    let (mut governor, settings) = (Governor::default(), GovernorSettings::default());
    for seconds in [0.002, 0.1] {
        let allowed = Tier::Balanced..=Tier::Balanced;
        assert!(
            (0..9999).all(|_| governor.observe(seen(seconds), Tier::High, allowed.clone(), &settings)
                == Ok(Tier::Balanced))
        );
    }
    let mut field = |frame, settings| {
        governor.observe(frame, Tier::High, Tier::High..=Tier::High, &settings).unwrap_err().field()
    };
    assert_eq!(field(seen(f32::NAN), settings), "seconds");
    assert_eq!(field(seen(0.01).with_busy(Some(-1.0)), settings), "busy");
    assert_eq!(field(seen(0.01), GovernorSettings::new(0.0)), "target");

    let mut limits = Tier::High.limits();
    assert!(Tier::ALL.iter().all(|tier| tier.limits().check().is_ok()));
    limits.ripple_grid = 300;
    assert_eq!(limits.check().unwrap_err().field(), "ripple_grid");
}
