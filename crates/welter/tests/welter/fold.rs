//! The frozen contract by which stains become pools.

use welter::glam::Vec3;
use welter::{Pool, PoolRules, Stain};

use crate::{draw, draw_vector};

fn folded(rules: &PoolRules, stains: &[Stain], steps: u32) -> (Vec<Pool>, usize) {
    let mut pools = Vec::new();
    let dropped = rules.absorb(&mut pools, stains).unwrap();
    (0..steps).for_each(|_| rules.spread(&mut pools).unwrap());
    (pools, dropped)
}

fn scattered(count: usize) -> Vec<Stain> {
    (0..count)
        .map(|n| Stain::new(draw_vector(n, 0).with_y(0.0) * 5.0, 0.07 + 0.05 * draw(n, 0), n as u32))
        .collect()
}

/// These values are the contract. They are never recorded anew.
#[test]
fn three_stains_give_the_frozen_bits() {
    let stains = [
        Stain::new(Vec3::new(0.5, 0.0, -0.25), 0.25, 0x1111_1111),
        Stain::new(Vec3::new(0.53, 0.0, -0.25), 0.125, 0x2222_2222),
        Stain::new(Vec3::new(1.5, 0.0, 0.75), 0.5, 0x3333_3333),
    ];
    let (pools, _) = folded(&PoolRules::default(), &stains, 60);
    let bits: Vec<_> = pools
        .iter()
        .map(|it| (it.center, it.radius.to_bits(), it.wetted.to_bits(), it.age, it.seed))
        .collect();
    assert_eq!(
        bits,
        [
            (stains[0].position, 0x3E5A_4104, 0x3DA0_0000, 60, 0x1111_1111),
            (stains[2].position, 0x3EC3_64D3, 0x3E80_0000, 60, 0x3333_3333)
        ]
    );
}

#[test]
fn ten_thousand_scattered_stains_fill_the_cap_exactly_and_give_the_same_bits_twice() {
    let [(pools, dropped), again] = [(); 2].map(|()| folded(&PoolRules::default(), &scattered(10_000), 30));
    assert!(pools.len() == 256 && (3000..7000).contains(&dropped), "{dropped}");
    assert!(
        pools
            .iter()
            .all(|it| it.wetted.is_finite() && it.wetted > 0.0 && it.radius.is_finite() && it.radius > 0.0)
    );
    assert_eq!((pools, dropped), again);
}

#[test]
fn forty_on_one_point_make_one_growing_pool_whose_age_saturates() {
    let rules = PoolRules::default();
    let (mut pools, _) = folded(&rules, &[Stain::new(Vec3::ONE, 0.05, 3); 40], 0);
    assert!(pools.len() == 1 && (pools[0].wetted - 0.1).abs() < 1e-6);
    pools[0].age = u32::MAX - 5;
    for _ in 0..60 {
        let before = pools[0].radius;
        rules.spread(&mut pools).unwrap();
        assert!(pools[0].radius > before);
    }
    assert_eq!(pools[0].age, u32::MAX);
}

#[test]
fn a_stain_joins_the_first_pool_in_reach_and_a_full_list_reaches_three_times_as_far() {
    let mut rules = PoolRules::default();
    (rules.merge_radius, rules.max_pools) = (0.125, 3);
    let stains = [0.0, 0.15, 0.125, 5.0, 5.375, 5.38].map(|x| Stain::new(Vec3::X * x, 1.0, 0));
    let (pools, dropped) = folded(&rules, &stains, 0);
    assert_eq!((pools.iter().map(|pool| pool.wetted).collect::<Vec<_>>(), dropped), (vec![2.0, 1.0, 2.0], 1));
}

#[test]
fn the_index_gives_exactly_what_a_linear_scan_does() {
    for trial in 0..300 {
        let mut rules = PoolRules::default();
        rules.merge_radius = [0.1, 0.125, 0.001, 3.0][trial % 4];
        (rules.max_pools, rules.full_reach) = ([256, 40, 0, 700, 256][trial % 5], 2.5 + 1.5 * draw(trial, 0));
        let middle = draw_vector(trial, 1) * [0.0, 10.0, 1.0e4, 9.0e6][trial / 4 % 4];
        let size = (draw_vector(trial, 2).abs() * Vec3::new(80.0, 8.0, 80.0)) * rules.merge_radius;
        let stains: Vec<_> = (0..1500)
            .map(|n| {
                // On a lattice, many lie at exactly the merge radius.
                let place = draw_vector(1500 * trial + n, 3) * size;
                let place = if trial % 3 == 0 {
                    (place / rules.merge_radius).round() * rules.merge_radius
                } else {
                    place
                };
                Stain::new(middle + place, 0.07 + 0.05 * draw(n, 4), n as u32)
            })
            .collect();

        let (mut expected, mut lost) = (Vec::<(Vec3, f32, u32)>::new(), 0);
        for Stain { position, radius, seed, .. } in &stains {
            let is_full = expected.len() >= rules.max_pools;
            let reach = rules.merge_radius * if is_full { rules.full_reach } else { 1.0 };
            match expected.iter_mut().find(|pool| pool.0.distance_squared(*position) <= reach * reach) {
                Some(pool) => pool.1 += radius * radius,
                None if is_full => lost += 1,
                None => expected.push((*position, radius * radius, *seed)),
            }
        }
        let mut pools = Vec::new();
        let dropped: usize =
            stains.chunks(1 + 7 * trial).map(|some| rules.absorb(&mut pools, some).unwrap()).sum();
        let found: Vec<_> = pools.iter().map(|pool| (pool.center, pool.wetted, pool.seed)).collect();
        assert!(found == expected && dropped == lost, "trial {trial}");
    }
}

#[test]
fn one_bad_stain_or_rule_is_refused_by_name_and_changes_nothing() {
    let (mut rules, mut pools, good) = (PoolRules::default(), Vec::new(), Stain::new(Vec3::ZERO, 0.1, 0));
    for (bad, field) in
        [(Stain::new(Vec3::NAN, 0.1, 0), "position"), (Stain::new(Vec3::X, -1.0, 0), "radius")]
    {
        assert_eq!(rules.absorb(&mut pools, &[good, bad]).unwrap_err().field(), field);
    }
    rules.merge_radius = f32::NAN;
    assert_eq!(rules.absorb(&mut pools, &[good]).unwrap_err().field(), "merge_radius");
    assert!(pools.is_empty());
}
