//! Finds the outlines and the holes of the ground that some triangles cover.
//!
//! Real meshes are not welded, overlap themselves and have cracks, so their edges say little. The triangles are filled into
//! rows of spans on a fine grid instead. The rims of those are traced, simplified (Douglas and Peucker, 1973), and moved
//! back on to the mesh's own vertices.

use bevy::prelude::*;
use welter::Region;

/// The grid has this many cells along its longer side.
const CELLS: f32 = 4096.0;
/// A cell's side is at least this many metres, so that a small mesh takes little time.
const LEAST_CELL: f32 = 0.002;
/// A simplified ring stays within this many cells of the traced one, if it has corners enough.
const TOLERANCE: f32 = 1.5;
/// A corner moves to a vertex of the mesh that is within this many cells.
const SNAP: f32 = 3.0;
/// A ring around fewer cells than this is a crack or a speck.
const LEAST_AREA: f32 = 8.0;

/// A closed line, in cells of the grid.
pub(super) type Ring = Vec<Vec2>;

/// One separate piece of ground, and its holes from the largest to the smallest.
pub(super) struct Piece {
    pub rim: Ring,
    pub holes: Vec<Ring>,
}

/// The ground that some triangles cover.
pub(super) struct Coverage {
    corner: Vec2,
    cell: f32,
    /// For each row, where its spans start and end, in turn and in order.
    rows: Vec<Vec<i32>>,
    /// The triangles' corners, in the order of their X.
    vertices: Vec<Vec2>,
}

impl Coverage {
    pub fn new(triangles: impl Iterator<Item = [Vec2; 3]>) -> Self {
        let has_area = |&[a, b, c]: &[Vec2; 3]| (b - a).perp_dot(c - a).is_normal();
        let triangles: Vec<_> = triangles.filter(has_area).collect();
        let mut vertices = triangles.as_flattened().to_vec();
        vertices.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        vertices.dedup();
        let bounds = vertices.iter().fold(Rect::EMPTY, |all, &vertex| all.union_point(vertex));
        let cell = (bounds.size().max_element() / CELLS).max(LEAST_CELL);
        let rows = vec![Vec::new(); ((bounds.height() / cell).min(CELLS) as usize) + 1];
        let mut coverage = Self { corner: bounds.min, cell, rows, vertices };
        for corners in triangles {
            coverage.fill(corners.map(|corner| (corner - bounds.min) / cell));
        }
        coverage
    }

    /// Adds a triangle's span to each row whose middle it touches.
    fn fill(&mut self, [a, b, c]: [Vec2; 3]) {
        // A triangle reaches a little farther than it does, so that no row runs along a crack between two.
        const SLACK: f32 = 0.01;
        let (low, high) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
        let [first, end] = [(low - 0.5 - SLACK).ceil(), (high + 0.5 + SLACK).floor()].map(|row| row as usize);
        for (row, ends) in self.rows.iter_mut().enumerate().take(end).skip(first) {
            let z = (row as f32 + 0.5).max(low).min(high);
            let edges = [(a, b), (b, c), (c, a)].into_iter();
            let met = edges
                .filter(|(from, to)| from.y != to.y && (from.y.min(to.y)..=from.y.max(to.y)).contains(&z));
            let crossings = met.map(|(from, to)| from.x + (to.x - from.x) * (z - from.y) / (to.y - from.y));
            let [left, right] =
                crossings.fold([f32::MAX, f32::MIN], |[left, right], x| [left.min(x), right.max(x)]);
            add_span(ends, [left, right].map(|x| x.round() as i32));
        }
    }

