//! The transpose of a matrix.

mod on_host;

use amp::plumbing::{Call, ElementType, Launch, bad_argument};
use amp::{Element, Extent, Result, Tile2, TiledIndex, View, ViewMut, amp};

pub use self::on_host::transpose_serially;
use crate::host::{self, Matrix};
use crate::plan::Plan;

/// The side of the square that a tile transposes, eight rows at a time.
const SQUARE: usize = 32;

/// A square of larger elements would not fit in tile memory.
const MAX_TILED_BYTES: usize = 12;

/// Sets `out[[x, y]]` to `source[[y, x]]`, without waiting.
///
/// # Errors
/// Unless the extents are `[m, n]` and `[n, m]`.
#[track_caller]
pub fn transpose<'a, 'b, T: Element>(
    source: impl Into<View<'a, T, 2>>,
    out: impl Into<ViewMut<'b, T, 2>>,
) -> Result<()> {
    let _call = Call::enter();
    let source = source.into();
    let mut out = out.into();
    let given @ [height, width] = source.extent().into();
    let transposed: [usize; 2] = out.extent().into();
    if transposed != [width, height] {
        return Err(bad_argument(format!(
            "`transpose` needs the extents [m, n] and [n, m] but was given {given:?} and {transposed:?}"
        )));
    }
    let plan = Plan::on(source.accelerator().or(out.accelerator()))?;
    if plan.suits_host_code(out.len())
        && !out.is_empty()
        && host::holds([out.accelerator()])
        && let Some(source) = Matrix::of(&source)
        && let Some(out) = host::overwritten(&mut out, source.row(0)[0])
    {
        on_host::transpose(&source, out);
        return Ok(());
    }
    let launch = Launch::race_free().overwrites(&out);
    if plan.has_tiles && ElementType::of::<T>().device_size() <= MAX_TILED_BYTES {
        transpose_in_tiles(launch, &source, out)
    } else {
        launch.run_heavy(transposed, amp!(|[x, y]| out[[x, y]] = source[[y, x]]))
    }
}

/// Reads rows and writes rows, so that both are coalesced.
fn transpose_in_tiles<T: Element>(launch: Launch, source: &View<T, 2>, mut out: ViewMut<T, 2>) -> Result<()> {
    let [height, width] = source.extent().into();
    let transpose = amp!(|t: TiledIndex<Tile2<8, SQUARE>>| {
        // The spare column puts each element of a column in a bank of its own.
        let mut square = t.tile_scratch::<T, 2>([SQUARE, SQUARE + 1]);
        let [first, lane] = t.local;
        let [top, edge] = [t.tile[0] * SQUARE, t.tile[1] * SQUARE];
        // Past an edge it loads the last row or column again, since a guard would keep the loads from overlapping.
        let [last_y, last_x] = [height.saturating_sub(1), width.saturating_sub(1)];
        for k in 0..SQUARE / 8 {
            square[[first + 8 * k, lane]] = source[[(top + first + 8 * k).min(last_y), (edge + lane).min(last_x)]];
        }
        t.tile_memory_barrier();
        for k in 0..SQUARE / 8 {
            let [x, y] = [edge + first + 8 * k, top + lane];
            if y < height && x < width {
                out[[x, y]] = square[[lane, first + 8 * k]];
            }
        }
    });
    let domain = Extent::from([height.div_ceil(SQUARE) * 8, width.next_multiple_of(SQUARE)]);
    launch.run_on_device(domain.tile::<8, SQUARE>(), transpose)
}
