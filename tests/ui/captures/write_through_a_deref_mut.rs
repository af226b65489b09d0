use amp::prelude::*;
use std::{ops::{Deref, DerefMut}, sync::Arc};

#[derive(Clone)]
struct Grid {
    cells: Array<u32>,
}

#[derive(Clone)]
struct CopyOnWrite(Arc<Grid>);

impl Deref for CopyOnWrite {
    type Target = Grid;
    fn deref(&self) -> &Grid {
        &self.0
    }
}

impl DerefMut for CopyOnWrite {
    fn deref_mut(&mut self) -> &mut Grid {
        Arc::make_mut(&mut self.0)
    }
}

fn main() -> amp::Result<()> {
    let mut grid = CopyOnWrite(Arc::new(Grid { cells: Array::zeros(1)? }));
    parallel_for_each(1, amp!(|i| grid.cells[i] = 2))
}
