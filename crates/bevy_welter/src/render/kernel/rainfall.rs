//! How heavy the rain is drawn.

/// Rain of this many mm/h has the most drops.
const HEAVIEST: f32 = 100.0;

/// Gives 0 for no rain, and 1 for a downpour.
pub fn rain_heaviness(rain: &welter::Rain) -> f32 {
    (rain.rate / HEAVIEST).sqrt().min(1.0)
}