    /// The separate pieces, in the order of their first rows.
    pub fn pieces(&self) -> Vec<Piece> {
        let sized = self.trace().into_iter().map(|ring| (area_of(&ring), ring));
        let (rims, mut holes): (Vec<_>, Vec<_>) =
            sized.filter(|(area, _)| area.abs() >= LEAST_AREA).partition(|(area, _)| *area > 0.0);
        let regions: Vec<_> =
            rims.iter().map(|(area, rim)| (*area, Region::polygon(rim.iter().copied()))).collect();
        let boxes: Vec<_> = regions.iter().map(|(_, region)| rect_of(region)).collect();
        let mut pieces: Vec<_> = rims.into_iter().map(|(_, rim)| Piece { rim, holes: Vec::new() }).collect();
        holes.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, hole) in holes {
            // A hole in a pond on an island is inside two rims, and belongs to the smaller.
            let around =
                (0..pieces.len()).filter(|&n| boxes[n].contains(hole[0]) && regions[n].1.contains(hole[0]));
            if let Some(owner) = around.min_by(|&a, &b| regions[a].0.total_cmp(&regions[b].0)) {
                pieces[owner].holes.push(hole);
            }
        }
        pieces
    }

    /// Joins the ends of the spans into rings. A ring runs toward +Z along the starts of spans, and back along their ends.
    fn trace(&self) -> Vec<Ring> {
        let mut points = Vec::new();
        let mut firsts = vec![0];
        for (row, ends) in self.rows.iter().enumerate() {
            points.extend(ends.iter().map(|&x| Vec2::new(x as f32, row as f32 + 0.5)));
            firsts.push(points.len());
        }
        // Between two rows the rim runs wherever just one of them is covered, so their ends pair up in the order of X.
        let mut next = vec![None; points.len()];
        for line in 0..firsts.len() {
            let mut ends: Vec<_> =
                (firsts[line.saturating_sub(1)]..firsts[(line + 1).min(self.rows.len())]).collect();
            let is_start = |end: usize| end.is_multiple_of(2);
            ends.sort_by_key(|&end| (points[end].x as i32, is_start(end)));
            for &[a, b] in ends.as_chunks().0 {
                let (from, to) = if is_start(a) == (a < firsts[line]) { (a, b) } else { (b, a) };
                next[from] = Some(to);
            }
        }
        let ring_from = |mut end: usize| {
            std::iter::from_fn(|| next[end].take().map(|to| points[std::mem::replace(&mut end, to)]))
                .collect()
        };
        (0..points.len()).map(ring_from).filter(|ring: &Ring| !ring.is_empty()).collect()
    }

    /// Makes polygons of some rings, in metres, with at most `max_corners` among them all. That must be three for each.
    pub fn polygons(&self, rings: &[&Ring], max_corners: usize) -> Vec<Region> {
        let rings: Vec<_> = rings.iter().map(|ring| started_at_corner(ring)).collect();
        let mut sides = Vec::new();
        for (index, ring) in rings.iter().enumerate() {
            let whole = Side::new(index, ring, 0, ring.len() - 1);
            let [a, b] = whole.split(ring);
            let (worse, better) = if a.error >= b.error { (a, b) } else { (b, a) };
            sides.extend(worse.split(ring).into_iter().chain([better]));
        }
        while sides.len() < max_corners
            && let Some(worst) = (0..sides.len()).max_by(|&a, &b| sides[a].error.total_cmp(&sides[b].error))
            && sides[worst].error > TOLERANCE
        {
            let side = sides.swap_remove(worst);
            sides.extend(side.split(&rings[side.ring]));
        }
        sides.sort_unstable_by_key(|side| (side.ring, side.from));
        let polygon = |sides: &[Side]| {
            Region::polygon(sides.iter().map(|side| self.snapped(rings[side.ring][side.from])))
        };
        sides.chunk_by(|a, b| a.ring == b.ring).map(polygon).collect()
    }

    /// Takes a point from cells to metres, and on to the nearest vertex if there is one close by.
    fn snapped(&self, point: Vec2) -> Vec2 {
        let (point, reach) = (self.corner + point * self.cell, SNAP * self.cell);
        let from = &self.vertices[self.vertices.partition_point(|vertex| vertex.x < point.x - reach)..];
        let column = from.iter().take_while(|vertex| vertex.x <= point.x + reach);
        let nearest = column.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
        nearest.copied().filter(|vertex| vertex.distance(point) <= reach).unwrap_or(point)
    }
}

/// The box around a region.
pub(super) fn rect_of(region: &Region) -> Rect {
    let [min, max] = region.bounds();
    Rect { min, max }
}

/// Merges a span into a row's. A gap of one cell is taken for a crack, and closed.
fn add_span(ends: &mut Vec<i32>, [left, right]: [i32; 2]) {
    let spans = ends.as_chunks::<2>().0;
    let first = spans.partition_point(|span| span[1].saturating_add(1) < left);
    let touched = &spans[first..spans.partition_point(|span| span[0] <= right.saturating_add(1)).max(first)];
    let merged =
        touched.iter().fold([left, right], |[left, right], span| [left.min(span[0]), right.max(span[1])]);
    if merged[0] < merged[1] {
        let count = touched.len();
        ends.splice(2 * first..2 * (first + count), merged);
    }
}

/// A ring's area, which is positive for a rim and negative for a hole.
fn area_of(ring: &Ring) -> f32 {
    let wedge = |[a, b]: &[Vec2; 2]| f64::from((*b - ring[0]).perp_dot(*a - ring[0]));
    (0.5 * ring.array_windows().map(wedge).sum::<f64>()) as f32
}

/// Gives a ring that starts and ends on one of its sharpest corners, which is the point that is farthest from its first.
fn started_at_corner(ring: &Ring) -> Ring {
    let start = Side::new(0, ring, 0, 0).farthest_of(ring, 0..ring.len()).0;
    ring[start..].iter().chain(&ring[..=start]).copied().collect()
}

/// A straight line that stands for the points of a ring from one index to another.
#[derive(Clone, Copy)]
struct Side {
    ring: usize,
    from: usize,
    to: usize,
    /// The point that is farthest from the line, and its distance in cells.
    farthest: usize,
    error: f32,
}

impl Side {
    fn new(ring: usize, points: &Ring, from: usize, to: usize) -> Self {
        let side = Self { ring, from, to, farthest: from, error: 0.0 };
        let (farthest, error) = side.farthest_of(points, from + 1..to);
        Self { farthest, error, ..side }
    }

    fn farthest_of(&self, points: &Ring, among: std::ops::Range<usize>) -> (usize, f32) {
        let (start, along) = (points[self.from], points[self.to] - points[self.from]);
        let distance = |point: Vec2| {
            let share =
                ((point - start).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            point.distance(start + along * share)
        };
        let distances = among.map(|index| (index, distance(points[index])));
        distances.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((self.from, 0.0))
    }

    fn split(&self, points: &Ring) -> [Self; 2] {
        [(self.from, self.farthest), (self.farthest, self.to)]
            .map(|(from, to)| Self::new(self.ring, points, from, to))
    }
}
