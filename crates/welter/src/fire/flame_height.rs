//! Relates a fire's power to the height of its flames: `L / D = 3.7 Q*^⅖ − 1.02` (Heskestad's correlation). In air at 293 K
//! that is `L = 0.224 Q^⅖ − 1.02 D`, in metres and kW.

use std::f32::consts::PI;

use super::Flame;

/// The surface of a one-metre cube, in m².
pub(super) const CUBE_AREA: f32 = 6.0;
/// A thing's flames are between these shares of the height of a one-metre cube's.
pub(super) const HEIGHT_SHARES: [f32; 2] = [0.3, 4.0];

/// The diameter of a circle with this area.
fn diameter(plan_area: f32) -> f32 {
    (4.0 / PI * plan_area).sqrt()
}

/// The kW of a fire whose flames are this high over a ground plan of this many m².
pub(super) fn power_of(height: f32, plan_area: f32) -> f32 {
    let root = (height + 1.02 * diameter(plan_area)) / 0.224;
    root * root * root.sqrt()
}

impl Flame {
    /// The kW that this many m² of a material give, if this is the flame of a one-metre cube of it.
    pub(super) fn power(&self, area: f32) -> f32 {
        power_of(self.height, 1.0) * area / CUBE_AREA
    }

    /// The height of the flames of so many m² of that material, over a ground plan of the second number.
    pub(super) fn height_of(&self, area: f32, plan_area: f32) -> f32 {
        // The cube's own `0.224 Q^⅖` is known from its height.
        let scale = libm::powf(area / CUBE_AREA, 0.4);
        let height = self.height * scale + 1.02 * (diameter(1.0) * scale - diameter(plan_area));
        height.clamp(HEIGHT_SHARES[0] * self.height, HEIGHT_SHARES[1] * self.height)
    }
}
