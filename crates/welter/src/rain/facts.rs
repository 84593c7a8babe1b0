//! The weather as a server tells of it.

use serde::{Deserialize, Serialize};

use super::Weather;
use crate::base::{Result, Saveable};
use crate::fact::{Client, Fact, Keeping, Kind, Memo, Progress, Showing, Sink, Topic, Urgency};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WeatherFact(Weather);

impl Weather {
    pub(crate) fn list_facts(&self, sink: &mut impl Sink) {
        let refresh = if self.is_dry() { 0 } else { sink.refresh(5.0) };
        sink.offer(
            Topic::of(0_u32, Showing::Everywhere),
            || (self.rain.rate, refresh),
            || WeatherFact(*self),
        );
    }
}

impl Fact for WeatherFact {
    type System = Weather;
    const KIND: Kind = Kind::Weather;
    const KEEPING: Keeping = Keeping::Always;
    const URGENCY: Urgency = Urgency::High;

    fn apply(&self, weather: &mut Weather, client: &Client, _: &mut Memo) -> Result<Progress> {
        *weather = Weather::from_saved(self.0, client.clock, client.origin)?;
        weather.step(client.elapsed(), weather.drift);
        Ok(Progress::Done)
    }
}
