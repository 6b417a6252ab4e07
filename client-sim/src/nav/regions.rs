//! Divides the walkable cells into regions that have no holes, for Recast to outline.
//!
//! The library's own watershed can enclose a pillar, and then cannot triangulate what it made. Here a region grows row
//! by row within one block, and ends wherever the floor forks or joins. Small regions also keep polygons near the floor.

use std::collections::BTreeMap;

use rerecast::{CompactHeightfield, RegionId};

/// The side of a block, in cells.
const BLOCK: u16 = 24;
/// Recast's numbers for the neighbours towards −X and −Z.
const LEFT: u8 = 0;
const BEHIND: u8 = 3;

/// Cells that follow each other within one row of one block.
#[derive(Default)]
struct Run {
    cells: Vec<usize>,
    /// The regions of the row before that it touches.
    touches: Vec<RegionId>,
}

/// Gives each walkable cell its region. It fails if Recast has too few numbers for them.
pub(super) fn divide(field: &mut CompactHeightfield) -> Option<()> {
    let mut run_of = vec![0; field.spans.len()];
    let mut regions = 0u16;
    mark_border(field);
    for z in field.border_size..field.height - field.border_size {
        let runs = runs_in_row(field, z, &mut run_of);
        let mut heirs = BTreeMap::<u16, u32>::new();
        for region in runs.iter().flat_map(|run| &run.touches) {
            *heirs.entry(region.bits()).or_default() += 1;
        }
        for run in runs {
            let region = match run.touches[..] {
                [only] if heirs[&only.bits()] == 1 => only,
                _ => {
                    regions = Some(regions + 1).filter(|&count| count < RegionId::BORDER_REGION.bits())?;
                    RegionId::from(regions)
                }
            };
            for cell in run.cells {
                field.spans[cell].region = region;
            }
        }
    }
    field.max_region = RegionId::from(regions + 1);
    Some(())
}

/// Each side of the border is a region of its own, so that outlines have a vertex at each corner of the grid.
fn mark_border(field: &mut CompactHeightfield) {
    let border = field.border_size;
    for z in 0..field.height {
        for x in 0..field.width {
            let is_beyond = [x < border, x >= field.width - border, z < border, z >= field.height - border];
            let Some((side, _)) = (1..).zip(is_beyond).find(|&(_, is_beyond)| is_beyond) else { continue };
            for cell in field.cell_at(x, z).index_range().filter(|&cell| field.areas[cell].is_walkable()) {
                field.spans[cell].region = RegionId::BORDER_REGION | RegionId::from(side);
            }
        }
    }
}

fn runs_in_row(field: &CompactHeightfield, z: u16, run_of: &mut [usize]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for x in field.border_size..field.width - field.border_size {
        for cell in field.cell_at(x, z).index_range().filter(|&cell| field.areas[cell].is_walkable()) {
            let neighbour = |direction, along: u16| {
                let layer =
                    field.spans[cell].con(direction).filter(|_| !(along - field.border_size).is_multiple_of(BLOCK))?;
                Some(field.con_indices(x.into(), z.into(), direction, layer).2)
                    .filter(|&other| field.areas[other].is_walkable())
            };
            run_of[cell] = neighbour(LEFT, x).map_or(runs.len(), |left| run_of[left]);
            runs.resize_with(runs.len().max(run_of[cell] + 1), Run::default);
            let run = &mut runs[run_of[cell]];
            run.cells.push(cell);
            run.touches.extend(neighbour(BEHIND, z).map(|behind| field.spans[behind].region));
            run.touches.dedup();
        }
    }
    runs
}
