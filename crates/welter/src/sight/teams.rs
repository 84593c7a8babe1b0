//! Teams, sets of them, and who is allied with whom.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};
use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::{Result, check_count};
use crate::math::{Checksum, Hashable};

/// A side whose members share what they see, numbered from 0 to 127.
#[doc(alias = "faction")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Team(pub u8);

impl Team {
    /// How many teams there can be.
    pub const COUNT: usize = 128;

    pub(crate) fn check(self) -> Result<()> {
        check_count("team", self.0.into(), 0..=Self::COUNT - 1)
    }
}

/// A set of teams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Teams(u128);

impl Teams {
    /// The set with no team in it.
    pub const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(u128::MAX);

    /// Whether a team is in the set.
    pub fn contains(self, team: Team) -> bool {
        self.0 & Self::from(team).0 != 0
    }

    /// Whether the set has no team.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether the two sets share a team.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// This set, less another.
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The teams in the set, in order.
    pub fn iter(self) -> impl Iterator<Item = Team> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| Team(rest.trailing_zeros() as u8))
    }
}

impl From<Team> for Teams {
    fn from(team: Team) -> Self {
        Self(1_u128.checked_shl(team.0.into()).unwrap_or(0))
    }
}

impl BitOr for Teams {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Teams {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Which teams share their sight. An alliance goes both ways, and does not pass on to an ally's allies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, Default, PartialEq, Serialize, Deserialize))]
pub struct Alliances(
    #[serde(serialize_with = "write_rows", deserialize_with = "read_rows")] pub(super) [Teams; Team::COUNT],
);

impl Default for Alliances {
    fn default() -> Self {
        Self([Teams::NONE; Team::COUNT])
    }
}

fn write_rows<S: Serializer>(rows: &[Teams; Team::COUNT], serializer: S) -> Result<S::Ok, S::Error> {
    let mut tuple = serializer.serialize_tuple(Team::COUNT)?;
    rows.iter().try_for_each(|row| tuple.serialize_element(row))?;
    tuple.end()
}

/// Text may have fewer rows than there are teams, and the rest then have no allies.
fn read_rows<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[Teams; Team::COUNT], D::Error> {
    struct Rows;
    impl<'de> Visitor<'de> for Rows {
        type Value = [Teams; Team::COUNT];

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("each team's allies")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
            let mut rows = [Teams::NONE; Team::COUNT];
            for row in &mut rows {
                let Some(item) = items.next_element()? else { break };
                *row = item;
            }
            Ok(rows)
        }
    }
    deserializer.deserialize_tuple(Team::COUNT, Rows)
}

impl Alliances {
    /// A save has the allies of this many teams in an array, and those of the others in a list.
    pub(super) const FIRST: usize = 32;

    /// The teams after the [`FIRST`](Self::FIRST) that have allies, with those.
    pub(super) fn later(&self) -> impl Iterator<Item = (Team, Teams)> {
        (0..)
            .map(Team)
            .zip(self.0)
            .take(Team::COUNT)
            .skip(Self::FIRST)
            .filter(|(_, allies)| !allies.is_empty())
    }

    /// Makes or breaks an alliance. A team is always its own ally.
    pub fn set(&mut self, a: Team, b: Team, allied: bool) -> Result<()> {
        a.check().and(b.check())?;
        for (one, other) in [(a, b), (b, a)] {
            let allies = &mut self.0[usize::from(one.0)];
            *allies = if allied { *allies | other.into() } else { allies.without(other.into()) };
        }
        Ok(())
    }

    /// The set of a team and its allies. For `None` it is empty.
    pub fn of(&self, team: Option<Team>) -> Teams {
        team.map_or(Teams::NONE, |team| {
            self.0.get(usize::from(team.0)).copied().unwrap_or_default() | team.into()
        })
    }
}

impl Hashable for Team {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(u32::from(self.0));
    }
}

impl Hashable for Teams {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.0 as u64);
        if self.0 >> 64 != 0 {
            sum.add((self.0 >> 64) as u64);
        }
    }
}

impl Hashable for Alliances {
    fn add_to(&self, sum: &mut Checksum) {
        self.0[..Self::FIRST].iter().for_each(|allies| sum.add(allies));
        self.later().for_each(|row| sum.add(row));
    }
}
