//! The encoding of a save's sections, which a game can use for its own bytes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use welter::{LoadError, from_record, to_record};

#[test]
fn a_record_has_the_bytes_that_the_manual_describes() {
    #[derive(Serialize)]
    enum Kind {
        Oak,
    }
    #[derive(Serialize)]
    struct Tree {
        kind: Kind,
        age: u32,
    }
    let trees = [5, 300].map(|age| Tree { kind: Kind::Oak, age });
    let name_lists = b"\x02\x01\x03Oak\x02\x04kind\x03age";
    assert_eq!(
        to_record(&trees.as_slice()).unwrap(),
        [&name_lists[..], &[2, 1, 0, 5, 1, 0, 0xac, 2]].concat()
    );
}

#[test]
fn every_kind_of_value_comes_back() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Marker;
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Item {
        Unit,
        Newtype(i128),
        Tuple(char, String),
        Struct { markers: Vec<Marker>, empty: Vec<[u8; 0]>, map: BTreeMap<i16, Option<f64>> },
    }
    let map = BTreeMap::from([(-3, None), (4, Some(f64::INFINITY))]);
    let items = vec![
        Item::Unit,
        Item::Newtype(i128::MIN),
        Item::Tuple('é', "ß".into()),
        Item::Struct { markers: vec![Marker, Marker], empty: vec![[]; 9], map },
    ];
    assert_eq!(from_record::<Vec<Item>>(&to_record(&items).unwrap()).unwrap(), items);
    assert!(from_record::<f32>(&to_record(&f32::NAN).unwrap()).unwrap().is_nan());
}

#[test]
fn fields_and_variants_can_be_added_moved_renamed_and_retired() {
    #[derive(Serialize, Deserialize)]
    enum Old {
        Calm,
        Windy { speed: f32, gusts: u32, seed: u64 },
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum New {
        Raining,
        Windy {
            #[serde(default)]
            fetch: f32,
            seed: u64,
            #[serde(alias = "speed")]
            velocity: f32,
            #[serde(default, skip_serializing)]
            gusts: u32,
        },
        Calm,
    }
    let old = to_record(&[Old::Calm, Old::Windy { speed: 3.0, gusts: 2, seed: 9 }]).unwrap();
    let new: [New; 2] = from_record(&old).unwrap();
    assert_eq!(new, [New::Calm, New::Windy { fetch: 0.0, seed: 9, velocity: 3.0, gusts: 2 }]);
    let again: New = from_record(&to_record(&new[1]).unwrap()).unwrap();
    assert_eq!(again, New::Windy { fetch: 0.0, seed: 9, velocity: 3.0, gusts: 0 });

    for (value, expected) in [(&New::Raining, ("variant", "Raining")), (&new[1], ("field", "fetch"))] {
        let refusal = from_record::<Old>(&to_record(value).unwrap());
        assert!(
            matches!(refusal, Err(LoadError::Unknown { kind, name }) if (kind, name.as_str()) == expected)
        );
    }
}

#[test]
fn a_record_may_have_more_name_lists_than_one_byte_counts() {
    macro_rules! sparse {
        ($($field:ident $bit:literal),*) => {{
            #[derive(Debug, PartialEq, Serialize, Deserialize)]
            struct Sparse { $(#[serde(skip_serializing_if = "Option::is_none")] $field: Option<u32>),* }
            Vec::from_iter((0..256).map(|n| Sparse { $($field: (n >> $bit & 1 == 1).then_some(n)),* }))
        }};
    }
    let values = sparse!(a 0, b 1, c 2, d 3, e 4, f 5, g 6, h 7);
    let record = to_record(&values).unwrap();
    assert_eq!(record[..2], [0x80, 2], "256 lists");
    assert_eq!(values, from_record::<Vec<_>>(&record).unwrap());
}

#[test]
fn nesting_is_bounded() {
    #[derive(Debug, Deserialize)]
    struct Chain(#[expect(dead_code, reason = "it is only decoded")] Option<Box<Chain>>);
    let chain = |links: usize| from_record::<Chain>(&[&[0][..], &vec![1; links], &[0]].concat());
    assert!(chain(50).is_ok());
    assert!(matches!(chain(1_000_000), Err(LoadError::Corrupt(_))));
}

#[test]
fn a_value_that_cannot_be_read_back_is_refused_when_it_is_written() {
    #[derive(Serialize)]
    struct Flattened {
        #[serde(flatten)]
        rest: BTreeMap<String, u32>,
    }
    assert_eq!(to_record(&Flattened { rest: BTreeMap::new() }).unwrap_err().field(), "value");
}
